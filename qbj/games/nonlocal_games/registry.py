"""Finds a nonlocal game by its name, in a file, or in the user's own tables."""

import os
from pathlib import Path
from typing import TypeAlias

from qbj.games.game_files import game_fields, is_file, parse_game, split_name
from qbj.games.listed import MAX_CASES
from qbj.games.nonlocal_games import named
from qbj.games.nonlocal_games.ghz import GhzMatch
from qbj.games.nonlocal_games.matches import Match
from qbj.games.nonlocal_games.own import NonlocalGame, own_match
from qbj.support.errors import InputError, unknown, whole_number
from qbj.support.files import FilePath, read_text
from qbj.support.seeds import resolve_seed

NonlocalLike: TypeAlias = NonlocalGame | FilePath

NAMES = ("chsh", "odd-cycle:N", "ghz:N", "magic-square", "g14")
MAX_CYCLE = 999
MAX_GHZ_PLAYERS = 500

_FIXED = {"chsh": named.chsh, "magic-square": named.magic_square, "g14": named.g14}


def read_match(game: NonlocalLike, questions: int | None = None, seed: int | None = None) -> Match:
    """Returns a game with its strategies. `nonlocal_game` describes the arguments."""
    family, size = split_name(game)
    if family == "ghz" and size is not None:
        players = whole_number("In ghz:N, N", size, 3, MAX_GHZ_PLAYERS)
        most = None if questions is None else whole_number("questions", questions, 2, MAX_CASES)
        # Without a seed the sample is always the same, so that its records can be topped up.
        return GhzMatch(players, most, resolve_seed(0 if seed is None else seed))
    if questions is not None:
        raise InputError("questions is for ghz:N alone. Every other game asks all of its own.")
    if family == "odd-cycle" and size is not None:
        length = whole_number("In odd-cycle:N, N", size, 3, MAX_CYCLE)
        if length % 2 == 0:
            raise InputError(f"In odd-cycle:N, N must be odd, not {length}.")
        return named.odd_cycle(length)
    if family in _FIXED and size is None:
        return _FIXED[family]()
    if isinstance(game, NonlocalGame):
        return own_match(game)
    if not is_file(game):
        raise unknown("game", game, NAMES, "a JSON or TOML file, or a qbj.NonlocalGame")
    try:
        keys = ("probabilities", "wins"), ("state", "measurements")
        fields = game_fields(parse_game(read_text(game, "game")), *keys, Path(game).stem)
        return own_match(NonlocalGame(**fields))
    except InputError as error:
        raise InputError(f"In the game {os.fspath(game)!r}: {error}") from None
