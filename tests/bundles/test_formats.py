"""Qiskit reads each file, and must find the circuit that Cirq has."""

import cirq
import cirq_google
import numpy as np
import pytest
import sympy

from qbj.blackjack.encodings.rank.compiler import compile_opening
from qbj.blackjack.gates.ewl import round_parameters
from qbj.bundles.formats import circuit_text, qubit_numbers
from qbj.compilers.folding import fold_gates
from qbj.devices.processors import load_processor
from qbj.support.points import resolvers

A, B = cirq.LineQubit.range(2)
NUMBERS = {A: 0, B: 1}


def loaded(text, form):
    if form == "qasm2":
        return pytest.importorskip("qiskit.qasm2").loads(text, strict=True)
    return pytest.importorskip("qiskit_qasm3_import").parse(text)


def turn(x, z, axis):
    return cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=axis)


@pytest.mark.parametrize("form", ["qasm2", "qasm3"])
@pytest.mark.parametrize("gate", [cirq.CZ, cirq_google.SYC, cirq.SQRT_ISWAP, cirq.SQRT_ISWAP_INV])
def test_every_native_gate_keeps_its_unitary(form, gate):
    information = pytest.importorskip("qiskit.quantum_info")
    circuit = cirq.Circuit(
        turn(0.3, 1e-17, -0.8).on(A),
        turn(sympy.Symbol("t") / 2, 0.4, 0.15).on(B),
        gate.on(B, A),
        turn(1.2, -0.7, 0.35).on(B),
        cirq.measure(A, B, key="round"),
    )
    theirs = loaded(circuit_text(circuit, {"t": 0.46}, form, NUMBERS), form)
    theirs.remove_final_measurements()
    cirq.testing.assert_allclose_up_to_global_phase(
        information.Operator(theirs.reverse_bits()).data,
        cirq.resolve_parameters(circuit, {"t": 0.46}).unitary(),
        atol=1e-12,
    )


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1, 3])
def test_an_optimising_compiler_leaves_the_control_as_long_as_the_game(factor):
    qiskit = pytest.importorskip("qiskit")
    circuit = fold_gates(compile_opening(load_processor("line:2")), factor=factor)
    moves = np.array([cirq.unitary(gate) for gate in (cirq.I, cirq.Z, cirq.X, cirq.H)])
    points = round_parameters(np.array([0, 0.3, np.pi / 2, 1]), np.full(4, np.pi / 2), moves)
    pulses = set()
    for point in resolvers(points):
        theirs = loaded(circuit_text(circuit, point, "qasm2", NUMBERS), "qasm2")
        native = qiskit.transpile(theirs, basis_gates=["rz", "sx", "x", "cz"], optimization_level=3)
        assert native.count_ops()["cz"] == 3 * factor
        pulses.add(tuple((op.name, op.qubits) for op in native.data if op.name != "rz"))
    assert len(pulses) == 1


def test_numbered_qubits_keep_their_numbers_and_a_grid_goes_row_by_row():
    far, near = cirq.LineQubit(41), cirq.LineQubit(7)
    circuit = cirq.Circuit(cirq.CZ(far, near), cirq.measure(far, near, key="round"))
    assert circuit_text(circuit, {}, "qasm2", qubit_numbers([near, far])).splitlines()[2:] == [
        "qreg q[42];",
        "creg c[2];",
        "cz q[41],q[7];",
        "barrier q[7],q[41];",
        "measure q[41] -> c[0];",
        "measure q[7] -> c[1];",
    ]
    assert qubit_numbers(cirq.GridQubit.rect(2, 3))[cirq.GridQubit(1, 1)] == 4
