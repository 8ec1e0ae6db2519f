"""The rules of nonlocal games: what a referee asks, and which answers win."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

Numbers: TypeAlias = tuple[int, ...]
"""A question or an answer for each player."""

G14_VECTORS = np.array([v for v in itertools.product((-1, 0, 1), repeat=3) if v >= (0, 0, 0)])
"""The vertices of G14: the apex as zero, and the other vectors of {−1, 0, 1}³ up to sign."""


@dataclasses.dataclass(frozen=True, eq=False)
class Referee:
    """A game's rules. Questions and answers are numbered from 0.

    Attributes:
        questions: Each set of questions that can be asked, shape (sets, players).
        weights: The chance of each set; none is 0.
        wins: Whether answers win, shape (sets, the first player's answers, the second's, …).
    """

    questions: np.ndarray
    weights: np.ndarray
    wins: np.ndarray

    @classmethod
    def uniform(
        cls, questions: Sequence[Numbers], answers: Numbers, rule: Callable[..., object]
    ) -> "Referee":
        """Asks each set equally often. `rule` takes every question and then every answer."""
        wins = [[rule(*asked, *said) for said in np.ndindex(answers)] for asked in questions]
        weights = np.full(len(questions), 1 / len(questions))
        return cls(np.array(questions), weights, np.array(wins, dtype=bool).reshape(-1, *answers))

    @property
    def players(self) -> int:
        return self.questions.shape[1]

    def value(self, answers: Sequence[Sequence[int]]) -> float:
        """Returns the winning chance of players who have one answer to each question."""
        said = [np.array(own)[asked] for own, asked in zip(answers, self.questions.T, strict=True)]
        won = self.wins[np.arange(len(self.weights)), *said]
        # Weights such as 1/88 are summed as the fractions that they stand for.
        return float(sum(Fraction(each).limit_denominator(2**40) for each in self.weights[won]))


def chsh() -> Referee:
    """The answers must differ if both questions are 1, and otherwise agree."""
    return Referee.uniform(list(np.ndindex(2, 2)), (2, 2), lambda x, y, a, b: a ^ b == x & y)


def odd_cycle(length: int) -> Referee:
    """Two colours for a cycle: Bob is asked Alice's vertex, or the next one."""
    questions = [(x, (x + step) % length) for x in range(length) for step in (0, 1)]
    return Referee.uniform(questions, (2, 2), lambda x, y, a, b: (a == b) == (x == y))


def magic_square() -> Referee:
    """Alice fills a row with an even sum and Bob a column with an odd one; the two must agree.

    An answer is the first two of the three bits, as a number.
    """

    def bits(answer: int, parity: int) -> Numbers:
        return answer >> 1, answer & 1, (answer.bit_count() + parity) % 2

    def agree(row: int, column: int, a: int, b: int) -> bool:
        return bits(a, parity=0)[column] == bits(b, parity=1)[row]

    return Referee.uniform(list(np.ndindex(3, 3)), (4, 4), agree)


def g14() -> Referee:
    """Four colours for the graph that joins orthogonal vectors: equal on a vertex, not an edge."""
    is_asked = (G14_VECTORS @ G14_VECTORS.T == 0) | np.eye(len(G14_VECTORS), dtype=bool)
    questions = list(map(tuple, np.argwhere(is_asked)))
    return Referee.uniform(questions, (4, 4), lambda v, w, a, b: (a == b) == (v == w))
