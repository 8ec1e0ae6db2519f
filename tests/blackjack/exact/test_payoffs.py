from collections import Counter

import numpy as np
import pytest

import qbj
from qbj.blackjack.exact.cards import settle
from qbj.blackjack.exact.dealing import deal_out
from qbj.blackjack.exact.endings import endings
from qbj.blackjack.exact.payoffs import STRATEGY_BITS, payoffs
from tests import reference

SMALL_DECKS = [
    qbj.Rules(),
    qbj.Rules(deck=(3, 3, 3), natural_pays="3/2"),
    qbj.Rules(deck=(2, 2, 2, 3), target=9, soft_ace=5, dealer_stands=7),
]


@pytest.mark.parametrize("rules", SMALL_DECKS)
def test_payoffs_and_endings_match_every_order_of_the_cards(rules):
    for row in payoffs(rules):
        ways_to_end = endings(rules, row.deal)
        for bits, value in zip(STRATEGY_BITS, row.by_bits, strict=True):
            hands = reference.hands_given_bits(rules, row.deal, bits)
            assert value == sum(p * reference.payoff(rules, *pair) for pair, p in hands.items())
            listed = Counter()
            for ending in ways_to_end:
                listed[ending.hands(row.deal)] += ending.chance * (ending.bits == bits)
            assert +listed == hands


@pytest.mark.parametrize("bits", STRATEGY_BITS)
def test_dealing_out_follows_the_exact_odds(bits):
    rules, deal = qbj.Rules(), qbj.Deal((3, 3), 2)
    counts = deal_out(rules, deal, bits, 200_000, np.random.default_rng(1))
    chances = reference.hands_given_bits(rules, deal, bits)
    reference.assert_counts_follow(counts, {key: float(p) for key, p in chances.items()})


def test_dealing_out_with_a_peek_and_many_hits_averages_the_payoff():
    rules, rounds = qbj.Rules(decks=3, peek=True, max_hits="any", hit_soft=True), 10**8
    rng = np.random.default_rng(2)
    for row in payoffs(rules):
        for bits, value in zip(STRATEGY_BITS, row.by_bits, strict=True):
            counts = deal_out(rules, row.deal, bits, rounds, rng)
            mean = sum(settle(rules, *hands) * n for hands, n in counts.items()) / rounds
            assert abs(mean - value) < 5 / rounds**0.5


@pytest.mark.parametrize("deck", ["1,1,1", "2,2,1", "5,0,0", "1,1,0"])
def test_a_shoe_that_can_run_out_is_refused(deck):
    with pytest.raises(qbj.InputError, match="can run out"):
        qbj.table(qbj.load_rules(deck=deck))
