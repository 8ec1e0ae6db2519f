"""The solver's inner loops, compiled by numba.

They call nothing of NumPy's but `zeros` and `empty`. Numba would import SciPy to load a kernel that
called `sum`, and that takes longer than solving six decks.
"""

import numpy as np

from qbj.blackjack.exact.rules import MAX_SPLIT_HANDS, MAX_TARGET
from qbj.support.kernels import kernel

_MOST_CARDS = MAX_TARGET + 2 * MAX_SPLIT_HANDS
"""A hand of aces, and the matching cards that its split has taken."""

_LANES = 64
"""How many hands meet the dealer at once: enough to vectorise, few enough to stay cached."""

NOT_DEALT, STAND, HIT, DOUBLE = range(4)

ENDINGS_AT_ONCE = 4
"""How many of the dealer's finished hands `mean_returns` adds up in one pass."""


@kernel
def draw_chances(shoe: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Returns the chance of drawing each row of `counts` from `shoe` in one given order."""
    size = 0
    for held in shoe:
        size += held
    # The ways to draw so many cards of each rank, and of any: scaled, so as not to overflow.
    ways = np.zeros((len(shoe) + 1, _MOST_CARDS + 1))
    for rank in range(len(ways)):
        ways[rank, 0] = 1.0
        for copy in range(_MOST_CARDS):
            left = max(shoe[rank] - copy, 0) if rank < len(shoe) else max(size - copy, 1)
            ways[rank, copy + 1] = ways[rank, copy] * left / size
    chances = np.zeros(len(counts))
    for row in range(len(counts)):
        product, cards = 1.0, 0
        for rank in range(len(shoe)):
            product *= ways[rank, np.uint8(counts[row, rank])]
            cards += counts[row, rank]
        chances[row] = product / ways[-1, cards]
    return chances


@kernel(fastmath={"contract"}, error_model="numpy")
def mean_returns(
    shoe: np.ndarray,
    counts: np.ndarray,
    scores: np.ndarray,
    returns: np.ndarray,
    unfinished: np.ndarray,
    endings: np.ndarray,
    orders: np.ndarray,
) -> np.ndarray:
    """Plays out the dealer's hand against many hands of the player's.

    Args:
        shoe: The cards of each rank, less the up card.
        counts: For each of the player's hands, the further cards that have left the shoe.
        scores: Each hand's row in `returns`.
        returns: What a stake of 1 returns, by the player's score and the dealer's. Her score is
            a bust, 0, unless `endings` lists her hand.
        unfinished: The dealer's unfinished hands, from the up card alone. A row holds the row of
            the hand before, the rank added, its copies drawn before, and the number of cards drawn.
        endings: The hands that she stands on, in groups that share a last card. A row holds its
            rank, its copies drawn before, her score, and `ENDINGS_AT_ONCE` rows of `unfinished`.
            Rows are in order of score.
        orders: In how many orders she can draw each of those hands.
    """
    means = np.zeros(len(counts))
    left = np.zeros((len(shoe), _LANES))
    cards = np.zeros(_LANES)
    per_card = np.zeros((unfinished[-1, 3] + 1, _LANES))
    # The chance of one order of an unfinished hand, divided by the number of cards then left.
    paths = np.zeros((len(unfinished), _LANES))
    finals = np.zeros((returns.shape[1], _LANES))
    lowest = int(endings[0, 2]) if len(endings) else len(finals)
    for start in range(0, len(counts), _LANES):
        lanes = min(_LANES, len(counts) - start)
        for lane in range(_LANES):
            cards[lane] = 0.0
        for rank in range(len(shoe)):
            for lane in range(lanes):
                left[rank, lane] = shoe[rank] - counts[np.uintp(start + lane), rank]
            for lane in range(_LANES):
                cards[lane] += left[rank, lane]
        for drawn in range(len(per_card)):
            for lane in range(_LANES):
                per_card[drawn, lane] = 1 / max(cards[lane] - drawn, 1.0)
        for lane in range(_LANES):
            paths[0, lane] = per_card[0, lane]
        for hand in range(1, len(unfinished)):
            before, rank = unfinished[hand, 0], unfinished[hand, 1]
            copies, drawn = float(unfinished[hand, 2]), unfinished[hand, 3]
            for lane in range(_LANES):
                chance = (left[rank, lane] - copies) * per_card[drawn, lane]
                paths[hand, lane] = paths[before, lane] * chance
        for score in range(lowest, len(finals)):
            for lane in range(_LANES):
                finals[score, lane] = 0.0
        for end in range(len(endings)):
            rank, copies, score = endings[end, 0], float(endings[end, 1]), endings[end, 2]
            a, b, c, d = endings[end, 3], endings[end, 4], endings[end, 5], endings[end, 6]
            to_a, to_b, to_c, to_d = orders[end, 0], orders[end, 1], orders[end, 2], orders[end, 3]
            for lane in range(_LANES):
                reached = paths[a, lane] * to_a + paths[b, lane] * to_b
                reached += paths[c, lane] * to_c + paths[d, lane] * to_d
                finals[score, lane] += reached * (left[rank, lane] - copies)
        for lane in range(lanes):
            ours = scores[start + lane]
            mean = bust = returns[ours, 0]
            for score in range(lowest, len(finals)):
                mean += (returns[ours, score] - bust) * finals[score, lane]
            means[start + lane] = mean
    return means


@kernel
def hit_returns(children: np.ndarray, stand: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Returns each hand's return for a hit, given that for standing; both are (rows, hands).

    A later hand hits again where that gains more than its margin.
    """
    hit = np.zeros(stand.shape)
    played = np.zeros(len(children))
    for row in range(len(stand)):
        for hand in range(len(children) - 1, -1, -1):
            drawn = 0.0
            for rank in range(children.shape[1]):
                if children[hand, rank] >= 0:
                    drawn += played[children[hand, rank]]
            hit[row, hand] = drawn
            again = drawn - stand[row, hand] > margins[row, hand]
            played[hand] = drawn if again else stand[row, hand]
    return hit


@kernel
def arrivals(children: np.ndarray, departures: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """Counts the orders of cards that lead to each hand; all but `children` are (rows, hands).

    `departures` orders take a card from each hand, and they go on wherever `hits` holds.
    """
    arrived = np.zeros(departures.shape)
    for row in range(len(departures)):
        for hand in range(len(children)):
            leaving = departures[row, hand] + arrived[row, hand] * hits[row, hand]
            if leaving:
                for rank in range(children.shape[1]):
                    if children[hand, rank] >= 0:
                        arrived[row, children[hand, rank]] += leaving
    return arrived


@kernel
def split_stakes(
    children: np.ndarray, pair: int, card: int, actions: np.ndarray, hits: np.ndarray
) -> np.ndarray:
    """Lists the hands that a split hand starts or ends with, in order of up card.

    Args:
        children: Those of the player's hands.
        pair: The hand that is the split card twice.
        card: The hand that is the split card alone.
        actions: For each up card and second card, `STAND`, `HIT`, `DOUBLE` or `NOT_DEALT`.
        hits: Where a hand of three or more cards takes another, shape (up cards, hands).

    Returns:
        Rows of the up card's index, the hand, the bet on it as two cards, and the stake that rides
        on it at the end. Bets and stakes are summed over the orders of the cards, and each takes
        two columns: for a second card that does not match, and for one that does.
    """
    rows = np.empty((len(actions) * len(children), 6))
    count = 0
    # By whether the second card matches. An order that has been passed on is set to zero.
    bets, stakes = np.zeros((len(children), 2)), np.zeros((len(children), 2))
    drawing = np.zeros((len(children), 2))
    for up in range(len(actions)):
        for second in range(children.shape[1]):
            hand, action = children[card, second], actions[up, second]
            matches = int(hand == pair)
            if action == STAND:
                bets[hand, matches] = stakes[hand, matches] = 1
            elif action != NOT_DEALT:
                bets[hand, matches] = 2 if action == DOUBLE else 1
                for child in children[hand]:
                    if child >= 0 and action == DOUBLE:
                        stakes[child, matches] += 2
                    elif child >= 0:
                        drawing[child, matches] += 1
        for hand in range(len(children)):
            for matches in range(2):
                orders = drawing[hand, matches]
                if orders and hits[up, hand]:
                    for rank in range(children.shape[1]):
                        if children[hand, rank] >= 0:
                            drawing[children[hand, rank], matches] += orders
                elif orders:
                    stakes[hand, matches] += orders
                drawing[hand, matches] = 0
            if bets[hand, 0] or bets[hand, 1] or stakes[hand, 0] or stakes[hand, 1]:
                rows[count, 0], rows[count, 1] = up, hand
                for matches in range(2):
                    rows[count, 2 + matches], bets[hand, matches] = bets[hand, matches], 0
                    rows[count, 4 + matches], stakes[hand, matches] = stakes[hand, matches], 0
                count += 1
    return rows[:count]
