"""Exact noisy probabilities: qsim evolves the density matrix as a state of twice the qubits."""

from collections.abc import Sequence
from typing import cast

import cirq
import numpy as np

from qbj.simulators import backend
from qbj.simulators.channels import Channel, apply, fuse, noisy_operations, other_qubits
from qbj.simulators.measurements import Confusion
from qbj.support.errors import InputError

MAX_DENSITY_QUBITS = 12
"""Each qubit more takes four times the time and memory."""

# Below this size NumPy is done before qsim has read the circuit.
_MIN_QSIM_QUBITS = 6
# qsim takes matrices on up to six wires, and a qubit is two wires.
_MAX_QSIM_CHANNEL = 3


def noisy_distribution(circuit: cirq.AbstractCircuit, noise: cirq.NOISE_MODEL_LIKE) -> np.ndarray:
    """Returns the distribution of a resolved circuit's measurements, readout error included."""
    if len(circuit.all_qubits()) > MAX_DENSITY_QUBITS:
        # Adding noise to a large circuit is slow, so first see whether it fits without.
        _check_width(*noisy_operations(circuit, cirq.NO_NOISE))
    operations, measured = noisy_operations(circuit, noise)
    _check_width(operations, measured)
    # Confusion matrices come last. As channels, wide ones would be far too large.
    confusions = [op for op in operations if isinstance(op.gate, Confusion)]
    channels = fuse(operations[: len(operations) - len(confusions)])
    values = diagonal(channels, measured).real.reshape((2,) * len(measured))
    for op in confusions:
        axes = [measured.index(qubit) for qubit in op.qubits]
        values = apply(cast(Confusion, op.gate).matrix.T, values, axes)
    return as_distribution(values.ravel())


def _check_width(operations: Sequence[cirq.Operation], measured: Sequence[cirq.Qid]) -> None:
    count = len(measured) + len(other_qubits(operations, measured))
    if count > MAX_DENSITY_QUBITS:
        raise InputError(
            f"Too many qubits for exact noise: {count} bear on the measurements, and the limit is "
            f"{MAX_DENSITY_QUBITS}. Sample trajectories with qsimcirq.QSimSimulator instead."
        )


def as_distribution(values: np.ndarray) -> np.ndarray:
    """Clears the slightly negative values that single precision leaves, along the last axis."""
    clipped = np.maximum(values, 0.0)
    return clipped / clipped.sum(axis=-1, keepdims=True)


def diagonal(channels: Sequence[Channel], measured: Sequence[cirq.Qid]) -> np.ndarray:
    """Applies channels to |0…0⟩⟨0…0|, and traces out the qubits that are not measured.

    Returns:
        The complex diagonal, big-endian in `measured`, divided by the trace.
    """
    qubits = [*measured, *other_qubits(channels, measured)]
    count = len(qubits)
    fits_qsim = all(len(channel.qubits) <= _MAX_QSIM_CHANNEL for channel in channels)
    if count >= _MIN_QSIM_QUBITS and fits_qsim and backend.has_qsim():
        state = _evolve_on_qsim(channels, qubits)
    else:
        backend.require_memory(2 * count + 1)  # Double precision takes twice the room.
        state = np.zeros((4,) * count, dtype=complex)
        state.flat[0] = 1
        for channel in channels:
            state = apply(channel.matrix, state, [qubits.index(qubit) for qubit in channel.qubits])
    values = state.reshape((4,) * count)[(slice(0, 4, 3),) * count].astype(complex)
    values = values.reshape(2 ** len(measured), -1).sum(axis=1)
    return values / values.sum()


def _evolve_on_qsim(channels: Sequence[Channel], qubits: Sequence[cirq.Qid]) -> np.ndarray:
    wires = cirq.LineQubit.range(2 * len(qubits))
    halves = {qubit: wires[2 * index : 2 * index + 2] for index, qubit in enumerate(qubits)}
    circuit = cirq.Circuit(
        cirq.MatrixGate(channel.matrix, unitary_check=False).on(
            *(wire for qubit in channel.qubits for wire in halves[qubit])
        )
        for channel in channels
    )
    return backend.final_state(circuit, wires)
