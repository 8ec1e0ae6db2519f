"""Reads the points of a sweep from `gamma`, `theta` and `params`."""

import math
import numbers
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import cirq
import numpy as np

from qbj.support.angles import MAX_ANGLE, MAX_GRID_POINTS, AngleRange, Grid, parse_angle
from qbj.support.errors import InputError, shown
from qbj.support.points import Points

Angles: TypeAlias = AngleRange | cirq.Sweep

_ACCEPTED = "Accepted: a cirq.Sweep, a resolver or a dict, or a list of these."


class DefaultRange(str):
    """A range that is a function's default, and so gives way to `params`."""


class DefaultAngle(float):
    """The same for one angle."""


def game_points(
    gamma: Angles, theta: Angles, params: cirq.Sweepable, move_symbols: Collection[str]
) -> Points:
    """Returns blackjack's points: a grid, or `params` with each angle that it leaves out."""
    given = {"gamma": gamma, "theta": theta}
    swept = read_params(params)
    _check_symbols(swept.columns, needed=set(move_symbols) - set(given), optional=given)
    ranges = {}
    for name, value in given.items():
        is_default = isinstance(value, DefaultRange | DefaultAngle)
        if name in swept.columns and not is_default:
            raise InputError(f"{name} is given twice: in params, and as {name}=. Leave one out.")
        ranges[name] = math.pi / 2 if is_default and params is not None else _values(name, value)
    grid = Grid.parse(**ranges)
    _check_size(len(swept) * len(grid))
    gammas, thetas = grid.points()
    columns = {"gamma": np.tile(gammas, len(swept)), "theta": np.tile(thetas, len(swept))}
    return Points.of(columns | {n: np.repeat(v, len(grid)) for n, v in swept.columns.items()})


def circuit_points(params: cirq.Sweepable, symbols: Collection[str]) -> Points:
    """Returns the points of `params`, which must give just the symbols of some circuits."""
    points = read_params(params)
    _check_symbols(points.columns, needed=set(symbols), optional=())
    return points


def read_params(params: cirq.Sweepable) -> Points:
    """Returns a sweepable's points in its own order. Cirq's own reading is slow for long lists."""
    rows = []
    for row in _rows(params):
        rows.append(row)
        _check_size(len(rows))
    if not rows:
        raise InputError(f"params holds no points. {_ACCEPTED}")
    for number, row in enumerate(rows, 1):
        if row.keys() != rows[0].keys():
            raise InputError(
                f"Point {number:,} of params sets {shown(sorted(row))}, and the first sets "
                f"{shown(sorted(rows[0]))}. Every point must set the same symbols."
            )
    columns = {name: _column(name, [row[name] for row in rows]) for name in rows[0]}
    return Points(columns, np.full(len(rows), "", dtype=object))


def _rows(params: Any) -> Iterator[dict[str, Any]]:
    if params is None:
        yield {}
    elif isinstance(params, cirq.Sweep):
        _check_size(len(params))
        yield from ({str(key): value for key, value in point} for point in params.param_tuples())
    elif isinstance(params, cirq.ParamResolver):
        yield {str(key): params.value_of(key) for key in params}
    elif isinstance(params, Mapping):
        if not any(np.ndim(value) for value in params.values() if not isinstance(value, float)):
            yield {str(key): value for key, value in params.items()}
            return
        lists = {key: np.ravel(value).tolist() for key, value in params.items()}
        yield from _rows(cirq.dict_to_product_sweep(lists))
    elif isinstance(params, Iterable) and not isinstance(params, str | bytes):
        for part in params:
            yield from _rows(part)
    else:
        raise InputError(f"{shown(params)} is not a sweep. {_ACCEPTED}")


def _column(name: str, values: list[Any]) -> np.ndarray:
    if all(isinstance(value, numbers.Real) for value in values):
        column = np.array(values, dtype=float) + 0.0
        if (abs(column) <= MAX_ANGLE).all():
            return column
    return np.array([parse_angle(value, f"In params, {name}") for value in values])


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


def _check_symbols(given: Collection[str], needed: set[str], optional: Collection[str]) -> None:
    if unused := sorted(set(given) - needed - set(optional)):
        known = ", ".join([*optional, *sorted(needed)]) or "none"
        raise InputError(f"params sets {shown(unused)}, which nothing uses. The symbols: {known}.")
    if missing := sorted(needed - set(given)):
        raise InputError(
            f"The symbols {shown(missing)} have no values. Give them in params, such as "
            f"params=cirq.Linspace({missing[0]!r}, 0, 1, 11)."
        )


def _check_size(points: int) -> None:
    if points > MAX_GRID_POINTS:
        raise InputError(
            f"The sweep has {points:,} points or more; at most {MAX_GRID_POINTS:,} are accepted."
        )
