"""Lists the parts of a chip on which some compiled circuits could run as well."""

import itertools
from collections.abc import Iterable

import cirq
import networkx as nx

from qbj.support.errors import InputError

MAX_REGIONS = 2_000
# A region is found once for each way of lying in it, and the search must end soon either way.
_MAX_COPIES = 20 * MAX_REGIONS
_MAX_QUBITS = 8


def regions_like(circuits: Iterable[cirq.Circuit], chip: nx.Graph) -> list[frozenset[cirq.Qid]]:
    """Returns each set of qubits that holds a copy of the couplers which the circuits use."""
    pattern = nx.Graph()
    for circuit in circuits:
        pattern.add_nodes_from(circuit.all_qubits())
        pairs = (op for op in circuit.all_operations() if not cirq.is_measurement(op))
        pattern.add_edges_from(op.qubits for op in pairs if len(op.qubits) == 2)
    if len(pattern) > _MAX_QUBITS or not nx.is_connected(pattern):
        raise InputError(
            f"A map needs a game on at most {_MAX_QUBITS} qubits, all joined by its gates."
        )
    # The search runs on plain integers, which hash faster than qubits.
    matcher = nx.isomorphism.GraphMatcher(*map(nx.convert_node_labels_to_integers, (chip, pattern)))
    copies = list(itertools.islice(matcher.subgraph_monomorphisms_iter(), _MAX_COPIES))
    found = set(map(frozenset, copies))
    if len(found) > MAX_REGIONS or len(copies) == _MAX_COPIES:
        raise InputError(
            f"The game fits the chip in too many ways; a map takes at most {MAX_REGIONS:,} places. "
            "Map a game with fewer qubits."
        )
    qubits = list(chip)
    return sorted((frozenset(qubits[site] for site in region) for region in found), key=sorted)
