"""An order for a circuit's channels that keeps few qubits alive.

A qubit is alive from its first channel to its last. The best order is hard to find, so a few greedy
rules each finish one qubit after another, and the cheapest result is kept.
"""

import collections
import dataclasses
from collections.abc import Callable, Sequence

import cirq

MAX_LISTED_BITS = 16
"""The strings of up to this many bits are listed. More bits get transfer matrices."""

MAX_LIVE_QUBITS = 12
"""The state may be as large as a density matrix of this many qubits: 128 MiB."""

MAX_BOND = 1024
"""The largest side of a transfer matrix. Factoring one of this size takes seconds."""


@dataclasses.dataclass(frozen=True)
class Schedule:
    """An order of channels, and what it costs.

    Attributes:
        order: The channels' indices.
        sizes: The most entries that the state can have after each, for one state of the head.
    """

    order: list[int]
    sizes: list[int]


def find_schedule(
    supports: Sequence[Sequence[cirq.Qid]], head: Sequence[cirq.Qid], measured: Sequence[cirq.Qid]
) -> Schedule | None:
    """Returns a cheap order, or None if each that was tried is too wide.

    Args:
        supports: Each channel's qubits, in an order in which the channels can run.
        head: The qubits that are alive from the start.
        measured: The measured qubits. Every qubit must have a channel.
    """
    graph = _Graph(supports, head, measured)
    rules = _first_measured, _nearest, _newest, _shortest_branch
    walks = (_Walk(graph).follow(rule) for rule in rules)
    return min(filter(None, walks), key=lambda schedule: sum(schedule.sizes), default=None)


class _Graph:
    """Which channel waits for which. Qubits are numbered, the measured ones first and in order.

    Attributes:
        chains: Each qubit's channels.
        earlier: For each channel, the one before it on each of its qubits.
        cones: For each channel, the qubits that must be brought in for it, as a bit mask.
        futures: For each channel, the qubits that it bears on, in the same form.
    """

    def __init__(
        self,
        supports: Sequence[Sequence[cirq.Qid]],
        head: Sequence[cirq.Qid],
        measured: Sequence[cirq.Qid],
    ) -> None:
        numbers = {qubit: number for number, qubit in enumerate(measured)}
        self.bits = len(measured)
        self.supports = [[numbers.setdefault(q, len(numbers)) for q in own] for own in supports]
        self.head = [numbers[qubit] for qubit in head]
        self.chains: list[list[int]] = [[] for _ in numbers]
        self.earlier: list[list[int]] = []
        self.cones: list[int] = []
        for index, qubits in enumerate(self.supports):
            self.earlier.append([self.chains[q][-1] for q in qubits if self.chains[q]])
            cone = sum(1 << qubit for qubit in qubits)
            for before in self.earlier[index]:
                cone |= self.cones[before]
            self.cones.append(cone)
            for qubit in qubits:
                self.chains[qubit].append(index)
        self.futures = [sum(1 << qubit for qubit in qubits) for qubits in self.supports]
        for index in reversed(range(len(supports))):
            for before in self.earlier[index]:
                self.futures[before] |= self.futures[index]


class _TooWideError(Exception):
    """Ends a walk whose state has passed the limits."""


class _Walk:
    """One pass through the channels.

    Attributes:
        waiting: The channels still to run on each qubit that has any.
        alive: The live qubits, oldest first.
    """

    def __init__(self, graph: _Graph) -> None:
        self.waiting = dict(enumerate(map(collections.deque, graph.chains)))
        self.alive = list(graph.head)
        self._graph = graph
        self._brought_in = sum(1 << qubit for qubit in graph.head)
        self._done: set[int] = set()
        self._schedule = Schedule([], [])
        self._is_listed = graph.bits <= MAX_LISTED_BITS
        # Listed strings are worked out for each state of the head, transfer matrices for all.
        self._rows = 1 if self._is_listed else 4 ** len(graph.head)

    def follow(self, rule: Callable[["_Walk"], int]) -> Schedule | None:
        """Finishes the qubit that a rule names, again and again."""
        try:
            while self.waiting:
                self._finish(rule(self))
        except _TooWideError:
            return None
        return self._schedule

    def newcomers(self, qubit: int) -> int:
        """Counts the qubits that must still be brought in to finish one."""
        return (self._graph.cones[self.waiting[qubit][-1]] & ~self._brought_in).bit_count()

    def dependents(self, qubit: int) -> int:
        """Counts the qubits that one's remaining channels bear on."""
        return self._graph.futures[self.waiting[qubit][0]].bit_count()

    def _finish(self, qubit: int) -> None:
        stack = [self.waiting[qubit][-1]]
        while stack:
            if stack[-1] in self._done:
                stack.pop()
            elif blockers := self._blockers(stack[-1]):
                # The larger part goes first, so that only the smaller runs beside the other's end.
                stack.append(max(blockers, key=lambda index: self._graph.cones[index].bit_count()))
            else:
                self._run(stack.pop())
                self._run_free_channels()

    def _blockers(self, index: int) -> list[int]:
        return [before for before in self._graph.earlier[index] if before not in self._done]

    def _run_free_channels(self) -> None:
        """Runs whatever leaves no more qubits alive than it finds."""
        while True:
            fronts = (self.waiting[qubit][0] for qubit in self.alive)
            free = next(filter(self._is_free, fronts), None)
            if free is None:
                return
            self._run(free)

    def _is_free(self, index: int) -> bool:
        if self._blockers(index):
            return False
        qubits = self._graph.supports[index]
        entering = sum(qubit not in self.alive for qubit in qubits)
        return entering <= sum(len(self.waiting[qubit]) == 1 for qubit in qubits)

    def _run(self, index: int) -> None:
        self._done.add(index)
        bits = 0
        for qubit in self._graph.supports[index]:
            if qubit not in self.alive:
                self.alive.append(qubit)
                self._brought_in |= 1 << qubit
            self.waiting[qubit].popleft()
            if not self.waiting[qubit]:
                del self.waiting[qubit]
                self.alive.remove(qubit)
                bits += qubit < self._graph.bits
        self._rows *= 2**bits
        size = self._rows * 4 ** len(self.alive)
        if not self._is_listed:
            self._rows = min(self._rows, 4 ** len(self.alive))
        if size > 4**MAX_LIVE_QUBITS or (not self._is_listed and self._rows > MAX_BOND):
            raise _TooWideError
        self._schedule.order.append(index)
        self._schedule.sizes.append(size)


def _first_measured(walk: _Walk) -> int:
    return min(walk.waiting)


def _nearest(walk: _Walk) -> int:
    return min(walk.alive[::-1] or walk.waiting, key=walk.newcomers)


def _newest(walk: _Walk) -> int:
    return walk.alive[-1] if walk.alive else _nearest(walk)


def _shortest_branch(walk: _Walk) -> int:
    # In a tree, leaving the largest branch until last keeps only a logarithm of its qubits alive.
    return min(walk.alive, key=walk.dependents) if walk.alive else _nearest(walk)
