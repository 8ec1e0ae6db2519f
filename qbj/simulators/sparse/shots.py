"""Runs many shots of a program at once. Shots that are in the same state share it."""

import dataclasses
from collections.abc import Iterator, Sequence

import cirq
import numpy as np

from qbj.simulators.sparse.program import Instruction, JumpUnless, Measure, Reset
from qbj.simulators.sparse.records import Records
from qbj.simulators.sparse.states import SparseStates, Unitary

# Past this many amplitudes in all, half of the states wait their turn. That bounds the memory.
_BATCH_ROWS = 2**16


@dataclasses.dataclass(frozen=True, eq=False)
class _Batch:
    """Some shots, and the state that each is in."""

    shots: np.ndarray
    states: SparseStates
    state_of_shot: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["_Batch"]) -> "_Batch":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(part.states.count for part in parts)])
        return cls(
            np.concatenate([part.shots for part in parts]),
            SparseStates.joined([part.states for part in parts]),
            np.concatenate([part.state_of_shot + starts[i] for i, part in enumerate(parts)]),
        ).shared()

    def shared(self) -> "_Batch":
        """Keeps one copy of each state."""
        return _Batch(
            self.shots, *self.states.only(self.states.representatives()[self.state_of_shot])
        )

    def where(self, chosen: np.ndarray) -> "_Batch":
        if chosen.all():
            return self
        return _Batch(self.shots[chosen], *self.states.only(self.state_of_shot[chosen]))


def run_shots(
    program: Sequence[Instruction],
    qubits: int,
    shots: int,
    limit: int,
    random_state: np.random.RandomState,
) -> dict[str, np.ndarray]:
    """Runs a program from |0…0⟩, and returns the records of a `cirq.Result`."""
    records = Records(shots)

    def execute(at: int, batch: _Batch) -> Iterator[tuple[int, _Batch]]:
        """Runs one instruction, and yields where the shots go next."""
        match instruction := program[at]:
            case Unitary():
                batch.states.apply(instruction, limit)
                yield at + 1, batch
            case Measure() | Reset():
                uniforms = random_state.random_sample(len(batch.shots))
                *after, digits = batch.states.measured(
                    instruction.positions, batch.state_of_shot, uniforms
                )
                batch = _Batch(batch.shots, *after)  # type: ignore[arg-type]
                if isinstance(instruction, Reset):
                    batch.states.clear(instruction.positions)
                    batch = batch.shared()
                else:
                    gate = instruction.gate
                    records.add(gate.mkey, batch.shots, _as_reported(gate, digits, random_state))
                yield at + 1, batch
            case JumpUnless(conditions, offset):
                holds = np.all([records.holds(each, batch.shots) for each in conditions], axis=0)
                for move, chosen in ((1, holds), (offset, ~holds)):
                    if chosen.any():
                        yield at + move, batch.where(chosen)

    def finish(start: int, first: _Batch) -> None:
        # The shots that are furthest behind go first, so that those ahead are joined by them.
        waiting = {start: [first]}
        while waiting and (at := min(waiting)) < len(program):
            batch = _Batch.joined(waiting.pop(at))
            if len(batch.states.owners) > _BATCH_ROWS and batch.states.count > 1:
                early = batch.state_of_shot < batch.states.count // 2
                finish(at, batch.where(early))
                finish(at, batch.where(~early))
                continue
            for following, part in execute(at, batch):
                waiting.setdefault(following, []).append(part)

    zero = SparseStates.single({0: 1}, qubits)
    finish(0, _Batch(np.arange(shots), zero, np.zeros(shots, dtype=np.intp)))
    return records.to_dict()


def _as_reported(
    gate: cirq.MeasurementGate, digits: np.ndarray, random_state: np.random.RandomState
) -> np.ndarray:
    """Applies a measurement's confusion map, then its invert mask."""
    for positions, confusion in gate.confusion_map.items():
        shifts = np.arange(len(positions))[::-1]
        edges = np.cumsum(confusion, axis=1)[digits[:, positions] @ (1 << shifts), :-1]
        reported = (random_state.random_sample((len(digits), 1)) >= edges).sum(axis=1)
        digits[:, positions] = reported[:, None] >> shifts & 1
    return digits ^ np.array(gate.full_invert_mask(), dtype=np.uint8)
