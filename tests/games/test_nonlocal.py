"""Nonlocal games. The expected values are the games' closed forms, or come from plain Cirq."""

import itertools
import json

import cirq
import numpy as np
import pytest
from scipy.stats import binom

import qbj
from qbj.circuits.measurements import Measurements
from qbj.devices.processors import load_processor
from qbj.games.nonlocal_games.registry import read_match
from qbj.games.nonlocal_games.strategies import prepare
from qbj.support.points import Points

A, B, C, D = cirq.LineQubit.range(4)
QUARTERS = [[0.25, 0.25], [0.25, 0.25]]
CHSH_WINS = [[np.eye(2).tolist()] * 2, [np.eye(2).tolist(), (1 - np.eye(2)).tolist()]]


def along(angle):
    vector = np.array([np.cos(angle), np.sin(angle)])
    return [np.outer(vector, vector).tolist(), (np.eye(2) - np.outer(vector, vector)).tolist()]


CHSH = {
    "probabilities": QUARTERS,
    "wins": CHSH_WINS,
    "state": [0.5**0.5, 0, 0, 0.5**0.5],
    "measurements": [[along(0), along(np.pi / 4)], [along(np.pi / 8), along(-np.pi / 8)]],
}


def resolved_circuits(name, device):
    """Returns the match, and the circuit that the device gets for each set of questions."""
    match, processor = read_match(name), load_processor(device)
    game = match.playable(processor)
    points = [{n: v[0] for n, v in t.parameters.items()} for t in game.terms(Points.of({}))]
    rounds = game.compile(processor)
    return match, [
        cirq.resolve_parameters(circuit, p) for (circuit, _), p in zip(rounds, points, strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "classical", "quantum", "qubits"),
    [
        ("chsh", 3 / 4, np.cos(np.pi / 8) ** 2, 2),
        ("odd-cycle:5", 9 / 10, 0.975528, 2),
        ("Odd_Cycle:21", 41 / 42, np.cos(np.pi / 84) ** 2, 2),
        ("ghz:3", 3 / 4, 1, 3),
        ("ghz:6", 5 / 8, 1, 6),
        ("magic-square", 8 / 9, 1, 4),
        ("g14", 86 / 88, 1, 4),
    ],
)
def test_known_values(name, classical, quantum, qubits):
    result = qbj.nonlocal_game(name, device="grid:3x3")
    assert (result.classical, result.qubits, result.stderr) == (classical, qubits, 0)
    assert (result.quantum, result.noisy) == pytest.approx((quantum, quantum), abs=1e-6)
    assert result.p_value is None


@pytest.mark.parametrize(
    ("name", "device"),
    [
        ("magic-square", "grid:2x2"),
        ("magic-square", "weber"),
        ("g14", "line:4"),
        ("ghz:4", "willow_pink"),
    ],
)
def test_the_circuits_play_fair(name, device):
    match, circuits = resolved_circuits(name, device)
    measured = iter(Measurements.of(circuits[0]).qubits)
    owner = {next(measured): n for n, own in enumerate(match.strategy.qubits) for _ in own}
    joining = [
        index
        for circuit in circuits
        for index, moment in enumerate(circuit[:-1])
        if any(len({owner[qubit] for qubit in op.qubits}) > 1 for op in moment)
    ]
    start = max(joining) + 1
    local = {}
    for questions, circuit in zip(match.questions.tolist(), circuits, strict=True):
        # Until the last gate between two players, nothing depends on any question.
        assert circuit[:start] == circuits[0][:start] and circuit[-1] == circuits[0][-1]
        for player, question in enumerate(questions):
            own = [qubit for qubit in owner if owner[qubit] == player]
            gates = [op for op in circuit[start:-1].all_operations() if op.qubits[0] in own]
            chances = cirq.Circuit(gates).unitary(qubit_order=own)
            # What a player then measures depends on that player's question alone.
            projectors = np.einsum("ka,kb->kab", chances.conj(), chances)
            assert np.allclose(local.setdefault((player, question), projectors), projectors)


def test_noisy_is_the_raw_chance_that_cirq_gives():
    match, circuits = resolved_circuits("magic-square", "willow_pink")
    noise = load_processor("willow_pink").noise_on(circuits[0].all_qubits())
    won = []
    for row, circuit in enumerate(circuits):
        noisy = cirq.Circuit(
            op for op in circuit.with_noise(noise).all_operations() if not cirq.is_measurement(op)
        )
        simulator = cirq.DensityMatrixSimulator(dtype=np.complex128)
        state = simulator.simulate(
            noisy, qubit_order=Measurements.of(circuit).qubits
        ).final_density_matrix
        won.append(state.diagonal().real @ list(match.payoffs(row).values()))
    assert qbj.nonlocal_game("magic-square").noisy == pytest.approx(np.mean(won), abs=1e-7)


@pytest.mark.slow
def test_g14_on_willow():
    result = qbj.nonlocal_game("g14", device="willow_pink", map=True)
    assert result.noisy >= 0.984 and result.two_qubit_gates == 4
    scores = [place.noisy for place in result.places]
    assert len(scores) == 78 and max(scores) == result.noisy
    assert min(scores) == pytest.approx(0.9722, abs=2e-4)


@pytest.mark.slow
def test_the_map_agrees_with_each_circuit_played_alone(tmp_path):
    result = qbj.nonlocal_game("chsh", device="rainbow", map=True)
    assert len(result.places) == len(load_processor("rainbow").couplers)
    assert len(result.to_dataframe()) == len({frozenset(p.qubits) for p in result.places})
    assert result.noisy > np.quantile([place.noisy for place in result.places], 0.9)
    match, processor = read_match("chsh"), load_processor("rainbow")
    worst = min(result.places, key=lambda place: place.noisy)
    game = match.playable(processor).within(
        frozenset(q for q in processor.graph if str(q) in worst.qubits)
    )
    simulator, won = qbj.ExactNoiseSimulator(processor.noise), 0
    for (circuit, readout), term in zip(
        game.compile(processor), game.terms(Points.of({})), strict=True
    ):
        point = {name: values[0] for name, values in term.parameters.items()}
        won += simulator.probabilities(circuit, point) @ readout.payoffs / 4
    assert worst.noisy == pytest.approx(won, abs=1e-6) and won < result.noisy - 0.05
    result.plot(tmp_path / "map.png")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["magic-square", "g14"])
def test_the_maps_shortcut_agrees_with_the_whole_pipeline(name):
    # A transformer, even one that does nothing, rules the shortcut out.
    arguments = {"device": "rainbow", "map": True}
    plain = qbj.nonlocal_game(name, transformer=lambda circuit, context=None: circuit, **arguments)
    quick = qbj.nonlocal_game(name, **arguments)
    assert [place.qubits for place in quick.places] == [place.qubits for place in plain.places]
    expected = [place.noisy for place in plain.places]
    assert [place.noisy for place in quick.places] == pytest.approx(expected, abs=1e-9)


def test_shots_records_and_report(cli, tmp_path):
    flags = "--device", "line:2", "--depolarize", 0.1, "--seed", 1, "--out", tmp_path
    result = cli.json("nonlocal", "chsh", "--shots", 500, *flags)
    exact = 0.5 + (1 - 1.6 / 15) * 2**0.5 / 4
    assert result["stderr"] == pytest.approx((exact * (1 - exact) / 2000) ** 0.5, rel=0.1)
    assert result["noisy"] == pytest.approx(exact, abs=3 * result["stderr"])
    wins = round(2000 * result["noisy"])
    assert result["p_value"] == pytest.approx(binom.sf(wins - 1, 2000, 0.75), rel=1e-9)
    (point,) = qbj.report(tmp_path).games[0].points
    assert (point.noisy, point.p_value) == (result["noisy"], result["p_value"])
    assert "p_value" in qbj.report(tmp_path).save(tmp_path).read_text()
    assert "p-value" in cli.text("nonlocal", "chsh", "--shots", 600, *flags)
    assert cli.json("nonlocal", "chsh", "--shots", 1, *flags[:4])["stderr"] is None


def test_equal_circuits_still_get_shots_of_their_own():
    lazy = qbj.NonlocalGame("lazy", **CHSH | {"measurements": [[along(0)] * 2] * 2})
    result = qbj.nonlocal_game(lazy, device="line:2", shots=10, sampler=cirq.Simulator(seed=1))
    assert (result.computed, result.noisy, result.p_value) == (4, 0.75, 1)


@pytest.mark.slow
def test_a_sample_of_questions_has_an_honest_error():
    whole = qbj.nonlocal_game("ghz:6", device="rainbow")
    samples = [qbj.nonlocal_game("ghz:6", device="rainbow", questions=12, seed=s) for s in range(6)]
    errors = [(sample.noisy - whole.noisy) / sample.stderr for sample in samples]
    assert samples[0].sampled and not whole.sampled
    assert 0.3 < np.sqrt(np.mean(np.square(errors))) < 2


@pytest.mark.slow
def test_a_wide_ghz_game(tmp_path):
    arguments = {"device": "line:30", "depolarize": 0.01, "questions": 6, "out": tmp_path}
    # Each of the 29 CZs that mixes its qubits fully makes the parity a fair coin.
    expected = (1 + (1 - 0.16 / 15) ** 29) / 2
    exact = qbj.nonlocal_game("ghz:30", **arguments)
    assert (exact.quantum, exact.noisy) == pytest.approx((1, expected), abs=1e-6)
    shots = qbj.nonlocal_game("ghz:30", shots=400, seed=0, **arguments)
    assert shots.noisy == pytest.approx(expected, abs=3 * shots.stderr)
    # Six questions show little, however many shots each has.
    assert 0.5**6 < shots.p_value < 0.5
    read = [run.points[0].noisy for run in qbj.report(tmp_path).games]
    assert read == pytest.approx([exact.noisy, shots.noisy])
    corrected = qbj.report(tmp_path, mitigation=[qbj.ReadoutCorrection()])
    assert [run.points[0].mitigated for run in corrected.games] == pytest.approx(read)


def test_own_games_in_every_form(cli, tmp_path):
    best = pytest.approx(np.cos(np.pi / 8) ** 2)
    turns = [[0, -np.pi / 2], [-np.pi / 4, np.pi / 4]]
    circuits = [
        [cirq.Circuit(cirq.ry(t)(q)) for t in own] for q, own in zip((B, A), turns, strict=True)
    ]
    bell = cirq.Circuit(cirq.H(A), cirq.CNOT(A, B))
    for changes in ({}, {"state": bell}, {"state": bell, "measurements": circuits}):
        game = qbj.NonlocalGame("mine", **CHSH | changes)
        assert qbj.nonlocal_game(game, device="line:2").noisy == best
    (tmp_path / "a.json").write_text(json.dumps(CHSH), encoding="utf-8-sig")
    (tmp_path / "b.toml").write_text(f"Wins = {CHSH_WINS}\nprobabilities = {[['1/4'] * 2] * 2}")
    for name in ("a.json", "b.toml"):
        assert cli.json("nonlocal", tmp_path / name, "--device", "line:2")["quantum"] == best


def test_an_xor_game_that_needs_two_pairs():
    # CHSH on every pair of Alice's four questions, so her observables must anticommute.
    gains = np.zeros((4, 12))
    for column, (i, j) in enumerate(itertools.permutations(range(4), 2)):
        gains[[i, j], column] = 1, np.sign(j - i)
    game = qbj.NonlocalGame(
        "chsh 4", abs(gains) / 24, lambda x, y, a, b: a ^ b == (gains[x, y] < 0)
    )
    result = qbj.nonlocal_game(game, device="grid:2x2")
    assert (result.qubits, result.classical) == (4, 0.75)
    assert result.noisy == pytest.approx(np.cos(np.pi / 8) ** 2)


@pytest.mark.parametrize("cut", [1, 2, 3])
def test_any_state_is_prepared(cut):
    pair = cirq.testing.random_superposition(4, random_state=1)
    for state in (cirq.testing.random_superposition(16, random_state=2), np.kron(pair, pair)):
        made = cirq.Circuit(prepare(state, [A, B, C, D], cut))
        made = made.final_state_vector(qubit_order=[A, B, C, D])
        assert abs(np.vdot(made, state)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"probabilities": [[0.25, 0.25], [0.25, 0.3]]}, "sum to 1.05"),
        ({"probabilities": [[0.5, 0.25], [0.25]]}, "wrong shape"),
        ({"probabilities": [0.5, 0.5]}, "an axis for each"),
        ({"probabilities": [["x", 1], [0, 0]]}, "no number"),
        ({"wins": lambda questions, answers: True}, "must take 4 numbers"),
        ({"wins": QUARTERS}, "wins has the wrong shape"),
        ({"wins": np.full((2,) * 4, 0.5)}, "1 where the players win"),
        ({"wins": np.zeros((2, 2, 9, 2))}, "at most 8 answers"),
        ({"state": [1, 0, 0, 1]}, "norm 1"),
        ({"state": [1, 0]}, "4 amplitudes"),
        ({"state": None}, "both state and measurements"),
        ({"measurements": [[along(0)] * 2, [along(0)]]}, "measurements has the wrong shape"),
        ({"measurements": [[[along(0)[0]] * 2] * 2] * 2}, "sum to the identity"),
        ({"measurements": [[[np.eye(2) / 2] * 2] * 2] * 2}, "no projective measurement"),
        (
            {"state": cirq.Circuit(), "measurements": [[cirq.Circuit(cirq.H(A))] * 2] * 2},
            "both act",
        ),
    ],
)
def test_bad_tables(changes, message):
    with pytest.raises(qbj.InputError, match=message):
        qbj.nonlocal_game(qbj.NonlocalGame("bad", **CHSH | changes), device="line:2")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chs"], "Did you mean 'chsh'"),
        (["odd-cycle:4"], "must be odd"),
        (["ghz:2"], "from 3 to"),
        (["ghz:5", "--device", "line:4"], "needs 5 qubits"),
        (["ghz:9", "--device", "line:9", "--map"], "at most 8 qubits"),
        (["chsh", "--questions", 3], "ghz:N alone"),
        (["missing.json"], "Cannot read"),
    ],
)
def test_bad_arguments(cli, arguments, message):
    assert message in cli.error("nonlocal", *arguments)
