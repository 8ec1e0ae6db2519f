"""The best composition-dependent play of a large shoe, in floating point."""

import functools
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.exact.cards import may_hit
from qbj.blackjack.exact.hand_values import hand_values
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.exact.splits import split_hand_actions

TIE = 1e-13
"""Payoffs this close differ by rounding alone, and are the ties of the exact fractions."""

_DECIMALS = 14


class Solver:
    """The value of each action on any two cards: `Recursion`, on compiled kernels."""

    def __init__(self, rules: Rules) -> None:
        values = hand_values(rules)
        self._rules = rules
        self._find = functools.cache(values.hands.find)
        margins = TIE * values.chance
        hit = np.array([values.hit_by_margin(bit, margins) for bit in (0, 1)])
        self._hits = hit - values.stand > margins

        # Only the two-card hands, which come first, are ever looked up.
        chance = values.chance[:, : values.dealt.max(initial=0) + 1]

        def payoffs(returns: np.ndarray) -> list[list[float]]:
            ratios = np.divide(
                returns[:, : chance.shape[1]], chance, out=np.ones(chance.shape), where=chance > 0
            )
            return ((ratios - 1).round(_DECIMALS) + 0.0).tolist()

        self._stand = [payoffs(returns) for returns in values.stand_dealt]
        self._hit = [payoffs(returns) for returns in hit]
        self._surrender = payoffs(values.surrender)
        self._after_split = {
            "stand": payoffs(values.stand[1]),
            "hit": self._hit[1],
            "double": payoffs(values.double),
        }
        self._split_once, self._resplit = map(payoffs, values.split(self._hits[1], self._play))

    def stand(self, hand: Hand, up: int, dealer_bit: int) -> float:
        return self._stand[dealer_bit][up - 1][self._find(hand)]

    def hit(self, hand: Hand, up: int, dealer_bit: int) -> float:
        return self._hit[dealer_bit][up - 1][self._find(hand)]

    def double(self, hand: Hand, up: int) -> float:
        return self._after_split["double"][up - 1][self._find(hand)]

    def surrender(self, hand: Hand, up: int) -> float:
        return self._surrender[up - 1][self._find(hand)]

    def split(self, hand: Hand, up: int) -> float:
        pair = self._find(hand)
        otherwise = self._play(up, pair, split_hand_actions(self._rules, hand[0], hand))
        resplits = self._resplit[up - 1][pair] > self._after_split[otherwise][up - 1][pair] + TIE
        return (self._resplit if resplits else self._split_once)[up - 1][pair]

    def hits_again(self, hand: Hand, up: int, dealer_bit: int) -> bool:
        allowed = may_hit(self._rules, hand)
        return allowed and bool(self._hits[dealer_bit, up - 1, self._find(hand)])

    def _play(self, up: int, index: int, allowed: Sequence[str]) -> str:
        best, most = "", -np.inf
        for action in allowed:
            if (payoff := self._after_split[action][up - 1][index]) > most + TIE:
                best, most = action, payoff
        return best
