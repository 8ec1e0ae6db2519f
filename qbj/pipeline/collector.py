"""Runs whatever a sheet needs that the store does not hold yet."""

from collections.abc import Callable, Iterator

import numpy as np

from qbj.pipeline.plan import PlannedSheet
from qbj.pipeline.runners.base import Runner
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Tasks


def missing_tasks(sheet: PlannedSheet, store: Store) -> list[Tasks]:
    """Returns a sheet's unfinished tasks, each group with the number of shots that it lacks."""
    return [part for tasks in sheet.tasks for part in _lacking(tasks, store)]


def collect(
    missing: list[Tasks], store: Store, runner: Runner, advance: Callable[[float], None]
) -> None:
    """Runs some tasks, and stores each result as it comes.

    Args:
        missing: The tasks.
        store: Keeps the results.
        runner: Runs the tasks.
        advance: Is told each batch's share of the whole work.
    """
    work = sum(map(_work, missing))
    for batch in runner.run(missing, store):
        store.add(batch)
        advance(_work(batch.tasks) / work)


def _lacking(tasks: Tasks, store: Store) -> Iterator[Tasks]:
    held = store.held(tasks)
    if not held.any():
        yield tasks
    elif tasks.shots is None:
        if not held.all():
            yield tasks.part(np.flatnonzero(held == 0), None)
    else:
        for shots in np.unique(held[held < tasks.shots]).tolist():
            yield tasks.part(np.flatnonzero(held == shots), tasks.shots - shots)


def _work(tasks: Tasks) -> int:
    return len(tasks) * (tasks.shots or 1)
