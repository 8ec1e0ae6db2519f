"""The one measurement that ends every circuit."""

import cirq
import numpy as np

from qbj.support.errors import InputError

KEY = "round"
"""The key of a round's final measurement."""


def bit_counts(result: cirq.Result) -> dict[str, int]:
    """Counts the bit strings of the final measurement."""
    if KEY not in result.records:
        raise InputError(f"The result has no measurement {KEY!r}. Pass a result of this round.")
    shots = np.ascontiguousarray(result.records[KEY][:, -1, :], dtype=np.uint8) + ord("0")
    strings, counts = np.unique(shots.view(f"S{shots.shape[1]}"), return_counts=True)
    return {bits.decode(): int(count) for bits, count in zip(strings, counts, strict=True)}
