"""Finds an EWL game by its name, in a file, or in the user's own table; and reads its moves."""

import itertools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from qbj.games.ewl.gambit import is_nfg, read_nfg
from qbj.games.ewl.play import EwlPlay
from qbj.games.ewl.rules import EwlRules, minority_payoffs
from qbj.games.ewl.tables import LAYOUTS, MAX_PLAYERS, read_payoffs
from qbj.games.game_files import game_fields, is_file, parse_game, split_name
from qbj.games.moves import move_matrix
from qbj.support.errors import InputError, choice, listed, shown, unknown, whole_number
from qbj.support.files import FilePath, read_text
from qbj.theory.moves import MOVE_SETS, NAMED_MOVES, MoveLike

EwlLike: TypeAlias = FilePath | ArrayLike | Mapping[str, Any]
MovesLike: TypeAlias = str | Iterable[MoveLike] | Mapping[str, MoveLike]

MAX_MOVES = 6
MAX_PROFILES = 4**MAX_PLAYERS

_KEYS = (*LAYOUTS, "moves")
_TABLES: dict[str, ArrayLike] = {
    "prisoners-dilemma": [3, 0, 5, 1],
    "chicken": [6, 2, 8, 0],
    "battle-of-the-sexes": [[2, 0, 0, 1], [1, 0, 0, 2]],
    # The two models of poker in Bleiler, arXiv:0902.2196.
    "simplified-poker": [[0, 5 / 2, 5 / 4, 0], [0, -5 / 2, -5 / 4, 0]],
    "nash-shapley-poker": [
        [0, -2, 2, -2, -4, 6, -3, 10],
        [0, -2, -4, 6, 2, -2, -3, 10],
        [0, 4, 2, -4, 2, -4, 6, -20],
    ],
}
NAMES = (*_TABLES, "minority:N")


def read_ewl(game: EwlLike, moves: MovesLike | None = None) -> EwlPlay:
    """Returns a game with its moves. `ewl` describes the arguments."""
    family, size = split_name(game)
    if family in _TABLES and size is None:
        return _game({"name": family, "payoffs": _TABLES[family]}, moves)
    if family == "minority" and size is not None:
        players = whole_number("In minority:N, N", size, 3, MAX_PLAYERS)
        return _game({"name": f"minority:{players}", "payoffs": minority_payoffs(players)}, moves)
    if not isinstance(game, str | os.PathLike):
        document = game if isinstance(game, Mapping) else {"payoffs": game}
        return _game(game_fields(document, (), _KEYS, "own table"), moves)
    if not is_file(game):
        raise unknown("game", game, NAMES, "a JSON, TOML or .nfg file, or a table of payoffs")
    try:
        return _game(game_fields(read_document(game), (), _KEYS, Path(game).stem), moves)
    except InputError as error:
        raise InputError(f"In the game {os.fspath(game)!r}: {error}") from None


def read_document(path: FilePath) -> dict[str, Any]:
    text = read_text(path, "game")
    return read_nfg(text) if is_nfg(text) else parse_game(text)


def _game(fields: Mapping[str, Any], moves: MovesLike | None) -> EwlPlay:
    payoffs = read_payoffs(fields)
    moves = fields.get("moves", MOVE_SETS["pauli"]) if moves is None else moves
    matrices = _read_moves(moves, len(payoffs))
    rules = EwlRules(payoffs, np.array(list(matrices.values())))
    return EwlPlay(fields["name"], tuple(matrices), rules)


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
