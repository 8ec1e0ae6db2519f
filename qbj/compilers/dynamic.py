"""Decomposes and routes circuits that measure, reset and decide as they go.

Their steps are lists of one-qubit gates, CZs and SWAPs, with or without classical controls; of
measurements and resets; and of loops around such lists.
"""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence

import cirq
import networkx as nx

from qbj.circuits.dynamic import body_of, conditions_of, is_block, until_of, with_body
from qbj.compilers.decomposition import elementary_operations


@dataclasses.dataclass(frozen=True)
class _Controls:
    """A tag that hides a gate's controls from the router, which would move it ahead of its keys."""

    conditions: tuple[cirq.Condition, ...]


def elementary_steps(
    operations: Iterable[cirq.Operation], conditions: tuple[cirq.Condition, ...] = ()
) -> Iterator[cirq.Operation]:
    """Decomposes operations. Each part of a controlled one gets the controls."""
    context = cirq.DecompositionContext(cirq.SimpleQubitManager())
    for op in operations:
        own, bare = conditions + conditions_of(op), op.without_classical_controls()
        if until_of(op):
            yield looped(op, elementary_steps(steps_of(op)))
        elif is_block(op) and not cirq.is_parameterized(getattr(bare.untagged, "repetitions", 1)):
            yield from elementary_steps(steps_of(op), own)
        elif isinstance(bare.gate, cirq.MeasurementGate) and {*cirq.qid_shape(bare)} == {2}:
            yield op
        else:
            is_reset = bare.gate == cirq.ResetChannel()
            parts = [bare.untagged] if is_reset else elementary_operations(bare, context)
            yield from (part.with_classical_controls(*own) for part in parts)


def steps_of(block: cirq.Operation) -> list[cirq.Operation]:
    return list(body_of(block).all_operations())


def looped(loop: cirq.Operation, steps: Iterable[cirq.Operation]) -> cirq.Operation:
    """Returns a loop around other steps, which keep their order."""
    return with_body(loop, cirq.FrozenCircuit.from_moments(*steps))


def split_ending(
    steps: Sequence[cirq.Operation],
) -> tuple[list[cirq.Operation], list[cirq.Operation]]:
    """Takes off the measurements that nothing follows, which can all be made at the end."""
    later: set[object] = set()
    others: list[cirq.Operation] = []
    ending: list[cirq.Operation] = []
    for op in reversed(steps):
        wires = {*op.qubits, *cirq.measurement_keys_touched(op)}
        is_last = isinstance(op.gate, cirq.MeasurementGate) and later.isdisjoint(wires)
        (ending if is_last else others).append(op)
        later |= wires
    return others[::-1], ending[::-1]


def route(
    steps: Sequence[cirq.Operation], places: dict[cirq.Qid, cirq.Qid], chip: nx.Graph
) -> Iterator[cirq.Operation]:
    """Yields steps with the SWAPs that they need, none of which is controlled.

    Only the gates between two measurements, resets or loops are routed together, so none can pass
    the measurement that it depends on.

    Args:
        steps: The steps.
        places: Where each qubit is, for a connected part of the chip. It is kept up to date.
        chip: The couplers.
    """
    for are_gates, group in itertools.groupby(steps, _is_gate):
        if are_gates:
            yield from _route_gates([op.transform_qubits(places) for op in group], places, chip)
            continue
        for op in group:
            if not is_block(op):
                yield op.transform_qubits(places)
                continue
            # The next pass, and whatever follows the loop, find each qubit where this pass did.
            body = list(route(steps_of(op), dict(places), chip))
            yield looped(op, body + [each for each in body[::-1] if each.gate == cirq.SWAP])


def _route_gates(
    gates: Sequence[cirq.Operation], places: dict[cirq.Qid, cirq.Qid], chip: nx.Graph
) -> Sequence[cirq.Operation]:
    if all(chip.has_edge(*op.qubits) for op in gates if len(op.qubits) == 2):
        return gates
    hidden = (
        op.without_classical_controls().with_tags(_Controls(conditions_of(op))) for op in gates
    )
    routed, _, ends = cirq.RouteCQC(chip).route_circuit(
        cirq.Circuit(hidden),
        initial_mapper=cirq.HardCodedInitialMapper({qubit: qubit for qubit in places}),
    )
    places.update({qubit: ends[place] for qubit, place in places.items()})
    return list(map(_revealed, routed.all_operations()))


def _revealed(op: cirq.Operation) -> cirq.Operation:
    hidden = (tag.conditions for tag in op.tags if isinstance(tag, _Controls))
    return op.untagged.with_classical_controls(*next(hidden, ()))


def _is_gate(op: cirq.Operation) -> bool:
    gate = op.without_classical_controls().gate
    return not (gate is None or isinstance(gate, cirq.MeasurementGate | cirq.ResetChannel))
