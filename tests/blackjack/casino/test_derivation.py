"""Derived systems against exact solves, published figures and the casino itself."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import minimize

import qbj
from qbj.blackjack.casino.counting import derivation
from qbj.blackjack.casino.counting.best_tags import best_tags, betting_correlation
from qbj.blackjack.casino.counting.derivation import CountedTable, Counter, insured_counts
from qbj.blackjack.casino.counting.ramp import best_bets
from qbj.blackjack.casino.counting.rounds import Rounds
from qbj.blackjack.casino.counting.shoes import Shoes
from qbj.blackjack.casino.counting.survey import Start
from qbj.blackjack.casino.counting.tags import Count, read_tags
from qbj.blackjack.casino.layout import COUNTS
from qbj.blackjack.casino.seating import move_bits
from qbj.blackjack.charts.basic_strategy import total_strategy
from tests.blackjack.charts.values import strategy_value

BLACKJACK = qbj.load_rules("blackjack")
SMALL = qbj.load_rules("snackjack-ethier", decks=12, surrender=True, insurance=True, das=True)
RIGHT_ANGLE = math.pi / 2

# Schlesinger's Illustrious 18 and Fab 4, from blackjack.yuchunlab.com, under
# /en/content/cardcounting/deviations. It has 15 v A at +2 for a dealer who stands on soft 17, and
# 15 v 10 as basic strategy.
PUBLISHED = {
    "stand": [
        *[("16", 10, 0), ("15", 10, 4), ("16", 9, 5), ("13", 2, -1), ("13", 3, -2)],
        *[("12", 2, 3), ("12", 3, 2), ("12", 4, 0), ("12", 5, -2), ("12", 6, -1)],
    ],
    "double": [("10", 10, 4), ("11", 1, 1), ("10", 1, 4), ("9", 2, 1), ("9", 7, 3)],
    "split": [("10,10", 5, 5), ("10,10", 6, 4)],
    "surrender": [("15", 10, 0), ("15", 1, 2), ("15", 9, 2), ("14", 10, 3)],
}


def long_run(system, hands, player=None):
    table = {"gamma": system.gamma, "penetration": system.penetration}
    run = qbj.play_casino(
        system.rules, players=player or system.player, hands=hands, bankroll=10**12, seed=4, **table
    )
    return run.players[0]


def assert_confirmed(system, player):
    error = math.hypot(system.score_stderr, player.score_dealt_stderr)
    assert player.score_dealt == pytest.approx(system.score, abs=3.5 * error)
    measured = {row.true_count: row for row in player.by_true_count}
    for step in system.by_true_count:
        if step.bet and not step.tail:
            row = measured[step.true_count]
            assert row.mean_bet == pytest.approx(10 * step.bet)
            assert row.frequency == pytest.approx(step.frequency, rel=0.02, abs=3e-4)
            noise = 1 if system.method == "solved" else 2
            assert row.edge == pytest.approx(step.edge, abs=4 * noise * row.stderr)


@pytest.mark.slow
def test_six_decks_give_hi_lo_with_its_published_indices():
    system = qbj.count(penetration=0.75)
    assert system.tags == read_tags(BLACKJACK, "Hi-Lo")
    assert (system.insurance, system.insurance_direction, system.method) == (3, "above", "solved")
    found = {(p.action, p.hand, p.up): p for p in system.indices}
    for action, plays in PUBLISHED.items():
        for hand, up, index in plays:
            play = found[action, hand, up]
            assert (play.direction, abs(play.index - index) <= 1) == ("above", True), play
    # A play on 8,8 is named for what it does, not for a side effect on the order of the choices.
    assert [p.action for p in system.indices if (p.hand, p.up) == ("8,8", 10)] == ["split"]
    assert_confirmed(system, long_run(system, 10_000_000))


@pytest.mark.slow
def test_a_quantum_table_turns_the_tags_and_indexes_the_moves():
    system = qbj.count(gamma="pi/2", penetration=0.75)
    assert (system.tags[4], system.tags[9], system.insurance_direction) == (-1, 1, "below")
    assert {"I", "Y", "Z"} <= {play.action for play in system.indices}
    assert system.method == "solved"
    assert system.flat_edge > qbj.chart(BLACKJACK).expectation
    assert_confirmed(system, long_run(system, 5_000_000))


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes, cell, at_zero, at_five",
    [
        ({"peek": False}, ("hard", 11, 1), "hit", "hit"),
        ({"peek": False}, ("hard", 10, 10), "hit", "hit"),
        ({"hit_soft": True}, ("hard", 11, 1), "double", "double"),
        ({"hit_soft": True}, ("hard", 15, 1), "surrender", "surrender"),
        ({"hit_soft": True}, ("hard", 10, 1), "hit", "double"),
    ],
)
def test_indices_follow_the_rules(changes, cell, at_zero, at_five):
    rules = BLACKJACK.updated(changes)
    table = CountedTable(rules, 0.0, RIGHT_ANGLE, 234, rounds=2_000_000)
    counter = Counter(table, Count(read_tags(rules, None)), total_strategy(rules))
    strategies = counter.strategies(counter.departures.indices)
    assert [strategies[count].actions[cell][0] for count in (0, 5)] == [at_zero, at_five]


@pytest.mark.slow
def test_published_betting_correlations():
    # From legalonlineblackjack.com/strategy/card-counting/other-counting-systems, which does not
    # give its rules. Surrender and resplit aces would lower KO's by 0.02.
    published = {"Hi-Lo": 0.97, "KO": 0.98, "Hi-Opt II": 0.91, "Omega II": 0.92, "Zen": 0.96}
    published["Hi-Opt I"] = 0.88
    plain = BLACKJACK.replace(decks=1, surrender=False, rsa=False, das=False, split_hands=2)
    effects = CountedTable(plain, 0.0, RIGHT_ANGLE, 26).effects
    for name, correlation in published.items():
        found = betting_correlation(BLACKJACK.shoe, effects, read_tags(BLACKJACK, name))
        assert found == pytest.approx(correlation, abs=0.015), name


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules, options, method",
    [
        (SMALL, {"tags": "-1:2:0", "spread": "1-6", "penetration": 0.6}, "solved"),
        (SMALL, {"gamma": 0.9, "spread": "1-3", "penetration": 0.6}, "solved"),
        (qbj.load_rules("snackjack", decks=2), {"spread": "0-4", "penetration": 0.6}, "dealt"),
    ],
)
def test_the_casino_confirms_other_games(rules, options, method):
    system = qbj.count(rules, rounds=3_000_000, **options)
    assert system.method == method
    bets = {step.true_count: step.bet for step in system.by_true_count}
    side = system.insurance_direction
    player = qbj.Player(
        "quantum",
        tags=system.tags,
        spread=bets,
        index_plays=[index.play for index in system.indices],
        insurance="auto"
        if system.initial_running_count
        else f"{system.insurance} or {side}"
        if side
        else "never",
    )
    assert_confirmed(system, long_run(system, 3_000_000, player))


@pytest.mark.slow
@pytest.mark.parametrize("deck_estimate, rounding", [("whole", "truncate"), ("half", "round")])
def test_the_casino_confirms_a_count_that_is_judged(deck_estimate, rounding):
    habits = {"deck_estimate": deck_estimate, "rounding": rounding}
    system = qbj.count(SMALL, spread="1-6", penetration=0.6, rounds=2_000_000, **habits)
    assert system.method == "solved"
    assert system.player.endswith(f"deck_estimate={deck_estimate},rounding={rounding}")
    player = qbj.Player(
        tags=system.tags,
        spread={step.true_count: step.bet for step in system.by_true_count},
        index_plays=[index.play for index in system.indices],
        insurance=f"{system.insurance} or {system.insurance_direction}",
        **habits,
    )
    assert_confirmed(system, long_run(system, 3_000_000, player))


def edge_of(rules, tags, gamma, shares, unseen):
    basic = total_strategy(rules, gamma)
    rounds = Rounds(
        rules, Shoes(rules, tags, basic), Count(tags), basic, move_bits(gamma, RIGHT_ANGLE)
    )
    start = Start(0, 1.0, unseen, 0.0, np.array(shares), 0.0)
    return rounds.edges([start], dict.fromkeys(COUNTS, basic), insured_counts(None))[0], basic


@pytest.mark.parametrize("gamma", [0.0, 1.1])
def test_an_interpolated_shoe_equals_its_exact_solve(gamma):
    shoe = (31, 17, 48)
    edge, basic = edge_of(SMALL, (-1, 1, 0), gamma, np.divide(shoe, 96), 96)
    exact = strategy_value(SMALL.replace(deck=shoe, decks=1), basic, gamma)
    assert edge == pytest.approx(exact, abs=1e-7)


def test_a_short_shoe_equals_the_mean_of_the_shoes_with_its_count():
    # Of 96 cards, 32 are left, and half of them are threes. Aces and twos share the other tag.
    edge, basic = edge_of(SMALL, (1, 1, -1), 0.0, [0.25, 0.25, 0.5], 32)
    ways = [math.comb(24, aces) * math.comb(24, 16 - aces) for aces in range(17)]
    values = [
        strategy_value(SMALL.replace(deck=(aces, 16 - aces, 16), decks=1), basic)
        for aces in range(17)
    ]
    full_size = strategy_value(SMALL, basic)
    exact = np.average(values, weights=ways)
    assert abs(edge - exact) < 0.05 * abs(full_size - exact)


def test_solved_edges_that_the_cards_belie_are_given_up(monkeypatch):
    right = Rounds.edges
    monkeypatch.setattr(Rounds, "edges", lambda *given: [e + 0.02 for e in right(*given)])
    assert qbj.count(SMALL, penetration=0.5, rounds=200_001).method == "dealt"


def test_a_second_derivation_comes_from_the_disk(monkeypatch):
    first = qbj.count(SMALL, penetration=0.5, rounds=200_000)
    for name in ("survey", "Shoes", "effects_of_removal"):
        monkeypatch.setattr(derivation, name, None)
    assert qbj.count(SMALL, penetration=0.5, rounds=200_000) == first
    with pytest.raises(TypeError):
        qbj.count(SMALL, penetration=0.51, rounds=200_000)


@pytest.mark.parametrize("seed", range(4))
def test_the_best_tags_beat_all_other_balanced_ones(seed):
    rng = np.random.default_rng(seed)
    shoe, effects = [4, 4, 4, 4, 8], rng.normal(size=5)
    effects -= np.average(effects, weights=shoe)
    balanced = [t for t in itertools.product(range(-2, 3), repeat=5) if not np.dot(t, shoe)]
    best = max(betting_correlation(shoe, effects, tags) for tags in balanced)
    found = best_tags(shoe, effects, range(2, 3))
    assert betting_correlation(shoe, effects, found) >= best - 1e-12


@pytest.mark.parametrize("edges", [[-0.01, -0.002, 0.004, 0.01, 0.03], [0.3, 0.33, 0.36, 0.4, 0.5]])
def test_the_ramp_matches_a_general_optimiser(edges):
    frequencies, moments = np.array([0.4, 0.3, 0.15, 0.1, 0.05]), np.linspace(1.2, 1.4, 5)

    def score(bets):
        return 1e3 * (frequencies @ (bets * edges)) / math.sqrt(frequencies @ (bets**2 * moments))

    best = minimize(lambda bets: -score(bets), np.full(5, 4.0), bounds=[(1, 12)] * 5)
    bets = best_bets(frequencies, np.array(edges), moments, (Fraction(1), Fraction(12)))
    assert score(bets) == pytest.approx(-best.fun, rel=1e-5)
