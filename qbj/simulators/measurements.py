"""Finds a circuit's terminal measurements, and turns what they do into plain operations."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

import cirq
import numpy as np

from qbj.circuits.dynamic import is_subcircuit, unrolled
from qbj.support.errors import InputError, shown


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


def terminal_measurements(circuit: cirq.Circuit) -> list[cirq.Operation]:
    """Returns the measurements, in order, of an unrolled circuit that is not dynamic."""
    measurements = list(filter(_is_measurement, plain_operations(circuit.all_operations())))
    if not measurements:
        raise InputError("The circuit has no measurement. End it with cirq.measure.")
    return measurements


def plain_operations(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Yields operations on qubits, with no classical control, that measure by `MeasurementGate`."""
    for op in operations:
        for qubit in op.qubits:
            if qubit.dimension != 2:
                raise InputError(f"Exact noise takes qubits only, not the qudit {shown(qubit)}.")
        if is_subcircuit(op):
            yield from plain_operations(unrolled(cirq.Circuit(op)).all_operations())
        elif op.gate is None and cirq.control_keys(op):
            raise InputError(f"The noise model adds classical control, in {shown(op)}.")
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


def _is_measurement(op: cirq.Operation) -> bool:
    return isinstance(op.gate, cirq.MeasurementGate)
