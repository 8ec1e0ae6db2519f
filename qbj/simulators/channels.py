"""Noisy operations as matrices that act on a density matrix, fused into few channels.

A density matrix of n qubits is a vector of 2n: each qubit's row bit, then its column bit.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence

import cirq
import numpy as np

from qbj.circuits.dynamic import unrolled
from qbj.simulators import measurements, noise_models
from qbj.support.errors import InputError, shown

_IDENTITY = np.eye(4)

# A channel on k qubits has 16ᵏ entries. A gate on more qubits than the first limit is decomposed
# if it can be, and one on more than the second (16 MiB) is refused if it cannot.
_MAX_WHOLE_QUBITS = 4
_MAX_CHANNEL_QUBITS = 5

_MATRIX_PROTOCOLS = ("_unitary_", "_kraus_", "_mixture_")


@dataclasses.dataclass
class Channel:
    """A channel on a few qubits, as a 4ᵏ × 4ᵏ matrix."""

    qubits: tuple[cirq.Qid, ...]
    matrix: np.ndarray

    def followed_by(self, matrix: np.ndarray, qubits: Sequence[cirq.Qid]) -> np.ndarray:
        """Returns the matrix of this channel and then `matrix` on some of its qubits."""
        if qubits == self.qubits:
            return matrix @ self.matrix
        axes = [self.qubits.index(qubit) for qubit in qubits]
        if len(axes) == 1:
            return (matrix @ self.matrix.reshape(4 ** axes[0], 4, -1)).reshape(self.matrix.shape)
        tensor = self.matrix.reshape(*(4,) * len(self.qubits), -1)
        return apply(matrix, tensor, axes).reshape(self.matrix.shape)

    def kraus(self) -> list[np.ndarray]:
        """Returns Kraus operators for the channel, likeliest first."""
        count = len(self.qubits)
        axes = [*range(0, 4 * count, 2), *range(1, 4 * count, 2)]
        choi = self.matrix.reshape((2,) * 4 * count).transpose(axes).reshape(self.matrix.shape)
        weights, vectors = np.linalg.eigh(choi)
        pairs = zip(weights[::-1], vectors.T[::-1], strict=True)
        return [np.sqrt(w) * vector.reshape(2**count, -1) for w, vector in pairs if w > 1e-12]


def noisy_operations(
    circuit: cirq.AbstractCircuit, noise: cirq.NOISE_MODEL_LIKE
) -> tuple[list[cirq.Operation], tuple[cirq.Qid, ...]]:
    """Adds noise to a circuit with terminal measurements. It may hold symbols.

    Returns:
        All that bears on the measurements, with invert masks and confusion maps as the last
        operations; and the qubits that then hold the reported bits, in the order measured. The
        operations may touch other qubits too. A measured qubit that is measured again, or that
        passes noise on to a later measurement, is stood in for by a copy.
    """
    model = noise_models.as_noise_model(noise)
    clean = noise_models.with_safe_keys(unrolled(circuit), model)
    terminal = measurements.terminal_measurements(clean)
    noisy = noise_models.with_noise(clean, model)
    return measurements.defer(list(measurements.plain_operations(noisy)), terminal)


def other_qubits(
    parts: Iterable[Channel | cirq.Operation], measured: Sequence[cirq.Qid]
) -> list[cirq.Qid]:
    """Returns the qubits that are acted on but not measured."""
    return sorted({qubit for part in parts for qubit in part.qubits}.difference(measured))


def superoperator(op: cirq.Operation) -> np.ndarray:
    """Returns Σ K ⊗ K̄ over an operation's Kraus operators."""
    if type(op.gate) is cirq.DepolarizingChannel:
        return _depolarizing(op.gate.p, len(op.qubits))
    kraus = cirq.kraus(op.gate or op, None)
    if kraus is None:
        raise InputError(f"{shown(op)} has no Kraus operators, so it cannot be simulated.")
    count = len(op.qubits)
    stack = np.array(kraus, dtype=complex)
    product = np.einsum("kab,kcd->abcd", stack, stack.conj()).reshape((2,) * 4 * count)
    axes = [axis + half for axis in range(2 * count) for half in (0, 2 * count)]
    return product.transpose(axes).reshape(4**count, 4**count)


def _depolarizing(p: float, count: int) -> np.ndarray:
    """Mixes in the fully mixed state; Cirq takes longer to list the Paulis than qsim to run."""
    mixed = p / (1 - 4.0**-count)
    identity = _flat_identity(count)
    return (1 - mixed) * np.eye(4**count) + mixed * np.outer(identity, identity) / 2**count


@functools.cache
def _flat_identity(count: int) -> np.ndarray:
    return functools.reduce(np.kron, [np.array([1, 0, 0, 1], dtype=complex)] * count)


def fuse(operations: Iterable[cirq.Operation]) -> list[Channel]:
    """Multiplies neighbouring operations on the same qubits together."""
    channels: list[Channel] = []
    last: dict[cirq.Qid, Channel] = {}
    pending: dict[cirq.Qid, np.ndarray] = {}
    # A noise model may use one operation in every moment. Keeping it here keeps its id unique.
    known: dict[int, tuple[cirq.Operation, np.ndarray]] = {}
    for op in _narrow(operations):
        if id(op) not in known:
            known[id(op)] = op, superoperator(op)
        _, matrix = known[id(op)]
        if len(op.qubits) == 1:
            pending[op.qubits[0]] = matrix @ pending.get(op.qubits[0], _IDENTITY)
        elif op.qubits:
            channel = last.get(op.qubits[0])
            continues = all(last.get(qubit) is channel for qubit in op.qubits)
            if channel is None or not continues or len(channel.qubits) != len(op.qubits):
                channel = Channel(op.qubits, np.eye(len(matrix), dtype=complex))
                channels.append(channel)
                last.update(dict.fromkeys(op.qubits, channel))
            for qubit in op.qubits:
                if qubit in pending:
                    channel.matrix = channel.followed_by(pending.pop(qubit), (qubit,))
            channel.matrix = channel.followed_by(matrix, op.qubits)
    for qubit, matrix in pending.items():
        if qubit in last:
            last[qubit].matrix = last[qubit].followed_by(matrix, (qubit,))
        else:
            channels.append(Channel((qubit,), matrix))
    return channels


def _narrow(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Decomposes the gates that are too wide for one matrix, and those made of channels."""
    for op in operations:
        is_wide = len(op.qubits) > _MAX_WHOLE_QUBITS
        is_composite = op.gate is None or not _has_kraus(op.gate)
        parts = cirq.decompose_once(op, None) if is_wide or is_composite else None
        if parts is not None:
            yield from _narrow(parts)
        elif len(op.qubits) <= _MAX_CHANNEL_QUBITS:
            yield op
        else:
            raise InputError(
                f"{shown(op)} acts on {len(op.qubits)} qubits and has no decomposition. Write it "
                f"as gates or channels on at most {_MAX_CHANNEL_QUBITS} qubits."
            )


def _has_kraus(gate: cirq.Gate) -> bool:
    """Whether a gate has Kraus operators. Asking Cirq is slow, so it is asked last."""
    return any(hasattr(gate, name) for name in _MATRIX_PROTOCOLS) or cirq.has_unitary(gate)


def apply(matrix: np.ndarray, tensor: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    """Applies a matrix to the given axes of a tensor, one axis for each of its qubits."""
    count = len(axes)
    shape = [tensor.shape[axis] for axis in axes]
    result = np.tensordot(matrix.reshape(shape * 2), tensor, (range(count, 2 * count), axes))
    return np.moveaxis(result, range(count), axes)
