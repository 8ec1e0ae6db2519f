"""Compiled play of one seat: insurance, then each decision on each of its hands.

Nothing here adds up cards or knows a strategy. Both are looked up:

- A hand is a *state*, a row of `hands` (see `layout.HAND`). The row holds the hand's score, its
  legal actions as one bit each, and the state that each further card leads to.
- A *plan* is a strategy as a stretch of `plans`. For each state and up card it holds the choices,
  best first, packed into one integer. A seat with index plays has a plan for each true count.

`position` is the place of the next card in `cards`, and `hole` that of the dealer's hole card.
Indices are cast to `uint64`, which spares numba its test for negative ones.
"""

import numpy as np
from numpy import uint64

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.booking import note
from qbj.blackjack.casino.layout import (
    CHOICE_BITS,
    DOUBLE,
    HIT,
    NATURAL,
    SPLIT,
    STAND,
    SURRENDER,
    UP_CARDS,
)
from qbj.blackjack.casino.shoe import Record, chance, count_in_play, inlined

_BEST_CHOICE = (1 << CHOICE_BITS) - 1
"""The mask of the first of a plan's packed choices."""

_STAND_ONLY = 1 << STAND
_NEEDS_ANOTHER_BET = 1 << DOUBLE | 1 << SPLIT


@inlined
def offer_insurance(
    table: Record, seat: Record, number: int, running: np.ndarray, log: np.ndarray, hole: int
) -> None:
    """Sets `seat.insured`, if the seat can pay for half a bet beside its whole one."""
    half_bet = seat.bet * table.chip // 2
    if 3 * half_bet <= seat.funds + seat.net:
        takes = seat.insures[count_in_play(table, seat, running, hole + 1, hole)] > 0
        if _errs(table, seat):
            takes = chance(table) < 0.5
        if seat.asks:
            takes = _answer(table, log, layout.ASKED_INSURANCE, number, 0, 0) > 0
        seat.insured = half_bet * takes
        note(table, log, layout.INSURED, number, seat.insured, 0)


@inlined
def offer_early_surrender(
    table: Record,
    seat: Record,
    number: int,
    hands: np.ndarray,
    plans: np.ndarray,
    running: np.ndarray,
    log: np.ndarray,
    state: uint64,
    up: int,
    hole: int,
) -> None:
    """Sets `seat.gave_up` if a surrender is its first choice, before the peek and any draw."""
    bet_ticks = seat.bet * table.chip
    affords_a_bet = seat.funds + seat.net - seat.insured >= 2 * bet_ticks
    legal = _legal_now(table, hands[state], 1, affords_a_bet) | 1 << SURRENDER
    plan = seat.plans[count_in_play(table, seat, running, hole + 1, hole)] + up
    action = _first_legal(_choices(plans, plan, state), legal)
    if hands[state].score != NATURAL and _errs(table, seat):
        action = _random_action(table, legal)
    seat.gave_up = action == SURRENDER
    if seat.asks and hands[state].score != NATURAL:
        later = _legal_now(table, hands[state], 1, affords_a_bet)
        seat.gave_up = _answer(table, log, layout.ASKED_SURRENDER, number, later, 0) > 0
    if seat.gave_up:
        note(table, log, layout.CHOSE, number, SURRENDER, 0)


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
    """Plays a seat from its two cards, and leaves each hand's score and stake in `seat`.

    Args:
        table: The `layout.TABLE`.
        seat: The `layout.SEAT`.
        number: The seat's number, for the log.
        hands: As in `kernel.play_rounds`; so are `plans`, `cards`, `running` and `log`.
        first_card: The seat's first card, with which each hand starts after a split.
        state: The state of its two cards.
        up: The dealer's up card.
        position: The place of the next card.
        hole: The place of the hole card.

    Returns:
        The place of the next card after this seat, and whether the seat needs the dealer to draw.
    """
    plan = seat.plans[0] + up
    seat.stopped = False

    # Most hands only hit and stand, and need none of the checks below.
    if seat.plain and _choices(plans, plan, state) <= HIT:
        while _choices(plans, plan, state) != STAND:
            state = hands[state].after[cards[uint64(position)]]
            position += 1
        keep_single_hand(seat, hands[state].score)
        return position, _awaits_dealer(hands[state].score)

    bet_ticks = seat.bet * table.chip
    spare_ticks = seat.funds + seat.net - bet_ticks - seat.insured
    split_card = uint64(layout.SPLIT_CARD + first_card)  # The state of that card alone.
    held = 1  # Each split adds a hand.
    hand = 0  # The one in play.
    is_opening = True
    needs_dealer = False
    while True:  # One decision at a time.
        legal = _legal_now(table, hands[state], held, spare_ticks >= bet_ticks)
        if seat.deviates:
            plan = seat.plans[count_in_play(table, seat, running, position, hole)] + up
        action = _first_legal(_choices(plans, plan, state), legal)
        has_a_choice = legal != _STAND_ONLY and hands[state].score != NATURAL
        if has_a_choice and _errs(table, seat):
            action = _random_action(table, legal)
        has_moves = is_opening and table.measures and hands[state].score != NATURAL
        if seat.asks and (has_a_choice or has_moves):
            action = _answer(table, log, layout.ASKED_ACTION, number, legal, hand)
        if has_a_choice or is_opening:
            note(table, log, layout.CHOSE, number, action, hand)

        if is_opening and _is_move(action) and table.measures:
            action = _play_quantum_move(table, seat, number, log, action)
            if seat.stopped:
                state = hands[state].stopped
        is_opening = False

        if action in (DOUBLE, SPLIT):
            spare_ticks -= bet_ticks
        if action == SPLIT:
            held += 1
            state = split_card
        if action in (HIT, DOUBLE, SPLIT):
            note(table, log, layout.DEALT, number, cards[uint64(position)], hand)
            state = hands[state].after[cards[uint64(position)]]
            position += 1
            if action != DOUBLE:
                continue

        # The hand has stood, doubled or surrendered. One that has bust can only stand.
        score = layout.SURRENDERED if action == SURRENDER else hands[state].score
        seat.scores[uint64(hand)] = score
        seat.stakes[uint64(hand)] = 2 * seat.bet if action == DOUBLE else seat.bet
        needs_dealer |= _awaits_dealer(score)
        hand += 1
        if hand == held:
            seat.hands = held
            return position, needs_dealer and not seat.stopped

        # The next split hand gets its second card.
        note(table, log, layout.DEALT, number, cards[uint64(position)], hand)
        state = hands[split_card].after[cards[uint64(position)]]
        position += 1


@inlined
def keep_single_hand(seat: Record, score: int) -> None:
    """Ends a seat's round with one hand, at its first bet."""
    seat.hands = 1
    seat.stakes[0] = seat.bet
    seat.scores[0] = score


@inlined
def _awaits_dealer(score: int) -> bool:
    """Whether the dealer's total matters: it does not to a bust, Charlie, natural or surrender."""
    return (score > layout.BUST) & (score < layout.CHARLIE)


@inlined
def _choices(plans: np.ndarray, plan: uint64, state: uint64) -> np.int64:
    """Returns a state's packed choices. `plan` is where the plan starts, plus the up card."""
    return np.int64(plans[plan + uint64(state * UP_CARDS)])


@inlined
def _legal_now(table: Record, hand: Record, held: int, affords_a_bet: bool) -> np.int64:
    """Narrows what the rules allow a hand to what the seat has the money and the room for."""
    legal = np.int64(hand.legal)
    if not affords_a_bet:
        legal &= ~_NEEDS_ANOTHER_BET
    if held == table.split_hands:
        legal &= ~(1 << SPLIT)
    return legal


@inlined
def _is_move(action: int) -> bool:
    """Whether an action is I (stand), X (hit), Y or Z. Where a plan has one, it can be played."""
    return action < DOUBLE


@inlined
def _is_legal(action: int, legal: int) -> bool:
    return legal >> action & 1 == 1


@inlined
def _first_legal(choices: int, legal: int) -> int:
    """Unpacks choices until one can be played. When they run out, the 0 left means to stand."""
    action = choices & _BEST_CHOICE
    while not _is_move(action) and not _is_legal(action, legal):
        choices >>= CHOICE_BITS
        action = choices & _BEST_CHOICE
    return action


@inlined
def _answer(
    table: Record, log: np.ndarray, question: int, number: int, legal: int, hand: int
) -> np.int64:
    """Logs a question to a person, and returns his answer. See `person.session`."""
    note(table, log, question, number, legal, hand)
    table.answered += 1
    return np.int64(table.answers[table.answered - 1])


@inlined
def _errs(table: Record, seat: Record) -> bool:
    """Whether this decision is a random one. A flawless seat uses up no random number."""
    return seat.mistakes != 0 and chance(table) < seat.mistakes


@inlined
def _random_action(table: Record, legal: int) -> int:
    """Picks one of the legal actions, each as likely as the others."""
    options = 0
    for action in range(SURRENDER + 1):
        options += _is_legal(action, legal)
    for _ in range(int(chance(table) * options)):
        legal &= legal - 1  # Drops the lowest of them.
    action = 0
    while not _is_legal(action, legal):
        action += 1
    return action


@inlined
def _play_quantum_move(table: Record, seat: Record, number: int, log: np.ndarray, move: int) -> int:
    """Draws the two strategy bits that follow a move.

    Returns the player's bit, which is `STAND` or `HIT`. A dealer's bit of 0 sets `seat.stopped`.
    """
    uniform = chance(table)
    bits = 0
    for outcome in range(3):  # The table holds the cumulative chances of 00, 01 and 10.
        bits += uniform >= table.bits[uint64(move), outcome]
    note(table, log, layout.MEASURED, number, move, bits)
    seat.stopped = bits & 1 == 0
    return bits >> 1
