"""Plays all the deals of one up card on each shot, side by side, each in a *lane*.

Her hand is the same for them all. His hands depend only on the registers that some deal looks at,
so they are kept in a tree of those registers' values, which neighbouring shots share. The plain
twin is `Strings.corrected`, a deal at a time.
"""

from typing import Any, NamedTuple

import numpy as np

from qbj.blackjack.encodings.shoe.kernels import ILLEGAL, Steps
from qbj.blackjack.encodings.shoe.redrawing import DRAWS, Redrawn
from qbj.support.kernels import inline_helper, kernel

LANES = 16
"""The deals are padded to a multiple of this, so that loops over them leave no remainder."""

# The tree is started afresh at this size, to stay in the processor's cache.
_NODES = 1024

# Nothing here allocates, so numba need not count references to arrays.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"contract", "reassoc"},
    "error_model": "numpy",
    "_nrt": False,
}
_helper = inline_helper(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
_wide: Any = np.int64


class Deals(NamedTuple):
    """Some deals with one up card.

    Attributes:
        starts: Each one's hand in `his`, for each value of her bit.
        taken: The cards of each rank that each has dealt to him, shape (ranks, lanes).
        peek_weights: Each one's `peek_weight`.
        shoe: The shoe, less the up card.
        payoffs: What he wins, by her score and then his.
        passes: For each of her scores, 0 if a peek would have found it, and else 1.
    """

    his: Steps
    hers: Steps
    starts: np.ndarray
    taken: np.ndarray
    peek_weights: np.ndarray
    shoe: np.ndarray
    inverse_odds: np.ndarray
    payoffs: np.ndarray
    passes: np.ndarray
    stopping_score: int
    hole_place: int


class Shots(NamedTuple):
    """Each field's value in each row, how many shots a row stands for, and the rows' draws."""

    values: np.ndarray
    copies: np.ndarray
    drawn: Redrawn


class Totals(NamedTuple):
    """What `score_shots` adds to. A shot gives each deal a payoff p and a count c.

    Each of these may have the length 0, and is then left out.

    Attributes:
        moments: The sums of p, c, p², pc and c² after correction, shape (5, lanes).
        as_read: The same for the legal shots, with no correction.
        tally: The weight of those by the strategy bits, her score, his and the lane.
        combined: For each row, the sum of `factors` times p and c.
        factors: Shape (2, lanes).
    """

    moments: np.ndarray = np.zeros((0, 0))
    as_read: np.ndarray = np.zeros((0, 0))
    tally: np.ndarray = np.zeros((0, 0, 0, 0))
    combined: np.ndarray = np.zeros(0)
    factors: np.ndarray = np.zeros((0, 0))


class _Tree(NamedTuple):
    """For each node, every deal's state after some of his registers. Nodes 0 and 1 are the deals.

    Attributes:
        children: The node for each value of the next register, or 0 if no shot has needed it yet.
        wanting: How many deals want another card.
        wanted_by: Their lanes.
        ends: The field after the last one that a deal has looked at.
        weights: The weight of his cards, divided by the number of cards then left.
        left: That number.
        goes_on: Whether she may draw after the hole card.
    """

    children: np.ndarray
    wanting: np.ndarray
    wanted_by: np.ndarray
    hands: np.ndarray
    scores: np.ndarray
    ends: np.ndarray
    weights: np.ndarray
    taken: np.ndarray
    left: np.ndarray
    goes_on: np.ndarray


class _Round(NamedTuple):
    """All that decides a shot's p and c.

    Attributes:
        node: His node, or `ILLEGAL`.
        hand: Her last hand.
        cards: How many cards she took. That tells `hand` from one with a card that the shoe lacks.
        hole: The hole card's rank.
        bits: The strategy bits, as a number.
    """

    node: int
    hand: int
    cards: int
    hole: int
    bits: int


_NO_ROUND = _Round(ILLEGAL - 1, 0, 0, 0, 0)


def score_shots(deals: Deals, shots: Shots, illegal_count: float, totals: Totals) -> None:
    """Adds some shots to `totals`. An illegal one has p = 0 and c = `illegal_count`."""
    ranks, lanes = deals.taken.shape
    kinds = np.uint8, np.uint32, np.uint8, np.uint8, float, float, bool
    wanted_by, hands, scores, ends, weights, left, goes_on = (
        np.empty((_NODES, lanes), kind) for kind in kinds
    )
    children, wanting = np.zeros((_NODES, ranks + 1), np.int32), np.full(_NODES, lanes)
    taken = np.empty((_NODES, ranks, lanes), np.int8)
    wanted_by[:2], hands[:2], ends[:2] = np.arange(lanes), deals.starts, 3
    scores[:2], taken[:2] = deals.his.scores[deals.starts], deals.taken
    left[:2] = deals.shoe.sum() - 2
    weights[:2] = deals.peek_weights / left[:2]
    goes_on[:2] = scores[:2] != deals.stopping_score
    tree = _Tree(children, wanting, wanted_by, hands, scores, ends, weights, taken, left, goes_on)
    her_ranks = np.zeros(shots.values.shape[1], int)
    _score(deals, tree, shots, illegal_count, totals, np.zeros((4, 2, lanes)), her_ranks)


@kernel(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)
def _score(
    deals: Deals,
    tree: _Tree,
    shots: Shots,
    illegal_count: float,
    totals: Totals,
    scratch: np.ndarray,
    her_ranks: np.ndarray,
) -> None:
    values, copies, drawn = shots
    # Each has a row for p and one for c.
    as_read, redrawn, corrected, spare = scratch[0], scratch[1], scratch[2], scratch[3, 0]
    # Shots in order often play alike, so they are added up once their round changes.
    last, alike, unchanged, combined = _NO_ROUND, 0.0, 0.0, 0.0
    nodes, draw = 2, 0
    for shot in range(len(values)):
        round_, nodes, his_end, her_end = _read(deals, tree, values[shot], nodes, her_ranks)
        if round_ != last:
            _add_alike(deals, tree, last, as_read, alike, unchanged, totals)
            _play(deals, tree, round_, her_ranks, illegal_count, as_read, spare)
            last, alike, unchanged, combined = round_, 0.0, 0.0, _combine(totals, as_read)

        is_changed = False
        while draw < len(drawn.shots) and drawn.shots[draw] == shot:
            # A draw that changes only fields at which no deal looks changes nothing.
            if drawn.changes[draw, 0] < his_end or drawn.changes[draw, 1] < her_end:
                other, nodes, _, end = _read(deals, tree, drawn.values[draw], nodes, her_ranks)
                _play(deals, tree, other, her_ranks, illegal_count, redrawn, spare)
                _draw_factors(deals, tree, other, drawn.factors[draw], end, spare)
                before = corrected if is_changed else as_read
                for row in range(2):
                    for lane in range(len(spare)):
                        change = (redrawn[row, lane] - as_read[row, lane]) * spare[lane]
                        redrawn[row, lane] = before[row, lane] + change
                corrected, redrawn, is_changed = redrawn, corrected, True
            draw += 1

        alike += copies[shot]
        if is_changed:
            _add_moments(totals.moments, corrected, copies[shot])
        else:
            unchanged += copies[shot]
        if len(totals.combined):
            totals.combined[shot] += _combine(totals, corrected) if is_changed else combined
        if shot + 1 == len(values) or nodes + (DRAWS + 1) * deals.hole_place > _NODES:
            _add_alike(deals, tree, last, as_read, alike, unchanged, totals)
            last, alike, unchanged, nodes = _NO_ROUND, 0.0, 0.0, 2
            for value in range(tree.children.shape[1]):
                tree.children[0, value] = tree.children[1, value] = 0


@_helper
def _read(
    deals: Deals, tree: _Tree, values: np.ndarray, nodes: int, her_ranks: np.ndarray
) -> tuple[_Round, int, int, int]:
    """Follows both hands, and writes down her cards.

    Returns:
        The round, the tree's size, and for both owners the field after the last one looked at.
    """
    hers, hole = deals.hers, deals.hole_place
    his_bit, her_bit = _wide(values[0]), _wide(values[1])
    if min(values[2], 1) != his_bit or min(values[hole + 1], 1) != her_bit or values[hole] <= 0:
        return _Round(ILLEGAL, 0, 0, 0, 0), nodes, 3, hole + 2

    node, his_end = her_bit, 2
    while his_bit and his_end < hole and tree.wanting[node]:
        value = max(values[his_end], 0)
        his_end += 1
        if not tree.children[node, value]:
            _grow(deals, tree, node, nodes, value, his_end)
            nodes += 1
        node = _wide(tree.children[node, value])

    hand, cards, her_end = _wide(hers.starts[her_bit]), 0, hole
    while her_end < len(values) and hers.draws[hand]:
        rank = values[her_end] - 1
        her_end += 1
        if rank >= 0:
            her_ranks[cards] = rank
            cards += 1
            if hers.children[hand, rank] < 0:
                break
            hand = _wide(hers.children[hand, rank])
    round_ = _Round(node, hand, cards, values[hole] - 1, 2 * his_bit + her_bit)
    return round_, nodes, max(his_end, 3), max(her_end, hole + 2)


@_helper
def _grow(deals: Deals, tree: _Tree, parent: int, node: int, value: int, end: int) -> None:
    """Adds the node in which each deal that wants a card has looked at one more register."""
    children, wanting, wanted_by, hands, scores, ends, weights, taken, left, goes_on = tree
    his, rank = deals.his, value - 1
    children[parent, value] = node
    for each in range(children.shape[1]):
        children[node, each] = 0
    _copy(hands, parent, node)
    _copy(scores, parent, node)
    _copy(ends, parent, node)
    _copy(weights, parent, node)
    _copy(taken, parent, node)
    _copy(left, parent, node)
    _copy(goes_on, parent, node)
    count = 0
    for lane in wanted_by[parent, : wanting[parent]]:
        ends[node, lane] = end
        if rank >= 0:
            ways = (deals.shoe[rank] - taken[node, rank, lane]) * deals.inverse_odds[rank]
            taken[node, rank, lane] += 1
            left[node, lane] -= 1
            weights[node, lane] *= ways / max(left[node, lane], 1.0)
            hands[node, lane] = max(his.children[hands[node, lane], rank], 0)
            scores[node, lane] = his.scores[hands[node, lane]]
            goes_on[node, lane] = scores[node, lane] != deals.stopping_score
        wanted_by[node, count] = lane
        count += his.draws[hands[node, lane]] & (weights[node, lane] > 0)
    wanting[node] = count


@_helper
def _copy(array: np.ndarray, source: int, target: int) -> None:
    """Copies a row. Numba's own slice assignment would allocate."""
    size, flat = array.size // _NODES, array.flat
    for at in range(size):
        flat[np.uintp(target * size + at)] = flat[np.uintp(source * size + at)]


@_helper
def _her_scores(deals: Deals, round_: _Round) -> tuple[np.uintp, np.uintp]:
    """Returns her score if she may draw, and if she keeps to the hole card."""
    hers = deals.hers
    two_cards = max(hers.children[hers.starts[0], round_.hole], 0)
    return np.uintp(hers.scores[round_.hand]), np.uintp(hers.scores[two_cards])


@_helper
def _play(
    deals: Deals,
    tree: _Tree,
    round_: _Round,
    her_ranks: np.ndarray,
    illegal_count: float,
    out: np.ndarray,
    divisors: np.ndarray,
) -> None:
    """Writes each deal's p and c to the rows of `out`."""
    node, lanes = round_.node, range(len(divisors))
    if node == ILLEGAL:
        for lane in lanes:
            out[0, lane], out[1, lane] = 0.0, illegal_count
        return
    taken, left, goes_on = tree.taken[node], tree.left[node], tree.goes_on[node]
    finished, stopped = _her_scores(deals, round_)
    held = deals.shoe[round_.hole]
    odds = deals.inverse_odds[round_.hole] * deals.passes[stopped]
    for lane in lanes:
        out[1, lane] = tree.weights[node, lane] * (held - taken[round_.hole, lane]) * odds
        divisors[lane] = 1.0
    for card in range(1, round_.cards):
        rank = her_ranks[card]
        held, odds = deals.shoe[rank], deals.inverse_odds[rank]
        for earlier in range(card):
            held -= her_ranks[earlier] == rank
        for lane in lanes:
            ways, among = (held - taken[rank, lane]) * odds, max(left[lane] - card, 1.0)
            out[1, lane] *= ways if goes_on[lane] else 1.0
            divisors[lane] *= among if goes_on[lane] else 1.0
    if round_.cards > 1:
        for lane in lanes:
            out[1, lane] /= divisors[lane]
    # He stops her only with a bust, which loses whatever she holds.
    for lane in lanes:
        out[0, lane] = out[1, lane] * deals.payoffs[finished, tree.scores[node, lane]]


@_helper
def _draw_factors(
    deals: Deals, tree: _Tree, round_: _Round, factors: np.ndarray, her_end: int, out: np.ndarray
) -> None:
    """Writes each deal's share of a draw, with the factors of the fields that it looked at."""
    stopped, finished = factors[deals.hole_place + 1] / DRAWS, factors[her_end - 1] / DRAWS
    if round_.node == ILLEGAL:
        for lane in range(len(out)):
            out[lane] = factors[2] * stopped
        return
    ends, goes_on = tree.ends[round_.node], tree.goes_on[round_.node]
    for lane in range(len(out)):
        out[lane] = factors[np.uintp(ends[lane] - 1)] * (finished if goes_on[lane] else stopped)


@_helper
def _combine(totals: Totals, figures: np.ndarray) -> float:
    total = 0.0
    for row in range(len(totals.factors)):
        for lane in range(figures.shape[1]):
            total += totals.factors[row, lane] * figures[row, lane]
    return total


@_helper
def _add_alike(
    deals: Deals,
    tree: _Tree,
    round_: _Round,
    figures: np.ndarray,
    alike: float,
    unchanged: float,
    totals: Totals,
) -> None:
    """Adds some shots with one round, of which no draw has changed `unchanged`."""
    if unchanged:
        _add_moments(totals.moments, figures, unchanged)
    if len(totals.tally) and round_.node >= 0:
        _add_moments(totals.as_read, figures, alike)
        finished, stopped = _her_scores(deals, round_)
        tally, scores = totals.tally[round_.bits], tree.scores[round_.node]
        for lane in range(figures.shape[1]):
            hers = finished if tree.goes_on[round_.node, lane] else stopped
            tally[hers, scores[lane], lane] += alike * figures[1, lane]


@_helper
def _add_moments(sums: np.ndarray, figures: np.ndarray, copies: float) -> None:
    for lane in range(sums.shape[1]):
        sums[0, lane] += copies * figures[0, lane]
        sums[1, lane] += copies * figures[1, lane]
    for lane in range(sums.shape[1]):
        sums[2, lane] += copies * figures[0, lane] * figures[0, lane]
        sums[3, lane] += copies * figures[0, lane] * figures[1, lane]
        sums[4, lane] += copies * figures[1, lane] * figures[1, lane]
