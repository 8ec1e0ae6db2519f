import math
import random

import pytest
from hypothesis import assume, given, settings

import qbj
from qbj.blackjack.charts.basic_strategy import total_strategy
from qbj.blackjack.charts.cells import TotalStrategy, cells
from qbj.blackjack.exact.deals import deal_weights
from tests import reference
from tests.blackjack.charts.values import strategy_value
from tests.blackjack.exact import brute_force


def played_by_brute_force(rules, strategy, gamma, theta):
    """The whole round's expectation."""
    value = 0
    for deal, weight in deal_weights(rules).items():
        table, hand = brute_force.Table(rules, deal.up), deal.player

        def cell(hand, table=table):
            if len(hand) == 2 and hand[0] == hand[1]:
                return "pair", hand[0], table.up
            points = table.points(hand)
            return "soft" if points > sum(hand) else "hard", points, table.up

        def choose(hand, allowed, bit, cell=cell):
            if allowed == ("stand",):
                return "stand"
            if not bit:
                return "hit" if cell(hand) in strategy.hits_if_stopped else "stand"
            return next((a for a in strategy.actions[cell(hand)] if a in allowed), "stand")

        early = {"none": False, "ten": deal.up != 1, "all": True}[rules.early_surrender]
        allowed = [*table.allowed(hand), *"IXYZ", *["surrender"] * (rules.surrender or early)]
        choices = strategy.openings.get(cell(hand), strategy.actions[cell(hand)])
        first = next(choice for choice in choices if choice in allowed)
        if first in "IXYZ":
            chances = reference.bit_chances(gamma, theta, reference.MOVES[first])
            ways = [(action, choose, bit) for action in ("stand", "hit") for bit in (0, 1)]
            played = chances @ [float(table.action_value(hand, *way)) for way in ways]
        else:
            played = table.action_value(hand, first, choose)
        passes = sum(chance for _, chance in table.holes(hand))
        value += weight * (passes * played - (1 - passes) * (not table.natural(hand)))
    return value


def random_strategy(rules, rng):
    def choices(last):
        return (*rng.sample(["double", "split", "surrender"], rng.randrange(4)), rng.choice(last))

    return TotalStrategy(
        {cell: choices(["hit", "stand"]) for cell in cells(rules)},
        {cell: choices("IXYZ") for cell in cells(rules) if rng.random() < 0.6},
        frozenset(cell for cell in cells(rules) if rng.random() < 0.5),
    )


@settings(max_examples=30)
@given(brute_force.small_rules(most_copies=8))
def test_any_strategy_is_worth_what_brute_force_finds(rules):
    assume(not brute_force.can_run_out(rules))
    rules = rules.replace(split_hands=min(rules.split_hands, 3))
    for strategy in (random_strategy(rules, random.Random(1)), total_strategy(rules, 1.1, 0.8)):
        expected = played_by_brute_force(rules, strategy, 1.1, 0.8)
        assert strategy_value(rules, strategy, 1.1, 0.8) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ["snackjack", "snackjack-ethier"])
@pytest.mark.parametrize("gamma", [0, 0.7, math.pi / 2])
def test_eight_cards_lose_nothing_by_playing_on_totals(name, gamma):
    rules = qbj.load_rules(name)
    value = strategy_value(rules, total_strategy(rules, gamma), gamma)
    assert value == pytest.approx(qbj.table(rules, gamma=gamma).expectation, abs=1e-12)


@pytest.mark.parametrize("gamma", [0, 0.8, math.pi / 2])
def test_six_decks_lose_under_five_thousandths_of_a_percent(gamma):
    rules = qbj.load_rules("blackjack")
    value = strategy_value(rules, total_strategy(rules, gamma), gamma)
    assert 0 < qbj.table(rules, gamma=gamma).expectation - value < 5e-5


def test_a_pair_that_cannot_be_split_has_a_fallback():
    actions = total_strategy(qbj.load_rules("blackjack")).actions
    assert actions["pair", 1, 10] == ("split", "hit")
    assert actions["pair", 8, 10] == ("split", "surrender", "hit")
