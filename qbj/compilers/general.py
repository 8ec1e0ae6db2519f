"""Compiles any family of small circuits for a processor, on one shared set of qubits."""

import functools
import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import cirq
import networkx as nx

from qbj.circuits.dynamic import conditions_of, is_block, walk, with_body
from qbj.circuits.measurements import is_dynamic, with_one_measurement
from qbj.compilers.decomposition import elementary_operations
from qbj.compilers.dynamic import elementary_steps, looped, route, split_ending, steps_of
from qbj.compilers.layouts import find_layout
from qbj.compilers.placement import place
from qbj.compilers.scheduling import late_moments
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor
from qbj.support.errors import InputError, shown

# Far more than survives any processor's noise, and few enough to be refused within seconds.
MAX_OPERATIONS = 20_000


class _Program(NamedTuple):
    """Steps as in `qbj.compilers.dynamic`, and the measurements that follow them all."""

    steps: list[cirq.Operation]
    ending: list[cirq.Operation]

    @property
    def qubits(self) -> set[cirq.Qid]:
        return {qubit for op in (*self.steps, *self.ending) for qubit in op.qubits}

    @property
    def pairs(self) -> list[cirq.Operation]:
        return [op for op in _gates(self.steps) if len(op.qubits) == 2]

    def moved(self, places: Mapping[cirq.Qid, cirq.Qid]) -> "_Program":
        def move(op: cirq.Operation) -> cirq.Operation:
            if is_block(op):
                return looped(op, map(move, steps_of(op)))
            return op.transform_qubits(places.__getitem__)

        return _Program(list(map(move, self.steps)), list(map(move, self.ending)))


def compile_circuits(
    circuits: Sequence[cirq.AbstractCircuit],
    processor: Processor,
    *,
    places: Mapping[cirq.Qid, cirq.Qid] | None = None,
    shared_start: bool = False,
) -> list[cirq.Circuit]:
    """Compiles circuits to calibrated native gates, with one placement for them all.

    Symbols stay symbols. Neighbouring one-qubit gates merge, but never across a symbolic gate or a
    two-qubit gate, so what a player does alone stays on that player's qubit. SWAPs are added only
    if no copy of the circuits' interaction graph is found on the chip.

    Args:
        circuits: Circuits on the same qubits. They may be dynamic.
        processor: The processor.
        places: The processor's qubit on which each qubit starts. By default, those with the least
            estimated error.
        shared_start: Whether the gates with which all the circuits begin get the same moments in
            each, ahead of every other gate.

    Returns:
        Each circuit, scheduled late and validated. It gives the same bits in the same order, and
        unless it is dynamic, by one measurement at its end.

    Raises:
        InputError: If a circuit is not of that form, or has over `MAX_OPERATIONS` elementary
            operations; if the processor is too small; or if `places` does not fit it.
    """
    programs = [
        _kept_program(circuit) if isinstance(circuit, cirq.FrozenCircuit) else _program(circuit)
        for circuit in circuits
    ]
    if not programs:
        return []
    qubits = sorted(set().union(*(program.qubits for program in programs)))
    if len(qubits) > len(processor.graph):
        raise InputError(
            f"The device {processor.name!r} is too small: the circuit needs {len(qubits)} qubits, "
            f"and it has {len(processor.graph)} connected ones. Use a larger device."
        )
    if places is None:
        start = _first_places(programs, qubits, processor.graph)
    else:
        start = _checked_places(places, qubits, processor)
    programs = [_routed(program, start, processor.graph) for program in programs]
    if places is None:
        best = _best_places(programs, processor)
        programs = [program.moved(best) for program in programs]
    natives = [_native(program.steps, processor) for program in programs]
    shared = _shared_length(natives) if shared_start else 0
    return [
        _finished(late_moments(gates[:shared]) + late_moments(gates[shared:]), program, processor)
        for gates, program in zip(natives, programs, strict=True)
    ]


def _program(circuit: cirq.AbstractCircuit) -> _Program:
    if not isinstance(circuit, cirq.AbstractCircuit):
        raise InputError(f"{shown(circuit)} is not a cirq.Circuit.")
    circuit = with_one_measurement(circuit)
    if is_dynamic(circuit):
        steps = elementary_steps(circuit.all_operations())
    else:
        *gates, last = sorted(circuit.all_operations(), key=cirq.is_measurement)
        steps = itertools.chain(elementary_operations(gates), [last])
    operations = list(itertools.islice(steps, MAX_OPERATIONS + 2))
    if sum(1 for _ in walk(operations)) > MAX_OPERATIONS + 1:
        raise InputError(
            f"The circuit is too large to compile: it has over {MAX_OPERATIONS:,} one-qubit gates "
            "and CZs once it is decomposed."
        )
    return _Program(*split_ending(operations))


def _gates(steps: Iterable[cirq.Operation]) -> list[cirq.Operation]:
    """Lists the gates among some steps, without their controls, and a loop's once."""
    bare = (op.without_classical_controls() for op in walk(steps) if not is_block(op))
    return [op for op in bare if not isinstance(op.gate, cirq.MeasurementGate)]


# A map of the chip compiles the same few frozen circuits for each place.
_kept_program = functools.lru_cache(maxsize=16)(_program)


def _first_places(
    programs: Sequence[_Program], qubits: Sequence[cirq.Qid], chip: nx.Graph
) -> dict[cirq.Qid, cirq.Qid]:
    """Returns places that need no SWAP if there are any, else a start for the router."""
    pairs = [op for program in programs for op in program.pairs]
    interactions = nx.Graph()
    interactions.add_nodes_from(qubits)
    interactions.add_edges_from(op.qubits for op in pairs)
    if layout := find_layout(interactions, chip):
        return layout
    outline = cirq.Circuit(cirq.I.on_each(qubits), pairs)
    return cirq.LineInitialMapper(chip).initial_mapping(outline)


def _checked_places(
    places: Mapping[cirq.Qid, cirq.Qid], qubits: Sequence[cirq.Qid], processor: Processor
) -> dict[cirq.Qid, cirq.Qid]:
    for qubit in qubits:
        if qubit not in places:
            raise InputError(f"places has no place for the qubit {qubit}.")
        if places[qubit] not in processor.graph:
            raise InputError(
                f"places puts {qubit} on {shown(places[qubit])}, which is not one of the "
                f"connected qubits of {processor.name}."
            )
    if len({places[qubit] for qubit in qubits}) < len(qubits):
        raise InputError("places puts two qubits in one place.")
    return {qubit: places[qubit] for qubit in qubits}


def _routed(program: _Program, start: Mapping[cirq.Qid, cirq.Qid], chip: nx.Graph) -> _Program:
    """Puts a program on the chip, with SWAPs if some CZ is not on a coupler."""
    placed = program.moved(start)
    if all(chip.has_edge(*op.qubits) for op in placed.pairs):
        return placed
    places = {qubit: qubit for qubit in _connected_region(start.values(), chip)}
    steps = list(route(placed.steps, places, chip))
    return _Program(steps, [op.transform_qubits(places) for op in placed.ending])


def _connected_region(qubits: Collection[cirq.Qid], chip: nx.Graph) -> list[cirq.Qid]:
    """Adds the qubits that join `qubits` up, since the router uses only those that it is given."""
    region = set(qubits)
    while len(parts := sorted(map(sorted, nx.connected_components(chip.subgraph(region))))) > 1:
        region.update(nx.shortest_path(chip, parts[0][0], parts[1][0]))
    return sorted(region)


def _best_places(programs: Sequence[_Program], processor: Processor) -> dict[cirq.Qid, cirq.Qid]:
    used = set().union(*(program.qubits for program in programs))
    operations = (op for program in programs for op in walk(program.steps + program.ending))
    measured = {
        q for op in operations if isinstance(op.gate, cirq.MeasurementGate) for q in op.qubits
    }
    # Nothing is known of the results, so each bit counts as a fair coin.
    ones = {qubit: 0.5 if qubit in measured else None for qubit in sorted(used)}
    natives = (_gates(_native(program.steps, processor)) for program in programs)
    circuits = [cirq.Circuit(late_moments(gates)) for gates in natives]
    return place(circuits, ones, processor)


def _native(
    steps: Iterable[cirq.Operation], processor: Processor, measured: bool = True
) -> list[cirq.Operation]:
    """Returns routed steps in native gates. If `measured` next, their last phases are dropped."""
    writer = NativeWriter(processor, carries_phases=False)
    for conditions, group in itertools.groupby(steps, conditions_of):
        if conditions:
            for op in _native((op.without_classical_controls() for op in group), processor, False):
                writer.keep(op.with_classical_controls(*conditions))
            continue
        for op in group:
            if is_block(op):
                body = late_moments(_native(steps_of(op), processor, False))
                writer.keep(with_body(op, cirq.FrozenCircuit.from_moments(*body)))
            elif op.gate in (cirq.CZ, cirq.SWAP):
                a, b = op.qubits
                writer.cz(a, b)
                if op.gate == cirq.SWAP:
                    writer.cz(a, b, swap=True)  # Its CZ undoes the first.
            elif (matrix := cirq.unitary(op, None)) is None:
                writer.keep(op)
            else:
                writer.one_qubit(op.qubits[0], matrix)
    return writer.finish(measured)


def _shared_length(natives: Sequence[list[cirq.Operation]]) -> int:
    """Counts the fixed gates that begin every circuit, up to the last two-qubit gate of those."""
    length = 0
    for count, (op, *others) in enumerate(zip(*natives, strict=False), 1):
        if cirq.is_parameterized(op) or any(other != op for other in others):
            break
        length = count if len(op.qubits) == 2 else length
    return length


def _finished(moments: list[cirq.Moment], program: _Program, processor: Processor) -> cirq.Circuit:
    circuit = cirq.Circuit.from_moments(*moments, *filter(None, [program.ending]))
    try:
        processor.validate(circuit)
    except ValueError as error:
        raise InputError(f"{processor.name} cannot run the circuit: {error}") from error
    return circuit
