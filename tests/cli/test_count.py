import math

import pandas as pd
import pytest

import qbj

GAME = ("count", "--rules", "snackjack-ethier", "--set", "decks=12", "-p", "50%", "--rounds", "1e5")


def test_the_figures_follow_from_the_table(cli):
    system = cli.json(*GAME, "--spread", "1-6", "--risk", "1%")
    rules = qbj.load_rules("snackjack-ethier", decks=12)
    same = qbj.count(rules, penetration=0.5, spread=(1, 6), risk=0.01, rounds=10**5)
    assert system == same.to_dict()
    rows = pd.DataFrame(system["by_true_count"])
    mean = (rows.frequency * rows.bet * rows.edge).sum()
    variance = (rows.frequency * rows.bet**2 * (rows.sd**2 + rows.edge**2)).sum() - mean**2
    assert (rows.frequency.sum(), rows.bet.between(1, 6).all()) == (pytest.approx(1), True)
    assert [system[key] for key in ("win_per_100", "n0", "score", "kelly_bankroll")] == (
        pytest.approx([100 * mean, variance / mean**2, 1e6 * mean**2 / variance, variance / mean])
    )
    assert math.exp(-2 * mean * system["bankroll"] / variance) == pytest.approx(0.01)
    assert system["indices"][0].keys() >= {"action", "hand", "up", "index", "direction"}


def test_text_plot_and_csv(cli, tmp_path):
    plot, csv = tmp_path / "ramp.svg", tmp_path / "ramp.csv"
    text = cli.text(*GAME, "--gamma", "pi/2", "--tags", "-1:2:0", "--plot", plot, "--csv", csv)
    for part in ("snackjack-ethier with decks=12", "running count, from -22", "first decision"):
        assert part in text
    assert "running count at the bet" in plot.read_text(encoding="utf-8")
    assert list(pd.read_csv(csv))[:5] == ["true_count", "frequency", "edge", "sd", "bet"]


def test_a_game_that_cannot_be_beaten(cli):
    flags = ("--set", "natural_pays=0", "--spread", "1-1")
    system = cli.json(*GAME, *flags)
    assert (system["score"] < 0, system["kelly_bankroll"], system["bankroll"]) == (True, None, None)
    assert "no bankroll is enough" in cli.text(*GAME, *flags)


@pytest.mark.parametrize(
    "flags, part",
    [
        (["--spread", "12-1"], "downward"),
        (["--spread", "8"], "LOW-HIGH"),
        (["--tags", "zenn"], "Did you mean 'Zen'"),
        (["--tags", "1:2"], "10 numbers"),
        (["--risk", "0"], "above 0"),
        (["-p", "1"], "penetration"),
        (["--rounds", "10"], "100,000"),
    ],
)
def test_bad_input(cli, flags, part):
    assert part in cli.error("count", *flags)


def test_a_saved_table_is_edited_and_valued(cli, tmp_path):
    path = tmp_path / "indices.csv"
    cli.text(*GAME, "--save-indices", path)
    table = pd.read_csv(path)
    table.loc[0, "index"] += 5
    table[:-1].to_csv(path, index=False)
    costs = cli.json(*GAME, "--index-plays", path)["index_plays"]["costs"]
    assert sorted(cost["given"] is None for cost in costs) == [False, True]
    text = cli.text(*GAME, "--index-plays", path)
    assert "The entries that cost the most" in text and "The missing plays that cost" in text
