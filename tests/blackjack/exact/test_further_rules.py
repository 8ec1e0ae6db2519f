"""Early surrender, original bets only, Charlie and ranges of doubles, in every command."""

import math
from fractions import Fraction

import pytest

import qbj
from qbj.blackjack.exact.deals import deal_weights
from tests.blackjack.exact import brute_force
from tests.blackjack.exact.test_solver import assert_the_solvers_agree

BLACKJACK = qbj.load_rules("blackjack", surrender=False)
SMALL = qbj.load_rules("snackjack-ethier", deck="5,4,6", das=True, draw_to_split="all")
CHANGES = [
    {"early_surrender": "all"},
    {"early_surrender": "ten", "surrender": True, "peek": False},
    {"original_bets_only": True, "peek": False, "split_hands": 3},
    {"charlie": 3},
    {"charlie": 4, "double": "4-5"},
]


def edge(rules, gamma=0, **changes):
    return qbj.table(rules.replace(**changes), gamma=gamma).expectation


@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_each_action_matches_brute_force(changes):
    assert_the_solvers_agree(SMALL.replace(**changes), by_brute_force=True)


@pytest.mark.parametrize("deck", ["5,4,6", "3,0,9", "1,2,20"])
def test_an_early_surrender_is_half_a_bet_whatever_the_peek_would_find(deck):
    rules = SMALL.replace(deck=deck, split_hands=1, early_surrender="all")
    whole = Fraction(0)
    for deal, weight in deal_weights(rules).items():
        table, hand = brute_force.Table(rules, deal.up), deal.player
        passes = sum(chance for _, chance in table.holes(hand))
        best = max(table.action_value(hand, action, table.best) for action in table.allowed(hand))
        played = passes * best - (1 - passes) * (not table.natural(hand))
        whole += weight * max(played, Fraction(-1, 2))
    assert qbj.table(rules, gamma=0).exact == whole


def test_published_changes_to_the_edge():
    # In points, as tables of rule variations on the web give them, with few of their conditions.
    plain, ten = edge(BLACKJACK), edge(BLACKJACK, early_surrender="ten")
    assert 100 * (ten - plain) == pytest.approx(0.24, abs=0.01)
    assert 100 * (edge(BLACKJACK, early_surrender="all") - ten) == pytest.approx(0.39, abs=0.01)
    assert 100 * (edge(BLACKJACK, charlie=5) - plain) == pytest.approx(1.46, abs=0.05)
    assert edge(BLACKJACK, peek=False, original_bets_only=True) == pytest.approx(plain, abs=1e-12)


@pytest.mark.parametrize("gamma", [0.0, 0.5])
@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_the_casino_and_the_chart_agree_with_the_solver(changes, gamma):
    rules = SMALL.replace(decks=2, **changes)
    chart = qbj.chart(rules, gamma=gamma)
    assert chart.optimal - 0.02 < chart.expectation <= chart.optimal + 1e-12
    options = {"hands": 10**6, "bankroll": 10**9, "fresh_shoe": True, "seed": 2}
    (player,) = qbj.play_casino(rules, players="quantum", gamma=gamma, **options).players
    assert player.edge == pytest.approx(chart.expectation, abs=3.5 * player.stderr)


@pytest.mark.parametrize(
    "changes, cards, net, words",
    [
        ({"early_surrender": "all"}, "10,A,6,10", -5, "surrenders"),
        ({"early_surrender": "ten"}, "10,A,6,10", -10, "a natural"),
        ({"peek": False, "original_bets_only": True}, "6,10,5,A,10", -10, "doubles"),
        ({"charlie": 5}, "2,10,3,10,2,4,3", 10, "a 5-card Charlie"),
        ({"charlie": 5, "peek": False}, "2,10,3,A,2,4,3", -10, "a 5-card Charlie"),
        ({"double": 11}, "6,6,4,10,10,10", 10, "hits"),
    ],
)
def test_one_round(changes, cards, net, words, capsys):
    rules = BLACKJACK.replace(**changes)
    (player,) = qbj.play_casino(rules, players="basic", cards=cards, verbose=True).players
    assert (player.net, words in capsys.readouterr().out) == (net, True)


def test_effects_of_removal_follow_the_rules():
    rules = SMALL.replace(early_surrender="all", charlie=4)
    ace = qbj.removal_effects(rules, gamma=0.5).effects[0]
    assert ace.quantum == pytest.approx(edge(rules, 0.5, deck="4,4,6") - edge(rules, 0.5))


@pytest.mark.parametrize("encoding", ["strategy", "shoe"])
@pytest.mark.parametrize("changes", CHANGES, ids=str)
def test_the_encodings_play_them(changes, encoding):
    rules = SMALL.replace(**changes)
    (point,) = qbj.sweep(rules, gamma=0.9, theta=math.pi / 2, encoding=encoding).points
    assert point.simulated == pytest.approx(edge(rules, 0.9), abs=1e-4)


@pytest.mark.parametrize("encoding", ["strategy", "shoe", "rank", "paper"])
def test_a_sampled_charlie_wins_whatever_its_total(encoding):
    rules, deal = qbj.load_rules("snackjack", charlie=3), "A,A v 3"
    sample = qbj.sample(deal, rules=rules, strategy="X", encoding=encoding, shots=2000, seed=1)
    (row,) = qbj.table(rules, deal=deal).deals
    assert row.hit == 1 > qbj.table(deal=deal).deals[0].hit
    assert sample.mean == pytest.approx(1)


def test_what_cannot_play_a_rule_says_so():
    for encoding in ("rank", "paper"):
        with pytest.raises(qbj.InputError, match="needs early_surrender=none"):
            qbj.sweep(qbj.Rules(early_surrender="ten"), encoding=encoding)
    with pytest.raises(qbj.InputError, match="needs charlie=none"):
        qbj.search_coop(3, rules=BLACKJACK.replace(charlie=5))


@pytest.mark.parametrize(
    "key, given, value",
    [
        ("double", [11, "11", "11-11", 11.0], "11"),
        ("double", ["8-11", "8 to 11", "8–11"], "8-11"),
        ("charlie", ["none", None, False], None),
        ("charlie", ["5", 5], 5),
        ("early_surrender", ["Ten"], "ten"),
    ],
)
def test_values_as_people_write_them(key, given, value):
    for rules in (BLACKJACK.updated({key: each}) for each in given):
        assert getattr(rules, key) == value
        assert qbj.Rules(**rules.to_dict()) == rules


@pytest.mark.parametrize(
    "changes, part",
    [
        ({"double": "11-9"}, "from 11 to 40"),
        ({"double": True}, "a range of totals"),
        ({"charlie": 2}, "from 3 to 10"),
        ({"early_surrender": True}, "none, ten, all"),
    ],
)
def test_bad_values(changes, part):
    with pytest.raises(qbj.InputError, match=part):
        BLACKJACK.replace(**changes)
