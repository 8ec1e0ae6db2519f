"""Cards, and the one definition of what a hand is worth."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from qbj.blackjack.rules import Hand, Rules, Shoe
from qbj.support.errors import InputError, shown

_CARDS = {str(value): value for value in range(1, 11)} | {"A": 1} | dict.fromkeys("TJQK", 10)


def parse_card(card: str | int) -> int:
    value = _CARDS.get(str(card).strip().upper())
    if value is None:
        raise InputError(f"{shown(card)} is not a card. Accepted: A (or 1), 2 to 10, T, J, Q, K.")
    return value


def card_name(card: int) -> str:
    return "A" if card == 1 else str(card)


def hand_name(hand: Iterable[int]) -> str:
    return ",".join(map(card_name, hand))


def with_card(hand: Hand, card: int) -> Hand:
    return tuple(sorted((*hand, card)))


def without(shoe: Shoe, cards: Iterable[int]) -> Shoe:
    counts = list(shoe)
    for card in cards:
        counts[card - 1] -= 1
    return tuple(counts)


def available(shoe: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Yields each card that the shoe still holds, with its count."""
    return ((card, count) for card, count in enumerate(shoe, 1) if count)


def total(rules: Rules, hand: Hand) -> int:
    """Returns a hand's total, counting as many aces high as fit under the target."""
    points, bonus = sum(hand), rules.soft_ace - 1
    for _ in range(hand.count(1)):
        if points + bonus <= rules.target:
            points += bonus
    return points


def is_soft(rules: Rules, hand: Hand) -> bool:
    return total(rules, hand) > sum(hand)


def is_bust(rules: Rules, hand: Hand) -> bool:
    return sum(hand) > rules.target


def is_natural(rules: Rules, hand: Hand) -> bool:
    """Whether an unsplit hand is an ace and the deck's top card, and these make the target."""
    return sorted(hand) == [1, len(rules.deck)] and total(rules, hand) == rules.target


def natural_hole(rules: Rules, up: int) -> int | None:
    """Returns the hole card that would give the dealer a natural, if there is one."""
    hole = len(rules.deck) if up == 1 else 1
    return hole if is_natural(rules, (up, hole)) else None


def natural_chance(rules: Rules, seen: Hand, up: int) -> Fraction:
    """The chance that the hole card makes a natural, given the player's cards."""
    left, hole = without(rules.shoe, (*seen, up)), natural_hole(rules, up)
    return Fraction(left[hole - 1], sum(left)) if hole and left[hole - 1] else Fraction(0)


def dealer_draws(rules: Rules, hand: Hand) -> bool:
    """Whether the house rule has the dealer take another card."""
    points = total(rules, hand)
    if points == rules.dealer_stands:
        return rules.hit_soft and is_soft(rules, hand) and not is_natural(rules, hand)
    return points < rules.dealer_stands


def may_hit(rules: Rules, hand: Hand) -> bool:
    """Whether a hand has a hit left that could do anything but bust it."""
    within_limit = rules.max_hits is None or len(hand) - 2 < rules.max_hits
    return within_limit and sum(hand) < rules.target


def may_double(rules: Rules, hand: Hand) -> bool:
    """Whether the `double` rule admits this hand. `9-11` and `10-11` mean hard totals."""
    if rules.double == "none" or len(hand) != 2 or is_bust(rules, hand):
        return False
    if rules.double == "any":
        return True
    low, high = {"hard": (0, rules.target), "9-11": (9, 11), "10-11": (10, 11)}[rules.double]
    return not is_soft(rules, hand) and low <= sum(hand) <= high


def settle(rules: Rules, player: Hand, dealer: Hand, *, split: bool = False) -> Fraction:
    """Returns what the player wins on a bet of 1. A hand that was `split` is never a natural."""
    if is_bust(rules, player):
        return Fraction(-1)
    if not split and is_natural(rules, player):
        return Fraction(0) if is_natural(rules, dealer) else rules.natural_pays
    if is_natural(rules, dealer):
        return Fraction(-1)
    if is_bust(rules, dealer):
        return Fraction(1)
    ours, theirs = total(rules, player), total(rules, dealer)
    return Fraction((ours > theirs) - (ours < theirs))
