"""A machine's points against what its calibration predicts."""

from collections.abc import Sequence
from typing import Any

from qbj.reports.text import TextTable, cells, point_table

_FIGURES = ("noisy", "mitigated", "tvd", "discarded")


def prediction_tables(points: Sequence[Any]) -> dict[str, TextTable]:
    """Returns each point's predicted figures and its pull, by caption, if there are any."""
    if points[0].predicted is None:
        return {}
    header, *rows = point_table(points, ["pull"], {})
    table = [[*header[:-1], *_FIGURES, "pull"]] + [
        [*row[:-1], *cells(point.predicted, _FIGURES), row[-1]]
        for row, point in zip(rows, points, strict=True)
    ]
    return {"Predicted by the calibration; pull is noisy less this, in standard errors": table}
