"""From a layout to a scheduled circuit in a processor's native gates."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import cirq

from qbj.blackjack.encodings.shoe.frames import draw_steps
from qbj.blackjack.encodings.shoe.layout import Branch, Layout, Line, PlacedDraw
from qbj.blackjack.encodings.shoe.register import Register
from qbj.blackjack.gates.opening import opening_moments
from qbj.circuits.measurements import KEY
from qbj.compilers.scheduling import put_ahead
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor


def lower(layout: Layout, register: Register, hole: Register, processor: Processor) -> cirq.Circuit:
    """Returns the circuit. It measures both strategy qubits, his cards, the hole card and hers."""
    # A Z that passed a CZ would undo the choice of its frame.
    writer = NativeWriter(processor, carries_phases=False)
    _write_branch(writer, layout.player, register, processor)
    _write_branch(writer, layout.dealer, register, processor)
    _write_draw(writer, layout.hole, hole, processor)
    rest = _scheduled(writer.finish(measured=True), layout.player.draws + layout.dealer.draws)
    pair = layout.player.strategy, layout.dealer.strategy
    moments = put_ahead(opening_moments(*pair, processor), rest, pair)
    his, hers = ([draw.line for draw in own.draws] for own in (layout.player, layout.dealer))
    measured = itertools.chain(pair, *his, layout.hole, *hers)
    return cirq.Circuit.from_moments(*moments, cirq.measure(*measured, key=KEY))


def _write_branch(
    writer: NativeWriter, branch: Branch, register: Register, processor: Processor
) -> None:
    routes = {route[0]: route for route in branch.copies}
    for control in [branch.strategy, *(route[-1] for route in branch.copies)]:
        route = routes.get(control, ())
        own = [draw for draw in branch.draws if draw.control == control]
        # The first card goes ahead of the copy, since from then on a change of the strategy bit
        # makes the shot illegal. But a route through a register must run before that fills.
        ahead = int(control == branch.strategy and len(route) <= 2)
        for draw in own[:ahead]:
            _write_draw(writer, (control, *draw.line), register, processor)
        _write_copy(writer, route)
        for draw in own[ahead:]:
            _write_draw(writer, (control, *draw.line), register, processor)


def _write_copy(writer: NativeWriter, route: Line) -> None:
    """Copies a bit along a route, and clears the qubits between its ends again."""
    hops = list(itertools.pairwise(route))
    for hop in [*hops, *reversed(hops[:-1])]:
        writer.cnot(*hop)


def _write_draw(writer: NativeWriter, line: Line, register: Register, processor: Processor) -> None:
    for place, matrix in draw_steps(register, line, processor):
        if matrix is None:
            writer.cz(line[place], line[place + 1])
        else:
            writer.one_qubit(line[place], matrix)


def _scheduled(
    operations: Sequence[cirq.Operation], draws: Sequence[PlacedDraw]
) -> list[cirq.Moment]:
    """Runs each draw without a pause, as late as its control allows.

    Half drawn, a register loses its phases. Whole, it holds a card, or rests in |0⟩.
    """
    layers = _late_layers(operations)
    last_uses = {frozenset(op.qubits): index for index, op in enumerate(operations)}
    controlled_at = {
        qubit: last_uses[frozenset((control, line[0]))] for control, line in draws for qubit in line
    }
    moments: dict[int, list[cirq.Operation]] = defaultdict(list)
    used: dict[cirq.Qid, int] = {}
    for index, (op, layer) in enumerate(zip(operations, layers, strict=True)):
        if index > controlled_at.get(op.qubits[0], index):
            layer = min((used[qubit] - 1 for qubit in op.qubits if qubit in used), default=layer)
            layer -= (layer + len(op.qubits) - 1) % 2
        moments[layer].append(op)
        used.update(dict.fromkeys(op.qubits, layer))
    return [cirq.Moment(moments[layer]) for layer in sorted(moments, reverse=True)]


def _late_layers(operations: Sequence[cirq.Operation]) -> list[int]:
    """Counts each gate's last possible layer from the end; even layers hold one-qubit gates.

    Unlike `schedule_late` it lets no CZ pass another. A control then serves its registers one
    after the other, and exact simulation needs only one of them alive at a time.
    """
    layers = []
    free: dict[cirq.Qid, int] = defaultdict(int)
    for op in reversed(operations):
        layer = max(free[qubit] for qubit in op.qubits)
        layers.append(layer + (layer + len(op.qubits) - 1) % 2)
        free.update(dict.fromkeys(op.qubits, layers[-1] + 1))
    return layers[::-1]
