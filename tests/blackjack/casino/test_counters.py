"""What a player's counting keys mean, and the notices when they do not fit the table."""

import collections
import math

import pytest

import qbj
from qbj.blackjack.casino.counting.spreads import bet_table
from qbj.blackjack.casino.counting.tags import read_tags
from qbj.blackjack.casino.index_plays import index_play_items
from tests.blackjack.casino.test_players import BLACKJACK, seat

HI_LO = dict(enumerate([-1, 1, 1, 1, 1, 1, 0, 0, 0, -1], 1))


@pytest.mark.parametrize(
    "names, tags",
    [
        # The first three as 21sharp.online/articles/counting-systems tabulates them, ace first.
        (["KO", "knock-out"], (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1)),
        (["Omega II", "omega2"], (0, 1, 1, 2, 2, 2, 1, 0, -1, -2)),
        (["zen", "Zen Count"], (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2)),
        (["Hi-Opt I", "hiopt1", "hi-opt-i"], (0, 0, 1, 1, 1, 1, 0, 0, 0, -1)),
        (["Hi-Opt II", "hi_opt_2"], (0, 1, 1, 2, 2, 1, 1, 0, 0, -2)),
        (["Halves", "Wong Halves"], (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1)),
        (["Red 7", "red seven"], (-1, 1, 1, 1, 1, 1, 0.5, 0, 0, -1)),
        (["hi_lo", HI_LO, dict(reversed(HI_LO.items())), HI_LO | {"K": -1}], (*HI_LO.values(),)),
    ],
)
def test_counts_by_name_and_by_mapping(names, tags):
    assert [read_tags(BLACKJACK, name) for name in names] == [tags] * len(names)


def test_ko_is_played_by_running_count_from_its_usual_start(capsys):
    # It starts at −4 × (decks − 1): 21sharp.online/articles/ko-system.
    spec = "tags=ko,spread=1-8,insurance=3"
    assert [seat(spec, BLACKJACK.replace(decks=n)).count.start for n in (2, 6, 8)] == [-4, -20, -28]
    rules = BLACKJACK.replace(decks=2)
    cards = "7,5,6,7,6," + "10,10,10,10"
    qbj.play_casino(rules, players=spec, cards=cards, verbose="yes", seed=1)
    story = capsys.readouterr().out
    assert "bets 10 at a running count of -4" in story
    assert "bets 20 at a running count of +1" in story


def test_red_7_starts_at_minus_two_for_each_deck():
    spec = "tags=red7,spread=1-8,insurance=2"
    assert [seat(spec, BLACKJACK.replace(decks=n)).count.start for n in (1, 6)] == [-2, -12]


@pytest.mark.parametrize(
    "keys, count",
    [
        ("", -3),  # −4 with 100 cards left is −2.08.
        ("rounding=truncate", -2),
        ("rounding=round", -2),
        ("deck_estimate=whole", -2),
        ("deck_estimate=0.5", -2),
    ],
)
def test_the_true_count_as_people_judge_it(keys, count, capsys):
    spec = f"spread=1-8,{keys or 'rounding=floor'}"
    qbj.play_casino(BLACKJACK.replace(decks=2), players=spec, cards=[10] * 8, verbose=True)
    assert f"at a true count of {count}" in capsys.readouterr().out


def test_a_mapping_gives_the_bet_from_each_count_on():
    bets = bet_table({3: 8, -1: 1, "+1": 2.5})
    assert [bets[count] for count in range(-3, 5)] == [1, 1, 1, 1, 2.5, 2.5, 8, 8]
    assert bet_table({0: 1, 1: 2}) == bet_table([1, 2])


def test_a_play_or_below_mirrors_one_at_or_above():
    below = seat("index=hit 13 v 2 at -2 or below,insurance=-4 or below")
    assert below.strategies == seat("index=stand 13 v 2 at -1").strategies
    assert [below.insures[count] for count in (-5, -4, -3)] == [True, True, False]


def test_plays_of_the_quantum_tables():
    plays = "Y 15 v 10 at -1 or below;opening surrender 15 v 10 at -7 or below;"
    plays += "stopped stand 15 v A at +4"
    assert ";".join(map(str, index_play_items(plays))) == plays
    found = seat(f"basic,index={plays}").strategies
    assert [found[count].opening(("hard", 15, 10))[0] for count in (-7, -6, -1)] == [
        "surrender",
        "Y",
        "Y",
    ]
    assert [("hard", 15, 1) in found[count].hits_if_stopped for count in (3, 4)] == [True, False]


def test_a_move_that_only_an_index_makes_is_measured():
    # Y stops the dealer on 12, and the 9 that would give her 21 stays in the shoe.
    table = {"cards": "10,6,8,6", "gamma": "pi/2"}
    (player,) = qbj.play_casino(
        players="index=Y 18 v 6 at -1 or below;Y 18 v 6 at 0", **table
    ).players
    assert player.net == 10


@pytest.mark.parametrize(
    "spec, changes, gamma, part",
    [
        ("spread=1-8,index=all", {}, 0, None),
        ("spread=1-8,index=all", {}, 1.5, None),
        ("tags=zen,insurance=5", {}, 0, None),
        ("casino,index=all", {"peek": False}, 0, "peek=false"),
        ("casino,index=fab4", {"hit_soft": True}, 0, "hit_soft=true"),
        ("casino,index=i18", {"decks": 1}, 0, "decks=1"),
        ("tags=ko,index=all,insurance=3", {}, 0, "the tags -1:1:1:1:1:1:1"),
        ("tags=-1:1:1:1:1:1:1:0:0:-1", {}, 0, "add up to +24"),
        ("quantum,spread=1-8", {}, 1.5, "wrong sign"),
        ("quantum,spread=8:1", {}, 1.5, None),
        ("quantum,spread=1-8,tags=1:-1:-1:-1:-1:-1:0:0:0:1", {}, 1.5, "insures from +3"),
    ],
)
def test_a_fixed_system_says_where_it_does_not_fit(spec, changes, gamma, part, caplog):
    seat(spec, BLACKJACK.updated(changes), gamma)
    assert [part in message for message in caplog.messages] == [True] * bool(part)


def test_figures_per_round_dealt():
    result = qbj.play_casino(
        players=["sit_out_below=1,spread=2:2:4", "basic"], hands=200_000, bankroll=10**9, seed=1
    )
    choosy, steady = result.players
    share = choosy.rounds / choosy.rounds_dealt
    assert (choosy.rounds_dealt, 0.2 < share < 0.35) == (200_000, True)
    assert choosy.score_dealt == pytest.approx(choosy.score * share, rel=1e-3)
    assert choosy.n0_dealt == pytest.approx(choosy.n0 / share, rel=1e-3)
    assert choosy.win_per_100 == pytest.approx(choosy.net / 2_000)
    assert choosy.mean_bet == pytest.approx(choosy.wagered / choosy.rounds)
    assert (steady.score_dealt, steady.mean_bet) == (steady.score, 10)

    pooled = steady.pooled_counts
    assert (pooled[0].tail, pooled[1].tail, pooled[-1].tail) == ("below", None, "above")
    assert len(pooled) < len(steady.by_true_count)
    assert min(pooled[0].frequency, pooled[-1].frequency) >= 0.001
    assert math.fsum(row.frequency for row in pooled) == pytest.approx(1)
    assert sum(10 * row.edge * row.rounds for row in pooled) == pytest.approx(steady.net)
    assert len(result.by_count().to_dataframe()) == len(pooled) + len(choosy.pooled_counts)


def test_no_round_is_dealt_to_a_ruined_player():
    (player,) = qbj.play_casino(players="random", bankroll=50, seed=1).players
    assert player.rounds_dealt == player.ruined_at == player.rounds < 1_000


def test_flags_given_as_text():
    result = qbj.play_casino(players="basic", hands="1e1", fresh_shoe="false", penetration="75%")
    assert (result.hands, result.penetration) == (10, 0.75)


@pytest.mark.parametrize(
    "options, part",
    [
        ({"players": qbj.Player(chart=2.5)}, "chart must be a path"),
        ({"players": qbj.Player(spread={1, 2, 4})}, "the set"),
        ({"players": qbj.Player(spread={"low": 1})}, "Each count"),
        ({"players": qbj.Player(spread={})}, "one bet to each"),
        ({"players": qbj.Player(tags={2: 1, 10: -1})}, "Check A, 3"),
        ({"players": qbj.Player(tags={-1, 0, 1})}, "the set"),
        ({"players": qbj.Player(index_plays={"all": False})}, "the mapping"),
        ({"players": "tags=hilow"}, "Did you mean 'Hi-Lo'"),
        ({"players": "deck_estimate=third"}, "quarter, half, whole"),
        ({"players": "tags=ko,rounding=round"}, "no true count"),
        ({"players": "index_plays=mine.csv"}, "no such file"),
        ({"players": "tags=auto:9"}, "from 1 to 3"),
        ({"players": "spread=optimal"}, "LOW-HIGH"),
        ({"players": "spread=optimal:1-2-4"}, "LOW-HIGH"),
        ({"players": "index=stopped double 11 v 6 at 1"}, "Accepted: stand, hit"),
        ({"players": "index=auto,tags=" + "1:" * 9 + "1"}, "tell nothing"),
        ({"players": "tags=zen", "rules": "snackjack"}, "ten ranks"),
        ({"players": {"basic": 3}}, "the mapping"),
        ({"cards": collections.Counter([8, 8, 10])}, "the mapping"),
        ({"cards": {8, 9, 10}}, "the set"),
        ({"cards": 2.5}, "not a card"),
        ({"verbose": "maybe"}, "true or false"),
    ],
)
def test_bad_input(options, part):
    with pytest.raises(qbj.InputError) as refusal:
        qbj.play_casino(**options)
    assert part in str(refusal.value)
