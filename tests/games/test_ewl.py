"""EWL games. The expected values are closed forms, or come from Cirq's own simulation."""

import functools
import itertools
import json

import cirq
import numpy as np
import pytest
from scipy.linalg import expm
from scipy.stats import unitary_group

import qbj

PAULIS = [cirq.unitary(gate) for gate in (cirq.I, cirq.X, cirq.Y, cirq.Z)]


def pure(point):
    """Returns the payoffs of each pure equilibrium, by its moves."""
    named = {"".join(itertools.chain(*each.mixes)): each for each in point.equilibria}
    return {name: each.payoffs for name, each in named.items() if len(name) == len(each.mixes)}


def find(point, *mixes):
    (found,) = [each for each in point.equilibria if list(each.mixes) == list(mixes)]
    return found


@pytest.mark.slow
def test_the_dilemmas_three_regimes(tmp_path):
    gammas = np.arcsin(np.sqrt([0.1, 0.2, 0.3, 0.5]))
    result = qbj.ewl("prisoners-dilemma", gamma=gammas, moves="C,D,Q")
    low, tied, middle, high = map(pure, result.points)
    assert low == {"DD": (1, 1)} and high == {"QQ": (3, 3)}
    assert middle == {"DQ": (3.5, 1.5), "QD": (1.5, 3.5)}
    assert tied.keys() == {"DD", "DQ", "QD"}
    assert np.sin(result.thresholds) ** 2 == pytest.approx([1 / 5, 2 / 5], abs=1e-7)
    labels = [text.get_text().strip() for text in result.plot(tmp_path / "a.png").axes[0].texts]
    assert {"sin²γ = 1/5", "sin²γ = 2/5", "(Q, Q)"} <= set(labels)


def test_full_entanglement(cli):
    flags = "--gamma", "pi/2", "--moves", "I,Y,Z"
    (point,) = cli.json("ewl", "prisoners-dilemma", *flags)["points"]
    assert point["table"][0] == [[3, 0, 1], [5, 1, 0], [1, 5, 3]]
    assert [(each["su2_gain"], each["noisy"]) for each in point["equilibria"]] == [(2, None)]
    assert "Z | Z" in cli.text("ewl", "prisoners-dilemma", *flags)

    stay, flip = {"I": 0.5, "Z": 0.5}, {"X": 0.5, "Y": 0.5}
    for game, mixes, payoff in [
        ("prisoners-dilemma", (stay, flip), 5 / 2),
        ("chicken", (stay, flip), 5),
        ("battle-of-the-sexes", (stay, stay), 3 / 2),
    ]:
        found = find(qbj.ewl(game, gamma="pi/2").points[0], *mixes)
        assert (found.payoffs, found.su2_gain) == ((payoff, payoff), 0)


def test_four_players_in_the_minority_game():
    c, s = np.cos(np.pi / 16) / 2**0.5, np.sin(np.pi / 16) / 2**0.5
    (point,) = qbj.ewl("minority:4", gamma="pi/2", moves={"I": "I", "M": (c, c, -s, -s)}).points
    found = find(point, *[{"M": 1}] * 4)
    assert (found.payoffs, found.su2_gain) == ((1 / 4,) * 4, 0)
    assert np.mean(qbj.ewl("minority:4", gamma=0, moves="C,D").points[0].table) == 1 / 8


@pytest.mark.parametrize("players", [2, 3])
def test_tables_gains_and_circuits_follow_the_definition(players):
    rng, gamma = np.random.default_rng(players), 0.9
    payoffs = rng.normal(size=(players, 2**players))
    moves = [cirq.testing.random_unitary(2, random_state=n) for n in range(3)]
    flip = 1j * PAULIS[2] if players == 2 else PAULIS[1]
    entangler = expm(0.5j * gamma * functools.reduce(np.kron, [flip] * players))

    def paid(chosen):
        state = entangler.conj().T @ functools.reduce(np.kron, chosen) @ entangler[:, 0]
        return payoffs @ abs(state) ** 2

    (point,) = qbj.ewl(payoffs, gamma=gamma, moves=moves, device=f"line:{players}").points
    for profile in np.ndindex((3,) * players):
        assert np.array(point.table)[:, *profile] == pytest.approx(
            paid([moves[m] for m in profile])
        )
    assert point.equilibria
    for each in point.equilibria:
        assert each.noisy == pytest.approx(each.payoffs, abs=1e-6)

    tries = unitary_group.rvs(2, size=400, random_state=rng)
    simplest = point.equilibria[0]
    gains = []
    for player, move in itertools.product(range(players), tries):
        value = 0
        for terms in itertools.product(*(mix.items() for mix in simplest.mixes)):
            chosen = [moves[int(name[1]) - 1] for name, _ in terms]
            chosen[player] = move
            value += np.prod([chance for _, chance in terms]) * paid(chosen)[player]
        gains.append(value - simplest.payoffs[player])
    assert simplest.su2_gain - 0.05 < max(gains) <= simplest.su2_gain + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("extra", [{}, {"shots": 2000, "seed": 1}])
def test_noise_shots_and_records(tmp_path, extra):
    arguments = {"gamma": "pi/2", "device": "line:2", "depolarize": 0.06, "out": tmp_path} | extra
    result = qbj.ewl("battle-of-the-sexes", **arguments)
    # Each of three CZs leaves the pair alone, or mixes it fully.
    kept = (1 - 16 * 0.06 / 15) ** 3
    for each in result.points[0].equilibria:
        for ideal, noisy, stderr in zip(each.payoffs, each.noisy, each.stderr, strict=True):
            assert noisy == pytest.approx(kept * ideal + (1 - kept) * 3 / 4, abs=1e-6 + 3 * stderr)
    assert qbj.ewl("battle-of-the-sexes", **arguments).computed == 0
    report = qbj.report(tmp_path)
    read = {(p.params["move_0"], p.params["move_1"]): p.by_player for p in report.games[0].points}
    stay = find(result.points[0], *[{"I": 0.5, "Z": 0.5}] * 2)
    assert np.mean([read[a, b] for a in (0, 3) for b in (0, 3)], axis=0) == pytest.approx(
        stay.noisy
    )
    # Two of its four profiles ideally pay the first player 2, and two pay 1.
    means = kept * np.array([2, 1]) + (1 - kept) * 3 / 4
    squares = kept * np.array([4, 1]) + (1 - kept) * 5 / 4
    stderr = np.sqrt(2 * (squares - means**2).sum() / extra.get("shots", np.inf)) / 4
    assert stay.stderr[0] == pytest.approx(stderr, rel=0.1)
    assert "battle-of-the-sexes" in report.save(tmp_path).read_text()


def test_a_file_with_its_own_moves(cli, tmp_path):
    path = tmp_path / "stag.json"
    path.write_text(json.dumps({"Payoffs": [4, 0, 3, "5/2"], "moves": {"stag": "I", "hare": "D"}}))
    document = cli.json("ewl", path, "--gamma", 0, "--csv", tmp_path / "a.csv")
    mixes = [each["mixes"][0] for each in document["points"][0]["equilibria"]]
    assert mixes[2] == pytest.approx({"stag": 5 / 7, "hare": 2 / 7}) and len(mixes) == 3
    assert document["game"] == "stag" and "0.7143 stag" in (tmp_path / "a.csv").read_text()


@pytest.mark.parametrize(("name", "tasks"), [("CHSH", 4), ("prisoners_dilemma", 1)])
def test_a_dry_run_counts_the_tasks_that_the_run_computes(name, tasks):
    arguments = {} if name == "CHSH" else {"gamma": "pi/2", "moves": "I,Y,Z"}
    play = qbj.nonlocal_game if name == "CHSH" else qbj.ewl
    assert play(name, **arguments, device="line:2", dry_run=True).tasks == tasks
    assert play(name, **arguments, device="line:2").computed == tasks


@pytest.mark.parametrize(
    ("game", "arguments", "message"),
    [
        ("chiken", {}, "Did you mean 'chicken'"),
        ("minority:7", {}, "from 3 to 6"),
        ([1, 2, 3], {}, "wrong shape"),
        ([[1, 2, 3, 4], [1, 2, 3]], {}, "wrong shape"),
        (np.zeros((3, 4)), {}, "wrong shape"),
        ([1, 2, 3, np.nan], {}, "finite"),
        (None, {}, "is missing"),
        ("chicken", {"moves": "I,W"}, "Unknown move"),
        ("chicken", {"moves": "Y,D"}, "same move"),
        ("chicken", {"moves": ""}, "1 to 6"),
        ("chicken", {"moves": [np.ones((2, 2))]}, "not unitary"),
        ("minority:6", {"moves": "I,X,Y,Z,H"}, "4,096"),
        ("minority:6", {"gamma": "0:1:100"}, "at most 40"),
    ],
)
def test_bad_input(game, arguments, message):
    with pytest.raises(qbj.InputError, match=message):
        qbj.ewl(game, **arguments)
