"""The parts of a dynamic circuit: loops, classically controlled gates and blocks, and resets."""

from collections.abc import Callable, Iterable, Iterator

import cirq

from qbj.circuits.subcircuits import check_unrolled_size

MAX_PASSES = 200
"""In a run on a device, a shot leaves a loop after this many passes, and counts as illegal."""

CLASSICAL = "qbj: classical"
"""Tags a loop before each pass of which the phases between basis states bear on no ideal result."""


def is_block(op: cirq.Operation) -> bool:
    """Whether an operation holds a circuit: a subcircuit, with or without controls, or a loop."""
    return op.gate is None and isinstance(_bare(op), cirq.CircuitOperation)


def until_of(op: cirq.Operation) -> cirq.Condition | None:
    """Returns the condition that ends a loop, or None for any other operation."""
    inner = op.untagged
    if not isinstance(inner, cirq.CircuitOperation) or inner.repeat_until is None:
        return None
    # Cirq has no public way to the condition with its keys mapped and scoped.
    return inner.repeat_until if _is_as_written(inner) else inner._mapped_repeat_until


def conditions_of(op: cirq.Operation) -> tuple[cirq.Condition, ...]:
    """Returns an operation's classical controls. Cirq's own set has no fixed order."""
    conditions = tuple(op.classical_controls)
    return conditions if len(conditions) < 2 else tuple(sorted(conditions, key=repr))


def body_of(op: cirq.Operation) -> cirq.FrozenCircuit:
    """Returns what a block runs, on its own qubits and keys; for a loop, one pass."""
    inner = _bare(op)
    assert isinstance(inner, cirq.CircuitOperation)
    if _is_as_written(inner):
        return inner.circuit
    check_unrolled_size(inner)
    return inner.replace(repeat_until=None).mapped_circuit().freeze()


def with_body(op: cirq.Operation, body: cirq.AbstractCircuit) -> cirq.Operation:
    """Returns a block like `op` around another circuit."""
    block = cirq.CircuitOperation(body.freeze(), repeat_until=until_of(op))
    return block.with_classical_controls(*conditions_of(op)).with_tags(*op.tags)


def throughout(
    circuit: cirq.AbstractCircuit, change: Callable[[cirq.AbstractCircuit], cirq.Circuit]
) -> cirq.Circuit:
    """Changes a circuit, and then the circuit of each block that is left in it."""

    def entered(moment: cirq.Moment) -> cirq.Moment:
        if not any(map(is_block, moment)):
            return moment
        return cirq.Moment(
            with_body(op, throughout(body_of(op), change)) if is_block(op) else op for op in moment
        )

    changed = change(circuit)
    return cirq.Circuit.from_moments(*map(entered, changed), tags=changed.tags)


def with_each_measurement(
    circuit: cirq.AbstractCircuit, change: Callable[[cirq.Operation], cirq.Operation]
) -> cirq.Circuit:
    """Changes each measurement in its place and in their order, inside loops too."""

    def changed(op: cirq.Operation) -> cirq.Operation:
        if not cirq.measurement_key_objs(op):
            return op
        if is_block(op):
            return with_body(op, with_each_measurement(body_of(op), change))
        return change(op)

    return cirq.Circuit.from_moments(*(cirq.Moment(map(changed, moment)) for moment in circuit))


def walk(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Yields each operation, and after a block all that is in it."""
    for op in operations:
        yield op
        if is_block(op):
            yield from walk(body_of(op).all_operations())


def bare_operations(circuit: cirq.AbstractCircuit) -> Iterator[cirq.Operation]:
    """Yields every gate, measurement and reset without its controls, and a loop's once."""
    for op in walk(circuit.all_operations()):
        if op.gate is not None:
            yield op
        elif not is_block(op):
            yield op.without_classical_controls()


def count_moments(circuit: cirq.AbstractCircuit) -> int:
    """Counts the moments inside blocks too, and a loop's once."""
    inner = ((count_moments(body_of(op)) for op in moment if is_block(op)) for moment in circuit)
    return sum(max(counts, default=1) for counts in inner)


def keys_read(operations: Iterable[cirq.Operation]) -> set[cirq.MeasurementKey]:
    """Returns the keys on which any gate or loop depends. With none, there is no feed-forward."""
    holders = (op for op in walk(operations) if op.gate is None)
    conditions = (each for op in holders for each in (*op.classical_controls, until_of(op)) if each)
    return {key for condition in conditions for key in condition.keys}


def unrolled(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Writes out the subcircuits that are neither loops nor controlled, but not those within these.

    Unlike Cirq's pass, it keeps empty moments, in which noise acts.
    """
    if not any(map(is_subcircuit, circuit.all_operations())):
        return circuit.unfreeze(copy=False)
    check_unrolled_size(circuit)
    moments: list[cirq.Moment] = []
    for moment in circuit:
        if not any(map(is_subcircuit, moment)):
            moments.append(moment)
            continue
        parts = [unrolled(body_of(op)) if is_subcircuit(op) else cirq.Circuit(op) for op in moment]
        whole = parts[0] if len(parts) == 1 else cirq.Circuit.zip(*parts)
        moments += whole.moments or [cirq.Moment()]
    return cirq.Circuit.from_moments(*moments)


def is_subcircuit(op: cirq.Operation) -> bool:
    return is_block(op) and not op.classical_controls and until_of(op) is None


def _bare(op: cirq.Operation) -> cirq.Operation:
    return op.without_classical_controls().untagged


def _is_as_written(op: cirq.CircuitOperation) -> bool:
    """Whether a subcircuit runs its circuit once, with nothing renamed or resolved."""
    maps = op.qubit_map, op.measurement_key_map, op.param_resolver, op.parent_path
    return op.repetitions == 1 and not (any(maps) or op.repetition_ids or op._extern_keys)
