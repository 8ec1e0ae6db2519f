"""Moves a routed circuit to the part of the chip where its calibration is best."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import cirq
import networkx as nx
import numpy as np

from qbj.devices.processors import Processor

# How many partial placements the search keeps: about every directed coupler of a 105-qubit chip.
_BEAM = 400
# Of the 15 two-qubit Pauli errors, 12 flip a bit.
_FLIPPING_SHARE = 0.8
# Coherent errors of one coupler add in amplitude (the power 2) or in probability (1), or between.
_COHERENT_POWER = 1.5


def place(
    circuits: Sequence[cirq.Circuit], ones: Mapping[cirq.Qid, float | None], processor: Processor
) -> dict[cirq.Qid, cirq.Qid]:
    """Returns each qubit's new place, where the circuits have the least mean estimated error.

    Args:
        circuits: Scheduled circuits that already fit the processor, without their measurements.
        ones: How likely each qubit is to end in 1, or None if it is never read.
        processor: The processor.
    """
    pattern = _coupling_pattern(circuits, ones)
    places = list(processor.graph)
    number = {qubit: index for index, qubit in enumerate(places)}
    infidelities = operator.attrgetter("pauli", "coherent")
    pauli, coherent = coupler_table(processor, lambda a, b: infidelities(processor.coupler(a, b)))
    for _, _, edge in pattern.edges(data=True):
        count = edge["uses"]
        edge["costs"] = _FLIPPING_SHARE * count * pauli + count**_COHERENT_POWER * coherent
    for qubit, costs in _qubit_costs(circuits, ones, processor).items():
        pattern.nodes[qubit].update(costs=np.array(costs), present=number[qubit])
    _, spots = cheapest_copy(pattern, neighbour_table(processor.graph))
    return {qubit: places[spot] for qubit, spot in spots.items()}


def neighbour_table(graph: nx.Graph) -> np.ndarray:
    """Numbers a graph's nodes in its own order, and lists each one's neighbours, padded with −1."""
    number = {node: index for index, node in enumerate(graph)}
    degree = max(degree for _, degree in graph.degree)
    rows = [sorted(number[other] for other in graph[node]) for node in graph]
    return np.array([row + [-1] * (degree - len(row)) for row in rows])


def coupler_table(
    processor: Processor, figures: Callable[[cirq.Qid, cirq.Qid], Sequence[float]]
) -> np.ndarray:
    """Returns some figures of every coupler, each laid out like `neighbour_table`."""
    places = list(processor.graph)
    # The padding repeats a qubit's first coupler, and is never read.
    rows = [
        [figures(qubit, places[near if near >= 0 else row[0]]) for near in row]
        for qubit, row in zip(places, neighbour_table(processor.graph).tolist(), strict=True)
    ]
    return np.moveaxis(np.array(rows), -1, 0)


def cheapest_copy(pattern: nx.Graph, neighbours: np.ndarray) -> tuple[float, dict[Any, int]]:
    """Finds a cheap copy of a coupling pattern on a chip, by beam search.

    Args:
        pattern: Each node has `costs` on each of the chip's qubits, and a `present` qubit if the
            pattern is known to fit there. Each edge has `costs` on each coupler, and its `uses`.
        neighbours: The chip's `neighbour_table`.

    Returns:
        The total cost, and the number of each node's qubit; infinity and none if no copy is found.
    """
    order = _busiest_first(pattern)
    # `taken` has a row for each node so far, and a column for each partial placement.
    totals, taken = np.zeros(1), np.zeros((0, 1), dtype=np.int32)
    present = 0  # The present placement's column; finding it anew at each depth is slower.
    for depth, node in enumerate(order):
        links = [
            (order.index(other), edge["costs"])
            for other, edge in pattern[node].items()
            if other in order[:depth]
        ]
        if links:
            options = neighbours.take(taken[links[0][0]], axis=0)
        else:
            options = np.tile(np.arange(len(neighbours)), (len(totals), 1))
        choices = np.flatnonzero(options >= 0)
        parents, slots = np.divmod(choices, options.shape[1])
        spots = options.take(choices).astype(taken.dtype)
        totals = totals[parents] + pattern.nodes[node]["costs"][spots]
        earlier = taken.take(parents, axis=1)
        fits = (earlier != spots).all(axis=0)
        for number, (other, costs) in enumerate(links):
            if number:  # The options came from the first link, so its slots are known.
                is_spot = neighbours.take(earlier[other], axis=0) == spots[:, None]
                slots = is_spot.argmax(axis=1)
                fits &= neighbours[earlier[other], slots] == spots
            totals += costs[earlier[other], slots]
        # The placements stay in the order of their qubits' numbers, which settles ties.
        totals = totals.round(12)
        kept = _cheapest(totals, fits)
        # The present placement always stays in the beam, so the search cannot fail.
        is_present = (parents == present) & (spots == pattern.nodes[node].get("present", -1))
        kept = np.flatnonzero(kept | is_present)
        if not len(kept):
            return math.inf, {}
        present = int(is_present[kept].argmax())
        totals, taken = totals[kept], np.vstack([earlier.take(kept, axis=1), spots[kept]])
    best = totals.argmin()
    return float(totals[best]), dict(zip(order, taken[:, best].tolist(), strict=True))


def _cheapest(totals: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """Marks the `_BEAM` cheapest placements that fit, and of equal ones the first."""
    if np.count_nonzero(fits) <= _BEAM:
        return fits
    limit = np.partition(totals[fits], _BEAM - 1)[_BEAM - 1]
    marked = fits & (totals < limit)
    marked[np.flatnonzero(fits & (totals == limit))[: _BEAM - np.count_nonzero(marked)]] = True
    return marked


def _coupling_pattern(circuits: Sequence[cirq.Circuit], qubits: Collection[cirq.Qid]) -> nx.Graph:
    """Returns the couplers in use, each with its mean number of `uses` in a circuit."""
    uses = Counter(
        tuple(sorted(op.qubits))
        for circuit in circuits
        for op in circuit.all_operations()
        if len(op.qubits) > 1
    )
    pattern = nx.Graph(
        [(a, b, {"uses": count / len(circuits)}) for (a, b), count in sorted(uses.items())]
    )
    pattern.add_nodes_from(sorted(qubits))
    return pattern


def _busiest_first(pattern: nx.Graph) -> list[Any]:
    """Orders qubits so that each is the most strongly tied to those before it."""
    uses = dict(pattern.degree(weight="uses"))
    ties = dict.fromkeys(pattern, 0.0)
    order = []
    while ties:
        order.append(max(ties, key=lambda qubit: (ties[qubit], uses[qubit])))
        del ties[order[-1]]
        for other, edge in pattern[order[-1]].items():
            if other in ties:
                ties[other] += edge["uses"]
    return order


def _qubit_costs(
    circuits: Sequence[cirq.Circuit], ones: Mapping[cirq.Qid, float | None], processor: Processor
) -> dict[cirq.Qid, list[float]]:
    """Estimates the mean error of each of the circuits' qubits on each of the processor's."""
    moment_ns = {1: processor.times.one_qubit_ns, 2: processor.times.two_qubit_ns}
    gate_counts: Counter[cirq.Qid] = Counter()
    lifetimes = dict.fromkeys(ones, 0.0)
    for circuit in circuits:
        gate_counts.update(op.qubits[0] for op in circuit.all_operations() if len(op.qubits) == 1)
        durations = [moment_ns[len(moment.operations[0].qubits)] for moment in circuit]
        for qubit in ones:
            lifetimes[qubit] += sum(durations[circuit.next_moment_operating_on([qubit]) :])

    costs = {}
    for qubit, one in ones.items():
        reads_zero, reads_one = (0.0, 0.0) if one is None else (1 - one, one)
        gates = gate_counts[qubit] / len(circuits)
        lifetime = lifetimes[qubit] / len(circuits)
        # A phase matters only while a qubit is between two of its own rotations.
        in_superposition = gates * sum(moment_ns.values())
        # Of the three Pauli errors, about one changes what is read.
        costs[qubit] = [
            gates * errors.gate / 3
            + reads_zero * errors.zero_readout
            + reads_one * (errors.one_readout + lifetime * errors.decay_per_ns)
            + in_superposition * (errors.decay_per_ns + errors.dephasing_per_ns) / 3
            for errors in map(processor.qubits.__getitem__, processor.graph)
        ]
    return costs
