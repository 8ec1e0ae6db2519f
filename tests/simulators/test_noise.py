import cirq
import cirq_google
import numpy as np
import pytest
from cirq_google.engine import virtual_engine_factory
from scipy.stats import unitary_group

import qbj
from qbj.blackjack.encodings.registry import ENCODINGS
from qbj.blackjack.gates.ewl import round_parameters
from qbj.circuits.bits import bit_counts
from qbj.devices.processors import GOOGLE_PROCESSORS, load_processor
from qbj.simulators import backend
from qbj.simulators.channels import superoperator
from qbj.simulators.density import as_table, noisy_outcomes
from qbj.simulators.responses import ideal_response, noisy_response
from qbj.simulators.trajectories import trajectory_counts
from qbj.support.points import resolvers
from tests.reference import assert_counts_follow

ANGLES = {"gamma": 1.1, "theta": 0.7}
POINTS = round_parameters(
    np.array([0, 0.4, 1.3]), np.array([1.0, 0.2, 1.5]), unitary_group.rvs(2, 3, random_state=1)
)


def noisy_distribution(circuit, noise):
    return as_table(noisy_outcomes(circuit, noise))


def resolved(deal, device):
    return cirq.resolve_parameters(qbj.compile(deal, device=device, strategy="H").circuit, ANGLES)


def by_cirq(circuit, noise):
    noisy = circuit.with_noise(noise)
    at, measurement, _ = next(noisy.findall_operations_with_gate_type(cirq.MeasurementGate))
    simulator = cirq.DensityMatrixSimulator(dtype=np.complex128)
    result = simulator.simulate(noisy[:at], qubit_order=measurement.qubits)
    return result.final_density_matrix.diagonal().real


def as_dict(probabilities):
    width = len(probabilities).bit_length() - 1
    return {f"{index:0{width}b}": p for index, p in enumerate(probabilities)}


@pytest.mark.parametrize("device", GOOGLE_PROCESSORS)
@pytest.mark.parametrize("with_qsim", [True, False])
def test_exact_noise_matches_cirqs_density_matrix(device, with_qsim, monkeypatch):
    circuit = resolved("2,2 v A", device)
    properties = virtual_engine_factory.load_device_noise_properties(device)
    expected = by_cirq(circuit, cirq_google.NoiseModelFromGoogleNoiseProperties(properties))
    if not with_qsim:
        monkeypatch.setattr(backend, "qsimcirq", None)
    noise = load_processor(device).noise_on(circuit.all_qubits())
    assert noisy_distribution(circuit, noise) == pytest.approx(expected, abs=1e-6)


def test_exact_noise_matches_the_noisy_virtual_machine():
    circuit = resolved("2,2 v 3", "rainbow")
    engine = virtual_engine_factory.create_default_noisy_quantum_virtual_machine(
        "rainbow", simulator_class=type(backend.simulator()), seed=5
    )
    shots = 20_000 if backend.has_qsim() else 150
    counts = bit_counts(engine.get_sampler("rainbow").run(circuit, repetitions=shots))
    assert_counts_follow(
        counts, as_dict(noisy_distribution(circuit, load_processor("rainbow").noise))
    )


def test_trajectories_follow_the_density_matrix():
    circuit, noise = resolved("2,2 v 3", "weber"), load_processor("weber").noise
    counts = trajectory_counts(circuit, noise, 20_000 if backend.has_qsim() else 1_000, seed=2)
    assert_counts_follow(counts, as_dict(noisy_distribution(circuit, noise)))


@pytest.mark.parametrize("device", ["willow_pink", "weber"])
@pytest.mark.parametrize("encoding", ["rank", "strategy"])
def test_the_grid_shortcut_matches_direct_simulation(device, encoding):
    processor = load_processor(device)
    (compiled,) = ENCODINGS[encoding]._compile_(qbj.Rules(), [qbj.Deal((1, 2), 3)], processor)
    circuits = [cirq.resolve_parameters(compiled.circuit, point) for point in resolvers(POINTS)]
    noise = processor.noise_on(compiled.circuit.all_qubits())
    direct = np.array([noisy_distribution(circuit, noise) for circuit in circuits])
    for ignores_angles in (True, False):
        found = noisy_response(compiled.circuit, noise, ignores_angles).distribution(POINTS)
        assert found.shares == pytest.approx(direct, abs=1e-6)

    shortcut = ideal_response(compiled.circuit).distribution(POINTS)
    for circuit, weights in zip(circuits, shortcut.weights(), strict=True):
        ideal = as_dict(noisy_distribution(circuit, cirq.NO_NOISE))
        assert dict.fromkeys(ideal, 0) | weights == pytest.approx(ideal, abs=1e-6)


class Crosstalk(cirq.NoiseModel):
    """Ties three qubits together in every moment, so the head cannot be split off."""

    def noisy_moment(self, moment, system_qubits):
        return [
            moment,
            (cirq.CCX**0.05).on(*system_qubits[-3:]),
            cirq.CNOT(*system_qubits[::4]) ** 0.1,
        ]


class OverRotation(cirq.NoiseModel):
    """Depends on a gate's angle, and silently skips symbolic gates."""

    def noisy_operation(self, op):
        if isinstance(op.gate, cirq.PhasedXZGate) and not cirq.is_parameterized(op):
            return [op, cirq.X(*op.qubits) ** (0.1 * op.gate.x_exponent)]
        return op


@pytest.mark.parametrize(
    "noise", [Crosstalk(), OverRotation(), cirq.ConstantQubitNoiseModel(cirq.amplitude_damp(0.01))]
)
def test_any_noise_model(noise):
    deal, line = qbj.Deal((2, 2), 3), load_processor("line:5")
    (compiled,) = ENCODINGS["rank"]._compile_(qbj.Rules(), [deal], line)
    response = noisy_response(compiled.circuit, noise, ignores_angles=False)
    circuits = [cirq.resolve_parameters(compiled.circuit, point) for point in resolvers(POINTS)]
    expected = np.array([by_cirq(circuit, noise) for circuit in circuits])
    assert response.distribution(POINTS).shares == pytest.approx(expected, abs=1e-6)


def test_a_state_too_large_for_memory_never_reaches_the_simulator():
    with pytest.raises(qbj.InputError, match="too large for memory"):
        backend.final_state(cirq.Circuit(), cirq.LineQubit.range(45))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_closed_form_of_depolarising_noise(count):
    channel, qubits = cirq.depolarize(0.3, count), cirq.LineQubit.range(count)
    listed = cirq.KrausChannel(cirq.kraus(channel))
    assert superoperator(channel(*qubits)) == pytest.approx(superoperator(listed(*qubits)))
