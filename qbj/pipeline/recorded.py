"""Rebuilds a run's sheets from its records, so that it is analysed as a fresh run is."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.encodings.stored import read_readout
from qbj.mitigation.base import Mitigation
from qbj.pipeline.analysis import Analysis
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.game import Term
from qbj.pipeline.measured_readout import MeasuredReadout
from qbj.pipeline.pipeline import TRIPLED
from qbj.pipeline.sheets import PLAIN, Entry, Selection, Sheet
from qbj.pipeline.tasks import task_values
from qbj.pipeline.totals import Detail, Figures, weigh
from qbj.readouts.scoring import ScoringReadout
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.angles import chunks
from qbj.support.points import PointKey, Points
from qbj.support.progress import track

_HEADING = ("gamma", "theta", "move", "params", "routed")


@dataclasses.dataclass(frozen=True, eq=False)
class RecordedTasks:
    """Distinct tasks of one program, known by their ids alone."""

    ids: list[str]
    readout_errors: np.ndarray
    bit_names: list[str]
    is_exact: bool
    is_shared: bool


class RecordedRun:
    """One run in a folder, read either as exact probabilities or as shots.

    Attributes:
        summary: The run's record.
        shots: For each finished point, the fewest shots that any task has there; None if `exact`.
        calibration: The run that measured its readout errors. Without it no point is finished.
    """

    def __init__(self, folder: Folder, run_id: str, exact: bool) -> None:
        self.folder, self._exact = folder, exact
        self._places = folder.points[run_id]
        # Hundreds of deals may share a few tasks, whose lines are long.
        self._batch_heading = functools.lru_cache(64)(self._read_heading)
        self.summary = folder.runs[run_id]
        self.shots: dict[PointKey, int | None] = {}
        self.calibration: RecordedRun | None = None
        ids = self.summary["setups"]
        if not all(name in folder.setups for names in ids for name in names):
            return
        if "readout_calibration" in self.summary:
            if self.summary["readout_calibration"] not in folder.runs:
                return
            self.calibration = RecordedRun(folder, self.summary["readout_calibration"], exact)
            if not self.calibration.shots:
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

    def provenance(self, keys: Sequence[PointKey]) -> list[Record]:
        """Returns the `date` and the `versions` of every batch behind some points."""
        tasks = {
            (task, self._is_exact(setup))
            for point in self.folder.read([self._places[key] for key in keys])
            for setups, case in zip(self.setups, point["deals"], strict=True)
            for setup, task in zip(setups, case["tasks"], strict=True)
        }
        batches = self.folder.read(
            [b for task in sorted(tasks) for b in self.folder.batches(*task)]
        )
        return [{"date": batch["date"], "versions": batch["versions"]} for batch in batches]

    def points(self, keys: Sequence[PointKey]) -> Points:
        """Returns some points with the values that they were run at, unrounded."""
        return _points(list(self.folder.read([self._places[key] for key in keys])))

    def figures(
        self,
        keys: Sequence[PointKey],
        mitigation: Sequence[Mitigation],
        detail: Detail | None = None,
    ) -> Figures:
        """Returns the figures at some finished points."""
        store, readout = DiskStore(self.folder), None
        if self.calibration:
            readout = MeasuredReadout(self.calibration.sheet([*self.calibration.shots]), store)
        analysis = Analysis(store, mitigation, readout)
        is_shared = any(setup["program"] != setup["id"] for setup in self.setups[0])
        parts = []
        for rows in track(chunks(len(keys), 1 if is_shared else store.points_at_once), "Reading"):
            sheet = self.sheet(keys[rows], with_parameters=detail is not None)
            parts.append(weigh(analysis.of(sheet), len(sheet.points), detail))
        return Figures.joined(parts)

    @functools.cached_property
    def _readouts(self) -> list[ScoringReadout]:
        return [read_readout(setups[0]) for setups in self.setups]

    def _is_exact(self, setup: Record) -> bool:
        # Even an exact run samples its largest circuits by trajectories. A sampler has only shots.
        return self._exact and (setup["exact"] or setup["sampler"] is not None)

    def sheet(self, keys: Sequence[PointKey], with_parameters: bool = False) -> Sheet:
        """Rebuilds the sheet of some finished points. Its terms' parameters take more reading."""
        points = list(self.folder.read([self._places[key] for key in keys]))
        lists: dict[str, RecordedTasks] = {}
        rows_of: dict[str, dict[str, int]] = defaultdict(dict)

        def select(setup: Record, ids: list[str]) -> Selection:
            program, rows = setup["program"], rows_of[setup["program"]]
            if program not in lists:
                errors, is_shared = np.array(setup["misreads"]), program != setup["id"]
                lists[program] = RecordedTasks(
                    [], errors, setup["qubits"], self._is_exact(setup), is_shared
                )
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
            parameters = self._parameters(setups[0], cases) if with_parameters else {}
            term = Term(
                parameters, **{name: np.array([case[name] for case in cases]) for name in names}
            )
            routed = np.array([self._routed(setups[0], case) for case in cases])
            entries.append(Entry(self._readouts[index], term, routed, selections))
        return Sheet(_points(points), entries)

    def _parameters(self, setup: Record, cases: Sequence[Record]) -> dict[str, np.ndarray]:
        points = [task_values(self._first_batch(setup, case)) for case in cases]
        return {name: np.array([point[name] for point in points]) for name in points[0]}

    def _routed(self, setup: Record, case: Record) -> float:
        return (
            self._first_batch(setup, case)["routed"] if case["routed"] is None else case["routed"]
        )

    def _first_batch(self, setup: Record, case: Record) -> Record:
        """Returns a batch of a case's own circuit, without its results."""
        return self._batch_heading(case["tasks"][0], self._is_exact(setup))

    def _read_heading(self, task: str, exact: bool) -> Record:
        batch = next(self.folder.read(self.folder.batches(task, exact)[:1]))
        return {name: batch[name] for name in _HEADING if name in batch}


def variant_names(run: Record) -> list[str]:
    """Returns the names of the further circuits that a run has for each case."""
    return run.get("variants", TRIPLED if run["extrapolated"] else [])


def _points(records: Sequence[Record]) -> Points:
    columns = {n: np.array([each["params"][n] for each in records]) for n in records[0]["params"]}
    return Points(columns, np.array([each["label"] for each in records], dtype=object))
