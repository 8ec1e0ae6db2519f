"""Compiles one Hit of the paper for a processor: synthesis, routing, native gates, schedule."""

import functools
import json
from collections import defaultdict
from collections.abc import Sequence

import cirq
import networkx as nx

from qbj.compilers.cache import cached_text
from qbj.compilers.hit.routing import Costs, Kind, Step, route
from qbj.devices.processors import Processor
from qbj.gates.hit_synthesis import Pair, Turn, ancillas_needed, cz_pairs, synthesize_hit
from qbj.gates.paper_hit import Hit
from qbj.support.errors import InputError

# On Sycamore and √iSWAP a CZ takes two gates, and so does a CZ with a SWAP. They count in pairs.
_CZ_COSTS = Costs(cz_swap=1, move=2, swap=3)
_ISWAP_COSTS = Costs(cz_swap=0, move=1, swap=2)
# The search keeps as many routings as this much work allows, for each CZ and site.
_EFFORT = 64_000_000
_WIDEST = 4_000
# How many layers a gate may run ahead of the one written before it.
_LEAD = 4


def compile_hit_on(
    hit: Hit, processor: Processor
) -> tuple[cirq.Circuit, list[cirq.Qid], list[cirq.Qid]]:
    """Returns a Hit in native gates, and where each of its qubits is before and after."""
    needed, room = hit.num_qubits() + ancillas_needed(hit), len(processor.graph)
    if needed > room:
        raise InputError(
            f"The device {processor.name!r} is too small: a Hit over {hit.cards} cards needs "
            f"{needed} qubits, {ancillas_needed(hit)} of them ancillas, and it has {room} "
            f"connected ones. Use a larger device, such as {_large_enough(needed)}, "
            "or a smaller deck."
        )
    gates, qubits = synthesize_hit(hit), list(processor.graph)
    pairs = cz_pairs(gates)
    search = functools.partial(_search, pairs, hit.num_qubits(), processor)
    stored = json.loads(cached_text(repr((pairs, processor.fingerprint)), search))
    steps = [Step(Kind(kind), a, b) for kind, a, b in stored]
    operations, before, after = _written(gates, steps, qubits, processor)
    circuit = cirq.Circuit.from_moments(*_scheduled(operations))
    processor.validate(circuit)
    inputs = range(hit.num_qubits())
    return circuit, [before[wire] for wire in inputs], [after[wire] for wire in inputs]


def _large_enough(qubits: int) -> str:
    side = int(qubits**0.5) + 3
    return "willow_pink" if qubits <= 100 else f"grid:{side}x{side}"


def _search(pairs: Sequence[Pair], inputs: int, processor: Processor) -> str:
    graph = nx.convert_node_labels_to_integers(processor.graph)
    width = max(1, min(_WIDEST, _EFFORT // (len(pairs) * len(graph))))
    return json.dumps(
        route(pairs, range(inputs), graph, _CZ_COSTS if processor.uses_cz else _ISWAP_COSTS, width)
    )


def _written(
    gates: Sequence[Turn | Pair],
    steps: Sequence[Step],
    qubits: Sequence[cirq.Qid],
    processor: Processor,
) -> tuple[list[cirq.Operation], dict[int, cirq.Qid], dict[int, cirq.Qid]]:
    """Follows a routing. Returns the native operations, and each wire's first and last qubit."""
    writer = processor.writer()
    # Each qubit's content is named after the qubit that it started on.
    content, place = dict(zip(qubits, qubits, strict=True)), dict(zip(qubits, qubits, strict=True))
    origin: dict[int, cirq.Qid] = {}
    # A wire's turns follow its latest CZ at once, or wait for the wire to be placed.
    turns: dict[tuple[int, int], list[Turn]] = defaultdict(list)
    pairs: list[Pair] = []
    latest: dict[int, int] = defaultdict(lambda: -1)
    for gate in gates:
        if isinstance(gate, Turn):
            turns[gate.wire, latest[gate.wire]].append(gate)
        else:
            latest.update(dict.fromkeys(gate, len(pairs)))
            pairs.append(gate)

    def turn(wire: int, after: int) -> None:
        for _, matrix in turns[wire, after]:
            writer.turn(place[origin[wire]], matrix)

    coming = enumerate(pairs)
    for kind, first, second in steps:
        if kind == Kind.PLACE:
            origin[first] = content[qubits[second]]
            turn(first, -1)
            continue
        a, b = qubits[first], qubits[second]
        # A swap comes with a CZ. That does nothing beside |0⟩; elsewhere a second one undoes it.
        if kind == Kind.SWAP:
            writer.cz(a, b)
        writer.cz(a, b, swap=kind != Kind.CZ)
        if kind != Kind.CZ:
            content[a], content[b] = content[b], content[a]
            place[content[a]], place[content[b]] = a, b
        if kind in (Kind.CZ, Kind.CZ_SWAP):
            number, pair = next(coming)
            for wire in pair:
                turn(wire, number)
    return writer.finish(), origin, {wire: place[start] for wire, start in origin.items()}


def _scheduled(operations: Sequence[cirq.Operation]) -> list[cirq.Moment]:
    """Alternates moments of one-qubit and two-qubit gates, and keeps close to the given order.

    Between its CZs a qubit is in superposition. Starting every card as early as possible, or
    finishing it as late, would have them all so at once, and the state would not be sparse.
    """
    layers: dict[int, list[cirq.Operation]] = defaultdict(list)
    free: dict[cirq.Qid, int] = {}
    waiting: dict[cirq.Qid, cirq.Operation] = {}
    front = 0
    for op in operations:
        if len(op.qubits) == 2:
            layer = max(front - _LEAD, *(free.get(qubit, 0) for qubit in op.qubits))
            layers[2 * layer] += [waiting.pop(qubit) for qubit in op.qubits if qubit in waiting]
            layers[2 * layer + 1].append(op)
            free.update(dict.fromkeys(op.qubits, layer + 1))
            front = max(front, layer)
        elif op.qubits[0] in free:
            layers[2 * free[op.qubits[0]]].append(op)
        else:
            waiting[op.qubits[0]] = op
    return [cirq.Moment(layers[number]) for number in sorted(layers) if layers[number]]
