"""The best use of one bit from Alice to Bob, with and without entanglement.

A strategy is S[s, t] = 2·P(hit | s, t) − 1, and its score is Σ C·S.
"""

import dataclasses
import functools

import numpy as np

from qbj.theory.unit_vectors import GAP, maximize, replies, unit

ADVANTAGE = 1e-10
"""Scores closer than this are taken as equal."""

PAIR_DIMENSIONS = 3
"""One Bell pair measures along the Bloch sphere, which has three dimensions."""

_ROUNDING = 1e-14


@dataclasses.dataclass(frozen=True, eq=False)
class OneBitValues:
    """The best scores of a stack of games.

    Attributes:
        bound: No hyperbit strategy scores more than this.
        listens: For each t, whether the best hyperbit strategy uses the bit.
        x: Alice's vector for each s in that strategy.
    """

    classical: np.ndarray
    hyperbit: np.ndarray
    bound: np.ndarray
    unlimited: np.ndarray
    listens: np.ndarray
    x: np.ndarray


@dataclasses.dataclass(frozen=True, eq=False)
class PairStrategy:
    """A hyperbit strategy for one Bell pair.

    Attributes:
        x: Alice's unit vector for each s.
        y: Bob's for each t.
        fixed: For each t, +1 if Bob always hits, −1 if he always stands, 0 if he uses the bit.
        dimensions: How many the optimum needs. Past `PAIR_DIMENSIONS`, x and y fall short of it.
    """

    x: np.ndarray
    y: np.ndarray
    fixed: np.ndarray
    dimensions: int


def best_scores(gains: np.ndarray) -> OneBitValues:
    """Solves games of shape (games, ranks, ranks)."""
    classical, listens, bits = best_split(gains)
    x = np.zeros((*bits.shape, bits.shape[1]))
    x[..., 0] = 1 - 2 * bits
    hyperbit, bound = classical.copy(), classical.copy()

    # A choice of columns is worth a programme only if it would win with perfect knowledge of s.
    choices = _subsets(gains.shape[2])
    ignoring = abs(gains.sum(axis=1)) @ ~choices.T
    hopeful = ignoring + abs(gains).sum(axis=1) @ choices.T > classical[:, None] + _ROUNDING
    # A column of one sign gets all that it can by ignoring the bit.
    one_signed = (gains >= 0).all(axis=1) | (gains <= 0).all(axis=1)
    game, choice = np.nonzero(hopeful & ~(one_signed @ choices.T))

    rest = ignoring[game, choice]
    solved = maximize(gains[game] * choices[choice, None, :], classical[game] - rest)
    np.maximum.at(bound, game, rest + solved.bound)
    scores = rest + solved.value
    for index in np.flatnonzero(scores > classical[game] + ADVANTAGE):
        if scores[index] > hyperbit[winner := game[index]] + GAP:
            hyperbit[winner], listens[winner] = scores[index], choices[choice[index]]
            x[winner] = solved.x[index]
    unlimited = np.maximum(abs(gains).sum(axis=(1, 2)), hyperbit)  # Never below, even by rounding.
    return OneBitValues(classical, hyperbit, np.maximum(bound, hyperbit), unlimited, listens, x)


def pair_strategy(gains: np.ndarray, listens: np.ndarray, x: np.ndarray) -> PairStrategy:
    """Rewrites one game's optimal vectors in as few dimensions as keep their score."""
    heard = gains * listens
    wanted = np.linalg.norm(heard.T @ x, axis=1).sum() - ADVANTAGE
    axes, fits = np.linalg.svd(x).Vh, []
    for dimensions in range(1, len(x) + 1):
        flat = unit(x @ axes[:dimensions].T)
        if dimensions > 1:
            flat = maximize(heard[None], np.zeros(1), flat).x[0]
        fits.append(flat)
        if np.linalg.norm(heard.T @ flat, axis=1).sum() >= wanted:
            break
    # Only the angles between vectors matter, so rotate them until the first lies along Z.
    triangle = np.linalg.qr(fits[:PAIR_DIMENSIONS][-1].T).R
    x = triangle.T * np.where(triangle.diagonal() < 0, -1, 1)
    fixed = np.where(listens, 0, np.where(gains.sum(axis=0) > 0, 1, -1))
    return PairStrategy(x, replies(heard, x), fixed, len(fits))


def best_split(gains: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns each game's classical score, the columns that use the bit, and the bit of each s."""
    count, ranks, _ = gains.shape
    splits = _subsets(ranks)[::2]  # The first rank may as well send 0.
    # |a| + |b| = max(|a + b|, |a − b|): Bob ignores the bit, or he follows it or its opposite.
    following = abs((1.0 - 2.0 * splits) @ gains)
    ignoring = abs(gains.sum(axis=1, keepdims=True))
    scores = np.maximum(following, ignoring).sum(axis=2)
    best = np.argmax(scores >= scores.max(axis=1, keepdims=True) - _ROUNDING, axis=1)
    games = np.arange(count)
    return scores[games, best], following[games, best] > ignoring[:, 0] + _ROUNDING, splits[best]


@functools.cache
def _subsets(size: int) -> np.ndarray:
    return (np.arange(2**size)[:, None] >> np.arange(size) & 1).astype(bool)
