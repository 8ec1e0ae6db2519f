"""Long runs: edges against exact values, workers, ruin and statistics."""

import collections
import itertools
import math
import re

import numpy as np
import pytest
from scipy.stats import chisquare

import qbj
from qbj.blackjack.casino.ledger import Ledger
from qbj.blackjack.casino.strategies import like_the_dealer
from qbj.blackjack.charts.basic_strategy import total_strategy
from tests.blackjack.charts.values import strategy_value

RICH = 10**12


def play(rules="blackjack", players="basic", **options):
    return qbj.play_casino(rules, players=players, **{"bankroll": RICH, "seed": 1} | options)


@pytest.mark.slow
def test_the_edge_of_six_decks_with_a_cut_card():
    rules = qbj.load_rules("blackjack", rsa=False)
    (player,) = play(rules, penetration=0.75, hands=60_000_000).players
    # An independent simulation gave −0.352% ± 0.004% and a standard deviation of 1.141.
    assert player.edge == pytest.approx(-0.00352, abs=3 * math.hypot(player.stderr, 0.00004))
    assert player.sd == pytest.approx(1.141, abs=0.001)
    assert player.stderr == pytest.approx(player.sd / math.sqrt(player.rounds), rel=0.03)


@pytest.mark.parametrize(
    "name, changes, gamma",
    [
        ("blackjack", {}, 0.0),
        ("blackjack", {"decks": 1, "peek": False, "hit_soft": True}, 0.0),
        ("blackjack", {}, 1.0),
        ("snackjack", {}, 0.0),
        ("snackjack", {}, math.pi / 2),
        ("snackjack-ethier", {}, 1.0),
    ],
)
def test_a_fresh_shoe_agrees_with_the_exact_value(name, changes, gamma):
    rules = qbj.load_rules(name, **changes)
    (player,) = play(
        rules, "quantum", fresh_shoe=True, gamma=gamma, theta=1.2, hands=6_000_000
    ).players
    exact = strategy_value(rules, total_strategy(rules, gamma, 1.2), gamma, 1.2)
    assert player.edge == pytest.approx(exact, abs=3.5 * player.stderr)


def test_other_seats_change_nobodys_edge_in_a_fresh_shoe():
    rules, specs = qbj.load_rules("blackjack"), ["random", "quantum", "basic", "casino"]
    _, *players = play(rules, specs, fresh_shoe=True, gamma=1.0, hands=1_500_000).players
    strategies = total_strategy(rules, 1.0), total_strategy(rules), like_the_dealer(rules)
    for player, strategy in zip(players, strategies, strict=True):
        exact = strategy_value(rules, strategy, 1.0)
        assert player.edge == pytest.approx(exact, abs=3.5 * player.stderr)


def test_a_device_gives_the_noisy_value_that_compare_does():
    options = {"device": "line:2", "depolarize": 0.2, "gamma": 1.3}
    (point,) = qbj.compare("snackjack", encoding="strategy", **options).points
    (player,) = play("snackjack", "quantum", fresh_shoe=True, hands=2_000_000, **options).players
    assert abs(point.ideal - point.noisy) > 20 * player.stderr
    assert player.edge == pytest.approx(point.noisy, abs=3.5 * player.stderr)


@pytest.mark.parametrize("player, accuracy", [("random", 0), ("basic,accuracy=0.75", 0.75)])
def test_a_mistake_is_any_legal_action(capsys, player, accuracy):
    play(players=f"{player},name=p", cards="8,6,8,10", hands=1, sessions=1500, verbose=True)
    firsts = collections.Counter(re.findall(r"face down\n  p (\w+)", capsys.readouterr().out))
    actions = ["splits", "hits", "stands", "doubles", "surrenders"]
    expected = 1500 * ((1 - accuracy) / 5 + accuracy * np.eye(5)[0])
    assert chisquare([firsts[action] for action in actions], expected).pvalue > 1e-6


def test_counting_pays():
    specs = ["basic", "spread=1-50,index=all", "sit_out_below=1"]
    flat, counter, watcher = play(players=specs, hands=3_000_000).players
    assert counter.edge > 0.01
    assert watcher.edge > 0.005
    assert watcher.rounds == sum(c.rounds for c in flat.by_true_count if c.true_count >= 1)
    assert flat.rounds == sum(count.rounds for count in flat.by_true_count)
    near = [count for count in flat.by_true_count if abs(count.true_count) < 6]
    counts, edges, errors = np.array([(c.true_count, c.edge, c.stderr) for c in near]).T
    # The rule of thumb for Hi-Lo: half a percent for each point.
    assert np.polyfit(counts, edges, 1, w=1 / errors)[0] == pytest.approx(0.005, abs=0.001)
    assert counter.n0 * counter.score == pytest.approx(1e6)
    assert counter.score == pytest.approx(1e6 * (counter.edge / counter.sd) ** 2)


def test_a_lone_seat_that_sits_out_sees_the_count_move():
    (player,) = play(players="sit_out_below=2", hands=20_000).players
    assert 1_000 < player.rounds < 6_000


def test_the_standard_error_matches_the_scatter_of_sessions():
    result = play(players="spread=1-50", hands=2_000, sessions=1_500)
    (player,) = result.players
    quartiles = player.bands[75][-1] - player.bands[25][-1]
    predicted = player.stderr * float(player.wagered) / math.sqrt(result.sessions)
    assert quartiles / 1.349 == pytest.approx(predicted, rel=0.1)


@pytest.mark.parametrize(
    "options",
    [
        {"players": "basic", "hands": 1_500_000, "bankroll": 25_000},
        {
            "players": ["casino,bankroll=200000", "spread=1-6", "random,bankroll=50"],
            "hands": 900_000,
        },
        {"players": "basic", "hands": 300_000, "bankroll": 8_000, "sessions": 6},
    ],
)
def test_workers_never_change_the_result(options):
    alone = play(**options)
    assert alone.players[0].ruined
    assert play(workers=2, **options) == play(workers=5, **options) == alone
    assert play(**options | {"seed": 2}).players != alone.players


def test_ruin_is_for_good():
    result = play(players=["random,bankroll=200", "basic", "basic,bankroll=9.99"], hands=1_000)
    lost, rich, poor = result.players
    assert (lost.ruined, rich.ruined, poor.ruined) == (True, False, True)
    assert lost.rounds == lost.ruined_at < 200
    assert lost.trace[lost.ruined_at - 1] >= 10 > lost.bankroll >= 0
    assert set(lost.trace[lost.ruined_at :]) == {lost.bankroll}
    assert (poor.rounds, poor.net, poor.edge, poor.ruined_at) == (0, 0, None, 0)


def test_a_table_of_ruined_players_stops(monkeypatch):
    book, blocks = Ledger.book, itertools.count()

    def book_a_few(*arguments):
        assert next(blocks) < 20, "The table is still dealing."
        book(*arguments)

    monkeypatch.setattr(Ledger, "book", book_a_few)
    result = play(players="random", bankroll=100, hands=10**12, workers=2)
    (player,) = result.players
    assert (len(player.trace), result.trace_rounds[-1]) == (1001, 10**12)
    assert set(player.trace[1:]) == {player.bankroll}


def test_the_risk_of_ruin_is_the_gamblers():
    class Stands(qbj.PlayingStrategy):
        def hard_total(self, total, up):
            return qbj.Action.STAND

        soft_total = hard_total

    # Both sides stand on their two cards, so wins and losses of one bet are equally likely.
    rules = qbj.load_rules("snackjack", dealer_stands=1, deck="0,4,4")
    options = {"bankroll": 30, "hands": 20, "sessions": 2_000, "fresh_shoe": True}
    (player,) = play(rules, qbj.Player(Stands()), **options).players
    push = (2 * 1 * 6 + 16 * 9) / (28 * 15)
    chances = np.eye(25)[3]
    for _ in range(20):
        moving = np.convolve(chances[1:], [(1 - push) / 2, push, (1 - push) / 2])[:25]
        chances = moving + chances[0] * np.eye(25)[0]
    assert player.risk_of_ruin == pytest.approx(chances[0], abs=3.5 * player.risk_stderr)
    assert player.bands[5][-1] == 0 < player.bands[95][-1]
