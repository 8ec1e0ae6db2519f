"""Reads blackjack's points from `gamma`, `theta` and `params`."""

import math
from collections.abc import Collection, Mapping
from typing import TypeAlias

import cirq
import numpy as np

from qbj.pipeline.points import check_size, check_symbols, read_params
from qbj.support.angles import AngleRange, Grid
from qbj.support.errors import InputError, shown
from qbj.support.points import Points

Angles: TypeAlias = AngleRange | cirq.Sweep


def game_points(
    gamma: Angles | None,
    theta: Angles | None,
    params: cirq.Sweepable,
    move_symbols: Collection[str],
    usual: Mapping[str, AngleRange],
) -> Points:
    """Returns blackjack's points: a grid, or `params` with each angle that it leaves out.

    An angle that is not given has its `usual` range or, beside `params`, is π/2.
    """
    given = {"gamma": gamma, "theta": theta}
    swept = read_params(params)
    check_symbols(swept.columns, needed=set(move_symbols) - set(given), optional=given)
    ranges = {}
    for name, value in given.items():
        if value is None:
            ranges[name] = usual[name] if params is None else math.pi / 2
        elif name in swept.columns:
            raise InputError(f"{name} is given twice: in params, and as {name}=. Leave one out.")
        else:
            ranges[name] = _values(name, value)
    grid = Grid.parse(**ranges)
    check_size(len(swept) * len(grid))
    gammas, thetas = grid.points()
    columns = {"gamma": np.tile(gammas, len(swept)), "theta": np.tile(thetas, len(swept))}
    return Points.of(columns | {n: np.repeat(v, len(grid)) for n, v in swept.columns.items()})


def _values(name: str, angles: Angles) -> AngleRange:
    if not isinstance(angles, cirq.Sweep):
        return angles
    keys = [str(key) for key in angles.keys]
    if len(keys) != 1 or keys[0] in {"gamma", "theta"} - {name}:
        raise InputError(
            f"{name}= takes a sweep of {name} alone, not of {shown(keys)}. Pass any other sweep "
            "as params=."
        )
    return read_params(angles).columns[keys[0]]
