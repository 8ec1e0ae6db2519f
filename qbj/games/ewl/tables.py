"""Reads the payoffs of an EWL game, in any layout that can mean only one game."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from qbj.games.game_files import real_table
from qbj.support.errors import InputError

MAX_PLAYERS = 6
# Far beyond this, sums of squares overflow.
_MAX_PAYOFF = 1e12

LAYOUTS = {
    "payoffs": "a row for each player, with a payoff for each string of their bits, as in "
    "[[2, 0, 0, 1], [1, 0, 0, 2]]; or the first row alone, for two players who are alike",
    "pairs": "the players' payoffs in each cell, as in [[[3, 3], [0, 5]], [[5, 0], [1, 1]]]",
    "matrices": "a matrix for each player, as in [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]",
}


def read_payoffs(fields: Mapping[str, Any]) -> np.ndarray:
    """Returns a row for each player, from the one key of `LAYOUTS` that a game has."""
    keys = [key for key in LAYOUTS if key in fields]
    if len(keys) != 1:
        problem = f"{' and '.join(keys)} are both given" if keys else "The key 'payoffs' is missing"
        raise InputError(f"{problem}. A game needs just one of {', '.join(LAYOUTS)}.")
    (key,) = keys
    table = given = real_table(key, fields[key])
    if key == "payoffs":
        _refuse_ambiguous(table)
        if table.size == 4 and table.ndim < 3:
            table = np.array([table.reshape(2, 2), table.reshape(2, 2).T])
    elif key == "pairs" and table.ndim:
        table = np.moveaxis(table, -1, 0)
    players = len(table) if table.ndim else 0
    if not 2 <= players <= MAX_PLAYERS or table.shape[1:] not in ((2**players,), (2,) * players):
        raise InputError(
            f"{key} has the wrong shape, {given.shape}. For 2 to {MAX_PLAYERS} players with two "
            f"choices each, it needs {LAYOUTS[key]}."
        )
    if abs(table).max() > _MAX_PAYOFF:
        raise InputError(f"{key} must lie within ±{_MAX_PAYOFF:g}. Use a larger unit.")
    return table.reshape(players, -1)


def _refuse_ambiguous(table: np.ndarray) -> None:
    if table.shape == (2, 2, 2) and (table != np.moveaxis(table, -1, 0)).any():
        raise InputError(
            "A 2×2×2 table of payoffs is a pair for each cell to a textbook, and a matrix for each "
            'player to Nashpy. Say which: put it under the key "pairs" or "matrices", as in '
            '{"pairs": [...]}.'
        )
    if table.shape == (2, 2) and (table != -table.T).any():
        row, opposite = ([float(f"{x:.12g}") + 0.0 for x in t.flat] for t in (table, -table))
        raise InputError(
            "A lone 2×2 matrix of payoffs is a symmetric game to a textbook, and a zero-sum one to "
            f"Nashpy. Say which: write {row} for two players who are alike, or {[row, opposite]} "
            'for zero-sum. Or give both players\' payoffs, as "pairs" or "matrices".'
        )
