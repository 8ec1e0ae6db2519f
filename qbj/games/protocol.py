"""The whole EWL protocol as a circuit: both sides move, and channels may act around the moves."""

from collections.abc import Sequence

import cirq
import numpy as np

from qbj.games.moves import move_gate

QUBITS = (cirq.NamedQubit("player"), cirq.NamedQubit("dealer"))


def protocol_circuit(
    prepare: cirq.OP_TREE,
    entangler: cirq.OP_TREE,
    moves: Sequence[np.ndarray],
    channels: Sequence[cirq.Gate | None] = (None, None),
) -> cirq.Circuit:
    """Returns the start state, J, a channel, the two moves, a channel and J†, with no measurement.

    Args:
        prepare: Takes `QUBITS` from |00⟩ to the start state.
        entangler: J on `QUBITS`.
        moves: A unitary for each qubit.
        channels: What acts on both qubits after J, and after the moves.
    """
    early, late = ([] if gate is None else gate.on_each(QUBITS) for gate in channels)
    played = [move_gate(move).on(qubit) for move, qubit in zip(moves, QUBITS, strict=True)]
    return cirq.Circuit(prepare, entangler, early, played, late, cirq.inverse(entangler))
