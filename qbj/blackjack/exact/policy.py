"""What the player does with each deal at each (γ, θ), and what that is worth."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

import numpy as np

from qbj.blackjack.exact.payoffs import DealPayoffs
from qbj.blackjack.exact.protocol import blackjack_protocol
from qbj.theory.ewl import Protocol
from qbj.theory.moves import ANY_MOVE, MOVE_SETS, NAMED_MOVES, su2_matrix
from qbj.theory.su2 import TIE, best_coefficients

Candidates: TypeAlias = Sequence[np.ndarray] | Literal["su2"]
"""The moves that the player picks from: those listed, or every one-qubit move.

Listed moves are all 2×2, or all have a matrix for each point.
"""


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


def move_set(name: str) -> Candidates:
    """Returns the moves of `classical`, `pauli` or `su2`."""
    return ANY_MOVE if name == ANY_MOVE else [NAMED_MOVES[move] for move in MOVE_SETS[name]]


def best_plays(
    rows: Sequence[DealPayoffs],
    protocol: Protocol,
    candidates: Candidates,
    dealer: np.ndarray = NAMED_MOVES["I"],
) -> Iterator[Play]:
    """Plays each deal with the first of its best `candidates`, at each point of `protocol`."""
    tables = np.array([row.by_bits for row in rows], dtype=float)
    if isinstance(candidates, str):
        chosen = _best_of_all(tables, protocol, dealer)
    else:
        chosen = _best_listed(tables, protocol, np.array(candidates), dealer)
    for row, (moves, bits) in zip(rows, chosen, strict=True):
        yield play_with(row, moves, bits)


def play_with(row: DealPayoffs, moves: np.ndarray, bits: np.ndarray) -> Play:
    """Values given moves, and declines the round wherever a classical action beats them."""
    value = bits @ np.array(row.by_bits, dtype=float)
    return Play(row, moves, bits, value, _best_decline(row) > value + TIE)


def replayed(play: Play, bits: np.ndarray) -> Play:
    """Returns the same choices, valued at other chances of the bits."""
    value = bits @ np.array(play.row.by_bits, dtype=float)
    return dataclasses.replace(play, bits=bits, round_value=value)


def expectation(
    rows: Sequence[DealPayoffs],
    gammas: np.ndarray,
    thetas: np.ndarray,
    candidates: Candidates,
) -> np.ndarray:
    """Returns the whole round's exact expectation at each (γ, θ) given."""
    plays = best_plays(rows, blackjack_protocol(gammas, thetas), candidates)
    return np.asarray(sum(play.share for play in plays))


def best_choices(
    rows: Sequence[DealPayoffs], protocol: Protocol, moves: str
) -> Iterator[tuple[tuple[str, ...], float, np.ndarray]]:
    """Yields each deal's tied best actions, their value, and (a, b, c, d) of its round's best move.

    The action `su2` stands for a move that beats all of I, X, Y and Z.
    """
    forms = protocol.forms()
    names = MOVE_SETS["pauli" if moves == ANY_MOVE else moves]
    named = dict(zip(names, np.eye(4), strict=False))
    tables = np.array([row.by_bits for row in rows], dtype=float).reshape(-1, 4)
    for row, table, form in zip(rows, tables, np.tensordot(tables, forms, 1), strict=True):
        options, values = named, dict(zip(names, form.diagonal().tolist(), strict=False))
        if moves == ANY_MOVE and np.count_nonzero(top := best_coefficients(forms, table)) > 1:
            options, values = {ANY_MOVE: top}, {ANY_MOVE: float(top @ form @ top)}
        best, value = _tied_best(values)
        move = options[best[0]]
        if _best_decline(row) > value + TIE:
            best, value = _tied_best({name: float(worth) for name, worth in row.declines.items()})
        yield best, value, move


def _tied_best(values: dict[str, float]) -> tuple[tuple[str, ...], float]:
    best = max(values.values())
    return tuple(name for name, value in values.items() if value >= best - TIE), best


def _best_listed(
    tables: Iterable[np.ndarray], protocol: Protocol, moves: np.ndarray, dealer: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yields each payoff table's best move at each point, and the chances of its bits."""
    bits = np.array([protocol.probabilities(move, dealer) for move in moves])
    points = np.arange(bits.shape[1])
    moves = np.broadcast_to(moves.reshape(len(moves), -1, 2, 2), (*bits.shape[:2], 2, 2))
    for table in tables:
        values = bits @ table
        chosen = np.argmax(values >= values.max(axis=0) - TIE, axis=0)
        yield moves[chosen, points], bits[chosen, points]


def _best_of_all(
    tables: Iterable[np.ndarray], protocol: Protocol, dealer: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    forms = protocol.forms(dealer)
    for table in tables:
        best = best_coefficients(forms, table)
        bits = np.einsum("pbkl,pk,pl->pb", forms, best, best)
        yield su2_matrix(best), np.maximum(bits, 0.0)


def _best_decline(row: DealPayoffs) -> float:
    return float(max(row.declines.values(), default=-np.inf))
