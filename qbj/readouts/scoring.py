"""What the pipeline asks of a readout: sums over whole distributions, not single shots."""

import abc
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from qbj.readouts.base import Readout
from qbj.simulators.distributions import Distribution, Histogram


@dataclasses.dataclass(frozen=True, eq=False)
class Tally:
    """A distribution as it was measured, with nothing corrected.

    Attributes:
        shares: The share of each legal outcome that `tvd` tells apart, shape (rows, outcomes).
        illegal: The share of illegal shots in each row.
        payoff: The mean payoff in each row, with an illegal shot worth 0.
    """

    shares: np.ndarray
    illegal: np.ndarray
    payoff: np.ndarray


@dataclasses.dataclass(frozen=True, eq=False)
class Scores:
    """What each bit string adds to a sum of payoffs, and to a count of legal shots.

    Attributes:
        histogram: The strings and their shares. For a distribution with too many strings to list,
            it is a sample, which serves only to tell how much one shot varies.
        payoffs: What each string adds to the sum of payoffs.
        legal: What each adds to the count. Readout correction makes that more than 0 or 1.
        exact_means: If `histogram` is such a sample, the true means of both, for each row, as
            shares of all shots.
        weights: What each string adds to the count of all shots, if that is not 1.
    """

    histogram: Histogram
    payoffs: np.ndarray
    legal: np.ndarray
    exact_means: tuple[np.ndarray, np.ndarray] | None = None
    weights: np.ndarray | None = None


class ScoringReadout(Readout):
    """A readout that the pipeline can use. `tabulate` makes one of any small `Readout`."""

    # The name by which records find the class.
    _kind_: ClassVar[str]

    @classmethod
    @abc.abstractmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "ScoringReadout":
        """Reads what `to_dict` returns, among the other fields of a setup's record."""

    @abc.abstractmethod
    def _tally_(self, distribution: Distribution) -> Tally:
        """Sums a distribution up by outcome."""

    @abc.abstractmethod
    def _scores_(self, distribution: Distribution, corrections: np.ndarray | None) -> Scores:
        """Scores a distribution's strings.

        Args:
            distribution: The distribution.
            corrections: A matrix for each bit, to apply to its chances of 0 and 1 first.
        """

    @abc.abstractmethod
    def ideal(self, bit_chances: np.ndarray) -> np.ndarray:
        """Returns each outcome's ideal share in a tally, from the chances of the strategy bits."""

    @abc.abstractmethod
    def _random_payoff_(self) -> float:
        """Returns the mean payoff of uniformly random bits, with an illegal shot worth 0."""

    @abc.abstractmethod
    def _payoff_range_(self) -> tuple[float, float]:
        """Returns the lowest and the highest payoff."""

    def _pooled_(
        self, distribution: Distribution, readers: Sequence[Sequence["ScoringReadout"]]
    ) -> Distribution:
        """May return `PooledShots`, given the readouts of the cases that read each row."""
        return distribution

    def _coin_sums_(self) -> np.ndarray | None:
        """Scores a fair coin for every other bit, given each pattern of the strategy bits.

        Returns:
            The mean of `Scores.payoffs`, `legal` and `weights`, shape (3, patterns); or None if
            there is no other bit.
        """
        return None

    def _strategy_shares_(self, distribution: Distribution) -> np.ndarray:
        """Returns the shares of the strategy bits 00, 01, 10 and 11 in each row, as measured."""
        raise NotImplementedError

    def _ideal_variance_(self, bit_chances: np.ndarray) -> np.ndarray | None:
        """Returns one shot's variance on a perfect chip. If None, the measured one stands in."""
        return None

    def _bit_chances_(self, tally: Tally) -> np.ndarray:
        """The inverse of `ideal`: returns the chances of the strategy bits in an ideal tally."""
        return tally.shares

    @abc.abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Returns the fields that describe this readout in JSON and in records."""
