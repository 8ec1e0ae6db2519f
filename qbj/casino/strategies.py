"""Playing strategies, from users' classes and from the built-in names, as plain tables."""

import abc
import enum
from collections.abc import Callable, Mapping

from qbj.blackjack.cards import is_natural, is_soft, total
from qbj.blackjack.exhaustion import require_enough_cards
from qbj.blackjack.rules import MAX_DECKS, Rules
from qbj.charts.cells import Cell, Choices, TotalStrategy, cell_of, cells
from qbj.support.errors import InputError, shown
from qbj.support.progress import notice


class Action(enum.Enum):
    """What to do with a hand. `DOUBLE` and `SURRENDER` hit where they are not allowed."""

    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    DOUBLE_OR_STAND = "double or stand"
    SPLIT = "split"
    SURRENDER = "surrender"
    SURRENDER_OR_STAND = "surrender or stand"


_TOTAL_CHOICES: Mapping[Action, Choices] = {
    Action.HIT: ("hit",),
    Action.STAND: ("stand",),
    Action.DOUBLE: ("double", "hit"),
    Action.DOUBLE_OR_STAND: ("double", "stand"),
    Action.SURRENDER: ("surrender", "hit"),
    Action.SURRENDER_OR_STAND: ("surrender", "stand"),
}


class PlayingStrategy(abc.ABC):
    """A way to play. Each method is asked once for each case, before any card is dealt.

    A card is its value, and an ace is 1. A natural stands.
    """

    @abc.abstractmethod
    def hard_total(self, total: int, up: int) -> Action:
        """Returns the action for a hard total against an up card; any but `Action.SPLIT`."""

    @abc.abstractmethod
    def soft_total(self, total: int, up: int) -> Action:
        """Returns the action for a soft total against an up card; any but `Action.SPLIT`."""

    def split(self, card: int, up: int) -> bool:
        """Says whether to split a pair of `card`. A pair that is not split plays by its total."""
        return False

    def insurance(self, true_count: int) -> bool:
        """Says whether to take insurance at a floored true count."""
        return False


def tabulate(rules: Rules, strategy: PlayingStrategy) -> TotalStrategy:
    """Asks a user's strategy about every cell."""

    def by_total(kind: str, points: int, up: int) -> Choices:
        method = strategy.soft_total if kind == "soft" else strategy.hard_total
        action = method(points, up)
        if not isinstance(action, Action) or action is Action.SPLIT:
            raise InputError(
                f"{type(strategy).__name__}.{kind}_total({points}, {up}) returned {shown(action)}. "
                f"Accepted: {', '.join(f'Action.{known.name}' for known in _TOTAL_CHOICES)}."
            )
        return _TOTAL_CHOICES[action]

    def by_pair(card: int, up: int, unsplit: Choices) -> Choices:
        return ("split", *unsplit) if strategy.split(card, up) else unsplit

    return from_rows(rules, by_total, by_pair)


def like_the_dealer(rules: Rules) -> TotalStrategy:
    def by_total(kind: str, points: int, up: int) -> Choices:
        hits = points < rules.dealer_stands + (rules.hit_soft and kind == "soft")
        return ("hit",) if hits else ("stand",)

    return from_rows(rules, by_total, lambda card, up, unsplit: unsplit)


def from_rows(
    rules: Rules,
    by_total: Callable[[str, int, int], Choices],
    by_pair: Callable[[int, int, Choices], Choices],
) -> TotalStrategy:
    """Builds a classical strategy, which stands on a natural and on a hand that has bust.

    Args:
        rules: The rules.
        by_total: The choices for `hard` or `soft`, a total and an up card.
        by_pair: The choices for a pair's card and an up card, given those of the pair's total.
    """
    actions: dict[Cell, Choices] = {}
    for cell in cells(rules):
        kind, number, up = cell
        if kind == "pair":
            actions[cell] = by_pair(number, up, actions[(*total_row(rules, number), up)])
        else:
            actions[cell] = by_total(*cell) if number <= rules.target else ("stand",)
    natural = 1, len(rules.deck)
    ups = range(1, len(rules.deck) + 1) if is_natural(rules, natural) else ()
    return TotalStrategy(
        actions,
        {cell_of(rules, natural, up): ("I",) for up in ups},
        frozenset(cell for cell, choices in actions.items() if choices[-1] == "hit"),
    )


def total_row(rules: Rules, card: int) -> tuple[str, int]:
    """Returns the hard or soft row that a pair's total has."""
    pair = card, card
    return "soft" if is_soft(rules, pair) else "hard", total(rules, pair)


def solvable(rules: Rules) -> Rules:
    """Returns `rules`, with more decks if a round could empty the shoe, which has no exact play."""
    larger = rules
    while larger.decks < MAX_DECKS:
        try:
            require_enough_cards(larger)
            break
        except InputError:
            larger = larger.replace(decks=min(2 * larger.decks, MAX_DECKS))
    if larger != rules:
        notice(f"A round can empty this shoe, so strategies are solved for decks={larger.decks}.")
    return larger
