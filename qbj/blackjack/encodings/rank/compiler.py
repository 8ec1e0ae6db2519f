"""Compiles a deal's round for a processor, once, with γ, θ and the move left symbolic."""

import dataclasses
import functools
import itertools
import operator
import threading
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import NamedTuple

import cirq
import numba
import numpy as np

from qbj.blackjack.encodings.rank.design import Design
from qbj.blackjack.encodings.rank.echoes import echo_shares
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
from qbj.simulators.backend import one_blas_thread
from qbj.support.errors import InputError
from qbj.support.progress import track
from qbj.support.turns import in_turn

MAX_COMPILED_ENDINGS = 400
MAX_COMPILED_QUBITS = 26

# The cheapest designs are placed on the chip, and the best of those are shortened.
_PLACED = 30
_SHORTENED_WITH_SYCAMORE = 2
_SHORTENED_WITHOUT_PHASE_ERROR = 10
# More threads would only wait for the interpreter.
_MOST_THREADS = 4


class _Placed(NamedTuple):
    """A design's estimated error at its best place, and the number of each site's qubit there."""

    error: float
    design: Design
    spots: dict[int, int]


def compile_opening(processor: Processor) -> cirq.Circuit:
    """Compiles J, the move and J† alone, and measures the player's and the dealer's qubit."""
    return _cached((), processor, lambda: _as_json(*_opening(processor), processor))[0]


def compile_endings(
    deals: Mapping[Deal, Sequence[Ending]], processor: Processor, rules: Rules
) -> dict[Deal, tuple[cirq.Circuit, list[str]]]:
    """Returns each deal's circuit, and the bit string that shows each of its endings.

    Each circuit is tuned for the strategy bits that good play reaches.
    """
    # Every deal is checked before any is compiled, so that a refusal comes at once.
    for deal, endings in deals.items():
        _require_fit(deal, endings, processor)
    tuned = {deal: tuple(emphasized(rules, deal, endings)) for deal, endings in deals.items()}
    started: dict[Deal, AsyncResult[str]] = {}
    turn = threading.Lock()

    def build(deal: Deal, hardware: Hardware) -> str:
        with in_turn(turn):
            return _as_json(*_build(tuned[deal], hardware), processor)

    def built(deal: Deal) -> str:
        if not started:  # The cache lacks this deal, and so most likely the later ones.
            hardware = Hardware(processor)
            for later in itertools.dropwhile(lambda other: other != deal, deals):
                started[later] = pool.apply_async(build, (later, hardware))
        return started[deal].get()

    # Importing Braket's simulator can leave this at 0.
    cores = max(numba.config.NUMBA_NUM_THREADS, 1)  # type: ignore[attr-defined]
    # Unlike an executor's, these threads are not waited for after a Ctrl-C.
    with one_blas_thread(), ThreadPool(min(cores, _MOST_THREADS)) as pool:
        return {
            deal: _cached(tuned[deal], processor, functools.partial(built, deal))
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


def _cached(
    endings: tuple[Ending, ...], processor: Processor, build: Callable[[], str]
) -> tuple[cirq.Circuit, list[str]]:
    """Returns the circuit for some endings, or for none, and the bit string of each ending."""
    stored = cirq.read_json(json_text=cached_text(repr((endings, processor.fingerprint)), build))
    return stored["circuit"], stored["strings"]


def _as_json(circuit: cirq.Circuit, strings: list[str], processor: Processor) -> str:
    # The key covers the processor and the checksum the text, so once is enough.
    processor.validate(circuit)
    return cirq.to_json({"circuit": circuit, "strings": strings}, indent=None)


def _opening(processor: Processor) -> tuple[cirq.Circuit, list[str]]:
    hardware = Hardware(processor)
    pair = [hardware.qubits[site] for site in hardware.roomiest_coupler]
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

    count = _SHORTENED_WITHOUT_PHASE_ERROR
    if hardware.has_phase_error:
        # A shortened chain has complex amplitudes, on which that error is of first order.
        count = _SHORTENED_WITH_SYCAMORE if hardware.uses_sycamore else 0
    by_error = operator.attrgetter("error")
    finalists = sorted(map(placed, synthesis.designs()[:_PLACED]), key=by_error)
    finalists += [placed(shortened(finalist.design)) for finalist in finalists[:count]]
    _, design, spots = min(finalists, key=by_error)
    qubits = {site: hardware.qubits[spot] for site, spot in spots.items()}
    # The strategy qubits hold the masks 1 and 2, so they are measured first.
    sites = sorted(design.layout, key=design.layout.__getitem__)
    measured = [qubits[site] for site in sites]
    bits = np.array([design.patterns.read(design.layout[site]) for site in sites], dtype=int).T
    strings = ["".join(map(str, row)) for row in bits]
    lowered = functools.partial(lower, design, qubits, hardware.processor)
    circuit = lowered(echo_shares(design, lowered, measured, strings, hardware.processor))
    return circuit + cirq.Circuit(cirq.measure(measured, key=KEY)), strings
