"""`qbj nonlocal`: a game that no classical players can win as often, as a benchmark of a chip."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING

import cirq
import networkx as nx
import numpy as np

from qbj.api.play import run_title
from qbj.circuits.measurements import measured_qubits
from qbj.compilers.regions import regions_like
from qbj.compilers.transforming import Transformer
from qbj.devices.processors import DeviceLike
from qbj.games.nonlocal_games.bell_test import judge, scores
from qbj.games.nonlocal_games.matches import NonlocalPlay
from qbj.games.nonlocal_games.registry import NonlocalLike, read_match
from qbj.games.nonlocal_games.survey import can_survey, survey
from qbj.pipeline.options import RunOptions, open_pipeline
from qbj.pipeline.pipeline import Pipeline
from qbj.pipeline.plan import Plan
from qbj.pipeline.totals import Figures
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, OPTIONAL, Row, as_rows
from qbj.support.errors import truth
from qbj.support.files import FilePath
from qbj.support.points import Points
from qbj.support.progress import track

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class NonlocalPlace:
    """A nonlocal game at one place on a chip.

    Attributes:
        qubits: The names of its qubits, the first player's first.
        noisy: The chance of winning there, with nothing corrected and no shot left out.
        stderr: Its standard error: 0 if it is exact, and None if the shots are too few to tell.
        p_value: With shots, a bound on the chance that classical players score as high.
    """

    qubits: tuple[str, ...]
    noisy: float
    stderr: float | None
    p_value: float | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class NonlocalResult(Tabular):
    """A nonlocal game on a device. Fields that are not listed are as in `NonlocalPlace`.

    Attributes:
        classical: The highest chance of winning without entanglement.
        quantum: That of the quantum strategy's circuits, without noise.
        qubits: The number of qubits.
        placement: Their names, the first player's first.
        two_qubit_gates: The mean number in a round.
        questions: The number of sets of questions that were played.
        sampled: Whether those are a random sample of the game's; `stderr` then allows for that.
        shots: The fewest shots of any set of questions, or None for exact probabilities.
        classical_strategy: Each player's answer to each question, which reaches `classical`.
        places: With `map`, the game at every place, starting with `placement`.
    """

    game: str
    device: str
    noise: str
    sampler: str | None
    classical: float
    quantum: float
    noisy: float
    stderr: float | None
    p_value: float | None
    qubits: int
    placement: tuple[str, ...]
    two_qubit_gates: float
    questions: int
    sampled: bool
    shots: int | None
    classical_strategy: tuple[tuple[int, ...], ...]
    places: tuple[NonlocalPlace, ...] | None = dataclasses.field(metadata=OPTIONAL)
    seed: int | None = dataclasses.field(metadata=OMITTED)
    computed: int = dataclasses.field(metadata=OMITTED)
    _chip: nx.Graph = dataclasses.field(metadata=OMITTED, compare=False)

    @property
    def title(self) -> str:
        """Says what was played, and on what."""
        return run_title(self.game, self.device, self.sampler)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the map or, with none, the three chances; into `ax` and to `path` if given."""
        from qbj.games.nonlocal_games.plots import map_figure, score_figure
        from qbj.reports.figures import save_figure

        if self.places is None:
            chances = self.classical, self.quantum, self.noisy
            return save_figure(score_figure(*chances, self.stderr or 0.0, self.title, ax), path)
        named = {str(qubit): qubit for qubit in self._chip}
        places = [[named[name] for name in place.qubits] for place in self.places]
        noisy = np.array([place.noisy for place in self.places])
        figure = map_figure(self._chip, places, noisy, self.classical, self.title, ax)
        return save_figure(figure, path)

    def _rows(self) -> list[Row]:
        own = NonlocalPlace(self.placement, self.noisy, self.stderr, self.p_value)
        facts = {name: getattr(self, name) for name in ("game", "device", "classical", "quantum")}
        return [facts | row for row in as_rows(self.places or [own])]


def nonlocal_game(
    game: NonlocalLike,
    *,
    device: DeviceLike | None = None,
    shots: int | None = None,
    map: bool = False,
    questions: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    transformer: Transformer | None = None,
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
) -> NonlocalResult:
    """Plays a nonlocal game on the qubits with the best calibration, against its classical bound.

    Args:
        game: `chsh`, `odd-cycle:N`, `ghz:N`, `magic-square`, `g14`, a JSON or TOML file, or a
            `NonlocalGame`.
        device: As in `compare`; by default, the model of `willow_pink`.
        shots: Shots for each set of questions; None gives exact noisy probabilities.
        map: Whether to play at every other place on the chip too.
        questions: For `ghz:N`, the most sets of questions to play. If it has more, so many are
            drawn at random. By default all are played up to 10 players, and 32 beyond.
        seed: Makes shots repeat exactly, and chooses that sample.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        transformer: A Cirq transformer, applied to each compiled circuit. It is trusted to keep
            the players apart.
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
        The classical, quantum and noisy chances of winning.

    Raises:
        InputError: If the game is not understood or too large, or does not fit the device.

    Example:
        >>> result = qbj.nonlocal_game("chsh", device="line:2", depolarize=0.03)
        >>> result.classical, round(result.quantum, 4), round(result.noisy, 4)
        (0.75, 0.8536, 0.8422)
    """
    match, is_mapped = read_match(game, questions, seed), truth("map", map)
    options = RunOptions(
        device=device,
        noise=noise,
        depolarize=depolarize,
        shots=shots,
        seed=seed,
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
        chip = pipeline.processor.graph
        playable = match.playable(pipeline.processor)
        plan = pipeline.plan(playable, Points.of({}))
        circuits = [program.model.circuit for program in plan.programs]
        regions = regions_like(circuits, chip) if is_mapped else []
        figures = pipeline.run(plan, scores)
        own = _place(plan, figures)
        places = _mapped(pipeline, playable, regions, own) if is_mapped else None
    return NonlocalResult(
        **{name: plan.summary[name] for name in ("game", "device", "noise", "sampler", "sampled")},
        classical=match.classical.value,
        quantum=round(float(figures.ideal[0]), 12),
        noisy=own.noisy,
        stderr=own.stderr,
        p_value=own.p_value,
        qubits=len(own.qubits),
        placement=own.qubits,
        two_qubit_gates=plan.summary["two_qubit_gates"],
        questions=len(match.questions),
        shots=int(figures.shots[0]) if np.isfinite(figures.shots[0]) else None,
        classical_strategy=match.classical.answers,
        places=places,
        seed=pipeline.runner.used_seed,
        computed=pipeline.computed,
        _chip=chip,
    )


def _place(plan: Plan, figures: Figures) -> NonlocalPlace:
    qubits = measured_qubits(plan.setups[0].compiled.circuit)
    verdict = judge(plan.summary, figures)
    noisy = min(float(figures.noisy[0]), 1.0)  # The weights may sum to a hair over 1.
    return NonlocalPlace(tuple(map(str, qubits)), noisy, verdict.stderr, verdict.p_value)


def _mapped(
    pipeline: Pipeline,
    playable: NonlocalPlay,
    regions: Sequence[frozenset[cirq.Qid]],
    played: NonlocalPlace,
) -> tuple[NonlocalPlace, ...]:
    others = [region for region in regions if set(map(str, region)) != set(played.qubits)]
    tracked = track(others, "Playing at each place")
    if can_survey(pipeline) and played.stderr == 0:
        found = survey(pipeline, playable, tracked)
        places = [NonlocalPlace(tuple(map(str, qubits)), won, 0.0, None) for qubits, won in found]
    else:
        plans = (pipeline.plan(playable.within(region), Points.of({})) for region in tracked)
        places = [_place(plan, pipeline.run(plan, scores)) for plan in plans]
    return played, *places
