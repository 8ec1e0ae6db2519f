"""Index plays as a table in a file: a row for each play, under the headings that people use."""

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from qbj.blackjack.casino.counting.indices import hand_text
from qbj.blackjack.casino.counting.thresholds import Threshold, read_count
from qbj.blackjack.casino.index_plays import (
    IndexPlay,
    IndexPlaysLike,
    index_play_items,
    play_cells,
)
from qbj.blackjack.casino.layout import MOVES
from qbj.blackjack.casino.strategies import Action
from qbj.blackjack.charts.cells import TotalStrategy
from qbj.blackjack.charts.codes import ACTION_LETTERS, is_code, standard_code
from qbj.blackjack.charts.rows import read_rows
from qbj.blackjack.charts.sheets import SheetLine, read_sheets
from qbj.blackjack.charts.words import words_of
from qbj.blackjack.exact.card_names import card_name
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, shown, truth
from qbj.support.files import FilePath, write_csv
from qbj.support.progress import notice

MAX_LINES = 5_000

_KIND = "table of index plays"

# The headings of each column, without their spaces, their marks and anything in brackets.
_HEADINGS = {
    "hand": r"(your|my|players?)?(hands?|cards)?(total|value|sum)?|situation|matchup|handvs?\w+",
    "up": r"(vs?|versus|against)?(dealers?)?(up|faceup|shows|showing|hand)?(card)?(value)?",
    "index": r"(hilo|min|deviation(?=.))?((true|running)?count|tc|rc)?(index|indices|threshold)?"
    r"(number|value)?",
    "action": r"(index|deviation|correct)?(action|play|decision|move|deviation|deviateto)?"
    r"((at|if)?(or)?above(index)?)?",
    "otherwise": r"(basic|default|normal)(strategy)?(action|play)?|otherwise|else|insteadof"
    r"|(action|play)?(if)?below(index)?",
    "direction": r"direction|side|op(erator)?|comparison|condition|when",
    "kind": r"(hand)?(type|kind)",
    "soft": r"(is)?soft",
    "pair": r"(is)?pair",
    "table": r"table",
}
_REMARKS = re.compile(r"notes?|comments?|remarks?|description|gain|rank|order|no|number|value|id|")

# What may stand beside an index, and the step to the nearest count that it covers.
_SIDES = (
    (r"≥|=>|\+|(at )?(or |and |& )(above|more|higher|greater|over|up)|above|at least", 0, "above"),
    (r"≤|=<|-|(at )?(or |and |& )(below|less|lower|under|down)|below|at most", 0, "below"),
    (r">", 1, "above"),
    (r"<", -1, "below"),
)
_INDEX = re.compile(r"(?:tc|rc|true count|count)?(.*?)([+-]?\d[\d.]*(?:e[+-]\d+)?)(.*)")
_AGAINST = re.compile(r"(.+?) ?(?:vs?\.?|versus|against) ?(\w+)")
_ACTIONS = {letter.lower(): action for action, letter in ACTION_LETTERS.items()}
# A double, a split and a surrender come before a hit or a stand, so a row that gives one up is read
# as that one's index from the other side. Tables list "stand 16 v 10" for a hand of three cards.
_GIVEN_UP = {"hit": ("double", "split", "surrender"), "stand": ("double", "split")}
_OPPOSITE = {"above": (-1, "below"), "below": (1, "above")}


class IndexList(NamedTuple):
    """Index plays and names of lists, and the counts at which a file says to insure."""

    items: list[str | IndexPlay]
    insurance: Threshold | None


def read_index_list(plays: IndexPlaysLike | None, rules: Rules, basic: TotalStrategy) -> IndexList:
    """Reads the value of `index_plays`, with each file's rows in the place of its name."""
    items: list[str | IndexPlay] = []
    insurance = None
    for item in index_play_items(plays):
        found = _read_file(item, rules, basic) if isinstance(item, Path) else ([item], None)
        items += found[0]
        insurance = found[1] or insurance
    return IndexList(items, insurance)


def write_index_file(
    path: FilePath, plays: Iterable[IndexPlay], insurance: Threshold | None
) -> None:
    rows = [["insurance", "A", insurance.index, "insure", insurance[1], ""]] if insurance else []
    rows += [
        [p.hand, card_name(int(p.up)), p.index, p.action.value, p.direction, p.table] for p in plays
    ]
    write_csv(path, ["hand", "up", "index", "action", "direction", "table"], rows)


def _read_file(path: Path, rules: Rules, basic: TotalStrategy) -> IndexList:
    name = f"the {_KIND} {os.fspath(path)!r}"
    tables = []
    for sheet in read_sheets(path, _KIND):
        lines = [line for line in sheet if re.search(r"\w", "".join(line.cells))]
        if len(lines) > MAX_LINES:
            raise InputError(f"There are over {MAX_LINES:,} lines in {name}, the most accepted.")
        first = next((n for n, line in enumerate(lines) if _is_header(line)), None)
        tables += [] if first is None else [lines[first:]]
    if not tables:
        raise InputError(
            f"No line of {name} names its columns. Start it with one such as "
            "hand,up,index,action, and separate the cells by commas, semicolons or tabs."
        )
    if len(tables) > 1:
        raise InputError(f"{len(tables)} sheets of {name} hold plays. Name one as FILE#SHEET.")
    reader = _Reader(rules, basic)
    for line in tables[0]:
        try:
            reader.read(line)
        except InputError as error:
            raise InputError(f"In {line.place} of {name}: {str(error).rstrip('.')}.") from None
    if not (reader.plays or reader.insurance):
        notice(f"There are no plays in {name}.")
    if reader.unread:
        notice(f"These columns of {name} are not used: {', '.join(map(shown, reader.unread))}.")
    return IndexList(list(reader.plays), reader.insurance)


def _bare(heading: str) -> str:
    return re.sub(r"\(.*?\)|[\W_]", "", heading[:80])


def _role(heading: str) -> str | None:
    """Returns which of the columns a heading names."""
    bare = _bare(heading)
    if _REMARKS.fullmatch(bare):
        return None
    return next((role for role, names in _HEADINGS.items() if re.fullmatch(names, bare)), None)


def _is_header(line: SheetLine) -> bool:
    return len({*map(_role, line.cells)} & {"hand", "up", "index", "action"}) > 1


@dataclasses.dataclass
class _Reader:
    """Reads a table line by line, from its header on."""

    rules: Rules
    basic: TotalStrategy
    plays: list[IndexPlay] = dataclasses.field(default_factory=list)
    insurance: Threshold | None = None
    unread: list[str] = dataclasses.field(default_factory=list)
    _roles: list[str | None] = dataclasses.field(default_factory=list)
    _section: str | None = None
    _said: dict[object, tuple[str, object]] = dataclasses.field(default_factory=dict)

    def read(self, line: SheetLine) -> None:
        filled = [cell for cell in line.cells if cell]
        if _is_header(line):
            self._read_header(line.cells)
        elif filled[0].startswith("#") and not filled[0][1:].isdigit():
            return
        elif len(filled) == 1 and not _looks_like_a_play(filled[0]):
            kinds = re.findall("hard|soft|pair", filled[0])
            self._section = kinds[0] if len(kinds) == 1 else None
        elif any(line.cells[len(self._roles) :]):
            raise InputError(
                "There are more cells than headings. Write a hand such as A,7 in quotes, or as A7"
            )
        else:
            row = zip(self._roles, line.cells, strict=False)
            self._read_row(line.place, {role: cell for role, cell in row if role and cell})

    def _read_header(self, cells: Sequence[str]) -> None:
        cells = cells[: max(place for place, cell in enumerate(cells, 1) if cell)]
        roles = [_role(cell) for cell in cells]
        if "hand" not in roles and roles.count("action") > 1 and "play" in cells:
            roles[cells.index("play")] = "hand"  # As in a column of `16 vs 10`.
        for role in _HEADINGS:
            names = [shown(cell) for cell, its in zip(cells, roles, strict=True) if its == role]
            if len(names) > 1:
                raise InputError(f"{' and '.join(names)} both name the {role}. Keep one")
            if not names and role in ("hand", "index", "action"):
                raise InputError(f"No column is named {role!r}. Name them hand, up, index, action")
        self._roles = roles
        self.unread = [
            cell
            for cell, role in zip(cells, roles, strict=True)
            if not role and not _REMARKS.fullmatch(_bare(cell))
        ]

    def _read_row(self, place: str, row: dict[str, str]) -> None:
        insures = any("insur" in row.get(role, "") for role in ("hand", "up", "action", "kind"))
        if "up" not in row and (match := _AGAINST.fullmatch(row.get("hand", "")[:80])):
            row["hand"], row["up"] = match.groups()
        for role in ("index",) if insures else ("hand", "up", "index", "action"):
            if role not in row:
                raise InputError(f"The {role.replace('up', 'up card')} is missing")
        when, has_side = _threshold(row["index"], row.get("direction", ""))
        if insures:
            if re.match(r"no\b|don|do not|never|decline|refuse", row.get("action", "")):
                when = _opposite(when)
            self._check_once(place, "insurance", when)
            self.insurance = when
            return
        for hand in read_rows(self.rules, row["hand"], self._kind(row)):
            play = self._play(row, hand_text(self.rules, *hand), when, has_side)
            if play.decision:
                self._check_once(place, (hand, play.up, play.decision), _as_standing(play))
            self.plays.append(play)

    def _kind(self, row: Mapping[str, str]) -> str | None:
        for kind in ("pair", "soft"):
            if truth(f"The column {kind!r}", row.get(kind, False)):
                return kind
        named = re.match("hard|soft|pair|split", row.get("kind", ""))
        return named[0].replace("split", "pair") if named else self._section

    def _play(
        self, row: Mapping[str, str], hand: str, when: Threshold, has_side: bool
    ) -> IndexPlay:
        table = row.get("table", "play")
        is_move = table == "opening" and row["action"].upper() in MOVES
        action = row["action"].upper() if is_move else _action(row["action"])
        if action == "hit" and not has_side:
            raise InputError(
                f"A hit at {when} could be taken at or above that count, at or below it, or only "
                f"below it. Write the index as '>= {when}', '<= {when}' or '< {when}'"
            )
        otherwise = _action(row["otherwise"]) if "otherwise" in row else None
        if otherwise and otherwise in _GIVEN_UP.get(action, ()):
            action, when = otherwise, _opposite(when)
        play = IndexPlay(Action(action), hand, row["up"], *when, table)
        (cell,) = play_cells(self.rules, play)
        first = self.basic.actions[cell][0]
        if action == "hit" and table == "play" and not otherwise and first not in ("hit", "stand"):
            raise InputError(
                f"The chart says to {first} {hand} v {card_name(cell[2])}, so this hit could take "
                f"the place of that or of a stand. Write {first} or stand, at {_opposite(when)}"
            )
        return play

    def _check_once(self, place: str, decision: object, when: object) -> None:
        earlier, its_when = self._said.setdefault(decision, (place, when))
        if its_when != when:
            raise InputError(f"This play has another index in {earlier}. Keep one")


def _looks_like_a_play(text: str) -> bool:
    """Whether a line of one cell is a row that has lost its separators, and so is no heading."""
    words = text.split()
    return bool(re.search(r"\d", text)) and ("insur" in text or any(map(is_code, words)))


def _action(text: str) -> str:
    words = words_of([text[:80]], {})
    code = standard_code(words[0].text) if len(words) == 1 and is_code(words[0].text) else ""
    if code[:1] not in _ACTIONS or code in ("hs", "sh"):
        raise InputError(
            f"{shown(text)} is not an action. Accepted: {', '.join(ACTION_LETTERS)}, a chart's "
            "code for one, insure, or a move where a column named 'table' says 'opening'"
        )
    return _ACTIONS[code[0]]


def _threshold(index: str, direction: str) -> tuple[Threshold, bool]:
    """Reads an index such as `+3`, `3+` or `< -1`, and says whether it was given a side."""

    def plain(text: str) -> str:
        return re.sub("[–—−]", "-", text[:80]).replace(">=", "≥").replace("<=", "≤")

    match = _INDEX.fullmatch(re.sub(r"(?<=[+-]) (?=\d)", "", plain(index)))
    before, number, after = match.groups() if match else ("", index, "")
    count = read_count("The index", number)
    if after.strip() == "-" and count and number[0].isdigit():
        raise InputError(f"{shown(index)} could mean -{count}, or '{count} or below'. Write which")
    sides = set()
    for word in filter(None, map(str.strip, (before, after, plain(direction)))):
        side = next((side for side in _SIDES if re.fullmatch(side[0], word)), None)
        if side is None:
            raise InputError(
                f"{shown(f'{index} {direction}'.strip())} is not an index. Write a whole count, "
                "such as +3, '>= 3', '< -1' or '-2 or below'"
            )
        sides.add(Threshold(count + side[1], side[2]))
    if len(sides) > 1:
        raise InputError(f"The index {shown(index)} is given two different sides. Keep one")
    return next(iter(sides), Threshold(count)), bool(sides)


def _opposite(when: Threshold) -> Threshold:
    step, direction = _OPPOSITE[when.direction]
    return Threshold(when.index + step, direction)


def _as_standing(play: IndexPlay) -> Threshold:
    when = Threshold(play.index, play.direction)
    return _opposite(when) if play.action is Action.HIT else when
