"""`qbj.play`: a game of the user's own, on a device."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import cirq
import numpy as np

from qbj.compilers.transforming import Transformer
from qbj.devices.processors import DeviceLike
from qbj.games.ewl.payoffs import by_player
from qbj.games.listed import Game, ListedGame
from qbj.games.nonlocal_games.bell_test import is_nonlocal, judge, sampled_error, scores
from qbj.mitigation.base import Mitigation
from qbj.mitigation.methods import MitigationLike, read_mitigation
from qbj.pipeline.options import RunOptions, open_pipeline
from qbj.pipeline.points import circuit_points
from qbj.pipeline.totals import Detail, Figures
from qbj.reports.grids import column, parameter_columns
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, OPTIONAL, from_columns
from qbj.support.errors import InputError, shown
from qbj.support.files import FilePath
from qbj.support.points import Points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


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
        classical: For a nonlocal game, its classical value.
        p_value: With shots of such a game, that of `noisy` against `classical`.
        by_player: For an EWL game, each player's `noisy`. The other figures are the players' mean.
    """

    ideal: float
    routed: float
    noisy: float
    mitigated: float
    stderr: float | None
    tvd: float
    discarded: float
    params: Mapping[str, float] = dataclasses.field(hash=False)
    classical: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    p_value: float | None = dataclasses.field(default=None, metadata=OPTIONAL)
    by_player: tuple[float, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)


@dataclasses.dataclass(frozen=True, kw_only=True)
class GameResult(Tabular):
    """A game on a device, beside its ideal value. The fields mean what they do in `Comparison`."""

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
    seed: int | None = dataclasses.field(default=None, metadata=OMITTED)
    computed: int = dataclasses.field(default=0, metadata=OMITTED)
    points: tuple[GamePoint, ...]

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        game = f"{self.game} at {self.place}" if self.place else self.game
        return run_title(game, self.device, self.sampler)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the ideal, noisy and mitigated values, into `ax` and to `path` if given."""
        from qbj.games.ewl.plots import agreement_figure
        from qbj.games.nonlocal_games.plots import score_figure
        from qbj.reports.expectation import points_figure
        from qbj.reports.figures import save_figure

        first = self.points[0]
        if first.classical is not None:
            chances = first.classical, first.ideal, first.noisy, first.stderr or 0.0
            return save_figure(score_figure(*chances, self.title, ax), path)
        if first.by_player is not None:
            payoffs = column(self.points, "ideal"), column(self.points, "noisy")
            return save_figure(agreement_figure(*payoffs, self.title, ax), path)
        last = "mitigated" if self.mitigation else "noisy"
        series = {name: column(self.points, name) for name in ("ideal", "noisy", last)}
        params = parameter_columns(self.points) or {"point": np.arange(len(self.points))}
        errors = {last: column(self.points, "stderr")}
        return save_figure(points_figure(params, series, self.title, errors, ax=ax), path)


def run_title(game: str, device: str, sampler: str | None) -> str:
    return f"{game} on {device}, run by {sampler}" if sampler else f"{game} on a model of {device}"


def play(
    game: Game,
    *,
    device: DeviceLike | None = None,
    params: cirq.Sweepable = None,
    transformer: Transformer | None = None,
    shots: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    mitigation: MitigationLike = (),
    out: FilePath | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    sampler: cirq.Sampler | None = None,
    sampler_name: str | None = None,
    project: str | None = None,
    processor: str | None = None,
    snapshot: str | None = None,
    config: str | None = None,
    recalibrated: str | None = None,
) -> GameResult:
    """Compiles a game's circuits for a device, runs them, and weighs their payoffs.

    Args:
        game: The game.
        device: As in `compare`; by default, the model of `willow_pink`.
        params: Any `cirq.Sweepable` over the circuits' symbols.
        transformer: A Cirq transformer, applied to each compiled circuit.
        shots: Shots for each case and point; None gives exact noisy probabilities.
        seed: Makes a run with shots repeat exactly.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        mitigation: A list of `Mitigation` methods; by default, none.
        out: A folder of records. Only what it lacks is computed, and all its shots are used.
        workers: The number of local processes.
        scheduler: The address of a Dask scheduler.
        sampler: Runs the circuits in place of the noise model. Needs `shots`.
        sampler_name: Tells samplers apart in the records; by default, the sampler's class.
        project: A Google Cloud project, to run on its Quantum Engine. Needs `shots`.
        processor: That engine's processor.
        snapshot: The id of the processor's snapshot to run under; by default, the current one.
        config: The name of the config within that snapshot; by default, the processor's own.
        recalibrated: What to do if the shots in `out` are of an earlier calibration: `continue`
            with its circuits, or `restart` and pay for every shot again.

    Returns:
        The ideal, noisy and mitigated values at each point.

    Raises:
        InputError: If an argument is not understood, or a circuit cannot be compiled.

    Example:
        >>> a, b = cirq.LineQubit.range(2)
        >>> bell = cirq.Circuit(cirq.H(a), cirq.CNOT(a, b), cirq.measure(a, b))
        >>> agree = qbj.Case("bell", 1, bell, {"00": 1, "01": 0, "10": 0, "11": 1})
        >>> result = qbj.play(qbj.Game("agree", [agree]), device="line:2", depolarize=0.15)
        >>> round(result.points[0].noisy, 3)
        0.92
    """
    if not isinstance(game, Game):
        raise InputError(f"game must be a qbj.Game, not {shown(game)}.")
    listed = ListedGame(game)
    asked = circuit_points(params, listed.symbols)
    points, places = asked.distinct()
    options = RunOptions(
        device=device,
        noise=noise,
        depolarize=depolarize,
        shots=shots,
        seed=seed,
        mitigation=read_mitigation(mitigation or ()),
        transformer=transformer,
        out=out,
        workers=workers,
        scheduler=scheduler,
        sampler=sampler,
        sampler_name=sampler_name,
        project=project,
        processor=processor,
        snapshot=snapshot,
        config=config,
        recalibrated=recalibrated,
    )
    with open_pipeline(options) as pipeline:
        plan = pipeline.plan(listed, points)
        figures = pipeline.run(plan)
    return game_result(
        plan.summary,
        options.mitigation,
        asked,
        figures[places],
        shots=plan.shots and int(figures.shots.min()),
        seed=pipeline.runner.used_seed,
        computed=pipeline.computed,
    )


def detail_for(summary: Mapping[str, Any]) -> Detail | None:
    """Returns what `game_result` needs of each case of a run."""
    if is_nonlocal(summary):
        return scores
    return by_player if "players" in summary else None


def game_result(
    summary: Mapping[str, Any],
    mitigation: Sequence[Mitigation],
    points: Points,
    figures: Figures,
    **rest: Any,
) -> GameResult:
    """Builds a result from a run's summary, its figures and the remaining fields."""
    names = {field.name for field in dataclasses.fields(GameResult)}
    known = {name: value for name, value in summary.items() if name in names} | rest
    known["mitigation"] = tuple(method.name for method in mitigation)
    wanted = {field.name for field in dataclasses.fields(GamePoint)}
    columns = {name: values for name, values in vars(figures).items() if name in wanted}
    if is_nonlocal(summary):
        verdict = judge(summary, figures)
        columns |= {"classical": [summary["classical"]], "p_value": [verdict.p_value]}
        if summary["sampled"]:
            columns["stderr"] = [sampled_error(figures, "mitigated")]
    elif "players" in summary:
        columns["by_player"] = list(map(tuple, figures.cases["noisy"].tolist()))
    return GameResult(**known, points=from_columns(GamePoint, **columns, params=points.values()))
