"""Any J, held to Cirq's own matrices and simulators."""

import json

import cirq
import cirq_google
import numpy as np
import pytest
import sympy

import qbj

T = sympy.Symbol("t")
A, B = cirq.LineQubit.range(2)
TINY = qbj.Rules(deck=(0, 3, 5))
GRID = {"device": "grid:4x4"}
PAIR = {"device": "line:2", "encoding": "strategy"}
PAULIS = [cirq.I, cirq.X, cirq.Y, cirq.Z]


class Opaque(cirq.testing.TwoQubitGate):
    """Has a matrix, and neither an inverse nor JSON."""

    def _unitary_(self):
        return cirq.testing.random_unitary(4, random_state=1)


# Each with the values of its symbols. All but the first two tell the player from the dealer.
ENTANGLERS = {
    "iswap": (cirq.ISWAP ** (qbj.GAMMA / np.pi), {"gamma": 1.1}),
    "fsim": (cirq.FSimGate(T, 2 * T), {"t": 0.4}),
    "opaque": (Opaque(), {}),
    "circuit": (
        cirq.Circuit(cirq.ry(qbj.THETA)(B), cirq.CNOT(B, A) ** T, cirq.CZ(A, B)),
        {"theta": 1, "t": 0.6},
    ),
}


def plain_value(rules, entangler, values):
    """The best of I, X, Y and Z on each deal, from J's matrix."""
    j = cirq.unitary(cirq.resolve_parameters(entangler, values))
    finals = [j.conj().T @ np.kron(cirq.unitary(move), np.eye(2)) @ j[:, 1] for move in PAULIS]
    return sum(
        row.weight * max(abs(np.array(finals)) ** 2 @ [row.e00, row.stand, row.e10, row.hit])
        for row in qbj.table(rules).deals
    )


@pytest.mark.parametrize("name", ENTANGLERS)
@pytest.mark.parametrize("encoding", ["strategy", "rank", "shoe"])
def test_the_table_the_circuits_and_the_device_agree(name, encoding):
    entangler, values = ENTANGLERS[name]
    played = {"entangler": entangler, "params": values}
    expected = pytest.approx(plain_value(TINY, entangler, values), abs=1e-6)
    table = qbj.table(TINY, **played)
    assert table.expectation == expected and not table.keeps_classical_game
    (swept,) = qbj.sweep(TINY, encoding=encoding, **played).points
    assert swept.exact == expected and swept.simulated == expected
    result = qbj.compare(TINY, encoding=encoding, **played, **GRID)
    (point,) = result.points
    assert point.ideal == expected and point.routed == expected and point.tvd < 1e-6
    assert point.control == pytest.approx(result.classical, abs=1e-6)
    assert result.to_dict()["keeps_classical_game"] is False


@pytest.mark.parametrize("encoding", ["strategy", "rank", "shoe", "paper"])
def test_samples_have_the_tables_value(encoding):
    played = {"entangler": cirq.XX**T, "params": {"t": 0.5}, "deal": "3,3 v 2"}
    rounds = qbj.sample(shots=400, seed=1, encoding=encoding, **played)
    assert {end.strategy_bits for end in rounds.outcomes} == {"00"} and rounds.keeps_classical_game
    assert abs(rounds.mean - qbj.table(**played).deals[0].value) < 3 * rounds.stderr


def test_the_papers_j_written_out_is_the_papers_game():
    swept = qbj.sweep(entangler=cirq.XX ** (qbj.GAMMA / np.pi), gamma="0:pi/2:3", strategy="su2")
    assert [point.exact for point in swept.points] == pytest.approx([-1 / 60, 1 / 56, 43 / 420])
    assert swept.keeps_classical_game


@pytest.mark.parametrize(
    ("device", "gate"),
    [("willow_pink", cirq.CZ), ("weber", cirq_google.SYC), ("rainbow", cirq.SQRT_ISWAP)],
)
def test_a_native_gate_is_used_as_it_is_under_the_devices_own_noise(device, gate):
    played = {"entangler": gate, "device": device, "encoding": "strategy", "strategy": "H"}
    compiled = qbj.compile("3,3 v 2", **played)
    pairs = [op for op in compiled.circuit[:-1].all_operations() if len(op.qubits) == 2]
    assert len(pairs) == 2 and pairs[0].gate == gate

    (point,) = qbj.compare(by_deal=True, **played).points
    assert point.routed == pytest.approx(point.ideal, abs=1e-6)
    properties = cirq_google.engine.load_device_noise_properties(device)
    noise = cirq_google.NoiseModelFromGoogleNoiseProperties(properties)
    measured = compiled.circuit[-1].operations[0].qubits
    noisy = cirq.drop_terminal_measurements(compiled.circuit.with_noise(noise))
    state = cirq.DensityMatrixSimulator().simulate(noisy, qubit_order=measured)
    expected = state.final_density_matrix.diagonal().real @ compiled.readout.payoffs
    (deal,) = [row for row in point.deals if (row.player, row.up) == ((3, 3), 2)]
    assert deal.noisy == pytest.approx(expected, abs=1e-5)


def test_one_circuit_serves_a_sweep_and_at_no_entanglement_is_its_own_control():
    result = qbj.compare(entangler="iswap", gamma="0:pi:3", depolarize=0.02, **PAIR)
    assert result.max_two_qubit_gates == 4 and result.points[0].gain == 0
    assert qbj.compare(entangler="iswap", gamma=0, **PAIR).keeps_classical_game


@pytest.mark.parametrize("strategy", ["best", "adapted", "Y"])
def test_the_control_of_a_fixed_j_meets_the_same_gates(strategy):
    """Each of the two CZs leaves the qubits fully mixed with the chance 16p/15."""
    run = {"entangler": cirq.CZ, "depolarize": 0.1, "strategy": strategy}
    (point,) = qbj.compare(**run, **PAIR).points
    kept = (1 - 16 * 0.1 / 15) ** 2
    assert point.control == pytest.approx(kept * -1 / 60 + (1 - kept) * point.dead_chip, abs=1e-6)


def test_the_dealer_moves_under_any_j():
    run = {"dealer_move": "Z", "gamma": 1, "strategy": "su2", **PAIR}
    (own,) = qbj.compare(entangler=cirq.XX ** (qbj.GAMMA / np.pi), **run).points
    assert own.routed == pytest.approx(qbj.compare(**run).points[0].ideal, abs=1e-6)


def test_records_keep_entanglers_apart_and_give_back_their_runs(tmp_path):
    run = {"rules": TINY, "depolarize": 0.02, "shots": 50, "seed": 1, "out": tmp_path, **PAIR}
    # Two with one name, which differ in which way they point.
    alike = [cirq.Circuit(cirq.CNOT(*pair) ** T) for pair in ((A, B), (B, A))]
    results = [qbj.compare(entangler=each, params={"t": 0.5}, **run) for each in alike]
    results.append(qbj.compare(entangler=Opaque(), **run))
    assert all(result.computed for result in results)
    assert qbj.compare(entangler=Opaque(), **run).computed == 0
    live, recorded = (
        sorted(json.dumps(each.to_dict()) for each in runs)
        for runs in (results, qbj.report(tmp_path).runs)
    )
    assert live == recorded


class Turn(cirq.testing.SingleQubitGate):
    """Has a symbol and no text of its own."""

    def __init__(self, exponent):
        self.exponent = exponent

    def _parameter_names_(self):
        return cirq.parameter_names(self.exponent)

    def _is_parameterized_(self):
        return cirq.is_parameterized(self.exponent)

    def _resolve_parameters_(self, resolver, recursive):
        return cirq.X ** resolver.value_of(self.exponent, recursive)


def test_gates_with_no_text_are_not_known_by_their_addresses(tmp_path):
    run = {"rules": TINY, "depolarize": 0.02, "params": {"t": 0.3}, "out": tmp_path, **PAIR}
    gates = [(Opaque(), Turn(exponent)) for exponent in (T, T, 2 * T)]
    results = [qbj.compare(entangler=j, strategy=move, **run).to_dict() for j, move in gates]
    assert [each["entangler"] for each in results] == ["Opaque()"] * 3
    assert [each["strategy"] for each in results[1:]] == ["Turn(exponent=t)", "Turn(exponent=2*t)"]
    assert len(qbj.report(tmp_path).runs) == 2


def test_exported_circuits_play_the_entangler(tmp_path):
    played = {"rules": TINY, "entangler": cirq.SQRT_ISWAP, **PAIR}
    bundle = qbj.export_circuits(out=tmp_path, shots=4_000, format="cirq", **played)
    assert bundle.to_dict()["keeps_classical_game"] is False
    simulator, counts = cirq.Simulator(seed=1), {}
    for each in bundle.circuits:
        result = simulator.run(cirq.read_json(tmp_path / each.file), repetitions=each.shots)
        counts[each.file] = {f"{n:02b}": c for n, c in result.histogram(key="round").items()}
    qbj.import_counts(tmp_path, counts, bit_order="cirq", name="ideal")
    (point,) = qbj.report(tmp_path).runs[0].points
    assert abs(point.noisy - plain_value(TINY, cirq.SQRT_ISWAP, {})) < 3 * point.noisy_stderr


class Tossing(qbj.Encoding):
    """Turns a spare qubit by γ and then t. What it shows changes no payoff."""

    def build(self, rules, deal, opening, player, dealer):
        spare = cirq.NamedQubit("spare")
        circuit = opening + cirq.Circuit(cirq.ry(qbj.GAMMA)(spare), cirq.ry(T)(spare))
        circuit += cirq.rz(qbj.THETA)(dealer), cirq.measure(player, dealer, spare)
        (row,) = qbj.table(rules, deal=deal).deals
        paid = np.repeat([row.e00, row.stand, row.e10, row.hit], 2)
        payoffs = {f"{bits:03b}": payoff for bits, payoff in enumerate(paid)}
        return qbj.Round(circuit, qbj.TableReadout.from_payoffs(payoffs))


@pytest.mark.parametrize("entangler", ["paper", "iswap"])
def test_an_encoding_may_use_any_symbol(entangler, tmp_path):
    played = {"encoding": Tossing(), "entangler": entangler, "params": {"t": [0.3, 2]}, "gamma": 1}
    result = qbj.compare(TINY, device="line:3", dealer_move="X", out=tmp_path, **played)
    for point in result.points + qbj.report(tmp_path).runs[0].points:
        assert point.routed == pytest.approx(point.ideal, abs=1e-6) and point.tvd < 1e-6
    for point in qbj.sweep(TINY, **played).points:
        assert point.simulated == pytest.approx(point.exact, abs=1e-6)
    with pytest.raises(qbj.InputError, match=r"\['t'\] have no values"):
        qbj.sample("3,3 v 2", shots=9, encoding=Tossing())


@pytest.mark.parametrize(
    "command",
    [
        "table",
        "circuit --deal=3,3v2 --encoding paper",
        "sample --deal=3,3v2 --shots 9",
        "sweep --encoding strategy",
        "compile --deal=3,3v2 --encoding strategy --device line:2",
        "compare --encoding strategy --device line:2",
    ],
)
def test_every_command_says_when_the_classical_game_is_lost(cli, command):
    assert cli.json(*command.split())["keeps_classical_game"] is True
    assert "does not keep the classical game" in cli.text(*command.split(), "--entangler", "iSWAP")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"entangler": "cz"}, "paper, iswap"),
        ({"entangler": cirq.X}, "two qubits"),
        ({"entangler": cirq.depolarize(0.1, 2)}, "unitary"),
        ({"entangler": cirq.Circuit(cirq.CZ(A, B), cirq.measure(A))}, "unitary"),
        ({"entangler": cirq.XX**T}, "have no values"),
        ({"entangler": cirq.XX ** sympy.Symbol("move_x")}, "Rename"),
        ({"entangler": cirq.XX ** sympy.sin(qbj.GAMMA)}, "a symbol of its own"),
        ({"entangler": "iswap", "witness": True}, "paper's J"),
    ],
)
def test_bad_entanglers(arguments, message):
    with pytest.raises(qbj.InputError, match=message):
        qbj.compare(**arguments, **PAIR)
