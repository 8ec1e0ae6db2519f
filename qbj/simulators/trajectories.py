"""Noisy shots by quantum trajectories, for circuits too large for a density matrix."""

import cirq

from qbj.gates.measurement import KEY, bit_counts
from qbj.simulators import backend
from qbj.simulators.channels import fuse, noisy_operations


def trajectory_counts(
    circuit: cirq.Circuit, noise: cirq.NoiseModel, shots: int, seed: int
) -> dict[str, int]:
    """Counts the bit strings of a resolved circuit's final measurement under noise."""
    operations, qubits = noisy_operations(circuit, noise)
    backend.require_memory(len(qubits))
    # Fusing first leaves one channel for each two-qubit gate, not one for each qubit and moment.
    channels = [cirq.KrausChannel(block.kraus()).on(*block.qubits) for block in fuse(operations)]
    fused = cirq.Circuit(channels, cirq.Moment(cirq.measure(*qubits, key=KEY)))
    return bit_counts(backend.simulator(seed).run(fused, repetitions=shots))
