"""The cells of a strategy chart, and a strategy as tables over them."""

import dataclasses
from collections.abc import Callable, Container, Iterable, Mapping
from typing import TypeAlias

from qbj.blackjack.charts.rows import total_row
from qbj.blackjack.exact.cards import is_natural, is_soft, total
from qbj.blackjack.exact.rules import Hand, Rules

Cell: TypeAlias = tuple[str, int, int]
"""`("hard", total, up)`, `("soft", total, up)` or `("pair", card, up)`; an ace is 1."""

Choices: TypeAlias = tuple[str, ...]
"""What to do, best first. The first that is allowed is played; if none is, the hand stands."""

CLASSICAL_MOVES = {"stand": "I", "hit": "X"}


@dataclasses.dataclass(frozen=True)
class TotalStrategy:
    """A strategy as plain tables.

    Two cards of equal value, after a split too, use their `pair` cell. Every other hand uses the
    `hard` or `soft` cell of its total.

    Attributes:
        actions: Classical play, for every cell of `cells(rules)`: any of `double`, `split` and
            `surrender`, then `hit` or `stand`. It covers split hands, and play after a hit when
            the dealer's bit is 1.
        openings: The first decision on the two cards dealt, at a quantum table: any of `double`,
            `split` and `surrender`, then the move `I`, `X`, `Y` or `Z`. A cell that is missing
            follows `actions`, with I to stand and X to hit. A classical strategy has none.
        hits_if_stopped: The hard and soft cells in which a hand that has hit hits again when the
            dealer's bit is 0.
    """

    actions: Mapping[Cell, Choices]
    openings: Mapping[Cell, Choices] = dataclasses.field(default_factory=dict)
    hits_if_stopped: frozenset[Cell] = frozenset()

    def opening(self, cell: Cell) -> Choices:
        """Returns the choices for the two cards dealt, which end with a move."""
        return self.openings.get(cell) or tuple(
            CLASSICAL_MOVES.get(action, action) for action in self.actions[cell]
        )


def cells(rules: Rules) -> list[Cell]:
    """Lists a chart's cells, row by row. Two cards can bust where the target is low."""
    ranks = range(1, len(rules.deck) + 1)
    rows = [("hard", points) for points in range(2, max(rules.target, 2 * ranks[-1]) + 1)]
    rows += [("soft", points) for points in range(rules.soft_ace + 1, rules.target + 1)]
    rows += [("pair", card) for card in ranks]
    return [(kind, number, up) for kind, number in rows for up in ranks]


def cell_of(rules: Rules, hand: Hand, up: int) -> Cell:
    if len(hand) == 2 and hand[0] == hand[1]:
        return "pair", hand[0], up
    return "soft" if is_soft(rules, hand) else "hard", total(rules, hand), up


def first_allowed(choices: Iterable[str], allowed: Container[str]) -> str:
    return next((choice for choice in choices if choice in allowed), "stand")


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
