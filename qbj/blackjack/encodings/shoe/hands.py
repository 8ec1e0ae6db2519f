"""When each hand stops, what a card's weight is, and how many registers the hands need."""

import dataclasses
import functools
import itertools
from typing import NamedTuple

import numpy as np

from qbj.blackjack.exact.cards import (
    BUST,
    CHARLIE,
    NATURAL,
    available,
    natural_chance,
    settle_scores,
    without,
)
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.exhaustion import require_enough_cards
from qbj.blackjack.exact.hand_graphs import (
    HandGraph,
    dealer_hands,
    dealer_needs_card,
    grow_hands,
    hits_left,
    naturals,
    totals,
)
from qbj.blackjack.exact.payoffs import hits_again
from qbj.blackjack.exact.rules import Rules

TOLERANCE = 1e-4
"""The most that running out of registers may move a game's expectation, whatever the moves."""

# A hand that is cut short can at worst turn a win into a loss.
_WORST_SWING = 2


@dataclasses.dataclass(frozen=True, eq=False)
class Hands:
    """One owner's hands.

    Attributes:
        draws: Which of them take another card.
        scores: Each one's total; or one above the target for a bust, two for a natural, and three
            for a Charlie.
    """

    graph: HandGraph
    draws: np.ndarray
    scores: np.ndarray

    @functools.cached_property
    def sizes(self) -> np.ndarray:
        return self.graph.counts.sum(axis=1)


class Registers(NamedTuple):
    """How many cards each owner can draw, besides the hole card."""

    player: int
    dealer: int


@functools.lru_cache(maxsize=64)
def his_hands(rules: Rules, up: int, dealer_bit: int) -> Hands:
    """The hands of a player who takes a third card, and then plays on as well as he can."""
    shoe = np.array(without(rules.shoe, [up]))
    cards = np.arange(1, len(shoe) + 1)

    def takes(counts: np.ndarray) -> np.ndarray:
        possible = (counts <= shoe).all(axis=1)
        draws = possible & (counts.sum(axis=1) <= 2)
        for row in np.flatnonzero(possible & ~draws & hits_left(rules, counts)):
            hand = tuple(cards.repeat(counts[row]).tolist())
            draws[row] = hits_again(rules, hand, up, dealer_bit)
        decided.append(draws)
        return draws[:, None]

    decided: list[np.ndarray] = []
    graph = grow_hands(rules, (), takes)
    scores = _scores(rules, graph)
    if rules.charlie:
        is_charlie = (graph.counts.sum(axis=1) == rules.charlie) & (scores <= rules.target)
        scores[is_charlie] = rules.target + 3
    return Hands(graph, np.concatenate(decided), scores)


@functools.lru_cache(maxsize=64)
def her_hands(rules: Rules, up: int, dealer_bit: int) -> Hands:
    """The dealer's hands, from her up card on."""
    graph = dealer_hands(rules, dealer_bit)[up]
    return Hands(graph, dealer_needs_card(rules, graph.counts, dealer_bit), _scores(rules, graph))


def _scores(rules: Rules, graph: HandGraph) -> np.ndarray:
    points = np.minimum(totals(rules, graph.counts), rules.target + 1)
    return np.where(naturals(rules, graph.counts), rules.target + 2, points)


@functools.lru_cache(maxsize=16)
def payoff_table(rules: Rules) -> np.ndarray:
    """What each of his scores wins against each of hers."""
    scores = [*range(rules.target + 1), BUST, NATURAL] + [CHARLIE] * bool(rules.charlie)
    return np.array([[settle_scores(rules, his, hers) for hers in scores] for his in scores], float)


@functools.lru_cache(maxsize=16)
def payoff_values(rules: Rules) -> np.ndarray:
    return np.unique(payoff_table(rules))


@functools.lru_cache(maxsize=16)
def total_index(rules: Rules) -> np.ndarray:
    """Numbers the outcomes that `tvd` tells apart, by the strategy bits, his score and hers."""
    # A natural counts as its total, and a Charlie as a total of its own.
    charlie = [rules.target + 2] if rules.charlie else []
    totals = np.array([*range(rules.target + 2), rules.target, *charlie])
    shape = 4, totals.max() + 1, totals.max() + 1
    return np.ravel_multi_index(np.ix_(np.arange(4), totals, totals), shape)


def stopping_score(rules: Rules) -> int:
    """His score after which she draws nothing, as in `dealer_plays_on`, or one that never comes."""
    return rules.target + (4 if rules.max_hits == 1 else 1)


@functools.lru_cache(maxsize=1024)
def peek_weight(rules: Rules, deal: Deal) -> float:
    """Makes up for the strings to which a peek gives no weight."""
    passes = 1 - natural_chance(rules, deal.player, deal.up) if rules.peek else 1
    return float(1 / passes) if passes else 0.0


def inverse_odds(rules: Rules) -> np.ndarray:
    """One over the chance that a register shows each rank, or 0 for a rank that the shoe lacks."""
    shoe = np.array(rules.shoe)
    return np.where(shoe > 0, shoe.sum() / np.maximum(shoe, 1), 0.0)


def next_chances(left: np.ndarray) -> np.ndarray:
    """The chance of each rank from each row of cards that are left."""
    return np.maximum(left, 0) / np.maximum(left.sum(axis=-1, keepdims=True), 1)


@functools.lru_cache(maxsize=16)
def registers_needed(rules: Rules) -> Registers:
    """Returns the fewest registers that keep every strategy's expectation within `TOLERANCE`."""
    his, hers = _needs_more(rules)
    enough = [
        Registers(player, dealer)
        for player, dealer in itertools.product(range(1, len(his)), range(1, len(hers)))
        if _WORST_SWING * (his[player] + hers[dealer]) <= TOLERANCE
    ]
    return min(enough, key=lambda counts: (sum(counts), run_out_chance(rules, counts)))


def run_out_chance(rules: Rules, registers: Registers) -> float:
    """Bounds the share of all rounds in which a hand wants a card after its last register.

    It is the player's chance if he always hits, plus the dealer's if she is never stopped.
    """
    pairs = zip(_needs_more(rules), registers, strict=True)
    return float(sum(chances[min(count, len(chances) - 1)] for chances, count in pairs))


@functools.lru_cache(maxsize=16)
def _needs_more(rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """For each owner, the chance of wanting more than 0, 1, 2 … draws. The last is 0."""
    require_enough_cards(rules)
    longest = rules.target + 2
    his, hers = np.zeros((2, longest))
    for up, count in available(rules.shoe):
        share, shoe = count / sum(rules.shoe), np.array(without(rules.shoe, [up]))
        # A deal may come with either dealer's bit, so a hand counts if it draws with one of them.
        for bit in (0, 1):
            his += share * _drawing_chances(his_hands(rules, up, bit), shoe, longest)
        hers += share * _drawing_chances(her_hands(rules, up, 1), np.array(rules.shoe), longest)
    return his, hers


def _drawing_chances(hands: Hands, shoe: np.ndarray, length: int) -> np.ndarray:
    """The chance of holding 2, 3, 4 … cards and wanting another."""
    graph = hands.graph
    last_card = next_chances(shoe - graph.counts)[graph.parents, graph.last_ranks]
    chances = np.ones(len(graph))
    for size in range(hands.sizes[0] + 1, hands.sizes[-1] + 1):
        level = hands.sizes == size
        chances[level] = chances[graph.parents[level]] * last_card[level]
    return np.bincount(hands.sizes, chances * graph.orders * hands.draws, length + 2)[2:][:length]
