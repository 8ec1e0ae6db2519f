"""Keeps a sampler's shots, which may have been paid for, whatever else goes wrong."""

import contextlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

import cirq

from qbj.circuits.bits import bit_counts
from qbj.pipeline import recording
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.tasks import Batch
from qbj.records.folder import Folder
from qbj.records.journal import append_records
from qbj.simulators.distributions import Histogram
from qbj.support.errors import InputError
from qbj.support.files import FilePath, prepare_folder, write_file
from qbj.support.progress import notice


class UnusableResultsError(InputError):
    """Results that are not those of the circuit that was sent."""


class SamplerStore(DiskStore):
    """A folder of records for shots that cannot be had again for nothing."""

    def counts(self, results: Sequence[cirq.Result], points: int, bits: int) -> Histogram:
        """Counts each result's bit strings. If that fails, the results are saved as they came."""
        try:
            if len(results) != points:
                raise ValueError(f"there are {len(results)} for {points} points")
            if not all(result.repetitions for result in results):
                raise ValueError("one has no shots")
            counts = [bit_counts(result) for result in results]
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
        new = recording.batch_records(batch, self.routed)
        try:
            self.write(new)
        except InputError as error:
            # The folder's disk may be full or gone, and another one not.
            try:
                spare = append_records(_new_folder(), new)
            except (InputError, OSError):
                raise error from None
            raise InputError(
                f"{error} The last results are in {spare}: first copy that file into "
                f"{self.folder.path}."
            ) from None


@contextlib.contextmanager
def sampler_store(out: FilePath | None, always_keep: bool) -> Iterator[SamplerStore]:
    """Opens the folder `out`, or a new one that is kept if the run fails with shots in it.

    Args:
        out: The user's folder, if there is one.
        always_keep: Whether a new folder outlasts a run that ends well.
    """
    store = SamplerStore(Folder(_new_folder() if out is None else prepare_folder(out)))
    path = store.folder.path
    is_kept = out is not None or always_keep
    try:
        yield store
    except BaseException as error:
        is_kept = True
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
        if out is None and not (is_kept and _holds_shots(store)):
            shutil.rmtree(path, ignore_errors=True)


def _new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="qbj-records-"))


def _holds_shots(store: SamplerStore) -> bool:
    folder = store.folder
    return bool(folder.jobs or folder.every_batch() or any(folder.path.glob("unread-*.json")))
