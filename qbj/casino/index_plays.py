"""Index plays: departures from a strategy that depend on the true count."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from qbj.blackjack.cards import card_name
from qbj.blackjack.rules import Rules
from qbj.casino.counting import read_count
from qbj.casino.layout import COUNTS
from qbj.casino.strategies import Action
from qbj.charts.cells import Cell, Choices, TotalStrategy
from qbj.charts.rows import read_rows, read_up_card, row_name, total_row
from qbj.support.errors import InputError, choice, shown

_ACTIONS = ("stand", "hit", "double", "split", "surrender")
_PRECEDENCE = ("surrender", "split", "double")
_PLAY = re.compile(r"([a-z]+?)\s*((?:hard|soft|pair)?\s*\S+?)\s*vs?\.?\s*(\w+?)\s*(?:at|@)\s*(\S+)")


@dataclasses.dataclass(frozen=True)
class IndexPlay:
    """An action that is taken at or above a true count, and not below it.

    Below its index a `STAND` hits and a `HIT` stands; the others give way to the strategy's next
    choice. A play on a total also covers a pair of that total, unless the pair is split.

    Attributes:
        action: `Action.STAND`, `HIT`, `DOUBLE`, `SPLIT` or `SURRENDER`.
        hand: A chart's row, such as `16`, `"A7"` or `"TT"`.
        up: The dealer's up card; an ace is 1 or `"A"`.
        index: The floored true count.

    Raises:
        InputError: If the action, the up card or the index is not understood.

    Example:
        >>> import qbj
        >>> print(qbj.IndexPlay(qbj.Action.SPLIT, "TT", up=6, index=4))
        split TT v 6 at +4
    """

    action: Action
    hand: int | str
    up: int | str
    index: int

    def __post_init__(self) -> None:
        name = self.action.value if isinstance(self.action, Action) else self.action
        object.__setattr__(self, "action", Action(choice("index play", name, _ACTIONS)))
        object.__setattr__(self, "up", read_up_card(self.up))
        object.__setattr__(self, "index", read_count("The index of a play", self.index))

    def __str__(self) -> str:
        return f"{self.action.value} {self.hand} v {card_name(int(self.up))} at {self.index:+d}"


IndexPlaysLike: TypeAlias = bool | str | IndexPlay | Iterable[str | IndexPlay]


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


def read_index_plays(plays: IndexPlaysLike) -> list[IndexPlay]:
    """Reads names of lists and single plays, such as `all; stand 16 v 10 at +1`."""
    if isinstance(plays, IndexPlay):
        return [plays]
    if isinstance(plays, Iterable) and not isinstance(plays, str):
        return [play for item in plays for play in read_index_plays(item)]
    found = []
    for text in re.split(r";|\+(?=\s*[a-z])", str(plays).lower()):
        if (name := re.sub(r"[\s_-]", "", text)) in _LISTS:
            found += _LISTS[name]
        elif match := _PLAY.fullmatch(" ".join(text.split())[:60]):
            found.append(IndexPlay(*match.groups()))  # type: ignore[arg-type]
        else:
            raise InputError(
                f"{shown(text)} is not an index play. Accepted: all, i18, fab4, none, or a play "
                "such as 'stand 16 v 10 at +1' or 'split TT v 6 at +4'."
            )
    return found


def by_count(
    rules: Rules, strategy: TotalStrategy, plays: Iterable[IndexPlay]
) -> dict[int, TotalStrategy]:
    """Returns the strategy at each true count. A later play replaces an earlier one like it."""
    latest = {}
    for play in plays:
        name = play.action.value
        for cell in _cells(rules, play):
            latest[cell, name if name in _PRECEDENCE else "stand"] = name, play.index
    strategies: dict[int, TotalStrategy] = {}
    for count in COUNTS:
        if strategies and all(index != count for _, index in latest.values()):
            strategies[count] = strategies[count - 1]
            continue
        actions, openings = dict(strategy.actions), dict(strategy.openings)
        for (cell, _), (name, index) in latest.items():
            for each in _with_pairs(rules, cell):
                for table in (actions, openings):
                    if each in table:
                        table[each] = _changed(table[each], name, count >= index, each != cell)
        strategies[count] = dataclasses.replace(strategy, actions=actions, openings=openings)
    return strategies


def _cells(rules: Rules, play: IndexPlay) -> list[Cell]:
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


def _with_pairs(rules: Rules, cell: Cell) -> list[Cell]:
    cards = range(1, len(rules.deck) + 1)
    return [cell, *(("pair", c, cell[2]) for c in cards if total_row(rules, c) == cell[:2])]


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
