"""Payoffs as exact fractions, by plain recursion over the cards."""

import functools
import math
from collections import Counter, defaultdict
from fractions import Fraction

from qbj.blackjack.exact.cards import (
    available,
    dealer_draws,
    is_bust,
    is_natural,
    may_hit,
    natural_chance,
    settle,
    surrenders_early,
    total,
    with_card,
    without,
)
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.exact.splits import most_hands, split_hand_actions, split_terms

_Draws = list[tuple[int, list[tuple[int, int]]]]
"""Sets of cards: in how many orders each can be drawn, and the count of each of its cards."""


class Recursion:
    """The value of any hand against any up card.

    With a peek, values are conditional on the dealer having no natural. To keep that exact while
    the player draws, the recursion carries each value multiplied by the chance of no natural.
    `gone` stands for the cards that a split has taken from the shoe, besides the hand's own.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._dealer_hands = functools.cache(self._dealer_hands_uncached)
        self._stand = functools.cache(self._stand_uncached)
        self._hit = functools.cache(self._hit_uncached)
        self._split_hand = functools.cache(self._split_hand_uncached)
        # A further bet that a natural cannot take fares as it would after a peek.
        spares_bets = rules.original_bets_only and not rules.peek
        self._after_peek = Recursion(rules.replace(peek=True)) if spares_bets else None

    def stand(self, hand: Hand, up: int, dealer_bit: int) -> Fraction:
        return self._given_play(hand, up, self._stand(hand, up, dealer_bit))

    def hit(self, hand: Hand, up: int, dealer_bit: int) -> Fraction:
        """The value of taking a card and then playing on as well as possible."""
        return self._given_play(hand, up, self._hit(hand, up, dealer_bit))

    def double(self, hand: Hand, up: int) -> Fraction:
        if self._after_peek:
            return self._unless_natural(hand, up, self._after_peek.double(hand, up))
        return self._given_play(hand, up, self._split_hand(hand, up, (), "double"))

    def surrender(self, hand: Hand, up: int) -> Fraction:
        rules, half = self._rules, Fraction(-1, 2)
        if not surrenders_early(rules, up):
            return half if rules.peek else self._unless_natural(hand, up, half)
        lost_to_peek = 0 if is_natural(rules, hand) else 1 - self._play_chance(hand, up)
        return self._given_play(hand, up, half + lost_to_peek)

    def split(self, hand: Hand, up: int) -> Fraction:
        """The value of splitting, and of resplitting where that is the pair's best play."""
        if self._after_peek:
            return self._unless_natural(hand, up, self._after_peek.split(hand, up))
        card = hand[0]
        value = self._split(card, up, most_hands(self._rules, card))
        if value <= self._split_hand(hand, up, (), self._split_action(card, hand, up)):
            value = self._split(card, up, 2)
        return self._given_play(hand, up, value)

    def hits_again(self, hand: Hand, up: int, dealer_bit: int) -> bool:
        """Whether the best play takes another card."""
        allowed = may_hit(self._rules, hand)
        return allowed and self._hit(hand, up, dealer_bit) > self._stand(hand, up, dealer_bit)

    def _unless_natural(self, hand: Hand, up: int, value: Fraction) -> Fraction:
        """The mean of losing one bet to the dealer's natural, and of `value` if she has none."""
        chance = natural_chance(self._rules, hand, up)
        return (1 - chance) * value - chance

    def _play_chance(self, seen: Hand, up: int) -> Fraction:
        return 1 - natural_chance(self._rules, seen, up) if self._rules.peek else Fraction(1)

    def _given_play(self, hand: Hand, up: int, value: Fraction) -> Fraction:
        chance = self._play_chance(hand, up)
        return value / chance if chance else Fraction(0)

    def _draws(self, hand: Hand, up: int, gone: Hand = ()) -> list[tuple[Hand, Fraction]]:
        left = without(self._rules.shoe, (*hand, up, *gone))
        return [(with_card(hand, card), Fraction(n, sum(left))) for card, n in available(left)]

    def _stand_uncached(
        self, hand: Hand, up: int, dealer_bit: int, gone: Hand = (), split: bool = False
    ) -> Fraction:
        rules = self._rules
        if is_bust(rules, hand):
            return -self._play_chance((*hand, *gone), up)
        left = without(rules.shoe, (*hand, up, *gone))
        value = Fraction(0)
        for dealer, draws in self._dealer_hands(up, dealer_bit):
            ways = sum(
                orders * math.prod([math.perm(left[card - 1], n) for card, n in cards])
                for orders, cards in draws
            )
            if ways and not (rules.peek and is_natural(rules, dealer)):
                chance = Fraction(ways, math.perm(sum(left), len(dealer) - 1))
                value += chance * settle(rules, hand, dealer, split=split)
        return value

    def _hit_uncached(self, hand: Hand, up: int, dealer_bit: int) -> Fraction:
        value = Fraction(0)
        for new, chance in self._draws(hand, up):
            play = self._hit if self.hits_again(new, up, dealer_bit) else self._stand
            value += chance * play(new, up, dealer_bit)
        return value

    def _split(self, card: int, up: int, limit: int) -> Fraction:
        gone: Hand = (card,)
        value = Fraction(0)
        matches = Fraction(1)
        for coefficients in split_terms(limit):
            draws: dict[Hand, Fraction] = dict(self._draws((card,), up, gone))
            for hand, chance in draws.items():
                played = self._split_hand(hand, up, gone, self._split_action(card, hand, up))
                value += coefficients[hand == (card, card)] * matches * chance * played
            if (card, card) not in draws:
                break
            gone = (*gone, card)
            matches = matches * draws[card, card]
        return value

    def _split_action(self, card: int, hand: Hand, up: int) -> str:
        """The best of what a split hand may do, judged with no other cards gone."""
        allowed = split_hand_actions(self._rules, card, hand)
        return max(allowed, key=lambda action: self._split_hand(hand, up, (), action))

    def _split_hand_uncached(self, hand: Hand, up: int, gone: Hand, action: str) -> Fraction:
        if action == "stand":
            return self._stand_uncached(hand, up, 1, gone, split=True)
        value = Fraction(0)
        for new, chance in self._draws(hand, up, gone):
            then = "hit" if action == "hit" and self.hits_again(new, up, 1) else "stand"
            value += chance * self._split_hand(new, up, gone, then)
        return 2 * value if action == "double" else value

    def _dealer_hands_uncached(self, up: int, bit: int) -> list[tuple[Hand, _Draws]]:
        """Groups the dealer's final hands by size and worth, with one hand to stand for each."""
        rules = self._rules
        examples = {}
        groups = defaultdict(list)
        hands: Counter[Hand] = Counter({(up,): 1})
        while hands:
            shorter, hands = hands, Counter()
            for hand, orders in shorter.items():
                if len(hand) == 1 or (bit and dealer_draws(rules, hand)):
                    for card, _ in available(without(rules.shoe, hand)):
                        hands[with_card(hand, card)] += orders
                else:
                    points = min(total(rules, hand), rules.target + 1)
                    kind = len(hand), points, is_natural(rules, hand)
                    examples[kind] = hand
                    groups[kind].append((orders, list((Counter(hand) - Counter([up])).items())))
        return [(examples[kind], draws) for kind, draws in groups.items()]
