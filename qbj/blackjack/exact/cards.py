"""Cards, and the one definition of what a hand is worth."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from qbj.blackjack.exact.card_names import card_name as card_name
from qbj.blackjack.exact.card_names import hand_name as hand_name
from qbj.blackjack.exact.card_names import parse_card as parse_card
from qbj.blackjack.exact.rules import MAX_TARGET, Hand, Rules, Shoe

# A score is a hand's total, or one of these, so that the higher score is the better hand.
BUST = 0
CHARLIE = MAX_TARGET + 1
NATURAL = MAX_TARGET + 2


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
    """Returns a hand's total, counting as many aces high as fit under the target.

    Its twin for arrays of hands is `hand_graphs.totals`.
    """
    points = sum(hand)
    bonus = rules.soft_ace - 1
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
    hole = {1: len(rules.deck), len(rules.deck): 1}.get(up)
    return hole if hole and is_natural(rules, (up, hole)) else None


def natural_chance(rules: Rules, seen: Hand, up: int) -> Fraction:
    """The chance that the hole card makes a natural, given the player's cards."""
    hole = natural_hole(rules, up)
    if hole is None:
        return Fraction(0)
    left = without(rules.shoe, (*seen, up))
    return Fraction(left[hole - 1], sum(left) or 1)


def dealer_draws_on(rules: Rules, points: Any, soft: Any) -> Any:
    """The house rule: whether the dealer draws on a total. It takes numbers or arrays.

    Its one twin is the circuit's condition in `gates.paper_conditions`, which is on card qubits.
    """
    return points < rules.dealer_stands + (rules.hit_soft & soft)


def dealer_draws(rules: Rules, hand: Hand) -> bool:
    """Whether the dealer takes another card. A natural does not count as soft.

    `hand_graphs.dealer_needs_card` asks the same of arrays, and `casino.hands` tabulates it.
    """
    hits_as_soft = rules.hit_soft and is_soft(rules, hand) and not is_natural(rules, hand)
    return dealer_draws_on(rules, total(rules, hand), hits_as_soft)


def most_hits(rules: Rules) -> int:
    """How often a hand may hit. A Charlie has won, and takes no more cards."""
    hits = rules.max_hits or MAX_TARGET
    return min(hits, rules.charlie - 2) if rules.charlie else hits


def may_hit(rules: Rules, hand: Hand) -> bool:
    """Whether a hand has a hit left that could do anything but bust it."""
    return len(hand) - 2 < most_hits(rules) and sum(hand) < rules.target


def may_double(rules: Rules, hand: Hand) -> bool:
    """Whether the `double` rule admits this hand. Its totals are hard ones."""
    if rules.double == "none" or len(hand) != 2 or is_bust(rules, hand):
        return False
    if rules.double == "any":
        return True
    totals = (0, rules.target) if rules.double == "hard" else rules.double.split("-")
    return not is_soft(rules, hand) and int(totals[0]) <= sum(hand) <= int(totals[-1])


def surrenders_early(rules: Rules, up: int) -> bool:
    """Whether a surrender against this up card is safe from the dealer's natural."""
    return rules.early_surrender == "all" or (rules.early_surrender == "ten" and up != 1)


def may_surrender(rules: Rules, up: int) -> bool:
    return rules.surrender or surrenders_early(rules, up)


def dealer_score(rules: Rules, hand: Hand) -> int:
    """Returns `BUST`, `NATURAL` or the total."""
    if is_bust(rules, hand):
        return BUST
    return NATURAL if is_natural(rules, hand) else total(rules, hand)


def score(rules: Rules, hand: Hand, *, split: bool = False) -> int:
    """The same for the player, who can have a `CHARLIE`, but no natural after a `split`."""
    points = dealer_score(rules, hand)
    if points != BUST and len(hand) == rules.charlie:
        return CHARLIE
    return rules.target if split and points == NATURAL else points


def settle_scores(rules: Rules, player: int, dealer: int) -> Fraction | int:
    """Returns what the player's score wins against the dealer's, on a bet of 1.

    `hand_values` and `casino.hands` fill their tables from this. Two fast twins average it over
    the dealer's hands: `HandValues.stand_dealt` for a natural, and `coop.game` for totals.
    """
    if player == BUST or player < dealer:
        return -1
    if player == dealer:
        return 0
    return rules.natural_pays if player == NATURAL else 1


def settle(rules: Rules, player: Hand, dealer: Hand, *, split: bool = False) -> Fraction:
    """Returns what the player's hand wins against the dealer's, on a bet of 1."""
    return Fraction(
        settle_scores(rules, score(rules, player, split=split), dealer_score(rules, dealer))
    )
