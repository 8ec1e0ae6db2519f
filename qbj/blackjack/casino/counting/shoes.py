"""What every hand returns at any count and depth, from a few exact solves.

A hand's return is a polynomial in the shoe's counts. So it is solved for a few full-size shoes that
lean more or less towards the high tags, and interpolated between them.

A full shoe with some mean tag is a mixture of the shorter shoes that can be dealt from it, whose
mean tags scatter around that one. A short shoe whose count is known lacks this scatter, so its
return is the polynomial averaged over a *negative* variance. This is what makes a count worth more
late in the shoe.
"""

import math
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino.counting.survey import Start
from qbj.blackjack.casino.counting.tags import Tags
from qbj.blackjack.charts.cells import TotalStrategy, cells, first_allowed
from qbj.blackjack.charts.total_game import cell_numbers
from qbj.blackjack.exact.cards import natural_hole
from qbj.blackjack.exact.hand_values import HandValues
from qbj.blackjack.exact.rules import MAX_DECKS, Rules
from qbj.support.progress import track

SOLVES = 9
"""The shoes solved. They fit the polynomial of any round of up to eight cards exactly."""

_LEAN = 0.6
"""By what share the count of a rank changes, at most, in the shoes that are solved."""

_FEWEST_UNSEEN = 12
"""A shorter shoe is taken as this long: one round could empty it, and the series would diverge."""


class Returns(NamedTuple):
    """The arrays of `HandValues`, each times the chance of its up card.

    The first three cover every hand, and the others only the hands of up to two cards.

    Attributes:
        stopped: The return for standing when the dealer's bit is 0.
        drawn: The chance of one order of the cards, whatever the peek finds.
    """

    chance: np.ndarray
    stopped: np.ndarray
    stand: np.ndarray
    stopped_dealt: np.ndarray
    stand_dealt: np.ndarray
    double: np.ndarray
    surrender: np.ndarray
    split_once: np.ndarray
    resplit: np.ndarray
    no_natural: np.ndarray
    drawn: np.ndarray


_FOR_EVERY_HAND = 3


class Shoes:
    """The shoes that a count leads to. Split hands are played by one strategy in all of them.

    Attributes:
        values: One of the solved shoes, for its hands and its passes over them.
        cells: The place in `cells(rules)` of each hand's cell, shape (up cards, hands).
        short_hands: How many hands have up to two cards. They come first.
    """

    def __init__(self, rules: Rules, tags: Tags, strategy: TotalStrategy) -> None:
        self._size = sum(rules.shoe)
        self._shares = np.array(rules.shoe) / self._size
        self._tags = np.array(tags, dtype=float)
        self._tags -= self._shares @ self._tags
        # The change in each rank's share, for a unit of mean tag.
        self._slopes = self._shares * self._tags / (self._shares @ self._tags**2)
        held = self._shares > 0
        rates = self._slopes[held] / self._shares[held]
        self._possible = -1 / rates.max(), -1 / rates.min()
        self._reach = _LEAN / np.abs(rates).max()

        nodes = np.polynomial.chebyshev.chebpts2(SOLVES)
        self._interpolation = np.linalg.inv(np.vander(nodes, increasing=True))
        plentiful = _with_every_hand(rules)
        solved: list[list[np.ndarray]] = []
        for node in track(nodes, "Solving shoes"):
            self.values = _AnyShoe(plentiful, self._size * self._leaning(node * self._reach))
            if not solved:
                self.cells = cell_numbers(self.values)
                self.short_hands = int(self.values.dealt.max()) + 1
            solved.append(self._solve(strategy))
        self._every_hand = np.array([each[:_FOR_EVERY_HAND] for each in solved])
        self._two_cards = np.array([each[_FOR_EVERY_HAND:] for each in solved])

    def returns(self, start: Start) -> Returns:
        mean = float(np.clip(start.shares @ self._tags, *self._possible))
        unseen = max(start.unseen, _FEWEST_UNSEEN)
        tag_variance = self._leaning(mean) @ self._tags**2 - mean**2
        lost = tag_variance * (self._size - unseen) / (self._size * (unseen - 1))
        mean, variance = mean / self._reach, (start.scatter - lost) / self._reach**2
        moments = [1.0, mean]  # Those of a normal distribution, whatever the variance's sign.
        for power in range(2, SOLVES):
            moments.append(mean * moments[-1] + (power - 1) * variance * moments[-2])
        weights = moments @ self._interpolation
        return Returns(
            *np.tensordot(weights, self._every_hand, 1), *np.tensordot(weights, self._two_cards, 1)
        )

    def cards_removed(self, start: Start) -> np.ndarray:
        """Returns what the count does not tell of some rounds' shoes, as cards of a full shoe."""
        return (self._size - 1) * (self._leaning(start.shares @ self._tags) - start.shares)

    def _leaning(self, mean_tag: float) -> np.ndarray:
        return self._shares + mean_tag * self._slopes

    def _solve(self, strategy: TotalStrategy) -> list[np.ndarray]:
        values = self.values
        choices = [strategy.actions[cell] for cell in cells(values.rules)]
        hits = np.array([each[-1] == "hit" for each in choices])[self.cells]
        splits = values.split(
            hits,
            lambda up, hand, allowed: first_allowed(choices[self.cells[up - 1, hand]], allowed),
        )
        short = [*values.stand_dealt, values.double, values.surrender, *splits]
        short += [values.no_natural, values.drawn()]
        arrays = [values.chance, *values.stand, *(each[:, : self.short_hands] for each in short)]
        return [each * values.shoe[:, None] / self._size for each in arrays]


class _AnyShoe(HandValues):
    """`HandValues` continued to counts that are not whole. The rules supply only the hands."""

    def __init__(self, rules: Rules, shoe: np.ndarray) -> None:
        self.shoe = shoe
        super().__init__(rules)

    def drawn(self) -> np.ndarray:
        drawn = np.zeros(self.chance.shape)
        for up in self._dealers[1]:
            drawn[up - 1, self.dealt] = self._chances(up, self.hands.counts[self.dealt])[0]
        return drawn

    def _without(self, up: int) -> np.ndarray:
        return self.shoe - (np.arange(1, len(self.shoe) + 1) == up)

    def _chances(self, up: int, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shoe, sizes = self._without(up), counts.sum(axis=1)
        # Falling factorials, which must be let go negative to stay polynomials.
        taken = np.arange(sizes.max(initial=0))
        ways = np.cumprod(np.insert(shoe[:, None] - taken, 0, 1, axis=1), axis=1)
        orders = np.cumprod(np.insert(np.maximum(shoe.sum() - taken, 1), 0, 1))
        drawn = ways[np.arange(len(shoe)), counts].prod(axis=1) / orders[sizes]
        hole = natural_hole(self.rules, up)
        if hole is None:
            return drawn, drawn
        left = np.maximum(shoe.sum() - sizes, 1)
        return drawn, drawn * (1 - (shoe[hole - 1] - counts[:, hole - 1]) / left)


def _with_every_hand(rules: Rules) -> Rules:
    """Adds decks until no hand is short of cards."""
    decks = math.ceil(rules.target / min(count for count in rules.deck if count))
    return rules.replace(decks=min(max(decks, rules.decks), MAX_DECKS))
