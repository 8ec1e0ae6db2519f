"""Payoffs as exact fractions, by plain recursion over the cards."""

import functools
from collections import Counter
from fractions import Fraction

from qbj.game.cards import (
    available,
    dealer_draws,
    is_bust,
    is_natural,
    may_hit,
    settle,
    with_card,
    without,
)
from qbj.game.rules import Hand, Rules, Shoe


class Recursion:
    """The value of any hand against one up card.

    With a peek, values are conditional on the dealer having no natural. To keep that exact while
    the player draws, the recursion carries each value multiplied by the chance of no natural.
    """

    def __init__(self, rules: Rules, up: int) -> None:
        self._rules = rules
        self._up = up
        self._dealer_hands = functools.cache(self._dealer_hands_uncached)
        self._stand = functools.cache(self._stand_uncached)
        self._hit = functools.cache(self._hit_uncached)

    def natural_chance(self, hand: Hand) -> Fraction:
        """The chance that the hole card makes a natural, given the player's cards."""
        left = self._unseen(hand)
        holes = (n for card, n in available(left) if is_natural(self._rules, (self._up, card)))
        return Fraction(sum(holes), sum(left))

    def stand(self, hand: Hand, dealer_bit: int) -> Fraction:
        return self._given_play(hand, self._stand(hand, dealer_bit))

    def hit(self, hand: Hand, dealer_bit: int) -> Fraction:
        """The value of taking a card and then playing on as well as possible."""
        return self._given_play(hand, self._hit(hand, dealer_bit))

    def double(self, hand: Hand) -> Fraction:
        drawn = sum(chance * self._stand(new, 1) for new, chance in self._draws(hand))
        return self._given_play(hand, 2 * Fraction(drawn))

    def surrender(self, hand: Hand) -> Fraction:
        lost_whole = 0 if self._rules.peek else self.natural_chance(hand)
        return -Fraction(1 + lost_whole, 2)

    def hits_again(self, hand: Hand, dealer_bit: int) -> bool:
        """Whether the best play takes another card."""
        allowed = may_hit(self._rules, hand)
        return allowed and self._hit(hand, dealer_bit) > self._stand(hand, dealer_bit)

    def _unseen(self, hand: Hand) -> Shoe:
        return without(self._rules.shoe, (*hand, self._up))

    def _play_chance(self, hand: Hand) -> Fraction:
        return 1 - self.natural_chance(hand) if self._rules.peek else Fraction(1)

    def _given_play(self, hand: Hand, value: Fraction) -> Fraction:
        chance = self._play_chance(hand)
        return value / chance if chance else Fraction(0)

    def _draws(self, hand: Hand) -> list[tuple[Hand, Fraction]]:
        left = self._unseen(hand)
        return [(with_card(hand, card), Fraction(n, sum(left))) for card, n in available(left)]

    def _stand_uncached(self, hand: Hand, dealer_bit: int) -> Fraction:
        rules = self._rules
        if is_bust(rules, hand):
            return -self._play_chance(hand)
        endings = self._dealer_hands((self._up,), self._unseen(hand), dealer_bit)
        return Fraction(
            sum(
                chance * settle(rules, hand, dealer)
                for dealer, chance in endings.items()
                if not (rules.peek and is_natural(rules, dealer))
            )
        )

    def _hit_uncached(self, hand: Hand, dealer_bit: int) -> Fraction:
        value = Fraction(0)
        for new, chance in self._draws(hand):
            play = self._hit if self.hits_again(new, dealer_bit) else self._stand
            value += chance * play(new, dealer_bit)
        return value

    def _dealer_hands_uncached(self, hand: Hand, left: Shoe, bit: int) -> dict[Hand, Fraction]:
        if len(hand) > 1 and not (bit and dealer_draws(self._rules, hand)):
            return {hand: Fraction(1)}
        endings: dict[Hand, Fraction] = Counter()  # type: ignore[assignment]
        for card, count in available(left):
            after = self._dealer_hands(with_card(hand, card), without(left, [card]), bit)
            for ending, chance in after.items():
                endings[ending] += chance * Fraction(count, sum(left))
        return endings
