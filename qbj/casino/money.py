"""Exact money. Every stake and payout is a whole number of ticks, so nothing is ever rounded."""

import dataclasses
import math
import numbers
import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from qbj.blackjack.rules import Rules
from qbj.support.errors import InputError, shown

Amount: TypeAlias = int | float | str | Fraction | Decimal

MAX_MONEY = 10**18

_NUMBER = re.compile(
    r"[+-]?((\d{1,25}\.?\d{0,25}|\.\d{1,25})(e[+-]?\d{1,2})?|\d{1,25}/[1-9]\d{0,9})"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([,_]\d{3})+(\.\d*)?")


def exact_number(value: object) -> Fraction | None:
    """Returns the number as it was written, so that 0.1 is 1/10; None if it is no number."""
    if not isinstance(value, str | numbers.Real | Decimal) or isinstance(value, bool):
        return None
    text = shown(value) if isinstance(value, int) else str(value).strip().lower().replace("−", "-")
    if _GROUPED.fullmatch(text):
        text = re.sub("[,_]", "", text)
    return Fraction(text) if _NUMBER.fullmatch(text) else None


def read_money(name: str, value: Amount, least: str = "0") -> Fraction:
    """Reads an amount of at least `least`, such as `2.50`, `$10,000` or `1e9`."""
    amount = exact_number(value.strip().removeprefix("$") if isinstance(value, str) else value)
    if amount is None or not Fraction(least) <= amount <= MAX_MONEY:
        raise InputError(f"{name} must be an amount from {least} to 1e18, not {shown(value)}.")
    return amount


def format_money(amount: Fraction, sign: str = "") -> str:
    """Writes an amount to the cent, or to six decimals if cents cannot hold it."""
    places = 0 if amount.denominator == 1 else 2 if (100 * amount).denominator == 1 else 6
    return f"{Decimal(amount.numerator) / amount.denominator:{sign if amount else ''},.{places}f}"


@dataclasses.dataclass(frozen=True)
class Denominations:
    """The units of one table.

    Attributes:
        tick: The money that a tick is worth. Half of any bet, and its payout on a natural, are
            whole ticks. The part of a bankroll below a tick can never be staked.
        chip: The ticks in a chip. Every bet is whole chips.
        minimum: The chips in the table minimum.
    """

    tick: Fraction
    chip: int
    minimum: int

    @classmethod
    def of(cls, rules: Rules, table_min: Fraction, bets: Iterable[Fraction]) -> "Denominations":
        """Finds the largest units that fit `bets`, which are in table minimums."""
        chip = math.lcm(2, rules.natural_pays.denominator)
        minimum = math.lcm(*(bet.denominator for bet in bets))
        return cls(table_min / (chip * minimum), chip, minimum)
