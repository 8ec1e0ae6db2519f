import math
from collections import defaultdict

import cirq
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

import qbj
from qbj.blackjack.exact.payoffs import payoffs
from qbj.theory.zero_sum import solve_zero_sum
from tests import reference

SEES = ("nothing", "up", "all")
# Near 0 and π/2, moves differ by less than a floating-point solver's tolerances.
small = st.floats(-8, -2).map(lambda power: 10**power)
angles = st.floats(-4, 4) | small | small.map(lambda angle: math.pi / 2 - angle)


def guarantees(result):
    """Returns what his mixes are sure to win and what hers are sure to hold him to, plainly."""
    j = reference.entangler(result.gamma, result.theta)
    chances = {
        (his, hers): abs(j.conj().T @ np.kron(S, D) @ j[:, 1]) ** 2
        for his, S in reference.MOVES.items()
        for hers, D in reference.MOVES.items()
    }
    dealer = {(mix.player, mix.up): mix.mix for mix in result.dealer}
    against, ceiling, peeked = defaultdict(lambda: defaultdict(float)), 0, 0
    for row, his in zip(payoffs(result.rules), result.player, strict=True):
        seen = next(k for k in [(his.player, his.up), (None, his.up), (None, None)] if k in dealer)
        table, weight = np.array(row.by_bits, dtype=float), float(row.played_weight)
        pays = {s: {d: chances[s, d] @ table for d in dealer[seen]} for s in "IXYZ"}
        pays |= {name: dict.fromkeys(dealer[seen], value) for name, value in row.declines.items()}
        assert sum(his.mix[action] for action in pays) == pytest.approx(1, abs=1e-12)
        ceiling += weight * max(
            sum(chance * pay[d] for d, chance in dealer[seen].items()) for pay in pays.values()
        )
        for d in dealer[seen]:
            against[seen][d] += weight * sum(his.mix[a] * pay[d] for a, pay in pays.items())
        peeked += float(row.peeked_share)
    return peeked + sum(min(each.values()) for each in against.values()), peeked + ceiling


def assert_is_an_equilibrium(result):
    assert all(min(each.mix.values()) >= 0 for each in result.player + result.dealer)
    assert [sum(her.mix.values()) for her in result.dealer] == pytest.approx(
        [1] * len(result.dealer)
    )
    assert guarantees(result) == pytest.approx((result.value, result.value), abs=1e-10)
    assert result.exploitability < 1e-10


@pytest.mark.parametrize(
    ("gamma", "moves", "value"),
    [
        ("pi/2", "I", 43 / 420),
        ("pi/2", "I,Z", -1 / 10),
        ("pi/2", "i x y z", -227 / 1680),
        (0, "I,Z", -1 / 60),
    ],
)
def test_known_values(cli, gamma, moves, value):
    result = cli.json("equilibrium", "--gamma", gamma, "--dealer-moves", moves, "--simulate")
    assert [result["value"], result["simulated"]] == pytest.approx([value, value], abs=1e-12)
    assert result["exploitability"] < 1e-9
    assert [her["up"] for her in result["dealer"]] == [1, 2, 3]
    assert len(result["player"]) == 16


@given(
    angles,
    angles,
    st.lists(st.sampled_from("IXYZH"), min_size=1),
    st.sampled_from(SEES),
    st.sampled_from(["snackjack", "snackjack-ethier"]),
)
def test_neither_side_can_do_better(gamma, theta, moves, sees, rules):
    assert_is_an_equilibrium(
        qbj.equilibrium(rules, gamma=gamma, theta=theta, dealer_moves=moves[:8], dealer_sees=sees)
    )


@pytest.mark.parametrize(
    "rules",
    [
        qbj.load_rules("blackjack"),
        qbj.load_rules(deck="1,0,30", peek=True),  # With an ace up, the peek ends every round.
        qbj.load_rules(deck="3,100000,2", natural_pays=100, surrender=True),
    ],
)
def test_other_rules(rules):
    result = qbj.equilibrium(rules, gamma=1.1, theta=0.8, dealer_moves="I,Y,Z", simulate=True)
    assert_is_an_equilibrium(result)
    assert result.simulated == pytest.approx(result.value, abs=1e-12)
    passive = qbj.equilibrium(rules, gamma=1.1, theta=0.8, dealer_moves="I").value
    assert passive == pytest.approx(qbj.table(rules, gamma=1.1, theta=0.8).expectation, abs=1e-12)


def test_knowing_more_helps_the_dealer():
    results = [qbj.equilibrium(gamma=1.3, theta=1.1, dealer_sees=sees) for sees in SEES]
    assert [len(result.dealer) for result in results] == [1, 3, 16]
    assert np.diff([result.value for result in results]).max() < -1e-5


@settings(max_examples=30)
@given(st.integers(0, 10_000))
def test_the_exact_simplex_agrees_with_highs_on_games_full_of_ties(seed):
    rng = np.random.default_rng(seed)
    table, weights = rng.integers(-2, 3, (3, 4, 5)).astype(float), rng.dirichlet(np.ones(3))
    dealers = optimize.linprog(
        [*np.zeros(5), *weights],
        A_ub=np.hstack([table.reshape(12, 5), -np.repeat(np.eye(3), 4, axis=0)]),
        b_ub=np.zeros(12),
        A_eq=[[1] * 5 + [0] * 3],
        b_eq=[1],
        bounds=[(0, None)] * 5 + [(None, None)] * 3,
    )
    player, dealer = solve_zero_sum(table, weights)
    assert weights @ (table @ dealer).max(axis=1) == pytest.approx(dealers.fun, abs=1e-9)
    assert np.einsum("d,da,dam->m", weights, player, table).min() == pytest.approx(
        dealers.fun, abs=1e-9
    )


def test_gates_and_matrices_as_the_dealers_moves():
    result = qbj.equilibrium(dealer_moves=[np.eye(2), cirq.S, cirq.Z], gamma=1, simulate=True)
    assert result.dealer_moves == ("I", "D2", "Z")
    assert result.simulated == pytest.approx(result.value, abs=1e-12)
    named = qbj.equilibrium(dealer_moves={"stay": "I", "flip": cirq.Z})
    assert named.dealer[0].mix == pytest.approx({"stay": 0.5, "flip": 0.5})


def test_a_map(cli, tmp_path):
    flags = ["equilibrium", "--gamma", "0:pi/2:3", "--theta", "0:pi/2:2"]
    result = cli.json(*flags, "--plot", tmp_path / "map.png", "--csv", tmp_path / "map.csv")
    for point in result["points"]:
        assert point["value"] == qbj.equilibrium(gamma=point["gamma"], theta=point["theta"]).value
    single = qbj.equilibrium(gamma=result["gamma"], theta=result["theta"]).to_dict()
    assert result["value"] == pytest.approx(max(point["value"] for point in result["points"]))
    assert result["player"] == single["player"]
    assert len((tmp_path / "map.csv").read_text().splitlines()) == 7
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert "-0.100000" in cli.text(*flags)


def test_the_mixes_as_tables(cli):
    frame = qbj.equilibrium().to_dataframe()
    assert frame.groupby(["side", "cards"]).probability.sum().tolist() == pytest.approx([1] * 19)
    assert "v A  0.5 I + 0.5 Z" in cli.text("equilibrium")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--dealer-moves", "I,Q"], "Unknown move 'Q'"),
        (["--dealer-moves", ""], "1 to 16 moves"),
        (["--dealer-sees", "hole"], "nothing, up, all"),
        (["--gamma", "0:1:200", "--theta", "0:1:200"], "20,000"),
    ],
)
def test_bad_input(cli, flags, cause):
    assert cause in cli.error("equilibrium", *flags)


def test_a_dealers_matrix_must_be_unitary():
    with pytest.raises(qbj.InputError, match="not unitary"):
        qbj.equilibrium(dealer_moves=["I", [[1, 0], [0, 2]]])
