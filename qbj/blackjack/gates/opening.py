"""J, the move and J† in a processor's native gates, with γ, θ and the move left symbolic."""

import cirq
import numpy as np
import sympy

from qbj.blackjack.exact.symbolic import GAMMA
from qbj.blackjack.gates.ewl import SYMBOLIC_MOVE, entangle
from qbj.compilers.scheduling import late_moments
from qbj.compilers.writer import NativeWriter
from qbj.devices.processors import Processor

OPENING_CZS = 3
"""How many CZs J and J† take together."""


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


def _native_moments(operations: list[cirq.Operation], processor: Processor) -> list[cirq.Moment]:
    """Writes and schedules CZs and symbolic Rx and Ry gates."""
    writer = NativeWriter(processor)
    for op in operations:
        if op.gate == cirq.CZ:
            writer.cz(op.qubits[0], op.qubits[1])
            continue
        # Task ids hash a circuit's JSON, so even the form of these numbers must stay as it is.
        rotation = cirq.PhasedXZGate(
            x_exponent=_radians(op) / np.pi,
            z_exponent=0,
            axis_phase_exponent=0.5 if isinstance(op.gate, cirq.Ry) else 0.0,
        )
        writer.keep(rotation.on(*op.qubits))
    return late_moments(writer.finish())


def _radians(rotation: cirq.Operation) -> sympy.Expr:
    assert isinstance(rotation.gate, cirq.Rx | cirq.Ry)
    return rotation.gate.exponent * sympy.pi
