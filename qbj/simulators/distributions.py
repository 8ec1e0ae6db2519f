"""What a circuit's measurement gives at each of some points: exact probabilities, or shots."""

import abc
import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qbj.gates.measurement import as_bits, as_strings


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


def from_records(batches: Sequence[Sequence[Mapping[str, Any]]], exact: bool) -> Distribution:
    """Reads what `to_records` wrote. Each row pools the shots of its batches."""
    if exact:
        return Histogram.from_weights([own[0]["probabilities"] for own in batches], exact=True)
    return Histogram.from_weights([pooled([batch["counts"] for batch in own]) for own in batches])


def pooled(counts: Sequence[Mapping[str, float]]) -> Mapping[str, float]:
    total = dict(counts[0])
    for more in counts[1:]:
        for string, count in more.items():
            total[string] = total.get(string, 0) + count
    return total


@functools.lru_cache(maxsize=16)
def every_string(width: int) -> np.ndarray:
    """Returns all bit strings of a width, in ascending order."""
    return index_bits(np.arange(2**width), width)


def index_bits(indices: np.ndarray, width: int) -> np.ndarray:
    """Returns big-endian integers as rows of bits."""
    return (indices[:, None] >> np.arange(width)[::-1] & 1).astype(np.uint8)
