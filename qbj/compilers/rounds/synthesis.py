"""Builds a round's Hits on a device graph, one card qubit after another, by beam search."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from qbj.blackjack.endings import Ending
from qbj.compilers.rounds.chain_search import search_chains
from qbj.compilers.rounds.codes import DrawTable
from qbj.support.errors import InputError

# The widths of the two beams, which trade compile time for gates: designs for each card qubit, and
# chains of each cost within a design.
_DESIGNS_KEPT = 96
_CHAINS_KEPT = 32
_FEWEST_CHAINS_KEPT = 6
# Deals with more endings than this get narrower beams.
_FULL_EFFORT_ENDINGS = 40
# A search that finds no chain is repeated with a beam this many times wider.
_WIDENINGS = (1, 4, 16, 64)
# A chain may cost this much more than the cheapest, since it may leave a better layout.
_SLACK = 1


class ChainStep(NamedTuple):
    """One step of a chain.

    Attributes:
        kind: One of the kinds in `chain_search`.
        near: The site that the CZ is with.
        far: The site of the CNOT's control, or −1.
        mask: The bits whose parity controls the CZ.
    """

    kind: int
    near: int
    far: int
    mask: int


@dataclasses.dataclass(frozen=True, eq=False)
class Chain:
    """How one card qubit is prepared.

    Attributes:
        start: The empty site on which it starts.
        patterns: The values that the earlier bits can take together.
        angles: The angle from |0⟩ that it must reach on each pattern.
        rotations: The unitaries before the first step and after each, unless Ry gates will do.
    """

    start: int
    steps: tuple[ChainStep, ...]
    patterns: np.ndarray
    angles: np.ndarray
    rotations: np.ndarray | None = None

    def unitaries(self) -> np.ndarray:
        """Returns `rotations`, or the Ry gates that least squares finds."""
        if self.rotations is not None:
            return self.rotations
        parities = np.bitwise_xor.accumulate([0, *(step.mask for step in self.steps)])
        signs = 1.0 - 2.0 * (np.bitwise_count(self.patterns[:, None] & parities) % 2)
        halves = np.linalg.lstsq(signs, self.angles, rcond=1e-10)[0] / 2
        return np.array([[[np.cos(t), -np.sin(t)], [np.sin(t), np.cos(t)]] for t in halves])


@dataclasses.dataclass(frozen=True, eq=False)
class Design:
    """A round's card qubits so far.

    Attributes:
        cost: The steps' total cost, as the search found them.
        coupler: The sites on which the player's and the dealer's qubit start.
        layout: The mask of bits whose parity each site now holds.
        patterns: The values of all bits on each ending.
    """

    cost: int
    coupler: tuple[int, int]
    layout: dict[int, int]
    patterns: np.ndarray
    chains: tuple[Chain, ...] = ()


def synthesize(endings: Sequence[Ending], graph: nx.Graph, costs: Sequence[int]) -> list[Design]:
    """Returns finished designs, cheapest first, or none if the graph is too small.

    Args:
        endings: The endings of a deal.
        graph: A connected graph of integer sites.
        costs: The cost of each kind of step.
    """
    designs: list[Design] = []
    for place in range(len(endings[0].draws))[::-1]:
        table = DrawTable(endings, place)
        if 2 + len(table.qubits) <= len(graph):
            beam = [empty_design(graph, table.strategy)]
            for qubit in range(len(table.qubits)):
                if designs:  # Drop what already costs more than a finished design.
                    limit = min(design.cost for design in designs)
                    beam = [design for design in beam if design.cost <= limit]
                beam = beam and _add_qubit(beam, table, qubit, graph, np.array(costs))
            designs += beam
    return sorted(designs, key=lambda design: design.cost)


def qubits_needed(endings: Sequence[Ending]) -> int:
    return 2 + min(len(DrawTable(endings, place).qubits) for place in range(len(endings[0].draws)))


def empty_design(graph: nx.Graph, patterns: np.ndarray) -> Design:
    """Puts the strategy qubits on the coupler with the most room. Placement moves them later."""

    def room(site: int) -> float:
        distances = nx.single_source_shortest_path_length(graph, site, cutoff=4)
        return sum(0.5**distance for distance in distances.values())

    rooms = {site: room(site) for site in graph}
    player, dealer = max(sorted(graph.edges), key=lambda edge: rooms[edge[0]] + rooms[edge[1]])
    return Design(0, (player, dealer), {player: 0b01, dealer: 0b10}, patterns)


def _add_qubit(
    beam: list[Design], table: DrawTable, qubit: int, graph: nx.Graph, costs: np.ndarray
) -> list[Design]:
    # A chain search costs about the cube of the number of endings, so large deals get less.
    effort = min(1.0, (_FULL_EFFORT_ENDINGS / len(table.chances)) ** 2)
    keep = max(1, int(_DESIGNS_KEPT * effort))
    width = max(_FEWEST_CHAINS_KEPT, int(_CHAINS_KEPT * effort**0.5))
    for widening in _WIDENINGS:
        if longer := _best_extensions(beam, table, qubit, graph, costs, keep, width * widening):
            return longer
    raise InputError(
        "The compiler found no way to route this round on the device's graph. "
        "Use a better connected device, a smaller deck, or --encoding strategy."
    )


def _best_extensions(
    beam: list[Design],
    table: DrawTable,
    qubit: int,
    graph: nx.Graph,
    costs: np.ndarray,
    keep: int,
    width: int,
) -> list[Design]:
    best: dict[object, Design] = {}
    options: dict[bytes, list[tuple[np.ndarray, np.ndarray, np.ndarray]]] = {}
    # A chain needs about one useful step for each ending. Far beyond that, the search gives up.
    ceiling = beam[-1].cost + 10 * len(table.chances) + 50
    for design in beam:
        before = design.patterns
        if before.tobytes() not in options:
            options[before.tobytes()] = [
                (before | (bit.astype(int) << (2 + qubit)), *table.angles(before, bit))
                for bit in table.choices(qubit, before)
            ]
        for option in options[before.tobytes()]:
            for longer in _extensions(design, option, graph, costs, width, ceiling - design.cost):
                key = _signature(longer, graph)
                if key not in best or longer.cost < best[key].cost:
                    best[key] = longer
            if len(best) >= keep:
                best = dict(sorted(best.items(), key=lambda item: item[1].cost)[:keep])
                ceiling = max(kept.cost for kept in best.values()) - 1
    return sorted(best.values(), key=lambda design: design.cost)


def _extensions(
    design: Design,
    option: tuple[np.ndarray, np.ndarray, np.ndarray],
    graph: nx.Graph,
    costs: np.ndarray,
    width: int,
    max_cost: int,
) -> Iterator[Design]:
    if max_cost < 0:
        return
    new_patterns, patterns, angles = option
    sites = sorted({*design.layout, *(near for site in design.layout for near in graph[site])})
    local = {site: index for index, site in enumerate(sites)}
    adjacent = [[local[near] for near in graph[site] if near in local] for site in sites]
    degree = max(map(len, adjacent))
    neighbours = np.array([row + [-1] * (degree - len(row)) for row in adjacent])
    layout = np.array([design.layout.get(site, 0) for site in sites])
    rows, row_costs, parent, step, at, layouts = search_chains(
        patterns, angles, layout, neighbours, costs, width, max_cost, _SLACK
    )
    for row, cost in zip(rows.tolist(), row_costs.tolist(), strict=True):
        after = {
            site: mask for site, mask in zip(sites, layouts[row].tolist(), strict=True) if mask
        }
        after[sites[at[row]]] = 1 << len(design.layout)
        steps = []
        while parent[row] >= 0:
            kind, near, far = step[row].tolist()
            row = parent[row]
            mask = int(layouts[row, near] ^ (layouts[row, far] if far >= 0 else 0))
            steps.append(ChainStep(kind, sites[near], sites[far] if far >= 0 else -1, mask))
        chain = Chain(sites[at[row]], tuple(steps[::-1]), patterns, angles)
        yield Design(
            design.cost + cost, design.coupler, after, new_patterns, (*design.chains, chain)
        )


def _signature(design: Design, graph: nx.Graph) -> object:
    """Is equal for designs with the same codes and the same qubits next to each other."""
    layout = design.layout
    edges = frozenset((layout[a], layout[b]) for a in layout for b in graph[a] if b in layout)
    return design.patterns.tobytes(), edges
