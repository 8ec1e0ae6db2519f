"""The readout of a game that is won by the parity of all its bits, however many there are."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from qbj.readouts.base import Outcome
from qbj.readouts.scoring import Scores, ScoringReadout, Tally
from qbj.simulators.distributions import Distribution, Histogram, TransferDistribution
from qbj.support.errors import InputError


@dataclasses.dataclass(frozen=True)
class ParityReadout(ScoringReadout):
    """Pays 1 if `width` bits sum to `parity`, modulo 2. Its `tvd` tells only wins from losses."""

    _kind_ = "parity"

    width: int
    parity: int

    def decode(self, bits: str) -> Outcome:
        if len(bits) != self.width:
            raise InputError(f"This readout takes {self.width} bits, not {len(bits)}.")
        return Outcome(bits, None, None, float(bits.count("1") % 2 == self.parity))

    def ideal(self, bit_chances: np.ndarray) -> np.ndarray:
        return bit_chances

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "ParityReadout":
        return cls(fields["width"], fields["parity"])

    def to_dict(self) -> dict[str, Any]:
        return {"readout": None, "width": self.width, "parity": self.parity}

    def _random_payoff_(self) -> float:
        return 0.5

    def _payoff_range_(self) -> tuple[float, float]:
        return 0.0, 1.0

    def _ideal_variance_(self, bit_chances: np.ndarray) -> np.ndarray:
        return np.maximum(bit_chances.prod(axis=-1), 0.0)

    def _tally_(self, distribution: Distribution) -> Tally:
        won = self._mean(distribution, self._signs(None))
        return Tally(np.column_stack([1 - won, won]), np.zeros(len(won)), won)

    def _scores_(self, distribution: Distribution, corrections: np.ndarray | None) -> Scores:
        signs = self._signs(corrections)
        if isinstance(distribution, Histogram):
            payoffs = self._payoffs(distribution, signs)
            return Scores(distribution, payoffs, np.ones(len(payoffs)))
        # The strings are too many to list. Two scores with their mean and spread stand in for them.
        means = self._mean(distribution, signs)
        squares = 2 * self._mean(distribution, signs**2) - 1
        spreads = np.sqrt(np.maximum(squares - (2 * means - 1) ** 2, 0.0)) / 2
        payoffs = np.concatenate([means - spreads, means + spreads])
        bits = np.zeros((len(payoffs), self.width), dtype=np.uint8)
        halves = Histogram.exact(bits, np.tile(np.eye(len(means)), 2) / 2)
        return Scores(halves, payoffs, np.ones(len(payoffs)), (means, np.ones(len(means))))

    def _signs(self, corrections: np.ndarray | None) -> np.ndarray:
        """Returns a factor for each bit and value. A winning string's factors multiply to 1."""
        signs = np.tile([1.0, -1.0], (self.width, 1))
        signs[0] *= (-1) ** self.parity
        return signs if corrections is None else np.einsum("by,byx->bx", signs, corrections)

    def _payoffs(self, histogram: Histogram, signs: np.ndarray) -> np.ndarray:
        return (1 + np.where(histogram.bits, signs[:, 1], signs[:, 0]).prod(axis=1)) / 2

    def _mean(self, distribution: Distribution, signs: np.ndarray) -> np.ndarray:
        if isinstance(distribution, Histogram):
            return distribution.shares @ self._payoffs(distribution, signs)
        assert isinstance(distribution, TransferDistribution)
        # Each row has matrices of its own, and the other rows' need not be multiplied out.
        rows = map(distribution.matrices.of_row, distribution.weights)
        return (1 + np.array([own.mean_product(signs) @ weights for weights, own in rows])) / 2
