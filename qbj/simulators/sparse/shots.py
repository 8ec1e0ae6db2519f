"""Runs many shots of a program at once. Shots that are in the same state share it."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence

import cirq
import numpy as np

from qbj.simulators.sparse.noise import Stage
from qbj.simulators.sparse.program import (
    Collapse,
    Instruction,
    Jump,
    JumpUnless,
    Measure,
    Repeat,
    Reset,
)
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
    states: SparseStates,
    state_of_shot: np.ndarray,
    limit: int,
    most_passes: int,
    random_state: np.random.RandomState,
) -> tuple[Records, np.ndarray]:
    """Runs a program from some states, which it uses up.

    Returns:
        The records, and a mark on each shot that had to leave a loop after `most_passes`.
    """
    shots = len(state_of_shot)
    records, cut_short = Records(shots), np.zeros(shots, dtype=bool)
    passes = collections.defaultdict[int, np.ndarray](lambda: np.zeros(shots, dtype=np.int32))

    def parted(batch: _Batch, chosen: np.ndarray, *places: int) -> Iterator[tuple[int, _Batch]]:
        ways = zip(places, (chosen, ~chosen), strict=True)
        return ((place, batch.where(way)) for place, way in ways if way.any())

    def execute(at: int, batch: _Batch) -> Iterator[tuple[int, _Batch]]:
        """Runs one instruction, and yields where the shots go next."""
        match instruction := program[at]:
            case Unitary():
                batch.states.apply(instruction, limit)
                yield at + 1, batch
            case Stage():
                runs = instruction.run(batch.states, batch.state_of_shot, limit, random_state)
                for chosen, after, now in runs:
                    part = _Batch(batch.shots[chosen], after, now)
                    if len(chosen) == len(batch.shots):
                        yield at + 1, part
                    else:  # The parts would not all fit in memory.
                        finish(at + 1, part)
            case Measure() | Reset() | Collapse():
                uniforms = random_state.random_sample(len(batch.shots))
                after, now, digits = batch.states.measured(
                    instruction.positions, batch.state_of_shot, uniforms
                )
                batch = _Batch(batch.shots, after, now)
                if isinstance(instruction, Measure):
                    gate = instruction.gate
                    records.add(
                        str(gate.mkey), batch.shots, _as_reported(gate, digits, random_state)
                    )
                    yield at + 1, batch
                    return
                if isinstance(instruction, Reset):
                    batch.states.clear(instruction.positions)
                yield at + 1, batch.shared()
            case Jump(offset):
                yield at + offset, batch
            case JumpUnless(conditions, offset):
                holds = np.all([records.holds(each, batch.shots) for each in conditions], axis=0)
                yield from parted(batch, holds, at + 1, at + offset)
            case Repeat(until, length):
                passes[at][batch.shots] += 1
                ends = records.holds(until, batch.shots)
                is_cut = ~ends & (passes[at][batch.shots] >= most_passes)
                cut_short[batch.shots[is_cut]] = True
                passes[at][batch.shots[ends | is_cut]] = 0
                yield from parted(batch, ends | is_cut, at + 1, at - length)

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

    finish(0, _Batch(np.arange(shots), states, state_of_shot))
    return records, cut_short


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
