"""Compiled shuffling and counting.

Cards are shuffled a stretch at a time, just ahead of the deal, and `running[i]` holds the running
count of the first `i` cards. Dealing a card is then one read, and so is counting.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy import uint64

from qbj.blackjack.casino.layout import FLOOR, MAX_COUNT, ROUND, STRETCH
from qbj.support.kernels import inline_helper, kernel

Record: TypeAlias = Any
"""One element of an array whose type is in `layout`."""

# Nothing here allocates, and counting references to arrays would take most of the time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
compiled = kernel(nogil=True, **_OPTIONS)
inlined = inline_helper(**_OPTIONS)

_GOLDEN = uint64(0x9E3779B97F4A7C15)
_HALF, _LOW_HALF = uint64(32), uint64(0xFFFFFFFF)


@inlined
def _mix(state: uint64) -> uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


@inlined
def chance(table: Record) -> float:
    """Returns a uniform number in [0, 1) from the stream of mistakes and measurements."""
    table.random_state += _GOLDEN
    return np.int64(_mix(table.random_state) >> uint64(11)) * 2.0**-53


@inlined
def _shuffle(table: Record, cards: np.ndarray, start: int, end: int, stop: int) -> None:
    """Fills `cards[start:end]` at random from `cards[start:stop]`, as Fisher and Yates do.

    The places are picked before any card moves, so that no swap waits for the generator.
    """
    state = table.shuffle_state
    for first in range(start, end, STRETCH):
        length = min(end - first, STRETCH)
        for pair in range((length + 1) // 2):
            state += _GOLDEN
            random = _mix(state)
            left = uint64(stop - first - 2 * pair)
            table.picks[2 * pair] = (random >> _HALF) * left >> _HALF
            table.picks[2 * pair + 1] = (random & _LOW_HALF) * (left - uint64(1)) >> _HALF
        for offset in range(length):
            here = uint64(first + offset)
            there = here + table.picks[offset]
            cards[here], cards[there] = cards[there], cards[here]
    table.shuffle_state = state


@inlined
def _count(cards: np.ndarray, tags: np.ndarray, running: np.ndarray, start: int, end: int) -> None:
    for system in range(len(tags)):
        first = system * len(cards)
        count = running[uint64(first + start)]
        for place in range(start, end):
            count += tags[system, cards[uint64(place)]]
            running[uint64(first + place + 1)] = count


@inlined
def new_shoe(table: Record, cards: np.ndarray, tags: np.ndarray, running: np.ndarray) -> None:
    table.end = max(table.cut, table.stacked)
    table.ready = min(table.end + table.reserve, table.size)
    _shuffle(table, cards, table.stacked, table.ready, table.size)
    _count(cards, tags, running, 0, table.ready)
    table.position = table.stacked = 0


@inlined
def more_cards(table: Record, cards: np.ndarray, tags: np.ndarray, running: np.ndarray) -> bool:
    """Readies more cards for the round in play, and says whether there were any.

    Once the shoe is empty, the shuffled discards are laid behind its end.
    """
    start = table.ready
    discards = table.position
    if start < table.size:
        stop = table.size
        table.ready = min(start + table.reserve, stop)
    else:
        stop = table.ready = table.size + discards
        for place in range(stop - start):
            cards[start + place] = cards[place]
    _shuffle(table, cards, start, table.ready, stop)
    _count(cards, tags, running, start, table.ready)
    return table.ready > start


@inlined
def judged_unseen(seat: Record, unseen: int) -> float:
    """Returns how many cards a seat takes to be unseen. That is never less than one step."""
    if not seat.deck_step:
        return float(unseen)
    return max(np.floor(unseen / seat.deck_step + 0.5), 1.0) * seat.deck_step


@inlined
def _count_index(seat: Record, count: int, unseen: int) -> uint64:
    # The quotient of two exact doubles is a whole number, or a half, only where it should be.
    if seat.judges:
        index = _judged_count(seat, count, unseen) + seat.origin
    else:
        divisor = unseen * seat.tag_scale + seat.running_scale
        index = (count * seat.per_deck + seat.origin * divisor) / divisor
    return uint64(np.int32(min(max(index, 0.0), 2.0 * MAX_COUNT)))


@inlined
def _judged_count(seat: Record, count: int, unseen: int) -> float:
    true_count = count * seat.per_deck / (judged_unseen(seat, unseen) * seat.tag_scale)
    if seat.rounding == FLOOR:
        return np.floor(true_count)
    return np.trunc(true_count + np.copysign(0.5 * (seat.rounding == ROUND), true_count))


@inlined
def count_at_bet(table: Record, seat: Record, running: np.ndarray, position: int) -> uint64:
    """Returns the count played between rounds, as an index into `layout.COUNTS`."""
    count = running[uint64(seat.system + position)]
    return _count_index(seat, count, table.size - position)


@inlined
def count_in_play(
    table: Record, seat: Record, running: np.ndarray, position: int, hole: int
) -> uint64:
    """The same when the cards before `position` are dealt, and the one at `hole` is face down."""
    first = seat.system
    count = running[first + position] - (running[first + hole + 1] - running[first + hole])
    unseen = table.size - position + 1
    if position > table.size:  # The discards are back in the shoe.
        count -= running[first + table.position]
        unseen += table.position
    return _count_index(seat, count, max(unseen, 1))
