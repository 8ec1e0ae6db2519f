import math

import pytest

import qbj


def test_snackjack(cli):
    result = cli.json("house-rules", "--simulate")
    assert result["max_gamma"] == pytest.approx(0.651137, abs=1e-6)
    values = [option["value"] for option in result["options"]]
    assert values == pytest.approx([43 / 420, 0, *[-1 / 10] * 3, *[-227 / 1680] * 3], abs=1e-11)
    assert [option["simulated"] for option in result["options"]] == pytest.approx(values, abs=1e-12)
    assert [option["house_wins"] for option in result["options"]] == [False] * 2 + [True] * 6
    assert result["options"][2]["dealer"][0]["mix"] == pytest.approx({"I": 0.5, "Z": 0.5})
    assert "0.651137" in cli.text("house-rules")


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["snackjack", "blackjack"])
def test_the_player_breaks_even_at_each_limit(rules):
    house = qbj.house_rules(rules, theta=0.9, dealer_moves="I")
    assert house.max_gamma_su2 < house.max_gamma
    for moves, limit in (("pauli", house.max_gamma), ("su2", house.max_gamma_su2)):
        below, above = (
            qbj.table(rules, gamma=limit + step, theta=0.9, moves=moves).expectation
            for step in (-1e-7, 1e-7)
        )
        assert below < 0 < above


def test_an_exactly_fair_game_allows_no_entanglement():
    low, high = (qbj.table(qbj.Rules(natural_pays=n), moves="classical").exact for n in (1, 2))
    rules = qbj.Rules(natural_pays=1 - low / (high - low))
    house = qbj.house_rules(rules, dealer_moves="I")
    assert house.classical == 0
    assert house.max_gamma == pytest.approx(0, abs=1e-4)


def test_a_house_that_is_safe_at_any_gamma(cli):
    assert qbj.house_rules(theta=0).max_gamma == math.pi / 2
    assert "any, since" in cli.text("house-rules", "--theta", "0")


def test_a_house_that_never_had_an_edge(cli, tmp_path):
    flags = ["house-rules", "--set", "natural_pays=2", "--dealer-moves", "I,H"]
    result = cli.json(*flags, "--csv", tmp_path / "rules.csv")
    assert (result["max_gamma"], result["max_gamma_su2"]) == (None, None)
    assert [option["rule"] for option in result["options"]] == ["none", *["dealer moves"] * 3]
    assert len((tmp_path / "rules.csv").read_text().splitlines()) == 5
    assert "none, since" in cli.text(*flags)
