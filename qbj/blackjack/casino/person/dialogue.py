"""Talks to a person on stderr, which leaves stdout to the result, and reads his answers."""

import re
import sys
from collections.abc import Sequence

from qbj.blackjack.casino.person.questions import Option

TIE = 1e-9
"""Choices whose values are this close are equally good."""

# What else he may type for an option, by its name. I and X are the classical stand and hit.
_SYNONYMS = {
    "I": ("s", "stand"),
    "X": ("h", "hit"),
    "surrender": ("r",),
}
_WORDS = {"yes": "y", "no": "n", "hint": "?", "help": "?", "quit": "q", "exit": "q"}
_AFTER_YOU = re.compile(r"\b(you(?: \(hand \d\))?) (push|\w+?)(?:(?<=push)e)?s\b")


def say(line: str) -> None:
    """Prints a line. The narrator knows only the third person, so `you hits` loses its s."""
    print(_AFTER_YOU.sub(r"\1 \2", line), file=sys.stderr)


def ask(situation: str, options: Sequence[Option]) -> Option:
    """Asks until he names an option.

    Raises:
        EOFError: If he quits, or his input ends.
    """
    menu = ", ".join(o.key if o.key == o.name else f"{o.key} {o.name}" for o in options)
    known = {
        word.lower(): option
        for option in options
        for word in (option.key, option.name, *_SYNONYMS.get(option.name, ()))
    }
    while True:
        answer = _read(f"{situation} [{menu}, ? hint, q quit] ")
        if answer in known:
            return known[answer]
        if answer == "q":
            raise EOFError
        if answer == "?":
            _hint(options)
        else:
            say(f"  That is not a choice here. Type {', '.join(o.key for o in options)}, ? or q.")


def _read(prompt: str) -> str:
    print(prompt, end="", file=sys.stderr, flush=True)
    is_echoed = False
    try:
        line = input().strip("\ufeff \t\r").lower()
        is_echoed = sys.stdin.isatty()
    except UnicodeDecodeError:
        line = ""
    finally:
        if not is_echoed:
            say("")
    return _WORDS.get(line, line)


def _hint(options: Sequence[Option]) -> None:
    best, width = max(o.value for o in options), max(len(o.name) for o in options)
    say("  What each choice expects, in bets:")
    for option in options:
        remark = "  best" * (option.value > best - TIE)
        say(f"    {option.name:<{width}}  {round(option.value, 4) + 0.0:+.4f}{remark}")
