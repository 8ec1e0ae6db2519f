"""Looks for a copy of a circuit's interaction graph among a chip's couplers."""

import random

import cirq
import networkx as nx

# The problem is NP-complete, so the search gives up. Many short attempts do better than a long
# one, which never gets back to a bad early choice.
_ATTEMPTS = 40
_TRIES_PER_ATTEMPT = 2_000
# Enough to find a line through nearly all of a 105-qubit chip, in under a second.
_LINE_MOVES = 200_000


def find_layout(interactions: nx.Graph, chip: nx.Graph) -> dict[cirq.Qid, cirq.Qid] | None:
    """Returns places that put every interaction on a coupler, or None if none are found."""
    most = _highest_degree(interactions)
    if most > _highest_degree(chip) or (
        nx.is_bipartite(chip) and not nx.is_bipartite(interactions)
    ):
        return None
    # The searches run on plain integers, which hash faster than qubits.
    places = list(chip)
    numbered = nx.convert_node_labels_to_integers(chip)
    neighbours = [list(numbered[site]) for site in numbered]
    ends_first = sorted(interactions, key=interactions.degree)
    rng = random.Random(0)

    if most <= 2 and nx.is_forest(interactions):
        order = _depth_first(interactions, ends_first)
        if line := _find_line(len(order), neighbours, rng):
            return {qubit: places[site] for qubit, site in zip(order, line, strict=True)}
    order = _depth_first(interactions, ends_first[::-1])
    position = {qubit: index for index, qubit in enumerate(order)}
    links = [[position[other] for other in interactions[qubit]] for qubit in order]
    for _ in range(_ATTEMPTS):
        if sites := _backtrack(links, neighbours, rng):
            return {qubit: places[site] for qubit, site in zip(order, sites, strict=True)}
    return None


def _highest_degree(graph: nx.Graph) -> int:
    return max(degree for _, degree in graph.degree)


def _depth_first(graph: nx.Graph, roots: list[cirq.Qid]) -> list[cirq.Qid]:
    order: dict[cirq.Qid, None] = {}
    for root in roots:
        if root not in order:
            order.update(dict.fromkeys(nx.dfs_preorder_nodes(graph, root)))
    return list(order)


def _find_line(length: int, neighbours: list[list[int]], rng: random.Random) -> list[int] | None:
    """Grows a path at random. Where an end meets the path, the loop is opened at its other side."""
    line = [0, neighbours[0][0]][:length]
    for _ in range(_LINE_MOVES):
        if len(line) == length:
            return line if line[0] < line[-1] else line[::-1]
        if rng.random() < 0.5:
            line.reverse()
        site = rng.choice(neighbours[line[-1]])
        if site not in line:
            line.append(site)
        elif len(neighbours[line[-1]]) == 1:
            # A dead end cannot be opened, so the path gives it up.
            line.pop()
        else:
            cut = line.index(site) + 1
            line[cut:] = reversed(line[cut:])
    return None


def _backtrack(
    links: list[list[int]], neighbours: list[list[int]], rng: random.Random
) -> list[int] | None:
    """Gives each qubit in turn a free site next to those of its earlier `links`."""
    taken: list[int] = []

    def options() -> list[int]:
        partners = links[len(taken)]
        anchors = [taken[other] for other in partners if other < len(taken)]
        sites = [
            site
            for site in (neighbours[anchors[0]] if anchors else range(len(neighbours)))
            if site not in taken
            and len(neighbours[site]) >= len(partners)
            and all(anchor in neighbours[site] for anchor in anchors)
        ]
        rng.shuffle(sites)
        return sites

    untried = [options()]
    for _ in range(_TRIES_PER_ATTEMPT):
        if untried[-1]:
            taken.append(untried[-1].pop())
            if len(taken) == len(links):
                return taken
            untried.append(options())
        elif taken:
            untried.pop()
            taken.pop()
        else:
            break
    return None
