"""The branches of a wide circuit with no noise, as sparse states."""

import dataclasses

import cirq
import numpy as np

from qbj.simulators.dynamic.branches import NEGLIGIBLE_CHANCE
from qbj.simulators.dynamic.steps import Stretch
from qbj.simulators.sparse.program import Assembler
from qbj.simulators.sparse.states import MAX_AMPLITUDES, SparseStates, Unitary, group_rows
from qbj.support.errors import InputError

MAX_BRANCHES = 2**20


@dataclasses.dataclass(frozen=True, eq=False)
class PureStates:
    """Branches, several of which may be in one state. See `States`."""

    assembler: Assembler
    states: SparseStates
    state_of: np.ndarray
    chances: np.ndarray

    def __post_init__(self) -> None:
        if len(self.chances) > MAX_BRANCHES or len(self.states.owners) > 2 * MAX_AMPLITUDES:
            raise InputError(
                "The dynamic circuit is too large for its ideal value to be worked out: its "
                f"measurements make over {MAX_BRANCHES:,} branches, or these hold over "
                f"{2 * MAX_AMPLITUDES:,} amplitudes. Use fewer qubits or fewer measurements."
            )

    def evolved(self, stretch: Stretch) -> "PureStates":
        states, state_of = self.states.only(self.state_of)
        for part in self.assembler.stretch(stretch):
            if isinstance(part, Unitary):
                states.apply(part, MAX_AMPLITUDES)
                continue
            # With no channel there is no chance, and the states come back in their order.
            runs = part.run(states, np.arange(states.count), MAX_AMPLITUDES, _UNUSED)
            states = SparseStates.joined([after for _, after, _ in runs])
        return PureStates(self.assembler, states, state_of, self.chances)

    def measured(
        self, qubit: cirq.Qid, is_last: bool
    ) -> tuple["PureStates", np.ndarray, np.ndarray]:
        word, bit = divmod(self.assembler.positions[qubit], 64)
        read = self.states.bits[word] >> bit & 1
        split, parents, rows = self._split([read])
        return split, parents, read[rows]

    def reset(self, qubit: cirq.Qid) -> tuple["PureStates", np.ndarray]:
        split, parents, _ = self.measured(qubit, False)
        split.states.clear([self.assembler.positions[qubit]])
        return split, parents

    def collapsed(self) -> tuple["PureStates", np.ndarray]:
        return self._split(list(self.states.bits))[:2]

    def take(self, rows: np.ndarray, factors: np.ndarray | float = 1.0) -> "PureStates":
        chances = self.chances[rows] * factors
        return PureStates(self.assembler, self.states, self.state_of[rows], chances)

    def joined(self, other: "PureStates") -> "PureStates":
        return PureStates(
            self.assembler,
            SparseStates.joined([self.states, other.states]),
            np.concatenate([self.state_of, other.state_of + self.states.count]),
            np.concatenate([self.chances, other.chances]),
        )

    def merged(self, labels: np.ndarray) -> tuple["PureStates", np.ndarray]:
        groups, firsts = group_rows([labels, self.states.hashes()[self.state_of]])
        kept = self.states.only(self.state_of[firsts])
        return PureStates(self.assembler, *kept, np.bincount(groups, self.chances)), firsts

    def is_like(self, other: "PureStates") -> bool:
        return np.array_equal(*(each.states.hashes()[each.state_of] for each in (self, other)))

    def _split(self, read: list[np.ndarray]) -> tuple["PureStates", np.ndarray, np.ndarray]:
        """Splits each state by some columns. Also returns each branch's parent and a row of it."""
        states = self.states
        outcomes, examples = group_rows([states.owners, *read])
        shares = np.bincount(outcomes, abs(states.amplitudes) ** 2)
        # Outcomes are sorted by state, so each branch has a run of them.
        starts = np.searchsorted(states.owners[examples], np.arange(states.count + 1))
        counts = np.diff(starts)[self.state_of]
        parents = np.repeat(np.arange(len(counts)), counts)
        own = (starts[self.state_of] - counts.cumsum() + counts)[parents] + np.arange(len(parents))
        is_possible = shares[own] > NEGLIGIBLE_CHANCE
        parents, own = parents[is_possible], own[is_possible]
        amplitudes = states.amplitudes / np.sqrt(shares)[outcomes]
        after = SparseStates(states.bits, amplitudes, outcomes, len(shares)).only(own)
        chances = self.chances[parents] * shares[own]
        return PureStates(self.assembler, *after, chances), parents, examples[own]


_UNUSED = np.random.RandomState(0)
