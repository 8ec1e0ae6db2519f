"""What one deal's rounds pay on an ideal circuit."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from qbj.mitigation.estimate import Estimate, Spread
from qbj.mitigation.uncertainty import reach_of
from qbj.support.points import Parameters


class Payoffs(NamedTuple):
    """Some payoffs, and the share of the rounds that pay each: shape (points, payoffs)."""

    values: np.ndarray
    shares: np.ndarray

    def mean(self, rounds: int | None, bounds: tuple[float, float]) -> Estimate:
        """Returns the mean of `rounds` rounds, none of which could pay outside `bounds`."""
        mean = self.shares @ self.values
        if rounds is None:
            return Estimate(mean)
        deviation = np.sqrt(np.maximum(self.shares @ self.values**2 - mean**2, 0.0))
        spread = Spread(deviation[:, None], rounds, rounds, reach_of(mean, bounds))
        return Estimate(mean, {object(): spread})


IdealRun: TypeAlias = Callable[[Parameters, int | None, np.random.Generator], Payoffs]
"""Plays one deal without noise at some points: exactly, or with a number of shots."""
