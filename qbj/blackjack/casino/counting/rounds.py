"""Plays a round on the arrays of `Shoes`, with each decision made at the count of that moment."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino.counting.shoes import Returns, Shoes
from qbj.blackjack.casino.counting.survey import Start
from qbj.blackjack.casino.counting.tags import Count
from qbj.blackjack.casino.hands import legal_actions
from qbj.blackjack.casino.index_plays import CellPlay
from qbj.blackjack.casino.layout import ACTIONS, COUNTS, DOUBLE, HIT, MOVES, SPLIT, STAND, SURRENDER
from qbj.blackjack.charts.cells import CLASSICAL_MOVES, TotalStrategy, cells, first_allowed
from qbj.blackjack.exact import kernels
from qbj.blackjack.exact.hand_graphs import NO_HAND, naturals
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.exact.splits import declines

# The decisions that one cell of a strategy makes.
OPENING, SPLIT_HAND, GOING_ON, STOPPED = STAGES = range(4)

_UNREACHED = 1e-4
"""The weight of a split hand at counts where nobody splits. It points an index the right way."""

_CODES = ACTIONS | {move: code for code, move in enumerate(MOVES)}


class Allowed(NamedTuple):
    """What a cell's two cards may do: when dealt, besides a move; and after a split."""

    dealt: frozenset[str] = frozenset()
    split: frozenset[str] = frozenset()


@functools.lru_cache(maxsize=4096)
def codes(play: CellPlay, allowed: Allowed) -> tuple[int, int, int, int]:
    """Returns the action of `layout` that a cell takes at each of the `STAGES`."""
    opening = play.opening or [CLASSICAL_MOVES.get(action, action) for action in play.actions]
    return (
        _CODES[first_allowed(opening, {*allowed.dealt, *MOVES})],
        _CODES[first_allowed(play.actions, allowed.split)],
        _CODES[first_allowed(play.actions, ("hit", "stand"))],
        HIT if play.hits_if_stopped else STAND,
    )


@dataclasses.dataclass(frozen=True)
class Options:
    """What each action adds to a round's mean return, at each count of the moment.

    Attributes:
        returns: Shape (stages, actions of `layout`, counts, cells).
        insurance: Shape (counts,).
    """

    returns: np.ndarray
    insurance: np.ndarray


class _Round(NamedTuple):
    """One `Start`, played. The arrays' last axes are the up card and the hand.

    Attributes:
        places: The place in `layout.COUNTS` of the count with each hand in sight.
        taken: The action at each stage.
        hit: The return for a hit, for each of the dealer's bits.
        opening: The return for each action on the two cards dealt.
        split_hand: The return for standing, hitting and doubling after a split.
        per_split: By pair, the orders of a split hand's two cards that one split stands for.
    """

    returns: Returns
    places: np.ndarray
    taken: np.ndarray
    hit: np.ndarray
    opening: np.ndarray
    split_hand: np.ndarray
    per_split: np.ndarray


class Rounds:
    """One player's rounds, alone at the table.

    Attributes:
        allowed: What each cell's two cards may do.
    """

    def __init__(
        self, rules: Rules, shoes: Shoes, count: Count, basic: TotalStrategy, bits: np.ndarray
    ) -> None:
        """Readies the hands.

        Args:
            rules: The table's rules.
            shoes: The shoes, solved with `basic`.
            count: The player's count.
            basic: His strategy without index plays.
            bits: The chances of the bits 00, 01, 10 and 11 after each of `layout.MOVES`.
        """
        self._rules, self._shoes, self._count, self._bits = rules, shoes, count, bits
        self._values = values = shoes.values
        hands, short = values.hands, shoes.short_hands
        tags = np.array(count.tags, dtype=float)
        self._tags_seen = np.add.outer(tags, hands.counts @ tags)
        self._cards_seen = hands.counts.sum(axis=1) + 1
        self._dealt = np.where(self._cards_seen == 3, hands.orders, 0)[:short]
        self._ties = self._dealt * naturals(rules, hands.counts[:short]) * rules.peek

        self.allowed = [Allowed()] * len(cells(rules))
        for index in values.dealt.tolist():
            hand = hands.hand(index)
            split = frozenset(legal_actions(rules, "split", hand) - {"split"})
            for up, cell in enumerate(shoes.cells[:, index].tolist(), 1):
                self.allowed[cell] = Allowed(frozenset(declines(rules, hand, up)), split)

        # Each card that may be played on after a split, its pair, and the hands that it starts.
        self._singles = [
            single
            for card, single in enumerate(hands.children[0].tolist(), 1)
            if single != NO_HAND and (card > 1 or rules.draw_to_split == "all")
        ]
        self._pairs = hands.children[self._singles, hands.last_ranks[self._singles]]
        self._starts = np.zeros((len(self._singles), short))
        for row, children in zip(self._starts, hands.children[self._singles], strict=True):
            row[children[children != NO_HAND]] = 1
        self._starts[:, self._pairs] = 0  # Those are split again.
        self._basic = self._plan({0: basic})[:, 0, shoes.cells]

    def edges(
        self,
        starts: Iterable[Start],
        strategies: Mapping[int, TotalStrategy],
        insures: Mapping[int, bool],
    ) -> list[float]:
        """Returns the expectation of a round from each start."""
        plan = self._plan(strategies)
        insured = np.array([insures[count] for count in COUNTS])
        short = self._shoes.short_hands
        splits = [
            ["split" in strategy.actions[cell] for cell in cells(self._rules)]
            for strategy in strategies.values()
        ]
        always, never = np.all(splits, axis=0), ~np.any(splits, axis=0)
        resplits = np.select([always, never], [1, 0], -1)[self._shoes.cells[:, :short]]
        edges = []
        for start in starts:
            played = self._play(start, plan, resplits)
            returns = played.returns
            chosen = np.choose(played.taken[OPENING, :, :short], played.opening)
            # A peek that finds a natural returns the stake to a player who has one too.
            tied = (returns.drawn - returns.chance[:, :short]) @ self._ties
            insurance = self._insurance(returns) @ insured[played.places[0, :short]]
            edges.append(float((chosen @ self._dealt + tied).sum() + insurance - 1))
        return edges

    def options(self, starts: Iterable[Start], strategies: Mapping[int, TotalStrategy]) -> Options:
        """Values each action of each cell, if the rest of the round is played by `strategies`."""
        plan, values, short = self._plan(strategies), self._values, self._shoes.short_hands
        size = len(COUNTS) * len(self.allowed)
        sums = np.zeros((len(STAGES), SURRENDER + 1, size))
        insurance = np.zeros(len(COUNTS))
        for start in starts:
            played = self._play(start, plan, np.array(-1))
            returns, first = played.returns, played.taken[OPENING, :, :short]
            split_hands = (played.per_split * (first[:, self._pairs] == SPLIT)) @ self._starts
            departures = np.zeros((2, *returns.chance.shape))
            for bit in (0, 1):
                draws = np.append(self._bits[:, 2 + bit], np.zeros(3))
                departures[bit, :, :short] = self._dealt * draws[first]
            departures[1, :, :short] += split_hands * (played.taken[SPLIT_HAND, :, :short] == HIT)

            where = played.places * len(self.allowed) + self._shoes.cells
            for bit, stage, stand in ((0, STOPPED, returns.stopped), (1, GOING_ON, returns.stand)):
                orders = values.arrivals(departures[bit], played.taken[stage] == HIT)
                gains = start.frequency * orders * values.may_hit * (played.hit[bit] - stand)
                sums[stage, HIT] += np.bincount(where.ravel(), gains.ravel(), size)
            two_cards = where[:, :short].ravel()
            for stage, amounts in (
                (OPENING, played.opening * self._dealt),
                (SPLIT_HAND, played.split_hand * (split_hands + _UNREACHED * self._dealt)),
            ):
                for action, amount in enumerate(start.frequency * amounts):
                    np.add.at(sums[stage, action], two_cards, amount.ravel())
            gains = start.frequency * self._insurance(returns)
            np.add.at(insurance, played.places[0, :short], gains)
        return Options(sums.reshape(*sums.shape[:2], len(COUNTS), -1), insurance)

    def _plan(self, strategies: Mapping[int, TotalStrategy]) -> np.ndarray:
        """Returns the action taken, shape (stages, counts, cells)."""
        every = list(zip(cells(self._rules), self.allowed, strict=True))
        distinct = {id(strategy): strategy for strategy in strategies.values()}
        plans = {
            key: [codes(CellPlay.of(strategy, cell), allowed) for cell, allowed in every]
            for key, strategy in distinct.items()
        }
        by_count = [plans[id(strategy)] for strategy in strategies.values()]
        return np.array(by_count, dtype=np.int8).transpose(2, 0, 1).copy()

    def _play(self, start: Start, plan: np.ndarray, resplits: np.ndarray) -> _Round:
        """Plays a start. `resplits` is 1 or 0 by pair, or −1 for whichever is better."""
        values, short = self._values, self._shoes.short_hands
        returns = self._shoes.returns(start)
        unseen = start.judged or start.unseen - self._cards_seen
        places = self._count.places(self._rules, start.running + self._tags_seen, unseen)
        taken = plan.reshape(len(STAGES), -1).take(places * plan.shape[2] + self._shoes.cells, 1)

        def hit_returns(stand: np.ndarray, actions: np.ndarray) -> np.ndarray:
            margins = np.where((actions == HIT) & values.may_hit, -np.inf, np.inf)
            return kernels.hit_returns(values.hands.children, stand, margins)

        def after_split(hit: np.ndarray) -> np.ndarray:
            actions = np.zeros((DOUBLE + 1, *returns.double.shape))
            actions[[STAND, HIT, DOUBLE]] = returns.stand[:, :short], hit[:, :short], returns.double
            return actions

        stopped_hit = hit_returns(returns.stopped, taken[STOPPED])
        hit = hit_returns(returns.stand, taken[GOING_ON])
        split_hand = after_split(hit)

        # Splits were solved without index plays, which gain as much on a split hand as unsplit.
        basic = after_split(hit_returns(returns.stand, self._basic[GOING_ON]))
        gains = np.choose(taken[SPLIT_HAND, :, :short], split_hand)
        gains -= np.choose(self._basic[SPLIT_HAND, :, :short], basic)
        singles = returns.chance[:, self._singles]
        per_split = 2 * returns.chance[:, self._pairs] / np.where(singles > 0, singles, np.inf)
        better = np.maximum(returns.split_once, returns.resplit)
        split = np.choose(resplits + 1, [better, returns.split_once, returns.resplit])
        split[:, self._pairs] += per_split * (gains @ self._starts.T)

        by_bits = [
            returns.stopped_dealt,
            returns.stand_dealt,
            stopped_hit[:, :short],
            hit[:, :short],
        ]
        moves = np.tensordot(self._bits, by_bits, 1)
        opening = np.array([*moves, returns.double, split, returns.surrender])
        hits = np.array([stopped_hit, hit])
        return _Round(returns, places, taken, hits, opening, split_hand, per_split)

    def _insurance(self, returns: Returns) -> np.ndarray:
        """What insuring each two cards adds: one bet against a natural, and otherwise −½."""
        no_natural = returns.no_natural[0]
        return (returns.drawn[0] - 1.5 * no_natural) * self._dealt * self._rules.insurance
