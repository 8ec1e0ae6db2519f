"""Reading users' text files, and writing files whole or not at all."""

import codecs
import csv
import io
import os
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from qbj.support.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 1_000_000


def read_text(path: FilePath, kind: str) -> str:
    """Reads a small file as editors and spreadsheets save it: any BOM, any line ending."""
    name = os.fspath(path)
    try:
        with open(name, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the {kind} {name!r}: {cause_of(error)}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"The {kind} {name!r} is over 1 MB, the largest size accepted.")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"The {kind} {name!r} is not text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def prepare_folder(path: FilePath) -> Path:
    """Creates an output folder and proves that it can be written."""
    folder = Path(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, ValueError) as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else cause_of(error)
        raise InputError(
            f"Cannot write to the folder {str(folder)!r}: {cause}. Choose a writable folder."
        ) from None
    return folder


def prepare_outputs(*paths: FilePath | None) -> None:
    """Refuses output files that could not be written, before any long work starts."""
    for path in paths:
        if path is not None:
            if os.path.isdir(path):
                raise InputError(f"The output {os.fspath(path)!r} is a folder. Give a file name.")
            prepare_folder(Path(path).parent)


def write_file(path: FilePath, content: str | bytes) -> None:
    """Writes a file atomically: a failure leaves what was there before."""
    prepare_outputs(path)
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # A pipe or a device must not be replaced by a file.
            return
        partial.write_bytes(data)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {os.fspath(path)!r}: {cause_of(error)}.") from None
    finally:
        partial.unlink(missing_ok=True)


def write_csv(path: FilePath, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Writes a table. Text that a spreadsheet would run as a formula gets a leading quote."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for row in (header, *rows):
        writer.writerow(_inert(cell) for cell in row)
    write_file(path, buffer.getvalue())


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell


def cause_of(error: Exception) -> str:
    """Returns an error's reason without its number or file name."""
    return (getattr(error, "strerror", None) or str(error)).lower()
