"""A sheet: every case of a run at some of its points, with the tasks that they need."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from qbj.pipeline.game import Playable, Term
from qbj.pipeline.setups import PLAIN, Setup
from qbj.pipeline.tasks import Program, Tasks
from qbj.support.points import Points, distinct_rows, take


@dataclasses.dataclass(frozen=True, eq=False)
class Sheet:
    """Some points of a run, planned or recorded. A long run has many, so its memory stays flat.

    Attributes:
        terms: Each case's term.
        routed: The value of each case's compiled circuit without noise.
        tasks: Each program's distinct tasks.
        rows: For a case's number and a program, which of those tasks the case uses at each point.
    """

    points: Points
    setups: Sequence[Setup]
    terms: Sequence[Term]
    routed: Sequence[np.ndarray]
    tasks: Mapping[Program, Tasks]
    rows: Mapping[tuple[int, Program], np.ndarray]

    def task_id(self, case: int, program: Program, point: int) -> str:
        return self.tasks[program].ids[self.rows[case, program][point]]


def plan_sheet(game: Playable, setups: Sequence[Setup], points: Points, shots: int | None) -> Sheet:
    terms = list(map(Setup.with_values, setups, game.terms(points)))
    tasks, rows = tasks_for(setups, terms, shots)
    routed = [term.ideal for term in terms]
    noiseless = functools.cache(lambda program: program.model.routed(tasks[program].parameters))
    for case, setup in enumerate(setups if game.is_scored else ()):
        plain = setup.programs[PLAIN]
        routed[case] = setup.readout._tally_(noiseless(plain).take(rows[case, plain])).payoff
    return Sheet(points, setups, terms, routed, tasks, rows)


def tasks_for(
    setups: Sequence[Setup], terms: Sequence[Term], shots: int | None = None
) -> tuple[dict[Program, Tasks], dict[tuple[int, Program], np.ndarray]]:
    """Returns a sheet's `tasks` and `rows`."""
    users: dict[Program, list[int]] = defaultdict(list)
    for case, setup in enumerate(setups):
        for program in dict.fromkeys(setup.programs.values()):
            users[program].append(case)
    tasks: dict[Program, Tasks] = {}
    rows: dict[tuple[int, Program], np.ndarray] = {}
    for program, cases in users.items():
        tasks[program], table = _distinct_tasks(program, [terms[case] for case in cases], shots)
        rows.update({(case, program): own for case, own in zip(cases, table, strict=True)})
    return tasks, rows


def _distinct_tasks(
    program: Program, terms: Sequence[Term], shots: int | None
) -> tuple[Tasks, np.ndarray]:
    """Returns the distinct tasks of some cases, and which one each case uses at each point."""
    shape = len(terms), len(terms[0].weight)
    if not terms[0].parameters:
        return Tasks(program, {}, program.shots(shots)), np.zeros(shape, dtype=int)
    columns = {
        n: np.concatenate([term.parameters[n] for term in terms]) for n in terms[0].parameters
    }
    firsts, places = distinct_rows(list(columns.values()))
    return Tasks(program, take(columns, firsts), program.shots(shots)), places.reshape(shape)
