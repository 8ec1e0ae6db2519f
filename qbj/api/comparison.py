"""The result of `compare`, and of each run in a `report`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qbj.api.grids import column, parameter_columns
from qbj.api.results import Tabular, rules_name
from qbj.blackjack.rules import Rules
from qbj.mitigation.base import Mitigation
from qbj.mitigation.extrapolation import Extrapolation
from qbj.runs.comparison import ComparePoint
from qbj.support.documents import OMITTED
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.plots.figures import AxesLike


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison(Tabular):
    """A device beside the ideal game. Points are ordered by γ and then θ, or as in `params`.

    Attributes:
        noise: Where the noise model came from, in a few words.
        sampler: The sampler that ran the circuits, or None if the noise model did.
        strategy: The name of the player's move, or of the way it is chosen.
        extrapolated: Whether `mitigated` is extrapolated to zero noise.
        mitigation: The names of the methods behind `mitigated`.
        transformer: The name of the transformer that the circuits went through, if any.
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
    mitigation: tuple[str, ...] = ()
    transformer: str | None = None
    two_qubit_gates: float
    max_two_qubit_gates: int
    classical: float
    shots: int | None
    # What a call happened to compute is no part of its document, which must repeat exactly.
    seed: int | None = dataclasses.field(default=None, metadata=OMITTED)
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    points: tuple[ComparePoint, ...]

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        place = (
            f"{self.device}, run by {self.sampler}" if self.sampler else f"a model of {self.device}"
        )
        after = f", after {self.transformer}" if self.transformer else ""
        return f"Quantum {rules_name(self.rules)} on {place}, {self.encoding} encoding{after}"

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the ideal, noisy and mitigated values, into `ax` and to `path` if given."""
        from qbj.plots.expectation import points_figure
        from qbj.plots.figures import save_figure

        series = {name: column(self.points, name) for name in ("ideal", "noisy", "mitigated")}
        levels = {f"classical, ideal ({self.classical:+.2%})": self.classical}
        if len({point.control for point in self.points}) == 1:
            control = self.points[0].control
            levels[f"classical, same noise, mitigated ({control:+.2%})"] = control
        errors = {"mitigated": column(self.points, "stderr")}
        params = parameter_columns(self.points)
        return save_figure(points_figure(params, series, self.title, errors, levels, ax), path)


def from_summary(
    summary: Mapping[str, Any], mitigation: Sequence[Mitigation], **rest: Any
) -> Comparison:
    """Builds a comparison from a run's summary, its mitigation and the remaining fields."""
    names = {field.name for field in dataclasses.fields(Comparison)}
    known = {name: value for name, value in summary.items() if name in names} | rest
    known["rules"] = Rules(**summary["rules"])
    known["mitigation"] = tuple(method.name for method in mitigation)
    known["extrapolated"] = any(isinstance(method, Extrapolation) for method in mitigation)
    return Comparison(**known)
