import json

import pandas as pd
import pytest

import qbj
from tests.blackjack.casino.charts import written
from tests.processes import run_python

BASIC = ("casino", "--player", "basic")
REPLAY = ("--cards", "8,10,8,10,10,10")


def test_the_defaults(cli):
    document = cli.json("casino", "--seed", 1)
    assert document == qbj.play_casino(seed=1).to_dict()
    assert document["rules"] == qbj.load_rules("blackjack").to_dict()
    assert [document[key] for key in ("hands", "table_min", "penetration")] == [1000, 10, 0.84]
    assert len(document["players"]) == 9
    for player in document["players"]:
        assert player["bankroll"] == 10_000 + player["net"] == player["trace"][-1]
        assert player["edge"] == pytest.approx(player["net"] / player["wagered"])
        assert (player["wagered"] > 10 * player["rounds"]) == ("counter" in player["name"])


def test_short_flags(cli):
    document = cli.json(*BASIC, "-s", 2, "-b", 500, "-h", 7, "-t", 2.5, "-p", 0.5)
    (player,) = document["players"]
    assert (document["rules"]["decks"], document["penetration"]) == (2, 0.5)
    assert (player["rounds"], player["wagered"], player["trace"][0]) == (7, 17.5, 500)


@pytest.mark.parametrize("settings", ["[16,False,True,False,False]", "16,0,1,0,0", "16 no yes 0 0"])
def test_dealer_settings(cli, settings):
    rules = cli.json("casino", "--player", "casino", "-h", 1, "-d", settings)["rules"]
    keys = ("dealer_stands", "das", "rsa", "surrender", "double")
    assert [rules[key] for key in keys] == [16, False, True, False, "hard"]


def test_set_overrides_the_flags_which_override_the_rules(cli):
    command = ("casino", "--player", "casino", "-h", 1, "--rules", "snackjack")
    assert cli.json(*command)["rules"] == qbj.Rules().to_dict()
    flags = ("-s", 3, "-d", "17,1,1,1,1", "--set", "dealer_stands=5", "--set", "das=false")
    rules = cli.json(*command, *flags)["rules"]
    assert [rules[key] for key in ("decks", "dealer_stands", "das", "rsa")] == [3, 5, False, True]


@pytest.mark.parametrize(
    "flags, tells",
    [(["-v"], True), (["--verbose"], True), ([], False)],
)
def test_verbose(cli, flags, tells):
    assert ("basic splits" in cli.text("casino", *flags, *REPLAY)) == tells


def test_one_seat_can_be_verbose_and_json_stays_clean(cli):
    seats = ("--player", "name=loud,verbose=true", "--player", "name=quiet")
    story = cli.text("casino", *seats, "-h", 3).split("3 rounds")[0]
    assert (story.count("loud bets"), "quiet" in story) == (3, False)
    assert cli.json(*BASIC, *REPLAY, "-v")["players"][0]["net"] == -20


def test_a_chart_plays_as_basic_does(cli, tmp_path):
    (tmp_path / "my chart.txt").write_text(written(";"))
    chart, basic = (
        cli.json("casino", "--player", f"{spec},name=x", "-h", 20_000, "--seed", 3)
        for spec in (f"chart={tmp_path / 'my chart.txt'}", "basic")
    )
    assert chart == basic


def test_files_and_tables(cli, tmp_path):
    plot, csv, name = tmp_path / "bankrolls.svg", tmp_path / "players.csv", "=_$a^$ [red]"
    options = ("--sessions", 5, "--by-count", "--plot", plot, "--csv", csv)
    text = cli.text("casino", "--player", f"name={name}", *options)
    assert "Percentiles" in text
    assert f"{name}, by true count" in text
    assert "5–95%" in plot.read_text(encoding="utf-8")
    assert pd.read_csv(csv)[["name", "rounds"]].values.tolist() == [[f"'{name}", 5000]]


def test_the_text_names_the_rules_and_the_counts_are_saved(cli, tmp_path):
    flags = ("-h", "1e3", "-p", "75%", "-s", 2, "--set", "peek=false")
    text = cli.text(*BASIC, *flags, "--count-csv", tmp_path / "counts.csv")
    assert "Rules: blackjack with decks=2, peek=false; 104 cards" in text
    counts = pd.read_csv(tmp_path / "counts.csv")
    assert (counts["rounds"].sum(), counts["frequency"].sum()) == (1000, pytest.approx(1))


def test_a_rules_file_that_names_no_game_is_refused(cli, tmp_path):
    (tmp_path / "rules.toml").write_text("decks = 6")
    assert "no preset" in cli.error(*BASIC, "--rules", tmp_path / "rules.toml")


def test_the_plot_has_each_bankroll():
    result = qbj.play_casino(players=["basic", "name=_low", "basic"], hands=50, seed=1)
    figure = result.plot()
    assert [tuple(line.get_ydata()) for line in figure.axes[0].lines] == [
        player.trace for player in result.players
    ]
    assert [text.get_text() for text in figure.legends[0].texts] == ["basic", "_low", "basic #3"]


@pytest.mark.parametrize("framework, windows", [("headless", 1), (None, 0)])
def test_the_plot_opens_in_a_window_where_there_is_one(cli, monkeypatch, framework, windows):
    from matplotlib import pyplot
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    shown = []
    pyplot.switch_backend("agg")
    monkeypatch.setattr(FigureCanvasAgg, "required_interactive_framework", framework)
    monkeypatch.setattr(pyplot, "show", lambda: shown.append(len(pyplot.gcf().axes[0].lines)))
    cli.text(*BASIC, "--show")
    assert shown == [1] * windows


@pytest.mark.parametrize(
    "flags, parts",
    [
        (["-h", 0], ["hands", "not 0"]),
        (["-p", 1], ["penetration", "1.0"]),
        (["-p", 0], ["penetration"]),
        (["-p", "nan"], ["penetration", "nan"]),
        (["-b", -5], ["bankroll", "-5"]),
        (["-t", 0], ["table minimum", "0.01"]),
        (["-s", 0], ["decks"]),
        (["-d", "[17,True]"], ["2 values, not 5"]),
        (["-d", "17,1,maybe,1,1"], ["RSA", "'maybe'"]),
        (["basic"], ["extra argument", "basic"]),
        (["--workers", 0], ["workers"]),
        (["--sessions", 10**6], ["100,000"]),
        (["--player", "basic"] * 17, ["1 to 16 seats"]),
        (["--rules", "snackjack"], ["too crowded", "at most 3"]),
        (["--set", "deck=9999,9999", "--set", "decks=99"], ["1,000,000"]),
        (["-s", 1, "--cards", "A,A,A,A,A"], ["5 × A", "only 4"]),
        (["--cards", "8,X"], ["'X' is not a card"]),
        (["--depolarize", 0.1], ["no noise of its own"]),
        (["--plot", "bankrolls.txt"], ["image ending"]),
        (["--player", "basik"], ["Did you mean 'basic'"]),
        (["--player", "basic,sprad=1-6"], ["Did you mean 'spread'"]),
        (["--player", "basic,accuracy=95"], ["accuracy", "'95'"]),
        (["--player", "basic,bankroll=-1"], ["bankroll", "'-1'"]),
        (["--player", "spread=6-1"], ["downward"]),
        (["--player", "spread=1-6,spread=1-8"], ["twice"]),
        (["--player", "tags=1:2"], ["10 numbers"]),
        (["--player", "index=split 16 v 10 at 1"], ["no pair"]),
        (["--player", "index=stand 16"], ["not an index play"]),
        (["--player", "name=a\x1b[2J"], ["visible text"]),
        (["--player", "chart=missing.csv"], ["missing.csv", "no such file"]),
        (["--player", "random,chart=missing.csv"], ["Keep one"]),
    ],
)
def test_bad_input(cli, flags, parts):
    message = cli.error("casino", *flags)
    for part in parts:
        assert part in message


def test_a_classical_table_needs_no_cirq():
    code = "import sys; sys.modules['cirq'] = None; from qbj.cli.main import main; main()"
    arguments = ["casino", "--player", "casino", "-h", "5", "--json"]
    done = run_python("-c", code, *arguments)
    assert json.loads(done.stdout)["players"][0]["rounds"] == 5
