"""Two-player games in which only the XOR of two bits counts, and their best quantum strategy.

By Tsirelson's theorem, the correlations that entanglement allows are the dot products of unit
vectors.
"""

import functools

import numpy as np

from qbj.games.nonlocal_games.referees import Referee
from qbj.support.errors import InputError
from qbj.theory.moves import NAMED_MOVES
from qbj.theory.unit_vectors import maximize, replies

MAX_PAIRS = 3
"""The most Bell pairs that a strategy may use. With k pairs, vectors have 2k + 1 dimensions."""

# A strategy this near to the dual bound counts as the best.
_TOLERANCE = 1e-8
# A direction with less of the vectors' weight than this is left over from the solver's start.
_STRAY = 1e-3


def xor_gains(referee: Referee) -> np.ndarray | None:
    """Returns what equal answers win more than unequal ones, or None if it is no XOR game."""
    wins = referee.wins
    if wins.shape[1:] != (2, 2) or (wins != wins[:, ::-1, ::-1]).any():
        return None
    gains = np.zeros(referee.questions.max(axis=0) + 1)
    gains[*referee.questions.T] = referee.weights * (1.0 * wins[:, 0, 0] - wins[:, 0, 1])
    return gains


def best_vectors(gains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns Alice's and Bob's optimal vectors, in as few dimensions as are found to do."""
    stack, nothing = gains[None], np.zeros(1)
    solved = maximize(stack, nothing)
    # Only the questions that count decide the directions.
    _, spread, axes = np.linalg.svd(solved.x[0] * np.any(gains, axis=1, keepdims=True))
    rank = max(int((spread > _STRAY * spread[0]).sum()), 1)
    for dimensions in sorted({min(rank, 2 * pairs + 1) for pairs in range(1, MAX_PAIRS + 1)}):
        found = maximize(stack, nothing, solved.x[0] @ axes[:dimensions].T)
        if found.value[0] > min(solved.bound[0], found.bound[0]) - _TOLERANCE:
            return found.x[0], replies(stack, found.x)[0]
    raise InputError(
        f"No strategy with up to {MAX_PAIRS} Bell pairs could be proved best for this XOR game. "
        "Give a strategy of your own."
    )


def observables(vectors: np.ndarray) -> np.ndarray:
    """Returns a ±1 observable for each vector, on the fewest qubits.

    If Bob measures the transposes of his, the mean product on Bell pairs is the dot product.
    """
    dimensions = vectors.shape[1]
    qubits = max(dimensions // 2, 1)
    words = ["Y" * at + axis + "I" * (qubits - at - 1) for at in range(qubits) for axis in "ZX"]
    anticommuting = [
        functools.reduce(np.kron, [NAMED_MOVES[letter] for letter in word])
        for word in [*words, "Y" * qubits][:dimensions]
    ]
    return np.tensordot(vectors, anticommuting, 1)
