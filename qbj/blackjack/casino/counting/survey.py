"""Deals to one flat bettor in the casino, to find the shoes from which his rounds start.

How often a count arises depends on how many cards the rounds before it took, and so on the rules
and the play. Dealing takes care of that, and of the cut card.
"""

import dataclasses
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino.blocks import UNLIMITED, Block
from qbj.blackjack.casino.counting.tags import Count, cards_per_deck
from qbj.blackjack.casino.kernel import play_rounds
from qbj.blackjack.casino.layout import COUNTS, ROUND, TRUNCATE
from qbj.blackjack.casino.seating import CasinoGame, Seating
from qbj.blackjack.casino.shoe import Record, compiled, inlined, judged_unseen
from qbj.support.progress import track

BATCHES = 16
"""A survey is dealt in this many independent parts, whose scatter gives its error."""

# The rounds at one count are sorted into slots, by depth and by the fraction that rounding drops.
_SLOTS = 18
_FRACTIONS = 3

# The sums that a slot keeps. The share of each rank among the unseen cards follows them.
_ROUNDS, _PER_UNSEEN, _PER_JUDGED, _UNROUNDED, _MEAN_SQUARED, _SHARES = range(6)

_SEED = 21


class Start(NamedTuple):
    """Rounds that start at one count, from much the same shoe.

    Attributes:
        place: The count's place in `layout.COUNTS`.
        frequency: Their share of all rounds.
        unseen: The number of cards left.
        running: The running count, from 0.
        shares: The mean share of each rank among the cards left.
        scatter: The variance, over these rounds, of the mean tag of the cards left.
        judged: The cards that the player takes to be left, if he only estimates them.
    """

    place: int
    frequency: float
    unseen: float
    running: float
    shares: np.ndarray
    scatter: float
    judged: float | None = None


@dataclasses.dataclass(frozen=True)
class Survey:
    """What was dealt. The arrays have the shape (batches, counts).

    Attributes:
        rounds: The rounds dealt, with those sat out.
        nets: The bets won.
        squares: The sum of the squares of each round's net.
    """

    starts: list[Start]
    rounds: np.ndarray
    nets: np.ndarray
    squares: np.ndarray


def survey(game: CasinoGame, rounds: int) -> Survey:
    """Deals about `rounds` rounds, always the same, to a game's one seat, whose bets are 0 or 1."""
    seating, (seat,) = Seating(game), game.seats
    tags = np.array(seat.count.tags, dtype=float)
    fractions = _FRACTIONS if seat.count.start is None or any(tags % 1) else 1
    per_deck = cards_per_deck(game.rules)
    sums = np.zeros((BATCHES, len(COUNTS), _SLOTS, _SHARES + len(tags)))
    nets, squares = np.zeros((2, BATCHES, len(COUNTS)))
    shoe = np.array(game.rules.shoe, dtype=float)
    for batch in track(range(BATCHES), "Dealing"):
        block = Block(seating, (_SEED, 0, batch), [UNLIMITED])
        # The automaton reads far ahead, which is wasted on one round at a time.
        arrays = tuple((block.arrays | {"automaton": seating.automaton[:0]}).values())
        _deal(arrays, rounds // BATCHES, shoe, shoe.copy(), tags, fractions, sums[batch])
        nets[batch] = block.seats["tallies"][0, :, 2] / seating.least_ticks
        squares[batch] = block.seats["squares"][0] / seating.least_ticks**2
    starts = _starts(sums.sum(axis=0), seat.count, per_deck)
    return Survey(starts, sums[..., _ROUNDS].sum(axis=2), nets, squares)


def _starts(sums: np.ndarray, count: Count, per_deck: int) -> list[Start]:
    tags = np.array(count.tags, dtype=float)
    starts, everything = [], sums[..., _ROUNDS].sum()
    for place, slot in np.argwhere(sums[..., _ROUNDS]).tolist():
        rounds = sums[place, slot, _ROUNDS]
        means = sums[place, slot] / rounds
        unseen, shares = 1 / means[_PER_UNSEEN], means[_SHARES:]
        mean_tag = shares @ tags
        running, judged = means[_UNROUNDED], None
        if count.deck_estimate != "exact":
            judged = 1 / means[_PER_JUDGED]
        if count.start is None:
            running *= (judged or unseen) / per_deck
        scatter = means[_MEAN_SQUARED] - mean_tag**2
        starts.append(Start(place, rounds / everything, unseen, running, shares, scatter, judged))
    return starts


@inlined
def _as_if_floored(seat: Record, count: float) -> float:
    """Returns a number whose fraction is a count's place among those that are played alike."""
    if seat.rounding == ROUND:
        return (count if count > -0.5 else -count) + 0.5
    if seat.rounding == TRUNCATE:
        return (count + 1) / 2 if abs(count) < 1 else abs(count)
    return count


@compiled
def _deal(
    arrays: tuple,
    rounds: int,
    shoe: np.ndarray,
    left: np.ndarray,
    tags: np.ndarray,
    fractions: int,
    sums: np.ndarray,
) -> None:
    """Plays round by round, and adds the cards `left` before each to its slot in `sums`."""
    table, seat, cards = arrays[0][0], arrays[1][0], arrays[5]
    whole_shoe = 0.0
    for rank in range(len(shoe)):
        whole_shoe += shoe[rank] * tags[rank]
    counted, running = 0, 0.0
    for played in range(rounds):
        start = table.position if table.position < table.end else 0
        play_rounds(*arrays, played + 1)
        if start == 0:
            counted, running = 0, 0.0
            for rank in range(len(shoe)):
                left[rank] = shoe[rank]
        for position in range(counted, start):
            dealt = np.int64(cards[position]) - 1
            left[dealt] -= 1
            running += tags[dealt]
        counted = start

        per_unseen = 1 / (table.size - start)
        per_judged = 1 / judged_unseen(seat, table.size - start)
        unrounded = running * seat.per_deck * per_judged if seat.tag_scale else running
        fraction = int(np.floor(_as_if_floored(seat, unrounded) * fractions + 1e-9)) % fractions
        slot = start * (_SLOTS // fractions) // table.cut * fractions + fraction
        row = sums[seat.count, slot]
        row[_ROUNDS] += 1
        row[_PER_UNSEEN] += per_unseen
        row[_PER_JUDGED] += per_judged
        row[_UNROUNDED] += unrounded
        row[_MEAN_SQUARED] += ((whole_shoe - running) * per_unseen) ** 2
        for rank in range(len(shoe)):
            row[_SHARES + rank] += left[rank] * per_unseen
