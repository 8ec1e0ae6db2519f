import json

import numpy as np
import pytest

import qbj

PAIRS = [[[3, 3], [0, 5]], [[5, 0], [1, 1]]]
MATRICES = [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]


@pytest.mark.parametrize(
    "fields", [{"pairs": PAIRS}, {"Matrices": MATRICES}, {"pairs": PAIRS[0] + PAIRS[1]}]
)
def test_pairs_and_matrices_are_the_same_dilemma(fields, tmp_path):
    (tmp_path / "game.json").write_text(json.dumps(fields))
    for game in (fields, tmp_path / "game.json"):
        (only,) = qbj.ewl(game, gamma=0, moves="C,D").points[0].equilibria
        assert (only.mixes, only.payoffs) == (({"D": 1}, {"D": 1}), (1, 1))
    options = {"gamma": 0, "moves": "C,D", "device": "line:2", "shots": 9}
    assert qbj.export_circuits(game=game, out=tmp_path / "out", **options).circuits


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (PAIRS, '"pairs" or "matrices"'),
        ([[3, 0], [5, 1]], r"\[3.0, 0.0, 5.0, 1.0\] for two players who are alike.*zero-sum"),
        ({"pairs": PAIRS, "matrices": MATRICES}, "both given"),
        ({"matrices": MATRICES[0]}, "wrong shape"),
        ({"pairs": 3}, "wrong shape"),
    ],
)
def test_a_table_that_could_be_two_games_is_refused(game, message):
    with pytest.raises(qbj.InputError, match=message):
        qbj.ewl(game)


P = (7 / 5) ** 0.5 - 1


@pytest.mark.parametrize(
    ("game", "chances", "classical", "quantum"),
    [
        ("simplified-poker", [2 / 3, 1 / 3], [5 / 6, -5 / 6], [15 / 16, -15 / 16]),
        (
            "nash-shapley-poker",
            [P, P, (P + 4) / (5 * P + 12)],
            [-0.4, -0.4, 0.8],
            [7 / 8, 7 / 8, -7 / 4],
        ),
    ],
)
def test_poker_has_its_known_values(game, chances, classical, quantum):
    """Classically each plays the bit 1 with some chance; entangled, I, X, Y and Z equally often."""
    table = np.array(qbj.ewl(game, gamma=0, moves="C,D").points[0].table)
    for chance in reversed(chances):
        table = table @ [1 - chance, chance]
    assert table == pytest.approx(classical, abs=0.005)
    entangled = np.array(qbj.ewl(game, gamma="pi/2").points[0].table)
    assert entangled.reshape(len(chances), -1).mean(axis=1) == pytest.approx(quantum)
