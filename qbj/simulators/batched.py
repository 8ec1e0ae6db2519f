"""A small noisy circuit with symbolic one-qubit gates anywhere, at many points at once."""

import functools
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.gates.symbolic import exponents_of, phased_xz_unitaries
from qbj.simulators.channels import apply, fuse, other_qubits
from qbj.simulators.distributions import as_distribution
from qbj.support.angles import chunks
from qbj.support.points import Parameters, count_points, take

# Past this, evolving a density matrix in NumPy costs more than adding the noise anew for qsim.
_MAX_QUBITS = 7
# The entries of all the density matrices that are evolved together: 4 MB, which stays in cache.
_ENTRIES_AT_ONCE = 4**9


def can_batch(operations: Sequence[cirq.Operation], measured: Sequence[cirq.Qid]) -> bool:
    symbolic = list(filter(cirq.is_parameterized, operations))
    qubits = len(measured) + len(other_qubits(operations, measured))
    return (
        bool(symbolic) and qubits <= _MAX_QUBITS and all(exponents_of(op.gate) for op in symbolic)
    )


class BatchedCircuit:
    """Evolves a density matrix for each point. Takes what `noisy_operations` returns."""

    def __init__(self, operations: Sequence[cirq.Operation], measured: Sequence[cirq.Qid]) -> None:
        self._qubits = [*measured, *other_qubits(operations, measured)]
        self._width = len(measured)
        # Each symbolic gate stands between two stretches of fixed ones.
        stretches: list[list[cirq.Operation]] = [[]]
        symbolic = []
        for op in operations:
            if cirq.is_parameterized(op):
                symbolic.append(op)
                stretches.append([])
            else:
                stretches[-1].append(op)
        self._fixed = [fuse(stretch) for stretch in stretches]
        self._gates = tuple(filter(None, (exponents_of(op.gate) for op in symbolic)))
        self._targets = [self._qubits.index(op.qubits[0]) for op in symbolic]

    def probabilities(self, parameters: Parameters) -> np.ndarray:
        """Returns the chance of every string, shape (points, strings)."""
        parts = chunks(count_points(parameters), _ENTRIES_AT_ONCE // 4 ** len(self._qubits))
        return np.concatenate([self._evolved(take(parameters, rows)) for rows in parts])

    def _evolved(self, parameters: Parameters) -> np.ndarray:
        states = self._start
        unitaries = phased_xz_unitaries(self._gates, parameters)
        for index, (target, unitary) in enumerate(zip(self._targets, unitaries, strict=True), 1):
            doubled = np.einsum("pab,pcd->pbdac", unitary, unitary.conj()).reshape(-1, 4, 4)
            moved = np.moveaxis(states, target + 1, -1)
            turned = (moved.reshape(len(moved), -1, 4) @ doubled).reshape(-1, *moved.shape[1:])
            states = self._after(index, np.moveaxis(turned, -1, target + 1))
        diagonals = states[:, *(slice(0, 4, 3),) * len(self._qubits)].real
        return as_distribution(diagonals.reshape(len(states), 2**self._width, -1).sum(axis=2))

    @functools.cached_property
    def _start(self) -> np.ndarray:
        """The state before the first symbolic gate, which is the same at every point."""
        state = np.zeros((1, *(4,) * len(self._qubits)), dtype=complex)
        state.flat[0] = 1
        return self._after(0, state)

    def _after(self, stretch: int, states: np.ndarray) -> np.ndarray:
        for channel in self._fixed[stretch]:
            axes = [self._qubits.index(qubit) + 1 for qubit in channel.qubits]
            states = apply(channel.matrix, states, axes)
        return states
