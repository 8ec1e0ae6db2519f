"""Exact money. Every stake and payout is a whole number of ticks, so nothing is ever rounded."""

import dataclasses
import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, shown
from qbj.support.numerals import exact_number, number_advice

Amount: TypeAlias = int | float | str | Fraction | Decimal

MAX_MONEY = 10**18


def hundredths(value: object) -> Fraction | None:
    """Returns a number that has at most two decimals; None for anything else."""
    number = exact_number(value)
    return number if number is not None and (100 * number).denominator == 1 else None


def read_money(name: str, value: Amount, least: str = "0") -> Fraction:
    """Reads an amount of at least `least`, such as `2.50`, `$10,000` or `1e9`."""
    amount = exact_number(value.strip().removeprefix("$") if isinstance(value, str) else value)
    if amount is None or not Fraction(least) <= amount <= MAX_MONEY:
        raise InputError(
            f"{name} must be an amount from {least} to 1e18, not {shown(value)}."
            + number_advice(value)
        )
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
