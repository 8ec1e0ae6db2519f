"""A batch of shots, held at eight bits to a byte."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qbj.circuits.bits import as_bits

BATCH_SHOTS = 2**16
"""More shots of a wide circuit than this are drawn, recorded and scored a batch at a time."""


class PackedShots(NamedTuple):
    """Distinct strings of `width` bits, as `np.packbits` writes them, and the count of each."""

    packed: np.ndarray
    counts: np.ndarray
    width: int

    @classmethod
    def of(cls, bits: np.ndarray, counts: np.ndarray | None = None) -> "PackedShots":
        """Takes rows of bits, each one shot unless it has a count, and puts them in order."""
        packed, places = distinct_rows(np.packbits(bits, axis=1))
        counts = np.rint(np.bincount(places, counts))
        return cls(packed, counts.astype(np.min_scalar_type(int(counts.max()))), bits.shape[1])

    @classmethod
    def from_counts(cls, counts: Mapping[str, int]) -> "PackedShots":
        return cls.of(as_bits(list(counts)), np.fromiter(counts.values(), float))

    @property
    def shots(self) -> int:
        return int(self.counts.sum(dtype=np.int64))

    @property
    def bits(self) -> np.ndarray:
        return np.unpackbits(self.packed, axis=1, count=self.width)

    def cut(self) -> Iterator["PackedShots"]:
        """Yields the same shots in parts of at most `BATCH_SHOTS`."""
        ends = np.cumsum(self.counts, dtype=np.int64)
        for start in range(0, ends[-1], BATCH_SHOTS):
            stop = min(start + BATCH_SHOTS, ends[-1])
            own = slice(ends.searchsorted(start, "right"), ends.searchsorted(stop) + 1)
            counts = np.diff(np.minimum(ends[own], stop), prepend=start)
            yield PackedShots(self.packed[own], counts, self.width)


def distinct_rows(packed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the distinct rows of some bytes in ascending order, and where each row is in them."""
    if packed.shape[1] <= 8:
        # Integers sort several times faster than bytes.
        keys = np.pad(packed, [(0, 0), (0, 8 - packed.shape[1])]).view(">u8").astype(np.uint64)
    else:
        keys = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}")
    distinct, places = np.unique(keys.ravel(), return_inverse=True)
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[places] = np.arange(len(packed))
    return packed[examples], places
