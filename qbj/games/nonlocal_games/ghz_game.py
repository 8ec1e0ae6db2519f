"""The GHZ parity game: the question bits sum to 2k, and the answers must have the parity of k."""

import numpy as np

from qbj.games.nonlocal_games.classical_value import ClassicalPlay


def count_questions(players: int) -> int:
    return 2 ** (players - 1)


def every_question(players: int) -> np.ndarray:
    return _made_even(np.array(list(np.ndindex((2,) * (players - 1)))))


def draw_questions(players: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draws sets of questions independently, as the referee would; so one may come twice."""
    return _made_even(rng.integers(2, size=(count, players - 1)))


def winning_parities(questions: np.ndarray) -> np.ndarray:
    return questions.sum(axis=1) // 2 % 2


def best_classical(players: int) -> ClassicalPlay:
    """Returns a strategy that reaches Mermin's bound, 1/2 + 2^−⌈N/2⌉.

    Let a player answer a to 0 and b to 1. Wins less losses, over all sets of questions, are the
    real part of the product of (−1)^a + i(−1)^b. Each factor is √2 times an odd power of e^(iπ/4),
    so the first player can turn the product to the real axis, or to within π/4 of it if N is odd.
    """
    # The others answer 0, which turns it by π/4 each. These four strategies turn it by 1, 3, 5, 7.
    turns = {(0, 0): 1, (1, 0): 3, (1, 1): 5, (0, 1): 7}
    first = next(own for own, turn in turns.items() if (turn + players - 1) % 8 <= 1)
    return ClassicalPlay(0.5 + 0.5 ** ((players + 1) // 2), (first, *[(0, 0)] * (players - 1)))


def _made_even(bits: np.ndarray) -> np.ndarray:
    return np.column_stack([bits, bits.sum(axis=1) % 2])
