"""Compiles a deal's round for a processor, once, with γ, θ and the move left symbolic."""

import concurrent.futures
import functools
import os
from collections.abc import Mapping, Sequence

import cirq
import networkx as nx
import numpy as np

from qbj.blackjack.deals import Deal
from qbj.blackjack.endings import Ending
from qbj.compilers.cache import cached_text
from qbj.compilers.costs import chain_costs
from qbj.compilers.placement import place
from qbj.compilers.rounds.lowering import lower
from qbj.compilers.rounds.shortening import shorten
from qbj.compilers.rounds.synthesis import Design, empty_design, qubits_needed, synthesize
from qbj.devices.native import is_two_qubit_gate
from qbj.devices.processors import Processor
from qbj.gates.measurement import KEY
from qbj.support.errors import InputError
from qbj.support.progress import track

MAX_COMPILED_ENDINGS = 400
MAX_COMPILED_QUBITS = 26

_FINALISTS = 8


def count_two_qubit_gates(circuit: cirq.AbstractCircuit) -> int:
    return sum(is_two_qubit_gate(op) for op in circuit.all_operations())


def compile_opening(processor: Processor) -> cirq.Circuit:
    """Compiles J, the move and J† alone, and measures the player's and the dealer's qubit."""
    return _compiled((), processor)[0]


def compile_endings(
    deals: Mapping[Deal, Sequence[Ending]], processor: Processor
) -> dict[Deal, tuple[cirq.Circuit, list[str]]]:
    """Returns each deal's circuit, and the bit string that shows each of its endings."""
    # Every deal is checked before any is compiled, so that a refusal comes at once.
    for deal, endings in deals.items():
        _require_fit(deal, endings, processor)
    # The search kernel releases the interpreter lock, so threads share the cores.
    pool = concurrent.futures.ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        futures = {deal: pool.submit(_compiled, tuple(deals[deal]), processor) for deal in deals}
        return {deal: futures[deal].result() for deal in track(deals, "Compiling")}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _require_fit(deal: Deal, endings: Sequence[Ending], processor: Processor) -> None:
    if len(endings) > MAX_COMPILED_ENDINGS:
        raise InputError(
            f'The shoe is too large to compile with the rank encoding: "{deal}" can end in '
            f"{len(endings):,} ways, and the limit is {MAX_COMPILED_ENDINGS}. "
            "Use --encoding strategy, which plays any shoe."
        )
    needed, room = qubits_needed(endings), len(processor.graph)
    if needed > min(room, MAX_COMPILED_QUBITS):
        raise InputError(
            f'The circuit for "{deal}" is too large: it needs {needed} qubits, {processor.name} '
            f"has {room} connected ones, and the compiler takes at most {MAX_COMPILED_QUBITS}. "
            "Use a larger device, a smaller deck, or --encoding strategy."
        )


def _compiled(endings: tuple[Ending, ...], processor: Processor) -> tuple[cirq.Circuit, list[str]]:
    """Returns the circuit for some endings, or for none, and the bit string of each ending."""
    build = functools.partial(_build, endings, processor)
    stored = cirq.read_json(json_text=cached_text(repr((endings, processor.fingerprint)), build))
    processor.validate(stored["circuit"])
    return stored["circuit"], stored["strings"]


def _build(endings: Sequence[Ending], processor: Processor) -> str:
    graph = nx.convert_node_labels_to_integers(processor.graph)
    if endings:
        designs = synthesize(endings, graph, chain_costs(processor))
        designs = shorten(designs[:_FINALISTS], graph)
        chances = np.array([float(ending.chance) for ending in endings]) / 4
    else:
        designs, chances = [empty_design(graph, np.arange(4))], np.full(4, 0.25)

    placed = [_placed(design, chances, processor) for design in designs]
    _, design, qubits = min(placed, key=lambda entry: entry[0])
    # The strategy qubits hold the masks 1 and 2, so they are measured first.
    sites = sorted(design.layout, key=design.layout.__getitem__)
    circuit = lower(design, qubits, processor)
    circuit.append(cirq.Moment(cirq.measure([qubits[site] for site in sites], key=KEY)))
    bits = np.array([_values(design, site) for site in sites]).T
    return cirq.to_json({"circuit": circuit, "strings": ["".join(map(str, row)) for row in bits]})


def _placed(
    design: Design, chances: np.ndarray, processor: Processor
) -> tuple[float, Design, dict[int, cirq.Qid]]:
    """Returns a design's estimated error at its best place on the chip, and that place."""
    present = dict(enumerate(processor.graph))
    ones = {present[site]: float(chances @ _values(design, site)) for site in design.layout}
    error, moved = place(lower(design, present, processor), ones, processor)
    return error, design, {site: moved[present[site]] for site in design.layout}


def _values(design: Design, site: int) -> np.ndarray:
    """What a site reads on each ending."""
    return np.bitwise_count(design.patterns & design.layout[site]) % 2
