"""A round of the `paper` encoding, redrawn in the layout of the paper's figures."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import cirq

from qbj.blackjack.encodings.paper.circuit import paper_registers
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.exact.symbolic import GAMMA
from qbj.blackjack.gates.ewl import DEALER, PLAYER, entangle
from qbj.blackjack.gates.paper_hit import Hit
from qbj.circuits.dynamic import is_block, until_of

_ROUND_NOTES = (
    "[R … M]* resets the control register, hits and measures it, until it points at a new card.",
    "Clear removes that card from the copy. |d| is the dealer's total, from the results so far.",
)
_HIT_NOTES = ("(0) is a control that must hold 0. deck_3.2 is the second card of value 3.",)


class Panel(NamedTuple):
    title: str
    drawer: cirq.TextDiagramDrawer
    notes: tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class _Box(cirq.Gate):
    """Labels on wires."""

    labels: tuple[str, ...]

    def _num_qubits_(self) -> int:
        return len(self.labels)

    def _circuit_diagram_info_(self, args: cirq.CircuitDiagramInfoArgs) -> tuple[str, ...]:
        return self.labels


def paper_panels(circuit: cirq.Circuit, rules: Rules) -> list[Panel]:
    """Returns the round with a wire for each register, then its first Hit qubit by qubit."""
    registers = paper_registers(rules)
    wires = {name: cirq.NamedQubit(f"{name} ({len(qubits)})") for name, qubits in registers.items()}
    wire_of = {qubit: wires[name] for name, qubits in registers.items() for qubit in qubits}
    dealt = circuit[0].qubits
    start = cirq.Moment(
        _Box((f"|{''.join(str(int(qubit in dealt)) for qubit in qubits)}⟩",)).on(wires[name])
        for name, qubits in registers.items()
    )
    head = [op for op in circuit.all_operations() if {*op.qubits} <= {PLAYER, DEALER}]
    copying, *play = (moment for moment in circuit[1:] if moment.qubits - {PLAYER, DEALER})
    overview = cirq.Circuit.from_moments(
        start,
        *_columns(copying, wire_of),
        *cirq.Circuit(_with_j_boxes(head)).transform_qubits(wire_of.__getitem__),
        *(column for moment in play for column in _columns(moment, wire_of)),
    )
    is_entangled = any(len(op.qubits) == 2 for op in head)
    figure = "Figure 5, with EWL" if is_entangled else "Figure 2, without EWL"

    loop = next(op for op in circuit.all_operations() if isinstance(op, cirq.CircuitOperation))
    hit = next(op for op in loop.circuit.all_operations() if isinstance(op.gate, Hit))
    detail = cirq.Circuit(cirq.decompose_once(hit))
    return [
        Panel(f"The round ({figure})", drawn(overview, list(wires.values())), _ROUND_NOTES),
        Panel("The player's Hit (Figure 3)", drawn(detail, hit.qubits), _HIT_NOTES),
    ]


def drawn(circuit: cirq.Circuit, order: cirq.QubitOrderOrList) -> cirq.TextDiagramDrawer:
    """Draws a loop or a subcircuit as a box, since Cirq would put a whole diagram on one wire."""

    def boxed(op: cirq.Operation) -> cirq.Operation:
        if not is_block(op):
            return op
        label = "loop" if until_of(op) else "block"
        return _Box((label,) * len(op.qubits)).on(*op.qubits)

    boxes = cirq.Circuit.from_moments(*(cirq.Moment(map(boxed, moment)) for moment in circuit))
    return boxes.to_text_diagram_drawer(transpose=False, qubit_order=order)


def _with_j_boxes(head: list[cirq.Operation]) -> list[cirq.Operation]:
    for name, gamma in (("J(γ,θ)", GAMMA), ("J†(γ,θ)", -GAMMA)):
        parts = entangle(PLAYER, DEALER, gamma)
        for start in range(len(head)):
            if head[start : start + len(parts)] == parts:
                box = _Box((name, name)).on(PLAYER, DEALER)
                head = [*head[:start], box, *head[start + len(parts) :]]
    return head


def _columns(moment: cirq.Moment, wire_of: Mapping[cirq.Qid, cirq.Qid]) -> Iterator[cirq.Operation]:
    """Draws a moment on whole registers: as one column, or as three if it is a draw's loop."""

    def merged(ops: cirq.Moment, opening: str = "", closing: str = "") -> cirq.Operation:
        labels = {
            wire_of[qubit]: f"{opening}{label}{closing}"
            for op in ops
            for qubit, label in zip(op.qubits, _labels(op), strict=True)
        }
        return _Box(tuple(labels.values())).on(*labels)

    if isinstance(loop := moment.operations[0], cirq.CircuitOperation):
        reset, hit, measure = loop.circuit
        yield from (merged(reset, opening="["), merged(hit), merged(measure, closing="]*"))
    else:
        yield merged(moment)


def _labels(op: cirq.Operation) -> Sequence[str]:
    if cirq.is_measurement(op):
        return [f"M({cirq.measurement_key_name(op)})"] * len(op.qubits)
    symbols = cirq.circuit_diagram_info(op.without_classical_controls()).wire_symbols
    guard = "".join(f" if {condition}" for condition in op.classical_controls)
    return [symbol if symbol == "@" else symbol + guard for symbol in symbols]
