"""Moves a routed circuit to the part of the chip where its calibration is best."""

from collections import Counter
from collections.abc import Mapping

import cirq
import networkx as nx

from qbj.devices.processors import Processor

_BEAM = 400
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
    qubit_costs = _qubit_costs(circuit, ones, processor)
    uses = Counter(
        tuple(sorted(op.qubits)) for op in circuit.all_operations() if len(op.qubits) > 1
    )
    pattern = nx.Graph([(a, b, {"uses": count}) for (a, b), count in sorted(uses.items())])
    pattern.add_nodes_from(sorted(ones))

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
            (order.index(b), e["uses"]) for b, e in pattern[qubit].items() if b in order[:depth]
        ]
        longer = []
        for cost, taken in beam:
            for spot in couplers[taken[links[0][0]]] if links else range(len(places)):
                if spot in taken or any(taken[other] not in couplers[spot] for other, _ in links):
                    continue
                total = cost + qubit_costs[qubit][spot]
                for other, count in links:
                    errors = couplers[spot][taken[other]]
                    # Coherent errors of one coupler partly add in amplitude, not in probability.
                    total += 0.8 * count * errors.pauli + count**1.5 * errors.coherent
                longer.append((round(total, 12), (*taken, spot)))
        longer.sort()
        # The present placement always stays in the beam, so the search cannot fail.
        present = tuple(number[earlier] for earlier in order[: depth + 1])
        beam = longer[:_BEAM] + [entry for entry in longer[_BEAM:] if entry[1] == present]
    cost, taken = beam[0]
    return cost, {qubit: places[spot] for qubit, spot in zip(order, taken, strict=True)}


def _busiest_first(pattern: nx.Graph) -> list[cirq.Qid]:
    """Orders qubits so that each is the most strongly tied to those before it."""
    order: list[cirq.Qid] = []

    def ties(qubit: cirq.Qid) -> tuple[int, int]:
        placed = sum(edge["uses"] for other, edge in pattern[qubit].items() if other in order)
        return placed, pattern.degree(qubit, weight="uses")

    while len(order) < len(pattern):
        order.append(max((qubit for qubit in pattern if qubit not in order), key=ties))
    return order


def _qubit_costs(
    circuit: cirq.Circuit, ones: Mapping[cirq.Qid, float], processor: Processor
) -> dict[cirq.Qid, list[float]]:
    """Estimates the error of each of the circuit's qubits on each of the processor's."""
    durations = [_MOMENT_NS[len(moment.operations[0].qubits)] for moment in circuit]
    turns = Counter(op.qubits[0] for op in circuit.all_operations() if len(op.qubits) == 1)
    costs = {}
    for qubit, one in ones.items():
        lifetime = sum(durations[circuit.next_moment_operating_on([qubit]) :])
        # A phase matters only while a qubit is between two of its own rotations.
        turning = turns[qubit] * sum(_MOMENT_NS.values())
        costs[qubit] = [
            turns[qubit] * errors.gate / 3
            + (1 - one) * errors.misread_zero
            + one * (errors.misread_one + lifetime * errors.decay_per_ns)
            + turning * (errors.decay_per_ns + errors.dephasing_per_ns) / 3
            for errors in map(processor.qubits.__getitem__, processor.graph)
        ]
    return costs
