import csv
import re

import pytest

import qbj

# The standard chart for 4 to 8 decks, where the dealer stands on soft 17, with doubling after a
# split and late surrender. The up cards are 2 to 10, then the ace.
STANDARD = """
8     H  H  H  H  H  H  H  H  H  H
9     H  Dh Dh Dh Dh H  H  H  H  H
10    Dh Dh Dh Dh Dh Dh Dh Dh H  H
11    Dh Dh Dh Dh Dh Dh Dh Dh Dh H
12    H  H  S  S  S  H  H  H  H  H
13    S  S  S  S  S  H  H  H  H  H
14    S  S  S  S  S  H  H  H  H  H
15    S  S  S  S  S  H  H  H  Rh H
16    S  S  S  S  S  H  H  Rh Rh Rh
17    S  S  S  S  S  S  S  S  S  S
A,2   H  H  H  Dh Dh H  H  H  H  H
A,3   H  H  H  Dh Dh H  H  H  H  H
A,4   H  H  Dh Dh Dh H  H  H  H  H
A,5   H  H  Dh Dh Dh H  H  H  H  H
A,6   H  Dh Dh Dh Dh H  H  H  H  H
A,7   S  Ds Ds Ds Ds S  S  H  H  H
A,8   S  S  S  S  S  S  S  S  S  S
2,2   P  P  P  P  P  P  H  H  H  H
3,3   P  P  P  P  P  P  H  H  H  H
4,4   H  H  H  P  P  H  H  H  H  H
5,5   Dh Dh Dh Dh Dh Dh Dh Dh H  H
6,6   P  P  P  P  P  H  H  H  H  H
7,7   P  P  P  P  P  P  H  H  H  H
8,8   P  P  P  P  P  P  P  P  P  P
9,9   P  P  P  P  P  S  P  P  S  S
10,10 S  S  S  S  S  S  S  S  S  S
A,A   P  P  P  P  P  P  P  P  P  P
"""


def test_the_classical_chart_is_the_standard_one_in_the_terminal_and_as_csv(cli, tmp_path):
    path = tmp_path / "chart.csv"
    text = cli.text("chart", "--rules", "blackjack", "--moves", "classical", "--csv", path)
    saved = list(csv.reader(path.read_text().splitlines()))
    assert saved[0] == ["hand", *map(str, range(2, 11)), "A"]
    printed = [line.split() for line in text.splitlines()]
    for line in STANDARD.strip().splitlines():
        assert line.split() in saved
        assert line.split() in printed


def test_a_dealer_who_hits_soft_17_changes_the_known_cells():
    before, after = (
        {(cell.hand, cell.up): cell.code for cell in qbj.chart(rules, gamma=0).cells}
        for rules in ("blackjack", qbj.load_rules("blackjack", hit_soft=True))
    )
    assert dict(after.items() - before.items()) == {
        ("11", 1): "Dh",
        ("15", 1): "Rh",
        ("17", 1): "Rs",
        ("A,7", 2): "Ds",
        ("A,8", 6): "Ds",
        ("8,8", 1): "Rp",
    }


def test_the_quantum_chart_opens_each_pair_with_its_best_action(cli):
    chart = cli.json("chart", "--rules", "blackjack")
    best = {(row.player, row.up): row.best[0] for row in qbj.table("blackjack").deals}
    pairs = [c for c in chart["cells"] if (c["table"], c["kind"]) == ("opening", "pair")]
    assert len(pairs) == 100
    for cell in pairs:
        assert cell["choices"][0] == best[(cell["number"],) * 2, cell["up"]]
    later = [cell for cell in chart["cells"] if cell["table"] != "opening"]
    assert {cell["table"] for cell in later} == {"play", "stopped"}
    assert not any("surrender" in cell["choices"] for cell in later)


def test_a_chart_leaves_out_what_cannot_happen(tmp_path):
    chart = qbj.chart("snackjack")
    rows = chart.to_dataframe().set_index("hand")
    assert set(rows["table"]) == {"opening"}
    assert list(rows.loc["A,A", ["2", "3", "A"]]) == ["Z", "X", ""]
    texts = [text.get_text() for text in chart.plot(tmp_path / "chart.png").axes[0].texts]
    assert texts.count("Y") == sum(cell.code == "Y" for cell in chart.cells) > 0
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_a_terminal_gets_colours(cli, monkeypatch):
    assert "\x1b" not in cli.text("chart")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert len(set(re.findall(r"\x1b\[([\d;]+)m [IXYZ] ", cli.text("chart")))) == 4


def test_removal_is_the_difference_of_two_tables(cli, tmp_path):
    rules = qbj.load_rules("snackjack-ethier", decks=2)
    result = cli.json(
        *("removal", "--rules", "snackjack-ethier", "--set", "decks=2", "--gamma", 1, "--theta", 1),
        *("--plot", tmp_path / "removal.svg"),
    )
    for effect, deck in zip(result["effects"], ["3,4,8", "4,3,8", "4,4,7"], strict=True):
        for name, gamma in (("classical", 0), ("quantum", 1)):
            smaller, full = (
                qbj.table(game, gamma=gamma, theta=1).expectation
                for game in (rules.replace(deck=deck, decks=1), rules)
            )
            assert (result[name], effect[name]) == pytest.approx((full, smaller - full), abs=1e-12)
    assert "<svg" in (tmp_path / "removal.svg").read_text()


def test_removal_skips_a_missing_rank_and_a_shoe_left_too_short(cli, caplog):
    result = qbj.removal_effects(qbj.Rules(deck=(0, 3, 3)))
    assert [effect.classical for effect in result.effects] == [None, None, None]
    assert "No effect is given for 2. The shoe can run out" in caplog.text
    assert len(result.plot().axes[0].patches) == 6
    assert "-" in cli.text("removal", "--set", "deck=0,3,3").splitlines()[-2].split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chart --moves su2", "Accepted: classical, pauli"),
        ("chart --set deck=1,1,1", "can run out"),
        ("chart --plot chart.txt", "no image ending"),
        ("removal --gamma much", "much"),
        ("removal --set deck=1,1,1", "can run out"),
        ("removal --set deck=500,1,1 --set decks=1000", "at most 100,000"),
        ("compare --rules blackjack", "--encoding strategy"),
    ],
)
def test_bad_input_is_refused(cli, arguments, message):
    assert message in cli.error(*arguments.split())


def test_circuits_play_the_52_card_game():
    exact = qbj.table("blackjack", gamma=1).expectation
    (swept,) = qbj.sweep("blackjack", gamma=1, theta="pi/2", encoding="strategy").points
    (point,) = qbj.compare("blackjack", gamma=1, encoding="strategy").points
    assert [swept.simulated, point.ideal, point.routed] == pytest.approx([exact] * 3, abs=1e-6)
    assert 0 < point.tvd < 0.1


def test_later_play_doubles_only_where_split_hands_may():
    cells = qbj.chart("snackjack-ethier").cells
    assert {cell.table for cell in cells if "double" in cell.choices} == {"opening"}
