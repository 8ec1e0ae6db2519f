import math

import cirq
import numpy as np
import pytest

import qbj
from qbj.simulators.channels import fuse
from tests.devices.aer import aer_chances, standard_errors
from tests.devices.snapshots import snapshot

A, B, C = cirq.LineQubit.range(3)
QUBIT = {
    "t1_us": 10,
    "t2_us": 5,
    "zero_error": 0,
    "one_error": 0,
    "pauli_error": 0,
    "duration_ns": 0,
}


def model(**changes):
    qubits = [QUBIT | {"qubit": number} | changes for number in range(3)]
    couplers = [{"qubits": [n, n + 1], "pauli_error": 0.1, "duration_ns": 200} for n in range(2)]
    return qbj.load_calibration({"qubits": qubits, "couplers": couplers}).noise_model()


def test_an_idle_qubit_decays_by_t1_and_t2_through_anothers_gate():
    circuit = cirq.Circuit.from_moments(cirq.H(C), cirq.CZ(A, B))
    state = cirq.final_density_matrix(circuit.with_noise(model()), dtype=np.complex128)
    own = cirq.partial_trace(state.reshape((2,) * 6), [2])
    assert own[1, 1] == pytest.approx(math.exp(-0.2 / 10) / 2)
    assert own[0, 1] == pytest.approx(math.exp(-0.2 / 5) / 2)


def test_a_gates_whole_error_is_the_calibrated_one():
    _, *added = cirq.Circuit(cirq.CZ(A, B)).with_noise(model(t1_us=1e3, t2_us=1e3)).all_operations()
    (channel,) = fuse(added)
    assert 1 - np.trace(channel.matrix).real / 16 == pytest.approx(0.1, rel=1e-3)


def test_two_pulses_make_the_gate_and_its_error():
    document = {"pulses": 2, "couplers": [{"qubits": [0, 1], "pauli_error": 0, "duration_ns": 0}]}
    qubits = [QUBIT | {"qubit": n, "pauli_error": 0.03, "duration_ns": 10} for n in range(2)]
    noise = qbj.load_calibration(document | {"qubits": qubits}).noise_model()
    gate = cirq.PhasedXZGate(x_exponent=0.3, z_exponent=0.8, axis_phase_exponent=-0.15)
    (channel,) = fuse([*cirq.Circuit(gate(A)).with_noise(noise).all_operations(), gate(A) ** -1])
    assert 1 - np.trace(channel.matrix).real / 4 == pytest.approx(0.03, rel=3e-3)


def test_readout_is_uneven():
    simulator = qbj.ExactNoiseSimulator(model(zero_error=0.01, one_error=0.2))
    flip = cirq.PhasedXZGate(x_exponent=1, z_exponent=0, axis_phase_exponent=0)
    chances = simulator.probabilities(cirq.Circuit(flip(B), cirq.measure(A, B)))
    assert chances == pytest.approx(np.kron([0.99, 0.01], [0.2, 0.8]))


def test_a_gate_on_no_coupler_is_refused():
    with pytest.raises(qbj.InputError, match="no calibration for CZ"):
        cirq.Circuit(cirq.CZ(A, C)).with_noise(model())


def test_it_can_be_scaled_taken_apart_and_adapted_to():
    arguments = {"device": snapshot("manila"), "encoding": "strategy", "gamma": "pi/2"}
    (point,) = qbj.compare(budget=True, strategy="adapted", **arguments).points
    (tenth,) = qbj.compare(noise_scale=0.1, strategy="adapted", **arguments).points
    losses = {entry.source: entry.noisy for entry in point.budget}
    assert sum(losses.values()) == pytest.approx(point.noisy - point.ideal, rel=0.1)
    assert max(losses["readout"], losses["decoherence"]) < -0.001
    assert losses["coherent"] == pytest.approx(0, abs=1e-9)
    assert tenth.tvd == pytest.approx(point.tvd / 10, rel=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["FakeManilaV2", "FakeSherbrooke"], ids=["cx", "ecr"])
def test_a_round_agrees_with_aer(name):
    from qiskit_ibm_runtime import fake_provider

    backend = getattr(fake_provider, name)()
    compiled = qbj.compile("A,3 v A", device=backend)
    circuit = cirq.resolve_parameters(compiled.circuit, {"gamma": 1.1, "theta": 0.7})
    exact = qbj.ExactNoiseSimulator(qbj.load_calibration(backend).noise_model()).probabilities(
        circuit
    )
    aers = aer_chances(circuit, backend)
    legal = np.isin(np.arange(len(exact)), [int(bits, 2) for bits in compiled.readout.legal])
    bits = np.arange(len(exact)) >> np.arange(len(exact).bit_length() - 1)[:, None] & 1
    assert max(abs(standard_errors(score, exact, aers, 200_000)) for score in (legal, *bits)) < 3
