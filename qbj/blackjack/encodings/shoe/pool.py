"""Scores one task's shots for all the deals that read them, a batch at a time."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

import cachetools
import numpy as np

from qbj.blackjack.encodings.shoe.hands import (
    inverse_odds,
    payoff_table,
    peek_weight,
    stopping_score,
    total_index,
)
from qbj.blackjack.encodings.shoe.pool_kernel import LANES, Deals, Shots, Totals, score_shots
from qbj.blackjack.encodings.shoe.redrawing import (
    Redrawn,
    does_something,
    read_fields,
    redraw,
)
from qbj.blackjack.encodings.shoe.strings import steps_of
from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.blackjack.exact.cards import without
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Rules
from qbj.readouts.base import Readout
from qbj.readouts.pooled import Means, Pool
from qbj.simulators.packed_shots import PackedShots
from qbj.support.progress import count_work

# The first pass keeps up to this many shots for the second. With their draws, each takes 150 bytes.
_SHOTS_KEPT = 2**17

_Read: TypeAlias = Callable[[], Iterable[Shots]]


class ShoePool(Pool):
    """One pass over the shots gives every deal's mean and variance.

    The variance of a sum over deals takes another, since its factors follow from those means.
    """

    def __init__(
        self,
        rules: Rules,
        wiring: Wiring,
        deals: Mapping[Readout, Deal],
        batches: Sequence[PackedShots],
    ) -> None:
        self._rules, self._wiring, self._batches = rules, wiring, batches
        self._shots = sum(batch.shots for batch in batches)
        by_up = defaultdict(list)
        for readout, deal in deals.items():
            by_up[deal.up].append(readout)
        self.places, start = {}, 0
        self._groups: list[tuple[slice, Deals]] = []
        for readouts in by_up.values():
            self.places.update({readout: at for at, readout in enumerate(readouts, start)})
            own = [deals[readout] for readout in readouts]
            own += own[-1:] * (-len(own) % LANES)
            lanes = slice(start, start := start + len(own))
            self._groups.append((lanes, _side_by_side(rules, own, wiring.hole_place)))
        self._means: dict[tuple[bytes | None, bool], Means] = {}
        self._tally: np.ndarray | None = None

    def means(self, corrections: np.ndarray | None, discard_illegal: bool) -> Means:
        corrections = corrections if does_something(corrections) else None
        key = None if corrections is None else corrections.tobytes(), discard_illegal
        if key not in self._means:
            self._means[key] = self._first_pass(corrections, discard_illegal)
        return self._means[key]

    def outcome_shares(self, readout: Readout) -> np.ndarray:
        """Returns the weight of each legal outcome of a deal, over the number of shots."""
        self.means(None, discard_illegal=False)
        assert self._tally is not None
        weights = self._tally[self.places[readout]].ravel()
        return np.bincount(total_index(self._rules).ravel(), weights) / self._shots

    @functools.cached_property
    def strategy_shares(self) -> np.ndarray:
        counts = (np.bincount(b.packed[:, 0] >> 6, b.counts, 4) for b in self._batches)
        return sum(counts, np.zeros(4)) / self._shots

    def _first_pass(self, corrections: np.ndarray | None, discard: bool) -> Means:
        """Whichever comes first also takes the figures of the shots as they were read."""
        shape = total_index(self._rules).shape if self._tally is None else (0, 0, 0)
        totals = [
            Totals(np.zeros((5, lanes)), np.zeros((5, lanes)), np.zeros((*shape, lanes)))
            for lanes in (len(deals.peek_weights) for _, deals in self._groups)
        ]
        read: _Read = functools.partial(_read, self._wiring, self._batches, corrections)
        if self._shots <= _SHOTS_KEPT and self._tally is None:
            read = list(read()).copy
        illegal = 0.0
        for shots in read():
            illegal += shots.copies @ _is_illegal(shots.values, self._wiring.hole_place)
            for (_, deals), own in zip(self._groups, totals, strict=True):
                score_shots(deals, shots, float(not discard), own)
            count_work(shots.copies.sum())
        if self._tally is None:
            self._tally = np.concatenate([own.tally.transpose(3, 0, 2, 1) for own in totals])
            as_read = np.hstack([own.as_read for own in totals])
            as_read[[1, 4]] += illegal
            plain = functools.partial(_read, self._wiring, self._batches, None)
            self._means[None, False] = _means(as_read / self._shots, self._groups, plain, False)
        moments = np.hstack([own.moments for own in totals]) / self._shots
        return _means(moments, self._groups, read, discard)


def _read(
    wiring: Wiring, batches: Sequence[PackedShots], corrections: np.ndarray | None
) -> Iterator[Shots]:
    for part in (part for batch in batches for part in batch.cut()):
        values = read_fields(wiring, part.bits)[1]
        if corrections is None:
            yield Shots(values, part.counts.astype(float), Redrawn.empty(0, len(wiring.fields)))
        else:
            # Each shot has a row, so that the scatter of its own draws counts in the error.
            drawn = redraw(wiring, part.bits.repeat(part.counts, axis=0), corrections)
            yield Shots(values.repeat(part.counts, axis=0), np.ones(part.shots), drawn)


def _is_illegal(values: np.ndarray, hole_place: int) -> np.ndarray:
    firsts = np.minimum(values[:, [2, hole_place + 1]], 1)
    return (firsts != values[:, :2]).any(axis=1) | (values[:, hole_place] <= 0)


def _means(
    moments: np.ndarray,
    groups: Sequence[tuple[slice, Deals]],
    read: _Read,
    discard: bool,
) -> Means:
    means = moments[:2].T
    covariances = moments.T[:, [[2, 3], [3, 4]]] - means[:, :, None] * means[:, None]

    @cachetools.cached(cachetools.LRUCache(2), np.ndarray.tobytes)
    def second_pass(factors: np.ndarray) -> float:
        sums = np.zeros(3)
        for shots in read():
            combined = np.zeros(len(shots.values))
            for lanes, deals in groups:
                if factors[lanes].any():
                    totals = Totals(combined=combined, factors=factors[lanes].T.copy())
                    score_shots(deals, shots, float(not discard), totals)
            sums += shots.copies.sum(), shots.copies @ combined, shots.copies @ combined**2
            count_work(shots.copies.sum())
        _, mean, square = sums / sums[0]
        return square - mean**2

    def variance(factors: np.ndarray) -> float:
        used = np.flatnonzero(factors.any(axis=1))
        if len(used) > 1:
            return np.maximum(second_pass(factors), 0.0)
        own = factors[used]
        return np.maximum(np.einsum("da,dab,db->", own, covariances[used], own), 0.0)

    return Means(means, variance)


def _side_by_side(rules: Rules, deals: Sequence[Deal], hole_place: int) -> Deals:
    up, ranks = deals[0].up, range(1, len(rules.deck) + 1)
    his, hers = steps_of(rules, deals[0])
    passes = np.ones(len(payoff_table(rules)))
    passes[rules.target + 2] = not rules.peek
    return Deals(
        his=his,
        hers=hers,
        starts=np.column_stack([steps_of(rules, deal)[0].starts for deal in deals]),
        taken=np.array([[deal.player.count(rank) for deal in deals] for rank in ranks], np.int8),
        peek_weights=np.array([peek_weight(rules, deal) for deal in deals]),
        shoe=np.array(without(rules.shoe, [up]), dtype=float),
        inverse_odds=inverse_odds(rules),
        payoffs=payoff_table(rules).T.copy(),
        passes=passes,
        stopping_score=stopping_score(rules),
        hole_place=hole_place,
    )
