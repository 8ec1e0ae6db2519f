"""What a machine's calibration says that its run will show."""

import dataclasses
from collections.abc import Callable, Generator

from qbj.pipeline.model import DeviceModel
from qbj.pipeline.run import Run
from qbj.pipeline.setups import with_programs
from qbj.pipeline.sheets import Sheet, tasks_for
from qbj.pipeline.store import MemoryStore
from qbj.pipeline.stored_models import LostFileError
from qbj.pipeline.tasks import Batch, Program
from qbj.simulators.backend import one_blas_thread
from qbj.support.points import Points
from qbj.support.progress import notice, track


class PredictedRun(Run):
    """A run's very circuits, at its points and with its mitigation, on an exact model."""

    def __init__(self, run: Run, model_of: Callable[[Program], DeviceModel]) -> None:
        self.summary, self.about, self.mitigation = run.summary, run.about, run.mitigation
        self.points, self.asked, self._run = run.points, run.asked, run
        self.has_shots, self.store, self.readout_run, self.budget = False, MemoryStore(), None, {}
        self.setups = with_programs(
            run.setups, lambda each: dataclasses.replace(each, sampler=None, source=model_of(each))
        )

    def sheets(self, points: Points, with_parameters: bool = False) -> Generator[Sheet, None, None]:
        for own in self._run.planned_sheets(points):
            sheet = Sheet(
                own.points, self.setups, own.terms, own.routed, *tasks_for(self.setups, own.terms)
            )
            self.store.begin_sheet(sheet)
            with one_blas_thread():
                for program, tasks in track(sheet.tasks.items(), "Predicting"):
                    self.store.add(Batch(tasks, program.model.observe(tasks.parameters, None, [])))
            yield sheet


def predicted_run(run: Run, model_of: Callable[[Program], DeviceModel | None]) -> Run | None:
    """Returns a sampler's run on its calibration's model, if it has one that is within reach."""
    programs = dict.fromkeys(program for setup in run.setups for program in setup.programs.values())
    place = f"{run.summary['device']}, run by {run.summary['sampler']}"
    try:
        models = {each: model for each in programs if (model := model_of(each))}
    except LostFileError as error:
        notice(f"There is no prediction for {place}: {error}.")
        return None
    if len(models) < len(programs):
        return None
    if not all(model.is_exact for model in models.values()):
        notice(f"There is no prediction for {place}: its circuits are too wide for exact noise.")
        return None
    return PredictedRun(run, models.__getitem__)
