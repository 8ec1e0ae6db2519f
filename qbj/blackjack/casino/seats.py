"""A player as the plain tables that the casino plays from."""

import dataclasses
from collections.abc import Mapping
from fractions import Fraction

from qbj.blackjack.charts.cells import TotalStrategy


@dataclasses.dataclass(frozen=True)
class Seat:
    """A player as plain tables. Each mapping has an entry for every count in `layout.COUNTS`.

    Attributes:
        tags: The count's tag for each card, ace first.
        bets: The bet in table minimums; 0 sits out.
        start: The first running count of a seat that plays by it; None for a true count.
        mistakes: The chance that a decision is a random legal action.
    """

    tags: tuple[Fraction, ...]
    bets: Mapping[int, Fraction]
    insures: Mapping[int, bool]
    strategies: Mapping[int, TotalStrategy]
    start: int | None = None
    name: str = ""
    bankroll: Fraction = Fraction(0)
    mistakes: float = 0.0
    verbose: bool = False
