"""Compiled play of one seat's hands."""

import numpy as np
from numpy import uint64

from qbj.casino import layout
from qbj.casino.booking import note
from qbj.casino.layout import CHOICE_BITS, DOUBLE, HIT, NATURAL, SPLIT, STAND, SURRENDER, UP_CARDS
from qbj.casino.shoe import Record, chance, count_in_play, inlined

_CHOICE = (1 << CHOICE_BITS) - 1


@inlined
def offer_insurance(
    table: Record, seat: Record, number: int, running: np.ndarray, log: np.ndarray, hole: int
) -> None:
    cost = seat.bet * table.chip // 2
    if 3 * cost <= seat.funds + seat.net:
        takes = seat.insures[count_in_play(table, seat, running, hole + 1, hole)] > 0
        if seat.mistakes and chance(table) < seat.mistakes:
            takes = chance(table) < 0.5
        seat.insured = cost * takes
        note(table, log, layout.INSURED, number, seat.insured, 0)


@inlined
def play_seat(
    table: Record,
    seat: Record,
    number: int,
    hands: np.ndarray,
    plans: np.ndarray,
    cards: np.ndarray,
    running: np.ndarray,
    log: np.ndarray,
    first_card: int,
    state: uint64,
    up: int,
    position: int,
    hole: int,
) -> tuple[int, bool]:
    """Plays a seat from its two cards. Returns the next card, and whether the dealer must draw."""
    plan = seat.plans[0] + up
    if seat.plain and plans[plan + uint64(state * UP_CARDS)] <= HIT:
        while plans[plan + uint64(state * UP_CARDS)]:
            state = hands[state].after[cards[uint64(position)]]
            position += 1
        score = hands[state].score
        seat.hands, seat.stakes[0], seat.scores[0], seat.stopped = 1, seat.bet, score, False
        return position, (score > layout.BUST) & (score < NATURAL)

    cost = seat.bet * table.chip
    spare = seat.funds + seat.net - cost - seat.insured
    held, done, live, opening = 1, 0, False, True
    seat.stopped = False
    while True:
        legal = np.int64(hands[state].legal)
        if spare < cost:
            legal &= ~(1 << DOUBLE | 1 << SPLIT)
        if held == table.split_hands:
            legal &= ~(1 << SPLIT)
        if seat.deviates:
            plan = seat.plans[count_in_play(table, seat, running, position, hole)] + up
        choices = np.int64(plans[plan + uint64(state * UP_CARDS)])
        while choices & _CHOICE >= DOUBLE and not legal >> (choices & _CHOICE) & 1:
            choices >>= CHOICE_BITS
        action = choices & _CHOICE
        decides = legal != 1 << STAND and hands[state].score != NATURAL
        if seat.mistakes and decides and chance(table) < seat.mistakes:
            action = _any_action(table, legal)
        if decides or opening:
            note(table, log, layout.CHOSE, number, action, done)

        if opening and action < DOUBLE and table.measures:
            bits = _measure(table, action)
            note(table, log, layout.MEASURED, number, action, bits)
            action, seat.stopped = bits >> 1, not bits & 1
            if seat.stopped:
                state = hands[state].stopped
        opening = False

        if action >= DOUBLE and action != SURRENDER:
            spare -= cost
        if action == SPLIT:
            held += 1
            state = uint64(layout.SPLIT_CARD + first_card)
        if action in (HIT, DOUBLE, SPLIT):
            note(table, log, layout.DEALT, number, cards[uint64(position)], done)
            state = hands[state].after[cards[uint64(position)]]
            position += 1
            if action != DOUBLE:
                continue

        score = layout.SURRENDERED if action == SURRENDER else hands[state].score
        seat.scores[uint64(done)] = score
        seat.stakes[uint64(done)] = 2 * seat.bet if action == DOUBLE else seat.bet
        live |= (score > layout.BUST) & (score < NATURAL)
        done += 1
        if done == held:
            seat.hands = done
            return position, live and not seat.stopped
        note(table, log, layout.DEALT, number, cards[uint64(position)], done)
        state = hands[uint64(layout.SPLIT_CARD + first_card)].after[cards[uint64(position)]]
        position += 1


@inlined
def _any_action(table: Record, legal: int) -> int:
    """Picks one of the legal actions, each as likely as the others."""
    options = 0
    for action in range(SURRENDER + 1):
        options += legal >> action & 1
    for _ in range(int(chance(table) * options)):
        legal &= legal - 1
    action = 0
    while not legal >> action & 1:
        action += 1
    return action


@inlined
def _measure(table: Record, move: int) -> int:
    """Draws the two strategy bits, the player's first."""
    luck = chance(table)
    bits = 0
    for outcome in range(3):
        bits += luck >= table.bits[uint64(move), outcome]
    return bits
