"""Finds an EWL game by its name, in a file, or in the user's own table; and reads its moves."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from qbj.games.ewl.play import EwlPlay
from qbj.games.ewl.rules import EwlRules, minority_payoffs
from qbj.games.game_files import is_file, read_fields, real_table, split_name
from qbj.games.moves import move_matrix
from qbj.support.errors import InputError, choice, listed, shown, unknown, whole_number
from qbj.support.files import FilePath
from qbj.theory.moves import MOVE_SETS, NAMED_MOVES, MoveLike

EwlLike: TypeAlias = FilePath | ArrayLike
MovesLike: TypeAlias = str | Iterable[MoveLike] | Mapping[str, MoveLike]

MAX_PLAYERS = 6
MAX_MOVES = 6
MAX_PROFILES = 4**MAX_PLAYERS
# Far beyond this, sums of squares overflow.
_MAX_PAYOFF = 1e12

_TABLES: dict[str, ArrayLike] = {
    "prisoners-dilemma": [3, 0, 5, 1],
    "chicken": [6, 2, 8, 0],
    "battle-of-the-sexes": [[2, 0, 0, 1], [1, 0, 0, 2]],
}
NAMES = (*_TABLES, "minority:N")


def read_ewl(game: EwlLike, moves: MovesLike | None = None) -> EwlPlay:
    """Returns a game with its moves. `ewl` describes the arguments."""
    family, size = split_name(game)
    if family in _TABLES and size is None:
        return _game(family, _TABLES[family], moves)
    if family == "minority" and size is not None:
        players = whole_number("In minority:N, N", size, 3, MAX_PLAYERS)
        return _game(f"minority:{players}", minority_payoffs(players), moves)
    if not isinstance(game, str | os.PathLike):
        return _game("own table", game, moves)
    if not is_file(game):
        raise unknown("game", game, NAMES, "a JSON or TOML file, or a table of payoffs")
    try:
        fields = read_fields(game, ("payoffs",), ("moves",))
        moves = fields.get("moves") if moves is None else moves
        return _game(str(fields["name"]), fields["payoffs"], moves)
    except InputError as error:
        raise InputError(f"In the game {os.fspath(game)!r}: {error}") from None


def _game(name: str, table: object, moves: MovesLike | None) -> EwlPlay:
    payoffs = _read_payoffs(table)
    matrices = _read_moves(MOVE_SETS["pauli"] if moves is None else moves, len(payoffs))
    return EwlPlay(name, tuple(matrices), EwlRules(payoffs, np.array(list(matrices.values()))))


def _read_payoffs(value: object) -> np.ndarray:
    table = real_table("payoffs", value)
    if table.shape in ((4,), (2, 2)):
        table = np.array([table.reshape(2, 2), table.reshape(2, 2).T])
    players = len(table) if table.ndim else 0
    if not 2 <= players <= MAX_PLAYERS or table.shape[1:] not in ((2**players,), (2,) * players):
        raise InputError(
            f"payoffs has the wrong shape, {table.shape}. It needs a row for each of 2 to "
            f"{MAX_PLAYERS} players, with a payoff for each string of their bits, as in "
            "[[2, 0, 0, 1], [1, 0, 0, 2]]; or the first row alone, for two players who are alike."
        )
    if abs(table).max() > _MAX_PAYOFF:
        raise InputError(f"payoffs must lie within ±{_MAX_PAYOFF:g}. Use a larger unit.")
    return table.reshape(players, -1)


def _read_moves(moves: MovesLike, players: int) -> dict[str, np.ndarray]:
    # Cooperating, defecting and Q, as in the dilemma. Defecting is the flip that commutes with J.
    aliases = {"C": "I", "D": "Y" if players == 2 else "X", "Q": "Z"}
    if isinstance(moves, Mapping):
        pairs = [(str(name), move) for name, move in moves.items()]
    else:
        given = re.findall(r"[^\s,;]+", moves) if isinstance(moves, str) else moves
        pairs = [
            (choice("move", move, [*NAMED_MOVES, *aliases]),) * 2
            if isinstance(move, str)
            else (f"U{number}", move)
            for number, move in enumerate(listed("moves", given, "I,Y,Z", any_order=True), 1)
        ]
    if not 1 <= len(pairs) <= MAX_MOVES or len(pairs) ** players > MAX_PROFILES:
        raise InputError(
            f"moves lists {len(pairs):,}. Accepted: 1 to {MAX_MOVES}, with at most "
            f"{MAX_PROFILES:,} ways for the {players} players to choose among them."
        )
    matrices = [
        (name, move_matrix(aliases.get(move, move) if isinstance(move, str) else move))
        for name, move in pairs
    ]
    for (first, a), (second, b) in itertools.combinations(matrices, 2):
        if first == second or abs(np.vdot(a, b)) > 2 - 1e-12:
            raise InputError(f"{shown(first)} and {shown(second)} are the same move. Keep one.")
    return dict(matrices)
