"""Shots that many cases read, and that are scored for all of them at once."""

import abc
import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from qbj.readouts.base import Readout
from qbj.simulators.distributions import Distribution, Histogram


class Means(NamedTuple):
    """What a shot adds on average to each case's sum of payoffs, and to its count of shots.

    Attributes:
        values: Both means, shape (cases, 2).
        variance: Takes factors of that shape, and returns the variance from shot to shot of the
            sum of all that a shot adds, each times its factor.
    """

    values: np.ndarray
    variance: Callable[[np.ndarray], float]


class Pool(abc.ABC):
    """One task's shots, and the cases that read them.

    Attributes:
        places: Where each case's readout is in its `Means`.
    """

    places: dict[Readout, int]

    @abc.abstractmethod
    def means(self, corrections: np.ndarray | None, discard_illegal: bool) -> Means:
        """Scores the shots, unless it has done so for another case."""


@dataclasses.dataclass(frozen=True, eq=False)
class PooledShots(Distribution):
    """Some rows of a histogram, with a `Pool` for each."""

    source: Histogram
    rows: np.ndarray
    pools: Sequence[Pool]

    def __post_init__(self) -> None:
        object.__setattr__(self, "shots", self.source.shots[self.rows])

    @property
    def histogram(self) -> Histogram:
        return self.source.take(self.rows)

    def take(self, rows: np.ndarray) -> "PooledShots":
        return PooledShots(self.source, self.rows[rows], [self.pools[row] for row in rows])

    def sampled(self, shots: int, streams: Sequence[np.random.Generator]) -> Histogram:
        return self.histogram.sampled(shots, streams)

    def to_records(self) -> Iterator[dict[str, Any]]:
        return self.histogram.to_records()
