"""Reads a chart's lines as people write them: a row for each hand, a column for each up card."""

import dataclasses
import itertools
import re
from collections.abc import Callable

from qbj.blackjack.cards import available, card_name
from qbj.blackjack.rules import Rules
from qbj.charts.cells import Choices
from qbj.charts.codes import ACCEPTED, EMPTY, is_code, read_code, words_of
from qbj.charts.layout import TABLES
from qbj.charts.rows import Row, read_rows, read_up_card, row_name, total_row
from qbj.support.errors import InputError, shown

HEADER = "hand,2,3,4,5,6,7,8,9,10,A"

_CARD = re.compile(r"10|11|[1-9atjqk]|ace")
_HAND = re.compile(r".*\d.*|aa|tt|a|t|aces|tens")
_SECTIONS = {"hard": "hard", "soft": "soft", "pair": "pair", "split": "pair"}
_HEADING = re.compile(
    r"(?:player\S* |your )?(hard|soft|pair|split)\w*(?: (?:total|hand|split)\w*)?"
)


@dataclasses.dataclass(frozen=True)
class Line:
    """A row of a chart: its line number, and its choices against each up card that it fills."""

    number: int
    cells: dict[int, Choices]


class ChartReader:
    """Takes a chart line by line. Titles, legends and notes are passed over.

    Attributes:
        tables: The rows read so far. A classical chart has only the table `play`.
    """

    def __init__(self, rules: Rules) -> None:
        self.tables: dict[str, dict[Row, Line]] = {name: {} for name in TABLES}
        self._rules = rules
        self._ranks = [card for card, _ in available(rules.deck)]
        self._ups: list[int] = []
        self._section: str | None = None
        self._section_has_rows = False

    def read(self, number: int, text: str) -> None:
        """Reads one line, or raises `InputError` with a clause that says why it cannot."""
        words = words_of(text)
        filled = [word for word in words if word != EMPTY]
        cards = _trailing(filled, _CARD.fullmatch)
        if len(cards) > len(self._ranks) // 2 and filled[0] not in TABLES:
            self._read_header(" ".join(filled[: -len(cards)]), cards)
        elif heading := _HEADING.fullmatch(" ".join(filled).strip("#:[]=-* ")):
            self._section = _SECTIONS[heading[1]]
            self._section_has_rows = False
        elif self._is_row(filled):
            table = words.pop(0) if words[0] in TABLES else "play"
            self._read_row(number, table, words)

    def _read_header(self, corner: str, cards: list[str]) -> None:
        self._ups = [read_up_card(card) for card in cards]
        for up in self._ranks:
            if up not in self._ups:
                raise InputError(f"the header has no column for the up card {card_name(up)}")
        named = {kind for word, kind in _SECTIONS.items() if word in corner}
        if named or self._section_has_rows:
            self._section = named.pop() if len(named) == 1 else None
        self._section_has_rows = False

    def _is_row(self, words: list[str]) -> bool:
        """Whether a line ends in a row's worth of codes, or is mostly codes after a hand."""
        if not words or words[0].startswith("#") or any("=" in word for word in words):
            return False
        if len(words) > len(_trailing(words, is_code)) >= len(self._ranks):
            return True
        others = [word for word in words if not _HAND.fullmatch(word) and word not in TABLES]
        has_hand = any(map(_HAND.fullmatch, words[:2]))
        return has_hand and 2 * sum(map(is_code, others)) > len(others)

    def _read_row(self, number: int, table: str, words: list[str]) -> None:
        if not self._ups:
            raise InputError(
                "a row comes before any header, so the order of the up cards is not known. "
                f"Put a line such as {HEADER} above it"
            )
        codes = _trailing(words, is_code)
        label = words[: len(words) - len(codes)]
        cells: dict[int, Choices] = {}
        for up, code in zip(self._ups, self._aligned(label, codes), strict=True):
            if code != EMPTY:
                choices = read_code(code, self._rules.das, table == "opening")
                if cells.setdefault(up, choices) != choices:
                    raise InputError(f"two columns for the up card {card_name(up)} disagree")
        for_pairs = any(not choices or "split" in choices for choices in cells.values())
        for row in read_rows(self._rules, " ".join(label), self._section):
            if row == ("pair", 1) and self._section == "soft" and not for_pairs:
                row = total_row(self._rules, 1)
            if for_pairs and row[0] != "pair":
                raise InputError(
                    f"the row reads as {row_name(row)}, which cannot be split. Write a pair as "
                    "88, 8,8 or AA, or put it under a header that starts with 'pairs'"
                )
            first = self.tables[table].setdefault(row, Line(number, cells))
            if first.cells != cells:
                raise InputError(
                    f"{row_name(row)} is given differently on line {first.number}. Keep one, or "
                    "tell them apart as h16, soft 16 and 88"
                )
        self._section_has_rows = True

    def _aligned(self, label: list[str], codes: list[str]) -> list[str]:
        """Returns a code for each column, less the empty cells that a spreadsheet pads with."""
        columns = len(self._ups)
        filled = [code for code in codes if code != EMPTY]
        if len(filled) == columns:
            return filled
        if len(codes) >= columns and set(codes[columns:]) <= {EMPTY}:
            return codes[:columns]
        if len(filled) < columns and len(label) > 1 and not _HAND.fullmatch(label[-1]):
            raise InputError(f"{shown(label[-1])} is not an action. Accepted: {ACCEPTED}")
        raise InputError(
            f"the row ends in {len(filled)} actions, and the header has {columns} up cards. "
            f"Give each one of {ACCEPTED}"
        )


def _trailing(words: list[str], fits: Callable[[str], object]) -> list[str]:
    return list(itertools.takewhile(fits, reversed(words)))[::-1]
