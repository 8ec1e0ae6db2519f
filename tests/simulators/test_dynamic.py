"""Both simulators on dynamic circuits, against Cirq's and against values worked out by hand."""

import itertools

import cirq
import numpy as np
import pytest
import sympy
from scipy.stats import chisquare

import qbj
from qbj.circuits.dynamic import MAX_PASSES
from qbj.devices.processors import load_processor
from qbj.simulators.channels import superoperator
from qbj.simulators.dynamic.runs import DynamicRun
from qbj.simulators.sparse.noise import PlacedChannel

QUBITS = A, B, C = cirq.LineQubit.range(3)
CHANNELS = [
    cirq.depolarize(0.1),
    cirq.amplitude_damp(0.2),
    cirq.generalized_amplitude_damp(0.7, 0.2),
]


def random_dynamic_circuit(seed):
    """Gates, channels, resets, early measurements, and gates controlled in three ways."""
    rng = np.random.default_rng(seed)
    circuit, keys = cirq.Circuit(), []
    for kind in [
        "gate",
        "gate",
        "measure",
        *rng.permutation(["gate", "if", "other"] * 2 + ["measure"]),
        "if",
    ]:
        a, b = (QUBITS[i] for i in rng.choice(3, 2, replace=False))
        gate = cirq.MatrixGate(
            cirq.testing.random_unitary(4, random_state=int(rng.integers(2**31)))
        ).on(a, b)
        if kind == "measure":
            keys.append(f"m{len(keys)}")
            circuit.append(cirq.measure(a, key=keys[-1], invert_mask=(bool(rng.integers(2)),)))
        elif kind == "if":
            symbols = sympy.symbols(keys)
            conditions = [keys[-1:], keys, [sympy.Eq(sum(symbols), 1)]][rng.integers(3)]
            circuit.append(gate.with_classical_controls(*conditions))
        elif kind == "other":
            circuit.append([cirq.ResetChannel(), *CHANNELS][rng.integers(4)].on(a))
        else:
            circuit.append(gate)
    return circuit + cirq.Circuit(cirq.measure(*QUBITS, key="end"))


def cirqs_chances(circuit, noise):
    """Has Cirq's density matrices follow each pair of early results, with a projector for each."""
    chances = []
    early = [op for op in circuit.all_operations() if cirq.is_measurement(op)][:-1]
    for results in itertools.product((0, 1), repeat=len(early)):
        data, weight = cirq.ClassicalDataDictionaryStore(), 1.0
        state = np.diag(np.eye(8, dtype=complex)[0])
        noisy = circuit.with_noise(noise).all_operations()
        for op in itertools.takewhile(lambda op: len(op.qubits) < 3, noisy):
            if op in early:
                bit = results[early.index(op)]
                data.record_measurement(op.gate.mkey, [bit], op.qubits)
                held = (np.arange(8) >> 2 - op.qubits[0].x & 1) == bit ^ op.gate.invert_mask[0]
                state = state * np.outer(held, held)
                weight *= np.trace(state).real
                if weight < 1e-12:
                    break
                state /= np.trace(state)
            elif all(condition.resolve(data) for condition in op.classical_controls):
                one = cirq.Circuit(op.without_classical_controls())
                simulator = cirq.DensityMatrixSimulator(dtype=np.complex128)
                result = simulator.simulate(one, initial_state=state, qubit_order=QUBITS)
                state = result.final_density_matrix
        chances += list(weight * np.diag(state).real)
    return np.array(chances)


def assert_follows(result, keys, chances):
    bits = np.hstack([result.records[key][:, -1] for key in keys])
    counts = np.bincount(bits @ (1 << np.arange(bits.shape[1])[::-1]), minlength=len(chances))
    possible = chances > 1e-9
    assert not counts[~possible].any()
    expected = chances[possible] / chances[possible].sum() * len(bits)
    assert chisquare(counts[possible], expected).pvalue > 1e-3


@pytest.mark.parametrize("seed", range(6))
def test_random_dynamic_circuits_agree_with_cirqs_density_matrices(seed):
    circuit, noise = random_dynamic_circuit(seed), [cirq.NO_NOISE, *CHANNELS][seed % 4]
    chances = cirqs_chances(circuit, noise)
    np.testing.assert_allclose(
        qbj.ExactNoiseSimulator(noise).probabilities(circuit), chances, atol=1e-9
    )
    for simulator in (qbj.ExactNoiseSimulator, qbj.SparseSimulator):
        result = simulator(noise=noise, seed=seed).run(circuit, repetitions=20_000)
        assert_follows(result, ["m0", "m1", "end"], chances)


def test_cirqs_own_shots_of_a_dynamic_circuit_follow_the_exact_chances():
    circuit, noise = random_dynamic_circuit(7), cirq.amplitude_damp(0.05)
    result = cirq.DensityMatrixSimulator(noise=noise, seed=1).run(circuit, repetitions=150)
    chances = qbj.ExactNoiseSimulator(noise).probabilities(circuit).reshape(4, 8).sum(axis=1)
    assert_follows(result, ["m0", "m1"], chances)


@pytest.mark.parametrize(
    "channel", [*CHANNELS, cirq.phase_damp(0.1), cirq.depolarize(0.1, 2), cirq.ResetChannel()]
)
def test_a_channel_is_nothing_or_an_error_exactly(channel):
    qubits = QUBITS[: channel.num_qubits()]
    matrix = superoperator(channel.on(*qubits))
    chance, kraus = PlacedChannel(matrix, tuple(range(len(qubits)))).errors()
    error = superoperator(cirq.KrausChannel(kraus, validate=True).on(*qubits))
    np.testing.assert_allclose(
        (1 - chance) * np.eye(len(matrix)) + chance * error, matrix, atol=1e-12
    )


def test_a_hundred_noisy_qubits():
    first, *rest = qubits = cirq.LineQubit.range(100)
    ghz = cirq.Circuit(cirq.H(first), [cirq.CNOT(first, qubit) for qubit in rest])
    ghz += cirq.Circuit(cirq.amplitude_damp(0.1).on_each(qubits), cirq.measure(*qubits, key="m"))
    ones = qbj.SparseSimulator(seed=1).run(ghz, repetitions=2_000).measurements["m"].sum(axis=1)
    assert np.mean(ones == 0) == pytest.approx(0.5, abs=0.035)
    assert np.mean(ones[ones > 0]) == pytest.approx(90, abs=0.3)


def test_simulate_follows_one_trajectory():
    simulator = qbj.SparseSimulator(noise=cirq.bit_flip(1), seed=1)
    assert list(simulator.simulate(cirq.Circuit(cirq.X(A), cirq.I(B))).amplitudes) == [0b01]
    with pytest.raises(qbj.InputError, match="Use run"):
        simulator.simulate(
            cirq.Circuit(cirq.measure(A, key="a"), cirq.X(B).with_classical_controls("a"))
        )


def _until_one(chance, count=cirq.X):
    turn = cirq.ry(2 * np.arcsin(np.sqrt(chance)))
    body = cirq.FrozenCircuit(cirq.reset(A), turn(A), count(B), cirq.measure(A, key="a"))
    loop = cirq.CircuitOperation(body, repeat_until=cirq.KeyCondition(cirq.MeasurementKey("a")))
    return cirq.Circuit(loop, cirq.measure(B, key="odd"))


@pytest.mark.parametrize("idle", [0, 12])
def test_a_loop_is_cut_short_at_its_bound(idle):
    chance, circuit = (
        0.01,
        _until_one(0.01) + cirq.Circuit(cirq.I.on_each(cirq.LineQubit.range(3, 3 + idle))),
    )
    (weights,) = DynamicRun(circuit, cirq.NO_NOISE).distribution({}).weights()
    stuck = (1 - chance) ** MAX_PASSES
    expected = {"110": (1 - stuck) / (2 - chance), "100": (1 - stuck) * (1 - chance) / (2 - chance)}
    assert weights == pytest.approx(expected | {"001": stuck})
    (counts,) = DynamicRun(circuit, cirq.NO_NOISE).trajectories({}, 4_000, [1]).weights()
    assert counts["001"] / 4_000 == pytest.approx(stuck, abs=0.016)


def test_noise_acts_in_every_pass_of_a_loop():
    circuit, noise = _until_one(0.3), cirq.bit_flip(0.03)
    chances = qbj.ExactNoiseSimulator(noise).probabilities(circuit)
    # A pass has three moments, and two of them may flip the loop's bit before it is read.
    kept, ends = 0.94**3, 0.5 - 0.2 * 0.94**2
    assert chances[3] - chances[2] == pytest.approx(ends * kept / (1 + (1 - ends) * kept))
    result = qbj.SparseSimulator(noise=noise, seed=1).run(circuit, repetitions=20_000)
    assert_follows(result, ["odd"], chances[2:])


def test_a_loop_that_never_ends_is_refused():
    with pytest.raises(qbj.InputError, match="has not ended after 10,000 passes"):
        qbj.ExactNoiseSimulator().probabilities(_until_one(0, cirq.I))


def test_too_large_a_dynamic_circuit_is_refused():
    qubits = cirq.LineQubit.range(11)
    circuit = cirq.Circuit(cirq.measure(*qubits, key="a"), cirq.X(A), cirq.measure(A))
    with pytest.raises(qbj.InputError, match="The limit is 10 qubits"):
        qbj.ExactNoiseSimulator().probabilities(circuit)


class TestOnWillow:
    willow = load_processor("willow_pink")
    a, b = next(iter(willow.couplers))
    flip = cirq.PhasedXZGate(x_exponent=1, z_exponent=0, axis_phase_exponent=0)

    def chances(self, *moments, latency=0):
        circuit = cirq.Circuit.from_moments(*moments, cirq.measure(self.b, key="b"))
        return DynamicRun(circuit, self.willow.noise, latency).distribution({}).shares[0]

    def test_a_controlled_gate_has_the_noise_of_a_plain_one_or_of_a_wait(self):
        read, gate = cirq.measure(self.a, key="a"), cirq.CZ(self.a, self.b)
        start = self.flip(self.b), read, cirq.reset(self.a)
        for condition, same in [
            (sympy.Symbol("a") < 2, gate),
            (sympy.Symbol("a") > 2, cirq.wait(self.a, nanos=42)),
        ]:
            controlled = self.chances(*start, gate.with_classical_controls(condition))
            np.testing.assert_allclose(controlled, self.chances(*start, same), atol=1e-12)

    @pytest.mark.parametrize("latency", [0, 5_000])
    def test_a_waiting_qubit_decays_during_measurement_reset_and_latency(self, latency):
        wait = cirq.reset(self.a), self.flip(self.a).with_classical_controls("a")
        later = self.chances(
            self.flip(self.b), cirq.measure(self.a, key="a"), *wait, latency=latency
        )
        figures = self.willow.calibration.qubits[self.b]
        above_zero = later[1::2].sum() - figures.zero_error
        at_once = self.chances(cirq.reset(self.a), self.flip(self.b))[1] - figures.zero_error
        assert -np.log(above_zero / at_once) * figures.t1_ns == pytest.approx(
            785 + latency, rel=1e-3
        )
