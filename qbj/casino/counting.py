"""Count tags and bet spreads."""

import abc
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

from qbj.blackjack.rules import Rules
from qbj.casino.layout import COUNTS, MAX_COUNT
from qbj.casino.money import Amount, exact_number
from qbj.support.errors import InputError, shown, whole_number

HI_LO = (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1)

MAX_BET = 1_000
MAX_TAG = 10

_RAMP_COUNT = 5
_SEPARATOR = r"\s*[,;:]\s*|\s+"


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


SpreadLike: TypeAlias = str | Iterable[Amount] | BetSpread
TagsLike: TypeAlias = str | Iterable[Amount]


def read_count(name: str, value: object) -> int:
    """Reads a true count at which something changes."""
    text = value.strip().replace("−", "-") if isinstance(value, str) else value
    return whole_number(name, text, 1 - MAX_COUNT, MAX_COUNT)


def bet_table(spread: SpreadLike | None) -> dict[int, Fraction]:
    """Returns the bet at each true count, in table minimums."""
    if isinstance(spread, BetSpread):
        name = type(spread).__name__
        return {count: _read_bet(f"{name}.bet({count})", spread.bet(count)) for count in COUNTS}
    bets = [Fraction(1)] if spread is None else _read_spread(spread)
    return {count: bets[min(max(count, 0), len(bets) - 1)] for count in COUNTS}


def read_tags(rules: Rules, tags: TagsLike | None) -> tuple[Fraction, ...]:
    """Returns a tag for each card of the deck, ace first. The default is Hi-Lo's."""
    ranks = len(rules.deck)
    if tags is None or str(tags).strip().lower() in ("hi-lo", "hilo"):
        return tuple(map(Fraction, HI_LO[:ranks]))
    values = [_hundredths(tag) for tag in _items(tags, _SEPARATOR)]
    usable = tuple(tag for tag in values if tag is not None and abs(tag) <= MAX_TAG)
    if not len(values) == len(usable) == ranks:
        raise InputError(
            f"tags {shown(tags)} must list {ranks} numbers from -{MAX_TAG} to {MAX_TAG} with at "
            f"most two decimals, ace first, such as {':'.join(map(str, HI_LO[:ranks]))}."
        )
    return usable


def _read_spread(spread: SpreadLike) -> list[Fraction]:
    name = f"Each bet in the spread {shown(spread)}"
    items = _items(spread, rf"(?<=\d)\s*[-–]\s*|{_SEPARATOR}")
    if not 1 <= len(items) <= MAX_COUNT + 1:
        raise InputError(
            f"The spread {shown(spread)} must be LOW-HIGH, such as 1-6, or list 1 to "
            f"{MAX_COUNT + 1} bets for the true counts 0, 1, 2 and so on, such as 1:2:4:8."
        )
    bets = [_read_bet(name, item) for item in items]
    if len(bets) != 2 or not (isinstance(spread, str) and re.search("[-–]", spread)):
        return bets
    low, high = bets
    if low > high:
        raise InputError(f"The spread {shown(spread)} runs downward. Write LOW-HIGH, such as 1-6.")
    ramp = (Fraction(math.ceil(high * count / _RAMP_COUNT)) for count in range(_RAMP_COUNT + 1))
    return [min(max(bet, low), high) for bet in ramp]


def _read_bet(name: str, value: object) -> Fraction:
    bet = _hundredths(round(value, 9) if isinstance(value, float) else value)
    if bet is None or not (bet == 0 or 1 <= bet <= MAX_BET):
        raise InputError(
            f"{name} must be 1 to {MAX_BET:,} table minimums with at most two decimals, or 0 to "
            f"sit out; not {shown(value)}."
        )
    return bet


def _hundredths(value: object) -> Fraction | None:
    number = exact_number(value)
    return number if number is not None and (100 * number).denominator == 1 else None


def _items(value: object, separator: str) -> list[object]:
    if isinstance(value, str):
        return list(re.split(separator, value.strip("[]() \t")))
    return list(value) if isinstance(value, Iterable) else []
