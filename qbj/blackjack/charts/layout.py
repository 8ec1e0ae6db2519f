"""A total-dependent strategy laid out as a printed chart."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from qbj.blackjack.charts.cells import Cell, Choices, TotalStrategy
from qbj.blackjack.charts.codes import ACTION_LETTERS, MOVE_MEANINGS, write_code
from qbj.blackjack.exact.cards import card_name, hand_name
from qbj.blackjack.exact.rules import Rules

TABLES = {
    "opening": "The first decision",
    "play": "After a hit with dealer's bit 1, or a split",
    "stopped": "After a hit with dealer's bit 0",
}
"""The tables of a quantum chart, with their titles. A classical chart has only `play`."""

Section: TypeAlias = dict[str, list[str]]
"""Each hand's codes against the up cards. A cell that no hand can reach is empty."""


@dataclasses.dataclass(frozen=True)
class ChartCell:
    """What to do with one kind of hand against one up card.

    Attributes:
        table: `play` is classical play. At a quantum table it covers split hands, and hands that
            have hit when the dealer's bit is 1; `stopped` covers those when it is 0, and `opening`
            the first decision.
        kind: `hard`, `soft` or `pair`.
        number: The total, or the pair's card.
        hand: The row's name, such as `16`, `A,7` or `8,8`.
        up: The dealer's up card.
        choices: Actions or a move, best first. The first that is allowed is played.
        code: The same in short, such as `Dh` to double if allowed and otherwise hit.
    """

    table: str
    kind: str
    number: int
    hand: str
    up: int
    choices: Choices
    code: str


def chart_cells(
    rules: Rules, strategy: TotalStrategy, possible: Sequence[Cell]
) -> tuple[ChartCell, ...]:
    """Lists what `strategy` does in the cells that are `possible`, in the tables that apply."""
    tables = {"opening": strategy.openings} if strategy.openings else {"play": strategy.actions}
    hits_again = rules.max_hits != 1
    if strategy.openings and (hits_again or rules.split_hands > 1):
        openings_only = {"surrender"} if rules.das else {"surrender", "double"}
        tables["play"] = {
            cell: tuple(action for action in choices if action not in openings_only)
            for cell, choices in strategy.actions.items()
        }
    if strategy.openings and hits_again:
        tables["stopped"] = {
            cell: ("hit" if cell in strategy.hits_if_stopped else "stand",)
            for cell in possible
            if cell[0] != "pair"
        }
    return tuple(
        ChartCell(
            name, kind, number, _row_name(rules, kind, number), up, choices, write_code(choices)
        )
        for name, table in tables.items()
        for kind, number, up in possible
        if (choices := table.get((kind, number, up)))
    )


def up_cards(cells: Iterable[ChartCell]) -> list[int]:
    """The chart's columns, with the ace last."""
    return sorted({cell.up for cell in cells}, key=lambda up: (up == 1, up))


def column_names(cells: Iterable[ChartCell]) -> list[str]:
    return [card_name(up) for up in up_cards(cells)]


def sections(cells: Sequence[ChartCell]) -> dict[str, dict[str, Section]]:
    """Arranges the codes by table, and then by kind of hand. A pair of aces comes last."""
    ups = up_cards(cells)
    tables: dict[str, dict[str, Section]] = {}
    for cell in sorted(cells, key=lambda cell: cell.number == 1):
        section = tables.setdefault(cell.table, {}).setdefault(cell.kind, {})
        section.setdefault(cell.hand, [""] * len(ups))[ups.index(cell.up)] = cell.code
    return tables


def legend(cells: Iterable[ChartCell]) -> dict[str, str]:
    """Explains each code in use."""
    meanings = {cell.code: _meaning(cell) for cell in cells}
    order = [*ACTION_LETTERS.values(), *MOVE_MEANINGS]
    return dict(sorted(meanings.items(), key=lambda item: (order.index(item[0][0]), item[0])))


def _meaning(cell: ChartCell) -> str:
    if cell.code in MOVE_MEANINGS:
        return f"move: {MOVE_MEANINGS[cell.code]}"
    return ", else ".join(cell.choices[: len(cell.code)])


def _row_name(rules: Rules, kind: str, number: int) -> str:
    if kind == "pair":
        return hand_name((number, number))
    return f"A,{number - rules.soft_ace}" if kind == "soft" else str(number)
