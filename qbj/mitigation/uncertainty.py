"""Standard errors that stay honest when shots are few.

Shots that all agree have no variance, yet they do not show that no other outcome can come. So an
error is never less than what one unseen outcome would do, and from very few shots it is unknown.
"""

import numpy as np
from numpy.typing import ArrayLike

MIN_SHOTS = 5
"""With fewer usable shots in a circuit, the standard error is unknown: NaN, and null in JSON."""

# An outcome unseen in n shots may still have a chance of 3/n, at 95% confidence. Two standard
# errors must cover that.
_UNSEEN_SHOTS = 1.5


def least_error(reach: ArrayLike, shots: ArrayLike) -> np.ndarray:
    """Returns the smallest standard error that some shots can justify.

    Args:
        reach: How far the value would move if every shot had the most different outcome.
        shots: The usable shots; infinite for exact probabilities.
    """
    reach, shots = np.asarray(reach, dtype=float), np.asarray(shots, dtype=float)
    least = _UNSEEN_SHOTS * reach / np.maximum(shots, MIN_SHOTS)
    return np.where((shots < MIN_SHOTS) & (reach > 0), np.nan, least)


def reach_of(value: ArrayLike, payoff_range: tuple[float, float]) -> np.ndarray:
    """Returns the distance from a mean payoff to the farthest one that can come."""
    lowest, highest = payoff_range
    return np.maximum(np.subtract(highest, value), np.subtract(value, lowest))


def standard_error(variance: ArrayLike, least: ArrayLike) -> np.ndarray:
    """Returns the root of a variance, or the largest `least_error` of its circuits if more."""
    return np.maximum(np.sqrt(variance), least)
