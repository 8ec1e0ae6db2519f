"""Moves a routed circuit to the part of the chip where its calibration is best."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import cirq
import networkx as nx

from qbj.devices.processors import Processor

# How many partial placements the search keeps: about every directed coupler of a 105-qubit chip.
_BEAM = 400
# Of the 15 two-qubit Pauli errors, 12 flip a bit.
_FLIPPING_SHARE = 0.8
# Coherent errors of one coupler add in amplitude (the power 2) or in probability (1), or between.
_COHERENT_POWER = 1.5
# Only the balance of decay against gate errors depends on these, so typical figures will do.
_MOMENT_NS = {1: 25.0, 2: 40.0}


def place(
    circuit: cirq.Circuit, ones: Mapping[cirq.Qid, float], processor: Processor
) -> tuple[float, dict[cirq.Qid, cirq.Qid]]:
    """Finds the copy of a circuit's coupling pattern with the least estimated error.

    Args:
        circuit: A scheduled circuit that already fits the processor, without its measurement.
        ones: How likely each qubit is to end in 1.
        processor: The processor.

    Returns:
        The estimated chance of an error, and each qubit's new place.
    """
    return place_family([circuit], ones, processor)


def place_family(
    circuits: Sequence[cirq.Circuit], ones: Mapping[cirq.Qid, float | None], processor: Processor
) -> tuple[float, dict[cirq.Qid, cirq.Qid]]:
    """`place` for the mean error of several circuits. In `ones`, None marks a qubit never read."""
    qubit_costs = _qubit_costs(circuits, ones, processor)
    pattern = _coupling_pattern(circuits, ones)

    # Plain integers stand for the processor's qubits in the inner loop.
    places = list(processor.graph)
    number = {qubit: index for index, qubit in enumerate(places)}
    couplers = [
        {number[b]: processor.coupler(a, b) for b in processor.graph[a]} for a in places
    ]  # fmt: skip

    order = _busiest_first(pattern)
    beam: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for depth, qubit in enumerate(order):
        links = [
            (order.index(other), edge["uses"])
            for other, edge in pattern[qubit].items()
            if other in order[:depth]
        ]
        longer = []
        for cost, taken in beam:
            for spot in couplers[taken[links[0][0]]] if links else range(len(places)):
                if spot in taken or any(taken[other] not in couplers[spot] for other, _ in links):
                    continue
                total = cost + qubit_costs[qubit][spot]
                for other, count in links:
                    errors = couplers[spot][taken[other]]
                    stochastic = _FLIPPING_SHARE * count * errors.pauli
                    total += stochastic + count**_COHERENT_POWER * errors.coherent
                longer.append((round(total, 12), (*taken, spot)))
        longer.sort()
        # The present placement always stays in the beam, so the search cannot fail.
        present = tuple(number[earlier] for earlier in order[: depth + 1])
        beam = longer[:_BEAM] + [entry for entry in longer[_BEAM:] if entry[1] == present]
    cost, taken = beam[0]
    return cost, {qubit: places[spot] for qubit, spot in zip(order, taken, strict=True)}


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


def _busiest_first(pattern: nx.Graph) -> list[cirq.Qid]:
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
    gate_counts: Counter[cirq.Qid] = Counter()
    lifetimes = dict.fromkeys(ones, 0.0)
    for circuit in circuits:
        gate_counts.update(op.qubits[0] for op in circuit.all_operations() if len(op.qubits) == 1)
        durations = [_MOMENT_NS[len(moment.operations[0].qubits)] for moment in circuit]
        for qubit in ones:
            lifetimes[qubit] += sum(durations[circuit.next_moment_operating_on([qubit]) :])

    costs = {}
    for qubit, one in ones.items():
        reads_zero, reads_one = (0.0, 0.0) if one is None else (1 - one, one)
        gates = gate_counts[qubit] / len(circuits)
        lifetime = lifetimes[qubit] / len(circuits)
        # A phase matters only while a qubit is between two of its own rotations.
        in_superposition = gates * sum(_MOMENT_NS.values())
        # Of the three Pauli errors, about one changes what is read.
        costs[qubit] = [
            gates * errors.gate / 3
            + reads_zero * errors.zero_readout
            + reads_one * (errors.one_readout + lifetime * errors.decay_per_ns)
            + in_superposition * (errors.decay_per_ns + errors.dephasing_per_ns) / 3
            for errors in map(processor.qubits.__getitem__, processor.graph)
        ]
    return costs
