"""The compiled table: bets, the deal, the dealer and the payouts.

A round is played without asking whether the next card is shuffled yet. If it turns out to have
read past the shuffled cards, more are readied and it is played again, from the same random state.
Nothing is booked before a round has stayed within them.
"""

import numpy as np
from numpy import uint64

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.booking import book, close_shoe, mark, note
from qbj.blackjack.casino.decisions import (
    keep_single_hand,
    offer_early_surrender,
    offer_insurance,
    play_seat,
)
from qbj.blackjack.casino.layout import DEALER, HIT, NATURAL
from qbj.blackjack.casino.shoe import Record, compiled, count_at_bet, inlined, more_cards, new_shoe

# The dealer looks up this many cards whether or not she has finished. A finished hand stays as it
# is, and look-ups that are always made cost less than a branch that cannot be predicted.
_DEALER_LOOKUPS = 3


@compiled
def play_rounds(
    tables: np.ndarray,
    seats: np.ndarray,
    hands: np.ndarray,
    plans: np.ndarray,
    automaton: np.ndarray,
    cards: np.ndarray,
    tags: np.ndarray,
    running: np.ndarray,
    marks: np.ndarray,
    trace: np.ndarray,
    log: np.ndarray,
    last: int,
) -> None:
    """Plays on until `last` rounds are done, or every seat is ruined.

    Args:
        tables: One `layout.TABLE`.
        seats: A `layout.SEAT` for each seat.
        hands: A `layout.HAND` for each state.
        plans: Every seat's packed choices, by plan, state and up card.
        automaton: The `heads_up.round_automaton` of a lone seat, or nothing.
        cards: The shoe, with room for its discards and one more round behind it.
        tags: Each counting system's tag for each card.
        running: Room for a running count at each card, for each system.
        marks: The rounds after which the trace takes a point, then one that never comes.
        trace: Takes each seat's net at each mark.
        log: Takes the events of the last round, if the table logs.
        last: The number of rounds to stop at.
    """
    table = tables[0]
    while table.round < last:
        table.events = 0
        if table.position >= table.end:
            close_shoe(seats)
            new_shoe(table, cards, tags, running)
            note(table, log, layout.SHUFFLED, DEALER, 0, 0)
        if len(automaton) and seats[0].funds + seats[0].net >= seats[0].most:
            _play_heads_up(table, seats, automaton, cards, running, marks, trace, last)
            if table.position >= table.end or table.round == last:
                continue
        note(table, log, layout.OPENED, DEALER, table.round, table.size - table.position)
        playing = _take_bets(table, seats, running, log)
        if playing < 0:
            return

        random_state = table.random_state
        events = table.events
        while True:
            end, first_two, final = _deal(table, seats, hands, plans, cards, running, log, playing)
            if end <= table.ready or not more_cards(table, cards, tags, running):
                break
            table.random_state = random_state
            table.events = events

        table.round += 1
        void = end > table.ready
        if void:
            table.voids += 1
            note(table, log, layout.VOIDED, DEALER, 0, 0)
        for number in range(len(seats)):
            if seats[number].bet:
                won = 0 if void else _pay(table, seats[number], number, log, first_two, final)
                book(table, seats[number], seats[number].count, seats[number].bet, won)
                note(table, log, layout.SETTLED, number, won, seats[number].net)
        table.position = end
        mark(table, seats, marks, trace)


@inlined
def _play_heads_up(
    table: Record,
    seats: np.ndarray,
    automaton: np.ndarray,
    cards: np.ndarray,
    running: np.ndarray,
    marks: np.ndarray,
    trace: np.ndarray,
    last: int,
) -> None:
    """Plays a lone seat's rounds up to the first that is unusual, or that needs a shuffle."""
    seat = seats[0]
    start = table.position
    state = uint64(0)
    rounds = 0
    for read in range(min(table.ready - start, layout.STRETCH)):
        state = uint64(automaton[state + uint64(cards[uint64(start + read)])])
        if state == layout.UNUSUAL:
            break
        table.endings[uint64(rounds)] = ((read + 1) << 16) + np.int64(state)
        rounds += int(state < layout.UNUSUAL)
    # The counts get a loop of their own, where their slow divisions overlap.
    position = start
    rounds = min(rounds, last - table.round)
    for number in range(rounds):
        table.counts[number] = count_at_bet(table, seat, running, position)
        position = start + (table.endings[number] >> 16)
    for number in range(rounds):
        if table.position >= table.end or seat.funds + seat.net < seat.most:
            return
        ending = table.endings[number]
        count = table.counts[number]
        bet = seat.bets[count]
        won = bet * table.wins[uint64(ending & 0xFFFF)]
        table.round += 1
        table.position = start + (ending >> 16)
        book(table, seat, count, bet, won)
        mark(table, seats, marks, trace)


@inlined
def _take_bets(table: Record, seats: np.ndarray, running: np.ndarray, log: np.ndarray) -> int:
    """Returns how many seats bet, or −1 if none ever will again."""
    playing = 0
    solvent = False
    for number in range(len(seats)):
        seat = seats[number]
        seat.count = count_at_bet(table, seat, running, table.position)
        bet = seat.bets[seat.count]
        money = seat.funds + seat.net
        if bet * table.chip > money:
            bet = money // (table.minimum * table.chip) * table.minimum
        seat.bet = bet
        playing += bet > 0
        if money >= table.minimum * table.chip:
            solvent = True
            note(table, log, layout.BET, number, bet, np.int64(seat.count))
    return playing if solvent else -1


@inlined
def _deal(
    table: Record,
    seats: np.ndarray,
    hands: np.ndarray,
    plans: np.ndarray,
    cards: np.ndarray,
    running: np.ndarray,
    log: np.ndarray,
    playing: int,
) -> tuple[int, int, int]:
    """Plays a round. Returns its end, and the dealer's score on two cards and at the end."""
    start = table.position
    hole = start + 2 * playing + 1
    position = hole + 1
    up = cards[uint64(start + playing)]
    dealer = hands[uint64(layout.UP_CARD + up)].after[cards[uint64(hole)]]
    first_two = hands[dealer].score
    peeked = table.peek and first_two == NATURAL
    if table.logs:
        table.answered = 0
        _note_deal(table, seats, cards, log, start)
    offered = table.insurance and up == 1

    place = start
    draws = playing == 0  # With nobody in, she plays alone, so the count moves.
    for number in range(len(seats)):
        seat = seats[number]
        seat.insured = 0
        if offered and seat.bet:
            offer_insurance(table, seat, number, running, log, hole)
    is_early = table.early_ups >> up & 1 == 1
    if is_early:
        for number in range(len(seats)):
            seat = seats[number]
            if seat.bet:
                state = _two_cards(hands, cards, place, playing)
                place += 1
                offer_early_surrender(
                    table, seat, number, hands, plans, running, log, state, up, hole
                )
        place = start
    for number in range(len(seats)):
        seat = seats[number]
        if seat.bet:
            card, state = cards[uint64(place)], _two_cards(hands, cards, place, playing)
            place += 1
            gave_up = is_early and seat.gave_up
            if peeked or gave_up:
                keep_single_hand(seat, layout.SURRENDERED_EARLY if gave_up else hands[state].score)
                seat.stopped = False
            else:
                position, needs_dealer = play_seat(
                    table, seat, number, hands, plans, cards, running, log,
                    card, state, up, position, hole,
                )  # fmt: skip
                draws |= needs_dealer

    note(table, log, layout.REVEALED, DEALER, cards[uint64(hole)], 0)
    drawn = 0
    for ahead in range(_DEALER_LOOKUPS):
        drawn += hands[dealer].legal >> HIT
        dealer = hands[dealer].after[cards[uint64(position + ahead)]]
    while hands[dealer].legal >> HIT:
        dealer = hands[dealer].after[cards[uint64(position + drawn)]]
        drawn += 1
    drawn *= draws
    if table.logs:
        for place in range(position, position + drawn):
            note(table, log, layout.DEALT, DEALER, cards[place], 0)
    # Unless she drew, every hand is settled whatever her total: only a natural matters.
    return position + drawn, first_two, hands[dealer].score


@inlined
def _two_cards(hands: np.ndarray, cards: np.ndarray, place: int, playing: int) -> uint64:
    """Returns the state of the seat whose first card is at `place`."""
    first = hands[uint64(layout.FIRST_CARD + cards[uint64(place)])]
    return first.after[cards[uint64(place + playing + 1)]]


@inlined
def _note_deal(
    table: Record, seats: np.ndarray, cards: np.ndarray, log: np.ndarray, place: int
) -> None:
    for _ in range(2):
        for number in range(len(seats)):
            if seats[number].bet:
                note(table, log, layout.DEALT, number, cards[place], 0)
                place += 1
        note(table, log, layout.DEALT, DEALER, cards[place], 0)
        place += 1


@inlined
def _pay(
    table: Record, seat: Record, number: int, log: np.ndarray, first_two: int, final: int
) -> int:
    """Returns the ticks that a seat wins on its hands and its insurance."""
    dealer = uint64(first_two if seat.stopped else final)
    if table.original_bets_only and first_two == NATURAL:
        for hand in range(seat.hands):
            seat.stakes[hand] = seat.bet if hand == 0 else 0
    won = 0
    for hand in range(seat.hands):
        payout = seat.stakes[hand] * table.payoffs[seat.scores[hand], dealer]
        note(table, log, layout.PAID, number, payout, np.int64(hand))
        won += payout
    if seat.insured:
        payout = 2 * seat.insured if first_two == NATURAL else -seat.insured
        note(table, log, layout.PAID, number, payout, -1)
        won += payout
    return won
