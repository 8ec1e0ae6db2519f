"""Reads a folder of records. Only an index stays in memory; results are read when needed."""

import contextlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from qbj.records.files import line_at, lines_of, open_records, record_files
from qbj.records.lines import NotJsonError, Record, UnreadableLineError, decode, is_cut_short
from qbj.records.upgrades import upgraded
from qbj.support.errors import InputError, file_path
from qbj.support.files import FilePath
from qbj.support.points import PointKey, point_key
from qbj.support.progress import notice


class Place(NamedTuple):
    """Where a record's line starts."""

    path: Path
    offset: int


class StoredBatch(NamedTuple):
    """One recorded result of a task; `shots` is None for exact probabilities."""

    id: int
    shots: int | None
    path: Path
    offset: int


class Folder:
    """The records in a folder and the folders below it. A record that comes twice counts once.

    Attributes:
        runs: Each run's record, by its id.
        last_files: The name of the latest file that has each run.
        setups: Each setup's record, by its id.
        points: For each run, where the record of each point is.
        asked: For each run, the points that were asked for and are not only a control.
        jobs: Where the record of each job on the Quantum Engine is, by its id.
        failures: The ids of the jobs that will never give results.
    """

    def __init__(self, folder: FilePath) -> None:
        self.path = Path(file_path("folder", folder))
        if not os.path.isdir(self.path):
            raise InputError(
                f"{str(folder)!r} is not a folder. Give one that `qbj compare --out` has written."
            )
        self.runs: dict[str, Record] = {}
        self.last_files: dict[str, str] = defaultdict(str)
        self.setups: dict[str, Record] = {}
        self.points: dict[str, dict[PointKey, Place]] = defaultdict(dict)
        self.asked: dict[str, set[PointKey]] = defaultdict(set)
        self.jobs: dict[str, Place] = {}
        self.failures: set[str] = set()
        self._batches: dict[int, tuple[StoredBatch, ...]] = {}
        for path in record_files(self.path):
            self.scan(path)

    def scan(self, path: Path) -> None:
        """Checks a file and adds its records to the index."""
        torn, has_records = None, False
        for number, (offset, line) in enumerate(lines_of(path), 1):
            if not line.strip():
                continue
            if torn:
                raise self._refusal(path, *torn)
            try:
                self.index(decode(line), path, offset)
                has_records = True
            except NotJsonError as error:
                if not (has_records or line.strip("\0\r\n")):
                    raise InputError(
                        f"Cannot read {path}: it holds only zero bytes where its records should "
                        "start, as after a failed copy or a disk fault. Nothing was changed. "
                        "Restore the file, or move it out of the folder to have its results "
                        "computed again."
                    ) from None
                if not is_cut_short(line, has_records):
                    raise self._refusal(path, number, str(error)) from None
                torn = number, str(error)
            except UnreadableLineError as error:
                raise self._refusal(path, number, str(error)) from None
        if torn:
            notice(f"Warning: skipped the torn last line of {path}, line {torn[0]}.")

    def batches(self, task: str, exact: bool) -> list[StoredBatch]:
        """Returns a task's exact result, or its batches of shots."""
        found = [b for b in self._batches.get(int(task, 16), ()) if (b.shots is None) == exact]
        return sorted(found, key=lambda batch: batch.id)

    def has(self, record: Record) -> bool:
        """Whether a run's, a setup's or a point's record would add nothing."""
        if record["kind"] == "point":
            known = self.asked if record["asked"] else self.points
            return point_key(record["params"], record["label"]) in known[record["run"]]
        if record["kind"] == "run":  # One of an older format lacks some fields.
            run, added = self.runs.get(record["id"]), ("about", "design", "compiled")
            return run is not None and all(run.get(n) or not record.get(n) for n in added)
        return record["id"] in self.setups

    def every_batch(self) -> list[StoredBatch]:
        return [batch for batches in self._batches.values() for batch in batches]

    def read(self, places: Sequence[Place | StoredBatch]) -> Iterator[Record]:
        """Yields the records at some places, which `scan` has checked."""
        with contextlib.ExitStack() as stack:
            current = None
            for place in places:
                if place.path != current:
                    stack.close()
                    current, file = place.path, stack.enter_context(open_records(place.path))
                yield upgraded(json.loads(line_at(file, place.offset)))

    def index(self, record: Record, path: Path, offset: int) -> None:
        """Adds a record that is known to be whole."""
        place, record = Place(path, offset), upgraded(record)
        match record["kind"]:
            case "run":
                self.last_files[record["id"]] = max(self.last_files[record["id"]], path.name)
                if not self.has(record):
                    self.runs[record["id"]] = record
            case "setup":
                self.setups.setdefault(record["id"], record)
            case "point":
                key = point_key(record["params"], record["label"])
                self.points[record["run"]].setdefault(key, place)
                if record["asked"]:
                    self.asked[record["run"]].add(key)
            case "job":
                self.jobs.setdefault(record["id"], place)
            case "job_failure":
                self.failures.add(record["job_id"])
            case "batch":
                task, batch = int(record["task"], 16), int(record["id"], 16)
                known = self._batches.get(task, ())
                if all(other.id != batch for other in known):
                    self._batches[task] = (*known, StoredBatch(batch, record["shots"], *place))

    @staticmethod
    def _refusal(path: Path, number: int, cause: str) -> InputError:
        return InputError(
            f"Cannot read {path}, line {number}: {cause}. Nothing was changed. Restore the file, "
            "move it out of the folder, or delete that line to have its result computed again."
        )
