import functools

import numpy as np
import pytest
from cirq_google.engine import virtual_engine_factory

import qbj
from qbj.devices.processors import load_processor
from qbj.runs.estimates import Mitigation, Observed, estimate, readout_errors

BITS = np.array([[0.1, 0.2, 0.3, 0.4]])


def test_readout_errors_are_the_calibrations():
    circuit = qbj.compile("2,2 v 3", device="weber").circuit
    calibrated = virtual_engine_factory.load_device_noise_properties("weber").readout_errors
    expected = np.array([calibrated[qubit] for qubit in circuit[-1].operations[0].qubits])
    assert readout_errors(circuit, load_processor("weber").noise) == pytest.approx(expected)


@pytest.mark.parametrize("correct", [True, False])
@pytest.mark.parametrize("discard", [True, False])
def test_figures_match_dense_arithmetic(correct, discard):
    readout, rng = qbj.circuit("A,3 v A").readout, np.random.default_rng(4)
    ideal, payoffs = np.zeros((2, 64))
    ideal[readout.indices], payoffs[readout.indices] = readout.ideal(BITS)[0], readout.payoffs
    misreads = rng.uniform(0, 0.1, (6, 2))
    confusion = functools.reduce(np.kron, [[[1 - a, b], [a, 1 - b]] for a, b in misreads])
    before_readout = 0.8 * ideal + 0.2 * rng.dirichlet(np.ones(64))
    read = confusion @ before_readout

    observed = Observed(np.arange(64), read[None], np.array([np.inf]))
    found = estimate(readout, misreads, observed, BITS, Mitigation(correct, discard))
    used = before_readout if correct else read
    kept = used[readout.indices].sum() if discard else 1
    assert found.mitigated == pytest.approx([used @ payoffs / kept])
    assert found.noisy == pytest.approx([read @ payoffs])
    assert found.tvd == pytest.approx([np.abs(read - ideal).sum() / 2])
    assert found.discarded == pytest.approx([1 - read[readout.indices].sum()])
    assert found.variance == [0]


def test_a_deal_whose_every_shot_is_illegal_is_void():
    readout, observed = qbj.circuit("A,3 v A").readout, Observed.from_weights([{"000000": 2}])
    found = estimate(readout, np.zeros((6, 2)), observed, BITS, Mitigation())
    assert (found.mitigated, found.discarded, found.variance) == ([0], [1], [0])
