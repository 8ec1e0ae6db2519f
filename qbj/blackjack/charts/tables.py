"""Gives a chart's rows their meaning, and finds those that contradict each other."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from qbj.blackjack.charts.cells import Choices
from qbj.blackjack.charts.codes import read_code, standard_code, write_code
from qbj.blackjack.charts.layout import TABLES
from qbj.blackjack.charts.lines import Entry
from qbj.blackjack.charts.rows import Row, lone_ace, read_rows, row_name, total_row
from qbj.blackjack.exact.cards import card_name
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, shown

SURRENDER = "surrender"
"""The table for a block that says only where to surrender."""

_BARE_TOTAL = re.compile(r"(?:[≤≥] ?)?(\d\d?)(?:-\d\d?| ?[-+]| or \w+)?")
# A few repeated totals are more likely a slip, or the exceptions for other rules.
_FEWEST_IN_BLOCK = 6


@dataclasses.dataclass(frozen=True)
class Line:
    """A row of a chart: where it starts, and its choices against each up card that it fills."""

    place: str
    cells: dict[int, Choices]


Table: TypeAlias = dict[Row, Line]


@contextlib.contextmanager
def at(place: str, chart: str) -> Iterator[None]:
    """Makes a whole message of the clause that an `InputError` holds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place[0].upper()}{place[1:]} of {chart}: {error}.") from None


def read_tables(rules: Rules, entries: Sequence[Entry], chart: str) -> dict[str, Table]:
    """Returns each of `TABLES`, and `SURRENDER`. A classical chart leaves the others empty."""
    tables: dict[str, Table] = {name: {} for name in (*TABLES, SURRENDER)}
    entries = _with_blocks_named(rules, entries)
    by_total = _names_pairs_by_total(rules, entries, chart)
    for entry in entries:
        with at(entry.place, chart):
            name = SURRENDER if _only_surrenders(entry) else entry.table
            cells = {up: _choices(rules, entry, name, up) for up in entry.codes}
            for row in _rows(rules, entry.label, _kind(entry), by_total):
                if name != SURRENDER:
                    row = _splittable(rules, row, _kind(entry), cells)
                if row != lone_ace(rules):
                    _merge(tables[name].setdefault(row, Line(entry.place, {})), row, cells)
    return tables


_rows = functools.lru_cache(maxsize=1024)(read_rows)


def _kind(entry: Entry) -> str | None:
    kinds = entry.sections - {SURRENDER}
    return min(kinds) if len(kinds) == 1 else None


def _with_blocks_named(rules: Rules, entries: Sequence[Entry]) -> Sequence[Entry]:
    """Names blocks of bare totals that have no headings, if what they hold leaves no doubt."""
    blocks: list[dict[Entry, int]] = []
    for entry in entries:
        if not entry.sections and (bare := _BARE_TOTAL.fullmatch(entry.label)):
            number, last = int(bare[1]), list(blocks[-1].values())[-2:] if blocks else []
            # A block ends where its totals stop rising, or stop falling.
            if not last or number == last[-1] or (number - last[-1]) * (last[-1] - last[0]) < 0:
                blocks.append({})
            blocks[-1][entry] = number

    def kind(block: Mapping[Entry, int]) -> str:
        if min(block.values()) >= rules.soft_ace:
            return "soft"
        codes = (standard_code(code) for entry in block for code in entry.codes.values())
        return "pair" if any(code[0] in "py" for code in codes) else "hard"

    named = {kind(block): block for block in blocks if len(block) >= _FEWEST_IN_BLOCK}
    hard, soft = (set(named.get(name, {}).values()) for name in ("hard", "soft"))
    if len(named) < len(blocks) or hard.isdisjoint(soft):
        return entries
    kinds = {entry: frozenset({name}) for name, block in named.items() for entry in block}
    return [dataclasses.replace(e, sections=kinds.get(e, e.sections)) for e in entries]


def _names_pairs_by_total(rules: Rules, entries: Sequence[Entry], chart: str) -> bool:
    """`pair 8` is 8,8, unless the chart also has the likes of `pair 16`. Then it is 4,4."""
    only: dict[bool, Entry] = {}
    for entry in entries:
        readings = {}
        for by_total in (False, True):
            with contextlib.suppress(InputError):
                readings[by_total] = _rows(rules, entry.label, _kind(entry), by_total)
        if len(readings) == 1:
            only.setdefault(min(readings), entry)
    if len(only) == 2:
        with at(only[True].place, chart):
            raise InputError(
                f"{shown(only[True].label)} names a pair by its total, but "
                f"{shown(only[False].label)} on {only[False].place} names one by its card, so "
                "pair 8 could be 4,4 or 8,8. Write both cards, as in 88"
            )
    return True in only


def _only_surrenders(entry: Entry) -> bool:
    if entry.table != "play" or SURRENDER not in entry.sections:
        return False
    others = {code for code in map(standard_code, entry.codes.values()) if code[0] != "r"}
    if "y" in others and "pair" in entry.sections:
        raise InputError(
            "Y could mean split or surrender, since the header names both. Write P or R"
        )
    return others <= {"y", "n"} and "pair" not in entry.sections


def _choices(rules: Rules, entry: Entry, table: str, up: int) -> Choices:
    code = entry.codes[up]
    if table == SURRENDER:
        return () if standard_code(code) == "n" else (SURRENDER,)
    try:
        return read_code(code, rules.das, table == "opening")
    except InputError as error:
        raise InputError(f"for {entry.label.upper()} against {card_name(up)}, {error}") from None


def _splittable(rules: Rules, row: Row, kind: str | None, cells: dict[int, Choices]) -> Row:
    """Tells a pair of aces from their soft total, and refuses to split what is no pair."""
    for_pairs = any(not choices or "split" in choices for choices in cells.values())
    aces = total_row(rules, 1)
    if row == ("pair", 1) and kind == "soft" and not for_pairs:
        return aces
    if for_pairs and row in (aces, lone_ace(rules)) and row[0] == "soft":
        return "pair", 1
    if for_pairs and row[0] != "pair":
        raise InputError(
            f"the row reads as {row_name(row)}, which cannot be split. Write a pair as 88, 8,8 or "
            "AA, or put it under a header that starts with 'pairs', or with 'surrender' if Y "
            "means that"
        )
    return row


def _merge(line: Line, row: Row, cells: dict[int, Choices]) -> None:
    for up, choices in cells.items():
        if (first := line.cells.setdefault(up, choices)) != choices:
            here, there = (write_code(each) if each else "N" for each in (choices, first))
            raise InputError(
                f"{row_name(row)} against {card_name(up)} is {here} here, but {there} in the row "
                f"from {line.place}. Keep one, or tell the hands apart as h16, soft 16 and 88"
                + ". To read one sheet alone, name it as FILE.xlsx#SHEET"
                * ("sheet" in line.place)
            )
