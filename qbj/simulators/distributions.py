"""What a circuit's measurement gives at each of some points: exact probabilities, or shots."""

import abc
import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qbj.circuits.bits import as_bits, as_strings
from qbj.simulators import backend
from qbj.simulators.packed_shots import BATCH_SHOTS, PackedShots, distinct_rows
from qbj.simulators.transfer import AnyMatrices, StackedMatrices, TransferMatrices
from qbj.support.progress import count_work

# Records keep a row's weights to this many places.
_WEIGHT_DECIMALS = 14


class Distribution(abc.ABC):
    """The bit strings of one circuit, with a row for each point.

    Attributes:
        shots: The shots behind each row; infinite for exact probabilities.
    """

    shots: np.ndarray

    @abc.abstractmethod
    def take(self, rows: np.ndarray) -> "Distribution":
        """Returns some of the rows, in the order given."""

    @abc.abstractmethod
    def sampled(self, shots: int, streams: Sequence[np.random.Generator]) -> "Histogram":
        """Draws shots for each row from that row's own stream."""

    @abc.abstractmethod
    def to_records(self) -> Iterator[dict[str, Any]]:
        """Yields the fields that hold each row in a batch's record."""


@dataclasses.dataclass(frozen=True, eq=False)
class Histogram(Distribution):
    """A distribution that lists its bit strings.

    Attributes:
        bits: The strings, shape (strings, width).
        shares: The share of each, shape (rows, strings).
    """

    bits: np.ndarray
    shares: np.ndarray
    shots: np.ndarray

    @classmethod
    def exact(cls, bits: np.ndarray, chances: np.ndarray) -> "Histogram":
        return cls(bits, chances, np.full(len(chances), np.inf))

    @classmethod
    def of_every_string(cls, chances: np.ndarray) -> "Histogram":
        """Takes each row's exact chances of all the strings, in ascending order."""
        return cls.exact(every_string(chances.shape[1].bit_length() - 1), as_distribution(chances))

    @classmethod
    def from_weights(cls, rows: Sequence[Mapping[str, float]], exact: bool = False) -> "Histogram":
        """Takes each row's counts of bit strings or, if `exact`, their probabilities."""
        seen = sorted(set().union(*rows))
        places = {string: place for place, string in enumerate(seen)}
        table = np.zeros((len(rows), len(seen)))
        for line, weights in zip(table, rows, strict=True):
            line[[places[string] for string in weights]] = list(weights.values())
        sums = table.sum(axis=1)
        shots = np.full(len(table), np.inf) if exact else sums
        return cls(as_bits(seen), table / sums[:, None], shots)

    def weights(self) -> Iterator[dict[str, float]]:
        """Yields each row's counts, or its probabilities if it is exact, leaving out zeros."""
        strings = np.array(as_strings(self.bits), dtype=object)
        for shares, shots in zip(self.shares, self.shots, strict=True):
            present = np.flatnonzero(shares)
            values = shares[present]
            if np.isfinite(shots):
                values = np.rint(values * shots).astype(int)
            yield dict(zip(strings[present], values.tolist(), strict=True))

    @classmethod
    def from_batches(cls, rows: Sequence[Sequence[PackedShots]]) -> "Histogram":
        """Pools each row's batches of shots."""
        every = [batch for batches in rows for batch in batches]
        strings, width = sum(len(batch.counts) for batch in every), every[0].width
        backend.require_bytes(
            strings * (3 * width + 16 * len(rows)),
            f"Too many shots for memory: listing {strings:,} strings of {width} bits",
            "Ask for fewer shots or fewer points.",
        )
        packed, columns = distinct_rows(np.concatenate([batch.packed for batch in every]))
        counts = [np.concatenate([batch.counts for batch in batches]) for batches in rows]
        places = np.split(columns, np.cumsum(list(map(len, counts)))[:-1])
        table = np.array(
            [np.bincount(*own, len(packed)) for own in zip(places, counts, strict=True)]
        )
        shots = table.sum(axis=1)
        return Histogram(np.unpackbits(packed, axis=1, count=width), table / shots[:, None], shots)

    def batches(self, row: int) -> Sequence[PackedShots]:
        """Returns one row's shots."""
        counts = np.rint(self.shares[row] * self.shots[row])
        return [PackedShots.of(self.bits[counts > 0], counts[counts > 0])]

    def take(self, rows: np.ndarray) -> "Histogram":
        return Histogram(self.bits, self.shares[rows], self.shots[rows])

    def sampled(self, shots: int, streams: Sequence[np.random.Generator]) -> "Histogram":
        # One multinomial draw stands for all the shots, so their number costs no memory.
        # A chance's last digits depend on the rows computed with it, and must not move the shots.
        steady = self.shares.round(10)
        rows = zip(streams, steady / steady.sum(axis=1, keepdims=True), strict=True)
        counts = np.array([stream.multinomial(shots, chances) for stream, chances in rows])
        return Histogram(self.bits, counts / shots, np.full(len(counts), float(shots)))

    def to_records(self) -> Iterator[dict[str, Any]]:
        for weights, shots in zip(self.weights(), self.shots, strict=True):
            yield {"counts" if np.isfinite(shots) else "probabilities": weights}


class BatchedShots(Histogram):
    """Many wide shots, kept in packed batches. Their strings are listed only if one asks."""

    _rows: Sequence[Sequence[PackedShots]]

    def __init__(self, rows: Sequence[Sequence[PackedShots]]) -> None:
        shots = [float(sum(batch.shots for batch in batches)) for batches in rows]
        vars(self).update(_rows=rows, shots=np.array(shots))

    @functools.cached_property
    def _listed(self) -> Histogram:
        return Histogram.from_batches(self._rows)

    @property
    def bits(self) -> np.ndarray:  # type: ignore[override]
        return self._listed.bits

    @property
    def shares(self) -> np.ndarray:  # type: ignore[override]
        return self._listed.shares

    def batches(self, row: int) -> Sequence[PackedShots]:
        return self._rows[row]

    def take(self, rows: np.ndarray) -> Histogram:
        if "_listed" in vars(self):
            return self._listed.take(rows)
        return BatchedShots([self._rows[row] for row in rows])


@dataclasses.dataclass(frozen=True, eq=False)
class TransferDistribution(Distribution):
    """The exact distribution of too many bits to list.

    Attributes:
        weights: All in which the rows differ, shape (rows, weights).
        matrices: The linear map from a row's weights to its chances.
    """

    weights: np.ndarray
    matrices: AnyMatrices

    def __post_init__(self) -> None:
        object.__setattr__(self, "shots", np.full(len(self.weights), np.inf))

    @classmethod
    def joined(cls, rows: Sequence[tuple[np.ndarray, TransferMatrices]]) -> "TransferDistribution":
        """Takes each row's weights and matrices, which need not be the same for all."""
        sizes = {matrices: len(weights) for weights, matrices in rows}
        starts = dict(zip(sizes, itertools.accumulate(sizes.values(), initial=0), strict=False))
        table = np.zeros((len(rows), sum(sizes.values())))
        for line, (weights, matrices) in zip(table, rows, strict=True):
            line[starts[matrices] : starts[matrices] + len(weights)] = weights
        return cls(table, rows[0][1] if len(sizes) == 1 else StackedMatrices(tuple(sizes)))

    @property
    def width(self) -> int:
        return self.matrices.width

    def corrected(self, corrections: np.ndarray) -> "TransferDistribution":
        """Counts each bit's value x as `corrections[bit, y, x]` of the value y."""
        return TransferDistribution(self.weights, self.matrices.corrected(corrections))

    def marginal(self, bits: Sequence[int]) -> np.ndarray:
        """Returns each row's chance of each big-endian string of some bits."""
        return self.weights @ self.matrices.marginal(bits)

    def chances(self, strings: np.ndarray) -> np.ndarray:
        """Returns each row's chance of each of some strings, given as rows of bits."""
        return self.weights @ self.matrices.chances(strings)

    def take(self, rows: np.ndarray) -> "TransferDistribution":
        return TransferDistribution(self.weights[rows], self.matrices)

    def sampled(self, shots: int, streams: Sequence[np.random.Generator]) -> Histogram:
        # Importing numba is slow, and only these shots need it.
        from qbj.simulators.transfer_shots import draw

        # Every shot may be a string of its own, with a count.
        total = len(self.weights) * shots
        backend.require_bytes(
            total * (self.width // 8 + 5),
            f"Too many shots for memory: drawing {total:,} of {self.width} bits",
            "Ask for fewer shots or fewer points.",
        )
        rows: list[list[PackedShots]] = []
        pairs = zip(map(self.matrices.of_row, self.weights), streams, strict=True)
        for (weights, matrices), stream in pairs:
            rows.append([])
            for start in range(0, shots, BATCH_SHOTS):
                size = min(BATCH_SHOTS, shots - start)
                rows[-1].append(PackedShots.of(draw(matrices, weights, size, stream)))
                count_work(size if shots > BATCH_SHOTS else 0)
        return BatchedShots(rows) if shots > BATCH_SHOTS else Histogram.from_batches(rows)

    def to_records(self) -> Iterator[dict[str, Any]]:
        for weights, matrices in map(self.matrices.of_row, self.weights.round(_WEIGHT_DECIMALS)):
            yield {"transfer": {"weights": weights.tolist(), **matrices.to_record()}}


def as_distribution(values: np.ndarray) -> np.ndarray:
    """Clears the slightly negative values that rounding leaves, along the last axis."""
    clipped = np.maximum(values, 0.0)
    return clipped / clipped.sum(axis=-1, keepdims=True)


def from_records(batches: Sequence[Sequence[Mapping[str, Any]]], exact: bool) -> Distribution:
    """Reads what `to_records` wrote. Each row pools the shots of its batches."""
    if exact and "transfer" in batches[0][0]:
        rows = [own[0]["transfer"] for own in batches]
        return TransferDistribution.joined(
            [(np.array(row["weights"]), TransferMatrices.from_record(row)) for row in rows]
        )
    if exact:
        return Histogram.from_weights([own[0]["probabilities"] for own in batches], exact=True)
    return Histogram.from_weights([pooled([batch["counts"] for batch in own]) for own in batches])


def pooled(counts: Sequence[Mapping[str, float]]) -> Mapping[str, float]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return total


@functools.lru_cache(maxsize=16)
def every_string(width: int) -> np.ndarray:
    """Returns all bit strings of a width, in ascending order."""
    return index_bits(np.arange(2**width), width)


def index_bits(indices: np.ndarray, width: int) -> np.ndarray:
    """Returns big-endian integers as rows of bits."""
    return (indices[:, None] >> np.arange(width)[::-1] & 1).astype(np.uint8)
