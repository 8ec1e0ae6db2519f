"""Pure states as lists of their non-zero amplitudes, several states to one set of arrays."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from qbj.support.errors import InputError

MAX_AMPLITUDES = 2**22

NEGLIGIBLE = 1e-10
"""A smaller amplitude is taken for rounding error, and dropped."""

_WORD = 64
# A gate works on a table with a row for each group of amplitudes that it mixes.
_MAX_TABLE_CELLS = 2**26


class Unitary:
    """A small matrix on some qubits, applied where other qubits hold given values.

    Args:
        matrix: The matrix, big-endian in `targets`.
        targets: The positions of its qubits in the state.
        controls: The value that each control position must hold.
    """

    def __init__(
        self, matrix: np.ndarray, targets: Sequence[int], controls: Mapping[int, int]
    ) -> None:
        self.matrix = matrix
        self.targets = targets
        self.held = controls
        self.positions = (*controls, *targets)
        ones = _masks(position for position, value in controls.items() if value)
        self.controls = [(word, mask, ones.get(word, 0)) for word, mask in _masks(controls).items()]
        indices = np.arange(len(matrix), dtype=np.uint64)
        self.words: dict[int, np.ndarray] = {}
        """For each word that holds targets, its bits at each index of the matrix."""
        for shift, position in enumerate(reversed(targets)):
            word, bit = divmod(position, _WORD)
            self.words[word] = self.words.get(word, 0) | (indices >> shift & 1) << bit
        entries = np.abs(matrix) > 1e-14
        self.images = entries.argmax(axis=0) if entries.sum() == len(matrix) else None
        """Where each basis state goes, if the matrix only permutes them and changes phases."""


@dataclasses.dataclass(eq=False)
class SparseStates:
    """Some normalised states of the same qubits. Each row is one amplitude of one state.

    Attributes:
        bits: The rows' basis states, shape (words, rows); qubit q is bit q % 64 of word q // 64.
        amplitudes: The rows' amplitudes.
        owners: The state that each row belongs to.
        count: The number of states.
    """

    bits: np.ndarray
    amplitudes: np.ndarray
    owners: np.ndarray
    count: int

    @classmethod
    def single(cls, amplitudes: Mapping[int, complex], qubits: int) -> "SparseStates":
        """Returns one state, from its amplitudes at big-endian basis states."""
        size = 8 * (qubits // _WORD + 1)
        data = b"".join(_reversed(index, qubits).to_bytes(size, "little") for index in amplitudes)
        bits = np.frombuffer(data, "<u8").reshape(len(amplitudes), -1).T.copy()
        values = np.array(list(amplitudes.values()), dtype=complex)
        return cls(bits, values, np.zeros(len(values), dtype=np.intp), 1)

    @classmethod
    def basis(cls, digits: np.ndarray) -> "SparseStates":
        """Returns a basis state for each row of what all the qubits hold."""
        padded = np.pad(digits, [(0, 0), (0, _WORD - digits.shape[1] % _WORD)])
        bits = np.packbits(padded, axis=1, bitorder="little").view("<u8").T.copy()
        return cls(bits, np.ones(len(digits), dtype=complex), np.arange(len(digits)), len(digits))

    @classmethod
    def joined(cls, parts: Sequence["SparseStates"]) -> "SparseStates":
        starts = np.cumsum([0, *(part.count for part in parts)])
        return cls(
            np.concatenate([part.bits for part in parts], axis=1),
            np.concatenate([part.amplitudes for part in parts]),
            np.concatenate([part.owners + starts[i] for i, part in enumerate(parts)]),
            int(starts[-1]),
        )

    def to_dict(self, qubits: int) -> dict[int, complex]:
        """The inverse of `single`."""
        rows = np.ascontiguousarray(self.bits.T, dtype="<u8")
        indices = (_reversed(int.from_bytes(row.tobytes(), "little"), qubits) for row in rows)
        return dict(sorted(zip(indices, self.amplitudes.tolist(), strict=True)))

    def only(self, wanted: np.ndarray) -> tuple["SparseStates", np.ndarray]:
        """Returns a copy of the states that `wanted` names, and their numbers in that copy."""
        kept = np.zeros(self.count, dtype=bool)
        kept[wanted] = True
        numbers = np.cumsum(kept) - 1
        rows = np.flatnonzero(kept[self.owners])
        arrays = self.bits.take(rows, axis=1), self.amplitudes[rows], numbers[self.owners[rows]]
        return SparseStates(*arrays, int(numbers[-1]) + 1), numbers[wanted]

    def representatives(self) -> np.ndarray:
        """Names, for each state, one state that stands for all that have its hash."""
        groups, firsts = group_rows([self.hashes()])
        return firsts[groups]

    def hashes(self) -> np.ndarray:
        """Returns numbers that agree for states that are equal to 12 decimals, but for a phase."""
        hashes = np.zeros(len(self.owners), dtype=np.uint64)
        for word in self.bits:
            hashes = _scrambled(hashes ^ word)
        # The phase is taken from a sum with arbitrary weights, which is next to never 0.
        sums = np.zeros(self.count, dtype=complex)
        np.add.at(sums, self.owners, self.amplitudes * (1 + hashes / 2**64))
        turned = self.amplitudes * np.exp(-1j * np.angle(sums))[self.owners]
        rounded = np.rint(turned.view(float) * 1e12).astype(np.int64).view(np.uint64)
        for column in (rounded[0::2], rounded[1::2]):
            hashes = _scrambled(hashes ^ column)
        totals = np.zeros(self.count, dtype=np.uint64)
        np.add.at(totals, self.owners, hashes)
        return totals

    def digits(self, positions: Sequence[int], rows: np.ndarray) -> np.ndarray:
        """Returns what some qubits hold in some rows, shape (rows, positions)."""
        data = np.ascontiguousarray(self.bits[:, rows].T, dtype="<u8").view(np.uint8)
        return np.unpackbits(data, axis=1, bitorder="little")[:, positions]

    def apply(self, gate: Unitary, limit: int) -> None:
        """Applies a gate to every state. No state may grow past `limit` amplitudes."""
        rows: np.ndarray | slice = slice(None)
        for word, mask, value in gate.controls:
            matching = np.flatnonzero(self.bits[word, rows] & mask == value)
            rows = matching if isinstance(rows, slice) else rows[matching]
        indices = np.zeros(len(self.owners[rows]), dtype=np.uint64)
        if not len(indices):
            return
        for position in gate.targets:
            indices = indices << 1 | self.bits[position // _WORD, rows] >> position % _WORD & 1
        indices = indices.view(np.int64)
        if gate.images is None:
            self._mix(gate, rows, indices, limit)
            return
        self.amplitudes[rows] *= gate.matrix[gate.images, np.arange(len(gate.images))][indices]
        for word, patterns in gate.words.items():
            if (flips := patterns ^ patterns[gate.images]).any():
                self.bits[word, rows] ^= flips[indices]

    def _mix(self, gate: Unitary, rows: np.ndarray | slice, at: np.ndarray, limit: int) -> None:
        bits, owners = self.bits[:, rows].copy(), self.owners[rows]
        for word, patterns in gate.words.items():
            bits[word] &= ~patterns[-1]
        if (at == at[0]).all():
            groups = firsts = np.arange(len(at))
        else:
            groups, firsts = group_rows([owners, *bits])
        if len(firsts) * len(gate.matrix) > max(_MAX_TABLE_CELLS, 8 * limit):
            raise too_large(len(firsts) * len(gate.matrix), limit)
        table = np.zeros((len(firsts), len(gate.matrix)), dtype=complex)
        table[groups, at] = self.amplitudes[rows]
        mixed = (table @ gate.matrix.T).ravel()
        cells = np.flatnonzero(mixed.real**2 + mixed.imag**2 > NEGLIGIBLE**2)
        sources = firsts[cells >> len(gate.targets)]
        bits, amplitudes, owners = bits.take(sources, axis=1), mixed[cells], owners[sources]
        for word, patterns in gate.words.items():
            bits[word] |= patterns[cells & len(patterns) - 1]
        if gate.controls:
            bits = np.concatenate([np.delete(self.bits, rows, axis=1), bits], axis=1)
            amplitudes = np.concatenate([np.delete(self.amplitudes, rows), amplitudes])
            owners = np.concatenate([np.delete(self.owners, rows), owners])
        if len(owners) > limit and (largest := np.bincount(owners).max()) > limit:
            raise too_large(largest, limit)
        self.bits, self.amplitudes, self.owners = bits, amplitudes, owners

    def measured(
        self, positions: Sequence[int], state_of_shot: np.ndarray, uniforms: np.ndarray
    ) -> tuple["SparseStates", np.ndarray, np.ndarray]:
        """Measures some qubits once for each of some shots.

        Args:
            positions: The qubits.
            state_of_shot: The state that each shot is in.
            uniforms: A uniform number from [0, 1) for each shot.

        Returns:
            The collapsed states, the one that each shot is now in, and what each shot read.
        """
        read = [self.bits[word] & mask for word, mask in _masks(positions).items()]
        outcomes, firsts = group_rows([self.owners, *read])
        probabilities = np.bincount(outcomes, self.amplitudes.real**2 + self.amplitudes.imag**2)
        # Outcomes are sorted by state, so each state owns a stretch of the running sum.
        edges = np.concatenate([[0.0], np.cumsum(probabilities)])
        starts = np.searchsorted(self.owners[firsts], np.arange(self.count + 1))
        low, high = starts[state_of_shot], starts[state_of_shot + 1]
        points = edges[low] + uniforms * (edges[high] - edges[low])
        drawn = np.minimum(np.searchsorted(edges, points, side="right"), high) - 1
        every = SparseStates(self.bits, self.amplitudes, outcomes, len(firsts))
        collapsed, now = every.only(drawn)
        origins = np.empty(collapsed.count, dtype=np.intp)
        origins[now] = drawn
        collapsed.amplitudes /= np.sqrt(probabilities[origins])[collapsed.owners]
        return collapsed, now, self.digits(positions, firsts[origins])[now]

    def clear(self, positions: Sequence[int]) -> None:
        """Sets qubits that have just been measured to 0."""
        for word, mask in _masks(positions).items():
            self.bits[word] &= ~np.uint64(mask)


def group_rows(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the distinct rows in sorted order. Returns each row's number, and a row for each."""
    varied = [column for column in columns if (column != column[0]).any()] or [columns[0]]
    order = np.lexsort(varied[::-1])
    is_first = np.zeros(len(order), dtype=bool)
    is_first[0] = True
    for column in varied:
        ordered = column[order]
        is_first[1:] |= ordered[1:] != ordered[:-1]
    groups = np.empty(len(order), dtype=np.intp)
    groups[order] = np.cumsum(is_first) - 1
    return groups, order[is_first]


def _masks(positions: Iterable[int]) -> dict[int, int]:
    masks: dict[int, int] = {}
    for word, bit in (divmod(position, _WORD) for position in positions):
        masks[word] = masks.get(word, 0) | 1 << bit
    return masks


def _reversed(index: int, width: int) -> int:
    return int(f"{index:0{width}b}"[::-1], 2)


def _scrambled(words: np.ndarray) -> np.ndarray:
    """The output function of SplitMix64."""
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> 31


def too_large(size: int, limit: int) -> InputError:
    return InputError(
        f"The state is too large for the sparse simulator: it needs {size:,} amplitudes, and the "
        f"limit is {limit:,}. Raise max_amplitudes, order the gates so that fewer qubits are in "
        "superposition at once, or use a state-vector simulator."
    )
