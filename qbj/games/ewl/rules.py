"""A game of two choices a player under the EWL protocol, as the classical game that it equals.

Play starts in |0…0⟩. J is exp(−iγ·Y⊗Y/2) for two players and exp(iγ·X⊗…⊗X/2) for more.
"""

import dataclasses
import functools
import itertools
from collections.abc import Sequence

import numpy as np

from qbj.theory.moves import NAMED_MOVES, SU2_BASIS
from qbj.theory.nash import Equilibria, find_equilibria

# J and J† each bring γ/2 to an amplitude, so a payoff has frequencies up to 2 in γ.
_KNOTS = np.arange(5) * 2 * np.pi / 5
# The search for thresholds looks this often in a quarter turn, then halves each cell with a change.
_CELLS = 200
_HALVINGS = 26


@dataclasses.dataclass(frozen=True, eq=False)
class EwlRules:
    """A game, and the moves that every player may make.

    Attributes:
        payoffs: What each player gets for each string of bits, shape (players, 2^players).
        moves: Unitaries, shape (moves, 2, 2).
    """

    payoffs: np.ndarray
    moves: np.ndarray

    @property
    def players(self) -> int:
        return len(self.payoffs)

    def chances(self, gamma: float, profile: Sequence[int]) -> np.ndarray:
        """Returns the chance of each string of bits, after one move of each player."""
        return abs(_amplitudes(gamma, [self.moves[[move]] for move in profile]).ravel()) ** 2

    def table(self, gamma: float) -> np.ndarray:
        """Returns each player's payoff, shape (players, moves, …, moves)."""
        return np.tensordot(_waves(gamma), self._coefficients, 1)

    def su2_gains(self, gamma: float, equilibria: Equilibria) -> np.ndarray:
        """Returns the most that one player gains by leaving each equilibrium for any unitary.

        A payoff is a quadratic form in the move's (a, b, c, d), so the best is an eigenvalue.
        """
        table, gains = self.table(gamma), []
        for player, payoffs in enumerate(self.payoffs):
            choices = [SU2_BASIS if each == player else self.moves for each in range(self.players)]
            amplitudes = np.moveaxis(_amplitudes(gamma, choices), player, -2)
            forms = np.expand_dims(((amplitudes * payoffs) @ amplitudes.conj().mT).real, player)
            forms = np.broadcast_to(forms, (*table.shape[1:], 4, 4))
            best = np.linalg.eigvalsh(equilibria.mean(forms))[:, -1]
            gains.append(best - equilibria.mean(table[player]))
        return np.max(gains, axis=0).clip(0)

    def thresholds(self, low: float, high: float) -> list[float]:
        """Returns the γ between two ends at which the equilibria change the moves that they use."""

        def supports(gamma: float) -> frozenset[bytes]:
            return frozenset(map(np.ndarray.tobytes, find_equilibria(self.table(gamma)).mixes > 0))

        # Ties at a single γ are no change, so the cells' ends avoid simple angles.
        cells = int(np.clip(np.ceil(_CELLS * (high - low) / (np.pi / 2)), _CELLS, 4 * _CELLS))
        ends = low + (high - low) * (np.arange(cells) + 0.5**0.5) / cells
        found = []
        for (left, before), (right, after) in itertools.pairwise(
            zip(ends, map(supports, ends), strict=True)
        ):
            if before != after:
                for _ in range(_HALVINGS):
                    middle = (left + right) / 2
                    left, right = (middle, right) if supports(middle) == before else (left, middle)
                found.append(round(float(right), 8))
        return found

    @functools.cached_property
    def _coefficients(self) -> np.ndarray:
        chances = [abs(_amplitudes(knot, [self.moves] * self.players)) ** 2 for knot in _KNOTS]
        tables = np.einsum("k...b,pb->kp...", chances, self.payoffs)
        return np.tensordot(np.linalg.inv([_waves(knot) for knot in _KNOTS]), tables, 1)


def minority_payoffs(players: int) -> np.ndarray:
    """Each player who chose what fewer than half chose gets 1."""
    bits = np.array(list(np.ndindex((2,) * players))).T
    alike = np.where(bits, bits.sum(axis=0), players - bits.sum(axis=0))
    return (2 * alike < players).astype(float)


def _waves(gamma: float) -> np.ndarray:
    return np.array([1, np.cos(gamma), np.sin(gamma), np.cos(2 * gamma), np.sin(2 * gamma)])


def _amplitudes(gamma: float, choices: Sequence[np.ndarray]) -> np.ndarray:
    """Returns the final state for each choice of moves, shape (choices, …, choices, 2^players)."""
    players = len(choices)
    pauli, sign = (NAMED_MOVES["Y"], -1) if players == 2 else (NAMED_MOVES["X"], 1)
    generator = sign * functools.reduce(np.kron, [pauli] * players)
    entangler = np.cos(gamma / 2) * np.eye(2**players) + 1j * np.sin(gamma / 2) * generator
    # J|0…0⟩ has two terms, |0…0⟩ and |1…1⟩, and the moves keep each a product state.
    zeros, ones = (functools.reduce(np.kron, [own[..., bit] for own in choices]) for bit in (0, 1))
    moved = entangler[0, 0] * zeros + entangler[-1, 0] * ones
    return (moved @ entangler.conj()).reshape(*map(len, choices), -1)
