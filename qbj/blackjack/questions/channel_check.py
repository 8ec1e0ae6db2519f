"""Runs the two strategy qubits on Cirq's own simulator, as a check on the matrix algebra."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.blackjack.exact.policy import Play, replayed
from qbj.blackjack.gates.ewl import DEALER, entangle
from qbj.games.protocol import QUBITS, protocol_circuit
from qbj.theory.moves import NAMED_MOVES


def simulated_bits(
    gamma: float,
    theta: float,
    moves: Sequence[np.ndarray],
    channels: Sequence[cirq.Gate | None] = (None, None),
) -> np.ndarray:
    """Returns the chances of the bits 00, 01, 10 and 11 after the player's and dealer's moves."""
    simulator = cirq.DensityMatrixSimulator(dtype=np.complex128, split_untangled_states=False)
    circuit = protocol_circuit(cirq.X(DEALER), entangle(*QUBITS, gamma, theta), moves, channels)
    result = simulator.simulate(circuit, qubit_order=QUBITS)
    return result.final_density_matrix.diagonal().real


def simulated_expectation(
    plays: Sequence[Play], gamma: float, theta: float, channels: Sequence[cirq.Gate]
) -> float:
    """Returns the whole round's expectation at one point, running each distinct move once."""
    moves, which = np.unique([play.moves[0] for play in plays], axis=0, return_inverse=True)
    bits = [simulated_bits(gamma, theta, (move, NAMED_MOVES["I"]), channels) for move in moves]
    shares = (replayed(play, bits[index]).share for play, index in zip(plays, which, strict=True))
    return float(sum(share[0] for share in shares))
