"""Index plays: departures from a strategy that depend on the count."""

import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from qbj.blackjack.casino.counting.thresholds import (
    DIRECTIONS,
    Threshold,
    read_count,
    read_threshold,
)
from qbj.blackjack.casino.layout import COUNTS, MOVES
from qbj.blackjack.casino.strategies import Action
from qbj.blackjack.charts.cells import CLASSICAL_MOVES, Cell, Choices, TotalStrategy
from qbj.blackjack.charts.rows import read_rows, read_up_card, row_name, total_row
from qbj.blackjack.exact.cards import card_name
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, choice, listed, shown
from qbj.support.files import FilePath

_PRECEDENCE = ("surrender", "split", "double")
_ACTIONS = {
    "play": ("stand", "hit", "double", "split", "surrender"),
    "opening": ("I", "X", "Y", "Z", "double", "split", "surrender"),
    "stopped": ("stand", "hit"),
}
_PLAY = re.compile(
    r"(?:(?P<table>opening|stopped) )?(?P<action>[a-z]+?) ?(?P<hand>(?:hard|soft|pair)? ?\S+?) ?"
    r"vs?\.? ?(?P<up>\w+?) ?(?:at|@) ?(?P<when>\S+(?: (?:or|and) \w+)?)"
)
_FILE = re.compile(r".*\.(?:[ct]sv|txt|md|xls[xm]?)(?:#.*)?", re.IGNORECASE)
AUTO = "auto"


@dataclasses.dataclass(frozen=True)
class IndexPlay:
    """An action that is taken at or above a count, or at or below it, and not otherwise.

    Where it is not taken, a `STAND` hits and a `HIT` stands; the others give way to the strategy's
    next choice. A play on a total also covers a pair of that total, unless the pair is split.

    Attributes:
        action: `Action.STAND`, `HIT`, `DOUBLE`, `SPLIT` or `SURRENDER`, or a move such as `"Y"`.
        hand: A chart's row, such as `16`, `"A7"` or `"TT"`.
        up: The dealer's up card; an ace is 1 or `"A"`.
        index: The floored count.
        direction: `above` or `below`.
        table: `play` leaves the moves Y and Z alone. `opening`, which a move implies, sets the
            first decision on this row alone, and changes nothing where it is not taken. `stopped`
            is for a hand that has hit when the dealer's bit is 0.

    Raises:
        InputError: If a field is not understood, or the action does not fit the table.

    Example:
        >>> import qbj
        >>> print(qbj.IndexPlay(qbj.Action.SPLIT, "TT", up=6, index=4))
        split TT v 6 at +4
        >>> print(qbj.IndexPlay(qbj.Action.HIT, 13, up=2, index=-2, direction="below"))
        hit 13 v 2 at -2 or below
    """

    action: Action
    hand: int | str
    up: int | str
    index: int
    direction: str = "above"
    table: str = "play"

    def __post_init__(self) -> None:
        name = self.action.value if isinstance(self.action, Action) else self.action
        table = choice("table of an index play", self.table, _ACTIONS)
        if table == "play":
            name = choice("index play", name, [*_ACTIONS["play"], *sorted(MOVES)])
            table = "opening" if name in MOVES else table
        fields = {
            "action": Action(choice(f"{table} play", name, _ACTIONS[table])),
            "up": read_up_card(self.up),
            "index": read_count("The index of a play", self.index),
            "direction": choice("direction", self.direction, DIRECTIONS),
            "table": table,
        }
        for field, value in fields.items():
            object.__setattr__(self, field, value)

    @property
    def decision(self) -> tuple[str, str] | None:
        """What a later play on the same cell shares with this one, if it replaces it.

        Opening plays have none: they change only the counts that they cover, so they add up.
        """
        name = self.action.value
        kind = name if name in _PRECEDENCE else "stand"
        return None if self.table == "opening" else (self.table, kind)

    def __str__(self) -> str:
        action = self.action.value
        table = "" if self.table == "play" or action in MOVES else f"{self.table} "
        when = Threshold(self.index, self.direction)
        return f"{table}{action} {self.hand} v {card_name(int(self.up))} at {when}"


class CellPlay(NamedTuple):
    """What the three tables of a `TotalStrategy` say in one cell."""

    actions: Choices
    opening: Choices | None
    hits_if_stopped: bool

    @classmethod
    def of(cls, strategy: TotalStrategy, cell: Cell) -> "CellPlay":
        opening = strategy.openings.get(cell)
        return cls(strategy.actions[cell], opening, cell in strategy.hits_if_stopped)

    def changed(self, table: str, action: str, taken: bool, as_a_total: bool) -> "CellPlay":
        """Applies an index play. `as_a_total` says that it reaches this pair through its total."""
        if table == "stopped":
            return self._replace(hits_if_stopped=taken == (action == "hit"))
        if table == "opening":
            move = self.opening[-1] if self.opening else CLASSICAL_MOVES[self.actions[-1]]
            opening = (action,) if action in MOVES else (action, move)
            return self._replace(opening=opening) if taken else self
        return self._replace(
            actions=_changed(self.actions, action, taken, as_a_total),
            opening=self.opening and _changed(self.opening, action, taken, as_a_total),
        )


IndexPlaysLike: TypeAlias = bool | FilePath | IndexPlay | Iterable[FilePath | IndexPlay]


def _plays(action: Action, *plays: tuple[int | str, int, int]) -> list[IndexPlay]:
    return [IndexPlay(action, *play) for play in plays]


# The eighteenth of the Illustrious 18 is insurance, which every counter takes.
_ILLUSTRIOUS_18 = [
    *_plays(Action.STAND, (16, 10, 0), (16, 9, 5), (15, 10, 4), (13, 2, -1), (13, 3, -2)),
    *_plays(Action.STAND, (12, 2, 3), (12, 3, 2), (12, 4, 0), (12, 5, -2), (12, 6, -1)),
    *_plays(Action.DOUBLE, (11, 1, 1), (10, 10, 4), (10, 1, 4), (9, 2, 1), (9, 7, 3)),
    *_plays(Action.SPLIT, ("10,10", 5, 5), ("10,10", 6, 4)),
]
_FAB_4 = _plays(Action.SURRENDER, (14, 10, 3), (15, 10, 0), (15, 9, 2), (15, 1, 1))
_LISTS: Mapping[str, list[IndexPlay]] = {
    **dict.fromkeys(("all", "on", "true", "yes", "1"), _ILLUSTRIOUS_18 + _FAB_4),
    **{name: [] for name in ("none", "off", "false", "no", "0")},
    **dict.fromkeys(("i18", "illustrious18"), _ILLUSTRIOUS_18),
    "fab4": _FAB_4,
}


def index_play_items(plays: IndexPlaysLike | None) -> list[str | IndexPlay | Path]:
    """Cuts text and lists into single plays, files, and names of lists such as `all` and `auto`."""
    items: list[str | IndexPlay | Path] = []
    for item in listed("index_plays", plays, '["i18", "stand 16 v 10 at +1"]'):
        if isinstance(item, IndexPlay):
            items.append(item)
        elif isinstance(item, os.PathLike):
            items.append(Path(item))
        elif isinstance(item, list | tuple):
            items += index_play_items(item)
        else:
            for part in str(item).split(";"):
                texts = [part] if _is_file(part) else re.split(r"(?i)\+(?=\s*[a-z])", part)
                items += map(_read_item, texts)
    return items


def _is_file(text: str) -> bool:
    return os.path.isfile(os.path.expanduser(text.strip()))


def _read_item(text: str) -> str | IndexPlay | Path:
    name = re.sub(r"[\s_-]", "", text.lower())
    if name in (*_LISTS, AUTO):
        return name
    if _is_file(text) or _FILE.fullmatch(text.strip()):
        return Path(text.strip())
    return _read_play(text.lower())


def uses_fixed_lists(items: Iterable[str | IndexPlay]) -> bool:
    return any(isinstance(item, str) and _LISTS.get(item) for item in items)


def plays_of(
    items: Iterable[str | IndexPlay], derived: Iterable[IndexPlay] = ()
) -> list[IndexPlay]:
    """Puts each list's plays in the place of its name. `auto` stands for those `derived`."""
    lists = {**_LISTS, AUTO: list(derived)}
    return [p for item in items for p in ([item] if isinstance(item, IndexPlay) else lists[item])]


def _read_play(text: str) -> IndexPlay:
    match = _PLAY.fullmatch(" ".join(text.split())[:80])
    if not match:
        raise InputError(
            f"{shown(text)} is not an index play. Accepted: auto, all, i18, fab4, none, a file, or "
            "a play such as 'stand 16 v 10 at +1' or 'hit 13 v 2 at -2 or below'."
        )
    when = read_threshold("The index of a play", match["when"])
    action, table = match["action"], match["table"] or "play"
    return IndexPlay(action, match["hand"], match["up"], *when, table)  # type: ignore[arg-type]


def by_count(
    rules: Rules, strategy: TotalStrategy, plays: Iterable[IndexPlay]
) -> dict[int, TotalStrategy]:
    """Returns the strategy at each count. A later play replaces an earlier one like it."""
    latest: dict[tuple[Cell, str, object], IndexPlay] = {}
    for number, play in enumerate(plays):
        for cell in play_cells(rules, play):
            latest[cell, play.table, play.decision or number] = play
    thresholds = [Threshold(play.index, play.direction) for play in latest.values()]
    strategies: dict[int, TotalStrategy] = {}
    before = None
    for count in COUNTS:
        taken = [threshold.covers(count) for threshold in thresholds]
        if taken == before:
            strategies[count] = strategies[count - 1]
            continue
        changed: dict[Cell, CellPlay] = {}
        for ((cell, table, _), play), is_taken in zip(latest.items(), taken, strict=True):
            for each in covered_cells(rules, cell, table):
                now = changed.get(each) or CellPlay.of(strategy, each)
                changed[each] = now.changed(table, play.action.value, is_taken, each != cell)
        strategies[count], before = _with_cells(strategy, changed), taken
    return strategies


@functools.lru_cache(maxsize=2048)
def covered_cells(rules: Rules, cell: Cell, table: str) -> tuple[Cell, ...]:
    """Returns the cells that a play changes: its own, and any pair that has its total."""
    cards = range(1, len(rules.deck) + 1) if table == "play" else ()
    return cell, *(("pair", c, cell[2]) for c in cards if total_row(rules, c) == cell[:2])


def _with_cells(strategy: TotalStrategy, changed: Mapping[Cell, CellPlay]) -> TotalStrategy:
    hits = {cell for cell, play in changed.items() if play.hits_if_stopped}
    return TotalStrategy(
        {**strategy.actions, **{cell: play.actions for cell, play in changed.items()}},
        {**strategy.openings, **{c: play.opening for c, play in changed.items() if play.opening}},
        strategy.hits_if_stopped.difference(changed) | hits,
    )


def play_cells(rules: Rules, play: IndexPlay) -> list[Cell]:
    try:
        rows = read_rows(rules, str(play.hand), None)
        up = int(play.up)
        if up > len(rules.deck):
            raise InputError(f"the deck has no {card_name(up)}")
        for kind, number in rows:
            if play.action is Action.SPLIT and kind != "pair":
                raise InputError(f"{row_name((kind, number))} is no pair; write a pair as 88 or TT")
    except InputError as error:
        raise InputError(f"The index play '{play}' does not fit: {error}.") from None
    return [(kind, number, up) for kind, number in rows]


def _changed(choices: Choices, action: str, taken: bool, yields_to_split: bool) -> Choices:
    *declines, last = choices
    if last in ("Y", "Z"):
        return choices  # The indexes are for the classical game, and say nothing of these moves.
    if action not in _PRECEDENCE:
        hits = taken == (action == "hit")
        return *declines, ("I", "X")[hits] if last in ("I", "X") else ("stand", "hit")[hits]
    if (action in declines) == taken:
        return choices
    order = ("split", "surrender", "double") if yields_to_split else _PRECEDENCE
    return *sorted(set(declines) ^ {action}, key=order.index), last
