"""The forms that measured bits take: arrays, strings and counts."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.circuits.measurements import KEY, Measurements
from qbj.support.errors import InputError


def bit_counts(result: cirq.Result, measurements: Measurements | None = None) -> dict[str, int]:
    """Counts the bit strings of the final measurement, or those of a dynamic circuit."""
    if measurements is not None and measurements.is_dynamic:
        return count_rows(measurements.bits(result.records))
    if KEY not in result.records:
        raise InputError(f"The result has no measurement {KEY!r}. Pass a result of this round.")
    return count_rows(result.records[KEY][:, -1, :])


def count_rows(bits: np.ndarray) -> dict[str, int]:
    """Counts the rows of an array of bits, as strings."""
    strings, counts = np.unique(_as_bytes(bits), return_counts=True)
    return {string.decode(): int(count) for string, count in zip(strings, counts, strict=True)}


def as_strings(bits: np.ndarray) -> list[str]:
    return _as_bytes(bits).astype(str).tolist()


def as_bits(strings: Sequence[str]) -> np.ndarray:
    """Returns strings of one length as an array of shape (strings, width)."""
    characters = np.frombuffer("".join(strings).encode(), dtype=np.uint8)
    return characters.reshape(len(strings), -1) - ord("0")


def _as_bytes(bits: np.ndarray) -> np.ndarray:
    characters = np.ascontiguousarray(bits, dtype=np.uint8) + ord("0")
    return characters.view(f"S{characters.shape[1]}").ravel()
