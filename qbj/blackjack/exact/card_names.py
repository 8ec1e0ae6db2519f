"""The names that people give to cards, and mappings that have them as keys."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from qbj.support.errors import InputError, shown, whole_number

_WORDS = ("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
CARD_WORDS = {word: card for card, word in enumerate(_WORDS, 1)}
CARD_WORDS |= {"deuce": 2, "jack": 10, "queen": 10, "king": 10}

_CARDS = {str(card): card for card in range(1, 11)} | {"a": 1} | dict.fromkeys("tjqk", 10)
_CARDS |= CARD_WORDS


def parse_card(card: str | int) -> int:
    if type(card) is int and 1 <= card <= 10:
        return card
    is_short = not isinstance(card, int) or abs(card) < 100
    value = _CARDS.get(str(card).strip().lower().removesuffix(".0")) if is_short else None
    if value is None:
        raise InputError(f"{shown(card)} is not a card. Accepted: A (or 1), 2 to 10, T, J, Q, K.")
    return value


def card_name(card: int) -> str:
    return "A" if card == 1 else str(card)


def hand_name(hand: Iterable[int]) -> str:
    return ",".join(map(card_name, hand))


def by_card(name: str, mapping: Mapping[Any, Any]) -> dict[int, Any]:
    """Reads a mapping from card to anything. Names of one card, such as 10 and K, must agree."""
    values: dict[int, Any] = {}
    for key, value in mapping.items():
        card = _key(name, key)
        if values.setdefault(card, value) != value:
            raise InputError(
                f"{name} gives the card {card_name(card)} both {shown(values[card])} and "
                f"{shown(value)}. T, J, Q and K are all 10; give them one value."
            )
    return values


def card_counts(name: str, mapping: Mapping[Any, Any], most: int) -> Counter[int]:
    """Reads a mapping from card to how many there are. Tens, jacks, queens and kings add up."""
    counts: Counter[int] = Counter()
    for key, count in mapping.items():
        counts[_key(name, key)] += whole_number(f"In {name}, the count of {key}", count, 0, most)
    return counts


def _key(name: str, key: Any) -> int:
    try:
        return parse_card(key)
    except InputError as error:
        raise InputError(f"The keys of {name} must be cards, and {error}") from None
