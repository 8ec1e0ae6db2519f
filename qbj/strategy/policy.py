"""What the player does with each deal at each (γ, θ), and what that is worth."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from qbj.game.payoffs import DealPayoffs
from qbj.strategy.ewl import bit_probabilities
from qbj.strategy.moves import NAMED_MOVES

TIE = 1e-12
"""Values this close are tied."""

Candidates: TypeAlias = Sequence[np.ndarray]
"""The moves that the player picks from."""


@dataclasses.dataclass(frozen=True, eq=False)
class Play:
    """How one deal is played at each point of a grid.

    Attributes:
        moves: The move's unitary at each point, shape (points, 2, 2).
        bits: The ideal chances of the four strategy bits, shape (points, 4).
        round_value: The ideal value of the quantum round.
        declined: Where doubling, splitting or surrendering beats the round.
    """

    row: DealPayoffs
    moves: np.ndarray
    bits: np.ndarray
    round_value: np.ndarray
    declined: np.ndarray

    @property
    def value(self) -> np.ndarray:
        """The deal's value, after any peek."""
        return np.where(self.declined, _best_decline(self.row), self.round_value)

    @property
    def round_weight(self) -> np.ndarray:
        """The chance that this deal comes and its quantum round is played."""
        return np.where(self.declined, 0.0, float(self.row.played_weight))

    @property
    def settled_share(self) -> np.ndarray:
        """What this deal adds to the expectation without a quantum round."""
        declined = np.where(self.declined, self.value, 0.0) * float(self.row.played_weight)
        return declined + float(self.row.peeked_share)

    @property
    def share(self) -> np.ndarray:
        """What this deal adds to the expectation."""
        return self.settled_share + self.round_weight * self.round_value


def plays(
    rows: Sequence[DealPayoffs],
    gammas: np.ndarray,
    thetas: np.ndarray,
    candidates: Candidates,
) -> Iterator[Play]:
    """Plays each deal with the first of its best `candidates`, at each (γ, θ) given."""
    moves = np.array(candidates)
    bits = np.array([bit_probabilities(gammas, thetas, move) for move in moves])
    points = np.arange(len(gammas))
    for row in rows:
        values = bits @ np.array(row.by_bits, dtype=float)
        chosen = np.argmax(values >= values.max(axis=0) - TIE, axis=0)
        best = values[chosen, points]
        yield Play(row, moves[chosen], bits[chosen, points], best, _best_decline(row) > best + TIE)


def expectation(
    rows: Sequence[DealPayoffs],
    gammas: np.ndarray,
    thetas: np.ndarray,
    candidates: Candidates,
) -> np.ndarray:
    """Returns the whole round's exact expectation at each (γ, θ) given."""
    return np.asarray(sum(play.share for play in plays(rows, gammas, thetas, candidates)))


def best_actions(
    row: DealPayoffs, gamma: float, theta: float, names: Sequence[str]
) -> tuple[tuple[str, ...], float]:
    """Returns every tied best move, or the classical actions that beat them, and the value."""
    bits = bit_probabilities(gamma, theta, np.array([NAMED_MOVES[name] for name in names]))
    values = dict(zip(names, (bits @ np.array(row.by_bits, dtype=float)).tolist(), strict=True))
    if _best_decline(row) > max(values.values()) + TIE:
        values = {name: float(value) for name, value in row.declines.items()}
    best = max(values.values())
    return tuple(name for name, value in values.items() if value >= best - TIE), best


def _best_decline(row: DealPayoffs) -> float:
    return float(max(row.declines.values(), default=-np.inf))
