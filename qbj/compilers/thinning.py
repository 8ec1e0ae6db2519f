"""Picks a lattice of good qubits out of a chip whose qubits have too many neighbours to search."""

import dataclasses
import itertools

import networkx as nx
import numpy as np

from qbj.compilers.placement import cheapest_copy, coupler_table, neighbour_table
from qbj.devices.processors import Processor

# With more neighbours a search slows down, and finds hardly a shorter circuit than with six.
_MOST_NEIGHBOURS = 9
# A qubit meets about this many two-qubit gates on each of its couplers.
_USES = 2.0
_TRIANGLES, _SQUARES = ((0, 1), (1, 0), (1, 1)), ((0, 1), (1, 0))


def thinned(processor: Processor, size: int) -> Processor:
    """Returns up to `size` qubits of a densely coupled processor, the best in the middle.

    Any other processor is returned as it is, and so is one that holds no lattice.
    """
    graph = processor.graph
    if max(degree for _, degree in graph.degree) <= _MOST_NEIGHBOURS:
        return processor
    qubits = list(graph)
    own = map(processor.qubits.__getitem__, qubits)
    qubit_costs = np.array([(each.zero_readout + each.one_readout) / 2 + each.gate for each in own])
    (coupler_costs,) = coupler_table(processor, lambda a, b: [processor.coupler(a, b).pauli])
    for steps in (_TRIANGLES, _SQUARES):
        lattice = _patch(steps, min(size, len(graph)))
        # Most circuits are small, and lie in the middle.
        weights = {site: 1 / (1 + place) for place, site in enumerate(lattice)}
        for site, node in lattice.nodes(data=True):
            node["costs"] = weights[site] * qubit_costs
        for a, b, edge in lattice.edges(data=True):
            edge["uses"] = _USES * min(weights[a], weights[b])
            edge["costs"] = edge["uses"] * coupler_costs
        if spots := cheapest_copy(lattice, neighbour_table(graph))[1]:
            kept = {frozenset(qubits[spots[site]] for site in edge) for edge in lattice.edges}
            couplers = {p: each for p, each in processor.couplers.items() if frozenset(p) in kept}
            return dataclasses.replace(processor, couplers=couplers)
    return processor


def _patch(steps: tuple[tuple[int, int], ...], size: int) -> nx.Graph:
    """Returns the sites of a lattice that are nearest its middle, in that order."""
    shear = (1, 1) in steps

    def distance(site: tuple[int, ...]) -> int:
        return site[0] ** 2 + site[1] ** 2 - shear * site[0] * site[1]

    patch = nx.Graph()
    patch.add_nodes_from(
        sorted(itertools.product(range(-size, size), repeat=2), key=distance)[:size]
    )
    edges = [((x, y), (x + dx, y + dy)) for x, y in patch for dx, dy in steps]
    patch.add_edges_from(edge for edge in edges if edge[1] in patch)
    return patch
