"""Playing strategies, from users' classes and from the built-in names, as plain tables."""

import abc
import enum
from collections.abc import Mapping

from qbj.blackjack.charts.cells import Choices, TotalStrategy, from_rows
from qbj.blackjack.exact.cards import dealer_draws_on
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, shown


class Action(enum.Enum):
    """What to do with a hand. `DOUBLE` and `SURRENDER` hit where they are not allowed.

    The four quantum moves are for an `IndexPlay` alone.

    Example:
        >>> import qbj
        >>> qbj.Action("double or stand")
        <Action.DOUBLE_OR_STAND: 'double or stand'>
    """

    HIT = "hit"
    STAND = "stand"
    DOUBLE = "double"
    DOUBLE_OR_STAND = "double or stand"
    SPLIT = "split"
    SURRENDER = "surrender"
    SURRENDER_OR_STAND = "surrender or stand"
    MOVE_I = "I"
    MOVE_X = "X"
    MOVE_Y = "Y"
    MOVE_Z = "Z"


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

    Example:
        >>> import qbj
        >>> class NeverBust(qbj.PlayingStrategy):
        ...     def hard_total(self, total, up):
        ...         return qbj.Action.HIT if total < 12 else qbj.Action.STAND
        ...
        ...     def soft_total(self, total, up):
        ...         return qbj.Action.HIT if total < 18 else qbj.Action.STAND
        >>> result = qbj.play_casino(players=[qbj.Player(NeverBust())], hands=10, seed=1)
        >>> result.players[0].name
        'NeverBust'
    """

    @abc.abstractmethod
    def hard_total(self, total: int, up: int) -> Action:
        """Decides a hand with no ace counted high.

        Args:
            total: The hand's total.
            up: The dealer's up card.

        Returns:
            Any action but `Action.SPLIT` or a move.
        """

    @abc.abstractmethod
    def soft_total(self, total: int, up: int) -> Action:
        """Decides a hand with an ace counted high.

        Args:
            total: The hand's total.
            up: The dealer's up card.

        Returns:
            Any action but `Action.SPLIT` or a move.
        """

    def split(self, card: int, up: int) -> bool:
        """Says whether to split a pair of `card`. A pair that is not split plays by its total.

        Args:
            card: Either card of the pair.
            up: The dealer's up card.

        Returns:
            True to split. Unless overridden, False.
        """
        return False

    def insurance(self, true_count: int) -> bool:
        """Says whether to take insurance at a floored true count.

        Args:
            true_count: The floored true count, from −30 to +30.

        Returns:
            True to insure. Unless overridden, False.
        """
        return False


def tabulate(rules: Rules, strategy: PlayingStrategy) -> TotalStrategy:
    """Asks a user's strategy about every cell."""

    def by_total(kind: str, points: int, up: int) -> Choices:
        method = strategy.soft_total if kind == "soft" else strategy.hard_total
        action = method(points, up)
        if not isinstance(action, Action) or action not in _TOTAL_CHOICES:
            raise InputError(
                f"{type(strategy).__name__}.{kind}_total({points}, {up}) returned {shown(action)}. "
                f"Accepted: {', '.join(f'Action.{known.name}' for known in _TOTAL_CHOICES)}."
            )
        return _TOTAL_CHOICES[action]

    def by_pair(card: int, up: int, unsplit: Choices) -> Choices:
        return ("split", *unsplit) if strategy.split(card, up) else unsplit

    return from_rows(rules, by_total, by_pair)


def is_quantum(strategy: TotalStrategy) -> bool:
    """Whether a strategy ever plays Y or Z."""
    return any(choices[-1] in ("Y", "Z") for choices in strategy.openings.values())


def like_the_dealer(rules: Rules) -> TotalStrategy:
    def by_total(kind: str, points: int, up: int) -> Choices:
        hits = dealer_draws_on(rules, points, kind == "soft")
        return ("hit",) if hits else ("stand",)

    return from_rows(rules, by_total, lambda card, up, unsplit: unsplit)
