"""The exact chances of a dynamic circuit's bits, by following every result of every measurement."""

import collections
import dataclasses
from collections.abc import Sequence
from typing import Protocol, Self

import cirq
import numpy as np

from qbj.circuits.measurements import Measurements
from qbj.simulators.distributions import every_string
from qbj.simulators.dynamic.steps import Conditional, Loop, Step, Stretch, leaves
from qbj.simulators.sparse.records import holds, too_early
from qbj.simulators.sparse.states import group_rows
from qbj.support.errors import InputError

NEGLIGIBLE_CHANCE = 1e-14


class States(Protocol):
    """A state and a chance for each of some branches.

    A method that splits branches also returns the one that each new branch came from.
    """

    @property
    def chances(self) -> np.ndarray: ...

    def evolved(self, stretch: Stretch) -> Self: ...

    def measured(self, qubit: cirq.Qid, is_last: bool) -> tuple[Self, np.ndarray, np.ndarray]:
        """Also returns each branch's bit. With `is_last`, nothing will look at the qubit again."""

    def reset(self, qubit: cirq.Qid) -> tuple[Self, np.ndarray]: ...

    def collapsed(self) -> tuple[Self, np.ndarray]:
        """Measures every qubit and forgets the result, if that saves work."""

    def take(self, rows: np.ndarray, factors: np.ndarray | float = 1.0) -> Self:
        """Returns some branches, with their chances multiplied."""

    def joined(self, other: Self) -> Self: ...

    def merged(self, labels: np.ndarray) -> tuple[Self, np.ndarray]:
        """Makes one branch, where it can, of those with one label, in an order fixed by content."""

    def is_like(self, other: Self) -> bool:
        """Whether the branches have the same states in the same order, whatever their chances."""


@dataclasses.dataclass(frozen=True)
class _Ensemble:
    """States, and a row of what each has measured. Its last bit says if a loop was cut short."""

    states: States
    memory: np.ndarray

    def __len__(self) -> int:
        return len(self.memory)

    def take(self, rows: np.ndarray, factors: np.ndarray | float = 1.0) -> "_Ensemble":
        return _Ensemble(self.states.take(rows, factors), self.memory[rows])

    def where(self, chosen: np.ndarray) -> "_Ensemble | None":
        return self.take(np.flatnonzero(chosen)) if chosen.any() else None

    def split(self, states: States, parents: np.ndarray) -> "_Ensemble":
        return _Ensemble(states, self.memory[parents])

    def merged(self) -> "_Ensemble":
        labels, _ = group_rows(list(np.packbits(self.memory, axis=1).T))
        return self.split(*self.states.merged(labels))


def _joined(*parts: _Ensemble | None) -> _Ensemble:
    whole, *others = filter(None, parts)
    for other in others:
        whole = _Ensemble(
            whole.states.joined(other.states), np.vstack([whole.memory, other.memory])
        )
    return whole.merged() if others else whole


def exact_chances(
    steps: Sequence[Step], start: States, measurements: Measurements, most_passes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the strings that `measurements` can give, as rows of bits, and their chances."""
    walk = _Walker(steps, measurements, most_passes)
    end = walk.through(steps, _Ensemble(start, np.zeros((1, walk.width + 1), dtype=np.uint8)), True)
    columns = [column for record in measurements.records for column in walk.columns[record]]
    bits = end.memory[:, columns + [-1] * measurements.has_loop]
    strings, examples = group_rows(list(np.packbits(bits, axis=1).T))
    return bits[examples], np.bincount(strings, end.states.chances)


class _Walker:
    """Takes branches through steps.

    Attributes:
        columns: Where the memory has each record. A key that a loop measures has only its last.
    """

    def __init__(self, steps: Sequence[Step], measurements: Measurements, most_passes: int) -> None:
        self._most_passes, self._looped = most_passes, measurements.looped_keys
        self._counts: collections.Counter[str] = collections.Counter()
        self.columns: dict[tuple[str, int], list[int]] = {}
        self.width = 0
        for op in _measurements_in(steps):
            if (record := self._next_record(op)) not in self.columns:
                self.columns[record] = list(range(self.width, self.width + len(op.qubits)))
                self.width += len(op.qubits)
        self._counts.clear()

    def through(self, steps: Sequence[Step], at: _Ensemble, is_whole: bool = False) -> _Ensemble:
        """With `is_whole`, nothing follows these steps."""
        for step, needed in _with_needs(steps) if is_whole else ((step, None) for step in steps):
            match step:
                case Stretch():
                    at = _Ensemble(at.states.evolved(step), at.memory)
                case Conditional(conditions, then, otherwise):
                    chosen = np.all([self._holds(each, at) for each in conditions], axis=0)
                    ways = (then, at.where(chosen)), (otherwise, at.where(~chosen))
                    at = _joined(*(self.through(way, part) for way, part in ways if part))
                case Loop():
                    at = self._looped_through(step, at)
                case _ if isinstance(step.gate, cirq.ResetChannel):
                    at = at.split(*at.states.reset(step.qubits[0]))
                case _:
                    at = self._measured(step, at, needed)
        return at

    def _measured(
        self, op: cirq.Operation, at: _Ensemble, needed: frozenset[cirq.Qid] | None
    ) -> _Ensemble:
        assert isinstance(op.gate, cirq.MeasurementGate)
        columns = np.array(self.columns[self._next_record(op)])
        for column, qubit in zip(columns, op.qubits, strict=True):
            is_last = needed is not None and qubit not in needed
            states, parents, bits = at.states.measured(qubit, is_last)
            at = at.split(states, parents)
            at.memory[:, column] = bits
        for places, confusion in op.gate.confusion_map.items():
            own = columns[list(places)]
            chances = np.asarray(confusion)[at.memory[:, own] @ (1 << np.arange(len(own))[::-1])]
            parents, reported = np.nonzero(chances)
            at = at.take(parents, chances[parents, reported])
            at.memory[:, own] = every_string(len(own))[reported]
        at.memory[:, columns] ^= np.array(op.gate.full_invert_mask(), dtype=np.uint8)
        return at.merged()

    def _looped_through(self, loop: Loop, at: _Ensemble) -> _Ensemble:
        # What a pass measures before anything reads it makes no difference between two passes.
        stale = [c for key in _overwritten(loop.body) for c in self.columns[key, -1]]

        def ready(branches: _Ensemble) -> _Ensemble:
            branches = branches.take(np.arange(len(branches)))
            if loop.is_classical:
                branches = branches.split(*branches.states.collapsed())
            branches.memory[:, stale] = 0
            return branches.merged()

        done, before = None, ready(at)
        for passes_left in reversed(range(self._most_passes)):
            after = self.through(loop.body, before)
            ends = self._holds(loop.until, after)
            leaving, staying = after.where(ends), after.where(~ends)
            if staying is None or staying.states.chances.sum() < NEGLIGIBLE_CHANCE:
                return _joined(done, leaving or staying)
            if not passes_left:
                break
            following = ready(staying)
            if (ratio := _ratio(following, before)) is not None:
                # Every further pass is this one again, less likely by the same factor each time.
                more = np.sum(ratio ** np.arange(passes_left + 1))
                leaving = leaving and leaving.take(np.arange(len(leaving)), more)
                staying = staying.take(np.arange(len(staying)), ratio**passes_left)
                break
            done, before = _joined(done, leaving) if leaving else done, following
        assert staying is not None
        staying.memory[:, -1] = 1
        return _joined(done, leaving, staying.where(staying.states.chances > NEGLIGIBLE_CHANCE))

    def _next_record(self, op: cirq.Operation) -> tuple[str, int]:
        key = cirq.measurement_key_name(op)
        self._counts[key] += 1
        return key, -1 if key in self._looped else self._counts[key] - 1

    def _holds(self, condition: cirq.Condition, at: _Ensemble) -> np.ndarray:
        index, read = getattr(condition, "index", -1), {}
        for key in condition.keys:
            name, count = str(key), self._counts[str(key)]
            if name in self._looped and index != -1:
                raise InputError(
                    f"A condition reads the key {name!r} at index {index}, but of a key that a "
                    "loop measures only the last record is kept."
                )
            if not -count <= index < count:
                raise too_early(key, index)
            record = name, -1 if name in self._looped else index % count
            read[key] = at.memory[:, self.columns[record]]
        return holds(condition, read, len(at))


def _ratio(later: _Ensemble, earlier: _Ensemble) -> float | None:
    """Returns the factor by which some branches differ from others, if they differ in no more."""
    if not (np.array_equal(later.memory, earlier.memory) and later.states.is_like(earlier.states)):
        return None
    new, old = later.states.chances, earlier.states.chances
    ratio = float(new.sum() / old.sum())
    return ratio if np.allclose(new, ratio * old, rtol=1e-9, atol=NEGLIGIBLE_CHANCE) else None


def _measurements_in(steps: Sequence[Step]) -> list[cirq.Operation]:
    operations = (leaf for leaf in leaves(steps) if not isinstance(leaf, Stretch))
    return [op for op in operations if isinstance(op.gate, cirq.MeasurementGate)]


def _overwritten(body: Sequence[Step]) -> set[str]:
    """Returns the keys that a pass is sure to measure before any of its decisions reads them."""
    read: set[str] = set()
    overwritten = set()
    for step in body:
        if isinstance(step, Conditional | Loop):
            read |= _keys_read(step)
        overwritten |= set(map(cirq.measurement_key_name, _measurements_in([step]))) - read
    return overwritten


def _keys_read(step: Conditional | Loop) -> set[str]:
    if isinstance(step, Conditional):
        conditions, inner = step.conditions, step.then
    else:
        conditions, inner = (step.until,), step.body
    nested = (_keys_read(each) for each in inner if isinstance(each, Conditional | Loop))
    return {str(key) for condition in conditions for key in condition.keys}.union(*nested)


def _with_needs(steps: Sequence[Step]) -> list[tuple[Step, frozenset[cirq.Qid]]]:
    """Leaves out what no measurement can see. Each step comes with the qubits needed after it."""
    needed: frozenset[cirq.Qid] = frozenset()
    backwards = []
    for step in reversed(steps):
        after = needed
        if isinstance(step, Stretch):
            seen = []
            for op in reversed(step.operations):
                if not needed.isdisjoint(op.qubits):
                    seen.append(op)
                    needed = needed if needed.issuperset(op.qubits) else needed.union(op.qubits)
            step = step if len(seen) == len(step.operations) else Stretch(tuple(seen[::-1]))
        else:
            for leaf in leaves([step]):
                operations = leaf.operations if isinstance(leaf, Stretch) else [leaf]
                needed = needed.union(*(op.qubits for op in operations))
        backwards.append((step, after))
    return backwards[::-1]
