"""A chart's codes: the one table of them, and how they are written and read."""

import re

from qbj.charts.cells import CLASSICAL_MOVES, Choices
from qbj.support.errors import InputError

ACTION_LETTERS = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}
MOVE_MEANINGS = {
    "I": "stand",
    "X": "hit",
    "Y": "may stand and stop the dealer",
    "Z": "may hit and stop the dealer",
}
"""A move is its own letter."""

ACCEPTED = "H, S, D, Dh, Ds, P, Ph, Pd, Ps, R, Rh, Rs, Rp, Sr, Y, N, Y/N, or whole words"
EMPTY = "-"

# The reader's views of that table. It works in lower case.
_ACTIONS = {letter.lower(): action for action, letter in ACTION_LETTERS.items()}
_MOVES = {move.lower(): move for move in MOVE_MEANINGS}
_MOVES |= {ACTION_LETTERS[action].lower(): move for action, move in CLASSICAL_MOVES.items()}
_SYNONYMS = {"stay": "stand", "dbl": "double", "sp": "split"}
_SYNONYMS |= dict.fromkeys(("sur", "su", "sr"), "surrender")
_WORDS = {action: letter for letter, action in _ACTIONS.items()}
_WORDS |= {synonym: _WORDS[action] for synonym, action in _SYNONYMS.items()}

# What a pair does where it may not double after a split; where it may, it splits.
_WITHOUT_DAS = {"ph": "h", "pd": "dh", "ps": "s", "y/n": "n"}

# No letter twice: first the actions that may be refused, then one that never is.
_REFUSABLE = "".join(letter for letter in _ACTIONS if letter not in _MOVES)
_CODE = re.compile(rf"(?!.*(.)\1)(?=.)[{_REFUSABLE}]*[{''.join(_MOVES)}]?|n|y/n|{EMPTY}")


def write_code(choices: Choices) -> str:
    """Returns the code for the best two choices, such as `Dh` to double or else hit."""
    first, *others = (ACTION_LETTERS.get(choice, choice) for choice in choices)
    # On printed charts, Ph means "split only if doubling after it is allowed".
    return first if first == "P" else first + "".join(others[:1]).lower()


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
