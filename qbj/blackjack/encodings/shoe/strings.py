"""Scores listed bit strings, such as shots, with or without readout correction."""

import dataclasses
import functools
import threading
from typing import NamedTuple, TypeGuard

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
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.deals import Deal, unseen
from qbj.blackjack.exact.rules import Rules
from qbj.simulators.distributions import Histogram, every_string
from qbj.support.hashing import content_id
from qbj.support.seeds import generator

# Up to this many bits, corrections are applied to a table of every string.
_MAX_TABLE_BITS = 14
# On Willow, so many draws for each shot add about 5% to its variance.
_DRAWS = 4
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
    his, hers = _steps(rules, deal)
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
def _steps(rules: Rules, deal: Deal) -> tuple[kernels.Steps, kernels.Steps]:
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


class _Redrawn(NamedTuple):
    """What single shots may have been before they were read.

    Attributes:
        shots: The shot of each draw. Draws that change no field are left out.
        values: Their fields' values.
        factors: For each owner, the product of the signed norms of the fields before each one.
    """

    shots: np.ndarray
    values: np.ndarray
    factors: np.ndarray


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
    _redrawn: cachetools.LRUCache[bytes, _Redrawn] = dataclasses.field(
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
        is_drawn = _does_something(corrections) and self.wiring.width > _MAX_TABLE_BITS
        return self._one_by_one[0] if is_drawn else self.histogram

    def corrected(self, rules: Rules, deal: Deal, corrections: np.ndarray | None) -> np.ndarray:
        """Returns `Played.sums` for each of `columns`, after readout correction."""
        if not _does_something(corrections):
            return self.played(rules, deal).sums
        if self.wiring.width <= _MAX_TABLE_BITS:
            return self._by_table(rules, deal, corrections)

        # A correction is a mixture of flips with some negative chances. A draw from their sizes,
        # times its sign and their norm, has the right mean. Only fields that were looked at need
        # that factor, and only the change from the shot as read, since the factor's mean is 1.
        if (drawn := self._redrawn.get(corrections.tobytes())) is None:
            drawn = self._redrawn[corrections.tobytes()] = self._redraw(corrections)
        sums = self.played(rules, deal).sums[:, self._one_by_one[1]]
        other = play(rules, deal, self.wiring, drawn.values)
        factors = np.take_along_axis(drawn.factors, other.ends - 1, axis=1).prod(axis=1)
        changes = (other.sums - sums[:, drawn.shots]) * (factors / _DRAWS)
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

    def _redraw(self, corrections: np.ndarray) -> _Redrawn:
        histogram, strings = self._one_by_one
        # The same shots always get the same draws, so that a report repeats its run's figures.
        rng = generator(0, content_id(np.packbits(histogram.bits).tobytes().hex()))
        shots = np.arange(len(strings)).repeat(_DRAWS)
        values = np.empty((len(shots), len(self.wiring.fields)), dtype=np.int8)
        factors = np.empty(values.shape)
        for place, field in enumerate(self.wiring.fields):
            distinct, which = np.unique(field.values, return_inverse=True)
            mixture = functools.reduce(np.kron, corrections[list(field.bits)]).T
            mixture = mixture @ np.eye(len(distinct))[which]
            codes = field.codes(histogram.bits)[shots]
            bounds = abs(mixture).cumsum(axis=1)
            levels = rng.random(len(shots)) * bounds[codes, -1]
            chosen = sum((bound[codes] < levels for bound in bounds.T[:-1]), np.zeros_like(codes))
            values[:, place] = distinct[chosen]
            factors[:, place] = np.sign(mixture[codes, chosen]) * bounds[codes, -1]
        changed = (values != self.values[strings[shots]]).any(axis=1)
        owners = np.split(factors[changed], [self.wiring.hole_place], axis=1)
        products = np.hstack([own.cumprod(axis=1) for own in owners])
        return _Redrawn(shots[changed], values[changed], products)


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


def _does_something(corrections: np.ndarray | None) -> TypeGuard[np.ndarray]:
    return corrections is not None and bool((corrections != np.eye(2)).any())
