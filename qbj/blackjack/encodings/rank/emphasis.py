"""Which strategy bits a deal's circuit is tuned for. It is exact for all four in any case."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from qbj.blackjack.exact.cards import settle
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.endings import Ending
from qbj.blackjack.exact.rules import Rules

# With no entanglement the dealer's bit is 1. As entanglement grows, good play moves towards the
# bits that are best for the player. These are the weights of the two, and of any bits at all.
_CLASSICAL = Fraction(2, 10)
_BEST = Fraction(6, 10)
_ANY = Fraction(1, 20)


def emphasized(rules: Rules, deal: Deal, endings: Sequence[Ending]) -> list[Ending]:
    """Scales each ending's chance by how often good play reaches its strategy bits."""
    values: dict[str, Fraction] = defaultdict(Fraction)
    for ending in endings:
        values[ending.bits] += ending.chance * Fraction(settle(rules, *ending.hands(deal)))
    weights = dict.fromkeys(values, _ANY)
    for weight, choices in ((_BEST, list(values)), (_CLASSICAL, ["01", "11"])):
        top = max(values[bits] for bits in choices)
        tied = [bits for bits in choices if values[bits] == top]
        for bits in tied:
            weights[bits] += weight / len(tied)
    return [dataclasses.replace(each, chance=each.chance * weights[each.bits]) for each in endings]
