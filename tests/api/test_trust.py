"""Figures that a referee can trust: the control, the errors, and the noise really applied."""

import dataclasses
import logging

import cirq
import cirq_google
import numpy as np
import pytest
from cirq_google.engine import virtual_engine_factory
from scipy.stats import binom

import qbj
from qbj.devices.processors import load_processor
from qbj.pipeline.shot_floor import expected_tvd
from qbj.records import lines
from tests import reference
from tests.pipeline.helpers import FLAGS, QUICK

PAIR = {"encoding": "strategy", "gamma": "pi/2"}
NEARLY_EQUAL = np.arange(300) * 1e-9  # Each point has a stream of its own.


class AfterQuarterTurns(cirq.NoiseModel):
    """Depolarises after a gate with x = ±1/2, and so does nothing at most angles."""

    def __init__(self, rate):
        self.rate = rate

    def noisy_operation(self, op):
        is_quarter = (
            isinstance(op.gate, cirq.PhasedXZGate)
            and not cirq.is_parameterized(op)
            and np.isclose(abs(op.gate.x_exponent), 0.5)
        )
        return [op, cirq.depolarize(self.rate).on(*op.qubits)] if is_quarter else op


class FairCoins(cirq.Sampler):
    def __init__(self):
        self._rng = np.random.default_rng(1)

    def run_sweep(self, program, params, repetitions=1):
        shape = repetitions, 1, len(program[-1].qubits)
        return [
            cirq.ResultDict(params=each, records={"round": self._rng.integers(2, size=shape)})
            for each in cirq.to_resolvers(params)
        ]


@pytest.mark.parametrize(
    "play",
    [{"strategy": "Y"}, {"strategy": cirq.X**0.3}, {"dealer_move": "X"}, {"strategy": "su2"}],
)
def test_the_control_is_always_the_best_classical_play(play, tmp_path):
    (classical,) = qbj.compare(encoding="strategy", gamma=0).points
    (point,) = qbj.compare(out=tmp_path, **PAIR, **play).points
    assert point.control == pytest.approx(classical.mitigated, abs=3e-4)
    assert point.control == pytest.approx(-0.017, abs=2e-3)
    assert qbj.report(tmp_path).runs[0].points[0].control == pytest.approx(point.control)


def test_old_records_of_a_fixed_move_open_with_no_control(tmp_path, cli):
    qbj.compare(strategy="Y", gamma=[0, 1], out=tmp_path, **QUICK)
    (path,) = tmp_path.glob("*.jsonl")
    records = [lines.decode(line) for line in path.read_bytes().splitlines()]
    old = [record | {"format_version": 1} for record in records if not record.get("label")]
    path.write_bytes(b"".join(lines.encode(record["kind"], record) for record in old))
    assert [point.control for point in qbj.report(tmp_path).runs[0].points] == [None, None]
    assert "no classical control" in cli.text("report", tmp_path)
    again = qbj.compare(strategy="Y", gamma=[0, 1], out=tmp_path, **QUICK)
    assert qbj.report(tmp_path).runs[0].points[1].gain == pytest.approx(again.points[1].gain)


def test_no_gain_is_claimed_where_there_is_none(cli):
    flags = "compare", *FLAGS, "--theta=0", "--shots=1000"
    for seed in range(4):
        assert "No point gains over it by more than the errors" in cli.text(*flags, "--seed", seed)
    assert "Largest gain" in cli.text("compare", *FLAGS, "--shots=1000", "--seed=1")


def test_picking_the_best_of_many_points_is_allowed_for():
    result = qbj.compare(gamma=1, theta=NEARLY_EQUAL, shots=300, seed=1, **QUICK)
    scores = [point.gain / point.gain_stderr for point in result.points]
    assert max(scores) > 2
    assert result.best_point is None


def test_the_error_of_the_gain_is_honest():
    (exact,) = qbj.compare(gamma=1, theta=1, **QUICK).points
    frame = qbj.compare(gamma=1, theta=1 + NEARLY_EQUAL, shots=200, seed=2, **QUICK).to_dataframe()
    assert ((frame.gain - exact.gain) / frame.gain_stderr).std() == pytest.approx(1, abs=0.1)


def test_one_shot_gives_no_error_and_no_claim(cli):
    flags = "compare", "--encoding=strategy", "--device=weber", "--gamma=1", "--shots=1", "--seed=3"
    (point,) = cli.json(*flags)["points"]
    assert point["stderr"] is point["gain_stderr"] is point["shots_for_5_sigma"] is None
    assert "too few" in cli.text(*flags)


@pytest.mark.parametrize("shots", [5, 20])
def test_shots_that_all_agree_still_have_an_error_that_covers(shots):
    arguments = QUICK | {"depolarize": 0.002}
    (exact,) = qbj.compare(gamma=0, **arguments).points
    frame = qbj.compare(gamma=NEARLY_EQUAL, shots=shots, seed=1, **arguments).to_dataframe()
    assert frame.stderr.min() > 0
    assert (abs(frame.mitigated - exact.mitigated) <= 2 * frame.stderr).mean() >= 0.95


def test_the_floors_are_what_a_perfect_chip_shows():
    arguments = {"device": "line:2", "encoding": "strategy", "shots": 135, "seed": 4}
    for extrapolate in (False, True):
        result = qbj.compare(gamma=0.9 + NEARLY_EQUAL, extrapolate=extrapolate, **arguments)
        mean = result.to_dataframe().mean(numeric_only=True)
        assert mean.tvd == pytest.approx(mean.tvd_floor, rel=0.05)
        assert mean.deal_error == pytest.approx(mean.deal_error_floor, rel=0.07)


@pytest.mark.parametrize("shots", [1, 7, 135])
def test_de_moivres_formula(shots):
    chances, counts = np.array([0, 0.02, 1 / 7, 0.98 - 1 / 7]), np.arange(shots + 1)
    plain = sum(binom.pmf(counts, shots, p) @ abs(counts / shots - p) for p in chances) / 2
    assert expected_tvd(chances[None], np.array([shots])) == pytest.approx([plain])
    assert expected_tvd(np.array([[1.0, 0.0]]), np.array([shots])) == [0]


def test_fair_coins_score_as_a_dead_chip():
    arguments = {"device": "line:2", "sampler": FairCoins(), "shots": 20_000} | PAIR
    (point,) = qbj.compare(correct_readout=False, **arguments).points
    mixed = sum(row["cases"] * sum(row["payoffs"]) / 4 for row in reference.PAPER.values()) / 168
    assert point.dead_chip == pytest.approx(mixed)
    assert point.noisy == pytest.approx(point.dead_chip, abs=3 * point.stderr)


def test_a_model_that_passes_on_the_processors_own_changes_nothing():
    class PassedOn(cirq.NoiseModel):
        def noisy_moments(self, moments, system_qubits):
            return load_processor("rainbow").noise.noisy_moments(moments, system_qubits)

    arguments = {"device": "rainbow", "encoding": "strategy"}
    assert qbj.compile("2,3 v 3", noise=PassedOn(), **arguments) == qbj.compile(
        "2,3 v 3", **arguments
    )
    arguments |= {"rules": qbj.Rules(deck=(0, 3, 5)), "gamma": 1}
    (ours,), (theirs,) = (qbj.compare(noise=n, **arguments).points for n in (None, PassedOn()))
    assert (theirs.noisy, theirs.mitigated) == pytest.approx((ours.noisy, ours.mitigated), abs=1e-6)


class Bare(cirq_google.NoiseModelFromGoogleNoiseProperties):
    pass


class Overriding(cirq_google.NoiseModelFromGoogleNoiseProperties):
    def noisy_moments(self, moments, system_qubits):
        return super().noisy_moments(moments, system_qubits)


@pytest.mark.parametrize("kind", [cirq.devices.NoiseModelFromNoiseProperties, Bare, Overriding])
def test_any_model_of_a_calibration_is_the_same_as_googles(kind):
    noise = kind(virtual_engine_factory.load_device_noise_properties("weber"))
    arguments = {"rules": qbj.Rules(deck=(0, 3, 5)), "device": "weber"} | PAIR
    (ours,), (theirs,) = (qbj.compare(noise=n, **arguments).points for n in (None, noise))
    assert (theirs.noisy, theirs.tvd) == pytest.approx((ours.noisy, ours.tvd), abs=1e-6)


def test_noise_that_comes_only_at_special_angles_is_applied(tmp_path):
    def by_cirq(noise):
        total = 0
        for row in qbj.table().deals:
            compiled = qbj.compile(
                qbj.Deal(row.player, row.up), device="line:2", encoding="strategy"
            )
            circuit = cirq.resolve_parameters(
                compiled.circuit, {"gamma": np.pi / 2, "theta": np.pi / 2}
            )
            order = circuit[-1].operations[0].qubits
            result = cirq.DensityMatrixSimulator().simulate(
                circuit[:-1].with_noise(noise), qubit_order=order
            )
            total += (
                row.weight * result.final_density_matrix.diagonal().real @ compiled.readout.payoffs
            )
        return total

    def closure(rate):
        class Hidden(cirq.NoiseModel):
            def noisy_operation(self, op):
                return AfterQuarterTurns(rate).noisy_operation(op)

        return Hidden()

    # In one folder, so that no strength can be given another's results.
    models = [AfterQuarterTurns(0.05), AfterQuarterTurns(0.1), closure(0.05), closure(0.1)]
    results = [qbj.compare(device="line:2", noise=each, out=tmp_path, **PAIR) for each in models]
    expected = [by_cirq(each) for each in models[:2]] * 2
    assert [result.points[0].noisy for result in results] == pytest.approx(expected, abs=1e-6)
    assert expected[0] == pytest.approx(0.0423, abs=1e-4)
    assert results[0].noise == "AfterQuarterTurns(rate=0.05)"
    assert len({run.noise for run in qbj.report(tmp_path).runs}) == 4


@pytest.mark.parametrize(
    ("noise", "words"),
    [
        (cirq.ConstantQubitNoiseModel(cirq.depolarize(0)), "adds nothing to the circuit"),
        (AfterQuarterTurns(0.05), "adds nothing to two-qubit gates"),
        (cirq.ConstantQubitNoiseModel(cirq.depolarize(0.01)), None),
    ],
)
def test_a_model_that_adds_nothing_gets_a_notice(noise, words, caplog):
    with caplog.at_level(logging.WARNING):
        qbj.compare(qbj.Rules(deck=(0, 3, 5)), device="line:2", noise=noise, **PAIR)
    assert words in caplog.text if words else not caplog.text


def test_two_strengths_of_one_class_have_two_names():
    properties = virtual_engine_factory.load_device_noise_properties("rainbow")
    models = [
        cirq_google.NoiseModelFromGoogleNoiseProperties(properties.with_params(t1_ns=t1))
        for t1 in (1e4, 2e4)
    ]
    models += [cirq.ConstantQubitNoiseModel(cirq.bit_flip(p)) for p in (0.1, 0.1000001)]
    assert len({load_processor("rainbow", each).noise_name for each in [None, *models]}) == 5


def test_titles_and_tables_name_the_noise_the_move_and_the_shots():
    result = qbj.compare(strategy="Y", shots=1234, gamma=1, **QUICK)
    assert result.title.endswith("noise: depolarize 0.05; move: Y; 1,234 shots a deal")
    row = result.to_dataframe().iloc[0]
    assert (row.noise, row.strategy, row.shots) == ("depolarize 0.05", "Y", 1234)


def test_measured_readout_corrects_a_chip_that_the_model_gets_wrong(tmp_path):
    class Misreading(cirq.NoiseModel):
        def noisy_operation(self, op):
            return (
                [cirq.amplitude_damp(0.2).on_each(op.qubits), op] if cirq.is_measurement(op) else op
            )

    def run(seed, **arguments):
        sampler = qbj.ExactNoiseSimulator(Misreading(), seed)
        rules = qbj.Rules(deck=(0, 3, 5))
        return qbj.compare(
            rules, device="line:2", sampler=sampler, shots=4_000, **PAIR, **arguments
        )

    (trusting,) = run(1, noise=cirq.NO_NOISE).points
    measured = run(1, out=tmp_path)
    (point,) = measured.points
    assert abs(trusting.mitigated - trusting.ideal) > 10 * trusting.stderr
    assert abs(point.mitigated - point.ideal) < 3 * point.stderr
    assert qbj.report(tmp_path).to_dict() == {"runs": [measured.to_dict()]}


def test_a_readout_that_cannot_be_inverted_gives_no_error_and_no_gain(caplog):
    arguments = {"device": "line:2", "shots": 200, "measure_readout": True} | PAIR
    for sampler in (cirq.ZerosSampler(), FairCoins()):
        (point,) = qbj.compare(sampler=sampler, **arguments).points
        assert point.stderr is point.shots_for_5_sigma is None
    assert "can tell 0 from 1" in caplog.text


@pytest.mark.slow
def test_the_error_includes_the_calibrations_own_shots():
    arguments = {"device": "weber", "strategy": "X", "noise_scale": 3, "measure_readout": True}
    points = [
        qbj.compare(shots=300, seed=seed, **PAIR, **arguments).points[0] for seed in range(200)
    ]
    for value, error in (("mitigated", "stderr"), ("gain", "gain_stderr")):
        values, errors = ([getattr(point, name) for point in points] for name in (value, error))
        assert np.std(values) == pytest.approx(np.mean(errors), rel=0.15)
    arguments["measure_readout"] = False
    (trusting,) = qbj.compare(shots=300, seed=0, **PAIR, **arguments).points
    assert points[0].stderr > 1.3 * trusting.stderr


def test_a_dry_run_counts_what_is_missing_and_writes_nothing(cli, tmp_path):
    flags = "compare", *FLAGS, "--gamma=0:1:3", "--out", tmp_path / "new"
    cost = {"tasks": 48, "circuits": 16, "total_shots": 4_800}
    assert cli.json(*flags, "--shots=100", "--dry-run") == cost
    assert not (tmp_path / "new").exists()
    cli.json(*flags, "--shots=100")
    cost = qbj.compare(gamma="0:1:3", shots=150, out=tmp_path / "new", dry_run=True, **QUICK)
    assert dataclasses.astuple(cost) == (48, 16, 2_400)
