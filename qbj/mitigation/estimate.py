"""A value from shots, which carries its error through arithmetic."""

import dataclasses
from collections.abc import Callable, Hashable, Mapping
from typing import TypeAlias

import numpy as np

from qbj.mitigation.uncertainty import least_error, standard_error

Number: TypeAlias = float | np.ndarray

# The source whose effects are whole standard errors of measured readout errors, not single shots.
_CALIBRATION = object()


@dataclasses.dataclass(frozen=True, eq=False)
class Spread:
    """How one source of shots moves an estimate.

    Attributes:
        effects: What one shot moves it by, along independent directions: (points, directions).
        shots: The source's shots at each point; infinite for exact probabilities.
        usable: How many of those the estimate rests on, once some are discarded.
        reach: How far it would move if every shot had the most different outcome.
        joint_variance: If the directions are not independent: one shot's variance, given a point's
            effects.
    """

    effects: np.ndarray
    shots: Number = np.inf
    usable: Number = np.inf
    reach: Number = 0.0
    joint_variance: Callable[[np.ndarray], float] | None = None

    @property
    def variance(self) -> np.ndarray:
        """One shot's variance at each point."""
        if self.joint_variance is None:
            return (self.effects**2).sum(axis=1)
        return np.array(list(map(self.joint_variance, self.effects)))


@dataclasses.dataclass(frozen=True, eq=False)
class Estimate:
    """A value at each of some points, with its standard error.

    Estimates can be added, subtracted, multiplied, divided and raised to a power, with numbers or
    with each other. The error follows by the delta method, allowing for shots that two share.

    Attributes:
        value: The value at each point.
    """

    value: np.ndarray
    _spreads: Mapping[Hashable, Spread] = dataclasses.field(default_factory=dict, repr=False)

    # NumPy must leave `array * estimate` to the estimate.
    __array_ufunc__ = None

    @property
    def stderr(self) -> np.ndarray:
        """The standard error at each point: 0 if exact, and NaN if shots are too few to tell."""
        variance, least = np.zeros((2, len(self.value)))
        for source, spread in self._spreads.items():
            squares = spread.variance
            if source is _CALIBRATION:
                variance += squares
            elif np.isfinite(spread.shots).any():
                variance += squares / np.maximum(spread.shots - 1, 1)
                least = np.maximum(least, least_error(spread.reach, spread.usable))
        return standard_error(variance, least)

    @property
    def shot_variance(self) -> np.ndarray:
        """The variance at each point if every circuit had a single shot."""
        spreads = (each for source, each in self._spreads.items() if source is not _CALIBRATION)
        return sum((each.variance for each in spreads), np.zeros(len(self.value)))

    def __add__(self, other: "Estimate | Number") -> "Estimate":
        other = _as_estimate(other)
        return linearized(self.value + other.value, [(self, 1.0), (other, 1.0)])

    def __mul__(self, other: "Estimate | Number") -> "Estimate":
        other = _as_estimate(other)
        return linearized(self.value * other.value, [(self, other.value), (other, self.value)])

    def __pow__(self, exponent: float) -> "Estimate":
        return linearized(self.value**exponent, [(self, exponent * self.value ** (exponent - 1))])

    def __neg__(self) -> "Estimate":
        return self * -1.0

    def __sub__(self, other: "Estimate | Number") -> "Estimate":
        return self + -other

    def __rsub__(self, other: Number) -> "Estimate":
        return -self + other

    def __truediv__(self, other: "Estimate | Number") -> "Estimate":
        return self * _as_estimate(other) ** -1.0

    def __rtruediv__(self, other: Number) -> "Estimate":
        return self**-1.0 * other

    __radd__ = __add__
    __rmul__ = __mul__


class RunningSum:
    """A weighted sum of many estimates, which need not all be kept."""

    def __init__(self, points: int) -> None:
        self._value = np.zeros(points)
        self._spreads: dict[Hashable, Spread] = {}

    def add(self, estimate: Estimate, weight: Number, constant: Number = 0.0) -> None:
        self._value += constant + weight * estimate.value
        _add_spreads(self._spreads, estimate, weight)

    def estimate(self) -> Estimate:
        return Estimate(self._value, self._spreads)


def linearized(value: np.ndarray, slopes: list[tuple[Estimate, Number]]) -> Estimate:
    """Returns a function of some estimates, given its value and its slope along each of them."""
    spreads: dict[Hashable, Spread] = {}
    for estimate, slope in slopes:
        _add_spreads(spreads, estimate, slope)
    return Estimate(value, spreads)


def with_calibration_error(estimate: Estimate, effects: np.ndarray) -> Estimate:
    """Adds what a calibration's errors move an estimate by, along directions that all share."""
    return Estimate(estimate.value, {**estimate._spreads, _CALIBRATION: Spread(effects)})


def calibration_effects(estimate: Estimate) -> np.ndarray:
    none = Spread(np.zeros((len(estimate.value), 0)))
    return estimate._spreads.get(_CALIBRATION, none).effects


def _add_spreads(spreads: dict[Hashable, Spread], estimate: Estimate, slope: Number) -> None:
    for source, spread in estimate._spreads.items():
        effects = spread.effects * np.reshape(slope, (-1, 1))
        reach, usable = spread.reach * np.abs(slope), spread.usable
        if earlier := spreads.get(source):
            effects += earlier.effects
            # Shots that an estimate has no weight on cannot be too few for the sum.
            usable = np.minimum(
                np.where(reach > 0, usable, np.inf),
                np.where(earlier.reach > 0, earlier.usable, np.inf),
            )
            reach = reach + earlier.reach
        spreads[source] = Spread(effects, spread.shots, usable, reach, spread.joint_variance)


def _as_estimate(value: Estimate | Number) -> Estimate:
    return value if isinstance(value, Estimate) else Estimate(np.asarray(value, dtype=float))
