"""Finds a place on the chip for every register, and for the copies that control them.

On most chips a qubit has few neighbours, so each strategy qubit starts a *spine* of copies, and
each of its owner's registers is a line that hangs from the spine. A chip too thin for that gets all
of them in one long row, and one whose qubits have many neighbours needs one copy at most.
"""

import dataclasses
import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import cirq
import networkx as nx
import numpy as np

from qbj.blackjack.encodings.shoe.register import Register
from qbj.blackjack.gates.opening import OPENING_CZS
from qbj.compilers import layouts
from qbj.compilers.placement import cheapest_copy, coupler_table, neighbour_table
from qbj.devices.native import native_count
from qbj.devices.processors import Processor

Line: TypeAlias = tuple[cirq.Qid, ...]

# Most spines are dropped at once, by a bound on their cost. These take about two seconds.
_SPINES_TRIED = 30_000
# A spine has at most this many qubits for each of its registers.
_LONGEST_SPINE = 4
# How many lines one spine may try before it is given up.
_PATIENCE = 200
# Past this many lines from one qubit they cannot be listed, and are plenty to choose among.
_MOST_LINES = 1_000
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
# Costs are compared to this many digits, so that every computer breaks a tie alike.
_DIGITS = 12


class PlacedDraw(NamedTuple):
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
    draws: tuple[PlacedDraw, ...]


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
    graph = processor.graph
    walks = dict.fromkeys(graph, 1)
    for _ in range(register.width - 1):
        walks = {qubit: sum(walks[near] for near in graph[qubit]) for qubit in graph}
    if max(walks.values()) > _MOST_LINES:
        found = _stars(register, hole, draws, processor)
    else:
        found = _Search(register, hole, draws, processor).run()
    return found or _row(register.width, draws, graph)


def _cz_error(processor: Processor, a: cirq.Qid, b: cirq.Qid) -> float:
    coupler = processor.coupler(a, b)
    error = coupler.pauli + _ANGLE_WEIGHT * math.sqrt(max(coupler.coherent, 0.0))
    error += processor.qubits[a].gate + processor.qubits[b].gate
    return native_count(coupler.gate, swap=False) * error


def _qubit_error(processor: Processor, qubit: cirq.Qid) -> float:
    times, errors = processor.times, processor.qubits[qubit]
    busy_ns = _BUSY_ONE_QUBIT * times.one_qubit_ns + _BUSY_TWO_QUBIT * times.two_qubit_ns
    return (
        _READOUT_WEIGHT * (errors.zero_readout + errors.one_readout) / 2
        + busy_ns * (errors.decay_per_ns + errors.dephasing_per_ns) / 2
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


def _cost(fixed: float, slots: Sequence[_Slot], lines: Sequence[_Candidate]) -> float:
    total = fixed + sum(slot.weight * line.cost for slot, line in zip(slots, lines, strict=True))
    return round(total, _DIGITS)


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
        self._cz_error = {
            (a, b): _cz_error(processor, self._qubits[a], self._qubits[b])
            for a, b in self._graph.to_directed().edges
        }
        self._qubit_error = [_qubit_error(processor, qubit) for qubit in self._qubits]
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
            if _cost(fixed, slots, [slot.candidates[0] for slot in slots]) >= least:
                continue
            lines = self._fill(slots, _mask(itertools.chain(*spines)))
            if lines and (cost := _cost(fixed, slots, lines)) < least:
                best, least = self._layout(spines, ports, lines), cost
        return best

    def _candidates(self, starts: list[int], register: Register, passes: int) -> list[_Candidate]:
        """Lists the lines from some sites for a register that runs V `passes` times."""
        lines: list[tuple[int, ...]] = [(start,) for start in starts]
        for _ in range(register.width - 1):
            lines = [(*old, new) for old in lines for new in self._near[old[-1]] if new not in old]

        def cost(line: tuple[int, ...]) -> float:
            gates = sum(self._cz_error[line[link], line[link + 1]] for link in register.links)
            return round(passes * gates + sum(self._qubit_error[site] for site in line), _DIGITS)

        return sorted(_Candidate(cost(line), _mask(line), line) for line in lines)

    def _spines(self, pair: tuple[int, int]) -> list[list[int]] | None:
        spines = [[site] for site in pair]
        taken = set(pair)
        for spine, count in zip(spines, self._draws, strict=True):
            spare = self._random.choice((0, 0, 1, 2))
            while self._is_short(spine, count, spare, taken):
                if not (free := [site for site in self._near[spine[-1]] if site not in taken]):
                    return None
                spine.append(self._random.choice(free))
                taken.add(spine[-1])
        return spines

    def _is_short(self, spine: list[int], count: int, spare: int, taken: set[int]) -> bool:
        if self._degree > 3:
            return len(spine) < min(_shortest_spine(count, self._degree) + spare, count)
        # On heavy-hex only every other qubit has a neighbour to spare, and fewer beside a fault.
        ports = {site for at in spine for site in self._near[at]} - taken
        return len(ports) < count + spare and len(spine) < _LONGEST_SPINE * count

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
                tuple(PlacedDraw(self._qubits[at], next(placed)) for at, _ in own),
            )
            for spine, own in zip(spines, ports, strict=True)
        )
        return Layout(player, dealer, next(placed))


def _mask(sites: Iterator[int] | Sequence[int]) -> int:
    return sum(1 << site for site in sites)


def _stars(
    register: Register, hole: Register, draws: Sequence[int], processor: Processor
) -> Layout | None:
    """Hangs an owner's first register from the strategy qubit, and the rest from one copy."""
    qubits, neighbours = list(processor.graph), neighbour_table(processor.graph)
    qubit_costs = np.array([_qubit_error(processor, qubit) for qubit in qubits])
    (cz_costs,) = coupler_table(processor, lambda a, b: [_cz_error(processor, a, b)])
    pattern = nx.Graph()

    def add_line(control: int | None, weight: float, links: Sequence[int]) -> range:
        line = range(len(pattern), len(pattern) + register.width)
        pattern.add_nodes_from(line, costs=weight * qubit_costs)
        for link, pair in enumerate(itertools.pairwise(line)):
            pattern.add_edge(*pair, uses=weight * links.count(link))
        if control is not None:
            pattern.add_edge(control, line[0], uses=weight * _STRATEGY_WEIGHT / 2)
        return line

    pattern.add_nodes_from((0, 1), costs=_STRATEGY_WEIGHT * qubit_costs)
    pattern.add_edge(0, 1, uses=_STRATEGY_WEIGHT * OPENING_CZS)
    # A copy spares the strategy qubit some gates. With no room for it, that serves them all.
    has_room = len(qubits) >= register.width * (sum(draws) + 1) + 2 * len(draws)
    controls = [[owner] * count for owner, count in enumerate(draws)]
    for owner, own in enumerate(controls):
        if has_room and len(own) > 2:
            own[1:] = [len(pattern)] * len(own[1:])
            pattern.add_node(own[1], costs=_FALL_OFF * qubit_costs)
            pattern.add_edge(owner, own[1], uses=_FALL_OFF * _STRATEGY_WEIGHT)
    lines = [
        [add_line(at, _FALL_OFF**place, 2 * register.links) for place, at in enumerate(own)]
        for own in controls
    ]
    last = add_line(None, 1.0, hole.links)
    for _, _, edge in pattern.edges(data=True):
        edge["costs"] = edge["uses"] * cz_costs
    if not (spots := cheapest_copy(pattern, neighbours)[1]):
        return None

    def placed(nodes: Iterable[int]) -> Line:
        return tuple(qubits[spots[node]] for node in nodes)

    player, dealer = (
        Branch(
            qubits[spots[owner]],
            tuple(placed([owner, copy]) for copy in set(own) - {owner}),
            tuple(map(PlacedDraw, placed(own), map(placed, lines[owner]))),
        )
        for owner, own in enumerate(controls)
    )
    return Layout(player, dealer, placed(last))


def _row(width: int, draws: Sequence[int], graph: nx.Graph) -> Layout | None:
    """Lays both branches and the hole card end to end. A copy crosses a register still empty."""
    player, dealer = ((width + 1) * count for count in draws)
    line = nx.path_graph(cirq.LineQubit.range(player + dealer + width))
    places = layouts.find_layout(line, graph) if len(line) <= len(graph) else None
    if places is None:
        return None
    row = tuple(places[qubit] for qubit in line)

    def branch(qubits: Line) -> Branch:
        starts = range(0, len(qubits), width + 1)
        return Branch(
            qubits[0],
            tuple(qubits[start : start + width + 2] for start in starts[:-1]),
            tuple(PlacedDraw(qubits[start], qubits[start + 1 :][:width]) for start in starts),
        )

    return Layout(branch(row[:player][::-1]), branch(row[player:][:dealer]), row[-width:])
