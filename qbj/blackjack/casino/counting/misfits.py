"""Notices for a counter whose fixed system does not fit his table. He plays it all the same."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from qbj.blackjack.casino.counting.derivation import CountedTable
from qbj.blackjack.casino.counting.tags import HI_LO, Count, imbalance, tags_text
from qbj.blackjack.casino.layout import COUNTS
from qbj.blackjack.exact.removal import classical_and_quantum
from qbj.blackjack.exact.rules import PRESETS, Rules
from qbj.support.errors import InputError

_BLACKJACK = PRESETS["blackjack"]

# The rules that Hi-Lo takes for granted, and those that its published indices do too.
_GAME = ("target", "soft_ace", "dealer_stands", "max_hits", "charlie")
_PLAY = (*_GAME, "peek", "hit_soft", "early_surrender")
_FEWEST_DECKS = 4

_PROBE_SHARE = 8
"""One card in this many of each high tag is taken out, to see which way the edge moves."""


def of_balance(rules: Rules, count: Count) -> Iterator[str]:
    total = imbalance(rules, count.tags)
    if total and count.start is None:
        yield (
            f"The tags {tags_text(count.tags)} add up to {float(total):+g} over this shoe, so "
            "their true count drifts as it is dealt. With spread=optimal:LOW-HIGH or "
            "index_plays=auto they are played by running count; tags=auto finds others."
        )


def of_fixed_lists(table: CountedTable, count: Count) -> Iterator[str]:
    rules = table.rules
    causes = _differences(rules, _PLAY)
    if rules.decks < _FEWEST_DECKS and not causes:
        causes.append(f"decks={rules.decks}")
    if table.gamma:
        causes.append("quantum moves")
    if count.tags != HI_LO[: len(rules.deck)]:
        causes.append(f"the tags {tags_text(count.tags)}")
    if causes:
        yield (
            "The Illustrious 18 and the Fab 4 are for Hi-Lo in classical blackjack with four or "
            "more decks, a peek, and a dealer who stands on soft 17. They may lose money with "
            f"{', '.join(causes)}; index_plays=auto derives the plays for this table."
        )


def of_insurance(rules: Rules, count: Count) -> Iterator[str]:
    """For a counter who insures at high counts without having said so."""
    if rules.insurance and count.tags[-1] * sum(rules.shoe) >= imbalance(rules, count.tags):
        yield (
            f"With the tags {tags_text(count.tags)} a high count does not make a natural likelier, "
            "yet a counter insures from +3. Give insurance=auto or insurance=never."
        )


def of_direction(table: CountedTable, count: Count, bets: Mapping[int, Fraction]) -> Iterator[str]:
    """Finds a player who raises his bet as the count rises while his edge falls, or the reverse."""
    rise = bets[COUNTS[-1]] - bets[COUNTS[0]]
    is_usual = count.tags == HI_LO and not table.gamma and not _differences(table.rules, _GAME)
    if rise and not (is_usual and rise > 0) and rise * _gain_at_a_high_count(table, count) < 0:
        yield (
            f"The tags {tags_text(count.tags)} have the wrong sign for this table and spread: the "
            "bet rises as the edge falls. tags=auto derives tags that fit."
        )


def _differences(rules: Rules, keys: tuple[str, ...]) -> list[str]:
    ours, usual = rules.to_dict(), _BLACKJACK.to_dict()
    suit = np.array(_BLACKJACK.deck[: len(rules.deck)]) // 4
    if np.any(np.multiply(rules.deck, 13) != sum(rules.deck) * suit):
        return [f"deck={','.join(map(str, rules.deck))}"]
    return [f"{key}={str(ours[key]).lower()}" for key in keys if ours.get(key) != usual.get(key)]


def _gain_at_a_high_count(table: CountedTable, count: Count) -> float:
    """Returns what taking out cards with high tags adds to the edge; 0 if that cannot be solved."""
    shoe = np.array(table.rules.deck) * _PROBE_SHARE * 2
    tags = np.array(count.tags, dtype=float)
    leaning = tags - np.average(tags, weights=shoe)
    removed = np.rint(shoe * leaning / (_PROBE_SHARE * (np.abs(leaning).max() or 1))).astype(int)
    try:
        high, low = (
            classical_and_quantum(
                table.rules.replace(deck=deck.tolist(), decks=1), table.gamma, table.theta
            )[1]
            for deck in (shoe - removed, shoe + removed)
        )
    except InputError:
        return 0.0
    return float(high - low)
