"""Cases played as the points of a sweep, against each case simulated alone."""

import cirq
import numpy as np
import pytest
import sympy

import qbj
from qbj.compilers.templates import as_instances
from qbj.simulators.responses import noisy_response


@pytest.mark.parametrize("width", [3, 7])
def test_symbols_anywhere_give_what_resolving_first_gives(width):
    qubits = cirq.LineQubit.range(width)
    s, t = sympy.symbols("s t")
    chain = list(map(cirq.CNOT, qubits, qubits[1:]))
    turns = [cirq.PhasedXPowGate(exponent=s, phase_exponent=t * q.x)(q) for q in qubits]
    circuit = cirq.Circuit(
        cirq.H(qubits[0]), chain, turns, chain, turns, cirq.measure(qubits[:0:-1])
    )
    noise = cirq.ConstantQubitNoiseModel(cirq.amplitude_damp(0.03))
    values = {"s": np.array([0.3, 0.8]), "t": np.array([0.1, -0.4])}
    found = noisy_response(circuit, noise, ignores_angles=True).distribution(values).shares
    plain = qbj.ExactNoiseSimulator(noise)
    for row, shares in enumerate(found):
        point = {name: column[row] for name, column in values.items()}
        assert shares == pytest.approx(plain.probabilities(circuit, point), abs=1e-6)


def test_templates_give_their_circuits_back():
    a, b = qubits = cirq.LineQubit.range(2)
    gates = [cirq.MatrixGate(cirq.testing.random_unitary(2, random_state=n)) for n in range(3)]
    bodies = [[cirq.H(a), cirq.CNOT(a, b), gate(b), cirq.CZ(a, b), gate(a)] for gate in gates]
    circuits = [cirq.Circuit(body, cirq.measure(qubits)) for body in [*bodies, cirq.X(a)]]
    instances = as_instances(circuits)
    assert [len(each.values) for each in instances] == [6, 6, 6, 0]
    assert instances[0].template is instances[2].template
    for circuit, each in zip(circuits, instances, strict=True):
        resolved = cirq.resolve_parameters(each.template, each.values)
        assert cirq.allclose_up_to_global_phase(resolved.unitary(), circuit.unitary())
