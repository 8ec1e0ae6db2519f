"""Searches the device graph for short chains of CZs that add one qubit to some designs.

The new qubit starts in |0⟩ and goes through Ry(a₀), CZ, Ry(a₁), CZ, … with neighbours that hold
classical bits. Each CZ mirrors its angle where the neighbour is 1, so on the control pattern x it
ends at ±Σ aₖ·sₖ(x), where sₖ is the sign of the running parity after k CZs. A chain works if the
wanted angles, over the patterns that can occur, lie in the span of its sign vectors.

The search is one beam over all the designs and all the codes for the new qubit. It ranks chains of
equal cost by what least squares leaves unexplained, and by their design's price.
"""

import math
import mmap
from collections.abc import Iterator, Sequence

import networkx as nx
import numpy as np
from numpy.typing import DTypeLike

from qbj.blackjack.encodings.rank import chain_kernels as kernels
from qbj.blackjack.encodings.rank.codes import Goal
from qbj.blackjack.encodings.rank.design import Chain, ChainStep, Design
from qbj.blackjack.encodings.rank.hardware import Prices
from qbj.compilers.placement import neighbour_table
from qbj.support.turns import out_of_turn

# Among finished designs, two qubits beside one site are worth this much, since later chains are
# then short; and each cheaper design with the same goal adds this to the price.
_CLOSENESS_WORTH = 0.5
_REPEAT_PRICE = 0.3
# The hash tables have about this many rows for each chain in the beam.
_TABLE_ROWS = 64
# The spans' vectors never take more numbers than this.
_MOST_NUMBERS = 2**27
_HASH_PRIME = 1_000_000_007


def extensions(
    options: Sequence[tuple[Design, Sequence[Goal]]],
    graph: nx.Graph,
    prices: Prices,
    width: int,
    limit: float,
) -> Iterator[Design]:
    """Yields designs with one more qubit, the most promising first, no two alike.

    Args:
        options: Designs, each with the goals that its new qubit may have.
        graph: The device's graph.
        prices: What the search minimises.
        width: How many chains of each cost to extend.
        limit: The price, its depth included, above which a design is of no use.
    """
    search = _Search(options, graph, prices, width)
    rows = search.run(limit)
    for row in search.distinct(rows).tolist():
        yield search.design(row)


class _Search:
    def __init__(
        self,
        options: Sequence[tuple[Design, Sequence[Goal]]],
        graph: nx.Graph,
        prices: Prices,
        width: int,
    ) -> None:
        self.prices = prices
        self.width = width
        self.designs = [design for design, _ in options]
        self.goals = list(dict.fromkeys(goal for _, goals in options for goal in goals))
        taken = {site for design in self.designs for site in design.layout}
        self.sites = sorted(taken.union(*(graph[site] for site in taken)))
        nearby = nx.Graph()
        nearby.add_nodes_from(self.sites)
        nearby.add_edges_from(graph.edges(sorted(taken)))
        self.neighbours = neighbour_table(nearby)
        size = max(len(goal.heights) for goal in self.goals)
        # A chain needs about one useful step for each pattern. Far beyond that, the search ends.
        self.most_cost = 10 * size + 50
        contents = self._contents()
        self.root_designs, root_goals, starts, families = self._roots(options, contents)
        self.families = families[-1] + 1
        self.tree = self._empty_tree(size)
        self._plant_spans()
        self._plant_nodes(contents, root_goals, starts, families)

    def run(self, limit: float) -> np.ndarray:
        """Returns the rows of the finished chains."""
        tree, queue = self.tree, self._empty_queue()
        with out_of_turn():
            limit = kernels.grow(tree, queue, self.width, self.most_cost, limit)
        rows = np.arange(tree.counts[0])
        rows = rows[tree.spans["left"][tree.nodes["span"][rows]] < kernels.SOLVED]
        return rows[self._totals(rows) <= limit]

    def distinct(self, rows: np.ndarray) -> np.ndarray:
        """Sorts rows by promise, and drops those with the codes and shape of an earlier one."""
        goals = self.tree.spans["goal"][self.tree.nodes["span"][rows]]
        masks = self.tree.sites["mask"][rows].astype(np.int64)
        masks[np.arange(len(rows)), self.tree.nodes["at"][rows]] = -1
        around = masks[:, self.neighbours] * (self.neighbours >= 0)
        # What each site holds and has around it tells a bent row of qubits from a straight one.
        views = _scrambled(around).sum(axis=2) * _HASH_PRIME + masks
        beside = (around != 0).sum(axis=2)
        keys = (_scrambled(views) * ((masks != 0) | (beside > 1))).sum(axis=1) + goals
        closeness = (beside * (beside - 1) // 2).sum(axis=1)
        scores = self._totals(rows) - _CLOSENESS_WORTH * closeness
        order = _ranking(scores)
        order = order[np.sort(np.unique(keys[order], return_index=True)[1])]
        # A code that is dear now often makes later qubits cheap, so each gets its share.
        by_goal = order[_ranking(goals[order])]
        places = np.arange(len(order)) - np.searchsorted(goals[by_goal], goals[by_goal])
        return rows[by_goal[_ranking(scores[by_goal] + _REPEAT_PRICE * places)]]

    def design(self, row: int) -> Design:
        tree, sites = self.tree, self.sites
        last = tree.nodes[row]
        goal = self.goals[tree.spans["goal"][last["span"]]]
        contents = dict(zip(sites, tree.sites[row].tolist(), strict=True))
        contents[sites[last["at"]]] = goal.mask, int(last["layer"]), int(last["layer"])
        steps = []
        masks, kinds = tree.sites["mask"], tree.nodes["kind"]
        while kinds.item(row) != kernels.START:
            _, row, kind, near, far, *_ = tree.nodes.item(row)
            mask = masks.item(row, near) ^ (masks.item(row, far) if far >= 0 else 0)
            steps.append(ChainStep(kind, sites[near], sites[far] if far >= 0 else -1, mask))
        before = self.designs[self.root_designs[row]]
        start = sites[tree.nodes["at"][row]]
        chain = Chain(before.layout, start, tuple(steps[::-1]), goal.before, goal.heights)
        return Design(
            price=float(last["price"]),
            coupler=before.coupler,
            layout={site: mask for site, (mask, _, _) in contents.items() if mask},
            patterns=goal.after,
            layers={site: (ready, used) for site, (mask, ready, used) in contents.items() if mask},
            chains=(*before.chains, chain),
        )

    def _totals(self, rows: np.ndarray) -> np.ndarray:
        return self.tree.nodes["price"][rows] + self.prices.layer * self.tree.nodes["depth"][rows]

    def _contents(self) -> np.ndarray:
        """What each design has on each site."""
        contents = np.zeros((len(self.designs), len(self.sites)), kernels.SITE)
        column = {site: index for index, site in enumerate(self.sites)}
        for row, design in zip(contents, self.designs, strict=True):
            for site, mask in design.layout.items():
                row[column[site]] = mask, *design.layers[site]
        return contents

    def _roots(
        self, options: Sequence[tuple[Design, Sequence[Goal]]], contents: np.ndarray
    ) -> np.ndarray:
        """Returns the design, the goal, the site and the family of each way to start a chain."""
        number = {goal: index for index, goal in enumerate(self.goals)}
        pairs = [(i, number[goal]) for i, (_, goals) in enumerate(options) for goal in goals]
        designs, goals = np.array(pairs).T
        is_taken = contents["mask"] != 0
        is_beside = (is_taken[:, self.neighbours] & (self.neighbours >= 0)).any(axis=2)
        rows, starts = np.nonzero((is_beside & ~is_taken)[designs])
        return np.array([designs[rows], goals[rows], starts, rows])

    def _empty_tree(self, size: int) -> kernels.Tree:
        rows = len(self.root_designs) + self.width * self.most_cost
        spans = min(rows, _MOST_NUMBERS // (2 * size))
        table_rows = 1 << (_TABLE_ROWS * self.width).bit_length() - 1
        return kernels.Tree(
            patterns=np.zeros((len(self.goals), size), np.int64),
            chances=np.zeros((len(self.goals), size)),
            sizes=np.array([len(goal.heights) for goal in self.goals]),
            neighbours=self.neighbours,
            nodes=_sparse((rows,), kernels.NODE),
            sites=_sparse((rows, len(self.sites)), kernels.SITE),
            spans=_sparse((spans,), kernels.SPAN),
            vectors=_sparse((spans, 2, size), float),
            recall=np.zeros(table_rows, kernels.RECALL),
            seen=np.zeros(table_rows, np.int64),
            counts=np.array([len(self.root_designs), len(self.goals)]),
            steps=np.array(self.prices.steps),
            layer_price=self.prices.layer,
            one_price=self.prices.one,
        )

    def _empty_queue(self) -> kernels.Queue:
        # Each neighbour, alone or with one of its own, has two kinds of step.
        degree = self.neighbours.shape[1]
        chains = max(len(self.root_designs), kernels.EARLY_WIDENING * self.width)
        shape = max(self.prices.steps), 2 * degree * (degree + 1) * chains
        return kernels.Queue(
            offers=_sparse(shape, kernels.OFFER),
            tickets=_sparse(shape, np.int64),
            lengths=np.zeros(shape[0], np.int64),
            room=np.empty(self.families, np.int64),
        )

    def _plant_spans(self) -> None:
        """Gives each goal the span of the constant vector, in the row of its own number."""
        tree = self.tree
        keys = np.random.default_rng(0).integers(2**62, size=len(self.goals))
        for row, goal in enumerate(self.goals):
            size, angles = len(goal.heights), np.arccos(goal.heights)
            residual = angles - angles.sum() / size
            tree.patterns[row, :size] = goal.before.bits
            tree.chances[row, :size] = goal.before.chances
            tree.vectors[row, 0, :size] = size**-0.5
            tree.vectors[row, 1, :size] = residual
            tree.spans[row] = keys[row], residual @ residual, -1, row, 1

    def _plant_nodes(
        self, contents: np.ndarray, goals: np.ndarray, starts: np.ndarray, families: np.ndarray
    ) -> None:
        designs = self.root_designs
        own = self.prices.qubit + self.prices.one * np.array([goal.ones for goal in self.goals])
        roots = self.tree.nodes[: len(designs)]
        roots["kind"] = kernels.START
        roots["family"] = families
        roots["at"] = starts
        roots["span"] = goals
        roots["price"] = np.array([design.price for design in self.designs])[designs] + own[goals]
        roots["depth"] = contents["used"].max(axis=1)[designs]
        # NumPy copies plain numbers at once, and records field by field.
        self.tree.sites.view(np.int64)[: len(roots)] = contents.view(np.int64)[designs]


def _sparse(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Zeros of which few get used. NumPy would ask for huge pages, which are slow to clear."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, mmap.mmap(-1, size, access=mmap.ACCESS_COPY))


def _ranking(scores: np.ndarray) -> np.ndarray:
    """A stable argsort that takes no notice of rounding error, and is quicker than NumPy's."""
    room = 1 << len(scores).bit_length()
    return np.sort(np.rint(scores * 1e5).astype(np.int64) * room + np.arange(len(scores))) % room


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    """A hash that leaves 0 as it is."""
    spread = numbers * _HASH_PRIME**2
    return (spread ^ (spread >> 29)) * _HASH_PRIME
