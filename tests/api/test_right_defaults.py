"""Runs whose default settings must give the right figure, or a message that names the cause."""

import cirq
import pytest

import qbj
from qbj.devices.processors import load_processor
from qbj.simulators import density
from qbj.support.progress import notice_once

PAIR = {"rules": qbj.Rules(deck=(0, 3, 5)), "encoding": "strategy", "gamma": "pi/2"}
A, B = cirq.LineQubit.range(2)


def test_a_perfect_sampler_is_not_corrected_for_a_models_errors(tmp_path):
    arguments = PAIR | {"device": "weber", "shots": 500, "sampler": cirq.Simulator(seed=1)}
    result = qbj.compare(**arguments)
    assert result.measured_readout
    assert result.points[0].mitigated == pytest.approx(result.points[0].ideal, abs=1e-9)

    assert not qbj.compare(correct_readout=False, out=tmp_path, **arguments).measured_readout
    (reported,) = qbj.report(tmp_path).runs
    assert reported.mitigation == ("postselection",)
    assert reported.points[0].mitigated == pytest.approx(result.points[0].ideal, abs=1e-9)


def test_a_samplers_own_model_or_a_given_one_is_trusted():
    noise, arguments = load_processor("weber").noise, PAIR | {"device": "weber", "shots": 10}
    circuits = [
        qbj.compare(dry_run=True, **arguments, **each).circuits
        for each in (
            {"sampler": cirq.Simulator(noise=load_processor("rainbow").noise)},
            {"sampler": qbj.ExactNoiseSimulator(noise)},
            {"sampler": cirq.ZerosSampler(), "noise": noise},
        )
    ]
    assert circuits[0] - 2 == circuits[1] == circuits[2]


class Wrapping(cirq.NoiseModel):
    def __init__(self, *models):
        self.models = models

    def noisy_moment(self, moment, system_qubits):
        return self.models[0].noisy_moment(moment, system_qubits)


@pytest.mark.parametrize(
    "model",
    [
        lambda **tag: cirq.devices.ThermalNoiseModel({A, B}, {cirq.CZPowGate: 40}, 0, 1e-3, **tag),
        lambda **tag: Wrapping(
            cirq.devices.InsertionNoiseModel(
                {cirq.OpIdentifier(cirq.CZPowGate): cirq.bit_flip(0.1).on(A)}, **tag
            )
        ),
    ],
)
def test_compiled_gates_are_physical(model):
    (default,), (told,) = (
        qbj.compare(device="line:2", noise=noise, **PAIR).points
        for noise in (model(), model(require_physical_tag=False))
    )
    assert default.tvd > 0.01
    assert default.noisy == pytest.approx(told.noisy, abs=1e-12)


def test_the_budget_of_no_noise_is_zero():
    (point,) = qbj.compare(device="weber", budget=True, noise_scale=0, **PAIR).points
    assert [each.noisy for each in point.budget] == pytest.approx([0] * 5, abs=1e-9)


@pytest.mark.parametrize("inside", [cirq.X(A), cirq.measure(B), cirq.Moment()])
def test_endless_repetitions_are_refused_at_once(inside):
    inner = cirq.CircuitOperation(cirq.FrozenCircuit(inside), repetitions=10**4)
    loop = cirq.CircuitOperation(cirq.FrozenCircuit(inner), repetitions=10**5)
    circuit = cirq.Circuit(loop, cirq.measure(A, key="m"))
    for run in (
        lambda: qbj.play(
            qbj.Game("loop", [qbj.Case("all", 1, circuit, {"0": 1})]), device="line:2"
        ),
        lambda: qbj.ExactNoiseSimulator().run(circuit),
        lambda: qbj.SparseSimulator().run(circuit),
        lambda: qbj.compare(device="line:2", transformer=lambda _: circuit, **PAIR),
    ):
        with pytest.raises(qbj.InputError, match=r"1,000,000,00\d operations"):
            run()


def test_a_long_simulation_is_announced_before_it_starts(monkeypatch, caplog):
    def stop(*_):
        raise TimeoutError

    notice_once.cache_clear()
    monkeypatch.setattr(density.live, "passages", stop)
    qubits = cirq.LineQubit.range(12)
    layers = [cirq.CZ(qubit, qubit + 1) for qubit in qubits[:-1]] * 80
    with pytest.raises(TimeoutError):
        qbj.ExactNoiseSimulator().probabilities(cirq.Circuit(layers, cirq.measure(*qubits)))
    assert "will take minutes: a circuit keeps about 12 qubits alive" in caplog.text
