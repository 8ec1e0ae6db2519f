"""How unlikely a score in a nonlocal game is for classical players.

The bounds are Hoeffding's, for sums of independent variables that need not be alike. The players
may share randomness, but every round is taken to be independent of the others.
"""

import numpy as np
from scipy import special


def p_value(weights: np.ndarray, shots: np.ndarray, won: np.ndarray, classical: float) -> float:
    """Bounds the chance of so high a score, when each question has a fixed number of shots.

    Args:
        weights: The chance of each set of questions.
        shots: How often each was asked.
        won: The share of those shots that won.
        classical: The classical value.
    """
    rounds, score = round(shots.sum()), float(weights @ won)
    # In units of the shot that counts most, every shot adds between 0 and 1 to the score.
    heaviest = rounds * (weights / shots).max()
    if np.isclose(heaviest, 1, rtol=1e-12, atol=0):
        wins = round(score * rounds)
        # From one win above the mean, rounds with unequal chances have the thinner tail.
        return _binomial(wins, rounds, classical) if wins >= rounds * classical + 1 else 1.0
    if score <= classical:
        return 1.0
    # Both bound the same chance: one by counting wins, and the other losses.
    return min(
        _chernoff(score / heaviest, classical / heaviest, rounds),
        _chernoff((1 - score) / heaviest, (1 - classical) / heaviest, rounds),
    )


def sampled_p_value(shots: np.ndarray, won: np.ndarray, classical: float) -> float:
    """The same for questions that were drawn at random, out of many more.

    A classical strategy may happen to suit the sample, and more shots of a question do not make
    that less likely. So each question counts as a single round, with a score from 0 to 1.
    """
    if (shots == 1).all():
        return _binomial(round(won.sum()), len(won), classical)
    return _chernoff(won.mean(), classical, len(won)) if won.mean() > classical else 1.0


def _binomial(wins: int, rounds: int, chance: float) -> float:
    from scipy import stats  # Importing it takes a fifth as long as importing Cirq.

    return float(stats.binom.sf(wins - 1, rounds, chance))


def _chernoff(seen: float, expected: float, rounds: int) -> float:
    """Bounds the chance that the mean of some variables in [0, 1] strays as far as `seen`."""
    seen = min(max(seen, 0.0), 1.0)
    divergence = special.rel_entr([seen, 1 - seen], [expected, 1 - expected]).sum()
    return float(np.exp(-rounds * divergence))
