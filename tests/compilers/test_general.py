import itertools

import cirq
import numpy as np
import pytest
import sympy

import qbj
from qbj.circuits.measurements import KEY
from qbj.compilers.general import compile_circuits
from qbj.compilers.one_qubit import with_native_one_qubit_gates
from qbj.devices.processors import load_processor

T = sympy.Symbol("t")
A, B, C, D, E = QUBITS = cirq.LineQubit.range(5)
ONE_QUBIT_GATES = [
    *(gate**T for gate in (cirq.X, cirq.Y, cirq.Z)),
    *(rotation(2 * T) for rotation in (cirq.rx, cirq.ry, cirq.rz)),
    cirq.PhasedXPowGate(phase_exponent=T, exponent=0.3),
    cirq.PhasedXZGate(x_exponent=T, z_exponent=-T, axis_phase_exponent=0.2),
    cirq.rx(sympy.pi / 2),
    cirq.H,
]
WIDER_GATES = [
    *(gate**T for gate in (cirq.XX, cirq.YY, cirq.ZZ, cirq.CZ, cirq.CNOT, cirq.ISWAP, cirq.H)),
    cirq.ry(T).controlled(2, control_values=[0, 1]),
    cirq.rz(T).controlled(),
    cirq.SWAP,
    cirq.FREDKIN,
    cirq.MatrixGate(cirq.testing.random_unitary(8, random_state=1)),
    qbj.RankHit({"1": [1, 2, 2]}),
]


def measured(*operations, qubits):
    return cirq.Circuit(operations, cirq.Moment(cirq.measure(*qubits, key=KEY)))


def distribution(circuit):
    *gates, last = cirq.resolve_parameters(circuit, {"t": 0.37}).all_operations()
    order = [*last.qubits, *(circuit.all_qubits() - set(last.qubits))]
    state = cirq.Circuit(gates).final_state_vector(qubit_order=order, dtype=np.complex128)
    return (abs(state) ** 2).reshape(2 ** len(last.qubits), -1).sum(axis=1)


def pairs(circuit):
    return [op for op in circuit[:-1].all_operations() if len(op.qubits) == 2]


def scramble(seed):
    rng = np.random.RandomState(seed)
    return [cirq.MatrixGate(cirq.testing.random_unitary(2, random_state=rng))(q) for q in (A, B, C)]


@pytest.mark.parametrize("gate", ONE_QUBIT_GATES + WIDER_GATES, ids=lambda g: type(g).__name__)
def test_a_gate_keeps_its_effect_and_its_symbols(gate):
    op = gate.on(*QUBITS[: gate.num_qubits()])
    circuit = measured(scramble(1), op, scramble(2), qubits=[C, A, B])
    (compiled,) = compile_circuits([circuit], load_processor("grid:2x3"))
    assert cirq.parameter_names(compiled) == cirq.parameter_names(circuit)
    np.testing.assert_allclose(distribution(compiled), distribution(circuit), atol=1e-7)


@pytest.mark.parametrize("device", ["willow_pink", "weber", "line:5"])
def test_routed_circuits_measure_the_same_bits(device):
    gates = [cirq.testing.random_circuit(QUBITS, 8, 0.9, random_state=seed) for seed in range(3)]
    family = [measured(cirq.CircuitOperation(each.freeze()), qubits=[D, A, C]) for each in gates]
    compiled = compile_circuits(family, load_processor(device))
    for found, circuit in zip(compiled, family, strict=True):
        np.testing.assert_allclose(distribution(found), distribution(circuit), atol=1e-7)


@pytest.mark.parametrize(
    "edges",
    [
        list(itertools.pairwise(range(90))),
        [(0, 1), (1, 2), (2, 3), (3, 0)],
        [(0, 1), (0, 2), (0, 3), (0, 4), (5, 6)],
    ],
    ids=["line", "square", "star"],
)
def test_a_graph_that_fits_needs_no_swap(edges):
    circuit = cirq.Circuit(cirq.CNOT(*map(cirq.LineQubit, edge)) for edge in edges)
    circuit = measured(circuit, qubits=sorted(circuit.all_qubits()))
    (compiled,) = compile_circuits([circuit], load_processor("willow_pink"))
    assert len(pairs(compiled)) == len(edges)


def test_a_family_shares_a_place_with_better_readout_than_most():
    processor = load_processor("weber")
    family = [measured(cirq.H(A), cirq.CNOT(A, B), g(B), qubits=[A, B]) for g in (cirq.I, cirq.H)]
    first, second = (each[-1] for each in compile_circuits(family, processor))
    assert first == second
    median = np.median([errors.one_readout for errors in processor.qubits.values()])
    assert all(processor.qubits[qubit].one_readout < median for qubit in first.qubits)


def test_given_places_are_kept_even_far_apart():
    circuit = measured(scramble(1), cirq.CNOT(A, B), qubits=[B, C, A])
    (compiled,) = compile_circuits([circuit], load_processor("line:5"), places={A: A, B: D, C: E})
    assert compiled[-1].operations[0].qubits[1] == E
    np.testing.assert_allclose(distribution(compiled), distribution(circuit), atol=1e-7)


def test_not_even_a_phase_crosses_a_cz():
    circuit = measured(cirq.S(A), cirq.CZ(A, B), cirq.X(A), qubits=[A, B])
    (compiled,) = compile_circuits([circuit], load_processor("line:2"))
    assert [len(op.qubits) for op in compiled.all_operations()] == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("circuit", "places", "message"),
    [
        (cirq.Circuit(cirq.X(A)), None, "no measurement"),
        (measured(cirq.depolarize(0.1)(A), qubits=[A]), None, "cannot be compiled"),
        (measured(qubits=QUBITS), None, "too small"),
        (measured(qubits=[A, B]), {A: A}, "no place"),
        (measured(qubits=[A, B]), {A: A, B: A}, "one place"),
        (measured(qubits=[A]), {A: E}, "not one of"),
    ],
)
def test_refusals(circuit, places, message):
    with pytest.raises(qbj.InputError, match=message):
        compile_circuits([circuit], load_processor("line:3"), places=places)


@pytest.mark.parametrize("gate", ONE_QUBIT_GATES, ids=lambda gate: type(gate).__name__)
def test_one_qubit_gates_are_rewritten_in_place(gate):
    rest = cirq.Circuit(cirq.Moment(), cirq.CNOT(A, B), cirq.reset(A), cirq.measure(B))
    native = with_native_one_qubit_gates(cirq.Circuit(gate(A).with_tags("mine")) + rest)
    (op,) = native[0]
    assert isinstance(op.gate, cirq.PhasedXZGate) and op.tags == ("mine",)
    assert native[1:] == rest
    matrices = [cirq.unitary(cirq.resolve_parameters(each, {"t": 0.37})) for each in (op, gate)]
    cirq.testing.assert_allclose_up_to_global_phase(*matrices, atol=1e-9)
