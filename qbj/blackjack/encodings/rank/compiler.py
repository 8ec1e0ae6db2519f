"""Compiles a deal's round for a processor, once, with γ, θ and the move left symbolic."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import cirq
import numpy as np

from qbj.blackjack.encodings.rank.design import Design
from qbj.blackjack.encodings.rank.emphasis import emphasized
from qbj.blackjack.encodings.rank.exposure import DesignCosts
from qbj.blackjack.encodings.rank.hardware import Hardware
from qbj.blackjack.encodings.rank.lowering import lower
from qbj.blackjack.encodings.rank.synthesis import Synthesis, qubits_needed
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.endings import Ending
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.opening import opening_moments
from qbj.circuits.measurements import KEY
from qbj.compilers.cache import cached_text
from qbj.compilers.placement import cheapest_copy, place
from qbj.devices.processors import Processor
from qbj.support.errors import InputError
from qbj.support.progress import track

MAX_COMPILED_ENDINGS = 400
MAX_COMPILED_QUBITS = 26

# The cheapest designs are placed on the chip, and the best of those are shortened.
_PLACED = 200
_SHORTENED = 2
_SHORTENED_WITHOUT_PHASE_ERROR = 10


class _Placed(NamedTuple):
    """A design's estimated error at its best place, and the number of each site's qubit there."""

    error: float
    design: Design
    spots: dict[int, int]


def compile_opening(processor: Processor) -> cirq.Circuit:
    """Compiles J, the move and J† alone, and measures the player's and the dealer's qubit."""
    return _compiled((), processor, lambda: Hardware(processor))[0]


def compile_endings(
    deals: Mapping[Deal, Sequence[Ending]], processor: Processor, rules: Rules
) -> dict[Deal, tuple[cirq.Circuit, list[str]]]:
    """Returns each deal's circuit, and the bit string that shows each of its endings.

    Each circuit is tuned for the strategy bits that good play reaches.
    """
    # Every deal is checked before any is compiled, so that a refusal comes at once.
    for deal, endings in deals.items():
        _require_fit(deal, endings, processor)
    hardware = functools.cache(lambda: Hardware(processor))  # Only if the cache lacks a deal.
    return {
        deal: _compiled(tuple(emphasized(rules, deal, deals[deal])), processor, hardware)
        for deal in track(deals, "Compiling")
    }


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


def _compiled(
    endings: tuple[Ending, ...], processor: Processor, hardware: Callable[[], Hardware]
) -> tuple[cirq.Circuit, list[str]]:
    """Returns the circuit for some endings, or for none, and the bit string of each ending."""

    def build() -> str:
        circuit, strings = _build(endings, hardware()) if endings else _opening(processor)
        # The key covers the processor and the checksum the text, so once is enough.
        processor.validate(circuit)
        return cirq.to_json({"circuit": circuit, "strings": strings}, indent=None)

    stored = cirq.read_json(json_text=cached_text(repr((endings, processor.fingerprint)), build))
    return stored["circuit"], stored["strings"]


def _opening(processor: Processor) -> tuple[cirq.Circuit, list[str]]:
    qubits = list(processor.graph)
    pair = [qubits[site] for site in Hardware(processor).roomiest_coupler]
    present = cirq.Circuit.from_moments(*opening_moments(pair[0], pair[1], processor))
    moved = place([present], dict.fromkeys(pair, 0.5), processor)
    player, dealer = (moved[qubit] for qubit in pair)
    measurement = cirq.Moment(cirq.measure(player, dealer, key=KEY))
    return cirq.Circuit.from_moments(*opening_moments(player, dealer, processor), measurement), []


def _build(endings: Sequence[Ending], hardware: Hardware) -> tuple[cirq.Circuit, list[str]]:
    synthesis = Synthesis(endings, hardware)
    costs = DesignCosts(hardware)

    def placed(design: Design) -> _Placed:
        error, spots = cheapest_copy(costs.pattern(design), hardware.neighbours)
        return _Placed(error, design, spots)

    def shortened(design: Design) -> Design:
        chains = tuple(map(synthesis.refitter.shortened, design.chains))
        return dataclasses.replace(design, chains=chains)

    count = _SHORTENED if hardware.has_phase_error else _SHORTENED_WITHOUT_PHASE_ERROR
    by_error = operator.attrgetter("error")
    finalists = sorted(map(placed, synthesis.designs()[:_PLACED]), key=by_error)[:count]
    finalists += [placed(shortened(finalist.design)) for finalist in finalists]
    _, design, spots = min(finalists, key=by_error)
    qubits = {site: hardware.qubits[spot] for site, spot in spots.items()}
    # The strategy qubits hold the masks 1 and 2, so they are measured first.
    sites = sorted(design.layout, key=design.layout.__getitem__)
    circuit = lower(design, qubits, hardware.processor)
    circuit.append(cirq.Moment(cirq.measure([qubits[site] for site in sites], key=KEY)))
    bits = np.array([design.patterns.read(design.layout[site]) for site in sites], dtype=int).T
    return circuit, ["".join(map(str, row)) for row in bits]
