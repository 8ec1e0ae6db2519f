"""Finds a circuit's terminal measurements, and turns what they do into plain operations."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import cirq
import numpy as np

from qbj.circuits.subcircuits import check_unrolled_size
from qbj.support.errors import InputError, shown

_ANOTHER_SIMULATOR = "Use cirq.DensityMatrixSimulator, or qbj.SparseSimulator if there is no noise."


class Confusion(cirq.Gate):
    """The channel that turns basis state i into j with probability `matrix[i, j]`."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix

    def _num_qubits_(self) -> int:
        return len(self.matrix).bit_length() - 1

    def _has_kraus_(self) -> bool:
        return True

    def _kraus_(self) -> list[np.ndarray]:
        basis = np.eye(len(self.matrix))
        return [
            np.sqrt(self.matrix[true, read]) * np.outer(basis[read], basis[true])
            for true, read in np.argwhere(self.matrix)
        ]

    def __repr__(self) -> str:
        return f"a confusion matrix on {self.num_qubits()} qubits"


def unrolled(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Writes out subcircuits. Unlike Cirq's pass, it keeps empty moments, in which noise acts."""
    if not any(map(_is_subcircuit, circuit.all_operations())):
        return circuit.unfreeze(copy=False)
    check_unrolled_size(circuit)
    moments: list[cirq.Moment] = []
    for moment in circuit:
        if any(map(_is_subcircuit, moment)):
            moments += cirq.Circuit.zip(*map(_as_circuit, moment)).moments or [cirq.Moment()]
        else:
            moments.append(moment)
    return cirq.Circuit.from_moments(*moments)


def _as_circuit(op: cirq.Operation) -> cirq.Circuit:
    inner = op.untagged
    if not isinstance(inner, cirq.CircuitOperation):
        return cirq.Circuit(op)
    if inner.repeat_until is not None:
        raise InputError(
            "A repeat_until loop is classical control, which exact noise cannot follow. "
            + _ANOTHER_SIMULATOR
        )
    return unrolled(inner.mapped_circuit())


def terminal_measurements(circuit: cirq.Circuit) -> list[cirq.Operation]:
    """Returns an unrolled circuit's measurements in order. Only another may follow one."""
    measurements: list[cirq.Operation] = []
    measured: set[cirq.Qid] = set()
    for op in circuit.all_operations():
        parts = [part for part in plain_operations([op]) if _is_measurement(part)]
        if parts:
            measurements += parts
            measured.update(op.qubits)
        elif not measured.isdisjoint(op.qubits):
            raise InputError(
                f"{shown(op)} acts on a qubit that has been measured, and exact noise takes no "
                f"mid-circuit measurement. {_ANOTHER_SIMULATOR}"
            )
    if not measurements:
        raise InputError("The circuit has no measurement. End it with cirq.measure.")
    return measurements


def plain_operations(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Yields operations on qubits, with no classical control, that measure by `MeasurementGate`."""
    for op in operations:
        for qubit in op.qubits:
            if qubit.dimension != 2:
                raise InputError(f"Exact noise takes qubits only, not the qudit {shown(qubit)}.")
        if _is_subcircuit(op):
            yield from plain_operations(_as_circuit(op).all_operations())
        elif op.gate is None and cirq.control_keys(op):
            raise InputError(
                f"{shown(op)} has classical control, which exact noise cannot follow. "
                + _ANOTHER_SIMULATOR
            )
        elif _is_measurement(op) or not cirq.is_measurement(op.gate or op):
            yield op
        elif (parts := cirq.decompose_once(op, None)) is not None:
            yield from plain_operations(parts)
        else:
            raise InputError(
                f"{shown(op)} records a key but does not decompose into cirq.measure, so exact "
                "noise cannot follow it. If it is a channel, leave out its key."
            )


def defer(
    operations: Sequence[cirq.Operation], measurements: Sequence[cirq.Operation]
) -> tuple[list[cirq.Operation], tuple[cirq.Qid, ...]]:
    """Moves every measurement to the end, and drops the operations that none of them can see.

    Args:
        operations: A noisy circuit's plain operations.
        measurements: Its measurements before the noise was added, which fix the order of the bits.

    Returns:
        The operations to apply, and the qubits that then hold the reported bits.
    """
    _check_kept(measurements, [op for op in operations if _is_measurement(op)])
    backwards: list[cirq.Operation] = []
    needed: set[cirq.Qid] = set()
    by_key: dict[str, list[cirq.Operation]] = collections.defaultdict(list)
    copies = (cirq.NamedQubit(f"qbj: copy {index}") for index in itertools.count())
    for op in reversed(operations):
        if _is_measurement(op):
            # A qubit that still matters after its measurement leaves its bit in a copy.
            copy_of = {qubit: next(copies) for qubit in op.qubits if qubit in needed}
            backwards += [cirq.CNOT(qubit, copy) for qubit, copy in copy_of.items()]
            holders = [copy_of.get(qubit, qubit) for qubit in op.qubits]
            by_key[cirq.measurement_key_name(op)].append(op.with_qubits(*holders))
        elif needed.isdisjoint(op.qubits):
            continue
        else:
            backwards.append(op)
        needed.update(op.qubits)

    # Google's model shuffles the keys of a moment, so their order is taken from before the noise.
    final = [by_key[cirq.measurement_key_name(op)].pop() for op in measurements]
    reporting = [step for op in final for step in _reporting(op)]
    reporting.sort(key=lambda op: isinstance(op.gate, Confusion))
    return backwards[::-1] + reporting, tuple(qubit for op in final for qubit in op.qubits)


def _check_kept(before: Sequence[cirq.Operation], after: Sequence[cirq.Operation]) -> None:
    def summary(measurements: Sequence[cirq.Operation]) -> collections.Counter:
        return collections.Counter(
            (cirq.measurement_key_name(op), frozenset(op.qubits)) for op in measurements
        )

    if summary(before) != summary(after):
        raise InputError(
            "The noise model adds, drops or moves a measurement. It may change a measurement's "
            "invert mask and confusion map, but must keep its key and its qubits."
        )


def _reporting(measurement: cirq.Operation) -> Iterator[cirq.Operation]:
    """Yields X gates for the invert mask, then a `Confusion` for each entry of the confusion map.

    Cirq confuses first and inverts second. Relabelling the matrices lets them come last, where
    they can be applied to probabilities.
    """
    gate = cast(cirq.MeasurementGate, measurement.gate)
    mask = gate.full_invert_mask()
    yield from cirq.X.on_each(itertools.compress(measurement.qubits, mask))
    for positions, entries in gate.confusion_map.items():
        matrix, size = np.asarray(entries, dtype=float), 2 ** len(positions)
        if not (
            matrix.shape == (size, size) and (matrix >= 0).all() and np.allclose(matrix.sum(1), 1)
        ):
            raise InputError(
                f"The confusion matrix of the key {gate.key!r} at {positions} must be {size} × "
                f"{size}, with probabilities that sum to 1 in each row, not {shown(entries)}."
            )
        labels = np.arange(size) ^ cirq.big_endian_bits_to_int(mask[at] for at in positions)
        qubits = [measurement.qubits[at] for at in positions]
        yield Confusion(matrix[np.ix_(labels, labels)]).on(*qubits)


def _is_subcircuit(op: cirq.Operation) -> bool:
    return op.gate is None and isinstance(op.untagged, cirq.CircuitOperation)


def _is_measurement(op: cirq.Operation) -> bool:
    return isinstance(op.gate, cirq.MeasurementGate)
