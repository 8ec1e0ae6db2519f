"""What many shots have measured so far, and the conditions that read it."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import cirq
import numpy as np
import sympy

from qbj.simulators.sparse.states import group_rows
from qbj.support.errors import InputError


class Records:
    """Every measurement of every shot, in the shape of `cirq.Result.records`."""

    def __init__(self, shots: int) -> None:
        self._shots = shots
        self._digits: dict[str, np.ndarray] = {}
        self._counts: dict[str, np.ndarray] = {}

    def add(self, key: str, shots: np.ndarray, digits: np.ndarray) -> None:
        width = digits.shape[1]
        if key not in self._digits:
            self._digits[key] = np.zeros((1, self._shots, width), dtype=np.uint8)
            self._counts[key] = np.zeros(self._shots, dtype=np.intp)
        table = self._digits[key]
        counts = self._counts[key][shots]
        if table.shape[2] != width:
            raise InputError(
                f"The key {key!r} measures {table.shape[2]} qubits and then {width}. "
                "Give the second measurement a key of its own."
            )
        if counts.max() == len(table):
            table = self._digits[key] = np.concatenate([table, np.zeros_like(table)])
        table[counts, shots] = digits
        self._counts[key][shots] = counts + 1

    def to_dict(self) -> dict[str, np.ndarray]:
        """As in Cirq's simulators, a shot that repeated a key less often is padded with zeros."""
        return {
            key: table[: self._counts[key].max()].transpose(1, 0, 2)
            for key, table in self._digits.items()
        }

    def holds(self, condition: cirq.Condition, shots: np.ndarray) -> np.ndarray:
        index = getattr(condition, "index", -1)
        read = {key: self.read(str(key), index, shots) for key in condition.keys}
        return holds(condition, read, len(shots))

    def read(self, key: str, index: int, shots: np.ndarray | None = None) -> np.ndarray:
        """Returns one record of a key for some shots, or all. A shot's own last one is at −1."""
        shots = np.arange(self._shots) if shots is None else shots
        counts = self._counts[key][shots] if key in self._counts else np.zeros(1, dtype=int)
        if not -counts.min() <= index < counts.min():
            raise too_early(key, index)
        return self._digits[key][index % counts, shots]


def holds(
    condition: cirq.Condition, read: Mapping[cirq.MeasurementKey, np.ndarray], rows: int
) -> np.ndarray:
    """Resolves a condition for rows of its keys' bits, once for each different row."""
    words = [word for digits in read.values() for word in _words(digits)]
    groups, firsts = group_rows(words or [np.zeros(rows)])
    view = _View({key: digits[firsts] for key, digits in read.items()})
    answers = []
    for view.row in range(len(firsts)):
        answers.append(_resolve(condition, view))
    return np.array(answers)[groups]


def too_early(key: object, index: int) -> InputError:
    return InputError(
        f"A condition reads the key {str(key)!r} at index {index} before that is measured. "
        "Put the measurement first."
    )


class _View(cirq.ClassicalDataStoreReader):
    """Shows a condition one record of each of its keys: those in row `row` of some tables."""

    def __init__(self, tables: Mapping[cirq.MeasurementKey, np.ndarray]) -> None:
        self._tables = tables
        self._integers = {key: _integers(table) for key, table in tables.items()}
        self.row = 0

    def keys(self) -> tuple[cirq.MeasurementKey, ...]:
        return tuple(self._tables)

    @property
    def records(self) -> Mapping[cirq.MeasurementKey, list[tuple[int, ...]]]:
        return {key: [self.get_digits(key)] for key in self._tables}

    @property
    def channel_records(self) -> Mapping[cirq.MeasurementKey, list[int]]:
        return {}

    def copy(self) -> "_View":
        return copy.copy(self)

    def get_int(self, key: cirq.MeasurementKey, index: int = -1) -> int:
        return self._integers[key][self.row]

    def get_digits(self, key: cirq.MeasurementKey, index: int = -1) -> tuple[int, ...]:
        return tuple(self._tables[key][self.row].tolist())


def _resolve(condition: cirq.Condition, view: _View) -> bool:
    if type(condition) is not cirq.SympyCondition:
        return bool(condition.resolve(view))
    keys = view.keys()
    return _is_true(condition.expr, tuple((str(key), view.get_digits(key)) for key in keys))


@functools.lru_cache(maxsize=2**16)
def _is_true(expression: sympy.Basic, read: tuple[tuple[str, tuple[int, ...]], ...]) -> bool:
    """Cirq's own `subs` gives the same answer, and takes many times as long."""
    values: dict[Any, sympy.Integer] = {}
    for key, digits in read:
        values[sympy.Symbol(key)] = sympy.Integer(cirq.big_endian_bits_to_int(digits))
        for position in range(-len(digits), len(digits)) if _reads_bits(expression) else ():
            values[sympy.IndexedBase(key)[position]] = sympy.Integer(digits[position])
    return bool(expression.xreplace(values))


@functools.lru_cache(maxsize=256)
def _reads_bits(expression: sympy.Basic) -> bool:
    return expression.has(sympy.Indexed)


def _words(digits: np.ndarray) -> Sequence[np.ndarray]:
    """Packs rows of bits into as few columns of integers as hold them, big-endian."""
    parts = np.split(digits, range(62, digits.shape[1], 62), axis=1)
    packed = [part @ (1 << np.arange(part.shape[1]))[::-1] for part in parts]
    # NumPy sorts 16-bit integers in linear time.
    return [packed[0].astype(np.uint16)] if digits.shape[1] <= 16 else packed


def _integers(digits: np.ndarray) -> list[int]:
    first, *more = _words(digits)
    return [cirq.big_endian_bits_to_int(row) for row in digits] if more else first.tolist()
