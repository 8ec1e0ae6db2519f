"""Reads blackjack's points from `gamma`, `theta` and `params`."""

import math
from collections.abc import Collection, Mapping
from typing import TypeAlias

import cirq
import numpy as np

from qbj.pipeline.points import check_size, check_symbols, read_params
from qbj.support.angles import Angle, AngleRange, Grid, parse_angle
from qbj.support.errors import InputError, shown
from qbj.support.points import Points

Angles: TypeAlias = AngleRange | cirq.Sweep


def game_points(
    gamma: Angles | None,
    theta: Angles | None,
    params: cirq.Sweepable,
    symbols: Collection[str],
    usual: Mapping[str, AngleRange],
) -> Points:
    """Returns blackjack's points: a grid, or `params` with each angle that it leaves out.

    An angle that is not given has its `usual` range or, beside `params` or if it is not among
    the `symbols` in use, is π/2.
    """
    given = {"gamma": gamma, "theta": theta}
    swept = read_params(params)
    check_symbols(swept.columns, needed=set(symbols) - set(given), optional=given)
    ranges = {}
    for name, value in given.items():
        if value is None:
            ranges[name] = usual[name] if params is None and name in symbols else math.pi / 2
        elif name in swept.columns:
            raise InputError(f"{name} is given twice: in params, and as {name}=. Leave one out.")
        else:
            ranges[name] = _values(name, value)
    grid = Grid.parse(**ranges)
    check_size(len(swept) * len(grid))
    gammas, thetas = grid.points()
    columns = {"gamma": np.tile(gammas, len(swept)), "theta": np.tile(thetas, len(swept))}
    return Points.of(columns | {n: np.repeat(v, len(grid)) for n, v in swept.columns.items()})


def one_point(
    gamma: Angle,
    theta: Angle,
    params: cirq.Sweepable,
    needed: Collection[str],
    optional: Collection[str] = (),
) -> dict[str, np.ndarray]:
    """Reads a single point. `params` may set an angle that is left at its default, π/2."""
    given, angles = read_params(params), {"gamma": gamma, "theta": theta}
    if len(given) > 1:
        raise InputError(f"params holds {len(given):,} points. Give one, or use sweep or compare.")
    known = sorted({*angles, *optional} - ({*needed} - {*angles}))
    check_symbols(given.columns, needed={*needed} - {*angles}, optional=known)
    point = {name: np.array([parse_angle(value, name)]) for name, value in angles.items()}
    for name in point.keys() & given.columns.keys():
        if point[name] != math.pi / 2:
            raise InputError(f"{name} is given twice: in params, and as {name}=. Leave one out.")
    return point | dict(given.columns)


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
