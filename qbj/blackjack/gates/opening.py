"""J, the move and J† in a processor's native gates, with γ, θ and the move left symbolic."""

from collections import Counter

import cirq
import numpy as np
import sympy

from qbj.blackjack.exact.symbolic import GAMMA
from qbj.blackjack.gates.entangler import Entangler
from qbj.blackjack.gates.ewl import DEALER, PLAYER, SYMBOLIC_MOVE, entangle
from qbj.compilers.decomposition import elementary_operations
from qbj.compilers.scheduling import late_moments, put_ahead
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor

OPENING_CZS = 3
"""How many CZs J and J† take together."""

_SAME_GATE = 1e-9


def opening_moments(player: cirq.Qid, dealer: cirq.Qid, processor: Processor) -> list[cirq.Moment]:
    """Returns J, the move and J†, each scheduled apart so that nothing merges across them."""
    opening, _, *rest = entangle(player, dealer)
    # The dealer starts in |1⟩ = Ry(π)|0⟩. J's first CZ does nothing beside the player's |0⟩.
    start = cirq.ry(np.pi + _radians(opening)).on(dealer)
    return [
        *_native_moments([start, *rest], processor),
        cirq.Moment(SYMBOLIC_MOVE.on(player)),
        *_native_moments(entangle(player, dealer, -GAMMA), processor),
    ]


def with_entangler(
    circuit: cirq.Circuit, entangler: Entangler, processor: Processor, dealer_moves: bool
) -> cirq.Circuit:
    """Puts another J in a round that starts with `opening_moments`. The rest stays as it is."""
    holders = {n: op.qubits[0] for op in circuit.all_operations() for n in cirq.parameter_names(op)}
    pair = holders["move_x"], holders["theta"]
    left = Counter(qubit for moment in opening_moments(*pair, processor) for qubit in moment.qubits)
    rest = []
    for moment in circuit:
        rest.append(moment.without_operations_touching(+left))
        left.subtract(moment.qubits)
    places: dict[cirq.Qid, cirq.Qid] = dict(zip((PLAYER, DEALER), pair, strict=True))
    opening = []
    for part in entangler.open_parts(dealer_moves):
        writer = NativeWriter(processor)
        for op in part:
            _write(writer, op.transform_qubits(places), processor)
        opening += late_moments(writer.finish())
    whole = cirq.Circuit.from_moments(*put_ahead(opening, [*filter(None, rest)], pair))
    processor.validate(whole)
    return whole


def _write(writer: NativeWriter, op: cirq.Operation, processor: Processor) -> None:
    if len(op.qubits) == 1 and cirq.is_parameterized(op):
        writer.keep(op)
    elif len(op.qubits) == 1:
        writer.one_qubit(op.qubits[0], cirq.unitary(op))
    elif not _write_as_one_gate(writer, op, processor):
        for step in elementary_operations(op):
            if len(step.qubits) == 2:
                writer.cz(step.qubits[0], step.qubits[1])
            else:
                _write(writer, step, processor)


def _write_as_one_gate(writer: NativeWriter, op: cirq.Operation, processor: Processor) -> bool:
    """Uses a calibrated gate as it is or, as for its inverse, between one-qubit gates."""
    natives = [errors.gate for errors in processor.coupler(*op.qubits).calibrated]
    matrix = cirq.unitary(op)
    for gate in natives:
        if cirq.allclose_up_to_global_phase(cirq.unitary(gate), matrix, atol=_SAME_GATE):
            writer.keep(gate.on(*op.qubits))
            return True
    wanted = cirq.kak_decomposition(matrix)
    for gate in natives:
        own = cirq.kak_decomposition(gate)
        if np.allclose(
            own.interaction_coefficients, wanted.interaction_coefficients, 0, _SAME_GATE
        ):
            for at, qubit in enumerate(op.qubits):
                undo = own.single_qubit_operations_before[at].conj().T
                writer.one_qubit(qubit, undo @ wanted.single_qubit_operations_before[at])
            writer.keep(gate.on(*op.qubits))
            for at, qubit in enumerate(op.qubits):
                undo = own.single_qubit_operations_after[at].conj().T
                writer.one_qubit(qubit, wanted.single_qubit_operations_after[at] @ undo)
            return True
    return False


def _native_moments(operations: list[cirq.Operation], processor: Processor) -> list[cirq.Moment]:
    """Writes and schedules CZs and symbolic Rx and Ry gates."""
    writer = NativeWriter(processor)
    (cz,) = {op for op in operations if op.gate == cirq.CZ}
    # An S before the dealer's CZs and S† after them change nothing. But her amplitudes then have
    # the same phases as the player's, and a coupler's swap error is of second order, not of first.
    turn = 0.5 if processor.coupler(*cz.qubits).gate == cirq.CZ else 0
    is_turned = False
    for op in operations:
        if op == cz:
            writer.cz(op.qubits[0], op.qubits[1])
            continue
        # Task ids hash a circuit's JSON, so even the form of these numbers must stay as it is.
        z: float = 0
        axis = 0.0
        if isinstance(op.gate, cirq.Ry):
            z, axis = (-turn, 0.5 + turn) if is_turned else (turn, 0.5)
            is_turned = not is_turned
        rotation = cirq.PhasedXZGate(
            x_exponent=_radians(op) / np.pi, z_exponent=z, axis_phase_exponent=axis
        )
        writer.keep(rotation.on(*op.qubits))
    return late_moments(writer.finish())


def _radians(rotation: cirq.Operation) -> sympy.Expr:
    assert isinstance(rotation.gate, cirq.Rx | cirq.Ry)
    return rotation.gate.exponent * sympy.pi
