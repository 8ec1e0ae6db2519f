"""A chart's codes: the one table of them, and how they are written and read."""

import functools
import itertools
import re

from qbj.blackjack.charts.cells import CLASSICAL_MOVES, Choices
from qbj.support.errors import InputError

ACTION_LETTERS = {"hit": "H", "stand": "S", "double": "D", "split": "P", "surrender": "R"}
MOVE_MEANINGS = {
    "I": "stand",
    "X": "hit",
    "Y": "may stand and stop the dealer",
    "Z": "may hit and stop the dealer",
}
"""A move is its own letter."""

ACCEPTED = (
    "H, S, D, Dh, Ds, P, Ph, Pd, Ps, R, Rh, Rs, Rp, Sr, Uh, H/R, H/P, Y, N, Y/N, or whole words"
)
EMPTY = "-"
COLORS = {
    "H": "#f4a6a0",
    "S": "#fbe88a",
    "D": "#9fd8a3",
    "P": "#9cc7f0",
    "R": "#d9d9d9",
    "I": "#fbe88a",
    "X": "#f4a6a0",
    "Y": "#cdb4f0",
    "Z": "#f7b267",
}
"""The background for a code's first letter, to go under black text."""

# The reader's views of that table. It works in lower case.
_ACTIONS = {letter.lower(): action for action, letter in ACTION_LETTERS.items()}
_MOVES = {move.lower(): move for move in MOVE_MEANINGS}
_MOVES |= {ACTION_LETTERS[action].lower(): move for action, move in CLASSICAL_MOVES.items()}
_SYNONYMS = dict.fromkeys(("stay", "stick", "st"), "stand")
_SYNONYMS |= dict.fromkeys(("dbl", "db", "dd"), "double")
_SYNONYMS |= dict.fromkeys(("sp", "spl"), "split")
_SYNONYMS |= dict.fromkeys(("surr", "sur", "su", "sr", "u"), "surrender")
_WORDS = {action: letter for letter, action in _ACTIONS.items()}
_WORDS |= {synonym: _WORDS[action] for synonym, action in _SYNONYMS.items()}
_WORDS |= {letter: letter for letter in _ACTIONS}
# Two may run together, as in Usp: what may be refused, and then what to do otherwise.
_JOINED = {
    first + second: a + b
    for (first, a), (second, b) in itertools.product(_WORDS.items(), repeat=2)
    if a in "dr" and b in "hsp"
}
_WORDS = _JOINED | _WORDS | {"yes": "y", "no": "n"}

# Some charts put first what is always allowed. H/S has no such reading, and is refused by name.
_TURNED = {"hr": "rh", "sr": "rs", "hd": "dh", "sd": "ds", "hp": "ph", "sp": "ps"}
_TURNED |= {"dp": "pd", "ny": "y/n", "yn": "y/n"}
_UNDECIDED = ("hs", "sh")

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


@functools.lru_cache(maxsize=1024)
def standard_code(word: str) -> str:
    """Returns a word of a chart in the letters of `ACTION_LETTERS`: `hit/surrender` is `rh`."""
    letters = "".join(_WORDS.get(part, part) for part in word.split("/"))
    return _TURNED.get(letters, letters) if "/" in word else letters


def is_code(word: str) -> bool:
    code = standard_code(word)
    return bool(_CODE.fullmatch(code)) or ("/" in word and code in _UNDECIDED)


def read_code(word: str, das: bool, opening: bool) -> Choices:
    """Returns a code's choices, best first. N, for "do not split", has none.

    Args:
        word: A word that `is_code`, and is not `EMPTY`.
        das: Whether the rules allow a double after a split.
        opening: Whether the code is a quantum chart's first decision, which ends with a move.
    """
    code = standard_code(word)
    if code in _UNDECIDED:
        raise InputError(f"{word.upper()!r} could mean hit or stand. Write H or S")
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
            f"start with 'opening'. Accepted: {ACCEPTED}. A line such as "
            f"'{word.upper()} = surrender' defines a code of your own"
        )
    return tuple(meanings[letter] for letter in code)
