"""The whole game at one (γ, θ): each deal's best play, in fractions where that can be done."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from fractions import Fraction

from qbj.blackjack.exact.payoffs import DealPayoffs, Value, payoffs
from qbj.blackjack.exact.policy import best_choices
from qbj.blackjack.exact.protocol import blackjack_protocol
from qbj.blackjack.exact.rules import Rules
from qbj.support.angles import pi_fraction
from qbj.theory.ewl import Protocol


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


def solve_deals(
    rules: Rules, gamma: float, theta: float, moves: str, other: Protocol | None = None
) -> list[BestPlay]:
    """Solves the paper's game at (γ, θ), or the one with some `other` J."""
    rows, solved = payoffs(rules), []
    choices = best_choices(rows, other or blackjack_protocol(gamma, theta), moves)
    for row, (best, value, move) in zip(rows, choices, strict=True):
        is_known = other is None or best[0] in ("I", *row.declines)
        fraction = _rational_value(row, best[0], gamma, theta) if is_known else None
        worth = value if fraction is None else fraction
        solved.append(BestPlay(row, best, worth, tuple(move.tolist())))
    return solved


def whole_round(solved: Sequence[BestPlay]) -> Value:
    """Returns the expectation over all deals, those that a peek ends included."""
    # Fractions are slow, and gain nothing once one value is a float.
    number = Fraction if all(isinstance(play.value, Fraction) for play in solved) else float
    total: Value = number(0)
    for play in solved:
        weight, peeked = number(play.row.weight), number(play.row.peeked)
        total += weight * (peeked * play.row.peeked_value + (1 - peeked) * play.value)
    return total


@functools.lru_cache(maxsize=32)
def classical_expectation(rules: Rules) -> float:
    return float(whole_round(solve_deals(rules, 0.0, 0.0, "classical")))


def _rational_value(row: DealPayoffs, action: str, gamma: float, theta: float) -> Fraction | None:
    """Evaluates equation 13 in fractions, or returns None where that cannot be done."""
    if not isinstance(row.stand, Fraction):
        return None
    value = ({"I": row.stand, "X": row.hit} | row.declines).get(action)
    if action in ("Y", "Z"):
        entangled, across = _sine_squared(gamma), _sine_squared(theta)
        if entangled is None or across is None:
            return None
        own, other, stopped = (
            (row.hit, row.stand, row.e00) if action == "Y" else (row.stand, row.hit, row.e10)
        )
        value = (1 - entangled) * own + entangled * ((1 - across) * other + across * stopped)
    return value if isinstance(value, Fraction) else None


def _sine_squared(angle: float) -> Fraction | None:
    # By Niven's theorem, these are the only rational multiples of π with a rational sin².
    multiple = pi_fraction(angle)
    if multiple is None or multiple.denominator not in (1, 2, 3, 4, 6):
        return None
    return Fraction(round(4 * math.sin(angle) ** 2), 4)
