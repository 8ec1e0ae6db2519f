"""Turns what a `Player` says about counting into tables, and derives what it leaves to qbj."""

import dataclasses
import functools
from collections.abc import Callable

from qbj.blackjack.casino import index_plays
from qbj.blackjack.casino.counting import misfits
from qbj.blackjack.casino.counting.derivation import CountedTable, Counter, insured_counts
from qbj.blackjack.casino.counting.index_files import read_index_list
from qbj.blackjack.casino.counting.spreads import bet_table, optimal_limits
from qbj.blackjack.casino.counting.tags import Count, Habits, auto_levels, count_name
from qbj.blackjack.casino.counting.thresholds import Threshold, read_count, read_threshold
from qbj.blackjack.casino.layout import COUNTS
from qbj.blackjack.casino.players import Player
from qbj.blackjack.casino.seats import Seat
from qbj.blackjack.casino.strategies import PlayingStrategy
from qbj.blackjack.charts.cells import TotalStrategy

COUNTERS_INSURE_AT = 3

_INSURES = dict.fromkeys(("always", "true", "yes", "on"), True)
_INSURES |= dict.fromkeys(("never", "false", "no", "off"), False)


def counting_seat(
    table: CountedTable, player: Player, basic: TotalStrategy
) -> tuple[Seat, list[str]]:
    """Returns how a player counts, bets and plays, and notices of what does not fit his table.

    His keys are all read before any long work.
    """
    rules = table.rules
    items, listed_insurance = read_index_list(player.index_plays, rules, basic)
    plays = index_plays.plays_of(items)
    habits = Habits.read(player.deck_estimate, player.rounding)
    strategies = index_plays.by_count(rules, basic, plays)
    limits = optimal_limits(player.spread)
    bets = bet_table(None if limits else player.spread)
    least = COUNTS[0]
    if player.sit_out_below is not None:
        least = read_count("sit_out_below", player.sit_out_below)
    derives = bool(
        limits
        or index_plays.AUTO in items
        or auto_levels(player.tags)
        or count_name(player.tags) not in (None, "Hi-Lo")
        or str(player.insurance).strip().lower() == "auto"
    )
    options = player.spread, player.tags, player.sit_out_below
    counts = bool(plays) or any(option is not None for option in options)
    if listed_insurance and player.insurance is None:
        player = dataclasses.replace(player, insurance=str(listed_insurance))
    insures = _insurance(player, counts, derives)

    tags = table.tags(player.tags)
    count = (Count.as_usual(rules, tags) if derives else Count(tags)).judged(habits)
    counter: Callable[[], Counter] = functools.cache(lambda: Counter(table, count, basic))
    if index_plays.AUTO in items:
        derived = [index.play for index in counter().departures.indices]
        strategies = index_plays.by_count(rules, basic, index_plays.plays_of(items, derived))
    if insures is None:
        insures = insured_counts(counter().departures.insurance if rules.insurance else None)
    if limits:
        bets = counter().ramp(limits, strategies, insures, least).bets
    bets = {number: bet * (number >= least) for number, bet in bets.items()}

    notices: list[str] = []
    if counts:
        notices += misfits.of_balance(rules, count)
    if counts and not derives and player.insurance is None and isinstance(player.strategy, str):
        notices += misfits.of_insurance(rules, count)
    if index_plays.uses_fixed_lists(items):
        notices += misfits.of_fixed_lists(table, count)
    if not limits and not auto_levels(player.tags):
        notices += misfits.of_direction(table, count, bets)
    return Seat(count, bets, insures, strategies), notices


def _insurance(player: Player, counts: bool, derives: bool) -> dict[int, bool] | None:
    """Returns whether the player insures at each count, or None if that is to be derived."""
    if player.insurance is None:
        if isinstance(player.strategy, PlayingStrategy):
            return {count: bool(player.strategy.insurance(count)) for count in COUNTS}
        if derives:
            return None
        return insured_counts(Threshold(COUNTERS_INSURE_AT) if counts else None)
    word = str(player.insurance).strip().lower()
    if word in _INSURES:
        return dict.fromkeys(COUNTS, _INSURES[word])
    if word == "auto":
        return None
    name = "insurance, unless it is 'auto', 'always' or 'never',"
    return insured_counts(read_threshold(name, player.insurance))
