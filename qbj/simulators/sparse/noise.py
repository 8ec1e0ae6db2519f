"""Gates and channels as trajectories of sparse states.

Each channel is written, exactly, as nothing at all with some chance and otherwise an error, which
is a channel again. Where errors fall is thus drawn without looking at the state, and the shots that
have none yet share theirs.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence

import cirq
import numpy as np

from qbj.simulators.channels import superoperator
from qbj.simulators.dynamic.steps import pauli_matrices
from qbj.simulators.sparse.states import SparseStates, Unitary, group_rows, too_large
from qbj.support.errors import InputError, shown

MAX_CHANNEL_QUBITS = 4

# A basis state is one signed 64-bit integer. Of wider states the kernel is given the qubits that
# it acts on, and the number of the pattern that all others hold.
_KEY_BITS, _ACTIVE_BITS = 62, 32
_NEGLIGIBLE_CHANCE = 1e-14
_FIRST_ROOM = 2**12
_OUTPUT_ROWS = 2**18


@dataclasses.dataclass(frozen=True, eq=False)
class PlacedChannel:
    """A channel's matrix, as `superoperator` gives it, and the positions of its qubits."""

    matrix: np.ndarray
    positions: tuple[int, ...]

    @classmethod
    def of(cls, op: cirq.Operation, positions: tuple[int, ...]) -> "PlacedChannel":
        if len(positions) > MAX_CHANNEL_QUBITS or cirq.is_measurement(op):
            raise InputError(
                f"The sparse simulator cannot run {shown(op)}. It takes channels on up to "
                f"{MAX_CHANNEL_QUBITS} qubits, with no key."
            )
        return cls(superoperator(op), positions)

    def errors(self) -> tuple[float, list[np.ndarray]]:
        """Returns the chance of an error, and the Kraus operators of the channel given one.

        These are the columns of a Cholesky factor of the process matrix. The identity is taken
        last, so what is left for it is as much as can be. A Pauli channel gives Paulis, and decay
        gives matrices that put no qubit in superposition.
        """
        count = len(self.positions)
        paulis = pauli_matrices(count).reshape(4**count, -1)
        axes = [*range(0, 4 * count, 2), *range(1, 4 * count, 2)]
        choi = self.matrix.reshape((2,) * 4 * count).transpose(axes).reshape(self.matrix.shape)
        process = paulis.conj() @ choi @ paulis.T / 4**count
        columns = []
        for pivot in range(1, len(process)):
            if (weight := process[pivot, pivot].real) > _NEGLIGIBLE_CHANCE:
                columns.append(process[:, pivot] / np.sqrt(weight))
                process = process - np.outer(columns[-1], columns[-1].conj())
        if not columns:
            return 0.0, []
        chance = float(np.sum(np.abs(columns) ** 2))
        kraus = np.array(columns) @ paulis / np.sqrt(chance)
        return min(chance, 1.0), list(kraus.reshape(-1, 2**count, 2**count))


@functools.lru_cache(maxsize=8192)
def _errors(matrix: bytes, positions: tuple[int, ...]) -> tuple[float, list[Unitary]]:
    """`PlacedChannel.errors` as gates. A qubit waits equally long again and again."""
    square = np.frombuffer(matrix, dtype=complex).reshape(4 ** len(positions), -1)
    chance, kraus = PlacedChannel(square, positions).errors()
    return chance, [Unitary(each, positions, {}) for each in kraus]


class Stage:
    """Gates and channels that the kernel runs in one call.

    Args:
        parts: The gates and channels.
        qubits: The number of qubits in the states.
    """

    def __init__(self, parts: Sequence[Unitary | PlacedChannel], qubits: int) -> None:
        is_packed = qubits > _KEY_BITS
        self._active = sorted({p for part in parts for p in part.positions}) if is_packed else None
        places = {position: place for place, position in enumerate(self._active or range(qubits))}
        self._layout: list[list[int]] = []
        self._targets: list[int] = []
        self._patterns: list[int] = []
        self._entries: list[complex] = []
        starts, chances = [0], []
        for part in parts:
            if isinstance(part, Unitary):
                chance, gates = 0.0, [part]
            else:
                chance, gates = _errors(part.matrix.astype(complex).tobytes(), part.positions)
            for gate in gates:
                self._add(gate, places, gate is part and gate.images is not None)
            starts.append(len(self._layout))
            chances.append(chance)
        self._hazards = -np.log1p(-np.minimum(chances, 1 - 1e-15)).cumsum()
        self._table = (
            np.array(starts),
            np.array([isinstance(part, Unitary) for part in parts]),
            np.array(self._layout, dtype=np.int64).reshape(-1, 8),
            np.array(self._targets, dtype=np.int64),
            np.array(self._patterns, dtype=np.int64),
            np.array(self._entries, dtype=complex),
        )
        self._room = _FIRST_ROOM

    def _add(self, gate: Unitary, places: dict[int, int], permutes: bool) -> None:
        targets = [places[position] for position in gate.targets]
        patterns = [0]
        for target in targets:
            patterns = [each | bit << target for each in patterns for bit in (0, 1)]
        mask = sum(1 << places[position] for position in gate.held)
        value = sum(bit << places[position] for position, bit in gate.held.items())
        firsts = len(self._targets), len(targets), len(self._patterns), len(self._entries)
        self._layout.append([mask, value, patterns[-1], *firsts, permutes])
        self._targets += targets
        if permutes:
            assert gate.images is not None
            self._patterns += [patterns[image] for image in gate.images]
            self._entries += gate.matrix[gate.images, np.arange(len(patterns))].tolist()
        else:
            self._patterns += patterns
            self._entries += gate.matrix.T.ravel().tolist()

    def run(
        self,
        states: SparseStates,
        state_of_shot: np.ndarray,
        limit: int,
        random_state: np.random.RandomState,
    ) -> Iterator[tuple[np.ndarray, SparseStates, np.ndarray]]:
        """Yields, a part at a time, some of the shots, their new states, and which each is in."""
        # Importing numba is slow, and circuits with no noise do without it.
        from qbj.simulators.sparse.kernels import NO_ROOM, run_jobs

        shots, steps = len(state_of_shot), len(self._hazards)
        firsts = np.searchsorted(self._hazards, random_state.exponential(size=shots), side="right")
        seeds = np.where(firsts < steps, random_state.randint(2**32, size=shots, dtype=np.int64), 0)
        job_of_shot, examples = group_rows([state_of_shot, firsts, seeds])
        jobs = np.column_stack([state_of_shot, firsts, seeds])[examples]
        order = np.argsort(states.owners, kind="stable")
        keys, others = self._packed(states.bits[:, order])
        starts = np.searchsorted(states.owners[order], np.arange(states.count + 1))
        start = keys, states.amplitudes[order], starts
        done = 0
        while done < len(jobs):
            rows = max(self._room, min(_OUTPUT_ROWS, self._room * len(jobs)))
            out = np.empty(rows, np.int64), np.empty(rows, complex), np.empty(len(jobs), np.int64)
            count = run_jobs(self._table, self._hazards, start, jobs[done:], self._room, *out)
            if count == NO_ROOM:  # The job has its own seed, so it meets the same errors again.
                if self._room > 4 * limit:
                    raise too_large(self._room, limit)
                self._room *= 4
                continue
            sizes = np.diff(out[2][:count], prepend=0)
            if sizes.max() > limit:
                raise too_large(sizes.max(), limit)
            owners = np.repeat(np.arange(count), sizes)
            bits = self._unpacked(out[0][: len(owners)], others)
            chosen = np.flatnonzero((done <= job_of_shot) & (job_of_shot < done + count))
            after = SparseStates(bits, out[1][: len(owners)].copy(), owners, count)
            yield chosen, after, job_of_shot[chosen] - done
            done += count

    def _packed(self, bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the kernel's basis states, and the patterns of the other qubits."""
        if self._active is None:
            return bits[0].astype(np.int64), bits
        keys = np.zeros(bits.shape[1], dtype=np.uint64)
        for place, (word, bit) in enumerate(divmod(position, 64) for position in self._active):
            keys |= (bits[word] >> bit & 1) << place
            bits[word] &= ~np.uint64(1 << bit)
        patterns, examples = group_rows(list(bits))
        return keys.astype(np.int64) | patterns << _ACTIVE_BITS, bits[:, examples]

    def _unpacked(self, keys: np.ndarray, others: np.ndarray) -> np.ndarray:
        if self._active is None:
            return np.pad(keys[None].astype(np.uint64), [(0, len(others) - 1), (0, 0)])
        bits = others.take(keys >> _ACTIVE_BITS, axis=1)
        for place, (word, bit) in enumerate(divmod(position, 64) for position in self._active):
            bits[word] |= (keys >> place & 1).astype(np.uint64) << bit
        return bits


def stages(parts: Iterable[Unitary | PlacedChannel], qubits: int) -> list[Stage | Unitary]:
    """Groups gates and channels for the kernel. A gate with very many controls stays as it is."""
    groups: list[Stage | Unitary] = []
    group: list[Unitary | PlacedChannel] = []
    active: set[int] = set()
    most = qubits if qubits <= _KEY_BITS else _ACTIVE_BITS
    for part in _merged(parts):
        if group and len(active.union(part.positions)) > most:
            groups.append(Stage(group, qubits))
            group, active = [], set()
        if isinstance(part, Unitary) and len(part.positions) > most:
            groups.append(part)
        else:
            group.append(part)
            active.update(part.positions)
    return [*groups, Stage(group, qubits)] if group else groups


def _merged(parts: Iterable[Unitary | PlacedChannel]) -> Iterator[Unitary | PlacedChannel]:
    """Multiplies together the one-qubit channels that a qubit meets between two of its gates."""
    waiting: dict[int, np.ndarray] = {}
    for part in parts:
        if isinstance(part, PlacedChannel) and len(part.positions) == 1:
            earlier = waiting.get(part.positions[0])
            waiting[part.positions[0]] = part.matrix if earlier is None else part.matrix @ earlier
            continue
        yield from (PlacedChannel(waiting.pop(p), (p,)) for p in part.positions if p in waiting)
        yield part
    yield from (PlacedChannel(matrix, (position,)) for position, matrix in waiting.items())
