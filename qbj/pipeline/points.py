"""Reads the points of a sweep from `params`."""

import numbers
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import cirq
import numpy as np

from qbj.support.angles import MAX_ANGLE, MAX_GRID_POINTS, parse_angle
from qbj.support.errors import InputError, shown
from qbj.support.points import Points

_ACCEPTED = "Accepted: a cirq.Sweep, a resolver or a dict, or a list of these."


def circuit_points(params: cirq.Sweepable, symbols: Collection[str]) -> Points:
    """Returns the points of `params`, which must give just the symbols of some circuits."""
    points = read_params(params)
    check_symbols(points.columns, needed=set(symbols), optional=())
    return points


def read_params(params: cirq.Sweepable) -> Points:
    """Returns a sweepable's points in its own order. Cirq's own reading is slow for long lists."""
    rows = []
    for row in _rows(params):
        rows.append(row)
        check_size(len(rows))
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
        check_size(len(params))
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


def check_symbols(given: Collection[str], needed: set[str], optional: Collection[str]) -> None:
    if unused := sorted(set(given) - needed - set(optional)):
        known = ", ".join([*optional, *sorted(needed)]) or "none"
        raise InputError(f"params sets {shown(unused)}, which nothing uses. The symbols: {known}.")
    if missing := sorted(needed - set(given)):
        raise InputError(
            f"The symbols {shown(missing)} have no values. Give them in params, such as "
            f"params=cirq.Linspace({missing[0]!r}, 0, 1, 11)."
        )


def check_size(points: int) -> None:
    if points > MAX_GRID_POINTS:
        raise InputError(
            f"The sweep has {points:,} points or more; at most {MAX_GRID_POINTS:,} are accepted."
        )
