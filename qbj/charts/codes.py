"""The words on a line of a chart, and what its codes mean."""

import re

from qbj.charts.cells import Choices
from qbj.support.errors import InputError

ACCEPTED = "H, S, D, Dh, Ds, P, Ph, Pd, Ps, R, Rh, Rs, Rp, Sr, Y, N, Y/N, or whole words"
EMPTY = "-"

_WORDS = {"hit": "h", "stand": "s", "stay": "s", "double": "d", "dbl": "d", "split": "p", "sp": "p"}
_WORDS |= dict.fromkeys(("surrender", "sur", "su", "sr"), "r")
_ACTIONS = {"h": "hit", "s": "stand", "d": "double", "p": "split", "r": "surrender"}
_MOVES = {"h": "X", "s": "I"} | {move.lower(): move for move in "IXYZ"}
# What a pair does where it may not double after a split; where it may, it splits.
_WITHOUT_DAS = {"ph": "h", "pd": "dh", "ps": "s", "y/n": "n"}
_CODE = re.compile(rf"(?!.*(.)\1)(?=.)[dpr]{{0,3}}[hsixyz]?|n|y/n|{EMPTY}")


def words_of(line: str) -> list[str]:
    """Splits a line at any separator. A cell that is empty becomes `EMPTY`."""
    text = " ".join(re.sub(r"\t|\|", ",", line.lower().replace('"', " ")).split())
    text = re.sub(r"double[ -]?down", "double", text.replace("<=", "≤").replace(">=", "≥"))
    text = re.sub(r"(?<=[a-z])(?: ?/ ?|,? (?:or|else|otherwise) )(?=hit|stand|split)", "/", text)
    words = [word for cell in re.split("[,;]", text) for word in cell.split() or [EMPTY]]
    while words and words[0] == EMPTY:
        del words[0]
    return words


def is_code(word: str) -> bool:
    return bool(_CODE.fullmatch(_letters(word)))


def read_code(word: str, das: bool, opening: bool) -> Choices:
    """Returns a code's choices, best first. N, for "do not split", has none.

    Args:
        word: A word that `is_code`, and is not `EMPTY`.
        das: Whether the rules allow a double after a split.
        opening: Whether the code is a quantum chart's first decision, which ends with a move.
    """
    code = _letters(word)
    if code in _WITHOUT_DAS:
        code = "p" if das else _WITHOUT_DAS[code]
    if code == "n":
        return ()
    if code == "y" and not opening:
        return ("split",)
    meanings = _ACTIONS | _MOVES if opening else _ACTIONS
    if code[-1] not in meanings:
        raise InputError(
            f"{word.upper()!r} is not an action; moves belong in the rows of a quantum chart that "
            f"start with 'opening'. Accepted: {ACCEPTED}"
        )
    return tuple(meanings[letter] for letter in code)


def _letters(word: str) -> str:
    return word if word == "y/n" else "".join(_WORDS.get(part, part) for part in word.split("/"))
