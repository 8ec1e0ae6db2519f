"""Packs operations into moments: as late as possible, or close to the order given."""

import enum
import itertools
from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence

import cirq

# In `moments_in_order`, how many layers a gate may run ahead of the one written before it.
_LEAD = 4


class _Layer(enum.Enum):
    """What a moment holds. A moment lasts as long as its slowest gate, so kinds are not mixed."""

    MEASUREMENT = enum.auto()
    ONE_QUBIT = enum.auto()
    TWO_QUBIT = enum.auto()
    OTHER = enum.auto()
    RESET = enum.auto()


@cirq.transformer(add_deep_support=True)
def schedule_late(
    circuit: cirq.AbstractCircuit, *, context: cirq.TransformerContext | None = None
) -> cirq.Circuit:
    """Starts every operation as late as possible, since a qubit still in |0⟩ cannot decay.

    Unlike `cirq.align_right`, it gives one-qubit gates, two-qubit gates, wider gates, resets and
    measurements moments of their own, and it lets CZs pass each other. Operations that write or
    read a measurement key keep their order.

    Args:
        circuit: Any circuit. It is not modified.
        context: A moment that holds one of its `tags_to_ignore` stays whole, and nothing crosses
            it. If it is `deep`, each `cirq.CircuitOperation` is scheduled inside too.

    Returns:
        A circuit with the same operations and the same effect.

    Raises:
        Nothing: every circuit can be scheduled.

    Example:
        >>> import cirq, qbj
        >>> a, b, c = cirq.LineQubit.range(3)
        >>> circuit = cirq.Circuit(cirq.H(a), cirq.X(c), cirq.CZ(a, b), cirq.measure(a, b, c))
        >>> [str(moment.operations[0].gate) for moment in qbj.schedule_late(circuit)[:3]]
        ['H', 'CZ', 'X']
    """
    ignored = set(context.tags_to_ignore if context else ())

    def is_fixed(moment: cirq.Moment) -> bool:
        return any(ignored.intersection(op.tags) for op in moment)

    moments: list[cirq.Moment] = []
    for fixed, group in itertools.groupby(circuit, is_fixed):
        stretch = list(group)
        moments += stretch if fixed else late_moments([op for each in stretch for op in each])
    return cirq.Circuit.from_moments(*moments, tags=circuit.tags)


def late_moments(operations: Sequence[cirq.Operation]) -> list[cirq.Moment]:
    """Returns the moments of `schedule_late`, filling them from the last to the first."""
    needs = _dependencies(operations)
    layers = [_layer(op) for op in operations]
    waiting = [0] * len(operations)
    depth: list[int] = []
    for earlier in needs:
        depth.append(1 + max((depth[index] for index in earlier), default=0))
        for index in earlier:
            waiting[index] += 1

    ready = [index for index, count in enumerate(waiting) if not count]
    moments: list[cirq.Moment] = []
    rotation = itertools.cycle(_Layer)
    while ready:
        layer = next(rotation)
        candidates = [index for index in ready if layers[index] is layer]
        busy: set[cirq.Qid] = set()
        chosen = []
        # Whatever has the most work before it goes last.
        for index in sorted(candidates, key=lambda index: (-depth[index], -index)):
            if busy.isdisjoint(operations[index].qubits):
                busy.update(operations[index].qubits)
                chosen.append(index)
        for index in chosen:
            ready.remove(index)
            for earlier_index in needs[index]:
                waiting[earlier_index] -= 1
                if not waiting[earlier_index]:
                    ready.append(earlier_index)
        if chosen:
            moments.append(cirq.Moment(operations[index] for index in sorted(chosen)))
    return moments[::-1]


def moments_in_order(operations: Sequence[cirq.Operation]) -> list[cirq.Moment]:
    """Alternates moments of one-qubit and two-qubit gates, and keeps close to the given order.

    Between its CZs a qubit is in superposition. Starting every qubit as early as possible, or
    finishing it as late, would have them all so at once, and the state would not be sparse.
    """
    layers: dict[int, list[cirq.Operation]] = defaultdict(list)
    free: dict[cirq.Qid, int] = {}
    waiting: dict[cirq.Qid, cirq.Operation] = {}
    front = 0
    for op in operations:
        if len(op.qubits) == 2:
            layer = max(front - _LEAD, *(free.get(qubit, 0) for qubit in op.qubits))
            layers[2 * layer] += [waiting.pop(qubit) for qubit in op.qubits if qubit in waiting]
            layers[2 * layer + 1].append(op)
            free.update(dict.fromkeys(op.qubits, layer + 1))
            front = max(front, layer)
        elif op.qubits[0] in free:
            layers[2 * free[op.qubits[0]]].append(op)
        else:
            waiting[op.qubits[0]] = op
    return [cirq.Moment(layers[number]) for number in sorted(layers) if layers[number]]


def put_ahead(
    head: Sequence[cirq.Moment], rest: Sequence[cirq.Moment], qubits: Collection[cirq.Qid]
) -> list[cirq.Moment]:
    """Joins two schedules so that `head` ends before `rest` first touches `qubits`.

    Earlier moments of `rest` run beside moments of `head` that hold gates of the same size.
    """
    cut = next((i for i, moment in enumerate(rest) if moment.operates_on(qubits)), len(rest))
    early, joined = list(rest[:cut]), []
    for moment in reversed(head):
        if early and len(early[-1].operations[0].qubits) == len(moment.operations[0].qubits):
            moment = moment.with_operations(early.pop())
        joined.append(moment)
    return [*early, *reversed(joined), *rest[cut:]]


def _layer(op: cirq.Operation) -> _Layer:
    if cirq.measurement_key_objs(op):
        return _Layer.MEASUREMENT
    if isinstance(op.gate, cirq.ResetChannel):
        return _Layer.RESET
    return {1: _Layer.ONE_QUBIT, 2: _Layer.TWO_QUBIT}.get(len(op.qubits), _Layer.OTHER)


def _dependencies(operations: Sequence[cirq.Operation]) -> list[list[int]]:
    """For each operation, the earlier ones that it must follow.

    On each qubit or key, operations form groups that commute, and a group follows the one before.
    """
    previous: dict[Hashable, list[int]] = defaultdict(list)
    current: dict[Hashable, list[int]] = defaultdict(list)
    group_commutes: dict[Hashable, bool] = defaultdict(bool)
    needs = []
    for index, op in enumerate(operations):
        wires = _wires(op)
        for wire, commutes in wires.items():
            if not (commutes and group_commutes[wire]):
                previous[wire] = current[wire]
                current[wire] = []
            current[wire].append(index)
            group_commutes[wire] = commutes
        needs.append(sorted({earlier for wire in wires for earlier in previous[wire]}))
    return needs


def _wires(op: cirq.Operation) -> dict[Hashable, bool]:
    """The qubits and keys that an operation uses, with True where it is a CZ or only reads."""
    wires: dict[Hashable, bool] = dict.fromkeys(op.qubits, op.gate == cirq.CZ)
    wires.update(dict.fromkeys(cirq.control_keys(op), True))
    wires.update(dict.fromkeys(cirq.measurement_key_objs(op), False))
    return wires
