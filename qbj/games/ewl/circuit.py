"""The one circuit of an EWL game, in γ and the angles of each player's move."""

import cirq
import sympy

from qbj.circuits.measurements import KEY

_GAMMA = sympy.Symbol("gamma")


def ewl_circuit(players: int) -> cirq.Circuit:
    """Returns J, the moves and J†, with three CNOTs for each player after the first.

    J is a rotation of the first qubit about X, between a chain of CNOTs and its inverse. The first
    of those chains would do nothing to |0…0⟩.
    """
    qubits = cirq.LineQubit.range(players)
    chain = list(map(cirq.CNOT, qubits, qubits[1:]))
    # For two players, S turns X⊗X into Y⊗Y.
    angle, frame = (_GAMMA, cirq.S.on_each(qubits)) if players == 2 else (-_GAMMA, [])
    entangle = [cirq.rx(angle).on(qubits[0]), *chain, *frame]
    moves = []
    for player, qubit in enumerate(qubits):
        x, z, axis = map(sympy.Symbol, move_symbols(player))
        moves.append(cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=axis)(qubit))
    circuit = cirq.Circuit(entangle, moves, cirq.inverse(entangle), chain)
    return circuit + cirq.Moment(cirq.measure(*qubits, key=KEY))


def move_symbols(player: int) -> list[str]:
    return [f"{angle}_{player}" for angle in ("x", "z", "axis")]
