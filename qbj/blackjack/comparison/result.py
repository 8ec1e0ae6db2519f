"""The result of `compare`, and of each run in a `report`."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.exact.rules import Rules
from qbj.mitigation.base import Mitigation
from qbj.mitigation.extrapolation import Extrapolation
from qbj.reports.results import Tabular, rules_name
from qbj.support.documents import OMITTED, OPTIONAL, Row
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

_RUN_COLUMNS = ("device", "noise", "sampler", "encoding", "strategy", "dealer_move", "shots")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison(Tabular):
    """A device beside the ideal game. Points are ordered by γ and then θ, or as in `params`.

    Attributes:
        noise: Where the noise model came from, in a few words.
        sampler: The sampler that ran the circuits, or None if the noise model did.
        strategy: The name of the player's move, or of the way it is chosen.
        dealer_move: The name of the dealer's move, if she has one.
        extrapolated: Whether `mitigated` is extrapolated to zero noise.
        mitigation: The names of the methods behind `mitigated`.
        measured_readout: Whether readout errors were measured, and not taken from the model.
        transformer: The name of the transformer that the circuits went through, if any.
        two_qubit_gates: The mean over the deals, weighted by how often each is dealt.
        max_two_qubit_gates: The count for the worst deal.
        classical: The exact expectation of the classical game.
        run_out: The chance that a round runs out of card registers, if the encoding can.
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
    dealer_move: str | None = None
    extrapolated: bool
    mitigation: tuple[str, ...] = ()
    measured_readout: bool = False
    transformer: str | None = None
    two_qubit_gates: float
    max_two_qubit_gates: int
    classical: float
    run_out: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    shots: int | None
    # What a call happened to compute is no part of its document, which must repeat exactly.
    seed: int | None = dataclasses.field(default=None, metadata=OMITTED)
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    points: tuple[ComparePoint, ...]

    @property
    def title(self) -> str:
        """Says what was played, on what, under which noise and with how many shots."""
        place = (
            f"{self.device}, run by {self.sampler}" if self.sampler else f"a model of {self.device}"
        )
        details = [
            f"{'corrected for' if self.sampler else 'noise'}: {self.noise}",
            f"move: {self.strategy}",
            *([f"dealer's move: {self.dealer_move}"] if self.dealer_move else []),
            *([f"after {self.transformer}"] if self.transformer else []),
            f"{self.shots:,} shot{'s' * (self.shots > 1)} a deal" if self.shots else "exact",
        ]
        if self.measured_readout and self.sampler:
            details[0] = "readout errors measured"
        game = f"Quantum {rules_name(self.rules)} on {place}, {self.encoding} encoding"
        return f"{game}\n{'; '.join(details)}"

    @property
    def best_point(self) -> ComparePoint | None:
        """The point with the largest gain among those whose errors show one, if there is any."""
        shown = [point for point in self.points if point.shots_for_5_sigma is not None]
        return max(shown, key=lambda point: point.gain or 0.0, default=None)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the ideal, noisy and mitigated values, into `ax` and to `path` if given.

        Without `ax`, any budget and deals get panels of their own, at the point whose ideal
        expectation is highest.
        """
        from qbj.blackjack.comparison.plots import comparison_figure
        from qbj.reports.figures import save_figure

        figure = comparison_figure(self.points, focus_of(self), self.classical, self.title, ax)
        return save_figure(figure, path)

    def _rows(self) -> list[Row]:
        """Each row also names the run, so that a CSV file can be told from another."""
        run = {name: getattr(self, name) for name in _RUN_COLUMNS}
        return [row | {n: v for n, v in run.items() if n not in row} for row in super()._rows()]


def focus_of(comparison: Comparison) -> ComparePoint:
    """Returns the point to show in detail. It goes by the ideal value, so no luck picks it."""
    return max(reversed(comparison.points), key=lambda point: round(point.ideal, 9))


def from_summary(
    summary: Mapping[str, Any], mitigation: Sequence[Mitigation], **rest: Any
) -> Comparison:
    """Builds a comparison from a run's summary, its mitigation and the remaining fields."""
    names = {field.name for field in dataclasses.fields(Comparison)}
    known = {name: value for name, value in summary.items() if name in names} | rest
    known["rules"] = Rules(**summary["rules"])
    known["mitigation"] = tuple(method.name for method in mitigation)
    known["extrapolated"] = any(isinstance(method, Extrapolation) for method in mitigation)
    known["measured_readout"] = "readout_calibration" in summary
    return Comparison(**known)
