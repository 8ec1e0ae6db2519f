import dataclasses

import cirq
import pytest
from cirq_google.engine import virtual_engine_factory

from qbj.devices.calibration import Calibration, GateFigures, GateSite, QubitFigures
from qbj.devices.google_properties import read_properties
from qbj.devices.noise_sources import with_each_source, with_scaled_noise
from qbj.devices.processors import GOOGLE_PROCESSORS, load_processor
from qbj.devices.rates import coupler_errors

A, B = cirq.LineQubit.range(2)
CZ = GateSite(cirq.CZPowGate, (A, B))


@dataclasses.dataclass
class Holding(cirq.NoiseModel):
    """The model of a vendor other than Google, which only shows what it was built from."""

    calibration: Calibration

    def noisy_operation(self, operation):
        return operation


def other_vendors():
    """B has no readout errors and no Tφ, and the coupler is slower than its kind."""
    qubits = {A: QubitFigures(1e5, 5e4, 0.01, 0.03), B: QubitFigures(2e5)}
    durations = {GateSite(cirq.CZPowGate, ()): 50.0, CZ: 100.0}
    return Calibration(qubits, {CZ: GateFigures(0.01)}, durations, Holding)


@pytest.fixture
def processor(monkeypatch):
    monkeypatch.setattr("qbj.devices.processors.calibration_of", lambda noise: noise.calibration)
    return dataclasses.replace(load_processor("line:2"), noise=other_vendors().noise_model())


@pytest.mark.parametrize("name", GOOGLE_PROCESSORS)
def test_googles_properties_come_back_whole(name):
    properties = virtual_engine_factory.load_device_noise_properties(name)
    model = read_properties(properties).noise_model()
    assert model._json_dict_()["noise_properties"] == dataclasses.replace(
        properties, validate=False
    )


def test_the_budget_depolarises_as_cirq_does_to_the_last_bit():
    willow = load_processor("willow_pink")
    cirqs = {
        GateSite(key.gate_type, key.qubits): GateFigures(op.gate.p)
        for part in willow.noise.noise_models
        for key, op in getattr(part, "ops_added", {}).items()
        if isinstance(op.gate, cirq.DepolarizingChannel)
    }
    alone = with_each_source(willow)
    ours = alone["one_qubit"].noise_calibration.gates | alone["two_qubit"].noise_calibration.gates
    assert ours == cirqs


def test_scaling_leaves_unknown_figures_unknown(processor):
    scaled = with_scaled_noise(processor, 2).noise.calibration
    assert scaled.qubits == {A: QubitFigures(5e4, 2.5e4, 0.02, 0.06), B: QubitFigures(1e5)}
    assert scaled.gates == {CZ: GateFigures(0.02)}


def test_placement_and_the_budget_go_by_a_couplers_own_duration(processor):
    # To first order, a qubit's Pauli error in a time t is t/2·(1/T1 + 1/Tφ).
    expected = pytest.approx(0.01 - 50 * (1 / 1e5 + 1 / 5e4 + 1 / 2e5), abs=5e-6)
    (placed_by,) = coupler_errors(other_vendors(), (A, B), [cirq.CZ]).calibrated
    assert placed_by.depolarizing == expected
    assert (
        with_each_source(processor)["two_qubit"].noise.calibration.gates[CZ].pauli_error == expected
    )
