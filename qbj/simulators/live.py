"""Evolves the density matrix of the live qubits alone.

A qubit enters at its first channel, and is measured or traced out at its last. The state is real:
each live qubit has an axis for the means of I, X, Y and Z.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Hashable, Sequence

import cirq
import numpy as np

from qbj.simulators import backend
from qbj.simulators.channels import Channel
from qbj.simulators.transfer import TransferMatrices, factored, trimmed_backwards

# Each Pauli's mean, from the entries of a density matrix.
_TO_PAULIS = np.array([[1, 0, 0, 1], [0, 1, 1, 0], [0, 1j, -1j, 0], [1, 0, 0, -1]])

_ZERO = np.array([[1.0], [0.0], [0.0], [1.0]])
_KEEP = np.eye(4)
_MEASURE = np.array([[0.5, 0, 0, 0.5], [0.5, 0, 0, -0.5]])
_TRACE = np.array([[1.0, 0, 0, 0]])

# Several states of the head share a pass while together they stay in the processor's cache.
_BATCH_ENTRIES = 2**17

# From this size on, a state is held in single precision, and qsim is quicker than NumPy.
_LARGE_STATE = 2**18
# Handing a state to qsim and back costs about as much as it saves on a channel.
_MIN_QSIM_STEPS = 2
# qsim takes matrices on up to six wires, and a live qubit is two wires.
_MAX_QSIM_QUBITS = 3

# The axis that counts the head's states, or a transfer matrix's bond.
_ROWS = "rows"


@dataclasses.dataclass(frozen=True)
class Passage:
    """A channel, with its entering and leaving qubits built in.

    An axis is named by its qubit while that is alive, and then by the place of its bit.

    Attributes:
        takes: The axes that the matrix acts on.
        gives: The axes that it leaves in their place.
        shape: The lengths of those.
    """

    matrix: np.ndarray
    takes: list[Hashable]
    gives: list[Hashable]
    shape: list[int]

    @property
    def suits_qsim(self) -> bool:
        """Whether it is narrow, and no qubit enters or leaves."""
        return self.takes == self.gives and 0 < len(self.takes) <= _MAX_QSIM_QUBITS


@functools.cache
def to_paulis(qubits: int) -> np.ndarray:
    """Returns the matrix that gives each Pauli string's mean from a flat density matrix."""
    return functools.reduce(np.kron, [_TO_PAULIS] * qubits, np.ones((1, 1)))


def passages(
    channels: Sequence[Channel], head: Sequence[cirq.Qid], measured: Sequence[cirq.Qid]
) -> list[Passage]:
    """Prepares channels that are in the order in which they will run."""
    places = {qubit: place for place, qubit in enumerate(measured)}
    last = {qubit: channel for channel in channels for qubit in channel.qubits}
    entered = set(head)
    found = []
    for channel in channels:
        qubits = channel.qubits
        are_alive = tuple(qubit in entered for qubit in qubits)
        lengths = tuple(4 if last[q] is not channel else 2 if q in places else 1 for q in qubits)
        kept = [(q, length) for q, length in zip(qubits, lengths, strict=True) if length > 1]
        found.append(
            Passage(
                matrix=(_exit(lengths) @ channel.matrix @ _entrance(are_alive)).real.copy(),
                takes=[qubit for qubit in qubits if qubit in entered],
                gives=[qubit if length == 4 else places[qubit] for qubit, length in kept],
                shape=[length for _, length in kept],
            )
        )
        entered.update(qubits)
    return found


@functools.lru_cache(maxsize=32)
def _entrance(are_alive: tuple[bool, ...]) -> np.ndarray:
    from_paulis = _TO_PAULIS.conj().T / 2
    return functools.reduce(np.kron, [from_paulis @ (_KEEP if a else _ZERO) for a in are_alive])


@functools.lru_cache(maxsize=32)
def _exit(lengths: tuple[int, ...]) -> np.ndarray:
    by_length = {len(matrix): matrix for matrix in (_KEEP, _MEASURE, _TRACE)}
    return functools.reduce(np.kron, [by_length[length] @ _TO_PAULIS for length in lengths])


class _State:
    """A tensor with named axes."""

    def __init__(self, rows: np.ndarray, qubits: Sequence[Hashable]) -> None:
        self.tensor = rows.T.reshape(*(4,) * len(qubits), len(rows))
        self.axes: list[Hashable] = [*qubits, _ROWS]

    def as_matrix(self, first: Sequence[Hashable]) -> np.ndarray:
        """Puts some axes first, and returns the tensor with those as rows."""
        names = [*first, *(axis for axis in self.axes if axis not in first)]
        self.tensor = self.tensor.transpose([self.axes.index(name) for name in names])
        self.axes = names
        return self.tensor.reshape(math.prod(self.tensor.shape[: len(first)]), -1)

    def replace(
        self, count: int, matrix: np.ndarray, axes: Sequence[Hashable], shape: Sequence[int]
    ) -> None:
        """Becomes a matrix whose rows are new axes, in place of the first `count`."""
        self.tensor = matrix.reshape((*shape, *self.tensor.shape[count:]))
        self.axes = [*axes, *self.axes[count:]]

    def apply(self, passage: Passage) -> None:
        matrix = passage.matrix.astype(self.tensor.dtype, copy=False)
        product = matrix @ self.as_matrix(passage.takes)
        self.replace(len(passage.takes), product, passage.gives, passage.shape)

    def apply_on_qsim(self, steps: Sequence[Passage]) -> None:
        """Runs one row or two as one complex vector. The matrices are real, so they stay apart."""
        rows = self.as_matrix([axis for axis in self.axes if axis != _ROWS])
        pair = np.ascontiguousarray(rows).view(np.complex64) if rows.shape[1] == 2 else rows
        wires = cirq.LineQubit.range(len(rows).bit_length() - 1)
        unused = iter(wires)
        own = {
            axis: list(itertools.islice(unused, length // 2))
            for axis, length in zip(self.axes[:-1], self.tensor.shape, strict=False)
        }
        gates = [
            cirq.MatrixGate(step.matrix, unitary_check=False).on(
                *(wire for axis in step.takes for wire in own[axis])
            )
            for step in steps
        ]
        vector = backend.evolved(pair.astype(np.complex64, copy=False).ravel(), gates, wires)
        parts = vector.view(np.float32).reshape(-1, 2)
        self.tensor = parts[:, : rows.shape[1]].reshape(self.tensor.shape)


def listed(steps: Sequence[Passage], head: Sequence[cirq.Qid], peak: int) -> np.ndarray:
    """Returns what each of the head's Pauli means adds to the chance of each bit string.

    Args:
        steps: The passages.
        head: The qubits that are alive at the start.
        peak: The most entries that one state will have.
    """
    is_large = peak >= _LARGE_STATE
    basis = np.eye(4 ** len(head), dtype=np.float32 if is_large else np.float64)
    batch = 2 if is_large else max(1, _BATCH_ENTRIES // peak)
    parts = []
    for start in range(0, len(basis), batch):
        rows = basis[start : start + batch]
        state = _State(rows, head)
        for suits_qsim, group in itertools.groupby(steps, lambda step: step.suits_qsim):
            stretch = list(group)
            pays = state.tensor.size >= _LARGE_STATE and len(stretch) >= _MIN_QSIM_STEPS
            if is_large and suits_qsim and pays and backend.has_qsim():
                state.apply_on_qsim(stretch)
            else:
                for step in stretch:
                    state.apply(step)
        bits = range(len(state.axes) - 1)
        parts.append(state.as_matrix([_ROWS, *bits]).reshape(len(rows), -1))
    return np.concatenate(parts, dtype=float)


def transfer_matrices(steps: Sequence[Passage], head: Sequence[cirq.Qid]) -> TransferMatrices:
    """Returns the same as `listed` does, as a product of one matrix for each bit."""
    # The rows are a basis of the states that the bits so far can leave behind.
    state = _State(np.eye(4 ** len(head)), head)
    order, factors = [], []
    for step in steps:
        state.apply(step)
        for bit in (axis for axis in step.gives if isinstance(axis, int)):
            factor, basis = factored(state.as_matrix([bit, _ROWS]))
            state.replace(2, basis, [_ROWS], [len(basis)])
            order.append(bit)
            factors.append(factor.reshape(2, -1, len(basis)))
    factors[-1] = factors[-1] @ state.as_matrix([_ROWS])
    return TransferMatrices(tuple(order), tuple(trimmed_backwards(factors)))
