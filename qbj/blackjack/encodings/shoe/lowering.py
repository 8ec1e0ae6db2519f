"""From a layout to a scheduled circuit in a processor's native gates."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import cirq

from qbj.blackjack.encodings.shoe.layout import Branch, Layout, Line
from qbj.blackjack.encodings.shoe.register import Register
from qbj.blackjack.gates.opening import opening_moments
from qbj.circuits.measurements import KEY
from qbj.compilers.scheduling import put_ahead
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor


def lower(layout: Layout, register: Register, hole: Register, processor: Processor) -> cirq.Circuit:
    """Returns the circuit. It measures both strategy qubits, his cards, the hole card and hers."""
    writer = NativeWriter(processor)
    _write_branch(writer, layout.player, register)
    _write_branch(writer, layout.dealer, register)
    _write_fitted(writer, layout.hole, hole)
    pair = layout.player.strategy, layout.dealer.strategy
    moments = put_ahead(
        opening_moments(*pair, processor), _late_in_order(writer.finish(measured=True)), pair
    )
    his, hers = ([draw.line for draw in own.draws] for own in (layout.player, layout.dealer))
    measured = itertools.chain(pair, *his, layout.hole, *hers)
    return cirq.Circuit.from_moments(*moments, cirq.measure(*measured, key=KEY))


def _write_branch(writer: NativeWriter, branch: Branch, register: Register) -> None:
    routes = {route[0]: route for route in branch.copies}
    for control in [branch.strategy, *(route[-1] for route in branch.copies)]:
        route = routes.get(control, ())
        # A route through a register must run before it fills. Any other waits for the draws, so
        # that the earlier cards meet fewer gates.
        crosses_register = len(route) > 2
        if crosses_register:
            _write_copy(writer, route)
        for draw in branch.draws:
            if draw.control == control:
                _write_fitted(writer, draw.line, register, inverse=True)
                writer.cz(control, draw.line[0])
                _write_fitted(writer, draw.line, register)
        if not crosses_register:
            _write_copy(writer, route)


def _write_copy(writer: NativeWriter, route: Line) -> None:
    """Copies a bit along a route, and clears the qubits between its ends again."""
    hops = list(itertools.pairwise(route))
    for hop in [*hops, *reversed(hops[:-1])]:
        writer.cnot(*hop)


def _write_fitted(
    writer: NativeWriter, line: Line, register: Register, inverse: bool = False
) -> None:
    for place, matrix in list(register.steps())[:: -1 if inverse else 1]:
        if matrix is None:
            writer.cz(line[place], line[place + 1])
        else:
            writer.one_qubit(line[place], matrix.conj().T if inverse else matrix)


def _late_in_order(operations: Sequence[cirq.Operation]) -> list[cirq.Moment]:
    """Starts each gate as late as it can, in alternate moments of one and of two qubits.

    Unlike `schedule_late` it lets no CZ pass another. A control then serves its registers one
    after the other, and exact simulation needs only one of them alive at a time.
    """
    from_end: dict[int, list[cirq.Operation]] = defaultdict(list)
    free: dict[cirq.Qid, int] = defaultdict(int)
    for op in reversed(operations):
        layer = max(free[qubit] for qubit in op.qubits)
        layer += (layer + len(op.qubits) - 1) % 2
        from_end[layer].append(op)
        free.update(dict.fromkeys(op.qubits, layer + 1))
    return [cirq.Moment(from_end[layer][::-1]) for layer in sorted(from_end, reverse=True)]
