"""The inner loops of `chain_search`: spans of sign vectors, and the steps from a chain.

Many chains pass through the same parities, on other sites or in another order. What least squares
leaves unexplained depends on that set alone, so it is computed once and found again by a hash.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from qbj.blackjack.encodings.rank.design import BRIDGE, RECODE, STRATEGY_MASK, TOUCH, WALK
from qbj.support.kernels import inline_helper, kernel

START = -1
"""In place of a step's kind: the chain begins."""

SITE = np.dtype([("mask", "i4"), ("ready", "i2"), ("used", "i2")])
"""What a site holds, the layer from which it does, and the layer after its last gate."""

SPAN = np.dtype(
    [("key", "i8"), ("left", "f8"), ("parent", "i4"), ("goal", "i4"), ("rank", "i8")]
)  # fmt: skip
"""A set of parities: its parent's, and one more. `left` is the goal's squared residual."""

NODE = np.dtype(
    [("price", "f8"), ("parent", "i4"), ("kind", "i4"), ("near", "i4"), ("far", "i4"),
     ("at", "i4"), ("parity", "i4"), ("span", "i4"), ("touched", "i4"),
     ("layer", "i4"), ("depth", "i4"), ("family", "i8")]
)  # fmt: skip
"""A chain: its parent, and one step. The new qubit is on `at`, and its gates end at `layer`.

`price` and `depth` are those of the whole design. A `family`
is the chains with one design and one goal.
"""

OFFER = np.dtype([("parent", "i4"), ("kind", "i4"), ("near", "i4"), ("far", "i4")])
"""A step that a chain could take."""

RECALL = np.dtype(
    [("key", "i8"), ("left", "f8"), ("span", "i4"), ("rank", "i4")]
)  # fmt: skip
"""What is known of a set of parities. `span` is −1 until a chain has it."""

SOLVED = 1e-14
"""A squared residual below this is rounding error."""

EARLY_WIDENING = 2
"""The beam is this much wider for the first two gates, which say little of how a chain fares."""

# A design may be this much dearer than the cheapest, since it may leave a better layout.
_SLACK = 8.0
# A family may take this many times its even share of the beam, and always this many chains.
_CROWD_SHARE = 2
_LEAST_ROOM = 24
# A sign vector with less than this outside the span lies in it, but for rounding.
_IN_SPAN = 1e-3
# A score is the logarithm of the residual's share that is left, plus this times the price,
_PRICE_WEIGHT = 0.12
# less these for each bit reached and each direction spanned, which lead a chain across a plateau.
_REACH_WEIGHT = 0.02
_RANK_WEIGHT = 0.005
# Chains whose residuals agree to this many parts are taken to have the same span.
_RESIDUAL_SCALE = 1e6
# An offer's ticket is its rounded score, and then its place, which settles ties.
_SCORE_SCALE = 1e5
_PLACES = 2**32
_GOLDEN = -0x61C8864680B583EB

# Numba reads the fields of a record as attributes, which NumPy's types do not allow.
_Records: TypeAlias = Any

# Nothing here allocates, and counting references to the arrays would take most of the time.
# Without `fastmath`, every processor rounds alike.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_compiled = kernel(nogil=True, **_OPTIONS)
# The wrapper that would let Python call a helper takes longer to compile than the helper.
_helper = inline_helper(no_cpython_wrapper=True, **_OPTIONS)
# Each level of helpers is optimised again with all below it, so the top one is pasted in as source.
_part = inline_helper(inline="always")


class Tree(NamedTuple):
    """The arrays of one search.

    Attributes:
        patterns: For each goal, its control patterns; `sizes` says how many.
        chances: Their probabilities.
        sites: For each node, every site's content.
        vectors: For each span, the unit vector that it added and the residual that it leaves.
        recall: A hash table that may forget, as may `seen`.
        counts: How many nodes and spans there are.
        steps: The native gates in each kind of step.
    """

    patterns: np.ndarray
    chances: np.ndarray
    sizes: np.ndarray
    neighbours: np.ndarray
    nodes: _Records
    sites: _Records
    spans: _Records
    vectors: np.ndarray
    recall: _Records
    seen: np.ndarray
    counts: np.ndarray
    steps: np.ndarray
    layer_price: float
    one_price: float


class Queue(NamedTuple):
    """The steps on offer, with a row for each cost. A row is used again once its cost is past.

    Attributes:
        tickets: Their scores and places; the lowest goes first.
        lengths: How many each row has.
        room: How many more chains of the present cost each family may have.
    """

    offers: _Records
    tickets: np.ndarray
    lengths: np.ndarray
    room: np.ndarray


@_compiled
def grow(tree: Tree, queue: Queue, width: int, most_cost: int, limit: float) -> float:
    """Adds `width` chains of each cost in turn, and returns the highest price that is of use."""
    first = 0
    for cost in range(most_cost):
        _take_steps(tree, queue, cost, width * (EARLY_WIDENING if cost <= 2 else 1))
        for row in range(first, tree.counts[0]):
            node = tree.nodes[row]
            if tree.spans[node.span].left < SOLVED:
                limit = min(limit, node.price + tree.layer_price * node.depth + _SLACK)
        for row in range(first, tree.counts[0]):
            if tree.spans[tree.nodes[row].span].left >= SOLVED:
                _offer_steps(tree, queue, cost, row, limit)
        first = tree.counts[0]
    return limit


@_part
def _offer_steps(tree: Tree, queue: Queue, cost: int, parent: int, limit: float) -> None:
    """Scores every step from a chain that stays within a price."""
    node, sites = tree.nodes[parent], tree.sites[parent]
    at_first = tree.spans[tree.spans[node.span].goal].left
    for near in tree.neighbours[node.at]:
        if near < 0 or sites[near].mask == 0:
            continue
        for index in range(-1, tree.neighbours.shape[1]):
            far = -1 if index < 0 else tree.neighbours[near, index]
            if index >= 0 and (far < 0 or sites[far].mask == 0):
                continue
            added = sites[near].mask if far < 0 else sites[near].mask ^ sites[far].mask
            reach = _REACH_WEIGHT * _ones(node.touched | added)
            known = tree.recall[_recalled(tree, np.int64(node.span), np.int64(node.parity ^ added))]
            left = known.left
            closeness = np.log(max(left, SOLVED) / at_first) - reach - _RANK_WEIGHT * known.rank
            for kind in (TOUCH, WALK) if far < 0 else (RECODE, BRIDGE):
                # Hands are read from card qubits alone, so no strategy bit is recoded.
                if kind == RECODE and (sites[near].mask | sites[far].mask) & STRATEGY_MASK:
                    continue
                layer = _start(node, sites, kind, near, far) + tree.steps[kind]
                price = node.price + tree.steps[kind] + tree.layer_price * max(layer, node.depth)
                if price + (left >= SOLVED) <= limit:
                    due = (cost + tree.steps[kind]) % len(queue.lengths)
                    place = queue.lengths[due]
                    queue.lengths[due] += 1
                    score = np.rint((closeness + _PRICE_WEIGHT * price) * _SCORE_SCALE)
                    queue.tickets[due, place] = np.int64(score) * _PLACES + place
                    offer = queue.offers[due, place]
                    offer.parent, offer.kind = parent, kind
                    offer.near, offer.far = near, far


@_part
def _take_steps(tree: Tree, queue: Queue, cost: int, width: int) -> None:
    """Adds up to `width` different chains of one cost, while their families have room."""
    due, room = cost % len(queue.lengths), queue.room
    heap, waiting = queue.tickets[due], queue.lengths[due]
    queue.lengths[due] = 0
    for family in range(len(room)):
        room[family] = max(_LEAST_ROOM, width * _CROWD_SHARE // len(room))
    # Most offers are never reached, so a heap is quicker than sorting them.
    for place in range(waiting // 2 - 1, -1, -1):
        _sift_down(heap, waiting, place, heap[place])
    end = min(tree.counts[0] + width, len(tree.nodes))
    while waiting and tree.counts[0] < end:
        offer = queue.offers[due, heap[0] % _PLACES]
        waiting -= 1
        _sift_down(heap, waiting, np.int64(0), heap[waiting])
        parent = tree.nodes[offer.parent]
        if room[parent.family] == 0:
            continue
        row = tree.counts[0]
        _step(tree, row, offer)
        node = tree.nodes[row]
        span, parity = np.int64(parent.span), np.int64(node.parity)
        known = tree.recall[_recalled(tree, span, parity)]
        key = _mixed(round(known.left * _RESIDUAL_SCALE)) + tree.spans[span].goal
        for part in (known.rank, node.at, node.parity, node.touched, np.int32(node.price)):
            key = key * _GOLDEN + part
        for site in tree.sites[row]:
            key = key * _GOLDEN + site.mask
        key = _mixed(key)
        if tree.seen[key & (len(tree.seen) - 1)] == key:
            continue
        tree.seen[key & (len(tree.seen) - 1)] = key
        room[parent.family] -= 1
        is_wider = known.rank != tree.spans[span].rank
        if is_wider and known.span < 0 and tree.counts[1] < len(tree.spans) - 1:
            known.span = tree.counts[1]
            _extend(tree, span, parity, tree.counts[1])
            tree.counts[1] += 1
        node.span = known.span if is_wider else span
        tree.counts[0] += node.span >= 0  # With no room for its span, the chain is dropped.


@_helper
def _sift_down(heap: np.ndarray, length: int, place: int, ticket: int) -> None:
    """Puts a ticket at a place of a binary heap, or as far below it as it belongs."""
    while 2 * place + 1 < length:
        child = 2 * place + 1
        child += heap[min(child + 1, length - 1)] < heap[child]
        if ticket < heap[child]:
            break
        heap[place], place = heap[child], child
    heap[place] = ticket


@_helper
def _step(tree: Tree, row: int, offer: _Records) -> None:
    node, sites = tree.nodes[row], tree.sites[row]
    parent, kind, near, far = tree.nodes[offer.parent], offer.kind, offer.near, offer.far
    for site in range(len(sites)):
        sites[site] = tree.sites[offer.parent, site]
    added = sites[near].mask if far < 0 else sites[near].mask ^ sites[far].mask
    node.parent, node.kind = offer.parent, kind
    node.near, node.far = near, far
    node.at = near if kind == WALK else parent.at
    node.parity = parent.parity ^ added
    node.family = parent.family
    node.touched = parent.touched | added
    node.layer = _start(parent, sites, kind, near, far) + tree.steps[kind]
    node.depth = max(parent.depth, node.layer)
    node.price = parent.price + tree.steps[kind]
    sites[near].used = max(sites[near].used, node.layer)
    if far >= 0:
        sites[far].used = max(sites[far].used, node.layer)
    if kind == WALK:
        sites[near].mask = 0
        sites[parent.at].mask = added
        sites[parent.at].ready = sites[parent.at].used = node.layer
    elif kind == RECODE:
        goal = tree.spans[parent.span].goal
        more_ones = _rarer(tree, goal, added) - _rarer(tree, goal, np.int64(sites[near].mask))
        node.price += tree.one_price * more_ones
        sites[near].mask = added
    if kind in (RECODE, BRIDGE):
        sites[near].ready = node.layer


@_helper
def _start(node: _Records, sites: _Records, kind: int, near: int, far: int) -> int:
    """The first layer of a step. CZs on one control commute, but a change to it must wait."""
    layer = max(node.layer, sites[near].ready if kind == TOUCH else sites[near].used)
    return max(layer, sites[far].ready) if far >= 0 else layer


@_helper
def _rarer(tree: Tree, goal: int, mask: int) -> float:
    """The chance of a mask's rarer value, which is the one that its site holds as 1."""
    chance = 0.0
    for i in range(tree.sizes[goal]):
        chance += tree.chances[goal, i] * (_ones(tree.patterns[goal, i] & mask) & 1)
    return min(chance, 1 - chance)


@_helper
def _recalled(tree: Tree, span: Any, parity: Any) -> int:
    """Returns where `recall` describes a span with one more parity."""
    key = tree.spans[span].key + _mixed(parity + 1)
    slot = key & (len(tree.recall) - 1)
    known = tree.recall[slot]
    if known.key != key:
        # The last row of the spans is scratch space.
        _extend(tree, span, parity, len(tree.spans) - 1)
        known.key, known.span = key, -1
        known.left, known.rank = tree.spans[-1].left, tree.spans[-1].rank
    return slot


# Only a miss in `recall` comes here, so its callers need no copies of it.
@inline_helper(forceinline=False, no_cpython_wrapper=True, **_OPTIONS)
def _extend(tree: Tree, span: Any, parity: Any, row: int) -> None:
    """Writes a span with one more sign vector into `row`, by Gram–Schmidt."""
    old, new, vectors = tree.spans[span], tree.spans[row], tree.vectors
    size = tree.sizes[old.goal]
    direction = vectors[row, 0]
    for i in range(size):
        direction[i] = 1 - 2 * (_ones(tree.patterns[old.goal, i] & parity) & 1)
    earlier = span
    while earlier >= 0:
        overlap = _dot(vectors[earlier, 0], direction, size)
        for i in range(size):
            direction[i] -= overlap * vectors[earlier, 0, i]
        earlier = tree.spans[earlier].parent
    length = np.sqrt(_dot(direction, direction, size))
    scale = 1 / length if length >= _IN_SPAN else 0.0
    along = scale * _dot(direction, vectors[span, 1], size)
    for i in range(size):
        direction[i] *= scale
        vectors[row, 1, i] = vectors[span, 1, i] - along * direction[i]
    new.key = old.key + _mixed(parity + 1)
    new.left = _dot(vectors[row, 1], vectors[row, 1], size)
    new.parent, new.goal = span, old.goal
    new.rank = old.rank + (scale > 0)


@_helper
def _dot(a: np.ndarray, b: np.ndarray, size: int) -> float:
    total = 0.0
    for i in range(size):
        total += a[i] * b[i]
    return total


@_helper
def _mixed(number: Any) -> Any:
    """Scatters a number over 64 bits."""
    mixed = np.int64(number) * _GOLDEN
    mixed = (mixed ^ (mixed >> 29)) * _GOLDEN
    return mixed ^ (mixed >> 32)


@_helper
def _ones(bits: int) -> int:
    """Counts the set bits of a 32-bit number."""
    bits -= (bits >> 1) & 0x55555555
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return (((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24) & 0xFF
