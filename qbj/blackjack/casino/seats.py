"""A player as the plain tables that the casino plays from."""

import dataclasses
from collections.abc import Mapping
from fractions import Fraction

from qbj.blackjack.casino.counting.tags import Count
from qbj.blackjack.charts.cells import TotalStrategy


@dataclasses.dataclass(frozen=True)
class Seat:
    """A player as plain tables. Each mapping has an entry for every count in `layout.COUNTS`.

    Attributes:
        bets: The bet in table minimums; 0 sits out.
        mistakes: The chance that a decision is a random legal action.
        asks: Whether a person makes the decisions.
    """

    count: Count
    bets: Mapping[int, Fraction]
    insures: Mapping[int, bool]
    strategies: Mapping[int, TotalStrategy]
    name: str = ""
    bankroll: Fraction = Fraction(0)
    mistakes: float = 0.0
    verbose: bool = False
    asks: bool = False
