"""Every hand that the player or the dealer can hold, enumerated once as multisets of cards."""

import dataclasses
import functools
from collections.abc import Callable

import numpy as np

from qbj.blackjack.exact.cards import available, dealer_draws_on, is_natural, most_hits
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
    # NumPy multiplies matrices of floats several times faster than those of integers.
    return (counts @ np.arange(1, counts.shape[-1] + 1, dtype=np.float32)).astype(int)


def sizes(counts: np.ndarray) -> np.ndarray:
    """How many cards each hand holds. `sum` is several times slower along so short an axis."""
    return np.einsum("hr->h", counts)


def totals(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """`cards.total` for many hands."""
    points = hard_totals(counts)
    bonus = rules.soft_ace - 1
    fitting = np.maximum(rules.target - points, 0) // max(bonus, 1)
    return points + bonus * np.minimum(counts[:, 0], fitting)


def naturals(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """`cards.is_natural` for many hands."""
    ace_and_top = (sizes(counts) == 2) & (counts[:, 0] == 1) & (counts[:, -1] == 1)
    return ace_and_top & is_natural(rules, (1, len(rules.deck)))


def hits_left(rules: Rules, counts: np.ndarray) -> np.ndarray:
    """`cards.may_hit` for many hands."""
    within_limit = sizes(counts) - 2 < most_hits(rules)
    return within_limit & (hard_totals(counts) < rules.target)


def dealer_needs_card(rules: Rules, counts: np.ndarray, bit: int = 1) -> np.ndarray:
    """Which of the dealer's hands lack the hole card or, if her bit is 1, must draw."""
    no_hole = sizes(counts) == 1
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
        return (fits & hits_left(rules, counts)[:, None]) | (sizes(counts) < 2)[:, None]

    return grow_hands(rules, (), takes)


@functools.lru_cache(maxsize=4)
def dealer_hands(rules: Rules, bit: int) -> dict[int, HandGraph]:
    """The dealer's hands for each up card.

    Raises:
        InputError: If they are too many to play against every hand of the player's.
    """

    def takes(counts: np.ndarray) -> np.ndarray:
        return dealer_needs_card(rules, counts, bit)[:, None]

    ups = [up for up, _ in available(rules.shoe)]
    most = MAX_PAIRINGS // len(player_hands(rules))
    graphs = _grow_side_by_side(rules, [(up,) for up in ups], takes, most)
    return dict(zip(ups, graphs, strict=True))


def pairings(rules: Rules) -> int:
    """Counts the pairs of a player's hand and a dealer's hand: the size of the problem."""
    return len(player_hands(rules)) * sum(map(len, dealer_hands(rules, 1).values()))


def grow_hands(rules: Rules, first: Hand, takes: Callable[[np.ndarray], np.ndarray]) -> HandGraph:
    """Adds cards to `first`, one size at a time, wherever `takes(counts)` admits a rank."""
    return _grow_side_by_side(rules, [first], takes)[0]


def _grow_side_by_side(
    rules: Rules,
    firsts: list[Hand],
    takes: Callable[[np.ndarray], np.ndarray],
    most: float = np.inf,
) -> list[HandGraph]:
    """Grows a graph from each of `firsts`, which are of one size, up to `most` hands in all."""
    shoe = np.array(rules.shoe)
    one_card = np.eye(len(shoe), dtype=np.int8)
    # A hand's key has a digit for each rank, and the highest says which graph it is in.
    *digits, graph_digit = np.cumprod([1, *(MAX_TARGET // np.arange(1, len(shoe) + 1) + 3)])
    place_values = np.array(digits)
    counts = one_card[np.array(firsts, dtype=int) - 1].sum(axis=1, dtype=np.int8)
    keys = counts @ place_values + np.arange(len(firsts)) * graph_digit
    parents, last_ranks = np.arange(len(firsts)), np.zeros(len(firsts), dtype=int)
    orders: np.ndarray = np.ones(len(firsts))
    levels = []
    start = 0
    while len(counts):
        if start + len(counts) > most:
            raise InputError(
                f"target={rules.target} with dealer_stands={rules.dealer_stands} is too large to "
                f"solve: the player's and the dealer's hands make over {MAX_PAIRINGS:,} pairs. "
                "Lower target, dealer_stands or max_hits, or use fewer ranks."
            )
        sources, ranks = np.nonzero(takes(counts) & (counts < shoe))
        grown, chosen, targets = np.unique(
            keys[sources] + place_values[ranks], return_index=True, return_inverse=True
        )
        children = np.full(counts.shape, NO_HAND, dtype=np.int32)
        children[sources, ranks] = start + len(counts) + targets
        levels.append((keys // graph_digit, counts, children, parents, last_ranks, orders))

        keys, parents, last_ranks = grown, start + sources[chosen], ranks[chosen]
        start += len(counts)
        counts = counts.take(sources[chosen], axis=0) + one_card.take(last_ranks, axis=0)
        orders = np.bincount(targets, orders[sources])
    return _separate(*map(np.concatenate, zip(*levels, strict=True)))


def _separate(owners: np.ndarray, *fields: np.ndarray) -> list[HandGraph]:
    """Takes the hands of each owner out of the fields of one graph, and numbers them afresh."""
    graphs = []
    numbers = np.full(len(owners) + 1, NO_HAND, dtype=np.int32)  # The last is that of `NO_HAND`.
    for owner in range(owners.max() + 1):
        hands = np.flatnonzero(owners == owner)
        numbers[hands] = np.arange(len(hands))
        counts, children, parents, *rest = (field.take(hands, axis=0) for field in fields)
        graphs.append(HandGraph(counts, numbers.take(children), numbers.take(parents), *rest))
    return graphs
