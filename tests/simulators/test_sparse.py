import itertools
from collections import Counter

import cirq
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj.simulators.sparse import shots as sparse_shots
from tests.reference import assert_counts_follow

A, B, C, D = QUBITS = cirq.LineQubit.range(4)
GATES = [cirq.H, cirq.T, cirq.X, cirq.Y, cirq.rx(0.3), cirq.CZ, cirq.CNOT, cirq.ISWAP**0.5]
GATES += [cirq.SWAP, cirq.FSimGate(0.2, 0.7), cirq.CCX, cirq.CSWAP, cirq.qft(*QUBITS).gate]
GATES += [
    cirq.H.controlled(2, [0, 1]),
    cirq.MatrixGate(cirq.testing.random_unitary(16, random_state=1)),
]
GATES += [cirq.ry(0.4).controlled(control_values=cirq.SumOfProducts([(0, 1), (1, 0)]))]
GATES += [cirq.GlobalPhaseGate(1j).controlled(2), cirq.DensePauliString("XYZX", coefficient=-1)]


def random_circuit(seed, qubits, moments=8):
    domain = {gate: cirq.num_qubits(gate) for gate in GATES}
    circuit = cirq.testing.random_circuit(qubits, moments, 0.9, domain, seed)
    return circuit + cirq.Circuit(cirq.I.on_each(qubits))


def rows(result):
    """Counts whole shots, with every record of every key."""
    parts = [result.records[key].reshape(result.repetitions, -1) for key in sorted(result.records)]
    return Counter(map(tuple, np.hstack(parts).tolist()))


def one_shot(circuit):
    """Runs a circuit with a certain outcome, both in a batch and alone."""
    simulator = qbj.SparseSimulator(seed=0)
    records, alone = simulator.run(circuit, repetitions=3).records, simulator.simulate(circuit)
    for key, bits in alone.measurements.items():
        assert (records[key][:, -1] == bits).all()
    return {key: bits.tolist() for key, bits in alone.measurements.items()}


@given(st.integers(0, 2**31), st.integers(0, 63))
def test_random_circuits_agree_with_cirq(seed, start):
    circuit = random_circuit(seed, cirq.LineQubit.range(6))
    dense = cirq.Simulator(dtype=np.complex128).simulate(circuit, initial_state=start)
    sparse = qbj.SparseSimulator().simulate(circuit, initial_state=start)
    np.testing.assert_allclose(sparse.final_state_vector, dense.final_state_vector, atol=1e-9)
    assert len(sparse.amplitudes) == (abs(dense.final_state_vector) > 1e-10).sum()


@pytest.mark.parametrize("seed", range(4))
def test_gates_may_straddle_machine_words(seed):
    wide = cirq.LineQubit.range(200)
    used = [wide[i] for i in (0, 63, 64, 127, 128, 199)]
    circuit = random_circuit(seed, used)
    dense = cirq.final_state_vector(circuit, dtype=np.complex128)
    spread = [
        sum(bit << 199 - q.x for bit, q in zip(bits, used, strict=True))
        for bits in itertools.product((0, 1), repeat=6)
    ]
    found = qbj.SparseSimulator().compute_amplitudes(circuit, spread, qubit_order=wide)
    np.testing.assert_allclose(found, dense, atol=1e-9)


@pytest.mark.parametrize("batch_rows", [8, 2**16])
@pytest.mark.parametrize("seed", range(3))
def test_measurement_reset_and_feedback_agree_with_cirq(seed, batch_rows, monkeypatch):
    monkeypatch.setattr(sparse_shots, "_BATCH_ROWS", batch_rows)
    parts = [random_circuit(10 * seed + i, QUBITS, 3) for i in range(3)]
    spread, feedback = cirq.ry(1.0).on_each(QUBITS), cirq.H(C)
    circuit = cirq.Circuit(spread, parts[0], cirq.measure(A, key="a"), parts[1], cirq.reset(B))
    circuit += [feedback.with_classical_controls("a"), parts[2], cirq.measure(QUBITS, key="z")]
    chances = {}
    for a in (0, 1):
        # Cirq's density matrix, with the first outcome forced and nothing renormalised.
        rho = np.zeros((16, 16), complex)
        project = np.kron(np.diag([1 - a, a]), np.eye(8))
        state = parts[1].unitary() @ project @ cirq.Circuit(spread, parts[0]).unitary()[:, 0]
        last = cirq.Circuit([feedback] * a, parts[2]).unitary()
        for kraus in cirq.kraus(cirq.ResetChannel()):
            branch = last @ cirq.kron(np.eye(2), kraus, np.eye(4)) @ state
            rho += np.outer(branch, branch.conj())
        for bits, p in zip(itertools.product((0, 1), repeat=4), rho.diagonal().real, strict=True):
            chances[a, *bits] = p
    assert_counts_follow(
        rows(qbj.SparseSimulator(seed=seed).run(circuit, repetitions=20_000)), chances
    )


def test_single_shots_collapse_with_the_right_odds():
    circuit = cirq.Circuit(cirq.ry(1.0)(A), cirq.CNOT(A, B), cirq.measure(A, key="a"))
    simulator, counts = qbj.SparseSimulator(seed=1), Counter()
    for _ in range(300):
        result = simulator.simulate(circuit)
        (bit,) = result.measurements["a"].tolist()
        assert result.amplitudes == {3 * bit: pytest.approx(1)}
        counts[bit] += 1
    assert_counts_follow(counts, {0: np.cos(0.5) ** 2, 1: np.sin(0.5) ** 2})


def test_states_that_differ_in_a_phase_alone_are_not_shared():
    circuit = cirq.Circuit(cirq.H(A), cirq.H(B), cirq.CZ(A, B), cirq.measure(A, key="a"))
    circuit += [cirq.reset(A), cirq.Moment(cirq.H(B)), cirq.Moment(cirq.measure(B, key="b"))]
    assert set(rows(qbj.SparseSimulator(seed=1).run(circuit, repetitions=100))) == {(0, 0), (1, 1)}


def test_a_loop_repeats_until_its_mapped_key_holds():
    body = cirq.FrozenCircuit(cirq.reset(A), cirq.H(A), cirq.measure(A, key="m"))
    loop = cirq.CircuitOperation(body, repeat_until=cirq.KeyCondition(cirq.MeasurementKey("m")))
    circuit = cirq.Circuit(loop.with_measurement_key_mapping({"m": "coin"}).with_qubits(B))
    tosses = qbj.SparseSimulator(seed=1).run(circuit, repetitions=20_000).records["coin"][..., 0]
    assert (tosses.sum(axis=1) == 1).all()
    assert_counts_follow(
        Counter(tosses.argmax(axis=1).tolist()), {n: 0.5 ** (n + 1) for n in range(40)}
    )


@pytest.mark.parametrize(
    "condition",
    [
        cirq.KeyCondition(cirq.MeasurementKey("m")),
        cirq.KeyCondition(cirq.MeasurementKey("m"), index=0),
        cirq.BitMaskKeyCondition("m", bitmask=2),
        cirq.BitMaskKeyCondition("m", index=-2, target_value=1, equal_target=True),
        cirq.SympyCondition(sympy.Symbol("m") > 1),
        cirq.SympyCondition(sympy.Symbol("m")),
        cirq.SympyCondition(sympy.Eq(sympy.IndexedBase("m")[0], sympy.IndexedBase("m")[1])),
        cirq.SympyCondition(sympy.Xor(sympy.IndexedBase("m")[0], sympy.IndexedBase("m")[1])),
    ],
    ids=str,
)
def test_conditions_mean_what_they_do_in_cirq(condition):
    toss = [cirq.H(A), cirq.H(B), cirq.measure(A, B, key="m")]
    circuit = cirq.Circuit(
        toss, toss, cirq.X(C).with_classical_controls(condition), cirq.measure(C, key="z")
    )
    shots = rows(qbj.SparseSimulator(seed=1).run(circuit, repetitions=300))
    assert len(shots) == 16
    for *bits, flipped in shots:
        store = cirq.ClassicalDataDictionaryStore()
        for record in (bits[:2], bits[2:]):
            store.record_measurement(cirq.MeasurementKey("m"), record, [A, B])
        assert flipped == condition.resolve(store)


def test_nested_subcircuits_scope_their_keys():
    inner = cirq.FrozenCircuit(
        cirq.X(A), cirq.measure(A, key="m"), cirq.X(B).with_classical_controls("m")
    )
    twice = cirq.CircuitOperation(inner, repetition_ids=["x", "y"], repetitions=2)
    outer = cirq.CircuitOperation(cirq.FrozenCircuit(twice, cirq.measure(B, key="b"))).with_tags(
        "t"
    )
    assert one_shot(cirq.Circuit(outer)) == {"x:m": [1], "y:m": [0], "b": [1]}


def test_measurement_options():
    flip = {(1,): np.array([[0.0, 1.0], [1.0, 0.0]])}
    circuit = cirq.Circuit(
        cirq.X(A), cirq.measure(A, B, C, key="m", invert_mask=(True,), confusion_map=flip)
    )
    circuit += [cirq.H(D), cirq.Z(D), cirq.measure_single_paulistring(cirq.X(D), key="x")]
    assert one_shot(circuit) == {"m": [0, 1, 0], "x": [1]}
    noisy = cirq.measure(
        A, B, key="m", confusion_map={(0, 1): np.tile([0.1, 0.2, 0.3, 0.4], (4, 1))}
    )
    found = rows(qbj.SparseSimulator(seed=1).run(cirq.Circuit(noisy), repetitions=5_000))
    assert_counts_follow(found, {(0, 0): 0.1, (0, 1): 0.2, (1, 0): 0.3, (1, 1): 0.4})


def test_three_hundred_entangled_qubits():
    qubits = cirq.LineQubit.range(300)
    ghz = cirq.Circuit(cirq.H(qubits[0]), map(cirq.CNOT, qubits, qubits[1:]))
    simulator = qbj.SparseSimulator(seed=1)
    assert simulator.simulate(ghz).amplitudes == pytest.approx({0: 0.5**0.5, 2**300 - 1: 0.5**0.5})
    all_ones = cirq.BitMaskKeyCondition.create_equal_mask("m", 2**300 - 1)
    ghz += [
        cirq.measure(qubits, key="m"),
        cirq.X(A).with_classical_controls(all_ones),
        cirq.measure(A, key="z"),
    ]
    assert set(rows(simulator.run(ghz, repetitions=50))) == {(0,) * 301, (1,) * 300 + (0,)}


def test_sweeps_steps_and_initial_states():
    circuit, sweep = (
        cirq.Circuit(cirq.X(A) ** sympy.Symbol("t"), cirq.CNOT(A, B)),
        cirq.Points("t", [0, 1]),
    )
    simulator = qbj.SparseSimulator(seed=1)
    assert [list(r.amplitudes) for r in simulator.simulate_sweep(circuit, sweep)] == [[0], [3]]
    steps = simulator.simulate_moment_steps(circuit, {"t": 1}, initial_state={1: 1j})
    assert [step.amplitudes for step in steps] == [{3: 1j}, {2: 1j}]
    start = cirq.testing.random_superposition(4, random_state=1)
    step = next(simulator.simulate_moment_steps(circuit, {"t": 0}, initial_state=start))
    np.testing.assert_allclose(step.state_vector(), start)
    drawn = Counter((step.sample([A, B], 5_000, seed=1) @ [2, 1]).tolist())
    assert_counts_follow(drawn, dict(enumerate(abs(start) ** 2)))
    table = simulator.sample(circuit + cirq.measure(A, B, key="m"), params=sweep, repetitions=2)
    assert table["m"].tolist() == [0, 0, 3, 3]


def test_seeds_repeat_and_shots_come_in_no_order():
    circuit = cirq.Circuit(cirq.H.on_each(QUBITS), cirq.measure(QUBITS, key="m"))

    def shots(seed):
        return qbj.SparseSimulator(seed=seed).run(circuit, repetitions=50).data["m"].tolist()

    assert shots(2**63) == shots(np.random.default_rng(2**63)) != shots(1) != sorted(shots(1))
    assert shots(np.random.RandomState(1)) == shots(np.random.RandomState(1))


def test_the_size_limit_is_on_one_state():
    qubits = cirq.LineQubit.range(100)
    simulator = qbj.SparseSimulator(max_amplitudes=16, seed=1)
    spread = cirq.Circuit(cirq.H.on_each(qubits))
    for attempt in (simulator.simulate, simulator.run):
        with pytest.raises(qbj.InputError, match="32 amplitudes, and the limit is 16"):
            attempt(spread + cirq.measure(qubits))
    in_turn = cirq.Circuit(
        cirq.Moment(op) for q in qubits[:10] for op in (cirq.H(q), cirq.measure(q))
    )
    assert len(rows(simulator.run(in_turn, repetitions=100))) > 16


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ([cirq.KrausChannel([np.eye(2)], key="k")(A)], "with no key"),
        ([cirq.IdentityGate(qid_shape=(3,))(cirq.LineQid(9, 3))], "qubits only"),
        ([cirq.X(A) ** sympy.Symbol("t")], "need values: t"),
        ([cirq.X(A).with_classical_controls("later")], "before that is measured"),
        ([cirq.measure(A, B, key="m")], "2 qubits and then 1"),
    ],
)
def test_what_it_cannot_run_is_refused(operations, message):
    with pytest.raises(qbj.InputError, match=message):
        qbj.SparseSimulator().run(cirq.Circuit(operations, cirq.measure(A, key="m")))


@pytest.mark.parametrize("state", [2, -1, {0: 0.5}, {"1": 1}, {}])
def test_bad_initial_states_are_refused(state):
    with pytest.raises(qbj.InputError, match="initial_state"):
        qbj.SparseSimulator().simulate(cirq.Circuit(cirq.X(A)), initial_state=state)


def test_a_controlled_rank_hit_acts_as_its_decomposition_does():
    qubits = cirq.LineQubit.range(5)
    hit = qbj.RankHit({"01": [1, 2, 3], "11": [2, 0, 1]}).on(*qubits[:0:-1])
    circuit = cirq.Circuit(cirq.H.on_each(qubits), cirq.T(qubits[1]), hit.controlled_by(qubits[0]))
    found = qbj.SparseSimulator().simulate(circuit).final_state_vector
    np.testing.assert_allclose(found, circuit.final_state_vector(dtype=np.complex128), atol=1e-12)
