"""Derives a counter's tags, index plays and bets for one table, and keeps each on disk."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from qbj.blackjack.casino.counting.best_tags import best_tags
from qbj.blackjack.casino.counting.indices import LEAST_GAIN, Index, best_indices, best_threshold
from qbj.blackjack.casino.counting.ramp import Outlook, Ramp, best_ramp
from qbj.blackjack.casino.counting.rounds import Rounds
from qbj.blackjack.casino.counting.shoes import Shoes
from qbj.blackjack.casino.counting.spreads import Limits
from qbj.blackjack.casino.counting.survey import Start, Survey, survey
from qbj.blackjack.casino.counting.tags import (
    Count,
    Tags,
    TagsLike,
    auto_levels,
    read_tags,
    tags_text,
)
from qbj.blackjack.casino.counting.thresholds import Threshold
from qbj.blackjack.casino.index_plays import CellPlay, by_count
from qbj.blackjack.casino.layout import COUNTS
from qbj.blackjack.casino.seating import CasinoGame, ideal_bits, move_bits
from qbj.blackjack.casino.seats import Seat
from qbj.blackjack.charts.cells import TotalStrategy, cells
from qbj.blackjack.exact.exhaustion import solvable
from qbj.blackjack.exact.removal import effects_of_removal
from qbj.blackjack.exact.rules import MAX_DECKS, Rules
from qbj.support.disk_cache import kept
from qbj.support.documents import as_json
from qbj.support.errors import InputError

SURVEY_ROUNDS = 32_000_000
"""The rounds dealt for the counts' frequencies. At six decks they leave SCORE within about 0.3%."""

_INDEX_SHARE = 16
"""Indices hardly depend on the frequencies, and need only this fraction of those rounds."""

_PASSES = 2
"""The second pass values each hit with the index plays that follow it."""

_RAREST_START = 2e-6
_FEWEST_SOLVED_CARDS = 52

_FEWEST_BEHIND_THE_CUT = 20
"""With fewer cards behind the cut, the edges are measured by dealing and not solved."""

_IMPLAUSIBLE = 1e-4
"""The solved edges are given up if the rounds dealt fit them as badly as this, by a χ² test."""

_FEWEST_TESTED_ROUNDS = 1_000


@dataclasses.dataclass(frozen=True)
class CountedTable:
    """The game that a counter faces.

    Attributes:
        gamma: The entanglement that he makes use of; 0 for a player of I and X alone.
        cut: A round that would start with this many cards dealt starts a new shoe.
        rounds: How many rounds are dealt to find the counts' frequencies.
    """

    rules: Rules
    gamma: float
    theta: float
    cut: int
    rounds: int = SURVEY_ROUNDS

    @functools.cached_property
    def solved_rules(self) -> Rules:
        """The rules, with more decks if the shoe is too short to solve."""
        decks = math.ceil(_FEWEST_SOLVED_CARDS / sum(self.rules.deck))
        return solvable(self.rules.replace(decks=min(max(decks, self.rules.decks), MAX_DECKS)))

    @property
    def is_short(self) -> bool:
        behind = sum(self.rules.shoe) - self.cut
        return behind < _FEWEST_BEHIND_THE_CUT or self.solved_rules != self.rules

    @functools.cached_property
    def effects(self) -> list[float]:
        """Each rank's effect of removal from the shoe of `solved_rules`."""

        def solve() -> list[float]:
            effects = effects_of_removal(self.solved_rules, self.gamma, self.theta)
            return [effect.quantum or 0.0 for effect in effects]

        return _kept(["effects", self.rules, self.gamma, self.theta], solve)

    def tags(self, tags: TagsLike | None) -> Tags:
        """Reads tags, or derives them for `auto`."""
        if levels := auto_levels(tags):
            return best_tags(self.rules.shoe, self.effects, levels)
        return read_tags(self.rules, tags)


class Departures(NamedTuple):
    """Where a counter leaves his strategy. `insurance` is None if it never pays."""

    indices: tuple[Index, ...]
    insurance: Threshold | None


class Counter:
    """One count and one strategy, alone at a table."""

    def __init__(self, table: CountedTable, count: Count, basic: TotalStrategy) -> None:
        if len({tag for tag, held in zip(count.tags, table.rules.deck, strict=True) if held}) < 2:
            raise InputError(
                f"The tags {tags_text(count.tags)} are the same for every card of this shoe, so "
                "they tell nothing about it."
            )
        self.table, self._count, self.basic = table, count, basic

    @functools.cached_property
    def departures(self) -> Departures:
        indices, insurance = _kept(["departures", *self._key()], self._derive_departures)
        return Departures(
            tuple(Index(**index) for index in indices), insurance and Threshold(*insurance)
        )

    def strategies(self, indices: Sequence[Index]) -> dict[int, TotalStrategy]:
        return by_count(self.table.rules, self.basic, [index.play for index in indices])

    def ramp(
        self,
        limits: Limits,
        strategies: Mapping[int, TotalStrategy],
        insures: Mapping[int, bool],
        least_count: int = COUNTS[0],
    ) -> Ramp:
        """Returns the best ramp for this play, which sits out below `least_count`."""
        key = [*self._key(), [_written(self.table, s) for s in strategies.values()], insures]
        *sums, method = _kept(["outlook", *key], lambda: self._outlook(strategies, insures))
        rounds, nets, squares = map(np.array, sums)
        outlook, plays = Outlook(rounds, nets, squares, method), np.array(COUNTS) >= least_count
        ramp = best_ramp(outlook, limits, plays)
        bets = {n: Fraction(bet > 0 and n >= least_count) for n, bet in ramp.bets.items()}
        if all(bets.values()):
            return ramp

        def deal_again() -> np.ndarray:
            return self._survey(strategies, insures, self.table.rounds, bets).rounds

        # A round that is sat out takes fewer cards, so those counts last for more rounds.
        rounds = np.array(_kept(["sitting out", *key, bets], deal_again))
        return best_ramp(outlook.with_rounds(rounds), limits, np.array([*bets.values()]) > 0)

    @functools.cached_property
    def _shoes(self) -> Shoes:
        return Shoes(self.table.solved_rules, self._count.tags, self.basic)

    @functools.cached_property
    def rounds(self) -> Rounds:
        table = self.table
        bits = move_bits(table.gamma, table.theta)
        return Rounds(table.rules, self._shoes, self._count, self.basic, bits)

    @functools.cached_property
    def starts(self) -> list[Start]:
        """The shoes from which rounds start, as far as indices need them."""
        rounds = self.table.rounds // _INDEX_SHARE
        dealt = self._survey(self.strategies([]), insured_counts(None), rounds)
        return [start for start in dealt.starts if start.frequency >= _RAREST_START]

    def _derive_departures(self) -> Departures:
        table, basic = self.table, self.strategies([])
        uninsured = insured_counts(None)
        strategies = basic
        for _ in range(_PASSES):
            options = self.rounds.options(self.starts, strategies)
            allowed = self.rounds.allowed
            indices = best_indices(table.rules, self.basic, options, allowed, table.gamma != 0)
            strategies = self.strategies(indices)
        if table.is_short:  # The solved shoes are a rough guide, so the plays must prove good.
            nets = [
                self._survey(each, uninsured, table.rounds // 4).nets.sum()
                for each in (basic, strategies)
            ]
            indices = indices if nets[1] > nets[0] else []
        gain, insurance = best_threshold(options.insurance, np.zeros(len(COUNTS)))
        return Departures(tuple(indices), insurance if gain >= LEAST_GAIN else None)

    def _outlook(
        self, strategies: Mapping[int, TotalStrategy], insures: Mapping[int, bool]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, str]:
        dealt = self._survey(strategies, insures, self.table.rounds)
        if not self.table.is_short:
            nets = dealt.rounds * self._solved_edges(dealt, strategies, insures)
            if _fits(dealt, nets):
                return dealt.rounds, nets, dealt.squares, "solved"
        return dealt.rounds, dealt.nets, dealt.squares, "dealt"

    def _solved_edges(
        self, dealt: Survey, strategies: Mapping[int, TotalStrategy], insures: Mapping[int, bool]
    ) -> np.ndarray:
        starts = dealt.starts
        edges = np.array(self.rounds.edges(starts, strategies, insures))
        edges += np.array([*map(self._shoes.cards_removed, starts)]) @ self.table.effects
        places = [start.place for start in starts]
        weights = np.array([start.frequency for start in starts])
        frequencies = np.bincount(places, weights, len(COUNTS))
        sums = np.bincount(places, weights * edges, len(COUNTS))
        return sums / np.where(frequencies > 0, frequencies, 1)

    def _survey(
        self,
        strategies: Mapping[int, TotalStrategy],
        insures: Mapping[int, bool],
        rounds: int,
        bets: Mapping[int, Fraction] | None = None,
    ) -> Survey:
        table = self.table
        bets = bets or dict.fromkeys(COUNTS, Fraction(1))
        seat = Seat(self._count, bets, insures, strategies)
        bits = ideal_bits([seat], table.gamma, table.theta)
        return survey(CasinoGame(table.rules, (seat,), Fraction(1), table.cut, bits), rounds)

    def _key(self) -> list[Any]:
        return [self.table, self._count, _written(self.table, self.basic)]


def insured_counts(insurance: Threshold | None) -> dict[int, bool]:
    return {count: insurance is not None and insurance.covers(count) for count in COUNTS}


def _fits(dealt: Survey, nets: np.ndarray) -> bool:
    """Whether what was won at each count is as near to the solved `nets` as chance allows."""
    from scipy.special import chdtrc  # The casino need not wait for SciPy.

    tested = (dealt.rounds.sum(axis=0) >= _FEWEST_TESTED_ROUNDS) & dealt.squares.any(axis=0)
    misses = (dealt.nets - nets).sum(axis=0)[tested]
    variances = dealt.squares.sum(axis=0)[tested]
    each = chdtrc(len(misses), (misses**2 / variances).sum())
    together = chdtrc(1, misses.sum() ** 2 / variances.sum())
    return bool(min(each, together) > _IMPLAUSIBLE)


def _written(table: CountedTable, strategy: TotalStrategy) -> str:
    return repr([tuple(CellPlay.of(strategy, cell)) for cell in cells(table.rules)])


def _kept(key: list[Any], build: Callable[[], Any]) -> Any:
    """Returns what `build` gives, as JSON values, from the disk if it is there."""
    return kept(as_json(key, str), lambda: as_json(build()))
