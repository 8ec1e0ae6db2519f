"""Tells a chart's lines apart: headings, headers of up cards, rows, and notes."""

import dataclasses
import re
from collections.abc import Mapping, Sequence

from qbj.blackjack.charts.cell_lines import CellLine, read_by_roles, read_in_order, read_roles
from qbj.blackjack.charts.codes import ACTION_LETTERS, EMPTY, is_code, standard_code
from qbj.blackjack.charts.columns import HEADER, Header, headers_in, not_an_action
from qbj.blackjack.charts.layout import TABLES
from qbj.blackjack.charts.sheets import SheetLine
from qbj.blackjack.charts.words import Word, joined, runs, words_of
from qbj.blackjack.exact.cards import available, card_name
from qbj.blackjack.exact.rules import MAX_RANKS, Rules
from qbj.support.errors import InputError

_HAND = re.compile(r".*\d.*|[ps]?(?:aa|tt|a|t)|aces|tens")
_SECTIONS = {"hard": "hard", "soft": "soft", "pair": "pair", "split": "pair"}
_SECTIONS |= {"surrender": "surrender"}
_HEADING = re.compile(
    r"(?:\d[.)] )?(?:player\S* |your |late |when to )?(hard|soft|pair|split|surrender)[a-z]*"
    r"(?:[ _](?:total|hand|split|pair|strateg|table|chart)\w*)*(?: ?\(.*)?"
)
_COMMENT = re.compile(r"#(?!n/a|div/0!|ref!|value!|name\?|num!)|//")
_PLAY_IN_PROSE = re.compile(r"\d\S* (?:vs?\.?|versus|against) (?:an? |dealer )?(?:\d|a\b|ace|t\b)")


@dataclasses.dataclass(frozen=True, eq=False)
class Entry:
    """A row as it is written.

    Attributes:
        place: Where it is, such as `line 7`.
        table: One of `TABLES`.
        sections: What its heading names, of `hard`, `soft`, `pair` and `surrender`.
        label: The name of its hand or hands.
        codes: Its code against each up card that it fills.
    """

    place: str
    table: str
    sections: frozenset[str]
    label: str
    codes: dict[int, str]


class LineReader:
    """Takes a sheet line by line. A line that looks like a row is read, refused or reported.

    Attributes:
        entries: The rows read so far.
        passed_over: The places of comments and notes that look like plays.
    """

    def __init__(self, rules: Rules, legend: Mapping[str, str]) -> None:
        self.entries: list[Entry] = []
        self.passed_over: list[str] = []
        self._rules = rules
        self._ranks = [card for card, _ in available(rules.deck)]
        self._legend = legend
        self._header: Header | None = None
        self._roles: list[str] | None = None
        self._sections: frozenset[str] = frozenset()
        self._section_has_rows = False
        # A heading in a column of its own, beside the first of its rows.
        self._side_heading: Word | None = None

    def read(self, line: SheetLine) -> None:
        """Reads one line, or raises `InputError` with a clause that says why it cannot."""
        words = words_of(line.cells, self._legend)
        if not words or all(set(word.text) <= set("-:=+") for word in words):
            return
        is_comment = bool(_COMMENT.match(words[0].text))
        if not is_comment and self._has_full_row(words):
            self._read_row(line, words)
        elif self._read_header(line, words) or self._read_heading(words):
            self._section_has_rows = False
            self._side_heading = None
        elif is_comment:
            if self._has_full_row(words):
                self.passed_over.append(line.place)
        elif cell := self._read_cell_line(words):
            self._add(line, cell.label, cell.codes)
        elif self._is_like_row(words):
            self._read_row(line, words)
        elif _PLAY_IN_PROSE.search(joined(words)[:500]):
            self.passed_over.append(line.place)

    def _has_full_row(self, words: Sequence[Word]) -> bool:
        """Whether a line has a row's worth of codes. A legend has them too, but each only once."""
        columns = len(self._header.names if self._header else self._ranks)
        for run in runs(words, is_code):
            codes = [word.text for word in words[run] if word.text != EMPTY]
            is_named = any(_HAND.fullmatch(word.text) for word in words[: run.start])
            if len(codes) >= columns and (is_named or len(set(codes)) < len(codes)):
                return True
        return False

    def _is_like_row(self, words: Sequence[Word]) -> bool:
        """Whether a hand is followed mostly by codes, or by a short word for each up card."""
        words = _without_legend(words) or words[:1]
        texts = [word.text for word in words]
        if not any(map(_HAND.fullmatch, texts[:2] if texts[0] not in TABLES else texts[1:3])):
            return False
        others = [text for text in texts if not _HAND.fullmatch(text) and text not in TABLES]
        others = [text for text in others if text not in (EMPTY, "or", "less", "more", *_SECTIONS)]
        if texts[-1] in ("split", "surrender"):
            others.append(texts[-1])
        if 2 * sum(map(is_code, others)) > len(others):
            return True
        if self._header is None:
            return False
        names = self._header.names
        columns = {word.column for word in words[1:]}
        in_cells = names[-1].column > 0 and columns >= {name.column for name in names}
        return len(texts) > len(names) and (in_cells or all(len(text) <= 2 for text in texts[1:]))

    def _read_header(self, line: SheetLine, words: Sequence[Word]) -> bool:
        if roles := read_roles(line.cells):
            self._roles, self._header = roles, None
            return True
        _refuse_other_layouts(words, len(self._ranks))
        is_for_surrender = "surrender" in joined(words[:2]) and words[-1].column > 0
        is_for_surrender |= self._sections == {"surrender"} and not self._section_has_rows
        least = 2 if is_for_surrender else len(self._ranks) // 2 + 1
        headers = headers_in(words, len(self._ranks), least)
        if not headers or words[0].text in TABLES or (self._roles and headers[0].corner == []):
            return False
        header = headers[0]
        if _PLAY_IN_PROSE.search(joined(words)) and not header.ups >= set(self._ranks):
            return False
        if len(header.ups) == MAX_RANKS > self._rules.target:
            raise InputError(
                f"the up cards go to 10, but those of these rules go to {len(self._rules.deck)}. "
                "For a blackjack chart, give --rules blackjack"
            )
        for up in [] if is_for_surrender else self._ranks:
            if up not in header.ups:
                raise InputError(f"the header has no column for the up card {card_name(up)}")
        # Where the hands come last, so does their heading.
        is_last = words[-2:-1] == header.names[-1:] and _HEADING.fullmatch(words[-1].text)
        named = _named_sections(joined(header.corner or (words[-1:] if is_last else [])))
        if named or self._section_has_rows:
            self._sections = named
        self._header, self._roles = header, None
        return True

    def _read_heading(self, words: Sequence[Word]) -> bool:
        """Reads a line such as `Soft totals`, which may have a legend beside it."""
        first = [word for word in words if word.column <= words[0].column + 1]
        if self._roles and len(first) < len(words):
            return False
        heading = _HEADING.fullmatch(joined(first).strip("#:[]=-* ")[:200])
        if heading:
            self._sections = frozenset({_SECTIONS[heading[1]]})
        return bool(heading)

    def _read_cell_line(self, words: Sequence[Word]) -> CellLine | None:
        if self._roles:
            return read_by_roles(self._roles, words)
        has_hand = any(_HAND.fullmatch(word.text) for word in words[:-2][:2])
        return read_in_order(words) if self._header is None and has_hand else None

    def _read_row(self, line: SheetLine, words: Sequence[Word]) -> None:
        label, codes, rest = _parts(words)
        count = len(self._header.names) if self._header else 0
        if not label and 0 < count <= len(codes):  # The hand may come after its actions.
            label, codes, rest = list(words[count:]), codes[:count], []
        if not label:
            raise InputError("the row names no hand. Start it with one, such as 16, A7 or 88")
        if self._header is None:
            raise InputError(
                "a row comes before any header, so the order of the up cards is not known. "
                f"Put a line such as {HEADER} above it"
            )
        if self._has_full_row(rest):
            raise InputError("two rows stand side by side. Put each table below the other")
        columns = len(self._header.names)
        if rest and not codes:
            raise not_an_action(rest[0].text)
        if len(codes) < columns and (stray := _stray_word(label)):
            raise not_an_action(stray)
        if len(codes) == 1 and codes[0].text in ACTION_LETTERS and codes[0].text != "surrender":
            cells = self._spanning(label, codes, rest)
        else:
            cells = self._header.aligned(label, codes, rest)
        name = self._with_side_heading(label)
        if cells.keys() != self._header.ups and "surrender" not in self._sections:
            if cells and all(standard_code(code)[0] == "r" for code in cells.values()):
                name = f"{name} surrender"
            elif len(line.cells) <= self._header.names[-1].column:
                raise self._header.miscounted(len(codes))
        self._add(line, name, cells)

    def _spanning(self, label: list[Word], codes: list[Word], rest: list[Word]) -> dict[int, str]:
        """One action in words, straight after its hand, is for every up card: `17+ stand`."""
        assert self._header is not None
        if codes[0].column <= label[-1].column + 1 and not _without_legend(rest):
            return dict.fromkeys(self._header.ups, codes[0].text)
        return self._header.aligned(label, codes, rest)

    def _with_side_heading(self, label: list[Word]) -> str:
        first = [word for word in label if word.column == label[0].column]
        if len(first) < len(label) and _HEADING.fullmatch(joined(first)):
            self._side_heading = Word(joined(first), first[0].column)
        elif self._side_heading and label[0].column > self._side_heading.column:
            return joined([self._side_heading, *label])
        return joined(label)

    def _add(self, line: SheetLine, label: str, codes: dict[int, str]) -> None:
        first, _, others = label.partition(" ")
        table, label = (first, others) if first in TABLES else ("play", label)
        sections = self._sections
        if "surrender" in label:
            sections, label = frozenset({"surrender"}), re.sub(r"(late )?surrender", "", label)
        self.entries.append(Entry(line.place, table, sections, label.strip(), codes))
        self._section_has_rows = True


def _named_sections(text: str) -> frozenset[str]:
    return frozenset(kind for word, kind in _SECTIONS.items() if word in text)


def _parts(words: Sequence[Word]) -> tuple[list[Word], list[Word], list[Word]]:
    """Parts a row into its label, its longest stretch of codes, and the notes after those."""
    words = list(words)
    run = max(runs(words, is_code), key=lambda run: run.stop - run.start, default=None)
    if run is None:
        return words[:1], [], words[1:]
    start, stop = run.start, run.stop
    # A note such as "hit if in doubt" starts with a code, and `8 -` ends with what looks like one.
    while start < stop - 1 and stop < len(words) and words[start].column < words[stop].column:
        if words[stop - 1].column != words[stop].column:
            break
        stop -= 1
    explained = {word.column for word in words[:start] if word.text.endswith("=")}
    label = [word for word in words[:start] if word.column not in explained]
    return label, words[start:stop], words[stop:]


def _without_legend(words: Sequence[Word]) -> list[Word]:
    end = next((index for index, word in enumerate(words) if word.text.endswith("=")), len(words))
    return list(words[:end])


def _stray_word(label: Sequence[Word]) -> str | None:
    """The word that cut a row's codes short, if the label does not end as a hand's name does."""
    last = label[-1]
    is_apart = len(label) > 1 and any(_HAND.fullmatch(word.text) for word in label[:-1])
    is_name = _HAND.fullmatch(last.text) or last.text in ("less", "more", *_SECTIONS)
    return last.text if is_apart and not is_name else None


def _refuse_other_layouts(words: Sequence[Word], ranks: int) -> None:
    """Gives the true reason for lines of numbers that would pass for a faulty header."""
    numbers = [int(word.text) for word in words[1:] if re.fullmatch(r"[0-9]{1,2}", word.text)]
    if len(numbers) < max(ranks, 8) or len(numbers) < len(words) // 2:
        return
    if len(set(numbers)) <= 5:
        raise InputError(
            "the actions are numbers, which every program assigns in its own way. Write H to hit, "
            "S to stand, D to double, P to split and R to surrender"
        )
    if len({number for number in numbers if number > 11}) > 4:
        raise InputError(
            "the hands run across the page. Transpose the chart, so that each hand has a row "
            f"under a header such as {HEADER}"
        )
