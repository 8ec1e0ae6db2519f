"""The bit strings that the page may draw for a deal, and the cards that they stand for."""

import itertools
from collections import defaultdict
from typing import Any

from qbj.blackjack.exact.cards import card_name, is_bust, is_natural, total
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.endings import Ending, endings
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.readouts.base import Outcome
from qbj.readouts.tables import TableReadout

MAX_STRINGS = 1_024
"""The most strings listed for a deal. Any others are illegal, and are drawn without their bits."""


def widened(readout: TableReadout) -> TableReadout:
    """Returns a readout that tallies the legal strings, then those fewest flipped bits away."""
    listed = dict(readout.legal)
    queue = list(listed)
    for string in queue:
        for place, bit in enumerate(string):
            flipped = f"{string[:place]}{1 - int(bit)}{string[place + 1 :]}"
            if flipped not in listed and len(listed) < MAX_STRINGS:
                listed[flipped] = Outcome("", None, None, 0.0)
                queue.append(flipped)
    return TableReadout(readout.strategy_bits, listed, {})


def described_endings(rules: Rules, deal: Deal, readout: TableReadout) -> list[dict[str, Any]]:
    """Returns what each legal string shows on the table, with its cards in the order drawn."""
    # A readout sorts each hand. Its strings for the same hands come in the order of the endings.
    alike: dict[object, list[Ending]] = defaultdict(list)
    for ending in endings(rules, deal):
        alike[ending.bits, *ending.hands(deal)].append(ending)
    turns = {key: itertools.cycle(each) for key, each in alike.items()}
    described = []
    for outcome in readout.legal.values():
        hit, *dealers = next(turns[outcome.strategy_bits, outcome.player, outcome.dealer]).draws
        described.append(
            {
                "bits": outcome.strategy_bits,
                "player": described_hand(rules, (*deal.player, hit)),
                "dealer": described_hand(rules, (deal.up, *dealers)),
                "payoff": outcome.payoff,
            }
        )
    return described


def described_hand(rules: Rules, draws: Hand) -> dict[str, Any]:
    """Returns a hand's cards and its total, in words. A draw of 0 is no card."""
    hand = tuple(filter(None, draws))
    remark = ", bust" * is_bust(rules, hand) + ", a natural" * is_natural(rules, hand)
    return {"cards": list(map(card_name, hand)), "total": f"{total(rules, hand)}{remark}"}
