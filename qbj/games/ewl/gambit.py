"""Reads Gambit's `.nfg` files, whether they list payoffs or outcomes."""

import re
from typing import Any

from qbj.games.ewl.tables import MAX_PLAYERS
from qbj.games.game_files import real_table
from qbj.support.errors import InputError, shown, whole_number

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}"]|[^\s,{}"]+', re.DOTALL)


def is_nfg(text: str) -> bool:
    return bool(re.match(r"\s*NFG\s+\d", text, re.IGNORECASE))


def read_nfg(text: str) -> dict[str, Any]:
    """Returns the keys that a JSON file of the same game would have."""
    match _nested(text):
        case [_, "1", _, str(title), list(players), list(strategies), *body] if _is_text(title):
            body = [item for item in body if not _is_text(item)]  # A remark may follow.
        case _:
            raise InputError('An .nfg file starts like NFG 1 R "title" { "A" "B" } { 2 2 }.')
    counts = [str(len(each)) if isinstance(each, list) else each for each in strategies]
    if counts != ["2"] * len(players) or not 2 <= len(players) <= MAX_PLAYERS:
        raise InputError(
            f"It has {len(players)} players, with {shown(', '.join(counts))} strategies. The EWL "
            f"protocol takes 2 to {MAX_PLAYERS} players with two each."
        )
    if body and isinstance(body[0], list):
        body = _payoffs_of_outcomes(body[0], body[1:], len(players))
    if len(body) != (needed := len(players) * 2 ** len(players)):
        raise InputError(f"It gives {len(body):,} payoffs, and this game needs {needed}.")
    # In the file the player changes fastest, then the first one's strategy, and so on.
    table = real_table("The list of payoffs", body).reshape(*[2] * len(players), -1).T
    return {"name": title[1:-1].replace('\\"', '"').strip(), "matrices": table}


def _payoffs_of_outcomes(listed: list[Any], numbers: list[Any], players: int) -> list[Any]:
    outcomes: list[list[Any]] = [[0] * players]  # The number 0 stands for no outcome.
    for outcome in listed:
        outcomes.append([item for item in outcome if not _is_text(item)])
        if not isinstance(outcome, list) or len(outcomes[-1]) != players:
            raise InputError(f"Outcome {len(outcomes) - 1} needs a payoff for each player.")
    places = (whole_number("An outcome's number", n, 0, len(listed)) for n in numbers)
    return [payoff for place in places for payoff in outcomes[place]]


def _nested(text: str) -> list[Any]:
    """Returns the words of a file, with a list for each pair of braces."""
    open_lists: list[list[Any]] = [[]]
    for token in _TOKEN.findall(text):
        if token == "{" and len(open_lists) < 3:
            open_lists.append([])
        elif token == "}" and len(open_lists) > 1:
            closed = open_lists.pop()
            open_lists[-1].append(closed)
        elif token in ("{", "}", '"'):
            raise InputError(f"A {token} is unmatched or out of place.")
        else:
            open_lists[-1].append(token)
    if len(open_lists) > 1:
        raise InputError("A { is never closed.")
    return open_lists[0]


def _is_text(item: object) -> bool:
    return isinstance(item, str) and item.startswith('"')
