"""Wide, thin circuits: transfer matrices against the plain density matrix, and their shots."""

import json
import pickle

import cirq
import numpy as np
import pytest
import sympy

import qbj
from qbj.simulators import density, live, schedules
from qbj.simulators.distributions import Histogram, TransferDistribution, every_string, from_records
from qbj.simulators.reach import is_within_reach
from qbj.simulators.responses import ideal_response, noisy_response

NOISE = cirq.ConstantQubitNoiseModel(cirq.amplitude_damp(0.03))
POINTS = {"t": np.array([0.2, 0.9, 1.4])}


def random_circuit(seed, qubits=6):
    """Returns a circuit with a symbolic head, one qubit unmeasured, and the rest out of order."""
    rng = np.random.default_rng(seed)
    line = cirq.LineQubit.range(qubits)
    head = cirq.PhasedXZGate(x_exponent=sympy.Symbol("t"), z_exponent=0.3, axis_phase_exponent=0.1)
    circuit = cirq.Circuit(head(line[0]), cirq.H(line[1]), cirq.CZ(*line[:2]), head(line[1]))
    for _ in range(9):
        pair = [line[at] for at in rng.choice(qubits, 2, replace=False)]
        circuit.append(cirq.MatrixGate(cirq.testing.random_unitary(4, random_state=seed))(*pair))
    measured = [line[at] for at in rng.permutation(qubits)[1:]]
    return circuit + cirq.Circuit(cirq.I.on_each(line), cirq.Moment(cirq.measure(*measured)))


def plain_chances(circuit, noise):
    """Returns each point's distribution from Cirq's density matrix."""
    measured = circuit[-1].operations[0].qubits
    order = [*measured, *(circuit.all_qubits() - set(measured))]
    rows = []
    for t in POINTS["t"]:
        noisy = cirq.resolve_parameters(circuit[:-1], {"t": t}).with_noise(noise)
        result = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(noisy, qubit_order=order)
        rows.append(result.final_density_matrix.diagonal().real.reshape(2 ** len(measured), -1))
    return np.sum(rows, axis=2)


def table(histogram):
    """Gives a histogram of five bits a column for every string."""
    shares = np.zeros((len(histogram.shares), 32))
    shares[:, histogram.bits @ 2 ** np.arange(5)[::-1]] = histogram.shares
    return shares


@pytest.fixture
def nothing_listed(monkeypatch):
    for module in (density, schedules):
        monkeypatch.setattr(module, "MAX_LISTED_BITS", 0)


def ghz(qubits, measured=slice(None)):
    line = cirq.LineQubit.range(qubits)
    chain = map(cirq.CNOT, line, line[1:])
    return cirq.Circuit(cirq.H(line[0]), chain, cirq.Moment(cirq.measure(*line[measured], key="m")))


@pytest.mark.parametrize("seed", range(3))
def test_transfer_matrices_give_what_the_density_matrix_does(seed, nothing_listed):
    circuit = random_circuit(seed)
    expected = plain_chances(circuit, NOISE)
    cube = expected.reshape(3, 2, 2, 2, 2, 2)
    found = noisy_response(circuit, NOISE, ignores_angles=True).distribution(POINTS)
    close = {"atol": 1e-11, "rtol": 0}
    np.testing.assert_allclose(found.marginal(range(5)), expected, **close)
    some = np.einsum("rabcde->rdae", cube).reshape(3, -1)
    np.testing.assert_allclose(found.marginal([3, 0, 4]), some, **close)
    np.testing.assert_allclose(found.take(np.array([2])).marginal([3, 0, 4]), some[2:], **close)

    first, second = found.matrices.grouped([[3, 0], [4]])
    product = np.einsum("rh,xhb,yb->rxy", found.weights, first, second[:, :, 0])
    np.testing.assert_allclose(product.reshape(3, -1), some, **close)
    assert second.shape[1] <= 2

    maps = np.random.default_rng(seed).normal(size=(5, 2, 2))
    corrected = np.einsum("rabcde,Aa,Bb,Cc,Dd,Ee->rABCDE", cube, *maps).reshape(3, -1)
    np.testing.assert_allclose(found.corrected(maps).marginal(range(5)), corrected, **close)
    np.testing.assert_allclose(found.chances(every_string(5)), expected, **close)
    values = maps[:, 0]
    np.testing.assert_allclose(
        found.weights @ found.matrices.mean_product(values), corrected[:, 0], **close
    )

    shots = found.sampled(40_000, [np.random.default_rng(row) for row in range(3)])
    assert (abs(table(shots) - expected) <= 4.5 * np.sqrt(expected / 40_000) + 1e-9).all()


def test_qsim_carries_two_states_of_the_head_at_once(monkeypatch):
    monkeypatch.setattr(live, "_LARGE_STATE", 2**6)
    monkeypatch.setattr(live, "_MIN_QSIM_STEPS", 1)
    circuit = random_circuit(0, qubits=4)
    found = noisy_response(circuit, NOISE, ignores_angles=True).distribution(POINTS)
    np.testing.assert_allclose(found.shares, plain_chances(circuit, NOISE), atol=1e-6)


def test_rows_keep_their_own_matrices_when_noise_follows_the_angles(nothing_listed):
    class FollowsAngles(cirq.NoiseModel):
        def noisy_operation(self, op):
            if not isinstance(op.gate, cirq.PhasedXZGate):
                return op
            return [op, cirq.bit_flip(abs(op.gate.x_exponent) / 9)(cirq.LineQubit(4))]

    circuit, noise = random_circuit(4), FollowsAngles()
    found = noisy_response(circuit, noise, ignores_angles=False).distribution(POINTS)
    expected = plain_chances(circuit, noise)
    read = from_records([[row] for row in found.to_records()], exact=True)
    np.testing.assert_allclose(read.marginal(range(5)), expected, atol=1e-10)
    first, second = found.matrices.grouped([[0, 1], [2, 3, 4]])
    product = np.einsum("rh,xhb,yb->rxy", found.weights, first, second[:, :, 0])
    np.testing.assert_allclose(product.reshape(3, -1), expected, atol=1e-10)
    shots = found.take(np.array([2])).sampled(40_000, [np.random.default_rng(0)])
    assert (abs(table(shots) - expected[2]) <= 4.5 * np.sqrt(expected[2] / 40_000) + 1e-9).all()


def test_records_and_pickles_read_back_equal(nothing_listed):
    found = noisy_response(random_circuit(1), NOISE, ignores_angles=True).distribution(POINTS)
    read = from_records([[json.loads(json.dumps(row))] for row in found.to_records()], exact=True)
    assert len({found.matrices, read.matrices, pickle.loads(pickle.dumps(found.matrices))}) == 1
    assert read.matrices != found.corrected(np.full((5, 2, 2), 0.5)).matrices
    np.testing.assert_allclose(read.marginal(range(5)), found.marginal(range(5)), atol=1e-10)


def test_a_noisy_ghz_line_of_100_qubits_follows_its_formula():
    class FlipsTargets(cirq.NoiseModel):
        def noisy_operation(self, op):
            return [op, cirq.bit_flip(0.02)(op.qubits[1])] if op.gate == cirq.CNOT else op

    shots = 20_000
    bits = qbj.ExactNoiseSimulator(FlipsTargets(), seed=1).run(ghz(100), repetitions=shots)
    signs = 1 - 2.0 * bits.measurements["m"]
    # Each link breaks on its own, so qubits d apart agree by 0.96 to the power d.
    assert abs(signs[:, 0] @ signs / shots - 0.96 ** np.arange(100)).max() < 4 / np.sqrt(shots)
    assert abs(signs.mean(axis=0)).max() < 4 / np.sqrt(shots)


def test_a_branch_that_is_spread_over_very_many_strings_keeps_its_weight():
    line = cirq.LineQubit.range(300)
    copies, coins = line[::2], line[1::2]
    circuit = ghz(150)[:-1].transform_qubits(lambda qubit: copies[qubit.x])
    circuit.append([*map(cirq.H.controlled(), copies, coins), cirq.measure(*coins)])
    found = ideal_response(circuit).distribution({})
    assert isinstance(found, TransferDistribution)
    assert found.weights @ found.matrices.mean_product(np.tile([1, 0], (150, 1))) == pytest.approx(
        [0.5], abs=1e-10
    )
    assert found.marginal([0, 149])[0] == pytest.approx([5 / 8, 1 / 8, 1 / 8, 1 / 8], abs=1e-10)


def test_a_wide_circuit_with_few_measured_bits_is_listed():
    found = noisy_response(ghz(40, slice(0, None, 39)), cirq.NO_NOISE, True).distribution({})
    assert isinstance(found, Histogram)
    assert found.shares[0] == pytest.approx([0.5, 0, 0, 0.5])


def test_reach_follows_the_live_width():
    line = cirq.LineQubit.range(30)
    layer = [cirq.H.on_each(line), map(cirq.CZ, line, line[1:] + line[:1])]
    dense = cirq.Circuit(layer).freeze() * 12 + cirq.Circuit(cirq.measure(*line))
    assert is_within_reach(ghz(200))
    assert not is_within_reach(dense)
    with pytest.raises(qbj.InputError, match="too wide for exact noise"):
        qbj.ExactNoiseSimulator(NOISE).run(dense)
    with pytest.raises(qbj.InputError, match="Too many bits to list"):
        qbj.ExactNoiseSimulator(NOISE).probabilities(ghz(25))


def test_without_noise_few_strings_are_listed_however_wide_the_circuit():
    circuit = random_circuit(2)
    found = ideal_response(circuit).distribution(POINTS)
    np.testing.assert_allclose(table(found), plain_chances(circuit, cirq.NO_NOISE), atol=1e-11)
    wide = ideal_response(ghz(90, slice(80))).distribution({})
    assert next(wide.weights()) == pytest.approx({"0" * 80: 0.5, "1" * 80: 0.5})


def test_a_state_vector_takes_over_when_amplitudes_are_many(monkeypatch):
    monkeypatch.setattr("qbj.simulators.responses._MANY_AMPLITUDES", 4)
    circuit = random_circuit(2)
    found = ideal_response(circuit).distribution(POINTS)
    np.testing.assert_allclose(table(found), plain_chances(circuit, cirq.NO_NOISE), atol=1e-6)
