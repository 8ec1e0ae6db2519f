"""A chart's header of up cards, and which action of a row stands under which."""

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence

from qbj.blackjack.charts.codes import ACCEPTED, EMPTY
from qbj.blackjack.charts.rows import read_up_card
from qbj.blackjack.charts.sheets import Sheet, SheetLine
from qbj.blackjack.charts.words import Word, runs, words_of
from qbj.blackjack.exact.card_names import CARD_WORDS, card_name
from qbj.support.errors import InputError, shown

HEADER = "hand,2,3,4,5,6,7,8,9,10,A"

_CARD = rf"(?:10|11|[1-9atjqk]|{'|'.join(CARD_WORDS)})"
_PREFIX = r"(?:vs?|dealer|up(?:card)?)[._-]?"
_COLUMN = re.compile(rf"(?:{_PREFIX}|d(?=\d|a$))?({_CARD}(?:[-/]{_CARD})*)")
_PRINTED_ORDER = [*range(2, 11), 1]


@functools.lru_cache(maxsize=1024)
def up_cards(word: str) -> tuple[int, ...]:
    """The up cards that a column's name covers: `7`, `ace`, `vs7`, `2-6` or `10/J/Q/K`."""
    if not (match := _COLUMN.fullmatch(word[:40])):
        return ()
    cards = [read_up_card(name) for name in re.split("[-/]", match[1])]
    if "-" in word and len(cards) == 2:
        first, last = map(_PRINTED_ORDER.index, cards)
        cards = _PRINTED_ORDER[first : last + 1]
    return tuple(dict.fromkeys(cards))


@dataclasses.dataclass(frozen=True)
class Header:
    """The words before the up cards, the up cards, and whether columns of notes follow."""

    corner: list[Word]
    names: list[Word]
    has_notes: bool

    @property
    def ups(self) -> set[int]:
        return {up for name in self.names for up in up_cards(name.text)}

    def aligned(self, label: list[Word], codes: list[Word], rest: list[Word]) -> dict[int, str]:
        """Returns a row's code against each up card for which it has one."""
        cells: dict[int, str] = {}
        for name, code in zip(self.names, self._in_order(label, codes, rest), strict=True):
            for up in up_cards(name.text) if code != EMPTY else ():
                if cells.setdefault(up, code) != code:
                    raise InputError(
                        f"two columns for the up card {card_name(up)} disagree, with "
                        f"{cells[up].upper()} and {code.upper()}"
                    )
        return cells

    def _in_order(self, label: list[Word], codes: list[Word], rest: list[Word]) -> list[str]:
        count = len(self.names)
        if len(codes) == count and self._offsets(codes) in (
            self._offsets(self.names),
            list(range(count)),
            [0] * count,
        ):
            return [code.text for code in codes]
        if len({name.column for name in self.names}) == count:
            # A hand such as A,2 that is not quoted pushes its row to the right.
            shift = max(0, label[-1].column + 1 - self.names[0].column)
            columns = [name.column + shift for name in self.names]
            by_column = {code.column: code.text for code in codes}
            for word in rest:
                if word.column in columns:
                    raise not_an_action(word.text)
            beyond = by_column.keys() - set(columns)
            is_apart = self.has_notes or columns[-1] + 1 not in beyond
            if len(by_column) == len(codes) and is_apart and min(beyond, default=1e9) > columns[-1]:
                return [by_column.get(column, EMPTY) for column in columns]
        filled = [code.text for code in codes if code.text != EMPTY]
        if len(filled) == count or (len(codes) > count and self.has_notes):
            return filled[:count]
        if len(filled) < count and rest:
            raise not_an_action(rest[0].text)
        raise self.miscounted(len(filled))

    def miscounted(self, actions: int) -> InputError:
        return InputError(
            f"the row has {actions} actions, and the header has {len(self.names)} up cards. "
            f"Give each one of {ACCEPTED}"
        )

    @staticmethod
    def _offsets(words: Sequence[Word]) -> list[int]:
        return [word.column - words[0].column for word in words]


def not_an_action(word: str) -> InputError:
    return InputError(
        f"{shown(word)} is not an action. Accepted: {ACCEPTED}. A line such as 'X = surrender' "
        "defines a code of your own"
    )


def headers_in(words: Sequence[Word], ranks: int, least: int) -> list[Header]:
    """Finds each stretch of at least `least` up cards. One that words follow must be whole."""
    words = [word for word in words if not re.fullmatch(rf"{_PREFIX}|\(1?1\)", word.text)]
    found, start = [], 0
    for run in runs(words, up_cards):
        header = Header(words[start : run.start], words[run], run.stop < len(words))
        if len(header.names) > 1 and len(header.ups) >= (ranks if header.has_notes else least):
            follows = header.has_notes and words[run.stop].column <= header.names[-1].column + 1
            found.append(dataclasses.replace(header, has_notes=follows))
            start = run.stop
    return found


def panels(sheet: Sheet, ranks: int) -> Iterator[Sheet]:
    """Cuts a sheet whose tables stand side by side into one for each."""
    cuts: list[int] = []
    for line in sheet:
        if len(line.cells) > 2 * ranks and not cuts:
            cuts = _cuts(line.cells, ranks)
    for start, stop in zip([0, *cuts], [*cuts, None], strict=True):
        yield [SheetLine(line.place, line.cells[start:stop]) for line in sheet]


def _cuts(cells: list[str], ranks: int) -> list[int]:
    """The column after each header of a line but the last. An empty cell parts two headers."""
    words = words_of([cell or EMPTY for cell in cells], {})
    return [header.names[-1].column + 1 for header in headers_in(words, ranks, ranks)[:-1]]
