"""Reading users' text files, and writing files whole or not at all."""

import contextlib
import csv
import io
import itertools
import os
import re
import tempfile
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

from qbj.support.errors import InputError, file_path

FilePath: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 1_000_000

# What Windows saves text in. With more to choose from, a short file's one accent is often misread.
_ENCODINGS = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "gb18030"),
)
_SAMPLED_LINES = 50
_SAMPLED_CHARACTERS = 10_000

# What comes along with text that is copied: a terminal's colours, and Markdown's code fences.
_PASTED = re.compile(r"\x1b\[[0-9;]{0,40}m|^```\w{0,20}$", re.MULTILINE)


def read_bytes(path: FilePath, kind: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Reads a small file of a user's."""
    name = file_path(f"The {kind}", path)
    try:
        with open(name, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the {kind} {name!r}: {cause_of(error)}.") from None
    if len(data) > limit:
        raise InputError(
            f"The {kind} {name!r} is over {limit / 1e6:g} MB, the largest size accepted."
        )
    return data


def read_text(path: FilePath, kind: str, limit: int = MAX_FILE_BYTES) -> str:
    """Reads a small file as editors and spreadsheets save it: any encoding, any line ending."""
    return decode_text(read_bytes(path, kind, limit), f"The {kind} {os.fspath(path)!r}")


def decode_text(data: bytes, name: str) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        import chardet

        start = error.start - error.start % _SAMPLED_CHARACTERS  # It judges by the beginning.
        guess = chardet.detect(data[start:], include_encodings=_ENCODINGS)
        text = data.decode(guess["encoding"] or "utf-8", errors="replace")
    if "\0" in text:
        raise InputError(f"{name} is not text. Save it as UTF-8.")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return _PASTED.sub("", text)


def separator_of(lines: Iterable[str], candidates: str) -> str:
    """Returns what separates the cells in a table's first lines, or else the last candidate."""
    import clevercsv

    sample = "\n".join(itertools.islice(lines, _SAMPLED_LINES))[:_SAMPLED_CHARACTERS]
    dialect = clevercsv.Detector().detect(sample, delimiters=list(candidates))
    return (dialect and dialect.delimiter) or candidates[-1]


def prepare_folder(path: FilePath) -> Path:
    """Creates an output folder and proves that it can be written."""
    folder = Path(file_path("The output folder", path))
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
            _prepare_output(file_path("The output", path))


def _prepare_output(name: str) -> None:
    if os.path.isdir(name or os.curdir):
        raise InputError(f"The output {name!r} is a folder. Give a file name.")
    if _is_stream(name):
        return
    prepare_folder(Path(name).parent)
    try:
        os.lstat(name)
    except FileNotFoundError:
        pass
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot write {name!r}: {cause_of(error)}.") from None


def _is_stream(name: str) -> bool:
    """Whether a name is that of a pipe or a device, which must not be replaced by a file."""
    return os.path.exists(name) and not os.path.isfile(name)


def write_file(path: FilePath, content: str | bytes) -> None:
    """Writes a file atomically: a failure leaves what was there before."""
    name = file_path("The output", path)
    _prepare_output(name)
    data = content.encode() if isinstance(content, str) else content
    target = Path(os.path.realpath(name))
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if _is_stream(name):
            Path(name).write_bytes(data)
            return
        partial.write_bytes(data)
        partial.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {name!r}: {cause_of(error)}.") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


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
