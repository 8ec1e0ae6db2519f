"""Triples a circuit's two-qubit gates without changing what it does, to extrapolate noise away."""

import functools

import cirq
import numpy as np

from qbj.devices.native import is_two_qubit_gate

FOLD = 3


def fold(circuit: cirq.Circuit) -> cirq.Circuit:
    """Follows each two-qubit gate with two more, and the one-qubit gates that cancel them."""
    moments: list[cirq.Moment] = []
    for moment in circuit:
        pairs = [op for op in moment if is_two_qubit_gate(op)]
        between, after = (
            cirq.Moment(
                gate.on(qubit)
                for op in pairs
                for gate, qubit in zip(_canceller(op.gate)[stage], op.qubits, strict=True)
                if gate is not None
            )
            for stage in (0, 1)
        )
        again = cirq.Moment(pairs)
        moments += filter(None, [moment, again, between, again, after])
    return cirq.Circuit.from_moments(*moments)


@functools.cache
def _canceller(gate: cirq.Gate) -> list[list[cirq.Gate | None]]:
    """Returns the one-qubit gates to put between and after two uses of `gate` to undo them.

    CZ is its own inverse. A Z between two √iSWAPs, or an X between two Sycamore gates, leaves only
    one-qubit gates.
    """
    unitary = cirq.unitary(gate)
    for pauli in (np.eye(2), cirq.unitary(cirq.Z), cirq.unitary(cirq.X)):
        twice = unitary @ np.kron(pauli, np.eye(2)) @ unitary
        if cirq.num_cnots_required(twice) == 0:
            _, *leftovers = cirq.kron_factor_4x4_to_2x2s(twice.conj().T)
            stages = [pauli, np.eye(2)], leftovers
            return [
                [cirq.single_qubit_matrix_to_phxz(m, atol=1e-9) for m in stage] for stage in stages
            ]
    raise ValueError(f"{gate} cannot be folded.")
