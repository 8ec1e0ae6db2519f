"""The result of `play`, and of each run in a report that is not blackjack's."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from qbj.pipeline.run import Run
from qbj.pipeline.totals import Figures, Prediction, whole_shots
from qbj.reports.grids import column, damage_columns, parameter_columns, predicted_columns
from qbj.reports.predictions import prediction_tables
from qbj.reports.sections import RunResult
from qbj.reports.text import TextTable, point_table, run_title
from qbj.support.documents import OMITTED, OPTIONAL, SPREAD, from_columns
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


_COLUMNS = (
    *("shots", "ideal", "routed", "noisy", "noisy_stderr", "tvd", "discarded"),
    *("classical", "p_value", "by_player", "mitigated", "stderr"),
)
_USUAL = {"noisy_stderr": 0, "stderr": 0, "classical": None, "p_value": None, "by_player": None}


@dataclasses.dataclass(frozen=True)
class GamePoint:
    """A game's value at one point. Figures are weighted means over its cases.

    Attributes:
        ideal: The value of the game's own circuits, without noise.
        routed: That of the compiled circuits, without noise.
        noisy: Under the device's noise, with an illegal shot worth 0.
        mitigated: After mitigation; with none, it is `noisy`.
        stderr: The standard error of `mitigated`; 0 if it is exact, None if shots are too few.
        tvd: The total variation distance between the noisy and the ideal bit strings.
        discarded: The share of illegal shots.
        params: The value of each symbol.
        noisy_stderr: The standard error of `noisy`.
        shots: The fewest shots that any case has here, or None for exact probabilities.
        classical: For a nonlocal game, its classical value.
        p_value: With shots of such a game, that of `noisy` against `classical`.
        by_player: For an EWL game, each player's `noisy`. The other figures are the players' mean.
        predicted: As in a point of `compare`.
        pull: The same.
    """

    ideal: float
    routed: float
    noisy: float
    mitigated: float
    stderr: float | None
    tvd: float
    discarded: float
    params: Mapping[str, float] = dataclasses.field(hash=False)
    noisy_stderr: float | None = None
    shots: int | None = None
    classical: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    p_value: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    by_player: tuple[float, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)
    predicted: Prediction | None = dataclasses.field(default=None, metadata=SPREAD)
    pull: float | None = dataclasses.field(default=None, metadata=OPTIONAL)


@dataclasses.dataclass(frozen=True, kw_only=True)
class GameResult(RunResult):
    """A game on a device, beside its ideal value. The fields mean what they do in `Comparison`.

    Attributes:
        result: In a report, what `nonlocal_game`, `ewl` or `coop` returned for this run. It is None
            for the user's own game, and for records made before 0.3.0.
    """

    _last = (*RunResult._last, "shots")

    game: str
    device: str
    noise: str
    sampler: str | None
    mitigation: tuple[str, ...]
    transformer: str | None = None
    place: str | None = dataclasses.field(default=None, metadata=OPTIONAL)
    two_qubit_gates: float
    max_two_qubit_gates: int
    shots: int | None
    seed: int | None = None
    versions: Mapping[str, str | None] | None = dataclasses.field(default=None, hash=False)
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    points: tuple[GamePoint, ...]
    result: Any = dataclasses.field(default=None, metadata=OPTIONAL)

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        game = f"{self.game} at {self.place}" if self.place else self.game
        return run_title(game, self.device, self.sampler)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the ideal, noisy and mitigated values, into `ax` and to `path` if given."""
        from qbj.reports.expectation import points_figure
        from qbj.reports.figures import save_figure

        if self.result is not None and hasattr(self.result, "plot"):
            return self.result.plot(path, ax=ax)
        last = "mitigated" if self.mitigation else "noisy"
        series = {name: column(self.points, name) for name in ("ideal", "noisy", last)}
        params = parameter_columns(self.points) or {"point": np.arange(len(self.points))}
        errors = {"noisy": column(self.points, "noisy_stderr")}
        errors.setdefault(last, column(self.points, "stderr"))
        further = damage_columns(self.points), predicted_columns(self.points)
        figure = points_figure(params, series, self.title, errors, (), ax, *further)
        return save_figure(figure, path)

    def _played(self) -> dict[str, str]:
        return {"game": self.game}

    def _point_table(self) -> TextTable:
        return point_table(self.points, _COLUMNS, _USUAL | {"shots": self.points[0].shots})

    def _further_tables(self, on_page: bool = False) -> dict[str, TextTable]:
        return prediction_tables(self.points)


def game_result(run: Run, figures: Figures, result: Any = None, **columns: Any) -> GameResult:
    """Builds a result from the figures at `run.asked`, and any further columns of its points."""
    wanted = {field.name for field in dataclasses.fields(GamePoint)}
    columns = {name: each for name, each in vars(figures).items() if name in wanted} | columns
    columns["shots"] = list(map(whole_shots, figures.shots.tolist()))
    columns |= run.predicted(run.asked, figures)
    points = from_columns(GamePoint, **columns, params=run.asked.values())
    return GameResult(**run.facts(GameResult, figures.shots), points=points, result=result)
