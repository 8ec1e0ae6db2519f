"""The points of a sweep, as one column of values for each symbol."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from qbj.support.angles import format_angle
from qbj.support.hashing import steady

Parameters: TypeAlias = Mapping[str, np.ndarray]
"""The value of each symbol at each point."""

PointKey: TypeAlias = tuple[str, tuple[tuple[str, float], ...]]
"""A point's label and values, without the digits that depend on how they were computed."""

Rows: TypeAlias = slice | np.ndarray

LETTERS = {"gamma": "γ", "theta": "θ"}
"""The symbols that are shown as Greek letters."""


@dataclasses.dataclass(frozen=True, eq=False)
class Points:
    """Some points, in order.

    Attributes:
        columns: The value of each symbol at each point.
        labels: For each point, "" or a word by which a game knows to play it in a way of its own.
    """

    columns: Parameters
    labels: np.ndarray

    @classmethod
    def of(cls, columns: Parameters, label: str = "") -> "Points":
        """Returns points with one label. With no columns, that is a single point."""
        return cls(columns, np.full(count_points(columns), label, dtype=object))

    @classmethod
    def joined(cls, parts: Sequence["Points"]) -> "Points":
        columns = {n: np.concatenate([p.columns[n] for p in parts]) for n in parts[0].columns}
        return cls(columns, np.concatenate([part.labels for part in parts]))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Rows) -> "Points":
        return Points(take(self.columns, rows), self.labels[rows])

    def values(self) -> list[dict[str, float]]:
        """Returns each point as a mapping from symbol to value."""
        return resolvers(self.columns) if self.columns else [{} for _ in self.labels]

    def keys(self) -> list[PointKey]:
        return list(map(point_key, self.values(), self.labels))

    def distinct(self) -> tuple["Points", np.ndarray]:
        """Returns each point once, and where each of the present ones is among those."""
        codes = {label: code for code, label in enumerate(dict.fromkeys(self.labels))}
        labels = np.array([codes[label] for label in self.labels], dtype=float)
        firsts, places = distinct_rows([labels, *self.columns.values()])
        return self[firsts], places


def point_key(values: Mapping[str, float], label: str = "") -> PointKey:
    return label, tuple(sorted((name, steady(value)) for name, value in values.items()))


def describe_point(values: Mapping[str, float]) -> str:
    """Writes a point as `γ = π/2, θ = 0.3`."""
    return ", ".join(f"{LETTERS.get(n, n)} = {format_angle(value)}" for n, value in values.items())


def count_points(parameters: Parameters) -> int:
    return len(next(iter(parameters.values()))) if parameters else 1


def take(parameters: Parameters, rows: Rows) -> dict[str, np.ndarray]:
    return {name: values[rows] for name, values in parameters.items()}


def resolvers(parameters: Parameters) -> list[dict[str, float]]:
    """Returns one resolver for each point."""
    if not parameters:
        return [{}]
    points = zip(*(values.tolist() for values in parameters.values()), strict=True)
    return [dict(zip(parameters, point, strict=True)) for point in points]


def distinct_rows(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Returns where each distinct row first comes, and each row's place among those."""
    table = np.ascontiguousarray(np.array(columns, dtype=float).T.round(12) + 0.0)
    rows = table.view(f"V{table.shape[1] * table.itemsize}").ravel().tolist()
    seen: dict[bytes, int] = {}
    first_of_each = np.array([seen.setdefault(row, index) for index, row in enumerate(rows)])
    firsts = np.fromiter(seen.values(), int, len(seen))
    return firsts, firsts.searchsorted(first_of_each)
