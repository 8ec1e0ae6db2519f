"""The whole game at one (γ, θ): each deal's best play, in fractions where that can be done."""

import dataclasses
import functools
from collections.abc import Sequence
from fractions import Fraction

from qbj.blackjack.exact.payoffs import DealPayoffs, Value, payoffs
from qbj.blackjack.exact.policy import best_choices
from qbj.blackjack.exact.rational import rational_value
from qbj.blackjack.exact.rules import Rules


@dataclasses.dataclass(frozen=True)
class BestPlay:
    """The best that the player can do with one deal.

    Attributes:
        best: Every tied best action.
        value: Their payoff.
        move: The quantum round's best move, as (a, b, c, d).
    """

    row: DealPayoffs
    best: tuple[str, ...]
    value: Value
    move: tuple[float, ...]


def solve_deals(rules: Rules, gamma: float, theta: float, moves: str) -> list[BestPlay]:
    rows, solved = payoffs(rules), []
    choices = best_choices(rows, gamma, theta, moves)
    for row, (best, value, move) in zip(rows, choices, strict=True):
        fraction = rational_value(row, best[0], gamma, theta)
        worth = value if fraction is None else fraction
        solved.append(BestPlay(row, best, worth, tuple(move.tolist())))
    return solved


def whole_round(solved: Sequence[BestPlay]) -> Value:
    """Returns the expectation over all deals, those that a peek ends included."""
    total: Value = Fraction(0)
    for play in solved:
        total += play.row.peeked_share + play.row.played_weight * play.value
    return total


@functools.lru_cache(maxsize=32)
def classical_expectation(rules: Rules) -> float:
    return float(whole_round(solve_deals(rules, 0.0, 0.0, "classical")))
