"""The records and codes that Python and the compiled kernel share.

Money is counted in whole *ticks* and bets in whole *chips*; see `money.Denominations`.
"""

import numpy as np

from qbj.blackjack.exact import cards
from qbj.blackjack.exact.rules import MAX_RANKS, MAX_SPLIT_HANDS, MAX_TARGET

MAX_SEATS = 16

MAX_COUNT = 30
"""True counts beyond ±30 are treated as ±30."""

COUNTS = range(-MAX_COUNT, MAX_COUNT + 1)

ROUNDINGS = ("floor", "truncate", "round")
FLOOR, TRUNCATE, ROUND = range(3)

# The four moves come first, so that the lowest bit of a move says whether it hits classically.
STAND, HIT, MOVE_Z, MOVE_Y, DOUBLE, SPLIT, SURRENDER = range(7)
MOVES = ("I", "X", "Z", "Y")
ACTIONS = {"stand": STAND, "hit": HIT, "double": DOUBLE, "split": SPLIT, "surrender": SURRENDER}
CHOICE_BITS = 4
"""A plan holds a cell's choices in one integer, the best in its lowest four bits."""

UP_CARDS = 16
"""The length of a plan's row, rounded up to a power of two."""

# A score is `cards.score`, or one of two more for a hand that is given up.
BUST, CHARLIE, NATURAL = cards.BUST, cards.CHARLIE, cards.NATURAL
SURRENDERED, SURRENDERED_EARLY = NATURAL + 1, NATURAL + 2

# Adding one of these to a card gives the state of a hand that holds that card alone.
FIRST_CARD, SPLIT_CARD, UP_CARD = -1, MAX_RANKS - 1, 2 * MAX_RANKS - 1

MAX_ROUND_CARDS = (MAX_SEATS * MAX_SPLIT_HANDS + 1) * (MAX_TARGET + 2)

# The states of `heads_up.round_automaton` are multiples of ROW. A round ends in one of the first
# eight, which are enough for every payoff of an unsplit hand.
ROW = MAX_RANKS
UNUSUAL = 8 * ROW

STRETCH = 512
"""The most cards that are shuffled, or read by the automaton, in one go."""

# What the kernel logs, as rows of (event, seat, first value, second value).
SHUFFLED, OPENED, BET, DEALT, INSURED, CHOSE, MEASURED, REVEALED, PAID, SETTLED, VOIDED = range(11)
# A question to a person has the legal actions, one bit each, and the number of his hand.
QUESTIONS = ASKED_INSURANCE, ASKED_SURRENDER, ASKED_ACTION = range(VOIDED + 1, VOIDED + 4)
DEALER = -1
MAX_EVENTS = 4 * MAX_ROUND_CARDS

HAND = np.dtype(
    [
        ("after", "u2", 14),  # the state after each card
        ("stopped", "u2"),  # the same two cards, once the dealer's bit is 0
        ("score", "u1"),
        ("legal", "u1"),  # a bit for each action that the rules allow
    ],
    align=True,
)

TABLE = np.dtype(
    [
        ("size", "i8"),  # cards in the shoe
        ("cut", "i8"),  # a round that would start here, or later, starts a new shoe
        ("reserve", "i8"),  # cards shuffled at a time beyond the cut
        ("stacked", "i8"),  # cards at the front of the first shoe that keep their order
        ("split_hands", "i8"),
        ("chip", "i8"),  # in ticks
        ("minimum", "i8"),  # in chips
        ("early_ups", "u2"),  # a bit for each up card against which surrender is early
        ("peek", "?"),
        ("original_bets_only", "?"),
        ("insurance", "?"),
        ("measures", "?"),  # whether the first move goes through the two qubits
        ("logs", "?"),
        ("round", "i8"),
        ("position", "i8"),  # the next card
        ("ready", "i8"),  # cards before this one are shuffled and counted
        ("end", "i8"),  # this shoe's cut
        ("mark", "i8"),  # the next point of the trace
        ("events", "i8"),
        ("voids", "i8"),
        ("shuffle_state", "u8"),  # of the generator that shuffles
        ("random_state", "u8"),  # of the generator of mistakes and measurements
        ("bits", "f8", (len(MOVES), 3)),  # each move's cumulative chances of 00, 01 and 10
        ("wins", "i4", UNUSUAL),  # ticks for a chip, by the state that ends a heads-up round
        ("endings", "u4", STRETCH + 1),  # such states, each plus 2¹⁶ times the cards read by then
        ("counts", "u1", STRETCH),  # the true count at the start of each of those rounds
        ("picks", "u4", STRETCH),  # how far ahead each card to be shuffled comes from
        ("payoffs", "i4", (SURRENDERED_EARLY + 1, 64)),  # ticks for a chip, by the two scores
        ("answered", "i8"),
        ("answers", "u1", MAX_ROUND_CARDS),  # what persons have said in this round, then zeros
    ],
    align=True,
)

SEAT = np.dtype(
    [
        # How the seat plays.
        ("system", "i8"),  # where its running counts start
        ("per_deck", "f8"),  # turns a running count for each unseen card into a true count
        ("tag_scale", "f8"),  # what made its tags whole numbers; 0 if it plays the running count
        ("running_scale", "f8"),  # the same if it does, and otherwise 0
        ("origin", "f8"),  # the place in COUNTS of its count after a shuffle
        ("deck_step", "f8"),  # it judges the unseen cards to the nearest multiple; 0 if exactly
        ("mistakes", "f8"),
        ("most", "i8"),  # the ticks that it could stake in one round
        ("rounding", "u1"),  # a place in ROUNDINGS
        ("judges", "?"),  # whether it has a `deck_step`, or does not floor its count
        ("asks", "?"),  # whether a person makes its decisions
        ("deviates", "?"),  # whether its plan depends on the count
        ("plain", "?"),  # whether every decision is a look-up in its one plan
        # The round in play.
        ("count", "u8"),  # the true count at the bet, as an index
        ("bet", "i8"),
        ("stopped", "?"),  # whether its dealer's bit is 0
        ("gave_up", "?"),  # whether it has surrendered early, where that is offered
        ("insured", "i8"),  # ticks
        ("hands", "u8"),
        ("stakes", "i8", MAX_SPLIT_HANDS),
        ("scores", "u1", MAX_SPLIT_HANDS),
        # The block so far.
        ("funds", "i8"),  # ticks at its start
        ("net", "i8"),
        ("lowest", "i8"),
        ("lowest_round", "i8"),
        ("shoe_start", "i8"),  # `net` when this shoe began
        ("shoe_wagered", "i8"),
        ("shoe_sums", "f8", 4),  # over shoes: 1, net², net · wagered, wagered²
        # By true count.
        ("bets", "i8", len(COUNTS)),
        ("plans", "u8", len(COUNTS)),
        ("insures", "u1", len(COUNTS)),
        ("tallies", "i8", (len(COUNTS), 4)),  # rounds, chips wagered, ticks won, and padding
        ("squares", "f8", len(COUNTS)),
    ],
    align=True,
)
