"""What each cell of a chart costs, where it differs from the best chart."""

import dataclasses
import functools
import itertools
from collections.abc import Sequence

from qbj.blackjack.charts.cells import TotalStrategy
from qbj.blackjack.charts.layout import ChartCell
from qbj.blackjack.charts.total_game import TotalGame
from qbj.support.progress import track
from qbj.theory.su2 import TIE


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
    best_codes = {_place(cell): cell.code for cell in best_cells}
    columns: dict[int, list[ChartCell]] = {}
    for cell in cells:
        if best_codes.get(_place(cell), cell.code) != cell.code:
            columns.setdefault(cell.up, []).append(cell)
    # Columns do not affect each other, so one valuation serves a cell from each.
    batches = [list(filter(None, batch)) for batch in itertools.zip_longest(*columns.values())]
    returned, costs = game.returned(best), []
    for batch in track(batches, "Valuing cells"):
        losses = (returned - game.returned(functools.reduce(_changed, batch, best))).tolist()
        costs += [
            CellCost(c.table, c.kind, c.hand, c.up, c.code, best_codes[_place(c)], losses[c.up - 1])
            for c in batch
            if losses[c.up - 1] > TIE
        ]
    return tuple(sorted(costs, key=lambda each: -round(each.cost, 12)))


def _place(cell: ChartCell) -> tuple[str, str, int, int]:
    return cell.table, cell.kind, cell.number, cell.up


def _changed(strategy: TotalStrategy, cell: ChartCell) -> TotalStrategy:
    key = cell.kind, cell.number, cell.up
    if cell.table == "opening":
        return dataclasses.replace(strategy, openings={**strategy.openings, key: cell.choices})
    if cell.table == "stopped":
        return dataclasses.replace(strategy, hits_if_stopped=strategy.hits_if_stopped ^ {key})
    return dataclasses.replace(strategy, actions={**strategy.actions, key: cell.choices})
