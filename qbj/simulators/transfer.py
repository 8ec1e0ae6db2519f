"""The distribution of many bits, as a product of one small matrix for each bit's value."""

import base64
import dataclasses
import functools
import hashlib
import itertools
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import scipy.linalg

from qbj.simulators.schedules import MAX_BOND
from qbj.support.errors import InputError

TOLERANCE = 1e-12
"""A direction that matters less than this is taken for rounding error, and leaves the bond."""

# Records and hashes hold entries as whole multiples of this, about 10⁻¹².
_UNIT = 2.0**-40


@dataclasses.dataclass(frozen=True, eq=False)
class TransferMatrices:
    """A linear map from some weights to the chance of each bit string.

    The chance is `weights @ factors[0][x₀] @ factors[1][x₁] @ …`, where xᵢ is the value of the bit
    `order[i]`. Two maps are equal if their matrices agree to the precision of a record.

    Attributes:
        order: The places of the bits in the measurement, in the order of the product.
        factors: For each, an array of shape (2, left bond, right bond). The last bond is 1.
    """

    order: tuple[int, ...]
    factors: tuple[np.ndarray, ...]

    @property
    def width(self) -> int:
        return len(self.order)

    @property
    def weight_count(self) -> int:
        return self.factors[0].shape[1]

    def of_row(self, weights: np.ndarray) -> tuple[np.ndarray, "TransferMatrices"]:
        """Returns the weights and the matrices that one row of a distribution needs."""
        return weights, self

    def corrected(self, corrections: np.ndarray) -> "TransferMatrices":
        """Counts each bit's value x as `corrections[bit, y, x]` of the value y."""
        pairs = zip(self.order, self.factors, strict=True)
        factors = (np.tensordot(corrections[bit], factor, 1) for bit, factor in pairs)
        return TransferMatrices(self.order, tuple(factors))

    def mean_product(self, values: np.ndarray) -> np.ndarray:
        """Returns what each weight adds to the mean of ∏ᵢ `values[..., i, bit i]`."""
        values = np.asarray(values)
        means = np.ones((*values.shape[:-2], 1))
        for bit, (zero, one) in zip(self.order[::-1], self.factors[::-1], strict=True):
            means = values[..., bit, :1] * (means @ zero.T) + values[..., bit, 1:] * (means @ one.T)
        return means

    def marginal(self, bits: Sequence[int]) -> np.ndarray:
        """Returns what each weight adds to the chance of each big-endian string of some bits."""
        if not len(bits):
            return self.mean_product(np.ones((self.width, 2)))[:, None]
        order, factors = self._only(bits)
        # Meeting in the middle keeps the bonds out of the full table.
        middle = len(factors) // 2
        table = merged(factors[middle:])[:, :, 0].T
        if middle:
            table = merged(factors[:middle]).swapaxes(0, 1) @ table
        axes = [1 + order.index(bit) for bit in bits]
        return table.reshape(-1, *(2,) * len(order)).transpose(0, *axes).reshape(len(table), -1)

    def chances(self, strings: np.ndarray) -> np.ndarray:
        """Returns what each weight adds to the chance of each of some rows of bits."""
        return self.mean_product(np.eye(2)[strings]).T

    def grouped(self, groups: Sequence[Sequence[int]]) -> list[np.ndarray]:
        """Returns the same product with a factor for each group of bits, and the rest summed out.

        Args:
            groups: Disjoint groups, none empty. Bonds are smallest if they follow `order`.

        Returns:
            For each group, an array of shape (big-endian outcomes, left bond, right bond).

        Raises:
            InputError: If this order of the groups needs too large a bond.
        """
        owners = {bit: index for index, group in enumerate(groups) for bit in group}
        order, factors = self._only(list(owners))
        factors = _trimmed(factors)
        for end in range(1, len(order)):
            for at in range(end, 0, -1):
                if owners[order[at - 1]] <= owners[order[at]]:
                    break
                order[at - 1], order[at] = order[at], order[at - 1]
                factors[at - 1], factors[at] = swapped(factors[at - 1], factors[at])
                if factors[at].shape[1] > MAX_BOND:
                    raise InputError(
                        "Reading the bits in this order needs transfer matrices larger than "
                        f"{MAX_BOND:,}. Read neighbouring qubits one after another, or take shots."
                    )
        found = []
        ends = itertools.accumulate(map(len, groups))
        for group, end in zip(groups, ends, strict=True):
            own = slice(end - len(group), end)
            block = merged(factors[own])
            axes = [order[own].index(bit) for bit in group]
            by_bit = block.reshape(*(2,) * len(group), -1).transpose(*axes, -1)
            found.append(by_bit.reshape(block.shape))
        return _trimmed(found)

    def to_record(self) -> dict[str, Any]:
        """Returns JSON fields. The entries are 64-bit integers, deflated, in Base64."""
        bonds = [factor.shape[1] for factor in self.factors]
        return {"order": list(self.order), "bonds": bonds, "entries": self._text}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "TransferMatrices":
        """Reads what `to_record` wrote."""
        return _decoded(tuple(record["order"]), tuple(record["bonds"]), record["entries"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TransferMatrices) and self._digest == other._digest

    def __hash__(self) -> int:
        return int.from_bytes(self._digest[:7], "big")

    def _only(self, bits: Sequence[int]) -> tuple[list[int], list[np.ndarray]]:
        """Returns the order and the factors that are left when all other bits are summed out."""
        order, factors = [], []
        skipped = np.eye(self.weight_count)
        for bit, factor in zip(self.order, self.factors, strict=True):
            if bit in bits:
                order.append(bit)
                factors.append(skipped @ factor)
                skipped = np.eye(factor.shape[2])
            else:
                skipped = skipped @ factor.sum(axis=0)
        factors[-1] = factors[-1] @ skipped
        return order, factors

    def _rounded(self) -> bytes:
        entries = np.concatenate([factor.ravel() for factor in self.factors])
        return np.rint(entries / _UNIT).astype("<i8").tobytes()

    @functools.cached_property
    def _text(self) -> str:
        return base64.b64encode(zlib.compress(self._rounded())).decode()

    @functools.cached_property
    def _digest(self) -> bytes:
        layout = repr((self.order, [factor.shape for factor in self.factors]))
        return hashlib.sha256(layout.encode() + self._rounded()).digest()


@dataclasses.dataclass(frozen=True)
class StackedMatrices:
    """Several maps side by side, for rows that do not share one. It does what each of them does.

    It takes the weights of all, one after another. A row's weights are 0 for all but its own map.
    """

    parts: tuple[TransferMatrices, ...]

    @property
    def width(self) -> int:
        return self.parts[0].width

    @property
    def weight_count(self) -> int:
        return sum(part.weight_count for part in self.parts)

    def of_row(self, weights: np.ndarray) -> tuple[np.ndarray, TransferMatrices]:
        ends = np.cumsum([part.weight_count for part in self.parts])
        shares = zip(np.split(weights, ends[:-1]), self.parts, strict=True)
        return next((own, part) for own, part in shares if own.any())

    def corrected(self, corrections: np.ndarray) -> "StackedMatrices":
        return StackedMatrices(tuple(part.corrected(corrections) for part in self.parts))

    def marginal(self, bits: Sequence[int]) -> np.ndarray:
        return np.concatenate([part.marginal(bits) for part in self.parts])

    def chances(self, strings: np.ndarray) -> np.ndarray:
        return np.concatenate([part.chances(strings) for part in self.parts])

    def grouped(self, groups: Sequence[Sequence[int]]) -> list[np.ndarray]:
        by_group = zip(*(part.grouped(groups) for part in self.parts), strict=True)
        factors = [np.array(list(map(scipy.linalg.block_diag, *own))) for own in by_group]
        factors[-1] = factors[-1].sum(axis=2, keepdims=True)
        return _trimmed(factors)


AnyMatrices: TypeAlias = TransferMatrices | StackedMatrices


@functools.lru_cache(maxsize=8)
def _decoded(order: tuple[int, ...], bonds: tuple[int, ...], text: str) -> TransferMatrices:
    entries = np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype="<i8") * _UNIT
    shapes = [(2, left, right) for left, right in itertools.pairwise((*bonds, 1))]
    parts = np.split(entries, np.cumsum(np.prod(shapes, axis=1))[:-1])
    return TransferMatrices(order, tuple(map(np.reshape, parts, shapes)))


def merged(factors: Sequence[np.ndarray]) -> np.ndarray:
    """Returns the product of neighbouring factors for each big-endian string of their outcomes."""
    block = factors[0]
    for factor in factors[1:]:
        block = (block[:, None] @ factor).reshape(-1, block.shape[1], factor.shape[2])
    return block


def factored(matrix: np.ndarray, tolerance: float = TOLERANCE) -> tuple[np.ndarray, np.ndarray]:
    """Returns a matrix as coefficients times as few orthonormal rows as will do.

    Callers pass on the rows, and leave the coefficients behind. Each cut is then judged on states
    of like size. The usual way, which passes on singular values, judges by squared chances, and
    would drop a likely branch that is spread over very many strings.
    """
    columns, triangle, _ = scipy.linalg.qr(matrix.T, mode="economic", pivoting=True)
    sizes = abs(triangle.diagonal())
    basis = columns[:, : max(1, np.count_nonzero(sizes > tolerance * sizes[0]))]
    return matrix @ basis, basis.T


def _trimmed(factors: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Keeps in each bond only what earlier bits can reach and later bits can tell."""
    return trimmed_backwards(_trimmed_forwards(factors))


def _trimmed_forwards(factors: Sequence[np.ndarray]) -> list[np.ndarray]:
    found = list(factors)
    for at, factor in enumerate(factors[:-1]):
        coefficients, basis = factored(found[at].reshape(-1, factor.shape[2]))
        found[at] = coefficients.reshape(len(factor), -1, len(basis))
        found[at + 1] = basis @ found[at + 1]
    return found


def trimmed_backwards(factors: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Drops from each bond whatever the later bits cannot tell."""

    def mirrored(chain: Sequence[np.ndarray]) -> list[np.ndarray]:
        return [np.ascontiguousarray(factor.swapaxes(1, 2)) for factor in chain[::-1]]

    return mirrored(_trimmed_forwards(mirrored(factors)))


def swapped(
    first: np.ndarray, second: np.ndarray, tolerance: float = TOLERANCE
) -> tuple[np.ndarray, np.ndarray]:
    """Returns two neighbouring factors in the other order."""
    left, right = first.shape[1], second.shape[2]
    pair = (first[:, None] @ second).transpose(1, 2, 0, 3).reshape(len(second) * left, -1)
    coefficients, basis = factored(pair, tolerance)
    return (
        coefficients.reshape(len(second), left, -1),
        basis.reshape(-1, len(first), right).swapaxes(0, 1),
    )
