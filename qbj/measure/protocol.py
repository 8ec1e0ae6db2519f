"""Runs the two strategy qubits on Cirq's own simulator, as a check on the matrix algebra."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.circuits.protocol import QUBITS, blackjack_circuit


def simulated_bits(
    gamma: float,
    theta: float,
    moves: Sequence[np.ndarray],
    channels: Sequence[cirq.Gate | None] = (None, None),
) -> np.ndarray:
    """Returns the chances of the bits 00, 01, 10 and 11 after the player's and dealer's moves."""
    simulator = cirq.DensityMatrixSimulator(dtype=np.complex128, split_untangled_states=False)
    result = simulator.simulate(
        blackjack_circuit(gamma, theta, moves, channels), qubit_order=QUBITS
    )
    return result.final_density_matrix.diagonal().real
