"""A deal: the player's two cards and the dealer's up card."""

import dataclasses
import functools
import itertools
import math
import re
import types
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from qbj.blackjack.exact.cards import card_name, hand_name, is_natural, parse_card, without
from qbj.blackjack.exact.rules import Hand, Rules, Shoe
from qbj.support.errors import InputError, listed, shown


@dataclasses.dataclass(frozen=True, order=True)
class Deal:
    """The three cards that the player sees before he moves.

    Attributes:
        player: His two cards, in ascending order; an ace is 1.
        up: The dealer's up card.

    Raises:
        InputError: If the player has not two cards, or a value is no card.

    Example:
        >>> import qbj
        >>> print(qbj.Deal((3, 2), up=1))
        2,3 v A
    """

    player: Hand
    up: int

    def __post_init__(self) -> None:
        cards: Sequence[int | str] = self.player
        if isinstance(cards, str):
            cards = re.findall(r"10|[^\s,;]", cards)
        elif not isinstance(cards, tuple):
            cards = listed("A deal's player", cards, "(2, 3)", any_order=True)
        if len(cards) != 2:
            raise InputError(f"A deal gives the player two cards, not {shown(self.player)}.")
        object.__setattr__(self, "player", tuple(sorted(map(parse_card, cards))))
        object.__setattr__(self, "up", parse_card(self.up))

    def __str__(self) -> str:
        return f"{hand_name(self.player)} v {card_name(self.up)}"


DealLike: TypeAlias = Deal | str

_DEAL = re.compile(r"(\w+) ?[,; ] ?(\w+?) ?(?:vs\.?|v) ?(\w+)", re.IGNORECASE)


def parse_deal(rules: Rules, deal: DealLike) -> Deal:
    """Reads a deal such as `2,3 v A`, and checks that the shoe holds its cards."""
    if not isinstance(deal, Deal):
        match = _DEAL.fullmatch(" ".join(str(deal).split())[:40])
        if not match:
            raise InputError(
                f"{shown(deal)} is not a deal. Write the player's two cards and the dealer's "
                'up card, such as "2,3 v A".'
            )
        deal = Deal((parse_card(match[1]), parse_card(match[2])), parse_card(match[3]))
    cards = (*deal.player, deal.up)
    for card in cards:
        held = rules.shoe[card - 1] if card <= len(rules.shoe) else 0
        if cards.count(card) > held:
            shoe = ", ".join(f"{n} × {card_name(rank)}" for rank, n in enumerate(rules.shoe, 1))
            name = "aces" if card == 1 else f"cards of value {card}"
            raise InputError(
                f'The deal "{deal}" is impossible: the shoe has {held} {name} and the deal '
                f"needs {cards.count(card)}. The shoe holds {shoe}."
            )
    return deal


def unseen(rules: Rules, deal: Deal) -> Shoe:
    """Returns the shoe less the deal's three cards."""
    return without(rules.shoe, (*deal.player, deal.up))


@functools.lru_cache(maxsize=4)
def deal_cases(rules: Rules) -> Mapping[Deal, int]:
    """Counts the ways to deal each possible deal: pairs first, as in the paper's Table 2."""
    shoe = rules.shoe
    ranks = range(1, len(shoe) + 1)
    cases = {}
    for hand in [*((rank, rank) for rank in ranks), *itertools.combinations(ranks, 2)]:
        ways = math.prod(math.comb(shoe[card - 1], hand.count(card)) for card in set(hand))
        for up, left in enumerate(without(shoe, hand), 1):
            if ways and left:
                cases[Deal(hand, up)] = ways * left
    return types.MappingProxyType(cases)


def deal_weights(rules: Rules) -> dict[Deal, Fraction]:
    cases = deal_cases(rules)
    everything = sum(cases.values())
    return {deal: Fraction(ways, everything) for deal, ways in cases.items()}


def payoff_range(rules: Rules, deal: Deal) -> tuple[float, float]:
    """Returns bounds on what a deal's quantum round can pay."""
    return -1.0, max(float(rules.natural_pays) * is_natural(rules, deal.player), 1.0)
