"""Writes a circuit in a processor's native gates, merging the one-qubit gates between them."""

import functools

import cirq
import cirq_google
import numpy as np

from qbj.compilers.one_qubit import NEGLIGIBLE, phased_xz
from qbj.devices.processors import Processor

_A, _B = cirq.LineQubit.range(2)
_HADAMARD = cirq.unitary(cirq.H)
_IDENTITY = np.eye(2)

Template = tuple[tuple[tuple[int, ...], np.ndarray | None], ...]


class NativeWriter:
    """Collects operations as `PhasedXZ` gates and each coupler's own two-qubit gate.

    Args:
        processor: The processor.
        carries_phases: Whether a Z rotation may pass a native CZ, to merge with a later gate.
    """

    def __init__(self, processor: Processor, *, carries_phases: bool = True) -> None:
        self._processor = processor
        self._carries_phases = carries_phases
        self._operations: list[cirq.Operation] = []
        self._pending: dict[cirq.Qid, np.ndarray] = {}

    def one_qubit(self, qubit: cirq.Qid, matrix: np.ndarray) -> None:
        """Adds a one-qubit unitary, which merges with its neighbours."""
        self._pending[qubit] = matrix @ self._pending.get(qubit, _IDENTITY)

    def keep(self, op: cirq.Operation) -> None:
        """Adds a native operation as it is; nothing is merged into it or moved across it."""
        for qubit in op.qubits:
            self._flush(qubit, keep_phase=False)
        self._operations.append(op)

    def cz(self, a: cirq.Qid, b: cirq.Qid, swap: bool = False) -> None:
        """Adds a CZ, and with `swap` a SWAP as well: the pair costs no more than the SWAP alone."""
        coupler = self._processor.coupler(a, b)
        gate = coupler.swap_gate if swap else coupler.gate
        pair = a, b
        for where, matrix in cz_template(gate, swap):
            if matrix is not None:
                self.one_qubit(pair[where[0]], matrix)
                continue
            for qubit in pair:
                self._flush(qubit, keep_phase=self._carries_phases and gate == cirq.CZ)
            self._operations.append(gate.on(*pair))

    def cnot(self, control: cirq.Qid, target: cirq.Qid) -> None:
        self.one_qubit(target, _HADAMARD)
        self.cz(control, target)
        self.one_qubit(target, _HADAMARD)

    def finish(self, measured: bool = False) -> list[cirq.Operation]:
        """Returns the operations. Just before a measurement, Z rotations are dropped."""
        for qubit in sorted(self._pending):
            self._flush(qubit, keep_phase=measured)
        return self._operations

    def _flush(self, qubit: cirq.Qid, keep_phase: bool) -> None:
        """Emits a qubit's pending gate. With `keep_phase`, a Z rotation stays pending."""
        matrix = self._pending.get(qubit, _IDENTITY)
        is_diagonal = abs(matrix[0, 1]) < NEGLIGIBLE
        if is_diagonal and (keep_phase or abs(matrix[0, 0] - matrix[1, 1]) < NEGLIGIBLE):
            return
        self._operations.append(phased_xz(matrix).on(qubit))
        del self._pending[qubit]


@functools.cache
def cz_template(gate: cirq.Gate, swap: bool) -> Template:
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
    native = gate.on(_A, _B)
    hadamards = cirq.H.on_each(_A, _B)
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
