"""The rules of splitting, and the exact value of resplits in terms of single hands.

Each split hand is played on its own cards, so the order in which the hands draw does not change
the expectation, and cards that nobody looks at can be left in the shoe. All that one hand needs
from the others is which of their second cards matched the pair. "No match" is "any card" less
"a match", so the value of a split is a signed sum over single hands, each dealt after some number
of further matching cards.
"""

import functools
import math
from collections import Counter

from qbj.blackjack.exact.cards import may_double, may_hit, may_surrender
from qbj.blackjack.exact.rules import Hand, Rules


def most_hands(rules: Rules, card: int) -> int:
    """How many hands a pair of `card` may become."""
    return rules.split_hands if card != 1 or rules.rsa else min(rules.split_hands, 2)


def may_split(rules: Rules, hand: Hand) -> bool:
    return rules.split_hands > 1 and len(hand) == 2 and hand[0] == hand[1]


def declines(rules: Rules, hand: Hand, up: int) -> list[str]:
    """What the two cards dealt may do besides standing and hitting."""
    allowed = {
        "double": may_double(rules, hand),
        "split": may_split(rules, hand),
        "surrender": may_surrender(rules, up),
    }
    return [action for action, is_allowed in allowed.items() if is_allowed]


def split_hand_actions(rules: Rules, card: int, hand: Hand) -> list[str]:
    """What a hand split from a pair of `card` may do besides splitting. Ties go to the first."""
    draws = rules.draw_to_split == "all" or (rules.draw_to_split == "non-aces" and card != 1)
    allowed = {
        "stand": True,
        "hit": draws and may_hit(rules, hand),
        "double": draws and rules.das and may_double(rules, hand),
    }
    return [action for action, is_allowed in allowed.items() if is_allowed]


@functools.cache
def split_terms(limit: int) -> tuple[tuple[int, int], ...]:
    """Returns the coefficients of a split's value, if it is resplit up to `limit` hands.

    Entry k multiplies the payoff of one hand, counted only when k matching cards come before its
    second card. It holds one coefficient for a second card that does not match, and one for a
    second card that does.
    """
    terms = [[0, 0] for _ in range(2 * limit - 3)]

    def add(hands: int, matches: int, misses: int, may_match: bool) -> None:
        for swapped in range(misses + 1):
            coefficient = hands * (-1) ** swapped * math.comb(misses, swapped)
            terms[matches + swapped][0] += coefficient
            terms[matches + swapped][1] += coefficient * may_match

    # The orders in which second cards can make so many hands, so many of them with no match.
    orders = Counter({(2, 0): 1})
    for hands in range(2, limit + 1):
        for misses in range(hands + 1):
            ways = orders[hands, misses]
            if misses < hands < limit:
                orders[hands + 1, misses] += ways
                orders[hands, misses + 1] += ways
            elif ways:
                add(ways * misses, hands - 2, misses - 1, may_match=False)
                if misses < hands:
                    add(ways * (hands - misses), hands - 2, misses, may_match=True)
    return tuple((other, matching) for other, matching in terms)
