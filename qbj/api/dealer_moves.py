"""Reads the dealer's set of moves. Names need no Cirq."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from qbj.support.errors import InputError, choice, shown
from qbj.theory.moves import NAMED_MOVES, MoveLike, move_name

DealerMoves: TypeAlias = str | Iterable[MoveLike] | Mapping[str, MoveLike]

MAX_DEALER_MOVES = 16


def read_dealer_moves(moves: DealerMoves) -> dict[str, np.ndarray]:
    """Returns each move's unitary by name. One with no name is called D1, D2, … by its place."""
    if isinstance(moves, str):
        moves = re.findall(r"[^\s,;{}]+", moves)
    items = list(moves) if isinstance(moves, Iterable) else []
    if not 1 <= len(items) <= MAX_DEALER_MOVES:
        raise InputError(
            f"The dealer needs a list of 1 to {MAX_DEALER_MOVES} moves, such as I,Z; "
            f"not {shown(moves)}."
        )
    if isinstance(moves, Mapping):
        return {str(name): _matrix(move) for name, move in moves.items()}
    matrices = enumerate(map(_matrix, items), 1)
    return {move_name(matrix) or f"D{place}": matrix for place, matrix in matrices}


def _matrix(move: MoveLike) -> np.ndarray:
    if isinstance(move, str):
        return NAMED_MOVES[choice("move", move, NAMED_MOVES)]
    from qbj.games.moves import move_matrix

    return move_matrix(move)
