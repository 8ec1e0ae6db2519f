import functools

import numpy as np
import pytest
from cirq_google.engine import virtual_engine_factory

import qbj
from qbj.circuits.measurements import Measurements
from qbj.devices.processors import load_processor
from qbj.mitigation.scoring import estimate
from qbj.pipeline.model import readout_errors
from qbj.simulators.distributions import Histogram, every_string

BITS = np.array([[0.1, 0.2, 0.3, 0.4]])


def test_readout_errors_are_the_calibrations():
    circuit = qbj.compile("2,2 v 3", device="weber").circuit
    calibrated = virtual_engine_factory.load_device_noise_properties("weber").readout_errors
    expected = np.array([calibrated[qubit] for qubit in circuit[-1].operations[0].qubits])
    assert readout_errors(Measurements.of(circuit), load_processor("weber").noise) == pytest.approx(
        expected
    )


@pytest.mark.parametrize("correct", [True, False])
@pytest.mark.parametrize("discard", [True, False])
def test_figures_match_dense_arithmetic(correct, discard):
    readout, rng = qbj.circuit("A,3 v A").readout, np.random.default_rng(4)
    ideal, payoffs = np.zeros((2, 64))
    ideal[readout.indices], payoffs[readout.indices] = readout.ideal(BITS)[0], readout.payoffs
    errors = rng.uniform(0, 0.1, (6, 2))
    confusion = functools.reduce(np.kron, [[[1 - a, b], [a, 1 - b]] for a, b in errors])
    before_readout = 0.8 * ideal + 0.2 * rng.dirichlet(np.ones(64))
    read = confusion @ before_readout

    measured = Histogram.exact(every_string(6), read[None])
    estimator = qbj.Estimator(errors, discard_illegal=discard)
    estimator = qbj.ReadoutCorrection().adjust(estimator) if correct else estimator
    found, tally = estimate(readout, measured, estimator), readout._tally_(measured)
    used = before_readout if correct else read
    kept = used[readout.indices].sum() if discard else 1
    assert found.value == pytest.approx([used @ payoffs / kept])
    assert found.stderr == [0]
    assert tally.payoff == pytest.approx([read @ payoffs])
    assert tally.illegal == pytest.approx([1 - read[readout.indices].sum()])


def test_bits_that_read_almost_at_random_are_left_uncorrected():
    errors = np.array([[0.1, 0.2], [0.5, 0.4999], [0.3, 0.699], [0.5, 0.5]])
    corrections = qbj.ReadoutCorrection().adjust(qbj.Estimator(errors)).corrections
    assert [np.array_equal(each, np.eye(2)) for each in corrections] == [False, True, False, True]


def test_a_deal_whose_every_shot_is_illegal_is_void():
    readout, measured = qbj.circuit("A,3 v A").readout, Histogram.from_weights([{"000000": 2}])
    found = estimate(readout, measured, qbj.Estimator(np.zeros((6, 2)), discard_illegal=True))
    assert (found.value, readout._tally_(measured).illegal) == ([0], [1])


def test_estimates_on_the_same_shots_have_the_error_of_their_sum_shot_by_shot():
    counts = {"00": 30, "01": 50, "10": 15, "11": 5}
    measured, estimator = Histogram.from_weights([counts]), qbj.Estimator(np.zeros((2, 2)))
    tables = np.array([[1, 0, 2, -1], [3, 1, 0, 0]])
    first, second = (
        estimate(
            qbj.TableReadout.from_payoffs(dict(zip(counts, table, strict=True))),
            measured,
            estimator,
            ["task"],
        )
        for table in tables
    )
    shots = np.repeat(tables[0] - 2 * tables[1], list(counts.values()))
    assert (first - 2 * second).value == pytest.approx([shots.mean()])
    assert (first - 2 * second).stderr == pytest.approx([shots.std(ddof=1) / 10])


def test_errors_follow_through_arithmetic():
    readout, estimator = (
        qbj.TableReadout.from_payoffs({"0": 1, "1": 3}),
        qbj.Estimator(np.zeros((1, 2))),
    )
    a, b = (
        estimate(readout, Histogram.from_weights([{"0": zeros, "1": 100 - zeros}]), estimator)
        for zeros in (20, 60)
    )
    relative = np.hypot(1.5 * a.stderr / a.value, 0.5 * b.stderr / b.value)
    found = a**1.5 / b**0.5
    assert found.value == pytest.approx(2.6**1.5 / 1.8**0.5)
    assert found.stderr == pytest.approx(found.value * relative)
    assert (1 - a + a).shot_variance == pytest.approx([0])
