"""A sampler's shots count once, and only with those of the same sampler."""

import functools

import cirq
import numpy as np
import pytest

import qbj
from tests.pipeline.test_resuming import RULES, bell


class Sorting(cirq.Sampler):
    """Gives its shots in ascending order, as qsim does."""

    def __init__(self, seed):
        self.simulator = cirq.Simulator(seed=seed)

    def run_sweep(self, program, params, repetitions=1):
        results = self.simulator.run_sweep(program, params, repetitions)
        shots = (np.array(sorted(each.measurements["round"].tolist())) for each in results)
        return [cirq.ResultDict(measurements={"round": each}) for each in shots]


@pytest.mark.parametrize("sampler", [lambda seed: cirq.Simulator(seed=seed), Sorting])
def test_a_sampler_that_is_seeded_again_adds_nothing(tmp_path, caplog, sampler):
    def run(shots, seed):
        place = {"device": "line:2", "out": tmp_path, "sampler_name": "mine"}
        return qbj.nonlocal_game("chsh", shots=shots, sampler=sampler(seed), **place)

    first = run(50, seed=1)
    again = run(100, seed=1)
    assert (again.shots, again.p_value) == (50, first.p_value)
    assert "same seed again" in caplog.text
    assert [run(100, seed=2).shots, run(150, seed=3).shots] == [100, 150]


def test_a_longer_repeat_of_one_circuit_is_known_by_its_order(tmp_path):
    def run(shots, seed):
        sampler = cirq.Simulator(seed=seed)
        return qbj.play(bell(), device="line:2", shots=shots, sampler=sampler, out=tmp_path).shots

    assert [run(50, 1), run(90, 1), run(500, 1), run(500, 2)] == [50, 50, 50, 500]


def test_results_that_are_equal_by_right_or_by_chance_top_up(tmp_path):
    options = {"device": "line:2", "encoding": "strategy", "gamma": "pi/2", "out": tmp_path / "a"}
    for shots in (50, 100):
        sampler = cirq.Simulator(seed=1)
        assert qbj.compare(RULES, shots=shots, sampler=sampler, **options).shots == shots
    options = {"device": "line:2", "sampler": Sorting(1), "out": tmp_path / "b"}
    assert [qbj.play(bell(), shots=n, **options).shots for n in range(4, 41, 4)][-1] == 40
    assert qbj.load_records(tmp_path / "b").shots.sum() == 40


def test_simulators_are_told_apart_by_their_noise(tmp_path):
    options = {"device": "line:2", "shots": 200, "out": tmp_path}
    perfect = qbj.play(bell(), sampler=cirq.DensityMatrixSimulator(seed=1), **options)
    noisy = cirq.DensityMatrixSimulator(noise=cirq.depolarize(0.2), seed=1)
    assert qbj.play(bell(), sampler=noisy, **options).points[0].noisy < 0.8
    assert (perfect.points[0].noisy, len(qbj.report(tmp_path).games)) == (1, 2)


def test_other_samplers_of_one_class_need_a_name(tmp_path):
    play = functools.partial(qbj.play, bell(), device="line:2", out=tmp_path)
    sampler = Sorting(1)
    assert [play(shots=shots, sampler=sampler).shots for shots in (5, 9)] == [5, 9]
    sampler.simulator = cirq.ZerosSampler()
    for other in (sampler, Sorting(2)):
        with pytest.raises(qbj.InputError, match="sampler_name='Sorting'"):
            play(shots=12, sampler=other)
    assert play(shots=3, sampler=Sorting(2), sampler_name="Sorting").shots == 9
    assert play(shots=3, sampler=Sorting(2), sampler_name="other").shots == 3


def test_shots_are_reported_once_when_their_readout_errors_are_measured_later(tmp_path):
    options = {"device": "line:2", "shots": 20, "sampler": cirq.Simulator(seed=1), "out": tmp_path}
    qbj.play(bell(), **options)
    assert qbj.play(bell(), measure_readout=True, **options).computed == 2
    assert len(qbj.report(tmp_path).games) == 1


def test_a_run_is_one_curve_whatever_shots_its_points_have(tmp_path):
    options = {"device": "line:2", "encoding": "strategy", "depolarize": 0.01, "out": tmp_path}
    whole = qbj.compare(RULES, gamma="0:pi/2:3", shots=500, seed=1, **options)
    qbj.compare(RULES, gamma="pi/2", shots=2000, seed=1, **options)
    (run,) = qbj.report(tmp_path).runs
    assert (run.shots, len(run.points)) == (500, 3)
    assert run.best_point.gamma == whole.best_point.gamma == np.pi / 2
