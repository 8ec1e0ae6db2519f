"""The inner loops of the shoe's readout, compiled by numba."""

from typing import NamedTuple

import numpy as np

from qbj.support.kernels import inline_helper, kernel

ILLEGAL = -1


class Steps(NamedTuple):
    """The hands of one owner, for the dealer's bit 0 and then 1, numbered through.

    Attributes:
        starts: The first hand, for each value of that bit.
    """

    starts: np.ndarray
    children: np.ndarray
    draws: np.ndarray
    scores: np.ndarray


@kernel
def play_strings(
    values: np.ndarray,
    hole_place: int,
    his: Steps,
    hers: Steps,
    unseen: np.ndarray,
    inverse_odds: np.ndarray,
    stopping_score: int,
    scores: np.ndarray,
    ends: np.ndarray,
) -> np.ndarray:
    """Plays a round on each row of field values. `ShoeReadout.decode` is its plain twin.

    Args:
        values: The value of each field, shape (strings, fields).
        hole_place: Where the hole card is among the fields.
        his: The player's hands, starting from the deal's.
        hers: The dealer's.
        unseen: The shoe, less the deal's cards.
        inverse_odds: One over each rank's chance in a register.
        stopping_score: The player's score after which the dealer draws nothing.
        scores: Receives both scores or `ILLEGAL`, shape (strings, 2).
        ends: Receives, for both owners, the field after the last one that was looked at.

    Returns:
        Each string's weight.
    """
    scores[:] = ILLEGAL
    weights = np.ones(len(values))
    left = unseen.copy()
    per_card = 1.0 / np.maximum(unseen.sum() - np.arange(values.shape[1] + 1), 1)
    for row in range(len(values)):
        ends[row, 0] = 3
        ends[row, 1] = hole_place + 2
        his_bit, her_bit = values[row, 0], values[row, 1]
        his_first, her_first = values[row, 2], values[row, hole_place + 1]
        if min(his_first, 1) != his_bit or min(her_first, 1) != her_bit:
            continue
        if values[row, hole_place] <= 0:
            continue

        for rank in range(len(left)):
            left[rank] = unseen[rank]
        weight = 1.0
        drawn = 0
        hand = his.starts[her_bit]
        place = 2
        while his_bit and place < hole_place and his.draws[hand] and weight > 0:
            rank = values[row, place] - 1
            place += 1
            if rank >= 0:
                weight *= _take(left, rank) * per_card[drawn] * inverse_odds[rank]
                drawn += 1
                hand = max(his.children[hand, rank], 0)
        scores[row, 0] = his.scores[hand]
        ends[row, 0] = max(place, 3)

        hand = hers.starts[0 if scores[row, 0] == stopping_score else her_bit]
        place = hole_place
        while place < values.shape[1] and hers.draws[hand] and weight > 0:
            rank = values[row, place] - 1
            place += 1
            if rank >= 0:
                weight *= _take(left, rank) * per_card[drawn] * inverse_odds[rank]
                drawn += 1
                hand = max(hers.children[hand, rank], 0)
        scores[row, 1] = hers.scores[hand]
        ends[row, 1] = max(place, hole_place + 2)
        weights[row] = weight
    return weights


@inline_helper
def _take(left: np.ndarray, rank: int) -> int:
    """Removes a card, and returns how many of its rank there were."""
    left[rank] -= 1
    return left[rank] + 1


@kernel(fastmath={"contract"})
def walk(
    starts: np.ndarray,
    children: np.ndarray,
    draws: np.ndarray,
    weights: np.ndarray,
    factors: np.ndarray,
    tails: np.ndarray,
    bonds: np.ndarray,
) -> np.ndarray:
    """Sums a product of matrices over every way in which registers lead to each final hand.

    Args:
        starts: The hands to start from.
        children: The hand that each card makes of each hand, or a negative number.
        draws: Which hands take a card.
        weights: A factor for each card that each hand takes.
        factors: For each register, a square matrix for a skip and then one for each card.
        tails: The sum over all values of the registers from each one on, and then over none.
        bonds: How many rows of each register's matrices are in use, and then 1.

    Returns:
        An array of shape (starts, hands, first bond).
    """
    hands, rank, bond = len(children), bonds[0], tails.shape[1]
    ends = np.zeros((len(starts), hands, rank))
    now, later = np.zeros((hands, rank, bond)), np.zeros((hands, rank, bond))
    is_now, is_later = np.zeros(hands, np.bool_), np.zeros(hands, np.bool_)
    for index, start in enumerate(starts):
        now[start] = np.eye(bond)[:rank]
        is_now[start] = True
        for register in range(len(factors) + 1):
            for hand in np.flatnonzero(is_now):
                if register == len(factors) or not draws[hand]:
                    for row in range(rank):
                        for inner in range(bond):
                            ends[index, hand, row] += now[hand, row, inner] * tails[register, inner]
                else:
                    for value in range(factors.shape[1]):
                        child = children[hand, value - 1] if value else hand
                        if child >= 0:
                            weight = weights[hand, value - 1] if value else 1.0
                            for row in range(rank):
                                for inner in range(bonds[register]):
                                    scale = weight * now[hand, row, inner]
                                    for column in range(bonds[register + 1]):
                                        entry = factors[register, value, inner, column]
                                        later[child, row, column] += scale * entry
                            is_later[child] = True
                now[hand] = 0.0
                is_now[hand] = False
            now, later = later, now
            is_now, is_later = is_later, is_now
    return ends


@kernel
def her_weights(
    left: np.ndarray,
    inverse_odds: np.ndarray,
    parents: np.ndarray,
    ranks: np.ndarray,
    drawn: np.ndarray,
) -> np.ndarray:
    """Returns the weight of each of the dealer's hands, shape (her hands, his hands).

    Args:
        left: What each of his hands leaves in the shoe, shape (ranks, his hands).
        inverse_odds: One over each rank's chance in a register.
        parents: For each of her hands, one that is a card short of it.
        ranks: That card's rank.
        drawn: How many cards of each rank each of her hands has drawn.
    """
    sizes = left.sum(axis=0)
    weights = np.empty((len(parents), left.shape[1]))
    weights[0] = 1.0
    for hand in range(1, len(parents)):
        parent, rank = parents[hand], ranks[hand]
        alike, all_drawn = drawn[parent, rank], drawn[parent].sum()
        for his in range(left.shape[1]):
            chance = max(left[rank, his] - alike, 0.0) / max(sizes[his] - all_drawn, 1.0)
            weights[hand, his] = weights[parent, his] * chance * inverse_odds[rank]
    return weights
