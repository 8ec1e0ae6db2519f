"""The branches of a small noisy circuit, as density matrices."""

import dataclasses
import functools
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.simulators.channels import Channel, apply, fuse, superoperator
from qbj.simulators.dynamic.branches import NEGLIGIBLE_CHANCE
from qbj.simulators.dynamic.steps import Stretch
from qbj.support.errors import InputError, shown

MAX_ENTRIES = 2**24
"""The most entries of all branches' density matrices together: 256 MiB."""

MAX_QUBITS = 10

_RESET = superoperator(cirq.reset(cirq.LineQubit(0)))


def fits(qubits: int, early_bits: int) -> bool:
    """Whether a circuit is sure to fit, given how many bits it measures before its end."""
    return qubits <= MAX_QUBITS and 4**qubits * 2**early_bits <= MAX_ENTRIES


@dataclasses.dataclass(frozen=True, eq=False)
class MixedStates:
    """A density matrix for each branch, whose trace is its chance. See `States`.

    Attributes:
        tensor: An axis for the branches, then one for each qubit, in the layout of `channels`.
    """

    qubits: tuple[cirq.Qid, ...]
    tensor: np.ndarray

    @classmethod
    def zero(cls, qubits: Sequence[cirq.Qid]) -> "MixedStates":
        if len(qubits) > MAX_QUBITS:
            raise _too_large(f"it has {len(qubits)} qubits")
        if qudits := [qubit for qubit in qubits if qubit.dimension != 2]:
            raise InputError(f"Exact noise takes qubits only, not the qudit {shown(qudits[0])}.")
        tensor = np.zeros((1, *(4,) * len(qubits)), dtype=complex)
        tensor.flat[0] = 1
        return cls(tuple(qubits), tensor)

    @functools.cached_property
    def chances(self) -> np.ndarray:
        diagonals = self.tensor[:, *(slice(0, 4, 3),) * len(self.qubits)].real
        return diagonals.reshape(len(diagonals), -1).sum(axis=1)

    def evolved(self, stretch: Stretch) -> "MixedStates":
        tensor = self.tensor
        for channel in _channels(stretch):
            tensor = apply(channel.matrix, tensor, list(map(self._axis, channel.qubits)))
        return MixedStates(self.qubits, tensor)

    def measured(
        self, qubit: cirq.Qid, is_last: bool
    ) -> tuple["MixedStates", np.ndarray, np.ndarray]:
        axis, others = self._axis(qubit), tuple(each for each in self.qubits if each != qubit)
        both = MixedStates(others, np.concatenate([self.tensor.take(i, axis) for i in (0, 3)]))
        rows = np.flatnonzero(both.chances > NEGLIGIBLE_CHANCE * min(1, both.chances.max()))
        bits, parents = np.divmod(rows, len(self.tensor))
        if is_last:
            return both.take(rows), parents, bits
        self._check_room(len(rows))
        tensor = np.zeros((len(rows), 4, *both.tensor.shape[1:]), dtype=complex)
        tensor[np.arange(len(rows)), 3 * bits] = both.tensor[rows]
        return MixedStates(self.qubits, np.moveaxis(tensor, 1, axis)), parents, bits

    def reset(self, qubit: cirq.Qid) -> tuple["MixedStates", np.ndarray]:
        tensor = apply(_RESET, self.tensor, [self._axis(qubit)])
        return MixedStates(self.qubits, tensor), np.arange(len(tensor))

    def collapsed(self) -> tuple["MixedStates", np.ndarray]:
        return self, np.arange(len(self.tensor))

    def take(self, rows: np.ndarray, factors: np.ndarray | float = 1.0) -> "MixedStates":
        self._check_room(len(rows))
        return MixedStates(self.qubits, (self.tensor[rows].T * factors).T)

    def joined(self, other: "MixedStates") -> "MixedStates":
        return MixedStates(self.qubits, np.concatenate([self.tensor, other.tensor]))

    def merged(self, labels: np.ndarray) -> tuple["MixedStates", np.ndarray]:
        order = np.argsort(labels, kind="stable")
        starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
        return MixedStates(self.qubits, np.add.reduceat(self.tensor[order], starts)), order[starts]

    def is_like(self, other: "MixedStates") -> bool:
        ours, theirs = (each.tensor.T / each.chances for each in (self, other))
        return np.allclose(ours, theirs, rtol=0, atol=1e-11)

    def _axis(self, qubit: cirq.Qid) -> int:
        return self.qubits.index(qubit) + 1

    def _check_room(self, branches: int) -> None:
        if branches * 4 ** len(self.qubits) > MAX_ENTRIES:
            raise _too_large(f"it comes to {branches:,} branches of {len(self.qubits)} qubits")


@functools.lru_cache(maxsize=256)
def _channels(stretch: Stretch) -> list[Channel]:
    return fuse(stretch.operations)


def _too_large(cause: str) -> InputError:
    return InputError(
        f"The dynamic circuit is too large for exact noise: {cause}. The limit is {MAX_QUBITS} "
        "qubits, and 24 for twice the qubits plus the bits measured before the end. Use "
        "qbj.SparseSimulator, which takes a noise model."
    )
