"""Moves as Cirq gates, and gates as moves."""

import cirq
import numpy as np

from qbj.support.errors import InputError, shown
from qbj.theory.moves import MoveLike, as_unitary, move_name

_NAMED_GATES = {"I": cirq.I, "X": cirq.X, "Y": cirq.Y, "Z": cirq.Z, "H": cirq.H}


def move_gate(move: np.ndarray) -> cirq.Gate:
    name = move_name(move)
    return _NAMED_GATES[name] if name else cirq.PhasedXZGate.from_matrix(move)


def move_matrix(move: MoveLike) -> np.ndarray:
    """Returns the unitary of a name, a matrix or a one-qubit gate."""
    if isinstance(move, cirq.Gate | cirq.Operation):
        if cirq.qid_shape(move) != (2,) or not cirq.has_unitary(move):
            raise InputError(
                f"{shown(move)} is not a move. A gate must be a one-qubit unitary, with no symbols "
                "except as the player's strategy."
            )
        move = cirq.unitary(move)
    return as_unitary(move)
