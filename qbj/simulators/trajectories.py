"""Noisy shots by quantum trajectories, for circuits too large for a density matrix."""

import cirq

from qbj.circuits.bits import bit_counts
from qbj.circuits.measurements import KEY
from qbj.simulators import backend
from qbj.simulators.channels import fuse, noisy_operations, other_qubits


def trajectory_counts(
    circuit: cirq.Circuit, noise: cirq.NoiseModel, shots: int, seed: int
) -> dict[str, int]:
    """Counts the bit strings of a resolved circuit's measurements under noise."""
    operations, measured = noisy_operations(circuit, noise)
    # Fusing first leaves one channel for each two-qubit gate, not one for each qubit and moment.
    channels = fuse(operations)
    backend.require_memory(len(measured) + len(other_qubits(channels, measured)))
    fused = cirq.Circuit(
        (cirq.KrausChannel(channel.kraus()).on(*channel.qubits) for channel in channels),
        cirq.Moment(cirq.measure(*measured, key=KEY)),
    )
    return bit_counts(backend.simulator(seed).run(fused, repetitions=shots))
