"""Reading users' text files, and writing files whole or not at all."""

import contextlib
import contextvars
import csv
import hashlib
import io
import itertools
import os
import re
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
_MAX_HASHES = 10_000
_SAMPLED_LINES = 50
_SAMPLED_CHARACTERS = 10_000

# What comes along with text that is copied: a terminal's colours, and Markdown's code fences.
_PASTED = re.compile(r"\x1b\[[0-9;]{0,40}m|^```\w{0,20}$", re.MULTILINE)


# Within `sparing_inputs`: whether each file that the command has named is an output.
_named = contextvars.ContextVar[dict[str, bool] | None]("named", default=None)


@contextlib.contextmanager
def sparing_inputs() -> Iterator[None]:
    """Within this block, a file that is read is refused as an output, whichever comes first."""
    token = _named.set({})
    try:
        yield
    finally:
        _named.reset(token)


def note_input(path: FilePath) -> None:
    _note(os.fspath(path), is_output=False)


def _note(name: str, is_output: bool) -> None:
    named = _named.get()
    if named is None or not os.path.isfile(name):
        return
    status = os.stat(name)  # A link, or another letter case, may name the same file.
    if named.setdefault(f"{status.st_dev} {status.st_ino}", is_output) != is_output:
        raise InputError(
            f"{name!r} is both read and written by this command. Give the output another name."
        )


def read_bytes(path: FilePath, kind: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """Reads a small file of a user's."""
    name = file_path(f"The {kind}", path)
    note_input(name)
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
    names = [file_path("The output", path) for path in paths if path is not None]
    for place, name in enumerate(names):
        _prepare_output(name)
        _note(name, is_output=True)
        if os.path.realpath(name) in map(os.path.realpath, names[:place]) and not _is_stream(name):
            raise InputError(f"Two outputs are both {name!r}. Give each a name of its own.")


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


def write_own_files(
    folder: Path, contents: Mapping[str, bytes], is_older: Callable[[Path], bool]
) -> None:
    """Writes files whose names the user did not choose, unless that would replace one of theirs.

    Args:
        folder: The folder. A hidden file in it lists a hash of all that was written there.
        contents: Each file's content, by name.
        is_older: Whether a file that is not listed was written before there were such lists.
    """
    ledger = folder / ".qbj-written"
    written = read_text(ledger, "list of files").split() if ledger.exists() else []
    hashes = [hashlib.sha256(content).hexdigest() for content in contents.values()]
    for path in (folder / name for name in contents):
        _prepare_output(str(path))
        if not path.is_file() or (not written and is_older(path)):
            continue
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() not in [*written, *hashes]:
                raise InputError(
                    f"{path} is not as qbj wrote it, so it is not replaced. Move it, or choose "
                    "another folder with --out."
                )
    write_file(ledger, "\n".join(list(dict.fromkeys([*hashes, *written]))[:_MAX_HASHES]) + "\n")
    for name, content in contents.items():
        write_file(folder / name, content)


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
