"""Reads how the house deals: its settings, its cut card, and cards to replay."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from qbj.blackjack.exact.card_names import parse_card
from qbj.blackjack.exact.rules import MAX_TARGET
from qbj.support.errors import InputError, listed, shown, truth, whole_number
from qbj.support.numerals import exact_number, number_advice


def read_dealer_settings(text: str) -> dict[str, Any]:
    """Returns the rule keys that a list such as `[17,True,True,True,True]` sets."""
    items = _items(text)
    if len(items) != 5:
        raise InputError(
            f"The dealer settings {shown(text)} have {len(items)} values, not 5. Give the stand "
            "value, DAS, RSA, late surrender and doubling on soft totals, such as "
            '"[17,True,True,True,True]".'
        )
    place = f"in the dealer settings {shown(text)}"
    names = ("DAS", "RSA", "Late surrender", "Doubling on soft totals")
    das, rsa, surrender, soft = (
        truth(f"{name} {place}", item) for name, item in zip(names, items[1:], strict=True)
    )
    return {
        "dealer_stands": whole_number(f"The stand value {place}", items[0], 1, MAX_TARGET),
        "das": das,
        "rsa": rsa,
        "surrender": surrender,
        "double": "any" if soft else "hard",
    }


def read_penetration(value: object) -> Fraction:
    share = exact_number(value, percent=True)
    if share is None or not 0 < share < 1:
        raise InputError(
            f"penetration must be above 0 and below 1, such as 0.75 or 75%; not {shown(value)}."
            + number_advice(value)
        )
    return share


def cut_position(size: int, penetration: Fraction | None) -> int:
    """Returns how many dealt cards call for a shuffle; with no penetration, any do."""
    return 1 if penetration is None else math.ceil(size * penetration)


def read_cards(cards: str | Iterable[str | int]) -> tuple[int, ...]:
    items = _items(cards) if isinstance(cards, str) else listed("cards", cards, "[8, 10, 8]")
    if not items:
        raise InputError(f"The cards to replay, {shown(cards)}, are none. List some, as in 8,10,8.")
    return tuple(map(parse_card, items))


def _items(text: str) -> list[str]:
    return re.findall(r"[^\s,;\[\]()'\"]+", text)
