"""`qbj chart`: basic strategy by totals, classical or quantum."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

from qbj.api.results import Tabular, rules_name
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import Rules
from qbj.charts.basic_strategy import total_strategy
from qbj.charts.layout import ChartCell, chart_cells, column_names, sections
from qbj.charts.total_game import TotalGame
from qbj.support.angles import Angle, format_angle, parse_angle
from qbj.support.errors import choice
from qbj.support.files import FilePath
from qbj.theory.best_play import solve_deals, whole_round

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.plots.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class Chart(Tabular):
    """A total-dependent strategy. As a table, it has a row per hand and a column per up card.

    Attributes:
        gamma: The entanglement; 0 for a classical chart.
        expectation: The exact expectation of playing the chart.
        optimal: That of the best play, which looks at the cards themselves and not just the total.
        cells: What to do with each kind of hand that can arise against each up card.
    """

    rules: Rules
    gamma: float
    theta: float
    expectation: float
    optimal: float
    cells: tuple[ChartCell, ...]

    @property
    def title(self) -> str:
        """Names the game that the chart is for."""
        if not self.gamma:
            return f"Basic strategy for {rules_name(self.rules)}"
        angles = f"γ = {format_angle(self.gamma)}, θ = {format_angle(self.theta)}"
        return f"Quantum basic strategy for {rules_name(self.rules)} at {angles}"

    def _rows(self) -> list[dict[str, Any]]:
        columns = column_names(self.cells)
        return [
            ({"table": name} if self.gamma else {})
            | {"hand": hand, **dict(zip(columns, codes, strict=True))}
            for name, kinds in sections(self.cells).items()
            for section in kinds.values()
            for hand, codes in section.items()
        ]

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the coloured chart, and saves it if given a path."""
        from qbj.plots.chart import chart_figure
        from qbj.plots.figures import save_figure

        title = f"{self.title}\nplayer's expectation {self.expectation:+.3%}"
        return save_figure(chart_figure(self.cells, title, ax), path)


def chart(
    rules: RulesLike = "snackjack",
    *,
    gamma: Angle = math.pi / 2,
    theta: Angle = math.pi / 2,
    moves: str = "pauli",
) -> Chart:
    """Finds, for each total and up card, what is best on average over the hands that reach it.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The entangling intensity; 0 gives the classical chart.
        theta: The game parameter.
        moves: `pauli` for I, X, Y and Z, or `classical`, which is the same as γ = 0.

    Returns:
        The chart, with the exact expectation of playing it.

    Raises:
        InputError: If an argument cannot be read, or the rules are too large to solve.

    Example:
        >>> round(qbj.chart(gamma=0).optimal, 4)
        -0.0167
    """
    rules, moves = load_rules(rules), choice("set of moves", moves, ("classical", "pauli"))
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    gamma = 0.0 if moves == "classical" else gamma
    strategy, game = total_strategy(rules, gamma, theta), TotalGame(rules, gamma, theta)
    optimal = float(whole_round(solve_deals(rules, gamma, theta, "pauli")))
    cells = chart_cells(rules, strategy, game.possible_cells())
    return Chart(rules, gamma, theta, game.value(strategy), optimal, cells)
