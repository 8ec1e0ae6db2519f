"""Lays a circuit of CZs out on a coupling graph, by a beam search over placements and moves.

A wire gets its site only when its first CZ comes, and an ancilla gives its site back after its
last one. So the work moves across the chip to fresh cards, and few qubits have to travel.
"""

import dataclasses
import enum
from collections.abc import Collection, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np

from qbj.blackjack.gates.hit_synthesis import Pair

# What a site holds if not a wire. Only a site that nothing has used can have held an input.
_UNUSED, _CLEAN, _FINISHED = -1, -2, -3
# How many sites a new wire is tried on.
_PLACES = 8
# How many CZs a score looks ahead.
_HORIZON = 60
# Each site that wires will have to cross counts as this much of a move,
_GAP_WEIGHT = 0.7
# times this for each CZ until then.
_FADE = 0.97
# A score gets up to this many moves at random, or near copies of one routing soon fill the beam.
_JITTER = 1.25
# A prime, to spread hashes evenly over the jitter.
_JITTER_LEVELS = 1009


class Kind(enum.IntEnum):
    PLACE = 0
    """The wire `a` starts on the site `b`."""
    CZ = 1
    """The circuit's next CZ, on the sites `a` and `b`."""
    CZ_SWAP = 2
    """The same, and the two wires change places."""
    MOVE = 3
    """The wire on `a` moves to `b`, which holds |0⟩."""
    SWAP = 4


class RoutingStep(NamedTuple):
    kind: Kind
    a: int
    b: int


@dataclasses.dataclass
class _Beam:
    """Partial routings, one to a row.

    Attributes:
        sites: Where each wire is.
        held: What each site holds.
        spare: How many unused sites the inputs that are still to come can do without.
        cost: The gates so far, each weighted by its coupler's error.
        last: The last step, as an index into the trail.
    """

    sites: np.ndarray
    held: np.ndarray
    spare: np.ndarray
    cost: np.ndarray
    last: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "_Beam":
        return _Beam(*(array[rows] for array in vars(self).values()))

    def __add__(self, other: "_Beam") -> "_Beam":
        return _Beam(
            *map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __len__(self) -> int:
        return len(self.cost)

    def exchange(self, a: np.ndarray, b: np.ndarray) -> None:
        rows = np.arange(len(self))
        self.held[rows, a], self.held[rows, b] = self.held[rows, b], self.held[rows, a]
        for site in (a, b):
            wires = self.held[rows, site]
            self.sites[rows[wires >= 0], wires[wires >= 0]] = site[wires >= 0]


class Router:
    """The search for cheap steps that bring each pair of wires together in turn.

    Args:
        pairs: The wires of each CZ, numbered from 0.
        inputs: The wires that hold data. The others are ancillas, which start and end in |0⟩.
        graph: The couplers, between sites numbered from 0. It must have room for the wires. An
            edge's `error` is that of a CZ there, as a multiple of a typical one; 1 if it has none.
        move: The cost, in CZs, of a CZ with a SWAP. Beside |0⟩ that is a `MOVE`, and elsewhere a
            second CZ makes it a `SWAP`.
        width: How many partial routings to keep.
        returning: The wires that `way_back` will take home, so that moving them costs more.
    """

    def __init__(
        self,
        pairs: Sequence[Pair],
        inputs: Collection[int],
        graph: nx.Graph,
        move: int,
        width: int,
        returning: Collection[int] = (),
    ) -> None:
        self.pairs = pairs
        self.inputs = inputs
        self.move = move
        self.width = width
        # The cost of moving back what a site holds. The last three are for what is not a wire.
        self.back = np.zeros(max(map(max, pairs)) + 4)
        self.back[[*returning, _UNUSED, _FINISHED]] = move if returning else 0
        self.distance = nx.floyd_warshall_numpy(graph, range(len(graph))).astype(np.int16)
        self.error = nx.to_numpy_array(graph, range(len(graph)), weight="error")
        self.nearest = np.argsort(self.distance, axis=1, kind="stable")
        self.degree = max(degree for _, degree in graph.degree)
        self.salt = np.random.default_rng(0).integers(2**47, size=len(graph))
        self.placed: set[int] = set()
        self.wishes = np.zeros((4, 0), dtype=int)
        self.trail: list[np.ndarray] = []
        self.trail_length = 0

    def run(self) -> list[RoutingStep]:
        ends = {wire: position for position, pair in enumerate(self.pairs) for wire in pair}
        room = len(self.distance)
        beam = _Beam(
            np.zeros((1, len(ends)), dtype=np.int16),
            np.full((1, room), _UNUSED, dtype=np.int16),
            spare=np.array([room - len(self.inputs)]),
            cost=np.zeros(1),
            last=np.array([-1]),
        )
        for position, (a, b) in enumerate(self.pairs):
            for wire, partner in ((a, b), (b, a)):
                if wire not in self.placed:
                    beam = self.place(beam, wire, partner)
                    self.look_ahead(position)
                    beam = self.best(beam)
            beam = self.interact(self.gather(beam, a, b), a, b)
            for wire in (a, b):
                if ends[wire] == position:
                    left = _FINISHED if wire in self.inputs else _CLEAN
                    beam.held[np.arange(len(beam)), beam.sites[:, wire]] = left
            self.look_ahead(position + 1)
            beam = self.best(beam)
        trail = np.concatenate(self.trail)
        at = beam.last[beam.cost.argmin()]
        steps = []
        while at >= 0:
            at, kind, a, b = trail[at].tolist()
            steps.append(RoutingStep(Kind(kind), a, b))
        return steps[::-1]

    def place(self, beam: _Beam, wire: int, partner: int) -> _Beam:
        """Tries a new wire on the free sites nearest to its partner, or to the chip's middle."""
        middle = np.full(len(beam), self.distance.sum(axis=1).argmin())
        around = self.nearest[beam.sites[:, partner] if partner in self.placed else middle]
        held = np.take_along_axis(beam.held, around, axis=1)
        free = held == _UNUSED
        if wire not in self.inputs:
            free = free & (beam.spare > 0)[:, None] | (held == _CLEAN)
        rows, columns = np.nonzero(free & (free.cumsum(axis=1, dtype=np.int16) <= _PLACES))
        beam, sites = beam[rows], around[rows, columns]
        if wire not in self.inputs:
            beam.spare -= held[rows, columns] == _UNUSED
        beam.sites[:, wire], beam.held[np.arange(len(beam)), sites] = sites, wire
        self.placed.add(wire)
        return self.noted(beam, Kind.PLACE, wire, sites)

    def gather(self, beam: _Beam, a: int, b: int) -> _Beam:
        """Moves two wires towards each other, in every way, until they are neighbours."""
        while (apart := self.distance[beam.sites[:, a], beam.sites[:, b]] > 1).any():
            far = beam[apart]
            beam = self.best(beam[~apart] + self.closer(far, a, b) + self.closer(far, b, a))
        return beam

    def closer(self, beam: _Beam, wire: int, goal: int) -> _Beam:
        here, there = beam.sites[:, [wire]], beam.sites[:, [goal]]
        around = self.nearest[here[:, 0], 1 : 1 + self.degree]
        rows, columns = np.nonzero(
            (self.distance[around, here] == 1)
            & (self.distance[around, there] < self.distance[here, there])
        )
        beam, old, new = beam[rows], here[rows, 0], around[rows, columns]
        rows = np.arange(len(beam))
        claimed = (beam.held[rows, new] == _UNUSED) & (beam.spare > 0)
        beam.held[rows[claimed], new[claimed]] = _CLEAN
        beam.spare -= claimed
        is_zero = beam.held[rows, new] == _CLEAN
        beam.cost += np.where(is_zero, self.move, self.move + 1) * self.error[old, new]
        beam.cost += self.cost_back(beam, old, new)
        beam.exchange(old, new)
        return self.noted(beam, np.where(is_zero, Kind.MOVE, Kind.SWAP), old, new)

    def interact(self, beam: _Beam, a: int, b: int) -> _Beam:
        first, second = beam.sites[:, a].copy(), beam.sites[:, b].copy()
        beam.cost += self.error[first, second]
        swapped = beam[np.arange(len(beam))]
        swapped.exchange(first, second)
        swapped.cost += (self.move - 1) * self.error[first, second]
        swapped.cost += self.cost_back(swapped, first, second)
        plain = self.noted(beam, Kind.CZ, first, second)
        return plain + self.noted(swapped, Kind.CZ_SWAP, first, second)

    def cost_back(self, beam: _Beam, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        rows = np.arange(len(beam))
        return self.back[beam.held[rows, [a, b]]].max(axis=0) * self.error[a, b]

    def look_ahead(self, position: int) -> None:
        """Lists the placed wires that will soon meet, directly or through a wire still to come."""
        wishes: dict[Pair, tuple[int, float]] = {}
        anchors: dict[int, dict[int, int]] = {}
        for delay, (a, b) in enumerate(self.pairs[position : position + _HORIZON]):
            first, second = (
                {wire: 0} if wire in self.placed else anchors.setdefault(wire, {})
                for wire in (a, b)
            )
            for x, near in first.items():
                for y, far in second.items():
                    if x != y:
                        wishes.setdefault((min(x, y), max(x, y)), (near + far + 1, _FADE**delay))
            for wire, mine, theirs in ((a, first, second), (b, second, first)):
                if wire not in self.placed:
                    mine.update({x: n + 1 for x, n in theirs.items() if x not in mine})
        self.wishes = np.array([(*pair, *wish) for pair, wish in wishes.items()]).reshape(-1, 4).T

    def best(self, beam: _Beam) -> _Beam:
        """Keeps the most promising routings that differ."""
        a, b, reach = self.wishes[:3].astype(int)
        gaps = np.maximum(self.distance[beam.sites[:, a], beam.sites[:, b]] - reach, 0)
        ahead = _GAP_WEIGHT * (gaps * self.wishes[3]).sum(axis=1)
        hashes = beam.held @ self.salt
        jitter = _JITTER * (hashes % _JITTER_LEVELS) / _JITTER_LEVELS
        scores = (beam.cost + self.move * (ahead + jitter)).round(6)
        order = np.argsort(scores, kind="stable")[: 4 * self.width]
        _, firsts = np.unique(hashes[order], return_index=True)
        return beam[order[np.sort(firsts)[: self.width]]]

    def noted(
        self, beam: _Beam, kind: np.ndarray | int, a: np.ndarray | int, b: np.ndarray
    ) -> _Beam:
        """Adds one step to each routing's trail."""
        self.trail.append(
            np.stack(np.broadcast_arrays(beam.last, kind, a, b), axis=1).astype(np.int32)
        )
        beam.last = self.trail_length + np.arange(len(beam))
        self.trail_length += len(beam)
        return beam


def way_back(
    steps: Sequence[RoutingStep], inputs: Collection[int], returning: Collection[int]
) -> list[RoutingStep]:
    """Returns steps that take some inputs back to where they began, by retracing their moves."""
    # What a site holds is named after the site that it started on.
    content: dict[int, int] = {}
    origin: dict[int, int] = {}
    moves: list[tuple[int, int, set[int]]] = []

    def exchange(a: int, b: int) -> set[int]:
        content[a], content[b] = content.get(b, b), content.get(a, a)
        return {content[a], content[b]}

    for kind, a, b in steps:
        if kind == Kind.PLACE:
            origin[a] = content.get(b, b)
        elif kind != Kind.CZ:
            moves.append((a, b, exchange(a, b)))
    homes, occupied = ({origin[wire] for wire in wires} for wires in (returning, inputs))
    needed: list[set[int]] = []
    for pair in ({a, b} for a, b, moved in moves if moved & homes):
        earlier = [at for at, other in enumerate(needed) if other & pair]
        if earlier and needed[earlier[-1]] == pair:  # There and back again.
            del needed[earlier[-1]]
        else:
            needed.append(pair)
    return [
        RoutingStep(Kind.SWAP if exchange(a, b) <= occupied else Kind.MOVE, a, b)
        for a, b in map(sorted, reversed(needed))
    ]
