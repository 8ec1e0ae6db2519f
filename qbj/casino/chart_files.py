"""Reads a strategy chart as people write them: a row for each hand, a column for each up card."""

import itertools
import os
import re
from collections.abc import Callable, Mapping

from qbj.casino.rows import Row, all_rows, read_rows, read_up_card, row_name
from qbj.casino.strategies import from_rows, total_row
from qbj.game.cards import card_name
from qbj.game.rules import Rules
from qbj.strategy.totals import Choices, TotalStrategy
from qbj.support.errors import InputError, shown
from qbj.support.files import FilePath, read_text

_WORDS = {"hit": "h", "stand": "s", "stay": "s", "double": "d", "dbl": "d", "split": "p", "sp": "p"}
_WORDS |= {"surrender": "r", "sur": "r", "sr": "r", "su": "r"}
_CODES: Mapping[str, Choices] = {
    "h": ("hit",),
    "s": ("stand",),
    "d": ("double",),
    "dh": ("double", "hit"),
    "ds": ("double", "stand"),
    "r": ("surrender",),
    "rh": ("surrender", "hit"),
    "rs": ("surrender", "stand"),
    "p": ("split",),
    "rp": ("surrender", "split"),
    "n": (),
}
# What a pair does where it may not double after the split; where it may, it splits.
_WITHOUT_DAS = {"ph": "h", "pd": "dh", "ps": "s", "y/n": "n"}
_ACCEPTED = "H, S, D, Dh, Ds, P, Ph, Pd, Ps, R, Rh, Rs, Rp, Sr, Y, N, Y/N, or whole words"

_CARD = re.compile(r"10|11|[1-9atjqk]|ace")
_BLOCKS = {"hard": "hard", "soft": "soft", "pair": "pair", "split": "pair"}
_HEADING = re.compile(
    r"(?:(?:player'?s?|your) )?(hard|soft|pair|split)\w*(?: (?:total|hand|split)\w*)?"
)


def read_chart(rules: Rules, path: FilePath) -> TotalStrategy:
    """Returns the strategy in a chart file.

    Raises:
        InputError: If a line is ambiguous or not understood, or a row is missing.
    """
    reader, text = _Reader(rules), read_text(path, "chart")
    place = f"the chart {os.fspath(path)!r}"
    for number, line in enumerate(text.split("\n"), 1):
        try:
            reader.read(number, _words(line))
        except InputError as error:
            raise InputError(f"Line {number} of {place}: {error}.") from None
    try:
        return reader.strategy()
    except InputError as error:
        raise InputError(f"In {place}, {error}.") from None


class _Reader:
    """Takes a chart line by line. Titles, legends and notes are passed over."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._ups: list[int] = []
        self._block: str | None = None
        self._block_has_rows = False
        self._rows: dict[Row, dict[int, Choices]] = {}
        self._lines: dict[Row, int] = {}

    def read(self, number: int, words: list[str]) -> None:
        ranks = len(self._rules.deck)
        cards = _trailing(words, _CARD.fullmatch)
        codes = _trailing(words, _is_code)
        if len(cards) > max(ranks // 2, 1):
            self._read_header(words[: -len(cards)], cards)
        elif heading := _HEADING.fullmatch(" ".join(words).strip("#:[]=-* ")):
            self._block, self._block_has_rows = _BLOCKS[heading[1]], False
        elif self._is_row(words, codes):
            self._read_row(number, words, codes)

    def strategy(self) -> TotalStrategy:
        if not self._rows:
            raise InputError(
                "there are no rows. Write a header of up cards, such as hand,2,3,4,5,6,7,8,9,10,A, "
                "then a row for each hand, such as 16,S,S,S,S,S,H,H,R,R,R"
            )
        rules = self._rules
        for kind in ("hard", "soft"):
            self._extend(kind)
        for row in _needed_rows(rules):
            if row not in self._rows:
                raise InputError(f"there is no row for {row_name(row)}. Add it{self._near(row)}")

        def by_total(kind: str, points: int, up: int) -> Choices:
            row = kind, points
            return _completed(rules, row, self._rows[row][up] if row in self._rows else ("hit",))

        def by_pair(card: int, up: int, unsplit: Choices) -> Choices:
            choices = self._rows.get(("pair", card), {}).get(up, ())
            if choices and choices[-1] != "split":
                return _completed(rules, total_row(rules, card), choices)
            return tuple(dict.fromkeys(choices + unsplit))

        return from_rows(rules, by_total, by_pair)

    def _read_header(self, corner: list[str], cards: list[str]) -> None:
        self._ups = [read_up_card(card) for card in cards]
        for up in range(1, len(self._rules.deck) + 1):
            if up not in self._ups:
                raise InputError(f"the header has no column for the up card {card_name(up)}")
        named = {kind for word, kind in _BLOCKS.items() if word in " ".join(corner)}
        if named or self._block_has_rows:
            self._block = named.pop() if len(named) == 1 else None
        self._block_has_rows = False

    def _is_row(self, words: list[str], codes: list[str]) -> bool:
        """Whether a line ends in a row's worth of codes, or is mostly codes after a hand."""
        if not words or words[0].startswith("#") or any("=" in word[-1:] for word in words):
            return False
        if len(words) > len(codes) >= len(self._rules.deck):
            return True
        has_hand = any(re.search(r"\d|^(aa|tt|a|t)$", word) for word in words[:2])
        return has_hand and 2 * sum(map(_is_code, words)) >= len(words)

    def _read_row(self, number: int, words: list[str], codes: list[str]) -> None:
        if not self._ups:
            raise InputError(
                "a row comes before any header, so the order of the up cards is not known. "
                "Put a line such as hand,2,3,4,5,6,7,8,9,10,A above it"
            )
        label = words[: len(words) - len(codes)]
        if len(codes) < len(self._ups) and any(map(_is_code, label[1:])):
            raise InputError(f"{shown(label[-1])} is not an action. Accepted: {_ACCEPTED}")
        if len(codes) != len(self._ups):
            raise InputError(
                f"the row {shown(' '.join(label))} ends in {len(codes)} actions, and the header "
                f"has {len(self._ups)} up cards. Give one of {_ACCEPTED} for each"
            )
        cells: dict[int, Choices] = {}
        for up, code in zip(self._ups, codes, strict=True):
            if cells.setdefault(up, self._choices(code)) != self._choices(code):
                raise InputError(f"two columns for the up card {card_name(up)} disagree")
        for_pairs = any(not choices or "split" in choices for choices in cells.values())
        for row in read_rows(self._rules, " ".join(label), self._block):
            if row == ("pair", 1) and self._block == "soft" and not for_pairs:
                self._rows.setdefault(row, cells)
                row = total_row(self._rules, 1)
            self._add(number, row, cells, for_pairs)

    def _add(self, number: int, row: Row, cells: dict[int, Choices], for_pairs: bool) -> None:
        if for_pairs and row[0] != "pair":
            raise InputError(
                f"the row reads as {row_name(row)}, which cannot be split. Write a pair as 88, "
                "8,8 or AA, or put it under a header that starts with 'pairs'"
            )
        if row in self._lines and self._rows[row] != cells:
            raise InputError(
                f"{row_name(row)} is given differently on line {self._lines[row]}. Keep one, or "
                "tell them apart as h16, soft 16 and 88"
            )
        self._rows[row], self._lines[row], self._block_has_rows = cells, number, True

    def _choices(self, word: str) -> Choices:
        code = _code(word)
        if code in _WITHOUT_DAS:
            code = "p" if self._rules.das else _WITHOUT_DAS[code]
        return _CODES[code]

    def _extend(self, kind: str) -> None:
        """Lets a lowest row that always hits, and a highest that stands, cover those beyond."""
        given = sorted(row for row in self._rows if row[0] == kind)
        for row in all_rows(self._rules, kind) if given else ():
            edge, action = (given[0], "hit") if row < given[0] else (given[-1], "stand")
            ends = {_completed(self._rules, edge, c)[-1] for c in self._rows[edge].values()}
            doubles = any("double" in choices for choices in self._rows[edge].values())
            if not given[0] <= row <= given[-1] and ends == {action} and not doubles:
                self._rows[row] = dict.fromkeys(self._ups, (action,))

    def _near(self, row: Row) -> str:
        others = [other for other in self._lines if other[0] == row[0]]
        if not others:
            return ""
        nearest = min(others, key=lambda other: abs(other[1] - row[1]))
        return f" next to line {self._lines[nearest]}, which has {row_name(nearest)}"


def _needed_rows(rules: Rules) -> list[Row]:
    """Lists the rows that a hand other than a pair can reach, then the pairs if they may split."""
    hard = [row for row in all_rows(rules, "hard") if 5 <= row[1] < rules.target]
    soft = all_rows(rules, "soft")[1:] if rules.soft_ace > 1 else []
    return hard + soft + (all_rows(rules, "pair") if rules.split_hands > 1 else [])


def _completed(rules: Rules, row: Row, choices: Choices) -> Choices:
    """Adds what a bare D or R does where it is not allowed: hit, unless the hand is made."""
    if choices[-1] in ("hit", "stand"):
        return choices
    kind, points = row
    return *choices, "stand" if points >= rules.dealer_stands + (kind == "soft") else "hit"


def _words(line: str) -> list[str]:
    text = re.sub(r"double[ -]?down", "double", line.lower().replace('"', " "))
    text = re.sub(
        r"(?<=[a-z]) ?(?:/| (?:or|else|otherwise) ) ?(?=(?:hit|stand|split)\b)", "/", text
    )
    return [
        word
        for word in re.split(
            r"[\s,;|]+", text.replace("=", "= ").replace("<= ", "≤").replace(">= ", "≥")
        )
        if word
    ]


def _code(word: str) -> str:
    parts = [_WORDS.get(part, part) for part in word.split("/")]
    return word if word == "y/n" else "p" if word == "y" else "".join(parts)


def _is_code(word: str) -> bool:
    return _code(word) in _CODES or _code(word) in _WITHOUT_DAS


def _trailing(words: list[str], fits: Callable[[str], object]) -> list[str]:
    return list(itertools.takewhile(fits, reversed(words)))[::-1]
