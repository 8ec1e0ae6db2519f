"""Tells whether a circuit is thin enough for exact noise."""

import cirq

from qbj.simulators import density
from qbj.simulators.channels import fuse, noisy_operations
from qbj.simulators.head import split_head
from qbj.simulators.schedules import MAX_LIVE_QUBITS

# An angle that is special to no gate.
_ANY_VALUE = 0.7


def is_within_reach(circuit: cirq.AbstractCircuit, noise: cirq.NoiseModel = cirq.NO_NOISE) -> bool:
    """Whether `noisy_response` can take a circuit. Nothing is simulated.

    Args:
        circuit: The circuit. It may hold symbols.
        noise: Needed only if the model may tie together qubits that no gate does.
    """
    if len(circuit.all_qubits()) <= MAX_LIVE_QUBITS:
        return True
    operations, measured = noisy_operations(circuit, cirq.NO_NOISE)
    split = split_head(operations)
    if split and not density.fits(fuse(split.rest), split.qubits, measured):
        return False
    if split and noise is cirq.NO_NOISE:
        return True
    point = dict.fromkeys(cirq.parameter_names(circuit), _ANY_VALUE)
    operations, measured = noisy_operations(cirq.resolve_parameters(circuit, point), noise)
    return density.fits(fuse(operations), split.qubits if split else (), measured)
