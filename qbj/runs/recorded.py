"""Rebuilds a run's sheets from its records, so that it is analysed as a fresh run is."""

import dataclasses
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from qbj.encodings.stored import read_readout
from qbj.games.base import Term
from qbj.mitigation.base import Mitigation
from qbj.runs.analysis import analyse
from qbj.runs.disk_store import DiskStore
from qbj.runs.folder import Folder
from qbj.runs.lines import Record
from qbj.runs.pipeline import TRIPLED
from qbj.runs.sheets import PLAIN, Entry, Selection, Sheet
from qbj.runs.totals import Figures, weigh
from qbj.support.angles import chunks
from qbj.support.points import PointKey, Points
from qbj.support.progress import track


@dataclasses.dataclass(frozen=True, eq=False)
class RecordedTasks:
    """Distinct tasks of one program, known by their ids alone."""

    ids: list[str]
    readout_errors: np.ndarray
    is_exact: bool
    is_shared: bool


class RecordedRun:
    """One run in a folder, read either as exact probabilities or as shots.

    Attributes:
        summary: The run's record.
        shots: For each finished point, the fewest shots that any task has there; None if `exact`.
    """

    def __init__(self, folder: Folder, run_id: str, exact: bool) -> None:
        self._folder, self._exact = folder, exact
        self._places = folder.points[run_id]
        self.summary = folder.runs[run_id]
        self.shots: dict[PointKey, int | None] = {}
        ids = self.summary["setups"]
        if not all(name in folder.setups for names in ids for name in names):
            return
        self.setups = [[folder.setups[name] for name in names] for names in ids]
        for key, point in zip(self._places, folder.read([*self._places.values()]), strict=True):
            found = [
                folder.batches(task, self._is_exact(setup))
                for setups, case in zip(self.setups, point["deals"], strict=True)
                for setup, task in zip(setups, case["tasks"], strict=True)
            ]
            if all(found):
                fewest = min(sum(batch.shots or 0 for batch in batches) for batches in found)
                self.shots[key] = None if exact else fewest

    def points(self, keys: Sequence[PointKey]) -> Points:
        """Returns some points with the values that they were run at, unrounded."""
        return _points(list(self._folder.read([self._places[key] for key in keys])))

    def figures(self, keys: Sequence[PointKey], mitigation: Sequence[Mitigation]) -> Figures:
        """Returns the figures at some finished points."""
        store = DiskStore(self._folder)
        self._readouts = [read_readout(setups[0]) for setups in self.setups]
        is_shared = any(setup["program"] != setup["id"] for setup in self.setups[0])
        parts = []
        for rows in track(chunks(len(keys), 1 if is_shared else store.points_at_once), "Reading"):
            sheet = self._sheet(list(self._folder.read([self._places[key] for key in keys[rows]])))
            parts.append(weigh(analyse(sheet, store, mitigation), len(sheet.points)))
        return Figures.joined(parts)

    def _is_exact(self, setup: Record) -> bool:
        # Even an exact run samples its largest circuits by trajectories. A sampler has only shots.
        return self._exact and (setup["exact"] or setup["sampler"] is not None)

    def _sheet(self, points: list[Record]) -> Sheet:
        lists: dict[str, RecordedTasks] = {}
        rows_of: dict[str, dict[str, int]] = defaultdict(dict)

        def select(setup: Record, ids: list[str]) -> Selection:
            program, rows = setup["program"], rows_of[setup["program"]]
            if program not in lists:
                errors, is_shared = np.array(setup["misreads"]), program != setup["id"]
                lists[program] = RecordedTasks([], errors, self._is_exact(setup), is_shared)
            for task in ids:
                if task not in rows:
                    rows[task] = len(rows)
                    lists[program].ids.append(task)
            return Selection(lists[program], np.array([rows[task] for task in ids]))

        entries = []
        for index, setups in enumerate(self.setups):
            cases = [point["deals"][index] for point in points]
            selections = {
                name: select(setups[place], [case["tasks"][place] for case in cases])
                for place, name in enumerate([PLAIN, *variant_names(self.summary)])
            }
            names = "weight", "settled", "ideal", "bit_chances"
            term = Term({}, **{name: np.array([case[name] for case in cases]) for name in names})
            routed = np.array([self._routed(setups[0], case) for case in cases])
            entries.append(Entry(self._readouts[index], term, routed, selections))
        return Sheet(_points(points), entries)

    def _routed(self, setup: Record, case: Record) -> float:
        if case["routed"] is not None:
            return case["routed"]
        batches = self._folder.batches(case["tasks"][0], self._is_exact(setup))
        return next(self._folder.read(batches[:1]))["routed"]


def variant_names(run: Record) -> list[str]:
    """Returns the names of the further circuits that a run has for each case."""
    return run.get("variants", TRIPLED if run["extrapolated"] else [])


def _points(records: Sequence[Record]) -> Points:
    columns = {n: np.array([each["params"][n] for each in records]) for n in records[0]["params"]}
    return Points(columns, np.array([each["label"] for each in records], dtype=object))
