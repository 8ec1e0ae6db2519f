"""J, the player's move and J† as Cirq operations in the symbols `gamma` and `theta`."""

from typing import Any

import cirq
import numpy as np
import sympy

from qbj.blackjack.exact.symbolic import GAMMA, THETA
from qbj.games.protocol import QUBITS

PLAYER, DEALER = QUBITS

SYMBOLIC_MOVE = cirq.PhasedXZGate(
    x_exponent=sympy.Symbol("move_x"),
    z_exponent=sympy.Symbol("move_z"),
    axis_phase_exponent=sympy.Symbol("move_axis"),
)
"""Any move, left open so that one circuit serves them all."""


def entangle(
    player: cirq.Qid, dealer: cirq.Qid, gamma: Any = GAMMA, theta: Any = THETA
) -> list[cirq.Operation]:
    """Returns J of the paper's equation 4; with −γ it is J†.

    Ry(θ) turns Z into sin θ · X + cos θ · Z, and the CZs turn X into X ⊗ Z. So the circuit needs
    no sine or cosine, which Cirq's JSON and the Engine's protos could not hold.
    """
    return [
        cirq.ry(-theta).on(dealer),
        cirq.CZ(player, dealer),
        cirq.rx(gamma).on(player),
        cirq.CZ(player, dealer),
        cirq.ry(theta).on(dealer),
    ]


def ewl_circuit(move: cirq.Gate | None, player: cirq.Qid, dealer: cirq.Qid) -> cirq.Circuit:
    """Takes |00⟩ to J†(S ⊗ I)J|01⟩. The move has a moment of its own; None leaves it symbolic."""
    gate = SYMBOLIC_MOVE if move is None else move
    return (
        cirq.Circuit(cirq.X(dealer), entangle(player, dealer))
        + cirq.Circuit(gate.on(player))
        + cirq.Circuit(entangle(player, dealer, -GAMMA))
    )


def move_parameters(moves: np.ndarray) -> dict[str, np.ndarray]:
    """Returns the values of `SYMBOLIC_MOVE`'s symbols for unitaries of shape (..., 2, 2)."""
    special = moves / np.sqrt(np.linalg.det(moves))[..., None, None]
    kept, flipped = special[..., 1, 1], 1j * special[..., 1, 0]
    z = np.where(abs(kept) > 1e-12, 2 * np.angle(kept) / np.pi, 0.0)
    axis = np.where(abs(flipped) > 1e-12, np.angle(flipped) / np.pi - z / 2, 0.0)
    x = 2 * np.arctan2(abs(flipped), abs(kept)) / np.pi
    return {"move_x": x, "move_z": z + 0.0, "move_axis": axis + 0.0}


def round_parameters(
    gammas: np.ndarray, thetas: np.ndarray, moves: np.ndarray
) -> dict[str, np.ndarray]:
    """Returns the value of every symbol of a round at each point."""
    return {GAMMA.name: gammas, THETA.name: thetas} | move_parameters(moves)
