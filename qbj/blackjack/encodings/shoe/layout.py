"""Finds a place on the chip for every register, and for the copies that control them.

A qubit has four neighbours at most, so each strategy qubit starts a *spine* of copies, and each of
its owner's registers is a line that hangs from the spine. A chip too thin for that gets all of
them in one long row.
"""

import dataclasses
import itertools
import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import cirq
import networkx as nx

from qbj.blackjack.encodings.shoe.register import Register
from qbj.blackjack.gates.opening import OPENING_CZS
from qbj.devices.native import native_count
from qbj.devices.processors import Processor

Line: TypeAlias = tuple[cirq.Qid, ...]

# Most spines are dropped at once, by a bound on their cost. These take about two seconds.
_SPINES_TRIED = 30_000
# How many lines one spine may try before it is given up.
_PATIENCE = 200
# Each further card is needed about this much less often than the one before.
_FALL_OFF = 0.35
# A wrong strategy bit moves a payoff about this much further than a wrong card does.
_STRATEGY_WEIGHT = 4.0
# Readout error can be corrected, so it counts for less than a gate's.
_READOUT_WEIGHT = 0.5
# A register's qubits are out of |0⟩ for about this many moments of one- and two-qubit gates.
_BUSY_ONE_QUBIT, _BUSY_TWO_QUBIT = 10, 5
# A coherent error shifts a card's odds in proportion to its angle, the root of its infidelity.
_ANGLE_WEIGHT = 0.3


class Draw(NamedTuple):
    """A register whose first qubit is next to `control`."""

    control: cirq.Qid
    line: Line


@dataclasses.dataclass(frozen=True)
class Branch:
    """One owner's qubits.

    Attributes:
        strategy: The strategy qubit.
        copies: A route for each copy, from the qubit that holds the bit to the one that gets it.
        draws: The registers, in the order that the owner takes them.
    """

    strategy: cirq.Qid
    copies: tuple[Line, ...]
    draws: tuple[Draw, ...]


class Layout(NamedTuple):
    player: Branch
    dealer: Branch
    hole: Line


def fewest_qubits(width: int, draws: Sequence[int]) -> int:
    """The qubits that a layout takes on a square grid, with `draws` registers for each owner."""
    return sum(_shortest_spine(count, 4) + width * count for count in draws) + width


def find_layout(
    register: Register, hole: Register, draws: Sequence[int], processor: Processor
) -> Layout | None:
    """Returns the layout with the least estimated error that a seeded search finds, if any."""
    if register.width * (sum(draws) + 1) + len(draws) > len(processor.graph):
        return None
    return _Search(register, hole, draws, processor).run() or _row(
        register.width, draws, processor.graph
    )


def _shortest_spine(draws: int, degree: int) -> int:
    # Each qubit of a spine has `degree` − 2 neighbours to spare, and the last has one more.
    return max(math.ceil((draws - 1) / max(degree - 2, 1)), 1)


class _Candidate(NamedTuple):
    """A line of sites, which `mask` holds as bits."""

    cost: float
    mask: int
    sites: tuple[int, ...]


class _Slot(NamedTuple):
    """A register to place: how much its error counts, and where it may lie, best first."""

    weight: float
    candidates: list[_Candidate]


class _Search:
    """Draws pairs of spines at random, and hangs the best lines from each."""

    def __init__(
        self, register: Register, hole: Register, draws: Sequence[int], processor: Processor
    ) -> None:
        self._draws = draws
        self._random = random.Random(0)
        self._qubits = sorted(processor.graph)
        self._graph = nx.relabel_nodes(processor.graph, {q: n for n, q in enumerate(self._qubits)})
        self._near = {site: sorted(self._graph[site]) for site in self._graph}
        self._degree = max(map(len, self._near.values()))
        self._cz_error = {}
        for a, b in self._graph.to_directed().edges:
            pair = [self._qubits[a], self._qubits[b]]
            coupler = processor.coupler(*pair)
            error = coupler.pauli + _ANGLE_WEIGHT * math.sqrt(max(coupler.coherent, 0.0))
            error += sum(processor.qubits[qubit].gate for qubit in pair)
            self._cz_error[a, b] = native_count(coupler.gate, swap=False) * error
        times = processor.times
        busy_ns = _BUSY_ONE_QUBIT * times.one_qubit_ns + _BUSY_TWO_QUBIT * times.two_qubit_ns
        self._qubit_error = [
            _READOUT_WEIGHT * (errors.zero_readout + errors.one_readout) / 2
            + busy_ns * (errors.decay_per_ns + errors.dephasing_per_ns) / 2
            for errors in map(processor.qubits.__getitem__, self._qubits)
        ]
        self._lines = {site: self._candidates([site], register, 2) for site in self._graph}
        self._holes = self._candidates(list(self._graph), hole, 1)
        self._patience = 0

    def run(self) -> Layout | None:
        best, least = None, math.inf
        pairs = list(self._cz_error)
        for _ in range(_SPINES_TRIED):
            spines = self._spines(self._random.choice(pairs))
            ports = spines and self._ports(spines)
            if not (spines and ports):
                continue
            fixed = self._control_cost(spines, ports)
            slots = self._slots(spines, ports)
            if not all(slot.candidates for slot in slots):
                continue
            if fixed + sum(slot.weight * slot.candidates[0].cost for slot in slots) >= least:
                continue
            if lines := self._fill(slots, _mask(itertools.chain(*spines))):
                cost = fixed + sum(s.weight * c.cost for s, c in zip(slots, lines, strict=True))
                if cost < least:
                    best, least = self._layout(spines, ports, lines), cost
        return best

    def _candidates(self, starts: list[int], register: Register, passes: int) -> list[_Candidate]:
        """Lists the lines from some sites for a register that runs V `passes` times."""
        lines: list[tuple[int, ...]] = [(start,) for start in starts]
        for _ in range(register.width - 1):
            lines = [(*old, new) for old in lines for new in self._near[old[-1]] if new not in old]

        def cost(line: tuple[int, ...]) -> float:
            gates = sum(self._cz_error[line[link], line[link + 1]] for link in register.links)
            return passes * gates + sum(self._qubit_error[site] for site in line)

        return sorted(_Candidate(cost(line), _mask(line), line) for line in lines)

    def _spines(self, pair: tuple[int, int]) -> list[list[int]] | None:
        spines = [[site] for site in pair]
        taken = set(pair)
        for spine, count in zip(spines, self._draws, strict=True):
            length = _shortest_spine(count, self._degree) + self._random.choice((0, 0, 1, 2))
            while len(spine) < min(length, count):
                if not (free := [site for site in self._near[spine[-1]] if site not in taken]):
                    return None
                spine.append(self._random.choice(free))
                taken.add(spine[-1])
        return spines

    def _ports(self, spines: list[list[int]]) -> list[list[tuple[int, int]]] | None:
        """Picks each register's control and first site, from the strategy qubit outwards."""
        taken = set(itertools.chain(*spines))
        ports = []
        for spine, count in zip(spines, self._draws, strict=True):
            free = {site: at for at in spine[::-1] for site in self._near[at] if site not in taken}
            if len(free) < count:
                return None
            chosen = self._random.sample(list(free), count)
            chosen.sort(key=lambda site: spine.index(free[site]))
            del spine[spine.index(free[chosen[-1]]) + 1 :]
            taken.update(chosen)
            ports.append([(free[site], site) for site in chosen])
        return ports

    def _control_cost(self, spines: list[list[int]], ports: list[list[tuple[int, int]]]) -> float:
        pair = spines[0][0], spines[1][0]
        cost = OPENING_CZS * self._cz_error[pair] + sum(self._qubit_error[s] for s in pair)
        cost *= _STRATEGY_WEIGHT
        for spine, own in zip(spines, ports, strict=True):
            # A gate on a control can spoil every register from there on.
            first_served = [sum(spine.index(at) < n for at, _ in own) for n in range(len(spine))]
            for edge in [*itertools.pairwise(spine), *own]:
                weight = _STRATEGY_WEIGHT / 2 * _FALL_OFF ** first_served[spine.index(edge[0])]
                cost += weight * self._cz_error[edge]
        return cost

    def _slots(self, spines: list[list[int]], ports: list[list[tuple[int, int]]]) -> list[_Slot]:
        firsts = [site for own in ports for _, site in own]
        weights = [_FALL_OFF**place for own in ports for place in range(len(own))]
        blocked = _mask(itertools.chain(firsts, *spines))
        return [
            _Slot(weight, [c for c in self._lines[site] if c.mask & blocked == 1 << site])
            for weight, site in zip(weights, firsts, strict=True)
        ] + [_Slot(1.0, self._holes)]

    def _fill(self, slots: list[_Slot], taken: int) -> list[_Candidate] | None:
        """Gives each slot a line by backtracking: the weightiest choose first, the hole last."""
        order = [*sorted(range(len(slots) - 1), key=lambda n: -slots[n].weight), len(slots) - 1]
        self._patience = _PATIENCE
        found = self._extend([slots[n].candidates for n in order], taken)
        return found and [found[order.index(n)] for n in range(len(slots))]

    def _extend(self, choices: list[list[_Candidate]], taken: int) -> list[_Candidate] | None:
        for line in choices[0]:
            if line.mask & taken:
                continue
            if len(choices) == 1:
                return [line]
            self._patience -= 1
            if self._patience < 0:
                break
            later = [[c for c in own if not c.mask & line.mask] for own in choices[1:-1]]
            if all(later) and (rest := self._extend([*later, choices[-1]], taken | line.mask)):
                return [line, *rest]
        return None

    def _layout(
        self, spines: list[list[int]], ports: list[list[tuple[int, int]]], lines: list[_Candidate]
    ) -> Layout:
        placed = (tuple(self._qubits[site] for site in line.sites) for line in lines)
        player, dealer = (
            Branch(
                self._qubits[spine[0]],
                tuple(itertools.pairwise(self._qubits[site] for site in spine)),
                tuple(Draw(self._qubits[at], next(placed)) for at, _ in own),
            )
            for spine, own in zip(spines, ports, strict=True)
        )
        return Layout(player, dealer, next(placed))


def _mask(sites: Iterator[int] | Sequence[int]) -> int:
    return sum(1 << site for site in sites)


def _row(width: int, draws: Sequence[int], graph: nx.Graph) -> Layout | None:
    """Lays both branches and the hole card end to end. A copy crosses a register still empty."""
    player, dealer = ((width + 1) * count for count in draws)
    row = _long_path(graph, player + dealer + width)
    if row is None:
        return None

    def branch(qubits: Line) -> Branch:
        starts = range(0, len(qubits), width + 1)
        return Branch(
            qubits[0],
            tuple(qubits[start : start + width + 2] for start in starts[:-1]),
            tuple(Draw(qubits[start], qubits[start + 1 :][:width]) for start in starts),
        )

    return Layout(branch(row[:player][::-1]), branch(row[player:][:dealer]), row[-width:])


def _long_path(graph: nx.Graph, length: int) -> Line | None:
    """Walks from each qubit in turn, always to the neighbour with the fewest ways on but some."""
    for start in sorted(graph):
        path = {start: None}
        while len(path) < length:
            free = [qubit for qubit in sorted(graph[next(reversed(path))]) if qubit not in path]
            if not free:
                break
            path[min(free, key=lambda q: len(graph[q].keys() - path) or math.inf)] = None
        else:
            return tuple(path)
    return None
