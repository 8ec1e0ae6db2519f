"""A chart's line as words, each of which knows its cell, and what a legend says they mean."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from qbj.blackjack.charts.codes import EMPTY, is_code, standard_code

_ACTION = r"(hit|stand|stay|split|double|surrender)\b"
_PHRASES = (
    (r"<=", "≤"),
    (r">=", "≥"),
    (r"[–—−]", "-"),
    (r"\b(\d+)\.0+\b", r"\1"),
    (r"\bdouble[ _-]?down", "double"),
    (r" ?\(?\bif (?:allowed|possible|permitted|offered)\b\)?", ""),
    (r"\b(?:don['’]?t|do not|no|never)[ _]split", "n"),
    (r"\bsplit (?:only )?(?:if|with) das\b", "y/n"),
    (rf"(?<=[a-z])(?:[ _]\(?(?:or|else|otherwise|if not)[ _]| ?/ ?){_ACTION}\)?", r"/\1"),
    (r"\b([a-z]) / ([a-z])\b", r"\1/\2"),
    (rf"\balways {_ACTION}|\b{_ACTION} always$", r"\1\2"),
    # What stands before an equals sign is being explained, and is no part of a row.
    (r" ?= ?", "= "),
)
_DEFINED = re.compile(r"(?<![^\s(])([a-z]{1,3}(?:/[a-z]{1,3})?\*{0,2}) ?[=:] ?")
_MEANING = re.compile(rf"{_ACTION}(?:.*?(?:\b(?:or|else|otherwise|if not) |/ ?){_ACTION})?")
_IF_DAS = re.compile(r"\bdas\b|after (?:a )?split")


class Word(NamedTuple):
    text: str
    column: int


def words_of(cells: Sequence[str], legend: Mapping[str, str]) -> list[Word]:
    """Splits each cell at its spaces, with a phrase such as `double or stand` as one word."""
    words = []
    for column, cell in enumerate(cells):
        if len(cell) > 1:
            for pattern, replacement in _PHRASES:
                cell = re.sub(pattern, replacement, cell)
        elif cell in ("–", "—", "−"):
            cell = EMPTY
        words += [Word(legend.get(text, text), column) for text in cell.split()]
    return words


def runs(words: Sequence[Word], fits: Callable[[str], object]) -> list[slice]:
    """Finds each stretch of words that fit."""
    found, start = [], 0
    for is_fit, group in itertools.groupby(words, lambda word: bool(fits(word.text))):
        stop = start + len(list(group))
        if is_fit:
            found.append(slice(start, stop))
        start = stop
    return found


def joined(words: Iterable[Word]) -> str:
    return " ".join(word.text for word in words)


def read_legend(lines: Iterable[Sequence[str]]) -> dict[str, str]:
    """Returns the usual code for each that a file defines in its own way, as in `X = surrender`."""
    legend = {}
    for cells in lines:
        _, *parts = _DEFINED.split(" ".join(cells))
        for key, text in zip(parts[::2], parts[1::2], strict=True):
            meaning = _MEANING.match(text.strip()[:200])
            # A hand's name is no code, and what Y and N mean depends on their block.
            if meaning and not re.fullmatch(r"[atjqk]+|[yn/]+|yes|no", key):
                is_always_allowed = meaning[1] in ("hit", "stand", "stay") and "/" not in key
                actions = [meaning[1]] if is_always_allowed else filter(None, meaning.groups())
                code = standard_code("/".join(actions))
                if meaning[1] == "split" and not _IF_DAS.search(text):
                    code = "p"
                elif code == "p":
                    code = "y/n"
                usual = standard_code(key) if is_code(key) else ""
                is_same_action = usual[:1] == code[:1].replace("y", "p")
                if is_code(code) and (not is_same_action or usual in ("d", "r")):
                    legend[key] = code
    return legend
