"""A seeded sample that stands in for a wide distribution, where one shot's variance is wanted.

All deals are scored on the same shots, so the variance of their sum needs them string by string.
One sample serves every point and move: it is drawn with the strategy qubits maximally mixed, and
each row gives its strings the shares that make up for that.
"""

import threading

import cachetools
import numpy as np

from qbj.blackjack.encodings.shoe.strings import strings_of
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Rules
from qbj.simulators.distributions import Histogram, TransferDistribution
from qbj.simulators.transfer import AnyMatrices

# A row rests on a quarter of these or more, which gives a variance to about 5%.
_SHOTS = 4_000


class StandIn:
    """The sample for some transfer matrices and readout corrections.

    Attributes:
        corrected: The matrices after the corrections.
    """

    def __init__(
        self, matrices: AnyMatrices, wiring: Wiring, corrections: np.ndarray | None
    ) -> None:
        self.corrected = matrices if corrections is None else matrices.corrected(corrections)
        self._corrections = corrections
        # The first weight is the mean of the identity.
        basis = TransferDistribution(np.eye(matrices.weight_count), matrices)
        shots = basis.take(np.zeros(1, dtype=int)).sampled(_SHOTS, [np.random.default_rng(0)])
        self._strings = strings_of(shots, wiring)
        columns = self._strings.columns(corrections)
        chances = basis.chances(columns.bits)
        self._bits, self._shares = columns.bits, columns.shares * chances / chances[0]
        self._sums: dict[tuple[Rules, Deal], np.ndarray] = {}

    def histogram(self, weights: np.ndarray) -> Histogram:
        shares = np.maximum(weights @ self._shares, 0.0)
        return Histogram.exact(self._bits, shares / shares.sum(axis=1, keepdims=True))

    def sums(self, rules: Rules, deal: Deal) -> np.ndarray:
        """Returns each string's `Played.sums`, after the corrections."""
        if (rules, deal) not in self._sums:
            self._sums[rules, deal] = self._strings.corrected(rules, deal, self._corrections)
        return self._sums[rules, deal]


def _key(matrices: AnyMatrices, wiring: Wiring, corrections: np.ndarray | None) -> tuple:
    return matrices, wiring, None if corrections is None else corrections.tobytes()


# A circuit and its variants. With 550 deals, each takes 50 MB.
@cachetools.cached(cachetools.LRUCache(6), _key, threading.Lock())
def stand_in_for(matrices: AnyMatrices, wiring: Wiring, corrections: np.ndarray | None) -> StandIn:
    return StandIn(matrices, wiring, corrections)
