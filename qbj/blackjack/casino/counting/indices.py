"""Finds the index plays that gain the most, from what each action returns at each count."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino.counting.rounds import STAGES, Allowed, Options, codes
from qbj.blackjack.casino.counting.thresholds import Threshold
from qbj.blackjack.casino.index_plays import CellPlay, IndexPlay, covered_cells
from qbj.blackjack.casino.layout import COUNTS, MOVES
from qbj.blackjack.casino.strategies import Action
from qbj.blackjack.charts.cells import Cell, TotalStrategy, cells, first_allowed
from qbj.blackjack.charts.rows import read_rows
from qbj.blackjack.exact.card_names import hand_name
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError

LEAST_GAIN = 2e-7
"""What a play must add to a round, in bets, to be listed. At six decks, about 100 plays do."""

_DECLINES = ("double", "split", "surrender")
_MOST_OPENINGS = 4
"""The most opening plays of one cell: two changes on each side of the chart's own choice."""


@dataclasses.dataclass(frozen=True)
class Index:
    """A derived index play.

    Attributes:
        action: `stand`, `double`, `split` or `surrender`; or the move `I`, `X`, `Y` or `Z`.
        hand: A chart's row: `16`, `A,8` or `10,10`.
        up: The dealer's up card; an ace is 1.
        index: The floored count from which the action is taken.
        direction: `above` or `below`: the side of the index on which it is taken too.
        table: `play`; at a quantum table also `opening` or `stopped`, as in `IndexPlay`.
        gain: What it adds to a round's expectation at a flat bet, after the plays listed before it.

    Example:
        >>> import qbj
        >>> print(qbj.Index("stand", "12", 4, 0, "above", "play", gain=0.00002).play)
        stand 12 v 4 at +0
    """

    action: str
    hand: str
    up: int
    index: int
    direction: str
    table: str
    gain: float

    @property
    def play(self) -> IndexPlay:
        """The same play, for a `Player`."""
        action = Action(self.action)
        return IndexPlay(action, self.hand, self.up, self.index, self.direction, self.table)


class _Candidate(NamedTuple):
    gain: float
    when: Threshold
    action: str


def best_threshold(taken: np.ndarray, not_taken: np.ndarray) -> tuple[float, Threshold]:
    """Returns the most that a threshold earns, given what each count earns on either side of it."""
    gains = taken - not_taken
    # An index of −30 cannot be written. Among equals, the play that is taken least often wins.
    above = gains[::-1].cumsum()[:-1]
    below = gains.cumsum()[1:]
    if above.max() >= below.max():
        best = Threshold(COUNTS[-1 - int(above.argmax())], "above")
    else:
        best = Threshold(COUNTS[1 + int(below.argmax())], "below")
    return float(max(above.max(), below.max()) + not_taken.sum()), best


def best_indices(
    rules: Rules,
    basic: TotalStrategy,
    options: Options,
    allowed: Sequence[Allowed],
    is_quantum: bool,
) -> list[Index]:
    """Adds plays to `basic` one at a time, each at its best index, and keeps those that gain.

    A play is tried with the casino's own meaning of it. Totals come before the pairs that they
    cover, so a pair gets a play only where its total's does not serve.
    """
    search = _Search(rules, basic, options, allowed)
    for cell in cells(rules):
        for action in ("stand", "double", "surrender", "split"):
            search.add(cell, "play", [action])
    for cell in cells(rules) if is_quantum else ():
        search.add(cell, "stopped", ["stand"])
        for _ in range(_MOST_OPENINGS):
            if not search.add(cell, "opening", [*MOVES, *_DECLINES]):
                break
    return search.found


class _Search:
    """A strategy at every count, and the plays that have made it."""

    def __init__(
        self, rules: Rules, basic: TotalStrategy, options: Options, allowed: Sequence[Allowed]
    ) -> None:
        self.found: list[Index] = []
        self._rules, self._options, self._allowed = rules, options, allowed
        self._numbers = {cell: number for number, cell in enumerate(cells(rules))}
        self._plays = {cell: [CellPlay.of(basic, cell)] * len(COUNTS) for cell in self._numbers}

    def add(self, cell: Cell, table: str, actions: Sequence[str]) -> bool:
        """Adds the best of some actions on a cell, if it gains enough. Says whether it did."""
        best = max(self._candidates(cell, table, actions), default=None, key=lambda c: c.gain)
        if best is None or best.gain < LEAST_GAIN:
            return False
        for each in covered_cells(self._rules, cell, table):
            self._plays[each] = [
                play.changed(table, best.action, best.when.covers(count), each != cell)
                for count, play in zip(COUNTS, self._plays[each], strict=True)
            ]
        hand = hand_text(self._rules, *cell[:2])
        self.found.append(Index(best.action, hand, cell[2], *best.when, table, best.gain))
        return True

    def _candidates(self, cell: Cell, table: str, actions: Sequence[str]) -> Iterator[_Candidate]:
        covered = covered_cells(self._rules, cell, table)
        if not any(self._options.returns[..., self._numbers[each]].any() for each in covered):
            return
        now = sum(self._earns(each, self._plays[each]).sum() for each in covered)
        for action in actions:
            if action in _DECLINES and not self._would_be_taken(cell, table, action):
                continue
            sides = np.zeros((2, len(COUNTS)))
            for side, taken in zip(sides, (True, False), strict=True):
                for each in covered:
                    plays = self._plays[each]
                    new = {p: p.changed(table, action, taken, each != cell) for p in set(plays)}
                    side += self._earns(each, [new[play] for play in plays])
            earned, when = best_threshold(*sides)
            yield _Candidate(earned - now, when, action)

    def _would_be_taken(self, cell: Cell, table: str, action: str) -> bool:
        """Whether a double, split or surrender is legal, and not always behind another one."""
        legal = self._allowed[self._numbers[cell]].dealt
        if table == "opening":
            return action in legal
        legal |= {"hit", "stand"}
        changed = (play.changed(table, action, True, False) for play in set(self._plays[cell]))
        return any(first_allowed(play.actions, legal) == action for play in changed)

    def _earns(self, cell: Cell, plays: Sequence[CellPlay]) -> np.ndarray:
        number = self._numbers[cell]
        return cell_returns(self._options, number, self._allowed[number], plays)


def cell_returns(
    options: Options, number: int, allowed: Allowed, plays: Sequence[CellPlay]
) -> np.ndarray:
    """What the cell with this number earns at each count, if it makes one of `plays` there."""
    known = {play: codes(play, allowed) for play in set(plays)}
    taken = np.array([known[play] for play in plays])
    places = np.arange(len(COUNTS))[:, None]
    return options.returns[np.array(STAGES), taken, places, number].sum(axis=1)


@functools.lru_cache(maxsize=256)
def hand_text(rules: Rules, kind: str, number: int) -> str:
    """Names a row as charts do, where that name means this row under the rules."""
    cards = {"pair": (number, number), "soft": (1, number - rules.soft_ace)}
    text = hand_name(cards[kind]) if kind in cards else str(number)
    try:
        is_clear = read_rows(rules, text, None) == [(kind, number)]
    except InputError:
        is_clear = False
    return text if is_clear else f"{kind} {number}"
