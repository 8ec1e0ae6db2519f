import itertools
import os
import pickle
from collections import Counter

import cirq
import cirq_google
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import qbj
from qbj.devices.processors import load_processor
from qbj.simulators import backend, density, live
from qbj.simulators.exact import ExactNoiseSimulator
from qbj.simulators.trajectories import trajectory_counts
from tests.processes import run_python
from tests.reference import assert_counts_follow

A, B, C = cirq.LineQubit.range(3)
BATH = cirq.NamedQubit("bath")
ON_WILLOW = cirq.GridQubit.rect(1, 3, top=4, left=5)
T = sympy.Symbol("t")


class Crosstalk(cirq.NoiseModel):
    """Couples two qubits and one outside the circuit in every moment, measured or not."""

    def noisy_moment(self, moment, system_qubits):
        first, last = system_qubits[0], system_qubits[-1]
        return [moment, cirq.ISWAP(first, BATH) ** 0.3, cirq.CNOT(BATH, last) ** 0.4]


class BadDetector(cirq.NoiseModel):
    """Changes the measurement gate itself."""

    def noisy_operation(self, op):
        if not cirq.is_measurement(op):
            return [op, cirq.amplitude_damp(0.05).on_each(op.qubits)]
        confusion = {(0,): np.array([[0.9, 0.1], [0.3, 0.7]])}
        return cirq.measure(*op.qubits, key=op.gate.key, invert_mask=[1], confusion_map=confusion)


def by_cirq(circuit, noise):
    """Has Cirq copy every measured qubit, and then confuses and inverts one string at a time."""
    steps, copies, gates = [], [], []
    for op in circuit.unfreeze().with_noise(noise).all_operations():
        if cirq.is_measurement(op):
            gates.append((len(copies), op.gate))
            for qubit in op.qubits:
                copies.append(cirq.NamedQubit(f"copy {len(copies)}"))
                steps.append(cirq.CNOT(qubit, copies[-1]))
        else:
            steps.append(op)
    whole = cirq.Circuit(steps)
    order = [*copies, *sorted(whole.all_qubits() - set(copies))]
    state = cirq.DensityMatrixSimulator(dtype=np.complex128).simulate(whole, qubit_order=order)
    true = state.final_density_matrix.diagonal().real.reshape(2 ** len(copies), -1).sum(axis=1)
    chances = dict(zip(itertools.product((0, 1), repeat=len(copies)), true, strict=True))
    for start, gate in gates:
        for positions, matrix in gate.confusion_map.items():
            confused = Counter()
            for bits, chance in chances.items():
                row = cirq.big_endian_bits_to_int(bits[start + at] for at in positions)
                for column, read in enumerate(itertools.product((0, 1), repeat=len(positions))):
                    changed = dict(zip((start + at for at in positions), read, strict=True))
                    string = tuple(changed.get(at, bit) for at, bit in enumerate(bits))
                    confused[string] += chance * matrix[row, column]
            chances = confused
    mask = np.array([flip for _, gate in gates for flip in gate.full_invert_mask()], dtype=int)
    return np.array([chances[tuple(bits ^ mask)] for bits in sorted(chances)])


def random_circuit(seed):
    """Four qubits, of which some are measured, in groups and at different times."""
    rng = np.random.default_rng(seed)
    left = [cirq.LineQubit(int(index)) for index in rng.permutation(4)]
    gates = {cirq.X**0.3: 1, cirq.H: 1, cirq.T: 1, cirq.CNOT: 2, cirq.ISWAP**0.4: 2, cirq.CCX: 3}
    gates |= {cirq.amplitude_damp(0.2): 1, cirq.depolarize(0.1, 2): 2, cirq.ResetChannel(): 1}
    circuit = cirq.Circuit(cirq.ry(rng.uniform(0, 3)).on(qubit) for qubit in left)
    for width in [(1,), (3,), (1, 2), (2, 1), (1, 1, 1)][rng.integers(5)]:
        fitting = {gate: count for gate, count in gates.items() if count <= len(left)}
        circuit += cirq.testing.random_circuit(left, 3, 0.9, fitting, int(rng.integers(2**31)))
        confused = tuple(rng.permutation(width)[: rng.integers(3)].tolist())
        matrix = rng.dirichlet(np.ones(2 ** len(confused)), 2 ** len(confused))
        measurement = cirq.measure(
            *(left.pop() for _ in range(width)),
            key=f"width {width}",
            invert_mask=tuple(rng.integers(2, size=rng.integers(width + 1)).tolist()),
            confusion_map={confused: matrix} if confused else None,
        )
        circuit.append(cirq.Moment(measurement))
    return circuit


def follow(counts, probabilities):
    width = len(probabilities).bit_length() - 1
    assert_counts_follow(counts, {f"{i:0{width}b}": p for i, p in enumerate(probabilities)})


def strings(*columns):
    return Counter("".join(map(str, row)) for row in np.hstack(columns).astype(int))


@pytest.mark.parametrize("way", ["qsim", "numpy", "transfer matrices"])
@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    noise=st.sampled_from([Crosstalk(), BadDetector(), cirq.depolarize(0.03), None]),
)
def test_random_circuits_match_cirqs_density_matrix(way, seed, noise):
    circuit = random_circuit(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(live, "_LARGE_STATE", 1)
        patch.setattr(live, "_MIN_QSIM_STEPS", 1)
        if way == "transfer matrices":
            patch.setattr(density, "MAX_LISTED_BITS", 0)
        if way == "numpy":
            patch.setattr(backend, "qsimcirq", None)
        found = ExactNoiseSimulator(noise).probabilities(circuit.freeze())
    assert found == pytest.approx(by_cirq(circuit, noise), abs=2e-6)


def test_cirqs_shots_our_shots_and_trajectories_follow_the_probabilities():
    # Cirq's own shots invert before they confuse, so no bit here has both.
    confusion = {(0,): np.array([[0.95, 0.05], [0.4, 0.6]])}
    circuit = cirq.Circuit(
        [cirq.ry(1).on(A), cirq.CNOT(A, B), cirq.CNOT(A, BATH), cirq.ry(2).on(C)],
        cirq.Moment(
            cirq.measure(C, key="z"),
            cirq.measure(B, A, key="a", invert_mask=(0, 1), confusion_map=confusion),
        ),
    )
    noise = cirq.ConstantQubitNoiseModel(cirq.amplitude_damp(0.1))
    ours = ExactNoiseSimulator(noise, seed=1)
    expected = ours.probabilities(circuit)
    for sampler in (ours, cirq.DensityMatrixSimulator(noise=noise, seed=1)):
        bits = sampler.run(circuit, repetitions=4000).measurements
        # Half of the shots would not follow the distribution if they came sorted.
        follow(strings(bits["z"][:2000], bits["a"][:2000]), expected)
    follow(trajectory_counts(circuit, noise, 2000 if backend.has_qsim() else 300, 1), expected)


def test_a_bit_is_confused_and_then_inverted():
    confusion = {(0,): np.array([[0.9, 0.1], [0.4, 0.6]])}
    circuit = cirq.Circuit(cirq.measure(A, invert_mask=(True,), confusion_map=confusion))
    assert ExactNoiseSimulator().probabilities(circuit) == pytest.approx([0.1, 0.9])


def test_repeated_keys_and_repeated_measurements():
    circuit = cirq.Circuit(
        cirq.H(A), cirq.X(B), [cirq.Moment(cirq.measure(q, key="m")) for q in (A, B, A)]
    )
    simulator = ExactNoiseSimulator(seed=0)
    assert simulator.probabilities(circuit) == pytest.approx([0, 0, 0.5, 0, 0, 0, 0, 0.5])
    records = simulator.run(circuit, repetitions=50).records["m"]
    assert records.shape == (50, 3, 1)
    assert set(strings(records[:, :, 0])) == {"010", "111"}
    assert simulator.run(circuit, repetitions=0).records["m"].shape == (0, 3, 1)


def test_subcircuits_get_noise_gate_by_gate_and_keep_their_keys():
    inner = cirq.FrozenCircuit(cirq.X(A) ** T, cirq.Moment(), cirq.CNOT(A, B))
    end = cirq.CircuitOperation(cirq.FrozenCircuit(cirq.measure_each(B, A)))
    nested = cirq.Circuit(
        cirq.CircuitOperation(inner, repetitions=2).with_tags("twice"),
        end.with_measurement_key_mapping({str(B): "b"}),
    )
    flat = cirq.resolve_parameters(inner * 2 + end.circuit, {"t": 0.3})
    simulator = ExactNoiseSimulator(cirq.bit_flip(0.1))
    expected = by_cirq(flat, cirq.bit_flip(0.1))
    assert simulator.probabilities(nested, {"t": 0.3}) == pytest.approx(expected)
    frame = simulator.sample(nested, params=cirq.Linspace("t", 0, 1, 3), repetitions=2)
    assert (set(frame.columns), len(frame)) == ({"t", "b", str(A)}, 6)


def test_noise_sees_numbers_and_not_symbols():
    class Doubling(cirq.NoiseModel):
        def noisy_operation(self, op):
            return [op, op] if cirq.has_unitary(op) else op

    simulator = ExactNoiseSimulator(Doubling())
    for gate, values in [(cirq.X**T, {"t": 0.5}), (cirq.rx(sympy.pi / 2), None)]:
        circuit = cirq.Circuit(gate(A), cirq.measure(A))
        assert simulator.probabilities(circuit, values) == pytest.approx([0, 1])


def test_pauli_measurements():
    bell = cirq.Circuit(cirq.H(A), cirq.CNOT(A, B))
    for pauli, expected in [(cirq.X, [1, 0]), (cirq.Y, [0, 1])]:
        circuit = bell + cirq.measure_single_paulistring(pauli(A) * pauli(B), key="m")
        assert ExactNoiseSimulator().probabilities(circuit) == pytest.approx(expected)


def test_wide_gates_wide_confusion_maps_and_many_spectators():
    qubits = cirq.LineQubit.range(7)
    gates = cirq.Circuit(cirq.ry(1).on_each(qubits), cirq.qft(*qubits))
    matrix = np.random.default_rng(0).dirichlet(np.full(128, 0.1), 128)
    spectators = cirq.H.on_each(cirq.LineQubit.range(10, 50))
    end = cirq.measure(*qubits, confusion_map={tuple(range(7)): matrix})
    found = ExactNoiseSimulator().probabilities(gates + cirq.Circuit(spectators, end))
    assert found == pytest.approx(abs(gates.final_state_vector()) ** 2 @ matrix, abs=1e-6)


def test_googles_model_with_one_key_on_different_qubits():
    a, b, c = ON_WILLOW
    flip = cirq.PhasedXZGate(x_exponent=0.8, z_exponent=0, axis_phase_exponent=0)
    gates = cirq.Circuit(flip.on_each(a, b), cirq.CZ(a, b))
    noise = load_processor("willow_pink").noise
    expected = by_cirq(gates + cirq.Circuit(cirq.measure(c, a, b)), noise)
    for keys in ("mmm", "zyx"):
        end = cirq.Moment(cirq.measure(q, key=key) for q, key in zip((c, a, b), keys, strict=True))
        found = ExactNoiseSimulator(noise).probabilities(gates + cirq.Circuit(end))
        assert found == pytest.approx(expected, abs=1e-9)


def test_a_gate_that_googles_model_leaves_perfect_is_refused():
    a, b, _ = ON_WILLOW
    simulator = ExactNoiseSimulator(load_processor("willow_pink").noise)
    simulator.probabilities(cirq.Circuit(cirq.CZ(a, b), cirq.T(a), cirq.measure(a, b)))
    for op in (cirq.CNOT(a, b), cirq_google.SYC(a, b)):
        with pytest.raises(qbj.InputError, match=rf"no calibration for {op.gate}.*has CZPowGate"):
            simulator.probabilities(cirq.Circuit(op, cirq.measure(a, b)))
    rainbow = load_processor("rainbow")
    pair = next(iter(rainbow.couplers))
    with pytest.raises(qbj.InputError, match="no calibration for CZ"):
        ExactNoiseSimulator(rainbow.noise).run(cirq.Circuit(cirq.CZ(*pair), cirq.measure(*pair)))


@pytest.mark.slow
def test_shots_do_not_depend_on_the_hash_seed():
    script = """
import cirq
from qbj.devices.processors import load_processor
from qbj.simulators.exact import ExactNoiseSimulator
qubits = cirq.GridQubit.rect(1, 4, top=4, left=5)
turns = [cirq.PhasedXZGate.from_zyz_exponents(0, q.col / 9, 0).on(q) for q in qubits]
circuit = cirq.Circuit(turns, cirq.measure_each(*qubits))
print(ExactNoiseSimulator(load_processor("willow_pink").noise, 1).run(circuit, repetitions=60))
"""
    first, second = (
        run_python("-c", script, env={**os.environ, "PYTHONHASHSEED": hash_seed}).stdout
        for hash_seed in "12"
    )
    assert first == second


@pytest.mark.parametrize(
    "kind", [int, np.int64, np.random.default_rng, np.random.RandomState, np.random.SeedSequence]
)
def test_a_seed_repeats_and_the_stream_moves_on(kind):
    circuit = cirq.Circuit(cirq.H(A), cirq.measure(A))
    simulator = ExactNoiseSimulator(seed=kind(7))
    copy = pickle.loads(pickle.dumps(simulator))
    first, second = simulator.run_sweep(circuit, [{}, {}], 64)
    assert first != second
    assert first == ExactNoiseSimulator(seed=kind(7)).run(circuit, repetitions=64)
    assert first == copy.run(circuit, repetitions=64)
    assert first != ExactNoiseSimulator(seed=kind(8)).run(circuit, repetitions=64)


class Deaf(cirq.NoiseModel):
    def noisy_operation(self, op):
        return [] if cirq.is_measurement(op) else op


MEASURE = cirq.measure(A, key="m")
SIX = cirq.LineQubit.range(6)
THERMAL = cirq.devices.ThermalNoiseModel({B}, {cirq.XPowGate: 25}, 0.0, 1e-4, 0.0, False)


@pytest.mark.parametrize(
    ("operations", "noise", "message"),
    [
        ([cirq.X(A)], None, "no measurement"),
        ([cirq.X(A).with_classical_controls("m"), MEASURE], None, "before that is measured"),
        ([cirq.measure(cirq.LineQid(0, 3))], None, "qudit"),
        ([cirq.X(A) ** T, MEASURE], None, "need values: t"),
        ([MEASURE, cirq.measure(B, C, key="m")], None, "key of its own"),
        ([cirq.measure(A, confusion_map={(0,): np.ones((2, 2))})], None, "sum to 1"),
        ([cirq.KrausChannel([np.eye(2)], key="k").on(A), MEASURE], None, "records a key"),
        ([cirq.KrausChannel([np.eye(64)]).on(*SIX), MEASURE], None, "no decomposition"),
        ([cirq.testing.SingleQubitGate().on(A), MEASURE], None, "no Kraus"),
        ([cirq.X(A), MEASURE], THERMAL, "no data for"),
        ([MEASURE], Deaf(), "drops"),
        ([MEASURE], 0.01, "noise must be"),
        ([MEASURE], cirq.depolarize(0.1, 2), "noise must be"),
    ],
)
def test_refusals(operations, noise, message):
    with pytest.raises(qbj.InputError, match=message):
        ExactNoiseSimulator(noise).run(cirq.Circuit(operations))


def test_other_bad_input(monkeypatch):
    circuit = cirq.Circuit(MEASURE)
    with pytest.raises(qbj.InputError, match="no data for"):
        ExactNoiseSimulator(load_processor("rainbow").noise).run(circuit)
    with pytest.raises(qbj.InputError, match="seed"):
        ExactNoiseSimulator(seed=1.5)
    with pytest.raises(qbj.InputError, match="Expected a cirq"):
        ExactNoiseSimulator().probabilities([MEASURE])
    with pytest.raises(qbj.InputError, match="repetitions"):
        ExactNoiseSimulator().run(circuit, repetitions=-1)
    monkeypatch.setattr(backend, "free_bytes", lambda: 10**6)
    with pytest.raises(qbj.InputError, match="Too many shots"):
        ExactNoiseSimulator().run(circuit, repetitions=10**6)
