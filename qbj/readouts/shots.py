"""Reads shots in the forms that Cirq and other tools give them."""

import numbers
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import cirq
import numpy as np
import pandas as pd

from qbj.circuits.bits import bit_counts, count_rows
from qbj.circuits.measurements import KEY
from qbj.support.errors import InputError, shown

ShotsLike: TypeAlias = cirq.Result | Mapping[Any, int] | pd.DataFrame | np.ndarray | Iterable[Any]

_ACCEPTED = (
    "Accepted: a cirq.Result, counts by bit string or integer, an array of bits with a row for "
    "each shot, or the DataFrame of sampler.sample."
)


def count_shots(shots: ShotsLike, width: int | None) -> Mapping[str, int]:
    """Counts bit strings. Integers are big-endian, as in Cirq, and need the `width`."""
    if isinstance(shots, cirq.Result):
        return bit_counts(shots)
    if isinstance(shots, pd.DataFrame):
        shots = Counter(_column(shots).tolist())
    elif isinstance(shots, pd.Series):
        # The result of value_counts() is named so; any other series holds a shot in each row.
        shots = shots.to_dict() if shots.name == "count" else Counter(shots.tolist())
    elif isinstance(shots, list | tuple) and all(isinstance(shot, str) for shot in shots):
        shots = Counter(shots)
    if not isinstance(shots, Mapping):
        return count_rows(_bits(shots))
    counts: Counter[str] = Counter()
    for key, count in shots.items():
        counts[_string(key, width)] += _count(key, count)
    return +counts


def _column(frame: pd.DataFrame) -> pd.Series:
    if KEY not in frame:
        raise InputError(f"The DataFrame has no column {KEY!r}. {_ACCEPTED}")
    symbols = frame.iloc[:, : list(frame).index(KEY)]  # A sampler lists them before its keys.
    swept = [str(name) for name in symbols if symbols[name].nunique() > 1]
    if swept:
        raise InputError(
            f"The DataFrame holds shots at several values of {' and '.join(swept)}. Pass one point "
            f"at a time, such as each part of frame.groupby({swept})."
        )
    return frame[KEY]


def _bits(shots: object) -> np.ndarray:
    try:
        bits = np.asarray(shots)
    except ValueError:
        bits = np.empty(0)
    if bits.ndim == 3 and bits.shape[1] == 1:  # As in `cirq.Result.records`.
        bits = bits[:, 0]
    is_table = bits.ndim == 2 and bits.shape[1] > 0 and bits.dtype.kind in "biuf"
    if not (is_table and np.isin(bits, (0, 1)).all()):
        raise InputError(f"{shown(shots)} holds no shots that can be read. {_ACCEPTED}")
    return bits


def _string(key: object, width: int | None) -> str:
    if isinstance(key, numbers.Integral):
        if width is None:
            raise InputError("This readout has no `width`, so give bit strings, not integers.")
        if not 0 <= int(key) < 2**width:
            raise InputError(f"The outcome {shown(key)} does not fit this readout's {width} bits.")
        return f"{int(key):0{width}b}"
    if isinstance(key, tuple) and all(isinstance(bit, numbers.Integral) for bit in key):
        key = "".join(str(int(bit)) for bit in key)
    if not (isinstance(key, str) and key and set(key) <= {"0", "1"}):
        raise InputError(
            f"The outcome {shown(key)} is not a string of 0s and 1s, or an integer. {_ACCEPTED}"
        )
    return key


def _count(key: object, count: Any) -> int:
    if not (isinstance(count, numbers.Real) and float(count).is_integer() and float(count) >= 0):
        raise InputError(
            f"The count of {shown(key)} must be a whole number of 0 or more, not {shown(count)}."
        )
    return int(float(count))
