"""How much entanglement the house can allow before it loses its edge."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize

from qbj.blackjack.exact.payoffs import DealPayoffs
from qbj.blackjack.exact.policy import Candidates, expectation
from qbj.theory.su2 import TIE

_SCAN = np.linspace(0, np.pi / 2, 65)


def largest_safe_gamma(
    rows: Sequence[DealPayoffs], theta: float, candidates: Candidates
) -> float | None:
    """Returns the γ in [0, π/2] past which the player's expectation first turns positive.

    That is π/2 if it never does, and None if it is positive already in the classical game.
    """

    def value(gammas: np.ndarray) -> np.ndarray:
        return expectation(rows, gammas, np.full(len(gammas), theta), candidates)

    scanned = value(_SCAN)
    if scanned[0] > TIE:
        return None
    if scanned.max() <= TIE:
        return np.pi / 2
    first = np.argmax(scanned > TIE)
    # A fair game can stay at 0 over a range of γ; the limit is where that range ends.
    level = TIE if scanned[first - 1] > -TIE else 0.0
    return optimize.brentq(lambda g: value(np.array([g]))[0] - level, *_SCAN[first - 1 : first + 1])
