"""Keeps a sampler's shots, which may have been paid for, whatever else goes wrong."""

import contextlib
import math
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import cirq
import platformdirs

from qbj.circuits.bits import bit_counts
from qbj.circuits.measurements import Measurements
from qbj.pipeline import recording
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.runners.jobs import failure_record
from qbj.pipeline.runners.replays import BEYOND_CHANCE, chance_of_repeat
from qbj.pipeline.tasks import Batch, Tasks
from qbj.records.folder import Folder
from qbj.records.journal import append_records
from qbj.records.lines import Record
from qbj.simulators.distributions import Distribution, Histogram
from qbj.support.errors import InputError
from qbj.support.files import FilePath, prepare_folder, write_file
from qbj.support.progress import notice

if TYPE_CHECKING:
    from qbj.pipeline.pipeline import PlannedRun


class UnusableResultsError(InputError):
    """Results that are not those of the circuit that was sent."""


class SamplerStore(DiskStore):
    """A folder of records for shots that cannot be had again for nothing.

    Shots that repeat earlier ones, as those of a sampler that was seeded again do, are left out.
    One result may agree by chance, so such results wait until others have settled the matter.
    """

    def __init__(self, folder: Folder, is_new: bool = False) -> None:
        super().__init__(folder)
        self._is_unannounced = is_new
        self._suspects: list[Record] = []
        self._chance = 1.0  # That new shots would agree as the suspects do.

    def begin_run(self, run: "PlannedRun") -> None:
        if self._is_unannounced:
            self._is_unannounced = False
            notice(f"The shots are kept in {self.folder.path}")
        super().begin_run(run)

    def counts(
        self,
        results: Sequence[cirq.Result],
        points: int,
        bits: int,
        measurements: Measurements | None = None,
    ) -> Histogram:
        """Counts each result's bit strings. If that fails, the results are saved as they came."""
        try:
            if len(results) != points:
                raise ValueError(f"there are {len(results)} for {points} points")
            if not all(result.repetitions for result in results):
                raise ValueError("one has no shots")
            counts = [bit_counts(result, measurements) for result in results]
            if any(len(string) != bits or string.strip("01") for row in counts for string in row):
                raise ValueError(f"their shots are not strings of {bits} bits")
            return Histogram.from_weights(counts)
        except (ValueError, MemoryError) as error:
            path = self.folder.path / f"unread-{uuid.uuid4().hex[:12]}.json"
            plain = [cirq.ResultDict(params=r.params, records=r.records) for r in results]
            write_file(path, cirq.to_json(plain, indent=None))
            cause = str(error).split(". ")[0] or "they do not fit in memory"
            raise UnusableResultsError(
                f"Cannot use the sampler's results: {cause}. They are saved in {path}, which "
                "cirq.read_json opens."
            ) from None

    def add(self, batch: Batch) -> None:
        new, suspects, chances, is_fresh = [], [], [], False
        for record in recording.batch_records(batch, self.routed):
            earlier = list(self.folder.read(self.folder.batches(record["task"], exact=False)))
            # A circuit with one outcome gives the same result every time, and rightly so.
            if not earlier or len(record["counts"]) == 1:
                new.append(record)
                continue
            suspects.append(record)
            chance = chance_of_repeat(record, earlier)
            chances.append(1.0 if chance is None else chance)
            is_fresh |= chance is None
        was_replaying = self._chance < BEYOND_CHANCE
        if is_fresh and not was_replaying:
            self._chance = min(chances)
        else:
            self._chance *= math.prod(chances)
        self._suspects += suspects
        self._keep(new)
        if self._chance >= BEYOND_CHANCE:
            if is_fresh:
                self._settle()
            return
        repeated = {record["job_id"] for record in self._suspects if "job_id" in record}
        self._keep([failure_record({"id": job}, "It repeats earlier shots.") for job in repeated])
        self._suspects = []
        if not was_replaying:
            notice(
                "The sampler repeats shots that the folder already has, as it does when it is "
                "given the same seed again. They add nothing, so the run has fewer shots than were "
                "asked for. Give the sampler a new seed."
            )

    def distribution(self, tasks: Tasks) -> Distribution:
        self._settle()
        return super().distribution(tasks)

    def close(self) -> None:
        try:
            self._settle()
        finally:
            super().close()

    def _settle(self) -> None:
        """Takes the suspects for new shots."""
        suspects, self._suspects = self._suspects, []
        self._chance = self._chance if self._chance < BEYOND_CHANCE else 1.0
        self._keep(suspects)

    def _keep(self, new: list[Record]) -> None:
        try:
            if new:
                self.write(new)
        except InputError as error:
            if (spare := _kept_elsewhere(new)) is None:
                raise
            raise InputError(
                f"{error} The last results are in {spare}: first copy that file into "
                f"{self.folder.path}."
            ) from None


@contextlib.contextmanager
def sampler_store(out: FilePath | None) -> Iterator[SamplerStore]:
    """Opens the folder `out`, or else a new and lasting one, which is removed if no shot comes."""
    path = _new_folder(_lasting_place()) if out is None else prepare_folder(out)
    store = SamplerStore(Folder(path), is_new=out is None)
    try:
        yield store
    except BaseException as error:
        if not _holds_shots(store):
            raise
        message = f"The results so far are kept in {path}."
        if out is None:
            message += f" To go on from there, add --out {path}"
        if isinstance(error, InputError):
            raise InputError(f"{error} {message}") from error.__cause__
        # The error may be the user's own, or Ctrl-C, and must stay what it is.
        error.add_note(message)
        notice(message)
        raise
    finally:
        store.close()
        if out is None and not _holds_shots(store):
            shutil.rmtree(path, ignore_errors=True)


def _lasting_place() -> Path:
    return Path(os.environ.get("QBJ_DATA_DIR") or platformdirs.user_data_dir("qbj"), "records")


def _new_folder(parent: FilePath) -> Path:
    day = recording.now()[:10]
    return prepare_folder(Path(parent, f"qbj-{day}-{uuid.uuid4().hex[:8]}"))


def _kept_elsewhere(records: list[Record]) -> Path | None:
    """Returns a new file of records. A folder's disk may be full or gone, and another one not."""
    for parent in (_lasting_place(), tempfile.gettempdir()):
        with contextlib.suppress(InputError):
            return append_records(_new_folder(parent), records)
    return None


def _holds_shots(store: SamplerStore) -> bool:
    folder = store.folder
    return bool(folder.jobs or folder.every_batch() or any(folder.path.glob("unread-*.json")))
