"""What each cell of a chart costs, where it differs from the best chart."""

import dataclasses
from collections.abc import Sequence

from qbj.charts.cells import TotalStrategy
from qbj.charts.layout import ChartCell
from qbj.charts.total_game import TotalGame
from qbj.support.progress import track
from qbj.theory.policy import TIE


@dataclasses.dataclass(frozen=True)
class CellCost:
    """A cell in which a chart does worse than the best one.

    Attributes:
        table: `play`, `opening` or `stopped`, as in `ChartCell`.
        kind: `hard`, `soft` or `pair`.
        hand: The row's name.
        up: The dealer's up card.
        code: What the chart does.
        best: What the best chart does.
        cost: What the best chart's expectation would lose by doing the same in this one cell.
    """

    table: str
    kind: str
    hand: str
    up: int
    code: str
    best: str
    cost: float


def cell_costs(
    game: TotalGame,
    best: TotalStrategy,
    best_cells: Sequence[ChartCell],
    cells: Sequence[ChartCell],
) -> tuple[CellCost, ...]:
    """Values the best strategy anew for each cell that differs. The dearest comes first."""
    codes = {(cell.table, cell.kind, cell.number, cell.up): cell.code for cell in best_cells}
    differing = [
        (cell, code)
        for cell in cells
        if (code := codes.get((cell.table, cell.kind, cell.number, cell.up), cell.code))
        != cell.code
    ]
    value, costs = game.value(best), []
    for cell, code in track(differing, "Valuing cells"):
        cost = value - game.value(_changed(best, cell))
        if cost > TIE:
            costs.append(CellCost(cell.table, cell.kind, cell.hand, cell.up, cell.code, code, cost))
    return tuple(sorted(costs, key=lambda each: -round(each.cost, 12)))


def _changed(strategy: TotalStrategy, cell: ChartCell) -> TotalStrategy:
    key = cell.kind, cell.number, cell.up
    if cell.table == "opening":
        return dataclasses.replace(strategy, openings={**strategy.openings, key: cell.choices})
    if cell.table == "stopped":
        return dataclasses.replace(strategy, hits_if_stopped=strategy.hits_if_stopped ^ {key})
    return dataclasses.replace(strategy, actions={**strategy.actions, key: cell.choices})
