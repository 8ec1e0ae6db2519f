"""Searches the device graph for a short chain of CZs that prepares one qubit.

The new qubit starts in |0⟩ and goes through Ry(a₀), CZ, Ry(a₁), CZ, … with neighbours that hold
classical bits. Each CZ mirrors its angle where the neighbour is 1, so on the control pattern x it
ends at ±Σ aₖ·sₖ(x), where sₖ is the sign of the running parity after k CZs. A chain works if the
wanted angles, over the patterns that can occur, lie in the span of its sign vectors. The search is
a beam over chains of equal cost, ranked by what least squares leaves unexplained.

A site's content is a mask: the parity of the earlier bits that it holds. Bits 0 and 1 of a mask
are the strategy bits, and 0 is a site with no classical content.
"""

from typing import NamedTuple

import numpy as np

from qbj.support.kernels import kernel

TOUCH = 0
"""CZ with a neighbour."""
WALK = 1
"""CZ with a neighbour, merged with a SWAP that trades places with it."""
RECODE = 2
"""CNOT from a far card qubit onto a neighbour, never undone, then CZ with the neighbour."""
BRIDGE = 3
"""CNOT from a far qubit onto a neighbour, CZ with the neighbour, and the CNOT again."""

_STRATEGY_MASK = 0b11
# A squared residual below this is rounding error.
_SOLVED = 1e-14
# A sign vector with less than this outside the span lies in it, but for rounding.
_IN_SPAN = 1e-3
# Scores round the residual to six decimals, and keep four digits below that to break ties.
_RESIDUAL_SCALE = 1e6
_TIE_ROOM = 1e4
# In a tie, reaching one more bit counts as much as this many more directions in the span.
_BIT_WORTH = 4
_HASH_PRIME = 1_000_003

_compiled = kernel(nogil=True, fastmath=True)


class _Nodes(NamedTuple):
    """The chains kept so far, as a tree. Row i of each array belongs to chain i."""

    parent: np.ndarray
    step: np.ndarray  # (kind, neighbour, far site) of the last step
    at: np.ndarray  # the site of the new qubit
    parity: np.ndarray
    touched: np.ndarray  # every bit that has entered the parity
    layout: np.ndarray
    direction: np.ndarray  # the unit vector that the last step added to the span, or zeros
    grew: np.ndarray
    residual: np.ndarray


@_compiled
def search_chains(
    patterns: np.ndarray,
    angles: np.ndarray,
    layout: np.ndarray,
    neighbours: np.ndarray,
    costs: np.ndarray,
    width: int,
    max_cost: int,
    slack: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Finds chains that reach `angles` on `patterns`, starting from any empty site.

    Args:
        patterns: The values that the earlier bits can take together.
        angles: The Ry angle wanted on each pattern.
        layout: The mask that each site holds.
        neighbours: Each site's neighbours, padded with −1.
        costs: The cost of each kind of step.
        width: How many chains of each cost to extend.
        max_cost: The cost at which to give up.
        slack: How much dearer than the cheapest a chain may be and still be returned.

    Returns:
        The rows and costs of the finished chains, then each row's parent, step, site and layout.
    """
    size, sites = len(patterns), len(layout)
    nodes = _allocate(sites + width * max_cost, sites, size)
    count = _plant_roots(nodes, angles, layout)
    # Candidates wait in a ring of queues, one for each cost, as rows (parent, kind, near, far).
    degree = neighbours.shape[1]
    ring, room = costs.max() + 1, 4 * max(width, sites) * degree * degree
    queued = np.zeros(ring, np.int64)
    queue, scores = np.empty((ring, room, 4), np.int64), np.empty((ring, room))
    span, work = np.empty((size, size)), np.empty(size)
    finished, finished_costs = [0][:0], [0][:0]
    seen = {0}
    first = 0
    for cost in range(max_cost + 1):
        slot = cost % ring
        for index in np.argsort(scores[slot, : queued[slot]], kind="mergesort"):
            if count - first >= width:
                break
            _take_step(nodes, count, queue[slot, index])
            key = _fingerprint(nodes, count, scores[slot, index])
            if key not in seen:
                seen.add(key)
                _extend_span(nodes, count, patterns, span, work)
                count += 1
        queued[slot] = 0
        for node in range(first, count):
            if _dot(nodes.residual[node], nodes.residual[node]) < _SOLVED:
                finished.append(node)
                finished_costs.append(cost)
                max_cost = min(max_cost, finished_costs[0] + slack)
            elif cost < max_cost:
                rank = _gather_span(nodes, node, span)
                _offer_steps(
                    nodes, node, patterns, neighbours, (cost + costs) % ring, span[:rank], work,
                    queue, scores, queued,
                )  # fmt: skip
        first = count
        if cost >= max_cost:
            break
    found = np.array(finished), np.array(finished_costs)
    return found[0], found[1], nodes.parent, nodes.step, nodes.at, nodes.layout


@_compiled
def _allocate(rows: int, sites: int, size: int) -> _Nodes:
    return _Nodes(
        np.empty(rows, np.int64),
        np.empty((rows, 3), np.int64),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty(rows, np.int64),
        np.empty((rows, sites), np.int64),
        np.empty((rows, size)),
        np.empty(rows, np.bool_),
        np.empty((rows, size)),
    )


@_compiled
def _plant_roots(nodes: _Nodes, angles: np.ndarray, layout: np.ndarray) -> int:
    count, mean = 0, angles.sum() / len(angles)
    for site in range(len(layout)):
        if layout[site] == 0:
            nodes.parent[count], nodes.at[count], nodes.grew[count] = -1, site, True
            nodes.parity[count] = nodes.touched[count] = 0
            for other in range(len(layout)):
                nodes.layout[count, other] = layout[other]
            for i in range(len(angles)):
                nodes.direction[count, i] = len(angles) ** -0.5
                nodes.residual[count, i] = angles[i] - mean
            count += 1
    return count


@_compiled
def _offer_steps(
    nodes: _Nodes,
    node: int,
    patterns: np.ndarray,
    neighbours: np.ndarray,
    slots: np.ndarray,
    span: np.ndarray,
    work: np.ndarray,
    queue: np.ndarray,
    scores: np.ndarray,
    queued: np.ndarray,
) -> None:
    """Scores every step from a chain, and queues each under its cost."""
    layout = nodes.layout[node]
    for near in neighbours[nodes.at[node]]:
        if near < 0 or layout[near] == 0:
            continue
        for index in range(-1, neighbours.shape[1]):
            far = -1 if index < 0 else neighbours[near, index]
            if index >= 0 and (far < 0 or layout[far] == 0):
                continue
            added = layout[near] if far < 0 else layout[near] ^ layout[far]
            score = _score(nodes, node, added, patterns, span, work)
            for kind in (TOUCH, WALK) if far < 0 else (RECODE, BRIDGE):
                # Hands must be read from card qubits alone, so strategy bits are never recoded.
                if kind == RECODE and (layout[near] | layout[far]) & _STRATEGY_MASK:
                    continue
                slot = slots[kind]
                row = queue[slot, queued[slot]]
                row[0], row[1], row[2], row[3] = node, kind, near, far
                scores[slot, queued[slot]] = score
                queued[slot] += 1


@_compiled
def _score(
    nodes: _Nodes, node: int, added: int, patterns: np.ndarray, span: np.ndarray, work: np.ndarray
) -> float:
    """Returns how far a chain is from done after `added` joins its parity; lower is better."""
    residual = nodes.residual[node]
    grows = _new_direction(nodes.parity[node] ^ added, patterns, span, work)
    along = _dot(work, residual) if grows else 0.0
    left = _dot(residual, residual) - along * along
    # On a plateau, prefer chains that have a larger span or have reached more bits.
    reach = len(span) + grows + _BIT_WORTH * _ones(nodes.touched[node] | added)
    return np.rint(left * _RESIDUAL_SCALE) * _TIE_ROOM - reach


@_compiled
def _take_step(nodes: _Nodes, node: int, candidate: np.ndarray) -> None:
    parent, kind, near, far = candidate[0], candidate[1], candidate[2], candidate[3]
    layout, at = nodes.layout[node], nodes.at[parent]
    for site in range(len(layout)):
        layout[site] = nodes.layout[parent, site]
    added = layout[near] if far < 0 else layout[near] ^ layout[far]
    if kind == WALK:
        layout[at], layout[near], at = added, 0, near
    elif kind == RECODE:
        layout[near] = added
    nodes.parent[node], nodes.at[node] = parent, at
    nodes.step[node, 0], nodes.step[node, 1], nodes.step[node, 2] = kind, near, far
    nodes.parity[node] = nodes.parity[parent] ^ added
    nodes.touched[node] = nodes.touched[parent] | added


@_compiled
def _extend_span(
    nodes: _Nodes, node: int, patterns: np.ndarray, span: np.ndarray, work: np.ndarray
) -> None:
    parent = nodes.parent[node]
    rank = _gather_span(nodes, parent, span)
    nodes.grew[node] = _new_direction(nodes.parity[node], patterns, span[:rank], work)
    along = _dot(work, nodes.residual[parent]) if nodes.grew[node] else 0.0
    for i in range(len(patterns)):
        nodes.direction[node, i] = work[i]
        nodes.residual[node, i] = nodes.residual[parent, i] - along * work[i]


@_compiled
def _gather_span(nodes: _Nodes, node: int, span: np.ndarray) -> int:
    """Copies a chain's orthonormal directions into `span`, and returns how many there are."""
    rank = 0
    while node >= 0:
        if nodes.grew[node]:
            for i in range(span.shape[1]):
                span[rank, i] = nodes.direction[node, i]
            rank += 1
        node = nodes.parent[node]
    return rank


@_compiled
def _new_direction(parity: int, patterns: np.ndarray, span: np.ndarray, out: np.ndarray) -> bool:
    """Writes the unit part of a sign vector that lies outside `span`, if it has such a part."""
    for i in range(len(patterns)):
        out[i] = 1.0 - 2.0 * (_ones(patterns[i] & parity) & 1)
    for row in range(len(span)):
        overlap = 0.0
        for i in range(len(out)):
            overlap += span[row, i] * out[i]
        for i in range(len(out)):
            out[i] -= overlap * span[row, i]
    length = np.sqrt(_dot(out, out))
    if length < _IN_SPAN:
        return False
    for i in range(len(out)):
        out[i] /= length
    return True


@_compiled
def _fingerprint(nodes: _Nodes, node: int, score: float) -> int:
    """Tells apart chains that differ in what matters to their future."""
    key = (np.int64(score) * _HASH_PRIME + nodes.at[node]) * _HASH_PRIME + nodes.parity[node]
    for mask in nodes.layout[node]:
        key = key * _HASH_PRIME + mask
    return key


@_compiled
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@_compiled
def _ones(bits: int) -> int:
    """Counts the set bits of a 32-bit number."""
    bits -= (bits >> 1) & 0x55555555
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return (((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24) & 0xFF
