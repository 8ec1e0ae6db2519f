"""The player's moves: names and one-qubit unitaries."""

from typing import Any, TypeAlias

import numpy as np

from qbj.support.errors import InputError, choice, shown

MoveLike: TypeAlias = Any
"""A move's name, a 2×2 unitary, or a one-qubit Cirq gate."""

NAMED_MOVES = {
    "I": np.eye(2, dtype=complex),
    "X": np.array([[0, 1], [1, 0]], dtype=complex),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.array([[1, 0], [0, -1]], dtype=complex),
    "H": np.array([[1, 1], [1, -1]], dtype=complex) / np.sqrt(2),
}

MOVE_SETS = {"classical": ("I", "X"), "pauli": ("I", "X", "Y", "Z")}


def as_unitary(move: MoveLike) -> np.ndarray:
    """Returns the matrix of a named move, or checks a matrix given as numbers."""
    if isinstance(move, str):
        return NAMED_MOVES[choice("move", move, NAMED_MOVES)]
    try:
        matrix = np.array(move, dtype=complex)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (2, 2):
        raise InputError(
            f"{shown(move)} is not a move. Accepted: {', '.join(NAMED_MOVES)}, or a 2×2 unitary."
        )
    if not np.allclose(matrix.conj().T @ matrix, np.eye(2), rtol=0, atol=1e-7):
        raise InputError(f"The move {shown(matrix.tolist())} is not unitary: S†S must equal I.")
    return matrix


def move_name(matrix: np.ndarray) -> str | None:
    """Returns the name of the move that equals `matrix` up to a phase, if there is one."""
    for name, known in NAMED_MOVES.items():
        if abs(abs(np.vdot(known, matrix)) - 2) < 1e-14:
            return name
    return None
