"""The one way from a game to its figures.

game → compiler → transformers → tasks → runner → store → mitigation → figures → its result
"""

import contextlib
import dataclasses
import functools
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qbj.compilers.transforming import Transformer, transformer_name
from qbj.devices.noise_sources import with_each_source
from qbj.devices.processors import Processor
from qbj.mitigation.base import Mitigation
from qbj.mitigation.methods import variants_of
from qbj.pipeline.game import Playable
from qbj.pipeline.model import DeviceModel
from qbj.pipeline.noise_effects import name_by_effect
from qbj.pipeline.prediction import predicted_run
from qbj.pipeline.readout_calibration import ReadoutCalibration
from qbj.pipeline.recording import TRIPLED, run_record
from qbj.pipeline.resuming import Archive
from qbj.pipeline.run import Run
from qbj.pipeline.runners.base import Runner
from qbj.pipeline.setups import PLAIN, Setup, Variants, build_setups, under_other_noise
from qbj.pipeline.sheets import Sheet, plan_sheet
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Program, Tasks
from qbj.records.upgrades import READOUT_UNKNOWN
from qbj.simulators.backend import one_blas_thread
from qbj.simulators.distributions import BatchedShots
from qbj.support.angles import chunks
from qbj.support.errors import InputError
from qbj.support.points import Points
from qbj.support.progress import count_work, notice, progress_bar, step_of


@dataclasses.dataclass(frozen=True)
class RunCost:
    """What a run still lacks.

    Attributes:
        tasks: The unfinished tasks; a task is one circuit at one point.
        circuits: The symbolic circuits that they are points of.
        total_shots: The shots to take over all of them; 0 for exact probabilities.
    """

    tasks: int
    circuits: int
    total_shots: int

    def to_dict(self) -> dict[str, int]:
        """Returns the document that `--dry-run --json` prints."""
        return dataclasses.asdict(self)


@dataclasses.dataclass(frozen=True, eq=False)
class Pipeline:
    """Where and how games are run.

    Attributes:
        shots: The shots for each task, or None for exact probabilities.
        measure_readout: Whether readout errors are measured, and not taken from the calibration.
        knows_readout: Whether the calibration's readout errors are those of the runner.
        archive: Earlier runs, whose circuits are used in place of compiling.
    """

    processor: Processor
    runner: Runner
    store: Store
    shots: int | None = None
    mitigation: Sequence[Mitigation] = ()
    transformer: Transformer | None = None
    measure_readout: bool = False
    knows_readout: bool = True
    archive: Archive | None = None

    def resuming(self, archive: Archive) -> "Pipeline":
        processor = archive.as_named(self.processor)
        return dataclasses.replace(self, processor=processor, archive=archive)

    def compile(self, game: Playable, variants: Variants) -> list[Setup]:
        return build_setups(game, self.processor, self.runner.name, self.transformer, variants)

    def plan(self, game: Playable, asked: Points, *needed: Points) -> "PlannedRun":
        """Compiles a game for the points that are asked for, and any others that they need."""
        variants = variants_of(self.mitigation)
        if self.archive is None or not game.is_scored:
            setups: Sequence[Setup] = self.compile(game, variants)
        else:
            setups = self.archive.setups_for(self, game, asked, variants)
        for setup in setups:
            self.runner.check(setup.programs[PLAIN].model)
        run = PlannedRun(self, game, setups, asked, needed)
        if game.is_scored and self.runner.is_model and self.processor.has_users_noise:
            models = (setup.programs[PLAIN].model for setup in setups)
            if spared := max(models, key=lambda model: model.two_qubit_gates).spared:
                notice(f"The noise model {run.summary['noise']} {spared}")
        return run

    def noise_sources(self) -> Mapping[str, Processor]:
        """Returns the processor with each source of error alone."""
        if not self.runner.is_model:
            raise InputError(
                "A budget takes a noise model apart, so a sampler's results have none. Run "
                "the budget on the model, without the sampler."
            )
        return with_each_source(self.processor)


class PlannedRun(Run):
    """A run that computes whatever its store lacks, when its figures are asked for.

    Args:
        needed: Further points that its result needs.
        notes: More JSON fields for its summary.
    """

    def __init__(
        self,
        pipeline: Pipeline,
        game: Playable,
        setups: Sequence[Setup],
        asked: Points,
        needed: Sequence[Points] = (),
        notes: Mapping[str, Any] | None = None,
    ) -> None:
        self.pipeline, self.game, self.about = pipeline, game, game.about()
        self.store, self.mitigation = pipeline.store, pipeline.mitigation
        self.has_shots = pipeline.shots is not None
        self.setups = self.store.recognised(setups)
        self.asked, (self.points, _) = asked, Points.joined([asked, *needed]).distinct()
        self.budget: dict[str, PlannedRun] = {}
        self.readout_run: PlannedRun | None = None
        self._computed = 0
        has_bits = any(each.model.measurements.correctable() for each in self.programs)
        if pipeline.measure_readout and has_bits:
            circuits = [program.model.circuit for program in self.programs]
            bare = dataclasses.replace(
                pipeline, mitigation=(), transformer=None, measure_readout=False
            )
            self.readout_run = bare.plan(ReadoutCalibration(circuits), Points.of({}))
        elif not pipeline.knows_readout:
            self.about = {**self.about, READOUT_UNKNOWN: True}
        self.summary = self._summary() | dict(notes or {})
        if pipeline.archive is not None:
            self.summary = pipeline.archive.as_stored(self.summary, self.setups)

    @functools.cached_property
    def programs(self) -> list[Program]:
        return list(dict.fromkeys(p for setup in self.setups for p in setup.programs.values()))

    @property
    def effort(self) -> dict[str, Any]:
        computed = sum(run._computed for run in self._with_parts())
        return {"computed": computed, "seed": self.pipeline.runner.used_seed}

    @functools.cached_property
    def prediction(self) -> Run | None:  # type: ignore[override]
        if self.pipeline.runner.is_model or not self.pipeline.processor.predicts:
            return None
        return predicted_run(self, lambda program: program.model)

    def add_budget(self, sources: Mapping[str, Processor]) -> None:
        """Plans the very same circuits under each of `Pipeline.noise_sources`.

        They take the run's shots only if they are too large for exact noise.
        """
        shots = None if all(each.model.is_exact for each in self.programs) else self.pipeline.shots
        for source, processor in sources.items():
            alone = dataclasses.replace(
                self.pipeline, processor=processor, shots=shots, measure_readout=False
            )
            setups = under_other_noise(self.setups, processor)
            notes = {"budget_of": run_record(self)["id"], "source": source}
            self.budget[source] = PlannedRun(alone, self.game, setups, self.asked, notes=notes)

    def sheets(self, points: Points, with_parameters: bool = False) -> Generator[Sheet, None, None]:
        runner = self.pipeline.runner
        with contextlib.ExitStack() as stack:
            if runner.is_model:  # A user's sampler may have better use for threads than qbj has.
                stack.enter_context(one_blas_thread())
            stack.callback(self.store.close)
            self.store.begin_run(self)
            advance = None
            for sheet in self.planned_sheets(points):
                self.store.begin_sheet(sheet)
                missing = self._lacking(sheet)
                runner.prepare(missing)
                # Preparing has a bar of its own, and a bar inside another would be hidden.
                advance = advance or stack.enter_context(progress_bar("Playing", len(points)))
                work = _work(missing) + self._scoring_work(sheet)
                with step_of(advance, len(sheet.points), work):
                    self._collect(missing)
                    yield sheet

    def _collect(self, missing: Sequence[Tasks]) -> None:
        for batch in self.pipeline.runner.run(missing, self.store):
            self.store.add(batch)
            if not isinstance(batch.distribution, BatchedShots):  # Those count as they are drawn.
                count_work(_work([batch.tasks]))
        self._computed += sum(map(len, missing))

    def planned_sheets(self, points: Points) -> Iterator[Sheet]:
        size = self.pipeline.runner.points_at_once or self.store.points_at_once
        # Cases that share shots keep each shot's effect on their sum, for a point at a time.
        for rows in chunks(len(points), 1 if self.game.shares_shots else size):
            yield plan_sheet(self.game, self.setups, points[rows], self.pipeline.shots)

    def cost(self) -> RunCost:
        """Counts what its figures still take, and runs nothing."""
        shots: dict[str, int] = {}  # Two sheets may have a task in common.
        programs = set()
        for run in self._with_parts():
            for sheet in run.planned_sheets(run.points):
                for tasks in run._lacking(sheet):
                    shots.update(dict.fromkeys(tasks.ids, tasks.shots or 0))
                    programs.add(tasks.program)
        return RunCost(len(shots), len(programs), sum(shots.values()))

    def _with_parts(self) -> list["PlannedRun"]:
        return [self, *filter(None, [self.readout_run]), *self.budget.values()]

    def _lacking(self, sheet: Sheet) -> list[Tasks]:
        """Returns a sheet's unfinished tasks, each group with the number of shots that it lacks."""
        missing = []
        for tasks in sheet.tasks.values():
            held, wanted = self.store.held(tasks), tasks.shots or 1
            if not held.any():
                missing.append(tasks)
                continue
            for count in np.unique(held[held < wanted]).tolist():
                rows = np.flatnonzero(held == count)
                missing.append(tasks.part(rows, tasks.shots and wanted - count))
        return missing

    def _summary(self) -> dict[str, Any]:
        pipeline, variants = self.pipeline, list(variants_of(self.mitigation))
        models = [setup.programs[PLAIN].model for setup in self.setups]
        summary = self.game.summary([model.two_qubit_gates for model in models]) | {
            "device": pipeline.processor.name,
            "noise": self._noise_name(models),
            "sampler": pipeline.runner.name,
            "extrapolated": any(name.startswith("fold ") for name in variants),
        }
        # A run's id is a hash of its summary, so a field is there only if it has something to say.
        if variants not in ([], TRIPLED):
            summary["variants"] = variants
        if pipeline.transformer is not None:
            summary["transformer"] = transformer_name(pipeline.transformer)
        if self.readout_run is not None:
            summary["readout_calibration"] = run_record(self.readout_run)["id"]
        return summary

    def _noise_name(self, models: Sequence[DeviceModel]) -> str:
        """Names the noise and, for a simulated dynamic circuit, what is assumed of it."""
        words = [name_by_effect(self.pipeline.processor, models[0].circuit)]
        if self.pipeline.runner.is_model:
            if any(model.latency_ns is not None for model in models):
                words.append(f"latency {self.pipeline.processor.latency_ns:.15g} ns")
            if any(model.is_twirled for model in models):
                words.append("twirled")
        return ", ".join(words)


def _work(missing: Sequence[Tasks]) -> int:
    return sum(len(tasks) * (tasks.shots or 1) for tasks in missing)
