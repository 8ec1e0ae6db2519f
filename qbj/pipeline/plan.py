"""What a run consists of: a game's setups, at some points."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qbj.pipeline.game import Playable, Term
from qbj.pipeline.setups import Setup
from qbj.pipeline.sheets import PLAIN, Entry, Selection, Sheet
from qbj.pipeline.tasks import Program, Tasks
from qbj.support.angles import chunks
from qbj.support.points import Points, distinct_rows, take


@dataclasses.dataclass(frozen=True, eq=False)
class PlannedSheet(Sheet):
    """A sheet whose tasks can be run.

    Attributes:
        asked: Which points were asked for, and are not there only to be compared with.
        tasks: Each program's tasks.
    """

    asked: np.ndarray
    tasks: Sequence[Tasks]


@dataclasses.dataclass(frozen=True, eq=False)
class Plan:
    """A run that is ready to start.

    Attributes:
        summary: JSON fields that hold for all points. With the setups, they identify the run.
        points: The points to run, each once.
        asked: Which of them were asked for.
        shots: The shots for each task, or None for exact probabilities.
        calibration: The run that measures its readout errors, if they are measured.
    """

    game: Playable
    setups: Sequence[Setup]
    summary: Mapping[str, Any]
    points: Points
    asked: np.ndarray
    shots: int | None
    calibration: "Plan | None" = None

    @functools.cached_property
    def programs(self) -> list[Program]:
        return list(dict.fromkeys(p for setup in self.setups for p in setup.programs.values()))

    def sheets(self, size: int) -> Iterator[PlannedSheet]:
        """Yields the points in order, `size` at a time."""
        for rows in chunks(len(self.points), size):
            yield self._sheet(self.points[rows], self.asked[rows])

    def _sheet(self, points: Points, asked: np.ndarray) -> PlannedSheet:
        terms = list(self.game.terms(points))
        users: dict[Program, list[int]] = defaultdict(list)
        for case, setup in enumerate(self.setups):
            for program in dict.fromkeys(setup.programs.values()):
                users[program].append(case)

        tasks: dict[Program, Tasks] = {}
        rows: dict[tuple[Program, int], np.ndarray] = {}
        for program, cases in users.items():
            tasks[program], table = self._tasks(program, [terms[case] for case in cases])
            rows.update({(program, case): own for case, own in zip(cases, table, strict=True)})

        noiseless = functools.cache(lambda p: p.model.routed(tasks[p].parameters))
        entries = []
        for case, (setup, term) in enumerate(zip(self.setups, terms, strict=True)):
            plain = setup.programs[PLAIN]
            routed = term.ideal
            if self.game.is_scored:
                routed = setup.readout._tally_(noiseless(plain).take(rows[plain, case])).payoff
            selections = {
                name: Selection(tasks[program], rows[program, case])
                for name, program in setup.programs.items()
            }
            entries.append(Entry(setup.readout, term, routed, selections))
        return PlannedSheet(points, entries, asked, list(tasks.values()))

    def _tasks(self, program: Program, terms: Sequence[Term]) -> tuple[Tasks, np.ndarray]:
        """Returns the distinct tasks of some cases, and which one each case uses at each point."""
        shape = len(terms), len(terms[0].weight)
        shots = program.shots(self.shots)
        if not terms[0].parameters:
            return Tasks(program, {}, shots), np.zeros(shape, dtype=int)
        columns = {
            name: np.concatenate([term.parameters[name] for term in terms])
            for name in terms[0].parameters
        }
        firsts, places = distinct_rows(list(columns.values()))
        return Tasks(program, take(columns, firsts), shots), places.reshape(shape)
