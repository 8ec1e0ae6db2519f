from collections import Counter

import cirq
import pytest

from qbj.compilers.scheduling import schedule_late

A, B, C, D = QUBITS = cirq.LineQubit.range(4)


@pytest.mark.parametrize("seed", range(5))
def test_any_circuit_keeps_its_operations_and_its_unitary(seed):
    gates = {cirq.H: 1, cirq.T: 1, cirq.CZ: 2, cirq.CNOT: 2, cirq.TOFFOLI: 3}
    circuit = cirq.testing.random_circuit(QUBITS, 15, 0.8, gates, random_state=seed)
    circuit.append(cirq.global_phase_operation(1j))
    late = schedule_late(circuit)
    assert Counter(late.all_operations()) == Counter(circuit.all_operations())
    assert all(len({len(op.qubits) for op in moment} & {1, 2}) <= 1 for moment in late)
    assert late.unitary() == pytest.approx(circuit.unitary())


def test_a_key_is_read_between_the_same_two_measurements():
    circuit = cirq.Circuit.from_moments(
        cirq.X(A),
        cirq.measure(A, key="k"),
        cirq.X(B).with_classical_controls("k"),
        cirq.measure(C, key="k"),
        cirq.X(D).with_classical_controls("k"),
        cirq.measure(B, D, key="end"),
    )
    assert cirq.Simulator().run(schedule_late(circuit)).records["end"].tolist() == [[[1, 0]]]


def test_a_gate_waits_unless_a_tag_holds_it():
    circuit = cirq.Circuit(cirq.X(A).with_tags("held"), cirq.H(B), cirq.Y(B), cirq.measure(A, B))
    assert schedule_late(circuit)[0].qubits == {B}
    context = cirq.TransformerContext(tags_to_ignore=("held",))
    assert schedule_late(circuit, context=context) == circuit
