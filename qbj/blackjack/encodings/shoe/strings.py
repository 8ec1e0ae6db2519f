"""Scores listed bit strings, such as shots, with or without readout correction."""

import dataclasses
import functools
import threading
from typing import NamedTuple

import cachetools
import numpy as np

from qbj.blackjack.encodings.shoe import kernels
from qbj.blackjack.encodings.shoe.hands import (
    Hands,
    her_hands,
    his_hands,
    inverse_odds,
    payoff_table,
    peek_weight,
    stopping_score,
)
from qbj.blackjack.encodings.shoe.redrawing import DRAWS, Redrawn, does_something, redraw
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.deals import Deal, unseen
from qbj.blackjack.exact.rules import Rules
from qbj.simulators.distributions import Histogram, every_string

MAX_TABLE_BITS = 14
"""Up to this many bits, corrections are applied to a table of every string."""

# Exact chances of wider strings are split into about this many shots, to draw for.
_STAND_IN_SHOTS = 10_000


class Played(NamedTuple):
    """The round on each of some strings.

    Attributes:
        scores: His score and hers, shape (2, strings). They mean nothing where there is no weight.
        sums: What it adds to the payoff, to the legal shots and to all shots; shape (3, strings).
        ends: For both owners, the field after the last one that was looked at.
    """

    scores: np.ndarray
    sums: np.ndarray
    ends: np.ndarray


def play(rules: Rules, deal: Deal, wiring: Wiring, values: np.ndarray) -> Played:
    """Plays a deal on each row of field values."""
    his, hers = steps_of(rules, deal)
    shoe, odds, stop = np.array(unseen(rules, deal)), inverse_odds(rules), stopping_score(rules)
    scores, ends = np.empty((2, len(values), 2), dtype=np.int8)
    weights = kernels.play_strings(
        values, wiring.hole_place, his, hers, shoe, odds, stop, scores, ends
    )
    his_scores, her_scores = scores.T
    is_legal = his_scores != kernels.ILLEGAL
    legal = weights * is_legal
    if rules.peek:
        legal *= (her_scores != rules.target + 2) * peek_weight(rules, deal)
    payoffs = legal * payoff_table(rules)[his_scores, her_scores]
    return Played(scores.T, np.array([payoffs, legal, legal + ~is_legal]), ends)


@functools.lru_cache(maxsize=1024)
def steps_of(rules: Rules, deal: Deal) -> tuple[kernels.Steps, kernels.Steps]:
    his, hers = _steps_by_up(rules, deal.up)
    dealt = [his_hands(rules, deal.up, bit).graph.find(deal.player) for bit in (0, 1)]
    return his._replace(starts=his.starts + dealt), hers


@functools.lru_cache(maxsize=32)
def _steps_by_up(rules: Rules, up: int) -> tuple[kernels.Steps, kernels.Steps]:
    def joined(first: Hands, second: Hands) -> kernels.Steps:
        offset = len(first.graph)
        return kernels.Steps(
            np.array([0, offset]),
            np.concatenate([first.graph.children, second.graph.children + offset]),
            np.concatenate([first.draws, second.draws]),
            np.concatenate([first.scores, second.scores]),
        )

    return (
        joined(his_hands(rules, up, 0), his_hands(rules, up, 1)),
        joined(her_hands(rules, up, 0), her_hands(rules, up, 1)),
    )


@dataclasses.dataclass(frozen=True, eq=False)
class Strings:
    """The strings that a histogram's rows hold, read once for all deals.

    Attributes:
        source: The bits of the histogram that these were taken from.
    """

    wiring: Wiring
    source: np.ndarray
    histogram: Histogram
    values: np.ndarray
    _redrawn: cachetools.LRUCache[bytes, Redrawn] = dataclasses.field(
        default_factory=lambda: cachetools.LRUCache(10)
    )

    @functools.cached_property
    def strategy_bits(self) -> np.ndarray:
        """Each string's two strategy bits, as a number."""
        return self.values[:, :2] @ [2, 1]

    def shares(self, rules: Rules, deal: Deal, classes: np.ndarray, count: int) -> np.ndarray:
        """Returns the weighted share of legal strings in each of `count` classes, for each row."""
        rows = self.histogram.shares * self.played(rules, deal).sums[1]
        return np.array([np.bincount(classes, row, count) for row in rows])

    def played(self, rules: Rules, deal: Deal) -> Played:
        return _last_played(self, rules, deal)

    def columns(self, corrections: np.ndarray | None) -> Histogram:
        """Returns what `corrected` scores: the strings or, if it has to draw, single shots."""
        is_drawn = does_something(corrections) and self.wiring.width > MAX_TABLE_BITS
        return self._one_by_one[0] if is_drawn else self.histogram

    def corrected(self, rules: Rules, deal: Deal, corrections: np.ndarray | None) -> np.ndarray:
        """Returns `Played.sums` for each of `columns`, after readout correction."""
        if not does_something(corrections):
            return self.played(rules, deal).sums
        if self.wiring.width <= MAX_TABLE_BITS:
            return self._by_table(rules, deal, corrections)

        if (drawn := self._redrawn.get(corrections.tobytes())) is None:
            drawn = redraw(self.wiring, self._one_by_one[0].bits, corrections)
            self._redrawn[corrections.tobytes()] = drawn
        sums = self.played(rules, deal).sums[:, self._one_by_one[1]]
        other = play(rules, deal, self.wiring, drawn.values)
        factors = np.take_along_axis(drawn.factors, other.ends - 1, axis=1).prod(axis=1)
        changes = (other.sums - sums[:, drawn.shots]) * (factors / DRAWS)
        return sums + [np.bincount(drawn.shots, c, sums.shape[1]) for c in changes]

    @functools.cached_property
    def _one_by_one(self) -> tuple[Histogram, np.ndarray]:
        """Gives each shot a column, so that the scatter of its own draws counts in the error."""
        histogram = self.histogram
        rows, columns = np.nonzero(histogram.shares)
        shares = histogram.shares[rows, columns]
        shots = np.where(np.isfinite(histogram.shots), histogram.shots, _STAND_IN_SHOTS)
        copies = np.maximum(np.rint(shares * shots[rows]), 1).astype(int)
        strings = columns.repeat(copies)
        table = np.zeros((len(shots), len(strings)))
        table[rows.repeat(copies), np.arange(len(strings))] = (shares / copies).repeat(copies)
        return Histogram(histogram.bits[strings], table, histogram.shots), strings

    def _by_table(self, rules: Rules, deal: Deal, corrections: np.ndarray) -> np.ndarray:
        width = self.wiring.width
        sums = play(rules, deal, self.wiring, _every_value(self.wiring)).sums
        for bit, matrix in enumerate(corrections):
            sums = matrix.T @ sums.reshape(3 * 2**bit, 2, -1)
        return sums.reshape(3, -1)[:, self.histogram.bits @ (1 << np.arange(width)[::-1])]


def _key(histogram: Histogram, wiring: Wiring) -> tuple:
    # The value holds on to the bits, so no other array can come to have their id.
    return wiring, id(histogram.bits), histogram.shares.tobytes(), histogram.shots.tobytes()


# One for each of four moves, in a circuit and in a variant of it.
@cachetools.cached(cachetools.LRUCache(8), _key, threading.Lock())
def strings_of(histogram: Histogram, wiring: Wiring) -> Strings:
    """Reads a histogram, unless it was just read for another deal."""
    seen = histogram.shares.any(axis=0)
    own = Histogram(histogram.bits[seen], histogram.shares[:, seen], histogram.shots)
    return Strings(wiring, histogram.bits, own, wiring.read(own.bits))


@functools.lru_cache(maxsize=1)
def _last_played(strings: Strings, rules: Rules, deal: Deal) -> Played:
    return play(rules, deal, strings.wiring, strings.values)


@functools.lru_cache(maxsize=4)
def _every_value(wiring: Wiring) -> np.ndarray:
    return wiring.read(every_string(wiring.width))
