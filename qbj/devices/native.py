"""Writes a circuit in a processor's native gates, merging the one-qubit gates between them."""

import functools
from collections.abc import Callable

import cirq
import cirq_google
import numpy as np

TWO_QUBIT_GATES = (cirq.CZ, cirq_google.SYC, cirq.SQRT_ISWAP, cirq.SQRT_ISWAP_INV)
"""The native two-qubit gates that qbj compiles to."""

_A, _B = cirq.LineQubit.range(2)
_HADAMARD = cirq.unitary(cirq.H)
_IDENTITY = np.eye(2)

_GateOn = Callable[[cirq.Qid, cirq.Qid], cirq.Gate]
_Template = tuple[tuple[tuple[int, ...], np.ndarray | None], ...]


class NativeWriter:
    """Collects operations as `PhasedXZ` gates and each coupler's own two-qubit gate.

    Args:
        gate_on: Gives the native two-qubit gate of a coupler.
        swap_gate_on: Gives the one to use for a CZ with a SWAP, if that differs.
    """

    def __init__(self, gate_on: _GateOn, swap_gate_on: _GateOn | None = None) -> None:
        self.carries_phases = True
        self._gate_on, self._swap_gate_on = gate_on, swap_gate_on or gate_on
        self._operations: list[cirq.Operation] = []
        self._pending: dict[cirq.Qid, np.ndarray] = {}

    def turn(self, qubit: cirq.Qid, matrix: np.ndarray) -> None:
        self._pending[qubit] = matrix @ self._pending.get(qubit, _IDENTITY)

    def keep(self, op: cirq.Operation) -> None:
        """Adds a native operation as it is; nothing is merged into it or moved across it."""
        for qubit in op.qubits:
            self._flush(qubit, keep_phase=False)
        self._operations.append(op)

    def cz(self, a: cirq.Qid, b: cirq.Qid, swap: bool = False) -> None:
        """Adds a CZ, and with `swap` a SWAP as well: the pair costs no more than the SWAP alone."""
        gate, pair = (self._swap_gate_on if swap else self._gate_on)(a, b), (a, b)
        for where, matrix in _template(gate, swap):
            if matrix is not None:
                self.turn(pair[where[0]], matrix)
                continue
            for qubit in pair:
                self._flush(qubit, keep_phase=self.carries_phases and gate == cirq.CZ)
            self._operations.append(gate.on(*pair))

    def cnot(self, control: cirq.Qid, target: cirq.Qid) -> None:
        self.turn(target, _HADAMARD)
        self.cz(control, target)
        self.turn(target, _HADAMARD)

    def finish(self, measured: bool = False) -> list[cirq.Operation]:
        """Returns the operations. Just before a measurement, Z rotations are dropped."""
        for qubit in sorted(self._pending):
            self._flush(qubit, keep_phase=measured)
        return self._operations

    def _flush(self, qubit: cirq.Qid, keep_phase: bool) -> None:
        """Emits a qubit's pending gate. With `keep_phase`, a Z rotation stays pending."""
        matrix = self._pending.get(qubit, _IDENTITY)
        if abs(matrix[0, 1]) < 1e-9 and (keep_phase or abs(matrix[0, 0] - matrix[1, 1]) < 1e-9):
            return
        self._operations.append(cirq.PhasedXZGate.from_matrix(matrix).on(qubit))
        del self._pending[qubit]


def is_two_qubit_gate(op: cirq.Operation) -> bool:
    return len(op.qubits) == 2 and not cirq.is_measurement(op)


def native_count(gate: cirq.Gate, swap: bool) -> int:
    """How many uses of a native gate make a CZ, or with `swap` a CZ and a SWAP."""
    return sum(matrix is None for _, matrix in _template(gate, swap))


@functools.cache
def _template(gate: cirq.Gate, swap: bool) -> _Template:
    """Lists CZ, or SWAP · CZ, as one-qubit matrices and uses (None) of a symmetric native gate."""
    return tuple(
        (
            tuple((_A, _B).index(q) for q in op.qubits),
            cirq.unitary(op) if len(op.qubits) == 1 else None,
        )
        for op in cirq.flatten_to_ops(_identity(gate, swap))
        if op.qubits
    )


def _identity(gate: cirq.Gate, swap: bool) -> cirq.OP_TREE:
    """Writes CZ, or SWAP · CZ, exactly: a numerical decomposition leaves stray amplitudes."""
    native, hadamards = gate.on(_A, _B), cirq.H.on_each(_A, _B)
    if gate == cirq.CZ:
        return [hadamards, native, hadamards, native, hadamards] if swap else native
    phase = cirq.S**-1 if gate == cirq.SQRT_ISWAP_INV else cirq.S
    # SWAP · CZ is iSWAP but for these phases.
    unphase = (phase**-1).on_each(_A, _B)
    if gate == cirq_google.SYC:
        wanted = (cirq.ISWAP if swap else cirq.CZ).on(_A, _B)
        return [cirq_google.known_2q_op_to_sycamore_operations(wanted) or [], unphase * swap]
    if swap:
        return [native, native, unphase]
    return [hadamards, native, cirq.X(_A), native, cirq.X(_A), hadamards, phase.on_each(_A, _B)]
