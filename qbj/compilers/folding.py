"""Multiplies a circuit's two-qubit gates without changing what it does, to amplify their noise."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import cirq
import numpy as np

from qbj.devices.native import TWO_QUBIT_GATES, is_two_qubit_gate
from qbj.support.errors import InputError, shown, whole_number

MAX_FACTOR = 999


class _Padding(NamedTuple):
    """What follows a two-qubit gate, in four moments. Together they do nothing."""

    first: list[cirq.Operation]
    between: Sequence[cirq.Operation]
    second: list[cirq.Operation]
    after: Sequence[cirq.Operation]


@cirq.transformer(add_deep_support=True)
def fold_gates(
    circuit: cirq.AbstractCircuit,
    *,
    context: cirq.TransformerContext | None = None,
    factor: int = 3,
) -> cirq.Circuit:
    """Runs each two-qubit gate `factor` times, in a way that leaves the circuit's effect as it was.

    A gate G becomes G (G† G)ⁿ. A processor has no calibrated inverse of Sycamore or √iSWAP, so
    these are instead followed by two more of themselves and the `PhasedXZ` gates that cancel the
    pair. A circuit in native gates thus stays native. Channels and wider gates are left alone.

    Args:
        circuit: Any circuit. It may hold symbols, and it is not modified.
        context: Operations with one of its `tags_to_ignore` are not folded. The gates inside a
            `cirq.CircuitOperation` are folded only if it is `deep`.
        factor: An odd number from 1 to 999.

    Returns:
        The folded circuit, which has the same unitary up to a global phase.

    Raises:
        InputError: If `factor` is not such a number, or a symbolic gate has no inverse.

    Example:
        >>> import cirq, qbj
        >>> a, b = cirq.LineQubit.range(2)
        >>> folded = qbj.fold_gates(cirq.Circuit(cirq.CZ(a, b) ** 0.5))
        >>> [op.gate.exponent for op in folded.all_operations()]
        [0.5, -0.5, 0.5]
    """
    factor = whole_number("factor", factor, 1, MAX_FACTOR)
    if factor % 2 == 0:
        raise InputError(f"factor must be odd, since gates are added in pairs; not {factor}.")
    ignored = set(context.tags_to_ignore if context else ())
    moments: list[cirq.Moment] = []
    for moment in circuit:
        paddings = [
            _padding(op) for op in moment if _is_foldable(op) and ignored.isdisjoint(op.tags)
        ]
        stages = [cirq.Moment(stage) for stage in zip(*paddings, strict=True) if any(stage)]
        moments += [moment, *stages * (factor // 2)]
    return cirq.Circuit.from_moments(*moments, tags=circuit.tags)


def _is_foldable(op: cirq.Operation) -> bool:
    if len(op.qubits) != 2:
        return False
    gate = op.without_classical_controls().gate
    if gate is None or not is_two_qubit_gate(op):
        return False
    return cirq.is_parameterized(gate) or cirq.has_unitary(gate)


def _padding(op: cirq.Operation) -> _Padding:
    own = op.without_classical_controls().gate
    if own not in TWO_QUBIT_GATES:
        return _Padding([_inverse(op)], [], [op], [])
    between, after = (
        [
            gate.on(qubit).with_classical_controls(*op.classical_controls)
            for gate, qubit in zip(gates, op.qubits, strict=True)
            if gate is not None
        ]
        for gates in _canceller(own)
    )
    return _Padding([op], between, [op], after)


def _inverse(op: cirq.Operation) -> cirq.Operation:
    plain = op.without_classical_controls().untagged
    inverse = cirq.inverse(plain, None)
    if inverse is None:
        if not cirq.has_unitary(plain):
            raise InputError(f"{shown(op)} cannot be folded: it has no inverse. Resolve it first.")
        matrix = cirq.unitary(plain).conj().T
        inverse = cirq.MatrixGate(matrix, qid_shape=cirq.qid_shape(op)).on(*op.qubits)
    if inverse == plain:
        return op
    return inverse.with_classical_controls(*op.classical_controls).with_tags(*op.tags)


@functools.cache
def _canceller(gate: cirq.Gate) -> list[list[cirq.Gate | None]]:
    """Returns the one-qubit gates to put between and after two uses of a native gate to undo them.

    CZ is its own inverse. A Z between two √iSWAPs, or an X between two Sycamore gates, leaves only
    one-qubit gates.
    """
    unitary = cirq.unitary(gate)
    for pauli in (np.eye(2), cirq.unitary(cirq.Z), cirq.unitary(cirq.X)):
        twice = unitary @ np.kron(pauli, np.eye(2)) @ unitary
        if cirq.num_cnots_required(twice) == 0:
            _, *leftovers = cirq.kron_factor_4x4_to_2x2s(twice.conj().T)
            stages = [pauli, np.eye(2)], leftovers
            return [
                [cirq.single_qubit_matrix_to_phxz(m, atol=1e-9) for m in stage] for stage in stages
            ]
    raise ValueError(f"{gate} cannot be folded.")
