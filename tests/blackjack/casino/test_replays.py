"""Single rounds from given cards, among them the faults that other simulators have had."""

import re
from fractions import Fraction

import pytest

import qbj


def net(cards, player="basic", bankroll=10_000, **changes):
    rules = qbj.load_rules("blackjack", **changes)
    result = qbj.play_casino(rules, players=player, cards=cards, bankroll=bankroll, seed=0)
    return result.players[0].net


@pytest.fixture
def told(capsys):
    def tell(cards, player="basic", hands=None, **changes):
        rules = qbj.load_rules("blackjack", **changes)
        qbj.play_casino(rules, players=player, cards=cards, hands=hands, verbose=True, seed=0)
        return capsys.readouterr().out

    return tell


def counts(story):
    return [int(count) for count in re.findall(r"true count of ([+-]?\d+)", story)]


def test_a_split_against_twenty_loses_two_bets(told):
    assert net("8,10,8,10,10,10") == -20
    assert told("8,10,8,10,10,10").splitlines() == [
        "A new shoe of 312 cards",
        "Round 1",
        "  basic bets 10 at a true count of 0",
        "  basic gets 8",
        "  Dealer shows 10",
        "  basic gets 8: 8,8 (16)",
        "  Dealer takes a card face down",
        "  basic splits",
        "  basic (hand 1) gets 10: 8,10 (18)",
        "  basic (hand 1) stands",
        "  basic (hand 2) gets 10: 8,10 (18)",
        "  basic (hand 2) stands",
        "  Dealer turns 10: 10,10 (20)",
        "  basic (hand 1) loses 10",
        "  basic (hand 2) loses 10",
        "  basic: net -20, bankroll 9,980",
    ]


@pytest.mark.parametrize(
    "cards, changes, won",
    [
        ("10,10,10,10", {}, 0),
        ("A,9,10,9", {}, 15),
        ("A,9,10,9", {"natural_pays": "6:5"}, 12),
        ("A,10,10,A", {}, 0),
        ("6,6,5,10,10,10", {}, 20),
        ("10,10,6,10", {}, -5),
        ("10,10,6,A", {}, -10),
        ("10,10,6,A", {"peek": False}, -10),
        ("8,6,8,10,3,10,10,10", {}, 30),  # The first hand doubles before the second gets a card.
        ("A,6,A,10,10,10,5", {}, 0),  # A split ace and a ten are no natural.
        ("A,6,A,10,A,10,10,10,10", {}, 30),
        ("A,6,A,10,A,10,10", {"rsa": False}, 20),
        ("10,6,8,A,4", {"hit_soft": True}, -10),
        ("10,6,8,A", {}, 10),
    ],
)
def test_payouts(cards, changes, won):
    assert net(cards, **changes) == won


# This round leaves a running count of +2.
WARM_UP = "5,8,4,9,8"


def test_sixteen_against_ten_surrenders_before_it_stands(told):
    player = "index_plays=all,name=c"
    cards = f"{WARM_UP},10,10,6,10"  # +1 with 44 cards unseen: a true count of +1
    assert "c surrenders" in told(cards, player, decks=1)
    # Without surrender the index shows: stand at +1, where basic hits.
    story = told(cards, player, decks=1, surrender=False)
    assert story.count("c stands") == 2
    assert "c hits" in told("10,10,6,10,5", player, decks=1, surrender=False)


def test_insurance_against_a_natural_nets_nothing():
    assert net("10,A,9,10", "insurance=always") == 0
    assert net("10,A,9,10") == -10
    assert net("10,A,9,7", "insurance=always") == 5
    assert net("A,A,10,10", "insurance=always") == 10
    assert net("10,A,9,10", "insurance=always", insurance=False) == -10
    assert net("10,A,9,10", "insurance=always", bankroll=14) == -10


@pytest.mark.parametrize("second, insures", [(5, True), (7, False)])
def test_a_counter_insures_from_three_on_the_cards_in_sight(told, second, insures):
    cards = f"{WARM_UP},6,A,{second},10"
    assert ("takes insurance" in told(cards, "spread=1-6", decks=1)) == insures
    assert "takes insurance" not in told(cards, decks=1)


def test_aces_that_cannot_be_split_hit(told):
    assert "basic hits" in told("A,10,A,10,8", split_hands=1)
    assert net("A,10,A,9,8", bankroll=10) == 10


def test_nobody_doubles_or_splits_with_money_they_lack():
    assert net("6,6,5,10,10,10", bankroll="19.99") == 10
    assert net("6,6,5,10,10,10", bankroll=20) == 20
    assert net("8,6,8,10,8,10,10", bankroll=29) == 20


def test_the_count_takes_in_the_hole_card_once_it_is_shown(told):
    # The first round's six cards count +2 with the hole card, a 5. They leave 52 cards, or 53.
    for tens, count in ((22, 2), (23, 1)):
        cards = "2,7,6,5,10,7,10,10,10,10"
        assert counts(told(cards, deck=[4] * 9 + [tens], decks=1)) == [0, count]


def test_cards_not_yet_dealt_never_change_the_bet(told):
    bets = {
        re.findall(r"bets (\d+)", told(f"{WARM_UP},{coming}", "spread=1-50", 2, decks=1))[1]
        for coming in ("10,10,10,10", "2,3,4,5", "A,10,10,A", "6,6,6,6")
    }
    assert bets == {"200"}


def test_the_discards_are_reshuffled_when_the_shoe_runs_out(capsys):
    rules = qbj.load_rules("blackjack", decks=1)
    options = {"players": ["basic"] * 5, "penetration": 0.99, "hands": 100, "seed": 1}
    result = qbj.play_casino(rules, verbose=True, **options)
    assert "the discards are shuffled" in capsys.readouterr().out
    assert [player.rounds for player in result.players] == [100] * 5
    assert result.void_rounds == 0
    assert result == qbj.play_casino(rules, **options)


def test_a_round_that_uses_every_card_is_void(capsys):
    result = qbj.play_casino(
        "snackjack", players=["casino"] * 3, cards="2,3,3,A,2,3,3,A", verbose=True
    )
    assert (result.void_rounds, [player.net for player in result.players]) == (1, [0, 0, 0])
    story = capsys.readouterr().out
    assert story.count(" gets ") == 6
    assert "void" in story


def test_a_seat_whose_dealers_bit_is_zero_settles_against_two_cards(capsys):
    def nets(cards, players):
        result = qbj.play_casino(players=players, cards=cards, gamma="pi/2", verbose=True)
        return [player.net for player in result.players]

    assert nets("10,10,10,8,8,6,5", ["quantum", "basic"]) == [10, -10]
    assert "quantum plays Y, and the bits are 00" in capsys.readouterr().out
    assert nets("10,10,8,6", ["quantum"]) == [10]  # The dealer needs no fifth card.


def test_money_never_drifts():
    rules = qbj.load_rules("blackjack", natural_pays="6:5", decks=200)
    cards = "A,9,10,9," * 300
    result = qbj.play_casino(rules, players="basic", cards=cards, table_min=0.1, bankroll=0.101)
    assert result.players[0].bankroll == Fraction("36.101")
    assert result.to_dict()["players"][0]["bankroll"] == 36.101


def test_cards_that_run_out(caplog):
    with pytest.raises(qbj.InputError, match="5 cards to replay run out"):
        net("8,10,8,10,10")
    assert net("10,10,10,9,5") == 10
    assert "first 4 of the 5" in caplog.text
    assert qbj.play_casino(players="basic", cards="8,10", hands=3).players[0].rounds == 3
    assert "shuffled cards follow" in caplog.text
