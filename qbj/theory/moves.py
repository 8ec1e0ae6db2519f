"""Moves: names, one-qubit unitaries, and the four numbers of S = a·I + i(b·X + c·Y + d·Z)."""

from typing import Any, Final, TypeAlias

import numpy as np

from qbj.support.errors import InputError, choice, shown

MoveLike: TypeAlias = Any
"""A move's name, a 2×2 unitary, the numbers (a, b, c, d), or a one-qubit Cirq gate."""

NAMED_MOVES = {
    "I": np.eye(2, dtype=complex),
    "X": np.array([[0, 1], [1, 0]], dtype=complex),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.array([[1, 0], [0, -1]], dtype=complex),
    "H": np.array([[1, 1], [1, -1]], dtype=complex) / np.sqrt(2),
}

MOVE_SETS = {"classical": ("I", "X"), "pauli": ("I", "X", "Y", "Z")}

ANY_MOVE: Final = "su2"
"""The name of the set of all one-qubit moves."""

SU2_BASIS = np.array([NAMED_MOVES["I"], *(1j * NAMED_MOVES[name] for name in "XYZ")])
"""The matrices that a, b, c and d multiply."""

# Loose enough for four numbers copied from a table with six decimals.
_NORM_TOLERANCE = 1e-5


def check_move_set(name: str) -> str:
    return choice("set of moves", name, [*MOVE_SETS, ANY_MOVE])


def as_unitary(move: MoveLike) -> np.ndarray:
    """Returns the matrix of a name or of (a, b, c, d), or checks a matrix given as numbers."""
    if isinstance(move, str) and "," not in move:
        return NAMED_MOVES[choice("move", move, NAMED_MOVES)]
    numbers = as_numbers(move.strip("[]() ").split(",") if isinstance(move, str) else move)
    if numbers.shape == (4,) and not numbers.imag.any():
        return _from_coefficients(numbers.real)
    if numbers.shape != (2, 2):
        raise InputError(
            f"{shown(move)} is not a move. Accepted: {', '.join(NAMED_MOVES)}, a 2×2 unitary, or "
            "the real numbers a,b,c,d of a·I + i(b·X + c·Y + d·Z)."
        )
    if not is_complete(numbers[None]):
        raise InputError(f"The move {shown(numbers.tolist())} is not unitary: S†S must equal I.")
    return numbers


def as_numbers(value: object) -> np.ndarray:
    """Returns a complex array, which is empty if `value` is not an array of numbers."""
    try:
        return np.array(value, dtype=complex)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0, dtype=complex)


def is_complete(matrices: np.ndarray) -> bool:
    """Whether Σ K†K = I over the first axis. For one matrix, that is being unitary."""
    total = np.einsum("kab,kac->bc", matrices.conj(), matrices)
    return bool(np.allclose(total, np.eye(len(total)), rtol=0, atol=1e-7))


def su2_matrix(coefficients: np.ndarray) -> np.ndarray:
    """Returns a·I + i(b·X + c·Y + d·Z) for (a, b, c, d) along the last axis."""
    return np.tensordot(coefficients, SU2_BASIS, 1)


def move_name(matrix: np.ndarray) -> str | None:
    """Returns the name of the move that equals `matrix` up to a phase, if there is one."""
    for name, known in NAMED_MOVES.items():
        if abs(abs(np.vdot(known, matrix)) - 2) < 1e-14:
            return name
    return None


def _from_coefficients(coefficients: np.ndarray) -> np.ndarray:
    norm = np.hypot.reduce(coefficients)
    if not abs(norm - 1) < _NORM_TOLERANCE:
        raise InputError(
            f"The move {shown(coefficients.tolist())} is not unitary: "
            "a² + b² + c² + d² must equal 1."
        )
    return su2_matrix(coefficients / norm)
