"""Gives the dealer a move of her own in a compiled round."""

import cirq

from qbj.blackjack.gates.ewl import SYMBOLIC_MOVE
from qbj.support.errors import InputError

DEALER_MOVE = cirq.resolve_parameters(
    SYMBOLIC_MOVE,
    {name: name.replace("move", "dealer") for name in cirq.parameter_names(SYMBOLIC_MOVE)},
)
"""Any move of hers, in the symbols `dealer_x`, `dealer_z` and `dealer_axis`."""

# J and J† each rotate her qubit by θ and back.
_THETA_GATES = 4


def with_dealer_move(circuit: cirq.Circuit) -> cirq.Circuit:
    """Puts her move between J and J†: beside the player's, so that it takes no time, if it can."""
    hers = list(circuit.findall_operations(lambda op: "theta" in cirq.parameter_names(op)))
    his = list(circuit.findall_operations(lambda op: "move_x" in cirq.parameter_names(op)))
    if len(hers) != _THETA_GATES or len(his) != 1:
        raise InputError("The dealer cannot move in this circuit: it has changed J or the move.")
    (move_at, _), (undo_at, undo) = his[0], hers[_THETA_GATES // 2]
    move, moments = DEALER_MOVE.on(*undo.qubits), list(circuit)
    if circuit.next_moment_operating_on(undo.qubits, move_at) == undo_at > move_at:
        moments[move_at] = moments[move_at].with_operation(move)
    else:
        moments.insert(undo_at, cirq.Moment(move))
    return cirq.Circuit.from_moments(*moments)
