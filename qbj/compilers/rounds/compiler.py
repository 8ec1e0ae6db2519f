"""Compiles a deal's round for a processor, once, with γ, θ and the move left symbolic."""

import concurrent.futures
import dataclasses
import functools
import os
from collections.abc import Sequence
from typing import Any

import cirq
import networkx as nx
import numpy as np

from qbj.blackjack.deals import Deal
from qbj.blackjack.endings import Ending, endings
from qbj.blackjack.rules import Rules
from qbj.compilers.cache import cached_text
from qbj.compilers.placement import place
from qbj.compilers.rounds.lowering import lower
from qbj.compilers.rounds.shortening import shorten
from qbj.compilers.rounds.synthesis import Design, empty_design, qubits_needed, synthesize
from qbj.devices.native import is_two_qubit_gate
from qbj.devices.processors import Processor
from qbj.encodings.base import Round, check_encoding, rank_readout, strategy_readout
from qbj.encodings.readout import TableReadout
from qbj.gates.ewl import move_parameters
from qbj.gates.measurement import KEY
from qbj.support.errors import InputError
from qbj.support.progress import track

MAX_COMPILED_ENDINGS = 400
MAX_COMPILED_QUBITS = 26

_FINALISTS = 8
# Native gates for each kind of step in `chain_search`. Sycamore and √iSWAP need two for a CZ and
# no more for a CZ with a SWAP, so their costs are counted in pairs.
_CZ_COSTS = (1, 2, 2, 3)
_ISWAP_COSTS = (1, 1, 2, 3)


@dataclasses.dataclass(frozen=True)
class CompiledRound(Round):
    """A round in a device's native gates, on its qubits.

    Attributes:
        circuit: The circuit, in the symbols `gamma` and `theta`, with one final measurement.
        readout: Its own readout; compiling recodes, moves and drops card qubits.
        device: The device's name.
    """

    readout: TableReadout
    device: str

    @property
    def two_qubit_gates(self) -> int:
        """The number of two-qubit gates."""
        return count_two_qubit_gates(self.circuit)

    @property
    def depth(self) -> int:
        """The number of moments, the measurement included."""
        return len(self.circuit)

    def to_dict(self) -> dict[str, Any]:
        """Returns the document that `qbj compile --json` prints."""
        sizes = {"two_qubit_gates": self.two_qubit_gates, "depth": self.depth}
        return super().to_dict() | {"device": self.device} | sizes | self.readout.to_dict()


def count_two_qubit_gates(circuit: cirq.AbstractCircuit) -> int:
    return sum(is_two_qubit_gate(op) for op in circuit.all_operations())


def with_move(compiled: CompiledRound, move: np.ndarray) -> CompiledRound:
    """Fills in the move, which stays one `PhasedXZ` even if it is the identity."""
    values = {name: float(value) for name, value in move_parameters(move).items()}
    return dataclasses.replace(compiled, circuit=cirq.resolve_parameters(compiled.circuit, values))


def compile_deals(
    rules: Rules, deals: Sequence[Deal], encoding: str, processor: Processor
) -> list[CompiledRound]:
    """Compiles each deal with its move symbolic. Deals of `strategy` share one circuit."""
    encoding = check_encoding(rules, encoding)
    if encoding == "paper":
        raise InputError(
            "A whole round of the paper encoding cannot run on a device: its draws are repeated "
            "under classical control, which Google's engine lacks. Use --encoding rank or "
            "strategy, or compile one Hit with `qbj compile --hit --encoding paper`."
        )
    if encoding == "strategy":
        circuit, _ = _compiled((), processor)
        return [CompiledRound(circuit, strategy_readout(rules, d), processor.name) for d in deals]

    # Every deal is checked before any is compiled, so that a refusal comes at once.
    courses = [_fitting_endings(rules, deal, processor) for deal in deals]
    # The search kernel releases the interpreter lock, so threads share the cores.
    pool = concurrent.futures.ThreadPoolExecutor(min(4, os.cpu_count() or 1))
    try:
        futures = [pool.submit(_compiled, tuple(course), processor) for course in courses]
        results = [future.result() for future in track(futures, "Compiling")]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return [
        CompiledRound(circuit, rank_readout(rules, deal, course, strings), processor.name)
        for deal, course, (circuit, strings) in zip(deals, courses, results, strict=True)
    ]


def _fitting_endings(rules: Rules, deal: Deal, processor: Processor) -> list[Ending]:
    courses = endings(rules, deal)
    if len(courses) > MAX_COMPILED_ENDINGS:
        raise InputError(
            f'The shoe is too large to compile with the rank encoding: "{deal}" can end in '
            f"{len(courses):,} ways, and the limit is {MAX_COMPILED_ENDINGS}. "
            "Use --encoding strategy, which plays any shoe."
        )
    needed, room = qubits_needed(courses), len(processor.graph)
    if needed > min(room, MAX_COMPILED_QUBITS):
        raise InputError(
            f'The circuit for "{deal}" is too large: it needs {needed} qubits, {processor.name} '
            f"has {room} connected ones, and the compiler takes at most {MAX_COMPILED_QUBITS}. "
            "Use a larger device, a smaller deck, or --encoding strategy."
        )
    return courses


def _compiled(courses: tuple[Ending, ...], processor: Processor) -> tuple[cirq.Circuit, list[str]]:
    """Returns the circuit for some endings, or for none, and the bit string of each ending."""
    build = functools.partial(_build, courses, processor)
    stored = cirq.read_json(json_text=cached_text(repr((courses, processor.fingerprint)), build))
    processor.validate(stored["circuit"])
    return stored["circuit"], stored["strings"]


def _build(courses: Sequence[Ending], processor: Processor) -> str:
    graph = nx.convert_node_labels_to_integers(processor.graph)
    if courses:
        designs = synthesize(courses, graph, _CZ_COSTS if processor.uses_cz else _ISWAP_COSTS)
        designs = shorten(designs[:_FINALISTS], graph)
        chances = np.array([float(course.chance) for course in courses]) / 4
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
