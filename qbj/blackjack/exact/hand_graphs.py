"""Every hand that the player or the dealer can hold, enumerated once as multisets of cards."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from qbj.blackjack.exact.cards import available, dealer_draws_on, is_natural
from qbj.blackjack.exact.rules import MAX_TARGET, Hand, Rules
from qbj.support.errors import InputError

MAX_PAIRINGS = 5_000_000_000
"""The most pairs of a player's hand and a dealer's hand that the solver takes on."""

NO_HAND = -1


@dataclasses.dataclass(frozen=True, eq=False)
class HandGraph:
    """Hands in order of size. The first is the one that the others grow from.

    Attributes:
        counts: How many cards of each rank a hand holds, shape (hands, ranks).
        children: The hand that each further card makes, or `NO_HAND`, shape (hands, ranks).
        parents: One hand that is a card short of this one.
        last_ranks: The index of that card's rank.
        orders: In how many orders the hand's ranks can have been drawn.
    """

    counts: np.ndarray
    children: np.ndarray
    parents: np.ndarray
    last_ranks: np.ndarray
    orders: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    def hand(self, index: int) -> Hand:
        counts = self.counts[index].tolist()
        return tuple(card for card, count in available(counts) for _ in range(count))

    def find(self, cards: Hand) -> int:
        """Returns the index of the first hand with `cards` added, which must be in the graph."""
        index = 0
        for card in cards:
            index = self.children[index, card - 1]
        return int(index)


def hard_totals(counts: np.ndarray) -> np.ndarray:
    return counts @ np.arange(1, counts.shape[-1] + 1)


def totals(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """`cards.total` for many hands."""
    points = hard_totals(counts)
    bonus = rules.soft_ace - 1
    fitting = np.maximum(rules.target - points, 0) // max(bonus, 1)
    return points + bonus * np.minimum(counts[:, 0], fitting)


def naturals(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """`cards.is_natural` for many hands."""
    ace_and_top = (counts.sum(axis=1) == 2) & (counts[:, 0] == 1) & (counts[:, -1] == 1)
    return ace_and_top & is_natural(rules, (1, len(rules.deck)))


def hits_left(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """`cards.may_hit` for many hands."""
    within_limit = counts.sum(axis=1) - 2 < (rules.max_hits or MAX_TARGET)
    return within_limit & (hard_totals(counts) < rules.target)


def dealer_needs_card(rules: Rules, counts: np.ndarray, bit: int = 1) -> np.ndarray:
    """Which of the dealer's hands lack the hole card or, if her bit is 1, must draw."""
    no_hole = counts.sum(axis=1) == 1
    if not bit:
        return no_hole
    points = totals(rules, counts)
    hits_as_soft = rules.hit_soft and (points > hard_totals(counts)) & ~naturals(rules, counts)
    return no_hole | dealer_draws_on(rules, points, hits_as_soft)


@functools.lru_cache(maxsize=4)
def player_hands(rules: Rules) -> HandGraph:
    """The player's hands, from no cards on. Only those of two cards can be bust."""
    cards = np.arange(1, len(rules.deck) + 1)

    def takes(counts: np.ndarray) -> np.ndarray:
        fits = hard_totals(counts)[:, None] + cards <= rules.target
        return (fits & hits_left(rules, counts)[:, None]) | (counts.sum(axis=1) < 2)[:, None]

    return grow_hands(rules, (), takes)


@functools.lru_cache(maxsize=4)
def dealer_hands(rules: Rules, bit: int) -> dict[int, HandGraph]:
    """The dealer's hands for each up card.

    Raises:
        InputError: If they are too many to play against every hand of the player's.
    """

    def takes(counts: np.ndarray) -> np.ndarray:
        return dealer_needs_card(rules, counts, bit)[:, None]

    graphs, room = {}, MAX_PAIRINGS // len(player_hands(rules))
    for up, _ in available(rules.shoe):
        graphs[up] = grow_hands(rules, (up,), takes)
        room -= len(graphs[up])
        if room < 0:
            raise InputError(
                f"target={rules.target} with dealer_stands={rules.dealer_stands} is too large to "
                f"solve: the player's and the dealer's hands make over {MAX_PAIRINGS:,} pairs. "
                "Lower target, dealer_stands or max_hits, or use fewer ranks."
            )
    return graphs


def pairings(rules: Rules) -> int:
    """Counts the pairs of a player's hand and a dealer's hand: the size of the problem."""
    return len(player_hands(rules)) * sum(map(len, dealer_hands(rules, 1).values()))


def grow_hands(rules: Rules, first: Hand, takes: Callable[[np.ndarray], np.ndarray]) -> HandGraph:
    """Adds cards to `first`, one size at a time, wherever `takes(counts)` admits a rank."""
    shoe = np.array(rules.shoe)
    one_card = np.eye(len(shoe), dtype=np.int8)
    place_values = (MAX_TARGET + 2) ** np.arange(len(shoe), dtype=np.int64)
    counts = one_card[[card - 1 for card in first]].sum(axis=0, keepdims=True, dtype=np.int8)
    parents, last_ranks = np.zeros((2, 1), dtype=int)
    orders: np.ndarray = np.ones(1)
    levels = []
    start = 0
    while len(counts):
        sources, ranks = np.nonzero(takes(counts) & (counts < shoe))
        keys = (counts @ place_values)[sources] + place_values[ranks]
        _, chosen, targets = np.unique(keys, return_index=True, return_inverse=True)
        children = np.full(counts.shape, NO_HAND, dtype=np.int32)
        children[sources, ranks] = start + len(counts) + targets
        levels.append((counts, children, parents, last_ranks, orders))

        parents = start + sources[chosen]
        last_ranks = ranks[chosen]
        start += len(counts)
        counts = counts[sources[chosen]] + one_card[last_ranks]
        orders = np.bincount(targets, orders[sources])
    return HandGraph(*map(np.concatenate, zip(*levels, strict=True)))
