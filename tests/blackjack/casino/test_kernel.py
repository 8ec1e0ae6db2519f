"""The compiled table against the plain one, card for card."""

import dataclasses
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import chisquare

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.blocks import Block
from qbj.blackjack.casino.counting.tags import DECK_ESTIMATES, Count
from qbj.blackjack.casino.layout import COUNTS, MOVES
from qbj.blackjack.casino.seating import CasinoGame, Seating
from qbj.blackjack.casino.seats import Seat
from qbj.blackjack.charts.cells import TotalStrategy, cells
from qbj.blackjack.exact.rule_files import load_rules
from tests.blackjack.casino.plain_table import PlainTable

RULES = [
    load_rules("blackjack"),
    load_rules("blackjack", decks=1, hit_soft=True, natural_pays="6:5", rsa=False, das=False),
    load_rules("blackjack", decks=1, peek=False, draw_to_split="all", double="9-11"),
    load_rules("blackjack", deck="9,0,0,0,3,0,0,9,0,5", decks=1, split_hands=8, max_hits=2),
    load_rules("blackjack", decks=1, early_surrender="all", surrender=False, charlie=4),
    load_rules("blackjack", decks=1, early_surrender="ten", peek=False, original_bets_only=True),
    load_rules("snackjack"),
    load_rules("snackjack-ethier", decks=2, insurance=True, surrender=True, rsa=True),
]


def random_rules(rng):
    ranks = rng.randint(2, 10)
    target = rng.randint(max(ranks, 3), rng.choice([12, 25]))
    return load_rules(
        deck=[rng.randint(2, 8) for _ in range(ranks)],
        decks=rng.randint(2, 3),
        target=target,
        soft_ace=rng.choice([max(target - ranks, 1), rng.randint(1, target), 2, 3]),
        dealer_stands=rng.randint(max(target - 6, 1), target),
        natural_pays=rng.choice(["1", "3/2", "7/3", "0"]),
        max_hits=rng.choice(["any", "any", 1, 2]),
        double=rng.choice(["none", "any", "any", "hard", "9-11", "6", "4-8"]),
        early_surrender=rng.choice(["none", "ten", "all"]),
        original_bets_only=rng.random() < 0.5,
        charlie=rng.choice([None, None, 3, 4, 5]),
        split_hands=rng.randint(1, 5),
        draw_to_split=rng.choice(["none", "non-aces", "all"]),
        **{
            key: rng.random() < 0.5
            for key in ("hit_soft", "peek", "das", "rsa", "surrender", "insurance")
        },
    )


def random_strategy(rules, rng, quantum):
    def choices(cell, ends):
        odds = {"double": 0.2, "split": 0.7, "surrender": 0.1}
        declines = [action for action, odd in odds.items() if rng.random() < odd]
        rng.shuffle(declines)
        hits = rng.random() < (0.9 if cell[1] < 0.7 * rules.target else 0.2)
        return *declines, rng.choice(ends[hits])

    every = cells(rules)
    return TotalStrategy(
        {cell: choices(cell, [["stand"], ["hit"]]) for cell in every},
        {cell: choices(cell, ["IY", "XZ"]) for cell in every if quantum},
        frozenset(cell for cell in every if rng.random() < 0.5),
    )


def random_seat(rules, rng, quantum, simple):
    low, high = (random_strategy(rules, rng, quantum) for _ in range(2))
    index = -99 if simple else rng.choice([-99, -1, 2])
    return Seat(
        name="",
        bankroll=Fraction(rng.choice([rng.randint(0, 30_000), 10**7]), 100),
        mistakes=0.0,
        verbose=False,
        count=Count(
            tuple(Fraction(rng.randint(-3, 3), 2) for _ in rules.deck),
            deck_estimate=rng.choice(["exact", *DECK_ESTIMATES]),
            rounding=rng.choice(["floor", *layout.ROUNDINGS]),
        ),
        bets={count: Fraction(rng.choice([2 * simple, 2, 2, 3, 9]), 2) for count in COUNTS},
        insures={count: not simple and rng.random() < 0.5 for count in COUNTS},
        strategies={count: high if count >= index else low for count in COUNTS},
    )


def random_game(rules, rng, seats, quantum=False):
    """Returns a game, and the bits that each move is sure to give."""
    size = sum(rules.shoe)
    simple = seats == 1 and rng.random() < 0.8
    seated = [random_seat(rules, rng, quantum, simple) for _ in range(min(seats, size // 2 - 1))]
    cut = rng.choice([1, size * 3 // 4, size * 3 // 4, size])
    game = CasinoGame(rules, tuple(seated), Fraction(5, 2), cut)
    if not quantum:
        return game, None
    outcomes = rng.sample(range(4), 4)
    bits = {move: f"{outcome:02b}" for move, outcome in zip(MOVES, outcomes, strict=True)}
    return dataclasses.replace(game, bits=np.eye(4)[outcomes]), bits


def hold_against_plain_table(game, bits, seed, rounds):
    """Plays round by round with a log, and then all at once without, as a long run does."""
    verbose = tuple(dataclasses.replace(seat, verbose=True) for seat in game.seats)
    seating = Seating(dataclasses.replace(game, seats=verbose))
    block, plain = Block(seating, (seed, 0, 0), seating.funds), PlainTable(game, bits)
    size, tick, nets, voids = seating.size, seating.money.tick, [], 0
    for played in range(1, rounds + 1):
        start = block.position
        if not block.play(played):
            assert max(plain.money) < game.table_min
            break
        events = block.events
        assert (events[0][0] == layout.SHUFFLED) == (played == 1 or start >= game.cut)
        if events[0][0] == layout.SHUFFLED:
            start = 0
            plain.shuffle()
        cards = block.cards.tolist()
        assert np.bincount(cards[:size], minlength=11)[1:][: len(game.rules.deck)].tolist() == list(
            game.rules.shoe
        )
        dealt = plain.play_round(cards[start:size], cards[size : size + start])
        voids += dealt is None
        if dealt is not None:
            assert dealt == [first for event, _, first, _ in events if event == layout.DEALT]
            assert block.position == start + len(dealt)
        nets.append(block.seats["net"].tolist())
        assert [
            s.bankroll + n * tick for s, n in zip(game.seats, nets[-1], strict=True)
        ] == plain.money
        assert min(plain.money) >= 0
    assert block.voids == voids

    quiet = Block(Seating(game), (seed, 0, 0), seating.funds, [*range(1, len(nets) + 1, 37)])
    quiet.play(rounds)
    assert quiet.close().trace.tolist() == nets[::37]
    for field in ("net", "lowest", "lowest_round", "tallies", "squares", "shoe_sums"):
        assert np.array_equal(quiet.seats[field], block.close().seats[field]), field


@pytest.mark.parametrize("seats, quantum", [(1, False), (1, False), (3, True), (16, False)])
@pytest.mark.parametrize("rules", RULES)
def test_common_rules(rules, seats, quantum, request):
    rng = random.Random(request.node.name)
    hold_against_plain_table(*random_game(rules, rng, seats, quantum), 1, 900 // (seats + 2))


@pytest.mark.parametrize("seed", range(40))
def test_random_rules(seed):
    rng = random.Random(seed)
    game, bits = random_game(random_rules(rng), rng, rng.choice([1, 1, 2, 5]), seed % 3 == 0)
    hold_against_plain_table(game, bits, seed, 150)


@pytest.mark.parametrize("cut", [1, 6])
def test_every_order_of_the_cards_is_equally_likely(cut):
    rules = load_rules("snackjack", deck="1,1,1,1,1,1")
    seat = dataclasses.replace(random_seat(rules, random.Random(0), False, True), bankroll=10**9)
    seating = Seating(CasinoGame(rules, (seat,), Fraction(1), cut))
    block, orders = Block(seating, (0, 0, 0), seating.funds), []
    while len(orders) < 14_400:
        assert block.rounds <= 6 * len(orders), "Six cards have lasted more than six rounds."
        shuffles = block.position == 0 or block.position >= cut
        block.play(block.rounds + 1)
        if shuffles:
            orders.append(block.cards[:6].tobytes())
    counts = np.unique(orders, return_counts=True)[1]
    assert len(counts) == 720
    assert chisquare(counts).pvalue > 1e-6
