"""What every hand of a large shoe returns, as arrays, for any way of playing on."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from qbj.blackjack.exact import kernels
from qbj.blackjack.exact.cards import (
    BUST,
    CHARLIE,
    NATURAL,
    natural_hole,
    settle_scores,
    surrenders_early,
    with_card,
)
from qbj.blackjack.exact.hand_graphs import (
    NO_HAND,
    HandGraph,
    dealer_hands,
    dealer_needs_card,
    hits_left,
    naturals,
    player_hands,
    sizes,
    totals,
)
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.exact.splits import most_hands, split_hand_actions, split_terms

SplitPlay = Callable[[int, int, Sequence[str]], str]
"""Picks one of the actions allowed, given the up card and the index of a two-card split hand."""

_SPLIT_ACTIONS = {"stand": kernels.STAND, "hit": kernels.HIT, "double": kernels.DOUBLE}


class HandValues:
    """Arrays of shape (up cards, hands) over `hands`.

    Each holds a *return*: the payoff plus the first stake, so that a bust adds nothing. A return
    counts only rounds that pass the peek, and is multiplied by the chance of drawing the hand's
    cards in one given order. A hand's return for a hit is then the plain sum of its children's,
    and a payoff is `return / chance - 1`.

    Attributes:
        chance: The chance of one order of the hand's cards, and of passing the peek.
        no_natural: The same chance, and of the dealer having no natural.
        stand: For each dealer's bit, the return for standing if no hand is a natural.
        stand_dealt: The same for an unsplit hand, which can be one.
        surrender: An early one also gets back half of the stakes that the peek would take.
        dealt: The indices of the two-card hands.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.hands = hands = player_hands(rules)
        self.dealt = np.flatnonzero(sizes(hands.counts) == 2)
        self.may_hit = hits_left(rules, hands.counts)
        self._scores = _scores(rules, hands.counts)
        if rules.charlie:
            self._scores[sizes(hands.counts) == rules.charlie] = rules.target + 1
        self._shoes = np.array(rules.shoe) - np.eye(len(rules.deck), dtype=int)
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
        self.no_natural = no_natural
        is_natural = naturals(rules, hands.counts)
        natural = (1 + float(rules.natural_pays)) * no_natural + (self.chance - no_natural)
        self.stand_dealt = np.where(is_natural, natural, self.stand)
        self.surrender = no_natural / 2
        for row in (up - 1 for up in self._dealers[1] if surrenders_early(rules, up)):
            # A natural gives up the push that the peek might have brought it.
            self.surrender[row] = drawn[row] / 2 - is_natural * (drawn[row] - self.chance[row])
        # The chance that a further bet is at stake.
        self._at_stake = no_natural if rules.original_bets_only else self.chance
        self.double = 2 * self.hit(1, np.zeros(shape, dtype=bool)) - self._at_stake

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
        once, again = self._at_stake.copy(), self._at_stake.copy()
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
        rows = self._split_stakes(card, hits, play)
        (ups, held), bets, stakes = rows[:, :2].T.astype(int), rows[:, 2:4], rows[:, 4:]
        counts = self.hands.counts.take(held.repeat(depth), axis=0)
        counts[:, card - 1] += np.tile(np.arange(1, depth + 1, dtype=np.int8), len(held))
        scores = self._scores[held].repeat(depth)
        payoffs = np.zeros((len(self.rules.deck), depth, 2))
        starts = np.searchsorted(ups, np.arange(len(payoffs) + 1)).tolist()
        for up in self._dealers[1]:
            own, deep = (slice(starts[up - 1] * n, starts[up] * n) for n in (1, depth))
            drawn, no_natural = self._chances(up, counts[deep])
            returned = drawn * self._mean_returns(up, 1, counts[deep], scores[deep])
            chance = no_natural if self.rules.peek or self.rules.original_bets_only else drawn
            payoffs[up - 1] = returned.reshape(-1, depth).T @ stakes[own]
            payoffs[up - 1] -= chance.reshape(-1, depth).T @ bets[own]
        return payoffs

    def _split_stakes(self, card: int, hits: np.ndarray, play: SplitPlay) -> np.ndarray:
        """Asks `play` about each second card, and returns the rows of `kernels.split_stakes`."""
        children, alone = self.hands.children, self.hands.find((card,))
        actions = np.full((len(hits), len(hits)), kernels.NOT_DEALT)
        for second, index in enumerate(children[alone].tolist()):
            if index != NO_HAND:
                allowed = split_hand_actions(self.rules, card, with_card((card,), second + 1))
                for up in self._dealers[1]:
                    actions[up - 1, second] = _SPLIT_ACTIONS[play(up, index, allowed)]
        pair = self.hands.find((card, card))
        return kernels.split_stakes(children, pair, alone, actions, hits & self.may_hit)

    def _chances(self, up: int, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The chance of one order of each hand; and of that with no natural for the dealer."""
        shoe = self._without(up)
        drawn = kernels.draw_chances(shoe, counts)
        hole = natural_hole(self.rules, up)
        if hole is None:
            return drawn, drawn
        left = np.maximum(shoe.sum() - sizes(counts).astype(int), 1)
        return drawn, drawn * (left - (shoe[hole - 1] - counts[:, hole - 1])) / left

    def _mean_returns(
        self, up: int, bit: int, counts: np.ndarray, scores: np.ndarray
    ) -> np.ndarray:
        dealer = self._dealers[bit][up]
        return kernels.mean_returns(self._without(up), counts, scores, self._returns, *dealer)

    def _without(self, up: int) -> np.ndarray:
        return self._shoes[up - 1]


hand_values = functools.lru_cache(maxsize=2)(HandValues)


def _scores(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """Each hand's total, or `BUST`."""
    points = totals(rules, counts)
    return np.where(points > rules.target, BUST, points)


def _returns_by_score(rules: Rules) -> np.ndarray:
    """Tabulates the stake plus `settle_scores`: a bust, each total, then Charlie or her natural."""
    totals = [BUST, *range(1, rules.target + 1)]
    ours, theirs = [*totals, CHARLIE], [*totals, NATURAL]
    return 1.0 + np.array([[settle_scores(rules, p, d) for d in theirs] for p in ours], dtype=float)


def _dealer_arrays(rules: Rules, graph: HandGraph, bit: int) -> tuple[np.ndarray, ...]:
    """Lays out the dealer's hands for `kernels.mean_returns`."""
    scores = _scores(rules, graph.counts)
    scores[naturals(rules, graph.counts)] = rules.target + 1
    unfinished = dealer_needs_card(rules, graph.counts, bit)
    before, ranks = (np.cumsum(unfinished) - 1)[graph.parents], graph.last_ranks
    copies = graph.counts[graph.parents, ranks] - graph.counts[0, ranks]
    steps = np.column_stack([before, ranks, copies, sizes(graph.counts) - 1])[unfinished]

    stands = np.flatnonzero(~unfinished & (scores != BUST))
    last_cards = (scores * len(rules.deck) + ranks) * (rules.target + 1) + copies
    stands = stands[np.argsort(last_cards[stands], kind="stable")]
    keys = last_cards[stands]
    members = (np.arange(len(keys)) - np.searchsorted(keys, keys)) % kernels.ENDINGS_AT_ONCE
    places, firsts = (np.cumsum(members == 0) - 1, members), stands[members == 0]
    # A group that is not full has no orders in its spare places.
    groups, orders = np.zeros((2, len(firsts), kernels.ENDINGS_AT_ONCE))
    groups[places], orders[places] = before[stands], graph.orders[stands]
    endings = np.column_stack([ranks[firsts], copies[firsts], scores[firsts], groups])
    return steps.astype(np.uint32), endings.astype(np.uint32), orders
