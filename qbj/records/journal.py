"""Appends records to a file that no other run writes to."""

import contextlib
import datetime
import io
import os
import uuid
from collections.abc import Iterable
from pathlib import Path

from qbj.records.lines import Record, encode_all
from qbj.support.errors import InputError
from qbj.support.files import cause_of


class Journal:
    """A new file in a folder, made when the first records come.

    A name of its own for each run means that runs need no lock, that a torn line stays the last of
    its file, and that two folders' files can be copied together.

    Args:
        folder: The folder.
        heading: The records that every file starts with.
    """

    def __init__(self, folder: Path, heading: bytes) -> None:
        now = datetime.datetime.now(datetime.UTC)
        stamp = f"{now:%Y%m%dT%H%M%S}-{now.microsecond:05x}"  # The names sort by time.
        self.path = folder / f"results-{stamp}{uuid.uuid4().hex[:7]}.jsonl"
        self._heading = heading
        self._file: io.FileIO | None = None

    def append(self, lines: bytes) -> int:
        """Returns the file's new length, once the lines are on the disk."""
        try:
            if self._file is None:
                self._file, lines = io.FileIO(self.path, "x"), self._heading + lines
            self._write(self._file, lines)
            return self._file.tell()
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {cause_of(error)}. What was finished is kept; make "
                "room and run the same command again to go on."
            ) from None

    def close(self) -> None:
        if self._file is not None:
            self._file.close()

    @staticmethod
    def _write(file: io.FileIO, lines: bytes) -> None:
        start, written = file.tell(), 0
        try:
            while written < len(lines):
                written += file.write(lines[written:])
            os.fsync(file.fileno())
        except OSError:
            with contextlib.suppress(OSError):  # Keep the whole lines, and leave no torn one.
                file.truncate(start + lines.rfind(b"\n", 0, written) + 1)
            raise


def append_records(folder: Path, records: Iterable[Record]) -> Path:
    """Adds records to a folder, in a new file whose path it returns."""
    with contextlib.closing(Journal(folder, b"")) as journal:
        journal.append(encode_all(records))
    return journal.path
