"""What every hand of a large shoe returns, as arrays, for any way of playing on."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from qbj.blackjack.exact import kernels
from qbj.blackjack.exact.cards import BUST, NATURAL, natural_hole, settle_scores, without
from qbj.blackjack.exact.hand_graphs import (
    NO_HAND,
    HandGraph,
    dealer_hands,
    dealer_needs_card,
    hits_left,
    naturals,
    player_hands,
    totals,
)
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.exact.splits import most_hands, split_hand_actions, split_terms

SplitPlay = Callable[[int, int, Sequence[str]], str]
"""Picks one of the actions allowed, given the up card and the index of a two-card split hand."""


class HandValues:
    """Arrays of shape (up cards, hands) over `hands`.

    Each holds a *return*: the payoff plus the first stake, so that a bust adds nothing. A return
    counts only rounds that pass the peek, and is multiplied by the chance of drawing the hand's
    cards in one given order. A hand's return for a hit is then the plain sum of its children's,
    and a payoff is `return / chance - 1`.

    Attributes:
        chance: The chance of one order of the hand's cards, and of passing the peek.
        stand: For each dealer's bit, the return for standing if no hand is a natural.
        stand_dealt: The same for an unsplit hand, which can be one.
        dealt: The indices of the two-card hands.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.hands = hands = player_hands(rules)
        self.dealt = np.flatnonzero(hands.counts.sum(axis=1) == 2)
        self.may_hit = hits_left(rules, hands.counts)
        self._scores = np.minimum(totals(rules, hands.counts), rules.target + 1)
        self._returns = _returns_by_score(rules)
        self._dealers = [
            {
                up: _dealer_arrays(rules, graph, bit)
                for up, graph in dealer_hands(rules, bit).items()
            }
            for bit in (0, 1)
        ]

        shape = len(rules.deck), len(hands)
        drawn, no_natural = np.zeros((2, *shape))
        self.stand = np.zeros((2, *shape))
        for up in self._dealers[1]:
            drawn[up - 1], no_natural[up - 1] = self._chances(up, hands.counts)
            for bit in (0, 1):
                means = self._mean_returns(up, bit, hands.counts, self._scores)
                self.stand[bit, up - 1] = drawn[up - 1] * means
        self.chance = no_natural if rules.peek else drawn
        natural = (1 + float(rules.natural_pays)) * no_natural + (self.chance - no_natural)
        self.stand_dealt = np.where(naturals(rules, hands.counts), natural, self.stand)
        self.surrender = no_natural / 2
        self.double = 2 * self.hit(1, np.zeros(shape, dtype=bool)) - self.chance

    def hit(self, bit: int, hits: np.ndarray) -> np.ndarray:
        """The return for taking a card, and then another wherever `hits` holds."""
        return self.hit_by_margin(bit, np.where(hits, -np.inf, np.inf))

    def hit_by_margin(self, bit: int, margins: np.ndarray) -> np.ndarray:
        """The return for taking a card, and then another wherever that gains over `margins`."""
        margins = np.where(self.may_hit, margins, np.inf)
        return kernels.hit_returns(self.hands.children, self.stand[bit], margins)

    def arrivals(self, departures: np.ndarray, hits: np.ndarray) -> np.ndarray:
        """Counts the orders that reach each hand by drawing, from those that take a first card."""
        return kernels.arrivals(self.hands.children, departures, hits & self.may_hit)

    def split(self, hits: np.ndarray, play: SplitPlay) -> tuple[np.ndarray, np.ndarray]:
        """The pairs' returns for splitting once, and for splitting as often as is allowed.

        Args:
            hits: Where a split hand of three or more cards takes another.
            play: What a split hand does with its first two cards.
        """
        once, again = self.chance.copy(), self.chance.copy()
        for card, count in enumerate(self.rules.shoe, 1):
            if count < 2 or self.rules.split_hands == 1:
                continue
            pair = self.hands.find((card, card))
            terms = split_terms(most_hands(self.rules, card))
            single = self._single_hands(card, len(terms), hits, play)
            once[:, pair] += 2 * single[:, 0].sum(axis=1)
            again[:, pair] += (single * terms).sum(axis=(1, 2))
        return once, again

    def _single_hands(self, card: int, depth: int, hits: np.ndarray, play: SplitPlay) -> np.ndarray:
        """The payoffs that `split_terms` multiplies, shape (up cards, depth, 2)."""
        bets, stakes = self._split_stakes(card, hits, play)
        gone = np.zeros((depth, 1, len(self.rules.deck)), dtype=np.int8)
        gone[:, 0, card - 1] = np.arange(1, depth + 1)
        payoffs = np.zeros((len(self.rules.deck), depth, 2))
        for up in self._dealers[1]:
            bet, stake = bets[:, up - 1], stakes[:, up - 1]
            held = np.flatnonzero((bet + stake).any(axis=0))
            counts = (self.hands.counts[held] + gone).reshape(-1, gone.shape[-1])
            drawn, no_natural = self._chances(up, counts)
            returned = drawn * self._mean_returns(up, 1, counts, np.tile(self._scores[held], depth))
            chance = no_natural if self.rules.peek else drawn
            payoffs[up - 1] = returned.reshape(depth, -1) @ stake[:, held].T
            payoffs[up - 1] -= chance.reshape(depth, -1) @ bet[:, held].T
        return payoffs

    def _split_stakes(
        self, card: int, hits: np.ndarray, play: SplitPlay
    ) -> tuple[np.ndarray, np.ndarray]:
        """What a split hand bets on each two cards, and what rides on each hand that it ends with.

        Both are summed over the orders of the cards, and have the shape (2, up cards, hands):
        first for a second card that does not match `card`, then for one that does.
        """
        bets, stakes, hitting = np.zeros((3, 2, *hits.shape))
        children = self.hands.children
        for second, index in enumerate(children[self.hands.find((card,))].tolist(), 1):
            if index == NO_HAND:
                continue
            allowed = split_hand_actions(self.rules, card, self.hands.hand(index))
            for up in self._dealers[1]:
                action = play(up, index, allowed)
                row = (int(second == card), up - 1)
                bets[row][index] = 2 if action == "double" else 1
                if action == "double":
                    stakes[row][children[index][children[index] != NO_HAND]] += 2
                else:
                    (hitting if action == "hit" else stakes)[row][index] = 1
        stands = ~(hits & self.may_hit)
        for stake, departures in zip(stakes, hitting, strict=True):
            stake += self.arrivals(departures, hits) * stands
        return bets, stakes

    def _chances(self, up: int, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance of one order of each hand; and of that with no natural for the dealer."""
        shoe = self._without(up)
        drawn = kernels.draw_chances(shoe, counts)
        hole = natural_hole(self.rules, up)
        if hole is None:
            return drawn, drawn
        left = np.maximum(shoe.sum() - counts.sum(axis=1), 1)
        return drawn, drawn * (left - (shoe[hole - 1] - counts[:, hole - 1])) / left

    def _mean_returns(
        self, up: int, bit: int, counts: np.ndarray, scores: np.ndarray
    ) -> np.ndarray:
        dealer = self._dealers[bit][up]
        return kernels.mean_returns(self._without(up), counts, scores, self._returns, *dealer)

    def _without(self, up: int) -> np.ndarray:
        return np.array(without(self.rules.shoe, [up]))


hand_values = functools.lru_cache(maxsize=2)(HandValues)


def _returns_by_score(rules: Rules) -> np.ndarray:
    """Tabulates the stake plus `settle_scores`: for each total, a bust, then her natural."""
    ours = [*range(rules.target + 1), BUST]
    theirs = [*ours, NATURAL]
    return 1.0 + np.array([[settle_scores(rules, p, d) for d in theirs] for p in ours], dtype=float)


def _dealer_arrays(rules: Rules, graph: HandGraph, bit: int) -> tuple[np.ndarray, ...]:
    """Lays out the dealer's hands for `kernels.mean_returns`."""
    unfinished = dealer_needs_card(rules, graph.counts, bit)
    drawn = graph.counts - graph.counts[0]
    scores = np.minimum(totals(rules, graph.counts), rules.target + 1)
    scores[naturals(rules, graph.counts)] = rules.target + 2
    rows = np.column_stack(
        [
            (np.cumsum(unfinished) - 1)[graph.parents],
            graph.last_ranks,
            drawn[graph.parents, graph.last_ranks],
            np.where(unfinished, drawn.sum(axis=1), scores),
        ]
    )
    return rows[unfinished], rows[~unfinished], graph.orders[~unfinished]
