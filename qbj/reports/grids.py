"""Arrays from a result's points."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def column(points: Sequence[Any], name: str) -> np.ndarray:
    """Returns a figure at each point, with NaN where it is not known."""
    return np.array([getattr(point, name) for point in points], dtype=float)


def damage_columns(points: Sequence[Any]) -> dict[str, np.ndarray]:
    """Returns `tvd` and, if any shot is illegal, their share."""
    discarded = column(points, "discarded")
    illegal = {"discarded share": discarded} if discarded.max() > 1e-6 else {}
    return {"tvd": column(points, "tvd")} | illegal


def predicted_columns(points: Sequence[Any]) -> dict[str, np.ndarray]:
    """Returns the predicted `noisy` and `mitigated`, with `pull`, if there is a prediction."""
    if points[0].predicted is None:
        return {}
    predicted = [point.predicted for point in points]
    return {n: column(predicted, n) for n in ("noisy", "mitigated")} | {
        "pull": column(points, "pull")
    }


def parameter_columns(points: Sequence[Any]) -> dict[str, np.ndarray]:
    """Returns each symbol's value at each point."""
    return {name: np.array([point.params[name] for point in points]) for name in points[0].params}
