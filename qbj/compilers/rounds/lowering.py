"""From a design on numbered sites to a scheduled circuit on a processor's qubits."""

from collections.abc import Mapping

import cirq
import numpy as np

from qbj.compilers.rounds.chain_search import BRIDGE, RECODE, WALK
from qbj.compilers.rounds.synthesis import Design
from qbj.compilers.scheduling import late_moments, put_ahead
from qbj.devices.processors import Processor
from qbj.gates.ewl import SYMBOLIC_MOVE
from qbj.theory.symbolic import GAMMA, THETA


def lower(design: Design, qubits: Mapping[int, cirq.Qid], processor: Processor) -> cirq.Circuit:
    """Returns a design's native circuit, without its measurement."""
    pair = qubits[design.coupler[0]], qubits[design.coupler[1]]
    writer = processor.writer()
    for chain in design.chains:
        target = qubits[chain.start]
        first, *rotations = chain.unitaries()
        writer.turn(target, first)
        for step, rotation in zip(chain.steps, rotations, strict=True):
            near = qubits[step.near]
            if step.kind in (RECODE, BRIDGE):
                writer.cnot(qubits[step.far], near)
            writer.cz(target, near, swap=step.kind == WALK)
            if step.kind == BRIDGE:
                writer.cnot(qubits[step.far], near)
            target = near if step.kind == WALK else target
            writer.turn(target, rotation)
    hits = late_moments(writer.finish(measured=True))
    return cirq.Circuit.from_moments(*put_ahead(_ewl_moments(*pair, processor), hits, pair))


def _ewl_moments(player: cirq.Qid, dealer: cirq.Qid, processor: Processor) -> list[cirq.Moment]:
    """Returns J, the move and J†, each scheduled apart so that nothing merges across them."""
    entangle = processor.writer()
    # J's first CZ does nothing while the player's qubit is |0⟩, and Ry(−θ)|1⟩ is Ry(π − θ)|0⟩.
    entangle.keep(_rotation(np.pi - THETA, axis=0.5).on(dealer))
    entangle.keep(_rotation(GAMMA, axis=0.0).on(player))
    entangle.cz(player, dealer)
    entangle.keep(_rotation(THETA, axis=0.5).on(dealer))

    undo = processor.writer()
    undo.keep(_rotation(-THETA, axis=0.5).on(dealer))
    undo.cz(player, dealer)
    undo.keep(_rotation(-GAMMA, axis=0.0).on(player))
    undo.cz(player, dealer)
    undo.keep(_rotation(THETA, axis=0.5).on(dealer))

    move = cirq.Moment(SYMBOLIC_MOVE.on(player))
    return [*late_moments(entangle.finish()), move, *late_moments(undo.finish())]


def _rotation(radians: cirq.TParamVal, axis: float) -> cirq.Gate:
    """Returns Rx for the axis 0 and Ry for the axis 0.5, as a native gate."""
    return cirq.PhasedXZGate(x_exponent=radians / np.pi, z_exponent=0, axis_phase_exponent=axis)
