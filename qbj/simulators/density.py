"""Exact noisy probabilities: qsim evolves the density matrix as a state of twice the qubits."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.simulators import backend
from qbj.simulators.channels import Block, apply, fuse, noisy_operations

MAX_DENSITY_QUBITS = 12

# Below this size NumPy is done before qsim has read the circuit.
_MIN_QSIM_QUBITS = 6
_MAX_QSIM_BLOCK = 3


def noisy_distribution(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> np.ndarray:
    """Returns the distribution of a resolved circuit's measurement, readout error included."""
    operations, qubits = noisy_operations(circuit, noise)
    return as_distribution(diagonal(fuse(operations), qubits).real)


def as_distribution(values: np.ndarray) -> np.ndarray:
    """Clears the slightly negative values that single precision leaves, along the last axis."""
    clipped = np.maximum(values, 0.0)
    return clipped / clipped.sum(axis=-1, keepdims=True)


def diagonal(blocks: Sequence[Block], qubits: Sequence[cirq.Qid]) -> np.ndarray:
    """Applies blocks to |0…0⟩⟨0…0|, and returns the diagonal divided by the trace."""
    count = len(qubits)
    backend.require_memory(2 * count)
    fits_qsim = all(len(block.qubits) <= _MAX_QSIM_BLOCK for block in blocks)
    if count >= _MIN_QSIM_QUBITS and fits_qsim and backend.has_qsim():
        state = _evolve_on_qsim(blocks, qubits)
    else:
        state = np.zeros((4,) * count, dtype=complex)
        state.flat[0] = 1
        for block in blocks:
            state = apply(block.matrix, state, [qubits.index(qubit) for qubit in block.qubits])
    values = state.reshape((4,) * count)[(slice(0, 4, 3),) * count].astype(complex).ravel()
    return values / values.sum()


def _evolve_on_qsim(blocks: Sequence[Block], qubits: Sequence[cirq.Qid]) -> np.ndarray:
    wires = cirq.LineQubit.range(2 * len(qubits))
    halves = {qubit: wires[2 * index : 2 * index + 2] for index, qubit in enumerate(qubits)}
    circuit = cirq.Circuit(
        cirq.MatrixGate(block.matrix, unitary_check=False).on(
            *(wire for qubit in block.qubits for wire in halves[qubit])
        )
        for block in blocks
    )
    return backend.final_state(circuit, wires)
