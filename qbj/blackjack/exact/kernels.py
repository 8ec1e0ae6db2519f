"""The solver's inner loops, compiled by numba."""

import numpy as np

from qbj.support.kernels import kernel

_LANES = 128
"""How many hands meet the dealer at once: enough to vectorise, few enough to stay cached."""


@kernel
def draw_chances(shoe: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Returns the chance of drawing each row of `counts` from `shoe` in one given order."""
    chances = np.ones(len(counts))
    size = shoe.sum()
    for row in range(len(counts)):
        left = size
        for rank in range(len(shoe)):
            for copy in range(counts[row, rank]):
                chances[row] *= max(shoe[rank] - copy, 0) / max(left, 1)
                left -= 1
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
        returns: What a stake of 1 returns, by the player's score and the dealer's.
        unfinished: The dealer's unfinished hands, from the up card alone. A row holds the row of
            the hand before, the rank added, its copies drawn before, and the number of cards drawn.
        endings: Her finished hands, likewise, with her score in the last column.
        orders: In how many orders she can draw each finished hand.
    """
    means = np.zeros(len(counts))
    size = shoe.sum()
    left = np.zeros((len(shoe), _LANES))
    per_card = np.zeros((unfinished[-1, 3] + 1, _LANES))
    # The chance of one order of an unfinished hand, divided by the number of cards then left.
    paths = np.zeros((len(unfinished), _LANES))
    finals = np.zeros((returns.shape[1], _LANES))
    for start in range(0, len(counts), _LANES):
        lanes = min(_LANES, len(counts) - start)
        for lane in range(lanes):
            cards = size
            for rank in range(len(shoe)):
                left[rank, lane] = shoe[rank] - counts[start + lane, rank]
                cards -= counts[start + lane, rank]
            for drawn in range(len(per_card)):
                per_card[drawn, lane] = 1 / max(cards - drawn, 1)
            paths[0, lane] = per_card[0, lane]
        for hand in range(1, len(unfinished)):
            before = paths[unfinished[hand, 0]]
            ranks_left = left[unfinished[hand, 1]]
            copies = float(unfinished[hand, 2])
            share = per_card[unfinished[hand, 3]]
            path = paths[hand]
            for lane in range(lanes):
                path[lane] = before[lane] * (ranks_left[lane] - copies) * share[lane]
        finals.fill(0.0)
        for end in range(len(endings)):
            before = paths[endings[end, 0]]
            ranks_left = left[endings[end, 1]]
            copies = float(endings[end, 2])
            ways = orders[end]
            final = finals[endings[end, 3]]
            for lane in range(lanes):
                final[lane] += before[lane] * (ranks_left[lane] - copies) * ways
        for score in range(len(finals)):
            for lane in range(lanes):
                means[start + lane] += returns[scores[start + lane], score] * finals[score, lane]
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
