import contextlib
import dataclasses
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj import Action
from qbj.blackjack.casino.counting.spreads import bet_table
from qbj.blackjack.casino.host import Host
from qbj.blackjack.casino.money import read_money
from qbj.blackjack.charts.basic_strategy import total_strategy

BLACKJACK = qbj.load_rules("blackjack")


def seat(player, rules=BLACKJACK, gamma=0.0):
    return Host(rules, gamma, 1.5, Fraction(100), False, 234).seat_all([player])[0]


@pytest.mark.parametrize(
    "spread, bets",
    [
        (None, [1, 1, 1, 1, 1, 1, 1, 1]),
        ("1-6", [1, 1, 2, 3, 4, 5, 6, 6]),
        ("1-50", [1, 1, 10, 20, 30, 40, 50, 50]),
        ("2-12", [2, 2, 3, 5, 8, 10, 12, 12]),
        ("1:1.5:4", [1, 1, 1.5, 4, 4, 4, 4, 4]),
        ("1-2-4-8", [1, 1, 2, 4, 8, 8, 8, 8]),
        ([1, 6], [1, 1, 6, 6, 6, 6, 6, 6]),
    ],
)
def test_spreads(spread, bets):
    assert [bet_table(spread)[count] for count in range(-1, 7)] == bets


def test_a_spec_sets_every_field():
    found = seat(
        "Basic, spread=1,2,4, accuracy=0.95, name=a, b, bankroll=50.5, verbose=True, "
        "tags=-1,.5,1,1,1.5,1,.5,0,-.5,-1, insurance=2, sit-out=-1"
    )
    assert (found.name, found.bankroll, found.verbose) == ("a, b", Fraction(101, 2), True)
    assert found.mistakes == pytest.approx(0.05)
    assert found.count.tags[:5] == (-1, 0.5, 1, 1, 1.5)
    assert [found.bets[count] for count in range(-2, 4)] == [0, 1, 1, 2, 4, 4]
    assert [found.insures[count] for count in (1, 2)] == [False, True]


# Hand, up card and index; then the choice at the index, and the choice below it.
STANDS = [(16, 10, 0), (16, 9, 5), (15, 10, 4), (13, 2, -1), (13, 3, -2), (12, 2, 3), (12, 3, 2)]
STANDS += [(12, 4, 0), (12, 5, -2), (12, 6, -1)]
INDEXES = {
    "stand": STANDS,
    "double": [(11, 1, 1), (10, 10, 4), (10, 1, 4), (9, 2, 1), (9, 7, 3)],
    "split": [(10, 5, 5), (10, 6, 4)],
    "surrender": [(14, 10, 3), (15, 10, 0), (15, 9, 2), (15, 1, 1)],
}


def test_the_illustrious_18_and_fab_4_and_nothing_else():
    strategies, changed = seat("index_plays=all").strategies, set()
    for action, plays in INDEXES.items():
        for number, up, index in plays:
            cell = "pair" if action == "split" else "hard", number, up
            changed |= {cell, ("pair", number / 2, up)}
            for count, strategy in strategies.items():
                assert (action in strategy.actions[cell]) == (count >= index)
    for count in (-9, 9):
        actions = strategies[count].actions
        basic = total_strategy(BLACKJACK).actions
        assert {cell for cell in basic if actions[cell] != basic[cell]} <= changed
        assert actions["pair", 8, 10][0] == "split"
    assert strategies[4].actions["pair", 5, 10] == ("double", "hit")


def test_users_change_and_add_index_plays():
    text = seat("index=i18+fab4,index=stand 16 v 10 at +1,index=double A,8 v 6 at 1")
    plays = ["all", qbj.IndexPlay(Action.STAND, 16, "T", 1), qbj.IndexPlay("double", "A8", 6, 1)]
    assert text.strategies == seat(qbj.Player(index_plays=plays)).strategies
    assert [text.strategies[count].actions["hard", 16, 10][-1] for count in (0, 1)] == [
        "hit",
        "stand",
    ]
    assert text.strategies[1].actions["soft", 19, 6] == ("double", "stand")


def test_index_plays_leave_quantum_moves_alone():
    plain, counter = (seat(spec, gamma=1.5) for spec in ("quantum", "quantum,index=all"))
    assert plain.strategies[0].openings["pair", 10, 6] == ("Y",)
    assert counter.strategies[9].openings["pair", 10, 6] == ("Y",)
    assert counter.strategies[9].actions["hard", 16, 9][-1] == "stand"


class LikeTheDealer(qbj.PlayingStrategy):
    def hard_total(self, total, up):
        return Action.HIT if total < 17 else Action.STAND

    soft_total = hard_total


class Bold(LikeTheDealer):
    def soft_total(self, total, up):
        return Action.DOUBLE_OR_STAND

    def split(self, card, up):
        return card == 10 and up == 6

    def insurance(self, true_count):
        return true_count < 0


class OneToSix(qbj.BetSpread):
    def bet(self, true_count):
        return min(max(true_count + 1, 1), 6)


def test_users_classes_play_as_the_built_in_players_do():
    def result(player):
        return qbj.play_casino(players=player, hands=3000, seed=2).players[0]

    ours = qbj.Player(LikeTheDealer(), spread=OneToSix(), name="x")
    assert result(ours) == result("casino,spread=1-6,insurance=never,name=x")


@pytest.mark.parametrize(
    "cards, won",
    [("10,6,10,10,9,9,10", 20), ("A,7,2,10,8", 20), ("A,7,10,10", 15), ("10,A,10,10", 0)],
)
def test_a_users_strategy_splits_doubles_and_insures(cards, won):
    (player,) = qbj.play_casino(players=qbj.Player(Bold()), cards=cards).players
    assert (player.name, player.net) == ("Bold", won)


def test_a_users_wrong_answers_are_named():
    class Wordy(LikeTheDealer):
        def soft_total(self, total, up):
            return "hit"

    class Small(qbj.BetSpread):
        def bet(self, true_count):
            return 0.5

    with pytest.raises(qbj.InputError, match=r"Wordy.soft_total\(12, 1\) returned 'hit'"):
        seat(qbj.Player(Wordy()))
    with pytest.raises(qbj.InputError, match=r"Small.bet\(-30\) must be 1 to 1,000"):
        seat(qbj.Player(spread=Small()))


KEYS = [field.name for field in dataclasses.fields(qbj.Player)]


@given(st.sampled_from(KEYS), st.text("0159-+:,.;/e vA@²٣", max_size=12))
def test_any_spec_is_seated_or_refused(key, value):
    with contextlib.suppress(qbj.InputError):
        found = seat(f"casino,{key}={value}")
        assert all(bet == 0 or 1 <= bet <= 1000 for bet in found.bets.values())
        assert found.bankroll >= 0


@given(st.integers(0, 10**12))
def test_money_is_read_as_written(cents):
    for written in (f"${cents // 100:,}.{cents % 100:02}", cents / 100):
        assert read_money("bankroll", written) == Fraction(cents, 100)


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[3] / "docs/reference/casino-players.md").read_text("utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    careful, counter = names["result"].players
    assert careful.edge < counter.edge
    assert "NeverBust" in capsys.readouterr().out
