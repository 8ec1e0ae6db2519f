from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings

import qbj
from qbj.blackjack.exact.cards import may_double, settle
from qbj.blackjack.exact.dealing import deal_out
from qbj.blackjack.exact.deals import deal_cases
from qbj.blackjack.exact.exhaustion import require_enough_cards
from qbj.blackjack.exact.payoffs import STRATEGY_BITS, deal_payoffs, payoffs
from qbj.blackjack.exact.recursion import Recursion
from qbj.blackjack.exact.solver import Solver
from qbj.blackjack.exact.splits import may_split, split_terms
from tests.blackjack.exact import brute_force
from tests.processes import run_python

FARMER_RULES = qbj.load_rules("blackjack", rsa=False, surrender=False)
ETHIER = qbj.load_rules("snackjack-ethier")


# In percent, for one deck and for six, computed with Eric Farmer's blackjack analyser.
@pytest.mark.parametrize(
    ("changes", "percents"),
    [
        ({"double": "none", "split_hands": 1}, (-1.9283539051, -2.3435236712)),
        ({"split_hands": 1}, (-0.3334915963, -0.9714135752)),
        ({"split_hands": 2}, (0.1531199958, -0.4568862973)),
        ({}, (0.1819343061, -0.4028702361)),
        ({"hit_soft": True}, (-0.0087347329, -0.6153891229)),
        ({"surrender": True, "rsa": True}, (0.2355191285, -0.2614013512)),
    ],
)
def test_the_classical_expectation_is_farmers(changes, percents):
    for decks, percent in zip((1, 6), percents, strict=True):
        table = qbj.table(FARMER_RULES.replace(decks=decks, **changes), gamma=0)
        assert 100 * table.expectation == pytest.approx(percent, abs=1e-9)
        assert table.exact is None


def test_single_deals_are_farmers():
    rules = FARMER_RULES.replace(decks=1)
    sixteen = deal_payoffs(rules, qbj.Deal((6, 10), 10))
    assert (sixteen.stand, sixteen.hit) == pytest.approx((-0.542951854, -0.506929243), abs=1e-9)
    assert deal_payoffs(rules, qbj.Deal((5, 6), 6)).double == pytest.approx(0.761391704, abs=1e-9)


@pytest.mark.parametrize(("gamma", "value"), [("pi/2", 0.357567267066), ("pi/4", 0.075884712883)])
def test_the_quantum_expectation_matches_an_independent_calculation(gamma, value):
    rules = FARMER_RULES.replace(double="none", split_hands=1)
    assert qbj.table(rules, gamma=gamma).expectation == pytest.approx(value, abs=1e-12)


def test_ethier_and_lees_snackjack_is_exact_and_needs_no_numba():
    program = (
        "import qbj, sys; print(qbj.table('snackjack-ethier', gamma=0).exact, "
        "'numba' in sys.modules)"
    )
    output = run_python("-c", program)
    assert output.stdout.split() == ["27/140", "False"]


def test_a_small_deck_stays_exact_in_a_large_shoe():
    assert isinstance(qbj.table(ETHIER.replace(decks=1000, split_hands=8)).exact, Fraction)


def values(solver, rules, deal):
    hand, up = deal.player, deal.up
    found = {
        (a, bit): getattr(solver, a)(hand, up, bit) for a in ("stand", "hit") for bit in (0, 1)
    }
    allowed = {"double": may_double(rules, hand), "split": may_split(rules, hand)}
    actions = [action for action, is_allowed in allowed.items() if is_allowed]
    if not (rules.peek and not brute_force.Table(rules, up).holes(hand)):
        actions.append("surrender")
    return found | {(action, 1): getattr(solver, action)(hand, up) for action in actions}


def assert_the_solvers_agree(rules, by_brute_force):
    recursion, solver = Recursion(rules), Solver(rules)
    tables = {up: brute_force.Table(rules, up) for up in range(1, 11)}
    for deal in deal_cases(rules):
        exact, table = values(recursion, rules, deal), tables[deal.up]
        assert values(solver, rules, deal) == pytest.approx(exact, abs=1e-13), deal
        for (action, bit), value in exact.items() if by_brute_force else ():
            assert value == table.action_value(deal.player, action, table.best, bit), (deal, action)


@pytest.mark.slow
@settings(max_examples=40)
@given(brute_force.small_rules(most_copies=9))
def test_any_rules_match_brute_force(rules):
    assume(not brute_force.can_run_out(rules))
    assert_the_solvers_agree(rules.replace(split_hands=min(rules.split_hands, 3)), True)


@pytest.mark.parametrize(
    "rules",
    [
        ETHIER,
        ETHIER.replace(decks=3, split_hands=4, rsa=True, peek=False),
        ETHIER.replace(deck=(3, 2, 9), split_hands=3, das=True, draw_to_split="all"),
        ETHIER.replace(deck=(12, 0, 9), split_hands=8, rsa=True),
    ],
)
def test_resplits_match_brute_force(rules):
    assert_the_solvers_agree(rules, by_brute_force=True)


@pytest.mark.parametrize(
    "changes",
    [
        {"deck": "2,0,0,1,3,0,0,2,0,12", "decks": 1},
        {"deck": "1,0,0,0,0,1,0,0,1,4", "decks": 1000, "split_hands": 8, "double": "10-11"},
        {"deck": "3,0,3,0,3,3", "target": 14, "soft_ace": 4, "dealer_stands": 11, "hit_soft": True},
    ],
)
def test_the_kernels_match_the_recursion_on_larger_games(changes):
    assert_the_solvers_agree(qbj.load_rules("blackjack", **changes), by_brute_force=False)


@pytest.mark.parametrize("limit", range(2, 9))
def test_split_terms_count_the_hands_of_an_endless_shoe(limit):
    match = Fraction(2, 7)

    def mean_hands(hands, waiting):
        if not waiting or hands == limit:
            return hands
        resplit, kept = mean_hands(hands + 1, waiting + 1), mean_hands(hands, waiting - 1)
        return match * resplit + (1 - match) * kept

    terms = enumerate(split_terms(limit))
    assert sum(match**k * (a * (1 - match) + b * match) for k, (a, b) in terms) == mean_hands(2, 2)


@pytest.mark.parametrize("deal", [qbj.Deal((1, 2), 1), qbj.Deal((3, 9), 10)])
def test_dealing_out_52_cards_averages_the_payoff(deal):
    rules, rounds, rng = FARMER_RULES.replace(decks=1), 400_000, np.random.default_rng(3)
    for bits, value in zip(STRATEGY_BITS, deal_payoffs(rules, deal).by_bits, strict=True):
        counts = deal_out(rules, deal, bits, rounds, rng)
        mean = sum(float(settle(rules, *hands)) * n for hands, n in counts.items()) / rounds
        assert abs(mean - value) < 4 / rounds**0.5


def test_rules_too_large_to_solve_are_refused():
    with pytest.raises(qbj.InputError, match="target=40 with dealer_stands=36 is too large"):
        payoffs(qbj.load_rules("blackjack", target=40, dealer_stands=36))


@pytest.mark.slow
@settings(max_examples=250)
@given(brute_force.small_rules(most_copies=6))
def test_exactly_the_shoes_that_can_run_out_are_refused(rules):
    if brute_force.can_run_out(rules):
        with pytest.raises(qbj.InputError, match="can run out"):
            require_enough_cards(rules)
    else:
        require_enough_cards(rules)


def test_a_shoe_too_short_for_resplits_gets_advice_that_works():
    rules = qbj.load_rules("blackjack", deck="1,1,1,1,1,1,1,1,1,6", decks=1)
    with pytest.raises(qbj.InputError, match=r"10,10 is split into 4 hands.*split_hands=3"):
        payoffs(rules)
    assert len(payoffs(rules.replace(split_hands=3))) == len(deal_cases(rules))
