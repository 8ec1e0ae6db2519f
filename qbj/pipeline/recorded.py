"""Reads runs from their records, so that they are analysed as fresh ones are."""

import functools
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence

import numpy as np

from qbj.devices.noise_sources import SOURCES
from qbj.mitigation.base import Mitigation
from qbj.mitigation.extrapolation import Extrapolation
from qbj.mitigation.methods import needs_readout_errors, variants_of
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.prediction import predicted_run
from qbj.pipeline.readout_calibration import ReadoutCalibration
from qbj.pipeline.recording import variant_names
from qbj.pipeline.run import Run
from qbj.pipeline.setups import PLAIN, Setup
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.stored_models import stored_model
from qbj.pipeline.tasks import Program, Tasks
from qbj.readouts.scoring import ScoringReadout
from qbj.records.folder import Folder, StoredBatch
from qbj.records.lines import Record
from qbj.records.upgrades import READOUT_UNKNOWN
from qbj.support.angles import chunks
from qbj.support.hashing import content_id
from qbj.support.points import PointKey, Points
from qbj.support.progress import notice, progress_bar, step_of

_RESULT_FIELDS = ("counts", "probabilities", "transfer")


class RecordedRun(Run):
    """The finished points of one run in a folder, read as exact probabilities or as shots.

    Args:
        folder: The folder, which must hold all the run's setups.
        game: The class of the game that was played.
        read_readout: Rebuilds a readout from a setup's record.
    """

    def __init__(
        self,
        folder: Folder,
        run_id: str,
        has_shots: bool,
        game: type[Playable],
        read_readout: Callable[[Record], ScoringReadout],
    ) -> None:
        self.folder, self.store, self.game = folder, DiskStore(folder), game
        self.summary = folder.runs[run_id]
        self.about, self.mitigation = self.summary["about"], ()
        self.has_shots, self._read_readout = has_shots, read_readout
        self._places = folder.points[run_id]
        # Hundreds of cases may share a few tasks, whose lines are long.
        self._heading = functools.lru_cache(64)(self._read_heading)
        self._records = [[folder.setups[n] for n in names] for names in self.summary["setups"]]
        by_id = {s["program"]: Program.from_record(s) for case in self._records for s in case}
        self._programs = [[by_id[setup["program"]] for setup in case] for case in self._records]

        self.readout_run = None
        if measured := self.summary.get("readout_calibration"):
            part = self._part(measured, has_shots, ReadoutCalibration)
            self.readout_run = part if part and len(part.points) else None
        finished = [
            (key in folder.asked[run_id], {name: point[name] for name in ("params", "label")})
            for key, point in zip(self._places, folder.read([*self._places.values()]), strict=True)
            if all(self._batches_of(point))
        ]
        names = list(finished[0][1]["params"]) if finished else []
        finished.sort(key=lambda pair: [pair[1]["params"][name] for name in names])
        self.points = _points([point for _, point in finished])
        self.asked = self.points[np.array([is_asked for is_asked, _ in finished], dtype=bool)]

    @functools.cached_property
    def setups(self) -> list[Setup]:  # type: ignore[override]
        names = [PLAIN, *variant_names(self.summary)]
        return [
            Setup(records[0], self._read_readout(records[0]), dict(zip(names, own, strict=True)))
            for records, own in zip(self._records, self._programs, strict=True)
        ]

    @functools.cached_property
    def budget(self) -> Mapping[str, Run]:  # type: ignore[override]
        """Is empty unless every source has every point that was asked for."""
        parts = {}
        programs = (program for setup in self.setups for program in setup.programs.values())
        is_sampled = self.has_shots and not all(program.is_exact for program in programs)
        for run_id, summary in self.folder.runs.items():
            if summary.get("budget_of") == self.summary["id"]:
                part = self._part(run_id, is_sampled, self.game)
                if part and len(part.points) and part.has(self.asked).all():
                    part.mitigation, parts[summary["source"]] = self.mitigation, part
        return {name: parts[name] for name in SOURCES} if parts.keys() >= {*SOURCES} else {}

    @functools.cached_property
    def prediction(self) -> Run | None:  # type: ignore[override]
        if self.summary["sampler"] is None:
            return None
        records = {setup["program"]: setup for case in self._records for setup in case}
        return predicted_run(self, lambda each: stored_model(self.folder.path, records[each.id]))

    def provenance(self) -> list[Record]:
        """Returns the `date` and the `versions` of every batch behind the points asked for."""
        points = self.folder.read([self._places[key] for key in self.asked.keys()])  # noqa: SIM118
        found = {b for point in points for batches in self._batches_of(point) for b in batches}
        batches = self.folder.read(sorted(found, key=lambda batch: (batch.path, batch.offset)))
        return [{"date": batch["date"], "versions": batch["versions"]} for batch in batches]

    def sheets(self, points: Points, with_parameters: bool = False) -> Generator[Sheet, None, None]:
        size = 1 if self._programs[0][0].is_shared else self.store.points_at_once
        with progress_bar("Reading", len(points)) as advance:
            for rows in chunks(len(points), size):
                sheet = self._sheet(points[rows], with_parameters)
                with step_of(advance, len(sheet.points), self._scoring_work(sheet)):
                    yield sheet

    def _sheet(self, points: Points, with_parameters: bool) -> Sheet:
        records = list(self.folder.read([self._places[key] for key in points.keys()]))  # noqa: SIM118
        numbers: dict[Program, dict[str, int]] = defaultdict(dict)
        terms, routed, rows = [], [], {}
        for case, programs in enumerate(self._programs):
            entries = [record["deals"][case] for record in records]
            for place, program in enumerate(programs):
                known, ids = numbers[program], (entry["tasks"][place] for entry in entries)
                rows[case, program] = np.array([known.setdefault(i, len(known)) for i in ids])
            heading = functools.partial(self._heading, programs[0])
            parameters = {}
            if with_parameters:
                values = [self.game.task_values(heading(entry["tasks"][0])) for entry in entries]
                parameters = _columns(values)
            names = ["weight", "settled", "ideal", "bit_chances", *entries[0].keys() & {"shares"}]
            terms.append(Term(parameters, *(np.array([e[n] for e in entries]) for n in names)))
            # Format 1 has a case's `routed` in its batches alone.
            own = (heading(e["tasks"][0]) if e["routed"] is None else e for e in entries)
            routed.append(np.array([each["routed"] for each in own]))
        tasks = {
            program: Tasks(program, {}, None if self._is_exact(program) else 0, list(known))
            for program, known in numbers.items()
        }
        return Sheet(points, self.setups, terms, routed, tasks, rows)

    def _is_exact(self, program: Program) -> bool:
        # Even an exact run samples its largest circuits by trajectories. A sampler has only shots.
        return not self.has_shots and (program.is_exact or not program.is_modelled)

    def _batches_of(self, point: Record) -> Iterator[list[StoredBatch]]:
        """Yields the batches of each of a point's tasks."""
        for programs, entry in zip(self._programs, point["deals"], strict=True):
            for program, task in zip(programs, entry["tasks"], strict=True):
                yield self.folder.batches(task, self._is_exact(program))

    def _read_heading(self, program: Program, task: str) -> Record:
        """Returns one of a task's batches, without its results."""
        batch = next(self.folder.read(self.folder.batches(task, self._is_exact(program))[:1]))
        return {name: value for name, value in batch.items() if name not in _RESULT_FIELDS}

    def _part(self, run_id: str, has_shots: bool, game: type[Playable]) -> "RecordedRun | None":
        if not _is_whole(self.folder, run_id):
            return None
        return RecordedRun(self.folder, run_id, has_shots, game, self._read_readout)


def finished_runs(
    folder: Folder,
    mitigation: Sequence[Mitigation],
    as_recorded: bool,
    game_of: Callable[[Record], type[Playable]],
    read_readout: Callable[[Record], ScoringReadout],
) -> Iterator[RecordedRun]:
    """Yields every run that has a finished point, with its exact results and its shots apart.

    Args:
        folder: The records.
        mitigation: The methods to apply. A run that lacks their circuits is left out.
        as_recorded: Whether each game takes only its usual ones of those, and is extrapolated
            through whatever folded circuits it has.
        game_of: Finds the game of a run's record.
        read_readout: Rebuilds a readout from a setup's record.
    """
    reported: dict[str, set[PointKey]] = defaultdict(set)
    # The same shots may have been analysed with measured readout errors too, which is better.
    by_merit = sorted(folder.runs, key=lambda n: ("readout_calibration" not in folder.runs[n], n))
    for run_id in by_merit:
        summary = folder.runs[run_id]
        if summary["game_kind"] == ReadoutCalibration.kind or "budget_of" in summary:
            continue  # It is a part of another run.
        game, recorded = game_of(summary), variant_names(summary)
        if lacking := [name for name in variants_of(mitigation) if name not in recorded]:
            notice(f"Left out a run on {summary['device']} with no circuits for {lacking[0]!r}.")
            continue
        unfinished = set(folder.asked[run_id])
        for has_shots in (False, True) if _is_whole(folder, run_id) else ():
            run = RecordedRun(folder, run_id, has_shots, game, read_readout)
            run.mitigation = mitigation
            if as_recorded:
                extrapolation = filter(None, [Extrapolation.of_variants(recorded)])
                run.mitigation = [*game.usual_mitigation(run, mitigation), *extrapolation]
            if run.about.get(READOUT_UNKNOWN):
                run.mitigation = [m for m in run.mitigation if not needs_readout_errors(m)]
            if len(run.asked):
                run.asked = run.asked[game.reportable(run)]
            if not (keys := set(run.asked.keys())):
                continue
            unfinished -= keys
            twins = reported[_twin_id(summary)]
            lacks_readout = "readout_calibration" in summary and run.readout_run is None
            if lacks_readout and any(map(needs_readout_errors, run.mitigation)):
                notice(
                    f"Left out a run on {summary['device']}, whose readout circuits have no "
                    "results yet. With --no-correct-readout it needs none."
                )
            elif run.summary["sampler"] is None or not keys <= twins:
                twins |= keys
                yield run
        if unfinished:
            _tell_of_unfinished(summary, len(unfinished))


def _twin_id(run: Record) -> str:
    """Is the same for runs that differ at most in whether they measure readout errors."""
    own = ("format_version", "id", "about", "design", "compiled", "couplers", "readout_calibration")
    return content_id({name: value for name, value in run.items() if name not in own})


def _tell_of_unfinished(summary: Record, count: int) -> None:
    if summary.get("imported"):
        notice(
            f"Left out {count:,} unfinished points from {summary['sampler']}. Each "
            "needs the counts of all its circuits and its control's. "
            "The same `qbj export` writes those that are missing."
        )
    else:
        notice(
            f"Left out {count:,} unfinished points of a run on {summary['device']}. Run its "
            "command again to finish them."
        )


def _is_whole(folder: Folder, run_id: str) -> bool:
    if run_id not in folder.runs:
        return False
    return all(name in folder.setups for names in folder.runs[run_id]["setups"] for name in names)


def _points(records: Sequence[Record]) -> Points:
    labels = np.array([record["label"] for record in records], dtype=object)
    return Points(_columns([record["params"] for record in records]), labels)


def _columns(rows: Sequence[Mapping[str, float]]) -> dict[str, np.ndarray]:
    return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}
