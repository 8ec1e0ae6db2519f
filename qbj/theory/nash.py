"""Nash equilibria of small games that are full of ties.

A payoff table has the shape (players, the first player's moves, the second's, …).
"""

import dataclasses
import functools
import itertools

import numpy as np

# Payoffs this close, as a share of a player's range, are tied.
_TIE = 1e-10
# Constraints whose determinant is this small meet in no single point.
_SINGULAR = 1e-14


@dataclasses.dataclass(frozen=True, eq=False)
class Equilibria:
    """Some equilibria, each also as a list of profiles: a move for each player.

    Attributes:
        mixes: Shape (equilibria, players, moves).
        profiles: Shape (equilibria, terms, players).
        chances: The chance of each of those profiles, which may be 0.
    """

    mixes: np.ndarray
    profiles: np.ndarray
    chances: np.ndarray

    def terms(self, values: np.ndarray) -> np.ndarray:
        """Takes values with an axis for each player first; returns chance × value for each term."""
        taken = values[*self.profiles.transpose(2, 0, 1)]
        return np.einsum("et,et...->et...", self.chances, taken)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.terms(values).sum(axis=1)


def find_equilibria(table: np.ndarray) -> Equilibria:
    """Returns the extreme equilibria of two players, or the pure ones of more."""
    axes = tuple(range(1, table.ndim))
    spread = np.ptp(table, axis=axes, keepdims=True)
    # What is left of a constant payoff is rounding error, which must not be magnified.
    is_constant = spread <= 1e-13 * abs(table).max(axis=axes, keepdims=True)
    scaled = (table - table.min(axis=axes, keepdims=True)) / np.where(is_constant, np.inf, spread)
    return _extreme(*scaled) if len(table) == 2 else _pure(scaled)


def _pure(table: np.ndarray) -> Equilibria:
    content = [own >= own.max(axis, keepdims=True) - _TIE for axis, own in enumerate(table)]
    profiles = np.argwhere(np.all(content, axis=0))
    mixes = np.eye(table.shape[1])[profiles]
    return Equilibria(mixes, profiles[:, None], np.ones((len(profiles), 1)))


def _extreme(first: np.ndarray, second: np.ndarray) -> Equilibria:
    """Pairs the vertices of the two best-reply polyhedra. Every equilibrium mixes such pairs.

    Unlike methods that pivot or guess supports, this does not assume that the game has no ties.
    """
    x, best_to_x = _vertices(second.T)
    y, best_to_y = _vertices(first)
    regrets = (x > 0) @ ~best_to_y.T | ~best_to_x @ (y > 0).T
    rows, columns = np.nonzero(~regrets)
    mixes = np.stack([x[rows], y[columns]], axis=1)
    mixes = mixes[np.count_nonzero(mixes, axis=(1, 2)).argsort(kind="stable")]
    chances = np.einsum("ea,eb->eab", mixes[:, 0], mixes[:, 1]).reshape(len(mixes), -1)
    profiles = np.broadcast_to(list(np.ndindex(first.shape)), (*chances.shape, 2))
    return Equilibria(mixes, profiles, chances)


def _vertices(payoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the mixes at which enough moves are unused, or replies tied, to fix the mix.

    Args:
        payoffs: What each reply earns against each move.

    Returns:
        The mixes, and for each, which replies are best.
    """
    replies, moves = payoffs.shape
    # The unknowns are the mix and the best reply's payoff. Each row's product with them is ≥ 0.
    slack = np.block([[np.eye(moves), np.zeros((moves, 1))], [-payoffs, np.ones((replies, 1))]])
    rows = np.vstack([slack, np.append(np.ones(moves), 0)])
    systems = rows[_choices(len(slack), moves)]
    systems = systems[abs(np.linalg.det(systems)) > _SINGULAR]
    solutions = np.linalg.solve(systems, np.eye(moves + 1)[-1])
    slacks = solutions @ slack.T
    slacks = slacks[(slacks > -_TIE).all(axis=1)]

    tight, firsts = np.unique(slacks < _TIE, axis=0, return_index=True)
    mixes = np.where(tight, 0.0, slacks[firsts])[:, :moves]
    # At a true vertex no other has all its tight constraints and more. Near-ties break that.
    is_vertex = (~(tight @ ~tight.T)).sum(axis=1) == 1
    return (mixes / mixes.sum(axis=1, keepdims=True))[is_vertex], tight[is_vertex, moves:]


@functools.cache
def _choices(constraints: int, count: int) -> np.ndarray:
    """Every choice of constraints, each followed by the row that makes a mix sum to 1."""
    chosen = itertools.combinations(range(constraints), count)
    return np.array([[*each, constraints] for each in chosen])
