"""Arrays from a result's points."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from qbj.support.angles import Grid


def column(points: Sequence[Any], name: str) -> np.ndarray:
    return np.array([getattr(point, name) for point in points])


def grid_of(points: Sequence[Any]) -> Grid:
    return Grid(np.unique(column(points, "gamma")), np.unique(column(points, "theta")))
