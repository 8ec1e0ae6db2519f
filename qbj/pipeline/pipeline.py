"""The one way from a game to its figures.

game → compiler → transformers → tasks → runner → store → mitigation → figures
"""

import contextlib
import dataclasses
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import numpy as np

from qbj.compilers.transforming import Transformer, transformer_name
from qbj.devices.processors import Processor
from qbj.mitigation.base import Mitigation
from qbj.mitigation.methods import variants_of
from qbj.pipeline.analysis import Analysis
from qbj.pipeline.collector import collect, missing_tasks
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.game import Playable
from qbj.pipeline.measured_readout import MeasuredReadout
from qbj.pipeline.noise_effects import name_by_effect
from qbj.pipeline.plan import Plan, PlannedSheet
from qbj.pipeline.readout_calibration import ReadoutCalibration
from qbj.pipeline.recording import run_record
from qbj.pipeline.runners.base import Runner
from qbj.pipeline.setups import Setup, build_setups, under_other_noise
from qbj.pipeline.sheets import PLAIN
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Tasks
from qbj.pipeline.totals import Detail, Figures, weigh
from qbj.simulators.backend import one_blas_thread
from qbj.support.points import Points
from qbj.support.progress import announce_long_work, notice, progress_bar

# The variants that a run's `extrapolated` stands for, if it lists none.
TRIPLED = ["fold 3"]

# Rough times, to tell long work: to draw a task's shots, to record it, and to score a case on
# shared shots.
_SHOTS_SECONDS = 1e-4
_RECORD_SECONDS = 3e-4
_SHARED_CASE_SECONDS = 5e-4


@dataclasses.dataclass(eq=False)
class Pipeline:
    """Where and how games are run.

    Attributes:
        shots: The shots for each task, or None for exact probabilities.
        measure_readout: Whether readout errors are measured, and not taken from the calibration.
        computed: How many tasks it has run so far.
    """

    processor: Processor
    runner: Runner
    store: Store
    shots: int | None = None
    mitigation: Sequence[Mitigation] = ()
    transformer: Transformer | None = None
    measure_readout: bool = False
    computed: int = 0

    def plan(
        self,
        game: Playable,
        points: Points,
        asked: np.ndarray | None = None,
        like: Plan | None = None,
        **notes: Any,
    ) -> Plan:
        """Compiles a game for some distinct points.

        Args:
            game: The game.
            points: The points.
            asked: Which of them are wanted for their own sake; by default, all.
            like: A plan whose very circuits are to run under this pipeline's noise.
            **notes: More JSON fields for the run's summary.
        """
        variants = variants_of(self.mitigation)
        if like is None:
            setups = build_setups(
                game, self.processor, self.runner.name, self.transformer, variants
            )
        else:
            setups = under_other_noise(like.setups, self.processor)
        setups = self.store.recognised(setups)
        summary = game.summary([setup.two_qubit_gates for setup in setups]) | notes
        summary |= {
            "device": self.processor.name,
            "noise": name_by_effect(self.processor, setups[0].compiled.circuit),
            "sampler": self.runner.name,
            "extrapolated": any(name.startswith("fold ") for name in variants),
        }
        # A run's id is a hash of its summary, so a field is there only if it has something to say.
        if list(variants) not in ([], TRIPLED):
            summary["variants"] = list(variants)
        if self.transformer is not None:
            summary["transformer"] = transformer_name(self.transformer)
        if game.is_scored and self.runner.name is None and self.processor.has_users_noise:
            busiest = max(setups, key=lambda setup: setup.two_qubit_gates)
            if spared := busiest.programs[PLAIN].model.spared:
                notice(f"The noise model {summary['noise']} {spared}")
        calibration = self._calibration_for(setups) if self.measure_readout else None
        if calibration is not None:
            summary["readout_calibration"] = run_record(calibration)["id"]
        asked = np.ones(len(points), dtype=bool) if asked is None else asked
        return Plan(game, setups, summary, points, asked, self.shots, calibration)

    def run(self, plan: Plan, detail: Detail | None = None) -> Figures:
        """Collects what the store lacks, and returns the figures at each of the plan's points."""
        readout = None
        for sheet in self._collected(plan.calibration) if plan.calibration else ():
            readout = MeasuredReadout(sheet, self.store)
        analysis = Analysis(self.store, self.mitigation, readout)
        # A user's sampler may have better use for threads than qbj has.
        threads = one_blas_thread() if self.runner.name is None else contextlib.nullcontext()
        with threads, contextlib.closing(self._collected(plan)) as sheets:
            return Figures.joined([weigh(analysis.of(s), len(s.points), detail) for s in sheets])

    def missing(self, plan: Plan, record: bool) -> Iterator[Tasks]:
        """Yields a plan's unfinished tasks, its calibration's first, and runs none.

        Args:
            plan: The plan.
            record: Whether to store the run and its points, so that results can be added later.
        """
        if plan.calibration:
            yield from self.missing(plan.calibration, record)
        seen: set[str] = set()
        sheets = self._begun(plan) if record else plan.sheets(self.sheet_size(plan))
        for tasks in (tasks for sheet in sheets for tasks in missing_tasks(sheet, self.store)):
            # Two sheets may have a task in common, and nothing has finished it in between.
            new = np.flatnonzero([task not in seen for task in tasks.ids])
            seen.update(tasks.ids)
            if len(new):
                yield tasks.part(new, tasks.shots)

    def _calibration_for(self, setups: Sequence[Setup]) -> Plan:
        models = dict.fromkeys(each.model for setup in setups for each in setup.programs.values())
        game = ReadoutCalibration(model.circuit for model in models)
        bare = dataclasses.replace(self, mitigation=(), transformer=None, measure_readout=False)
        return bare.plan(game, Points.of({}))

    def _announce(self, plan: Plan) -> None:
        """Says so before a simulation that will be long."""
        overhead = _SHOTS_SECONDS * bool(plan.shots) + _RECORD_SECONDS * isinstance(
            self.store, DiskStore
        )
        each_point = sum(program.model.seconds_a_point + overhead for program in plan.programs)
        each_point += _SHARED_CASE_SECONDS * len(plan.setups) * plan.game.shares_shots
        announce_long_work(
            f"Simulating {len(plan.setups):,} cases at {len(plan.points):,} points",
            seconds=each_point * len(plan.points),
            cheaper="Fewer points, more --workers or --encoding strategy are quicker.",
        )

    def _begun(self, plan: Plan) -> Iterator[PlannedSheet]:
        with contextlib.closing(self.store):
            self.store.begin_run(plan)
            for sheet in plan.sheets(self.sheet_size(plan)):
                self.store.begin_sheet(sheet)
                yield sheet

    def _collected(self, plan: Plan) -> Generator[PlannedSheet, None, None]:
        """Yields each sheet once the store holds all its results."""
        with contextlib.ExitStack() as stack:
            advance = None
            for sheet in self._begun(plan):
                missing, size = missing_tasks(sheet, self.store), len(sheet.points)
                if missing and advance is None and self.runner.name is None:
                    self._announce(plan)
                self.runner.prepare(missing)
                # Preparing has a bar of its own, and a bar inside another would be hidden.
                advance = advance or stack.enter_context(progress_bar("Playing", len(plan.points)))
                collect(missing, self.store, self.runner, _scaled(advance, size))
                advance(0 if missing else size)
                self.computed += sum(map(len, missing))
                yield sheet

    def sheet_size(self, plan: Plan) -> int:
        size = self.runner.points_at_once or self.store.points_at_once
        # Cases that share shots keep each shot's effect on their sum, for a point at a time.
        return 1 if plan.game.shares_shots else size


def _scaled(advance: Callable[[float], None], scale: float) -> Callable[[float], None]:
    return lambda share: advance(share * scale)
