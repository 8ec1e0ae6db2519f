"""Values a total-dependent strategy, and improves it."""

import itertools
from collections.abc import Iterator

import numpy as np

from qbj.blackjack.charts.cells import Cell, Choices, TotalStrategy, cell_of, cells, first_allowed
from qbj.blackjack.exact.cards import available, is_natural, natural_chance
from qbj.blackjack.exact.deals import deal_weights
from qbj.blackjack.exact.exhaustion import require_enough_cards
from qbj.blackjack.exact.hand_graphs import hard_totals, totals
from qbj.blackjack.exact.hand_values import HandValues, hand_values
from qbj.blackjack.exact.protocol import bit_probabilities
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.exact.splits import declines, may_split, split_hand_actions
from qbj.theory.moves import MOVE_SETS, NAMED_MOVES
from qbj.theory.su2 import TIE

_MOVES = MOVE_SETS["pauli"]
_DECLINES = ("double", "split", "surrender")


class TotalGame:
    """Plays the tables of a `TotalStrategy` on the arrays of `HandValues`, and in its units."""

    def __init__(self, rules: Rules, gamma: float, theta: float) -> None:
        require_enough_cards(rules)
        self._rules = rules
        self._values = hand_values(rules)
        self._is_quantum = gamma != 0
        self._bits = {m: bit_probabilities(gamma, theta, NAMED_MOVES[m]) for m in _MOVES}
        self._cells = cells(rules)
        hands = self._values.hands
        self._dealt = {index: hands.hand(index) for index in self._values.dealt.tolist()}
        self._numbers = cell_numbers(self._values)

        # Where each action that declines the quantum round is allowed, by up card and hand.
        self._may_decline = {a: np.zeros(self._numbers.shape, dtype=bool) for a in _DECLINES}
        self._first_choices: dict[tuple[int, int], list[str]] = {}
        for index, hand in self._dealt.items():
            for up in range(1, len(rules.deck) + 1):
                allowed = declines(rules, hand, up)
                self._first_choices[up, index] = [*allowed, *_MOVES]
                for action in allowed:
                    self._may_decline[action][up - 1, index] = True

    def possible_cells(self) -> list[Cell]:
        """The cells that hold a hand which can be dealt or drawn to."""
        whole = self._values.hands.counts.sum(axis=1) >= 2
        return list(itertools.compress(self._cells, self._holds(whole)))

    def value(self, strategy: TotalStrategy) -> float:
        rules = self._rules
        # A peek that finds a natural returns the stake to a player who has one too.
        tied = sum(
            weight * natural_chance(rules, deal.player, deal.up)
            for deal, weight in deal_weights(rules).items()
            if rules.peek and is_natural(rules, deal.player)
        )
        return float(self.returned(strategy).sum()) + float(tied) - 1

    def returned(self, strategy: TotalStrategy) -> np.ndarray:
        """What each up card adds to the value. It depends only on that card's column of cells."""
        returns, _ = self._returns(strategy)
        returned = np.zeros(len(self._rules.deck))
        for up, index, choice in self._openings(strategy):
            returned[up - 1] += self._values.hands.orders[index] * returns[choice][up - 1, index]
        return returned * self._rules.shoe / sum(self._rules.shoe)

    def improved(self, strategy: TotalStrategy) -> TotalStrategy:
        """Gives each cell its best choices, if the other cells are played by `strategy`."""
        values = self._values
        returns, resplit = self._returns(strategy)
        dealt = np.zeros(values.chance.shape)
        dealt[:, values.dealt] = values.hands.orders[values.dealt]
        departures = np.zeros((2, *dealt.shape))
        for up, index, choice in self._openings(strategy):
            if choice in _MOVES:
                departures[:, up - 1, index] = dealt[up - 1, index] * self._bits[choice][2:]
        stopped, going_on = (
            values.arrivals(departures[bit], self._hits(strategy, bit)) for bit in (0, 1)
        )

        hits = self._gains(returns["hit"] - returns["stand"], dealt + going_on)
        classical = np.where(hits[self._numbers], returns["hit"], returns["stand"])
        actions = self._ranked(
            ["hit" if hit else "stand" for hit in hits],
            classical,
            returns | {"split": resplit},
            dealt,
        )
        hits = self._gains(returns["e10"] - returns["e00"], stopped)
        again = (c for c, hit in zip(self._cells, hits, strict=True) if hit and c[0] != "pair")
        openings = self._best_openings(returns, dealt) if self._is_quantum else {}
        return TotalStrategy(actions, openings, frozenset(again))

    def _best_openings(
        self, returns: dict[str, np.ndarray], dealt: np.ndarray
    ) -> dict[Cell, Choices]:
        means = np.array([self._means(returns[move], dealt) for move in _MOVES])
        best = np.argmax(means >= means.max(axis=0) - TIE, axis=0)
        played = np.choose(best[self._numbers], [returns[move] for move in _MOVES])
        ranked = self._ranked([_MOVES[move] for move in best], played, returns, dealt)
        return {cell: ranked[cell] for cell in itertools.compress(self._cells, self._holds(dealt))}

    def _ranked(
        self,
        fallbacks: list[str],
        fallback_returns: np.ndarray,
        returns: dict[str, np.ndarray],
        dealt: np.ndarray,
    ) -> dict[Cell, Choices]:
        """Puts before each cell's fallback the actions that beat it, over the hands that may."""
        gains = {}
        for action, allowed in self._may_decline.items():
            gains[action] = self._means(returns[action] - fallback_returns, dealt * allowed)
        ranked = {}
        for number, (cell, fallback) in enumerate(zip(self._cells, fallbacks, strict=True)):
            better = {a: round(gain[number], 12) for a, gain in gains.items() if gain[number] > TIE}
            ranked[cell] = (*sorted(better, key=better.__getitem__, reverse=True), fallback)
        return ranked

    def _returns(self, strategy: TotalStrategy) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The return of each first choice; and of a split, had the strategy been to resplit."""
        values = self._values
        hits = self._hits(strategy, 1)

        def choices(up: int, index: int) -> Choices:
            return strategy.actions[self._cells[self._numbers[up - 1, index]]]

        split, resplit = values.split(
            hits, lambda up, index, allowed: first_allowed(choices(up, index), allowed)
        )
        for index, hand in self._dealt.items():
            if may_split(self._rules, hand):
                allowed = ["split", *split_hand_actions(self._rules, hand[0], hand)]
                for up, _ in available(self._rules.shoe):
                    if first_allowed(choices(up, index), allowed) == "split":
                        split[up - 1, index] = resplit[up - 1, index]
        by_bits = {
            "e00": values.stand_dealt[0],
            "stand": values.stand_dealt[1],
            "e10": values.hit(0, self._hits(strategy, 0)),
            "hit": values.hit(1, hits),
        }
        moves = {m: np.tensordot(self._bits[m], list(by_bits.values()), 1) for m in _MOVES}
        others = {"double": values.double, "split": split, "surrender": values.surrender}
        return by_bits | moves | others, resplit

    def _openings(self, strategy: TotalStrategy) -> Iterator[tuple[int, int, str]]:
        """Yields each deal's up card, the index of its hand, and what `strategy` does first."""
        for (up, index), allowed in self._first_choices.items():
            cell = self._cells[self._numbers[up - 1, index]]
            yield up, index, first_allowed(strategy.opening(cell), allowed)

    def _hits(self, strategy: TotalStrategy, dealer_bit: int) -> np.ndarray:
        """Where a hand that has hit takes another card."""
        if dealer_bit:
            hits = [
                first_allowed(strategy.actions[c], ("hit", "stand")) == "hit" for c in self._cells
            ]
        else:
            hits = [cell in strategy.hits_if_stopped for cell in self._cells]
        return np.array(hits)[self._numbers]

    def _gains(self, gains: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """The cells where a hit gains. One that no hand reaches is judged on all of its hands."""
        values = self._values
        deciding = values.may_hit & (values.hands.counts.sum(axis=1) > 2)
        deciding[values.dealt] = True
        reached = self._holds(orders * deciding)
        orders = deciding * np.where(reached[self._numbers], orders, values.hands.orders)
        # No hand decides in hard 4, say, which is always a pair. Such a cell copies the dealer.
        low = [number < self._rules.dealer_stands for _, number, _ in self._cells]
        return np.where(self._holds(orders), self._means(gains, orders) > TIE, low)

    def _means(self, returns: np.ndarray, orders: np.ndarray) -> np.ndarray:
        """Averages over each cell's hands, each arising in `orders` ways; 0 if none does."""
        chances = self._sums(orders * self._values.chance)
        return self._sums(orders * returns) / np.where(chances > 0, chances, np.inf)

    def _holds(self, orders: np.ndarray) -> np.ndarray:
        """Which cells hold a hand that can arise."""
        return self._sums(orders * self._values.chance) > 0

    def _sums(self, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(self._numbers.ravel(), amounts.ravel(), len(self._cells))


def cell_numbers(values: HandValues) -> np.ndarray:
    """The place in `cells(rules)` of each hand's cell, shape (up cards, hands)."""
    rules, hands = values.rules, values.hands
    numbers = {cell: number for number, cell in enumerate(cells(rules))}
    points = totals(rules, hands.counts).tolist()
    kinds = np.where(points > hard_totals(hands.counts), "soft", "hard").tolist()
    against_ace = [numbers.get((*row, 1), 0) for row in zip(kinds, points, strict=True)]
    for index in values.dealt.tolist():
        against_ace[index] = numbers[cell_of(rules, hands.hand(index), 1)]
    return np.add.outer(np.arange(len(rules.deck)), against_ace)
