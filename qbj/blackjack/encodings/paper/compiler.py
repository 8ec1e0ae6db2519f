"""Compiles one Hit of the paper for a processor: synthesis, routing, native gates, schedule."""

import functools
import json
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cirq
import networkx as nx

from qbj.blackjack.encodings.paper.routing import Kind, Router, RoutingStep, way_back
from qbj.blackjack.gates.hit_synthesis import OneQubitGate, Pair, cz_pairs, synthesize_hit
from qbj.blackjack.gates.paper_hit import Hit
from qbj.compilers.cache import cached_text
from qbj.compilers.scheduling import moments_in_order
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor
from qbj.support.errors import InputError

# The search keeps as many routings as this much work allows, for each CZ and site.
_EFFORT = 64_000_000
_WIDEST = 4_000
# This share of a gate's cost follows its coupler. The rest is for the time that any gate takes.
_CALIBRATION_SHARE = 0.5


def compile_hit_on(
    hit: Hit, processor: Processor
) -> tuple[cirq.Circuit, list[cirq.Qid], list[cirq.Qid]]:
    """Returns a Hit in native gates, and where each of its qubits is before and after."""
    gates, steps = _routing(hit, processor, ())
    circuit, before, after = _written(gates, steps, processor)
    inputs = range(hit.num_qubits())
    return circuit, [before[wire] for wire in inputs], [after[wire] for wire in inputs]


class ReturningHit(NamedTuple):
    """A Hit in native gates that puts all but the control register back, as a loop needs.

    Attributes:
        optional: The circuit.
        sure: The same routing for a Hit that always draws. Its strategy qubit must hold |0⟩.
        homes: Where each of the gate's qubits is before.
        control: Where the control register is after.
        scratch: The qubits that hold the control register or an ancilla, before and after.
    """

    optional: cirq.FrozenCircuit
    sure: cirq.FrozenCircuit
    homes: list[cirq.Qid]
    control: list[cirq.Qid]
    scratch: list[cirq.Qid]

    @property
    def qubits(self) -> frozenset[cirq.Qid]:
        return self.optional.all_qubits()


def compile_returning_hit(hit: Hit, processor: Processor) -> ReturningHit:
    wires = range(hit.num_qubits())
    control = wires[-1 - hit.control_size : -1]
    returning = [wire for wire in wires if wire not in control]
    gates, steps = _routing(hit, processor, returning)
    steps += way_back(steps, wires, returning)
    optional, before, after = _written(gates, steps, processor)
    sure, _, _ = _written(gates, steps, processor, always=wires[-1])
    scratch = sorted(optional.all_qubits() - {before[wire] for wire in returning})
    places = [before[wire] for wire in wires], [after[wire] for wire in control]
    return ReturningHit(optional.freeze(), sure.freeze(), *places, scratch)


def too_small(hit: Hit, processor: Processor, needed: int, what: str) -> InputError:
    side = int(needed**0.5) + 3
    return InputError(
        f"The device {processor.name!r} is too small: {what} over {hit.cards} cards needs "
        f"{needed} qubits, {hit.ancillas} of them ancillas, and it has {len(processor.graph)} "
        "connected ones. Use a larger device, such as "
        f"{'willow_pink' if needed <= 100 else f'grid:{side}x{side}'}, or a smaller deck."
    )


def _routing(
    hit: Hit, processor: Processor, returning: Sequence[int]
) -> tuple[list[OneQubitGate | Pair], list[RoutingStep]]:
    if (needed := hit.num_qubits() + hit.ancillas) > len(processor.graph):
        raise too_small(hit, processor, needed, "a Hit")
    gates = synthesize_hit(hit)
    pairs = cz_pairs(gates)
    search = functools.partial(_search, pairs, hit.num_qubits(), returning, processor)
    stored = json.loads(cached_text(repr((pairs, returning, processor.fingerprint)), search))
    return gates, [RoutingStep(Kind(kind), a, b) for kind, a, b in stored]


def _search(
    pairs: Sequence[Pair], inputs: int, returning: Sequence[int], processor: Processor
) -> str:
    graph = nx.convert_node_labels_to_integers(processor.graph)
    errors = [_cz_error(processor, a, b) for a, b in processor.graph.edges]
    typical = statistics.median(errors)
    number = {qubit: index for index, qubit in enumerate(processor.graph)}
    for (a, b), error in zip(processor.graph.edges, errors, strict=True):
        relative = error / typical if typical else 1.0
        weight = 1 + _CALIBRATION_SHARE * (relative - 1)
        graph.edges[number[a], number[b]]["error"] = round(weight, 3)
    width = max(1, min(_WIDEST, _EFFORT // (len(pairs) * len(graph))))
    # A CZ with a SWAP takes two native CZs, but only as many √iSWAPs as a CZ alone.
    move = 2 if processor.uses_cz else 1
    return json.dumps(Router(pairs, range(inputs), graph, move, width, returning).run())


def _cz_error(processor: Processor, a: cirq.Qid, b: cirq.Qid) -> float:
    """The calibrated error of a coupler's gate, and of a one-qubit gate on each of its ends."""
    return processor.coupler(a, b).pauli + processor.qubits[a].gate + processor.qubits[b].gate


def _written(
    gates: Sequence[OneQubitGate | Pair],
    steps: Sequence[RoutingStep],
    processor: Processor,
    always: int | None = None,
) -> tuple[cirq.Circuit, dict[int, cirq.Qid], dict[int, cirq.Qid]]:
    """Follows a routing. Returns the native circuit, and each wire's first and last qubit.

    The wire `always`, which is only a control, holds |0⟩ but is taken to hold |1⟩.
    """
    writer, qubits = NativeWriter(processor), list(processor.graph)
    # Each qubit's content is named after the qubit that it started on.
    content = {qubit: qubit for qubit in qubits}
    place = dict(content)
    origin: dict[int, cirq.Qid] = {}
    # A wire's one-qubit gates follow its latest CZ at once, or wait for the wire to be placed.
    following: dict[tuple[int, int], list[OneQubitGate]] = defaultdict(list)
    pairs: list[Pair] = []
    latest: dict[int, int] = defaultdict(lambda: -1)
    for gate in gates:
        if isinstance(gate, OneQubitGate):
            following[gate.wire, latest[gate.wire]].append(gate)
        else:
            latest.update(dict.fromkeys(gate, len(pairs)))
            pairs.append(gate)

    def write_following(wire: int, after: int) -> None:
        for _, matrix in following[wire, after] if wire != always else ():
            writer.one_qubit(place[origin[wire]], matrix)

    done = 0
    for kind, first, second in steps:
        if kind == Kind.PLACE:
            origin[first] = content[qubits[second]]
            write_following(first, -1)
            continue
        a, b = qubits[first], qubits[second]
        # A swap comes with a CZ. That does nothing beside |0⟩; elsewhere a second one undoes it.
        if kind == Kind.SWAP:
            writer.cz(a, b)
        pair = pairs[done] if kind in (Kind.CZ, Kind.CZ_SWAP) else ()
        if always is not None and always in pair:
            writer.one_qubit(place[origin[sum(pair) - always]], cirq.unitary(cirq.Z))
        if always not in pair or kind != Kind.CZ:
            writer.cz(a, b, swap=kind != Kind.CZ)
        if kind != Kind.CZ:
            content[a], content[b] = content[b], content[a]
            place[content[a]], place[content[b]] = a, b
        for wire in pair:
            write_following(wire, done)
        done += bool(pair)
    circuit = cirq.Circuit.from_moments(*moments_in_order(writer.finish()))
    processor.validate(circuit)
    return circuit, origin, {wire: place[start] for wire, start in origin.items()}
