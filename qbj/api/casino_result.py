"""What `qbj casino` reports."""

import dataclasses
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from qbj.blackjack.casino.statistics import PlayerResult
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.reports.results import Tabular
from qbj.support.angles import format_angles
from qbj.support.documents import OPTIONAL, Row, as_rows
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class CountTable(Tabular):
    """A row for each player and count: his `name`, and the fields of a `CountResult`."""

    counts: tuple[Row, ...]

    def _rows(self) -> list[Row]:
        return list(self.counts)


@dataclasses.dataclass(frozen=True)
class CasinoResult(Tabular):
    """How every seat fared, in the order of the seats.

    Attributes:
        hands: The rounds in a session.
        penetration: The share of the shoe dealt, or None for a shuffle before every round.
        device: The simulated processor that gave the strategy bits, if any did.
        seed: The seed that repeats the run.
        void_rounds: The rounds that ran out of cards. Each counts as a push.
        trace_rounds: The numbers of rounds after which each player's `trace` has a point.
        mistakes: With a person at the table, each choice that was not his best: its `round`, his
            `name`, the `hand`, his `choice`, the `best`, and its expected `cost` in money.
    """

    rules: Rules
    hands: int
    sessions: int
    table_min: Fraction
    penetration: float | None
    gamma: float
    theta: float
    device: str | None
    seed: int
    void_rounds: int
    players: tuple[PlayerResult, ...]
    trace_rounds: tuple[int, ...]
    mistakes: tuple[Row, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)

    def _rows(self) -> list[dict[str, Any]]:
        return as_rows(self.players, omit=("trace", "bands"), fraction=self._write_fraction)

    @staticmethod
    def _write_fraction(value: Fraction) -> float:
        """Whole money stays whole."""
        return int(value) if value.denominator == 1 else float(value)

    def by_count(self) -> "CountTable":
        """Returns every player's figures by count as one table, with the rare counts pooled."""
        return CountTable(
            tuple(
                {"name": player.name, **row}
                for player in self.players
                for row in as_rows(player.pooled_counts)
            )
        )

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws each bankroll over the rounds, and saves the plot if given a path.

        With several sessions it draws the median and the percentile bands.
        """
        from qbj.blackjack.casino.plots import bankroll_figure
        from qbj.reports.figures import save_figure

        return save_figure(bankroll_figure(self.trace_rounds, self.players, title(self), ax), path)


def title(result: CasinoResult) -> str:
    rounds = f"{result.hands:,} round{'s' * (result.hands != 1)}"
    parts = [f"{rules_name(result.rules).capitalize()}: {rounds}"]
    if result.sessions > 1:
        parts.append(f"{result.sessions:,} sessions")
    if result.gamma:
        parts.append(format_angles(result.gamma, result.theta))
    if result.device:
        parts.append(f"on a model of {result.device}")
    return ", ".join(parts)
