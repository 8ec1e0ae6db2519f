"""Every way that the paper's kind of round can end, draw by draw."""

import dataclasses
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from qbj.blackjack.exact.cards import available, dealer_draws, without
from qbj.blackjack.exact.deals import Deal, unseen
from qbj.blackjack.exact.exhaustion import require_enough_cards
from qbj.blackjack.exact.payoffs import STRATEGY_BITS
from qbj.blackjack.exact.rules import Hand, Rules, Shoe
from qbj.support.errors import InputError

MAX_ENDINGS = 2_000


@dataclasses.dataclass(frozen=True)
class Ending:
    """One way for a round to end.

    Attributes:
        bits: The two strategy bits.
        draws: The player's card, the hole card, then the dealer's further cards; 0 is no card.
        chance: The probability of these draws, given the bits.
    """

    bits: str
    draws: tuple[int, ...]
    chance: Fraction

    def hands(self, deal: Deal) -> tuple[Hand, Hand]:
        """Returns the player's and the dealer's final hands."""
        player, dealer = (*deal.player, self.draws[0]), (deal.up, *self.draws[1:])
        return tuple(sorted(filter(None, player))), tuple(sorted(filter(None, dealer)))


def require_paper_round(rules: Rules, encoding: str) -> None:
    """Refuses rules with anything but one hit-or-stand decision."""
    needed = {"peek": False, "max_hits": 1, "double": "none", "split_hands": 1, "surrender": False}
    needed["early_surrender"] = "none"
    fixes = [
        f"{k}={str(value).lower()}" for k, value in needed.items() if getattr(rules, k) != value
    ]
    if fixes:
        raise InputError(
            f"The {encoding} encoding plays the paper's round, with one hit-or-stand decision, "
            f"and needs {', '.join(fixes)}. Use --encoding strategy or shoe, for any rules."
        )
    require_enough_cards(rules)


def endings(rules: Rules, deal: Deal) -> list[Ending]:
    """Lists a deal's endings for all four strategy bits, padded to the longest dealer's hand."""
    found = list(islice(_endings(rules, deal), MAX_ENDINGS + 1))
    if len(found) > MAX_ENDINGS:
        raise InputError(
            f'The shoe is too large for the rank encoding: "{deal}" can end in more than '
            f"{MAX_ENDINGS:,} ways. Use --encoding strategy or shoe, for any shoe."
        )
    length = max(len(ending.draws) for ending in found)
    return [
        dataclasses.replace(ending, draws=ending.draws + (0,) * (length - len(ending.draws)))
        for ending in found
    ]


def _endings(rules: Rules, deal: Deal) -> Iterator[Ending]:
    def continue_from(so_far: Ending, left: Shoe) -> Iterator[Ending]:
        bits, draws = so_far.bits, so_far.draws
        if len(draws) > 1 and not (bits[1] == "1" and dealer_draws(rules, (deal.up, *draws[1:]))):
            yield so_far
            return
        for card, count in available(left):
            longer = Ending(bits, (*draws, card), so_far.chance * Fraction(count, sum(left)))
            yield from continue_from(longer, without(left, [card]))

    for bits in STRATEGY_BITS:
        start = Ending(bits, () if bits[0] == "1" else (0,), Fraction(1))
        yield from continue_from(start, unseen(rules, deal))
