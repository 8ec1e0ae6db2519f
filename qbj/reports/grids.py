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


def parameter_columns(points: Sequence[Any]) -> dict[str, np.ndarray]:
    """Returns each symbol's value at each point."""
    return {name: np.array([point.params[name] for point in points]) for name in points[0].params}
