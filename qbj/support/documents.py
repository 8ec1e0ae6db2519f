"""Turns dataclasses into JSON documents and into the rows of a table.

A field can opt out through its metadata: `dataclasses.field(metadata=OMITTED)`.
"""

import dataclasses
import functools
import math
import typing
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType, UnionType
from typing import Any

import numpy as np

Item = typing.TypeVar("Item")
Row: typing.TypeAlias = dict[str, Any]
FractionWriter: typing.TypeAlias = Callable[[Fraction], Any]

# In no document and no table.
OMITTED = MappingProxyType({"omitted": True})
# Left out where it is None, as a figure that nobody asked for is.
OPTIONAL = MappingProxyType({"optional": True})
# A dataclass whose fields are columns of a table, such as `predicted_noisy`.
SPREAD = MappingProxyType({"spread": True})

_JSON_SCALARS = frozenset({float, int, str, bool, type(None)})


def as_json(value: Any, fraction: FractionWriter = float) -> Any:
    """Returns a value as lists, dicts and scalars. Whatever has a `to_dict` writes itself.

    JSON has no NaN, so that becomes None.
    """
    if type(value) in _JSON_SCALARS:
        return value if value == value else None
    if isinstance(value, tuple | list):
        return [as_json(item, fraction) for item in value]
    if isinstance(value, Fraction):
        return fraction(value)
    if isinstance(value, np.ndarray | np.generic):
        return _without_nan(value)
    if isinstance(value, Mapping):
        return {str(key): as_json(item, fraction) for key, item in value.items()}
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return as_json(field_values(value), fraction)
    return value


def field_values(item: Any) -> Row:
    """Returns a dataclass's fields by name, without those that opt out."""
    return {
        field.name: value
        for field in _fields(item.__class__)
        if (value := getattr(item, field.name)) is not None or "optional" not in field.metadata
    }


def as_rows(
    items: Sequence[Any], *, omit: Collection[str] = (), fraction: FractionWriter = float
) -> list[Row]:
    """Turns dataclasses of one kind into rows that all have the same columns.

    A field that holds rows of its own is left out. A mapping becomes columns, which go last.
    """
    if not items:
        return []
    names, mappings = [], []
    for field in _fields(items[0].__class__):
        if field.name in omit or _holds_rows(field.type):
            continue
        if _is_mapping(field.type):
            mappings.append(field.name)
        elif "optional" not in field.metadata or _is_ever_set(items, field.name):
            names.append(field.name)
    rows = [{name: as_json(getattr(item, name), fraction) for name in names} for item in items]
    for field in _fields(items[0].__class__):
        if "spread" in field.metadata and _is_ever_set(items, field.name):
            for row, item in zip(rows, items, strict=True):
                parts = as_json(getattr(item, field.name), fraction)
                row.update({f"{field.name}_{name}": part for name, part in parts.items()})
    for name in mappings:
        _add_columns(rows, name, [as_json(getattr(item, name) or {}, fraction) for item in items])
    return rows


def from_columns(kind: type[Item], **columns: Sequence[Any] | np.ndarray) -> tuple[Item, ...]:
    """Builds a dataclass for each row of some columns, which are named after its fields.

    A NaN stands for a figure that is not known, and becomes None.
    """
    lists = [
        _without_nan(column)
        if isinstance(column, np.ndarray)
        else [None if isinstance(cell, float) and math.isnan(cell) else cell for cell in column]
        for column in columns.values()
    ]
    return tuple(kind(**dict(zip(columns, row, strict=True))) for row in zip(*lists, strict=True))


def _without_nan(array: np.ndarray | np.generic) -> Any:
    if array.dtype.kind == "f" and (is_nan := np.isnan(array)).any():
        array = np.where(is_nan, np.array(None), array)
    return array.tolist()


def _add_columns(rows: list[Row], name: str, mappings: Sequence[Row]) -> None:
    for key in dict.fromkeys(key for mapping in mappings for key in mapping):
        cells = [mapping.get(key) for mapping in mappings]
        column = key
        if key in rows[0]:
            if all(row[key] == cell for row, cell in zip(rows, cells, strict=True)):
                continue
            column = f"{name}.{key}"  # A symbol may be called `noisy`; the figure keeps its name.
        for row, cell in zip(rows, cells, strict=True):
            row[column] = cell


@functools.cache
def _fields(kind: type) -> list[dataclasses.Field]:
    return [field for field in dataclasses.fields(kind) if "omitted" not in field.metadata]


def _is_ever_set(items: Sequence[Any], name: str) -> bool:
    return any(getattr(item, name) is not None for item in items)


def _holds_rows(annotation: Any) -> bool:
    return any(
        dataclasses.is_dataclass(part) or _holds_rows(part) for part in typing.get_args(annotation)
    )


def _is_mapping(annotation: Any) -> bool:
    if isinstance(annotation, UnionType):
        return any(map(_is_mapping, typing.get_args(annotation)))
    kind = typing.get_origin(annotation) or annotation
    return isinstance(kind, type) and issubclass(kind, Mapping)
