"""Noisy operations as matrices that act on a density matrix, fused into few blocks.

A density matrix of n qubits is a vector of 2n: each qubit's row bit, then its column bit.
"""

import dataclasses
import functools
from collections.abc import Iterable, Sequence

import cirq
import numpy as np

from qbj.support.errors import InputError, shown

_IDENTITY = np.eye(4)


@dataclasses.dataclass
class Block:
    """A channel on a few qubits, as a 4ᵏ × 4ᵏ matrix."""

    qubits: tuple[cirq.Qid, ...]
    matrix: np.ndarray

    def kraus(self) -> list[np.ndarray]:
        """Returns Kraus operators for the channel, likeliest first."""
        count = len(self.qubits)
        axes = [*range(0, 4 * count, 2), *range(1, 4 * count, 2)]
        choi = self.matrix.reshape((2,) * 4 * count).transpose(axes).reshape(self.matrix.shape)
        weights, vectors = np.linalg.eigh(choi)
        pairs = zip(weights[::-1], vectors.T[::-1], strict=True)
        return [np.sqrt(w) * vector.reshape(2**count, -1) for w, vector in pairs if w > 1e-12]


def noisy_operations(
    circuit: cirq.Circuit, noise: cirq.NoiseModel
) -> tuple[list[cirq.Operation], tuple[cirq.Qid, ...]]:
    """Returns all that happens before a circuit's final measurement, and the measured qubits."""
    operations: list[cirq.Operation] = []
    for op in circuit.with_noise(noise).all_operations():
        if isinstance(op.gate, cirq.MeasurementGate):
            if op.gate.confusion_map or any(op.gate.invert_mask):
                raise InputError(
                    "The noise model changes the measurement gate, which cannot be simulated here. "
                    "Add readout error as a channel before the measurement."
                )
            return operations, op.qubits
        operations.append(op)
    raise ValueError("The circuit has no measurement.")


def superoperator(op: cirq.Operation) -> np.ndarray:
    """Returns Σ K ⊗ K̄ over an operation's Kraus operators."""
    if type(op.gate) is cirq.DepolarizingChannel:
        return _depolarizing(op.gate.p, len(op.qubits))
    kraus = cirq.kraus(op.gate or op, None)
    if kraus is None:
        raise InputError(f"The noise model added {shown(op)}, which has no Kraus operators.")
    count, stack = len(op.qubits), np.array(kraus, dtype=complex)
    product = np.einsum("kab,kcd->abcd", stack, stack.conj()).reshape((2,) * 4 * count)
    axes = [axis + half for axis in range(2 * count) for half in (0, 2 * count)]
    return product.transpose(axes).reshape(4**count, 4**count)


def _depolarizing(p: float, count: int) -> np.ndarray:
    """Mixes in the fully mixed state; Cirq takes longer to list the Paulis than qsim to run."""
    mixed = p / (1 - 4.0**-count)
    identity = functools.reduce(np.kron, [np.array([1, 0, 0, 1], dtype=complex)] * count)
    return (1 - mixed) * np.eye(4**count) + mixed * np.outer(identity, identity) / 2**count


def fuse(operations: Iterable[cirq.Operation]) -> list[Block]:
    """Multiplies neighbouring operations on the same qubits together."""
    blocks: list[Block] = []
    last: dict[cirq.Qid, Block] = {}
    pending: dict[cirq.Qid, np.ndarray] = {}
    for op in operations:
        matrix = superoperator(op)
        if len(op.qubits) == 1:
            pending[op.qubits[0]] = matrix @ pending.get(op.qubits[0], _IDENTITY)
        elif op.qubits:
            block = last.get(op.qubits[0])
            continues = all(last.get(qubit) is block for qubit in op.qubits)
            if block is None or not continues or len(block.qubits) != len(op.qubits):
                block = Block(op.qubits, np.eye(len(matrix), dtype=complex))
                blocks.append(block)
                last.update(dict.fromkeys(op.qubits, block))
            for qubit in op.qubits:
                if qubit in pending:
                    _follow(block, pending.pop(qubit), (qubit,))
            _follow(block, matrix, op.qubits)
    for qubit, matrix in pending.items():
        if qubit in last:
            _follow(last[qubit], matrix, (qubit,))
        else:
            blocks.append(Block((qubit,), matrix))
    return blocks


def apply(matrix: np.ndarray, tensor: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    """Applies a block's matrix to the given axes, each of size 4, of a tensor."""
    count = len(axes)
    result = np.tensordot(matrix.reshape((4,) * 2 * count), tensor, (range(count, 2 * count), axes))
    return np.moveaxis(result, range(count), axes)


def _follow(block: Block, matrix: np.ndarray, qubits: Sequence[cirq.Qid]) -> None:
    """Makes `block` end with `matrix` on some of its qubits."""
    if qubits == block.qubits:
        block.matrix = matrix @ block.matrix
        return
    tensor = block.matrix.reshape(*(4,) * len(block.qubits), -1)
    axes = [block.qubits.index(qubit) for qubit in qubits]
    block.matrix = apply(matrix, tensor, axes).reshape(block.matrix.shape)
