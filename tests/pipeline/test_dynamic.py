"""Games that measure and decide as they go, through the compiler, the pipeline and export."""

import cirq
import numpy as np
import pytest
import sympy
from qiskit import qasm3, transpile
from qiskit_aer import AerSimulator

import qbj
from qbj.circuits.dynamic import MAX_PASSES, bare_operations
from qbj.compilers.general import compile_circuits
from qbj.devices.processors import load_processor
from qbj.simulators.distributions import every_string
from qbj.simulators.responses import ideal_response

A, B, C, D = QUBITS = cirq.LineQubit.range(4)
TURN = cirq.ry(sympy.Symbol("t"))


def teleportation(keys=("check",)):
    circuit = cirq.Circuit(
        [TURN(A), cirq.H(B), cirq.CNOT(B, C), cirq.CNOT(A, B), cirq.H(A)],
        cirq.Moment(cirq.measure(A, key="z"), cirq.measure(B, key="x")),
        cirq.X(C).with_classical_controls("x"),
        cirq.Z(C).with_classical_controls("z"),
        [TURN(C) ** -1, cirq.measure(C, key="check")],
    )
    width = len(keys or "zxc")
    payoffs = {"".join(map(str, bits)): 1 - int(bits[-1]) for bits in every_string(width)}
    return qbj.Game("teleportation", [qbj.Case("t", 1, circuit, payoffs, keys)])


def retries(chance):
    """Pays 1 for an odd number of tries."""
    turn = cirq.ry(2 * np.arcsin(np.sqrt(chance)))
    body = cirq.FrozenCircuit(cirq.reset(A), turn(A), cirq.X(B), cirq.measure(A, key="a"))
    loop = cirq.CircuitOperation(body, repeat_until=cirq.KeyCondition(cirq.MeasurementKey("a")))
    circuit = cirq.Circuit(loop, cirq.measure(B, key="odd"))
    return qbj.Game("retries", [qbj.Case("r", 1, circuit, {"0": 0, "1": 1}, keys=["odd"])])


def tangled(seed):
    """A loop and controlled gates on all pairs of four qubits, which no line holds."""
    rng = np.random.default_rng(seed)

    def gates(count):
        pairs = (rng.choice(4, 2, replace=False) for _ in range(count))
        return [
            [cirq.ry(rng.uniform(1, 2))(QUBITS[a]), cirq.CNOT(QUBITS[a], QUBITS[b])]
            for a, b in pairs
        ]

    body = cirq.FrozenCircuit(
        gates(4), cirq.reset(D), cirq.ry(2.5)(D), cirq.measure(D, key="again")
    )
    is_two = sympy.Eq(sympy.Symbol("m"), 2)
    return cirq.Circuit(
        gates(3),
        cirq.measure(C, A, key="m", invert_mask=(True,)),
        cirq.TOFFOLI(B, D, A).with_classical_controls(is_two),
        cirq.CircuitOperation(body, repeat_until=cirq.KeyCondition(cirq.MeasurementKey("again"))),
        cirq.CircuitOperation(cirq.FrozenCircuit(gates(2))).with_classical_controls("m"),
        cirq.measure(D, B, key="m"),
    )


def ideal(circuit):
    return next(ideal_response(circuit).distribution({}).weights())


@pytest.mark.parametrize(("seed", "device"), [(0, "line:4"), (1, "rainbow")])
def test_routing_keeps_what_a_dynamic_circuit_does(seed, device):
    logical, processor = tangled(seed), load_processor(device)
    (compiled,) = compile_circuits([logical], processor)
    assert ideal(compiled) == pytest.approx(ideal(logical), abs=1e-7)
    pairs = [op for op in bare_operations(compiled) if len(op.qubits) == 2 and cirq.has_unitary(op)]
    assert all(processor.graph.has_edge(*op.qubits) for op in pairs)


def test_teleportation_loses_by_the_latency_and_says_so():
    quick, usual, slow = (
        qbj.play(teleportation(), params={"t": 1.5}, latency=nanos) for nanos in (0, None, 20_000)
    )
    assert usual.noise == "calibration, latency 500 ns"
    assert usual.points[0].ideal == pytest.approx(1) == usual.points[0].routed
    assert 1 > quick.points[0].noisy > usual.points[0].noisy > slow.points[0].noisy + 0.03


def test_a_latency_has_its_own_records(tmp_path):
    settings = {"params": {"t": 1}, "device": "line:3", "depolarize": 0.01, "out": tmp_path}
    runs = [qbj.play(teleportation(), latency=nanos, **settings) for nanos in (0, 100, 100)]
    assert [run.computed for run in runs] == [1, 1, 0]


@pytest.mark.parametrize("measure_readout", [False, True])
def test_a_bit_that_was_acted_on_is_not_corrected(measure_readout):
    shown = []

    class Watcher(qbj.Mitigation):
        def adjust(self, estimator):
            shown.append(estimator.readout_errors)
            return estimator

    settings = {"mitigation": [Watcher()], "measure_readout": measure_readout, "shots": 5_000}
    qbj.play(teleportation(keys=None), params={"t": 1}, seed=1, **settings)
    assert not np.any([errors[:2] for errors in shown])
    assert shown[0][2].all()


def test_shots_that_reach_a_loops_bound_are_illegal():
    (point,) = qbj.play(retries(0.01), device="line:2").points
    stuck = 0.99**MAX_PASSES
    assert point.discarded == pytest.approx(stuck)
    assert point.noisy == pytest.approx((1 - stuck) / 1.99)


def test_extrapolation_folds_the_gates_of_a_loop():
    body = cirq.FrozenCircuit(cirq.X(A), cirq.CNOT(A, B), cirq.X(C), cirq.measure(C, key="c"))
    loop = cirq.CircuitOperation(body, repeat_until=cirq.KeyCondition(cirq.MeasurementKey("c")))
    case = qbj.Case("c", 1, cirq.Circuit(loop, cirq.measure(B, key="b")), {"1": 1}, keys=["b"])
    settings = {"device": "line:3", "depolarize": 0.01, "mitigation": [qbj.Extrapolation()]}
    (point,) = qbj.play(qbj.Game("g", [case]), **settings).points
    assert 1 - point.noisy == pytest.approx(0.01 * 8 / 15)
    assert point.mitigated == pytest.approx(1, abs=2e-4)


def test_a_sampler_runs_feed_forward_but_cannot_show_a_loops_last_record():
    settings = {"device": "line:3", "sampler": cirq.Simulator(seed=1), "shots": 20}
    assert qbj.play(teleportation(), params={"t": 1}, **settings).points[0].noisy == 1
    circuit = retries(0.5).cases[0].circuit
    with pytest.raises(qbj.InputError, match="pads such records"):
        qbj.play(qbj.Game("g", [qbj.Case("c", 1, circuit, {"11": 1})]), **settings)


def test_an_encoding_may_be_dynamic():
    class Relayed(qbj.Encoding):
        """Reads the player's bit, and passes it to a third qubit by feed-forward."""

        def build(self, rules, deal, opening, player, dealer):
            rest = cirq.measure(player, key="p"), cirq.X(A).with_classical_controls("p")
            circuit = opening + cirq.Circuit(rest, cirq.measure(dealer, A, key="end"))
            table = qbj.circuit(deal, rules=rules, encoding="strategy").readout
            payoffs = {bits + bits[0]: end.payoff for bits, end in table.legal.items()}
            return qbj.Round(circuit, qbj.TableReadout.from_payoffs(payoffs))

    result = qbj.compare(qbj.Rules(deck="0,0,8"), gamma="pi/2", encoding=Relayed(), device="line:3")
    assert result.points[0].noisy == pytest.approx(result.points[0].ideal)
    assert max(result.points[0].tvd, result.points[0].discarded) < 1e-6


def on_aer(bundle, shots):
    simulator = AerSimulator(seed_simulator=1)
    texts = {each.file: (bundle.folder / each.file).read_text() for each in bundle.circuits}
    circuits = {
        file: transpile(qasm3.loads(text), simulator, optimization_level=0)
        for file, text in texts.items()
    }
    return {
        file: simulator.run(each, shots=shots).result().get_counts()
        for file, each in circuits.items()
    }


@pytest.mark.parametrize("name", ["teleportation", "retries", "two bits"])
def test_aer_runs_the_export_and_its_counts_come_back(name, tmp_path):
    is_two = sympy.Eq(sympy.Symbol("m"), 2)
    two_bits = cirq.Circuit(
        [cirq.H(A), cirq.ry(1)(B), cirq.X(C), cirq.measure(A, B, key="m", invert_mask=(0, 1))],
        cirq.SWAP(C, D).with_classical_controls(is_two),
        cirq.measure(D, B, key="end"),
    )
    game, params, value = {
        "teleportation": (teleportation(), {"t": 1.0}, 1),
        "retries": (retries(0.01), None, (1 - 0.99**MAX_PASSES) / 1.99),
        "two bits": (
            qbj.Game("g", [qbj.Case("c", 1, two_bits, {"11": 1, "00": 0, "01": 0}, ["end"])]),
            None,
            np.sin(0.5) ** 2 / 2,
        ),
    }[name]
    bundle = qbj.export_circuits(
        game=game, params=params, out=tmp_path, shots=1_000, format="qasm3", device="line:4"
    )
    qbj.import_counts(tmp_path, on_aer(bundle, 1_000), bit_order="qiskit")
    (point,) = qbj.report(tmp_path).games[0].points
    assert point.noisy == pytest.approx(value, abs=3 * np.sqrt(value * (1 - value) / 1_000) + 1e-9)
    assert point.discarded == pytest.approx(0.134 * (name == "retries"), abs=0.03)


def test_what_a_target_cannot_run_is_refused_before_anything_is_written(tmp_path):
    from qiskit_ibm_runtime.fake_provider import FakeManilaV2

    settings = {"game": retries(0.5), "out": tmp_path, "shots": 10}
    with pytest.raises(qbj.InputError, match="Use --format qasm3"):
        qbj.export_circuits(device="line:2", **settings)
    with pytest.raises(qbj.InputError, match="IBM's machines run no loop"):
        qbj.export_circuits(device=FakeManilaV2(), format="qasm3", **settings)
    assert not list(tmp_path.iterdir())


def test_googles_service_is_sent_no_dynamic_circuit():
    from cirq_google.engine import create_noiseless_virtual_engine_from_latest_templates as engine

    sampler = engine().get_processor("rainbow").get_sampler()
    with pytest.raises(qbj.InputError, match="no feed-forward"):
        qbj.play(teleportation(), params={"t": 1}, device="rainbow", sampler=sampler, shots=10)
