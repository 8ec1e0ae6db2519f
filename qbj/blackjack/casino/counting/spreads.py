"""Bet spreads: the bet at each count."""

import abc
import math
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from qbj.blackjack.casino.counting.tags import SEPARATOR
from qbj.blackjack.casino.layout import COUNTS, MAX_COUNT
from qbj.blackjack.casino.money import Amount, hundredths
from qbj.support.errors import InputError, as_mapping, listed, shown, whole_number

MAX_BET = 1_000

_RAMP_COUNT = 5
_OPTIMAL = re.compile(r"optimal\s*:?\s*(.*)", re.DOTALL)


class BetSpread(abc.ABC):
    """A rule for sizing bets. It is asked once for each true count, before any card is dealt.

    Example:
        >>> import qbj
        >>> class AlwaysTwo(qbj.BetSpread):
        ...     def bet(self, true_count):
        ...         return 2
        >>> seats = [qbj.Player(), qbj.Player(spread=AlwaysTwo())]
        >>> flat, double = qbj.play_casino(players=seats, hands=10, seed=1).players
        >>> print(double.wagered / flat.wagered)
        2
    """

    @abc.abstractmethod
    def bet(self, true_count: int) -> float:
        """Sizes the bet on the next round.

        Args:
            true_count: The floored true count, from −30 to +30.

        Returns:
            The bet in table minimums, from 1 to 1,000, or 0 to sit the round out.
        """


SpreadLike: TypeAlias = str | Iterable[Amount] | Mapping[int, Amount] | BetSpread
Limits: TypeAlias = tuple[Fraction, Fraction]
"""The lowest and the highest bet, in table minimums."""


def bet_table(spread: SpreadLike | None) -> dict[int, Fraction]:
    """Returns the bet at each count, in table minimums."""
    if isinstance(spread, BetSpread):
        name = type(spread).__name__
        return {count: _read_bet(f"{name}.bet({count})", spread.bet(count)) for count in COUNTS}
    if (mapping := as_mapping(spread)) is not None:
        return from_steps(_read_steps(mapping))
    return from_steps(dict(enumerate([Fraction(1)] if spread is None else _read_spread(spread))))


def from_steps(steps: Mapping[int, Fraction]) -> dict[int, Fraction]:
    """Lets each bet hold up to the next count that has one, and the first also below its own."""
    bets, bet = {}, steps[min(steps)]
    for count in COUNTS:
        bets[count] = bet = steps.get(count, bet)
    return bets


def optimal_limits(spread: object) -> Limits | None:
    """Returns the limits of `optimal:LOW-HIGH`, or None for any other spread."""
    match = _OPTIMAL.fullmatch(spread.strip().lower()) if isinstance(spread, str) else None
    return read_limits(match[1]) if match else None


def read_limits(spread: object) -> Limits:
    """Reads `LOW-HIGH`, or a pair of bets."""
    bets = _read_bets(spread) if spread is not None and str(spread).strip() else []
    if len(bets) != 2 or not bets[1]:
        raise InputError(
            "The best ramp needs its lowest and highest bet as LOW-HIGH, such as 1-12; not "
            f"{shown(spread)}."
        )
    low, high = bets
    if low > high:
        raise InputError(f"The spread {shown(spread)} runs downward. Write LOW-HIGH, such as 1-6.")
    return low, high


def _read_spread(spread: SpreadLike) -> list[Fraction]:
    bets = _read_bets(spread)
    if len(bets) != 2 or not (isinstance(spread, str) and re.search("[-–]", spread)):
        return bets
    low, high = read_limits(spread) if any(bets) else bets
    ramp = (Fraction(math.ceil(high * count / _RAMP_COUNT)) for count in range(_RAMP_COUNT + 1))
    return [min(max(bet, low), high) for bet in ramp]


def _read_bets(spread: object) -> list[Fraction]:
    if isinstance(spread, str):
        items = re.split(rf"(?<=\d)\s*[-–]\s*|{SEPARATOR}", spread.strip("[]() \t"))
    else:
        items = listed("spread", spread, "[1, 2, 4, 8]") if isinstance(spread, Iterable) else []
    if not 1 <= len(items) <= MAX_COUNT + 1:
        raise InputError(
            f"The spread {shown(spread)} must be LOW-HIGH, such as 1-6, or list 1 to "
            f"{MAX_COUNT + 1} bets for the true counts 0, 1, 2 and so on, such as 1:2:4:8."
        )
    return [_read_bet(f"Each bet in the spread {shown(spread)}", item) for item in items]


def _read_steps(spread: Mapping[Any, Any]) -> dict[int, Fraction]:
    place = f"in the spread {shown(spread)}"
    steps = {
        whole_number(f"Each count {place}", count, -MAX_COUNT, MAX_COUNT): _read_bet(
            f"Each bet {place}", bet
        )
        for count, bet in spread.items()
    }
    if not steps or len(steps) < len(spread):
        raise InputError(
            f"The spread {shown(spread)} must give one bet to each of some counts, such as "
            "{0: 1, 2: 4, 4: 8}."
        )
    return steps


def _read_bet(name: str, value: object) -> Fraction:
    bet = hundredths(round(value, 9) if isinstance(value, float) else value)
    if bet is None or not (bet == 0 or 1 <= bet <= MAX_BET):
        raise InputError(
            f"{name} must be 1 to {MAX_BET:,} table minimums with at most two decimals, or 0 to "
            f"sit out; not {shown(value)}."
        )
    return bet
