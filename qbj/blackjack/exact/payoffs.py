"""What each deal pays for each action and each pair of strategy bits."""

import dataclasses
import functools
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

from qbj.blackjack.exact.cards import (
    is_natural,
    may_double,
    may_surrender,
    natural_chance,
    surrenders_early,
)
from qbj.blackjack.exact.deals import Deal, deal_weights
from qbj.blackjack.exact.exhaustion import require_enough_cards
from qbj.blackjack.exact.hand_graphs import pairings
from qbj.blackjack.exact.recursion import Recursion
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.exact.splits import may_split

if TYPE_CHECKING:
    from qbj.blackjack.exact.solver import Solver

Value: TypeAlias = Fraction | float

STRATEGY_BITS = ("00", "01", "10", "11")
"""The player's bit, then the dealer's; 1 means "draw"."""

MAX_EXACT_PAIRINGS = 100_000
"""Up to this size, as `pairings` counts it, a game is solved in fractions."""


@dataclasses.dataclass(frozen=True)
class DealPayoffs:
    """A deal's payoffs. With a peek they are conditional on the dealer having no natural.

    Attributes:
        weight: The chance of this deal.
        surrender: An early one comes before the peek. It is given as the payoff after the peek
            that makes the deal worth −1/2, so that it compares with the others.
        peeked: The chance, given the deal, that a peek ends the round.
        peeked_value: What the player gets then.
    """

    deal: Deal
    weight: Fraction
    stand: Value
    hit: Value
    e00: Value
    e10: Value
    double: Value | None
    split: Value | None
    surrender: Value | None
    peeked: Fraction
    peeked_value: Fraction | int

    @property
    def by_bits(self) -> tuple[Value, Value, Value, Value]:
        """The payoffs in the order of `STRATEGY_BITS`."""
        return self.e00, self.stand, self.e10, self.hit

    @property
    def declines(self) -> dict[str, Value]:
        """The allowed classical actions that decline the quantum round, with their values."""
        actions = {"double": self.double, "split": self.split, "surrender": self.surrender}
        return {name: value for name, value in actions.items() if value is not None}

    @property
    def played_weight(self) -> Fraction:
        """The chance that this deal comes and the player gets to act."""
        return self.weight * (1 - self.peeked)

    @property
    def peeked_share(self) -> Fraction:
        """What this deal's rounds that a peek ends add to the expectation."""
        return self.weight * self.peeked * self.peeked_value


@functools.lru_cache(maxsize=32)
def payoffs(rules: Rules) -> tuple[DealPayoffs, ...]:
    """Computes the payoffs of every deal: fractions for a small game, and otherwise floats."""
    values = _solver(rules)
    return tuple(_payoffs(rules, values, *deal) for deal in deal_weights(rules).items())


def deal_payoffs(rules: Rules, deal: Deal) -> DealPayoffs:
    return _by_deal(rules)[deal]


def hits_again(rules: Rules, hand: tuple[int, ...], up: int, dealer_bit: int) -> bool:
    """Whether a player who has hit, and knows the dealer's bit, does best to hit again."""
    return _solver(rules).hits_again(hand, up, dealer_bit)


@functools.lru_cache(maxsize=32)
def _by_deal(rules: Rules) -> dict[Deal, DealPayoffs]:
    return {row.deal: row for row in payoffs(rules)}


@functools.lru_cache(maxsize=4)
def _solver(rules: Rules) -> "Recursion | Solver":
    require_enough_cards(rules)
    if pairings(rules) <= MAX_EXACT_PAIRINGS:
        return Recursion(rules)
    from qbj.blackjack.exact.solver import Solver  # Small games do not wait for numba.

    return Solver(rules)


def _payoffs(
    rules: Rules, values: "Recursion | Solver", deal: Deal, weight: Fraction
) -> DealPayoffs:
    hand, up = deal.player, deal.up
    peeked = natural_chance(rules, hand, up) if rules.peek else Fraction(0)
    peeked_value: Fraction | int = 0 if is_natural(rules, hand) else -1
    if surrenders_early(rules, up) and peeked == 1:  # Surrendering is then his only decision.
        peeked_value = max(peeked_value, Fraction(-1, 2))
    return DealPayoffs(
        deal=deal,
        weight=weight,
        stand=values.stand(hand, up, 1),
        hit=values.hit(hand, up, 1),
        e00=values.stand(hand, up, 0),
        e10=values.hit(hand, up, 0),
        double=values.double(hand, up) if may_double(rules, hand) else None,
        split=values.split(hand, up) if may_split(rules, hand) else None,
        surrender=values.surrender(hand, up) if may_surrender(rules, up) else None,
        peeked=peeked,
        peeked_value=peeked_value,
    )
