"""The result of `compare`, and of each run in a `report`."""

import dataclasses
from typing import Any

from matplotlib.figure import Figure

from qbj.api.grids import column, grid_of
from qbj.api.results import Tabular, as_rows, rules_name
from qbj.blackjack.rules import Rules
from qbj.plots.expectation import expectation_figure, scattered_figure
from qbj.plots.figures import save_figure
from qbj.runs.totals import ComparePoint
from qbj.support.angles import format_angle
from qbj.support.files import FilePath


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison(Tabular):
    """A device beside the ideal game, at points ordered by γ and then θ.

    Attributes:
        noise: Where the noise model came from, in a few words.
        sampler: The sampler that ran the circuits, or None if the noise model did.
        strategy: The name of the player's move, or of the way it is chosen.
        extrapolated: Whether `mitigated` is extrapolated to zero noise.
        two_qubit_gates: The mean over the deals, weighted by how often each is dealt.
        max_two_qubit_gates: The count for the worst deal.
        classical: The exact expectation of the classical game.
        shots: The fewest shots that any deal and point has, or None for exact probabilities.
        seed: The seed of this call's own shots, or None if it drew none from the noise model.
        computed: How many tasks this call ran; a task is one circuit at one point.
    """

    rules: Rules
    device: str
    noise: str
    sampler: str | None
    encoding: str
    strategy: str
    extrapolated: bool
    two_qubit_gates: float
    max_two_qubit_gates: int
    classical: float
    shots: int | None
    seed: int | None = None
    computed: int = 0
    points: tuple[ComparePoint, ...]

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        place = (
            f"{self.device}, run by {self.sampler}" if self.sampler else f"a model of {self.device}"
        )
        return f"Quantum {rules_name(self.rules)} on {place}, {self.encoding} encoding"

    def _rows(self) -> list[dict[str, Any]]:
        return as_rows(self.points)

    def to_dict(self) -> dict[str, Any]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        # What a call happened to compute is no part of its result, which must repeat exactly.
        del fields["computed"], fields["seed"]
        return fields | {"rules": self.rules.to_dict(), "points": self._rows()}

    def plot(self, path: FilePath | None = None) -> Figure:
        """Draws the ideal, noisy and mitigated values, and saves them if given a path."""
        grid = grid_of(self.points)
        series = {name: column(self.points, name) for name in ("ideal", "noisy", "mitigated")}
        if len(grid) != len(self.points):
            angles = column(self.points, "gamma"), column(self.points, "theta")
            return save_figure(scattered_figure(*angles, series, self.title), path)
        levels = {f"classical, ideal ({self.classical:+.2%})": self.classical}
        if len(grid.thetas) == 1:
            control = self.points[0].control
            levels[f"classical, same noise, mitigated ({control:+.2%})"] = control
        errors = {"mitigated": column(self.points, "stderr")}
        return save_figure(expectation_figure(grid, series, self.title, errors, levels), path)


def from_summary(summary: dict[str, Any], **rest: Any) -> Comparison:
    """Builds a comparison from what a run's record says of it, and the remaining fields."""
    names = {field.name for field in dataclasses.fields(Comparison)}
    known = {name: value for name, value in summary.items() if name in names} | rest
    known["rules"] = Rules(**summary["rules"])
    return Comparison(**known)


def text_rows(comparison: Comparison) -> list[list[str]]:
    """Returns a header, then each point's figures as people read them."""
    signed = ("ideal", "routed", "noisy", "mitigated", "gain")
    names = [*signed[:4], "stderr", "tvd", "discarded", "deal_error", "gain"]
    return [["γ", "θ", *names]] + [
        [format_angle(point.gamma), format_angle(point.theta)]
        + [format(getattr(point, name), "+.4f" if name in signed else ".4f") for name in names]
        for point in comparison.points
    ]
