"""`qbj chart`: basic strategy by totals, classical or quantum."""

import dataclasses
import math
import os
from typing import TYPE_CHECKING, Any

from qbj.blackjack.charts.basic_strategy import total_strategy
from qbj.blackjack.charts.cells import TotalStrategy
from qbj.blackjack.charts.costs import CellCost, cell_costs
from qbj.blackjack.charts.layout import ChartCell, chart_cells, column_names, sections
from qbj.blackjack.charts.reader import read_chart
from qbj.blackjack.charts.total_game import TotalGame
from qbj.blackjack.exact.best_play import solve_deals, whole_round
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.reports.results import Tabular
from qbj.support.angles import Angle, format_angles, parse_angle
from qbj.support.documents import OPTIONAL
from qbj.support.errors import choice, file_path
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class Chart(Tabular):
    """A total-dependent strategy. As a table, it has a row per hand and a column per up card.

    Attributes:
        gamma: The entanglement; 0 for a classical chart.
        expectation: The exact expectation of playing the chart.
        optimal: That of the best play, which looks at the cards themselves and not just the total.
        cells: What to do with each kind of hand that can arise against each up card.
        file: The file that the chart was read from, if it was.
        best_chart: For a file, the expectation of the best chart.
        costs: For a file, the cells that lose against the best chart, the dearest first.
    """

    rules: Rules
    gamma: float
    theta: float
    expectation: float
    optimal: float
    cells: tuple[ChartCell, ...]
    file: str | None = dataclasses.field(default=None, metadata=OPTIONAL)
    best_chart: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    costs: tuple[CellCost, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)

    @property
    def title(self) -> str:
        """Names the game that the chart is for."""
        name = "Quantum basic strategy" if self.gamma else "Basic strategy"
        title = f"{os.path.basename(self.file) if self.file else name} for {rules_name(self.rules)}"
        if not self.gamma:
            return title
        return f"{title} at {format_angles(self.gamma, self.theta)}"

    def _rows(self) -> list[dict[str, Any]]:
        columns = column_names(self.cells)
        is_quantum = any(cell.table != "play" for cell in self.cells)
        return [
            ({"table": name} if is_quantum else {})
            | {"hand": hand, **dict(zip(columns, codes, strict=True))}
            for name, kinds in sections(self.cells).items()
            for section in kinds.values()
            for hand, codes in section.items()
        ]

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the coloured chart, and saves it if given a path."""
        from qbj.blackjack.charts.plots import chart_figure
        from qbj.reports.figures import save_figure

        title = f"{self.title}\nplayer's expectation {self.expectation:+.3%}"
        return save_figure(chart_figure(self.cells, title, ax), path)


def chart(
    rules: RulesLike = "snackjack",
    *,
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    moves: str = "pauli",
    file: FilePath | None = None,
) -> Chart:
    """Finds, for each total and up card, what is best on average over the hands that reach it.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The entangling intensity; 0 gives the classical chart.
        theta: The game parameter.
        moves: `pauli` for I, X, Y and Z, or `classical`, which is the same as γ = 0.
        file: A chart of your own, as text or `.xlsx`, to read and value instead. A classical one
            is compared with the best classical chart, whatever γ is.

    Returns:
        The chart, with the exact expectation of playing it.

    Raises:
        InputError: If an argument or the file cannot be read, or the rules are too large to solve.

    Example:
        >>> round(qbj.chart(gamma=0).optimal, 4)
        -0.0167
    """
    rules, moves = load_rules(rules), choice("set of moves", moves, ("classical", "pauli"))
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    gamma = 0.0 if moves == "classical" else gamma
    if file is not None:
        return _from_file(rules, gamma, theta, file_path("file", file))
    strategy, game = total_strategy(rules, gamma, theta), TotalGame(rules, gamma, theta)
    optimal = float(whole_round(solve_deals(rules, gamma, theta, "pauli")))
    cells = chart_cells(rules, strategy, game.possible_cells())
    return Chart(rules, gamma, theta, game.value(strategy), optimal, cells)


def _from_file(rules: Rules, gamma: float, theta: float, file: str) -> Chart:
    strategy = shown = read_chart(rules, file)
    # A classical chart's only first decisions are to stand on a natural.
    if len({cell[:2] for cell in strategy.openings}) <= 1:
        gamma, shown = 0.0, TotalStrategy(strategy.actions)
    best, game = chart(rules, gamma=gamma, theta=theta), TotalGame(rules, gamma, theta)
    cells = chart_cells(rules, shown, game.possible_cells())
    return dataclasses.replace(
        best,
        expectation=game.value(strategy),
        cells=cells,
        file=file,
        best_chart=best.expectation,
        costs=cell_costs(game, total_strategy(rules, gamma, theta), best.cells, cells),
    )
