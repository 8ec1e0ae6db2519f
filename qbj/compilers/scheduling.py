"""Packs operations into moments as late as possible: a qubit still in |0⟩ cannot decay."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import cirq


def schedule_late(operations: Sequence[cirq.Operation]) -> list[cirq.Moment]:
    """Returns moments that hold one-qubit or two-qubit gates, never both. CZs may commute."""
    needs = _dependencies(operations)
    waiting = [0] * len(operations)
    depth: list[int] = []
    for earlier in needs:
        depth.append(1 + max((depth[index] for index in earlier), default=0))
        for index in earlier:
            waiting[index] += 1

    ready = [index for index, count in enumerate(waiting) if not count]
    moments: list[cirq.Moment] = []
    size = 1
    while ready:
        busy: set[cirq.Qid] = set()
        chosen = []
        # Whatever has the most work before it goes last.
        for index in sorted(ready, key=lambda index: (-depth[index], -index)):
            qubits = operations[index].qubits
            if len(qubits) == size and busy.isdisjoint(qubits):
                busy.update(qubits)
                chosen.append(index)
        for index in chosen:
            ready.remove(index)
            for earlier_index in needs[index]:
                waiting[earlier_index] -= 1
                if not waiting[earlier_index]:
                    ready.append(earlier_index)
        if chosen:
            moments.append(cirq.Moment(operations[index] for index in sorted(chosen)))
        size = 3 - size
    return moments[::-1]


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


def _dependencies(operations: Sequence[cirq.Operation]) -> list[list[int]]:
    """For each operation, the earlier ones that it must follow."""
    previous: dict[cirq.Qid, list[int]] = defaultdict(list)
    current: dict[cirq.Qid, list[int]] = defaultdict(list)
    is_cz = [op.gate == cirq.CZ for op in operations]
    needs = []
    for index, op in enumerate(operations):
        for qubit in op.qubits:
            if not (is_cz[index] and current[qubit] and is_cz[current[qubit][0]]):
                previous[qubit], current[qubit] = current[qubit], []
            current[qubit].append(index)
        needs.append(sorted({earlier for qubit in op.qubits for earlier in previous[qubit]}))
    return needs
