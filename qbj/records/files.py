"""Finds the files of records in a folder, and reads their lines however they were saved."""

import functools
import io
import json
import os
from collections.abc import Iterator
from pathlib import Path

from qbj.support.errors import InputError
from qbj.support.files import cause_of, note_input
from qbj.support.progress import notice

MAX_LINE_CHARACTERS = 2**27

_BOM = "\ufeff"


def record_files(folder: Path) -> Iterator[Path]:
    """Yields the `.jsonl` files in a folder and below it, through links too, each folder once."""
    # A link back to a folder above is a loop, and would take in that folder's other contents.
    seen = {folder.resolve(), *folder.resolve().parents}

    def skip(path: object, cause: str) -> None:
        notice(f"Warning: skipped {path}: {cause}. Any records in it are left out.")

    walk = os.walk(folder, onerror=lambda e: skip(e.filename, cause_of(e)), followlinks=True)
    for parent, folders, files in walk:
        for name in sorted(folders):
            target = Path(parent, name).resolve()
            if target in seen:
                folders.remove(name)
            seen.add(target)
        folders.sort()
        for path in sorted(Path(parent, name) for name in files):
            if os.path.islink(path) and not os.path.exists(path):
                skip(path, "it is a link that leads nowhere")
            # macOS leaves a hidden "._" twin beside each file on some disks.
            elif path.suffix.lower() == ".jsonl" and path.name[:2] != "._" and os.path.isfile(path):
                yield path


def open_records(path: Path) -> io.TextIOWrapper:
    """Opens a file in UTF-8, 16 or 32, with any line ends. `seek` takes an offset in bytes."""
    file = path.open("rb")
    head = file.peek(4)[:4]
    # A crash can leave zeros at the start of a file, and they say nothing of its encoding.
    encoding: str = json.detect_encoding(head) if head.strip(b"\0") else "utf-8"
    if encoding in ("utf-16", "utf-32"):
        encoding += "-le" if head.startswith(b"\xff") else "-be"
    return io.TextIOWrapper(file, encoding.removesuffix("-sig"), errors="replace", newline="")


def line_at(file: io.TextIOWrapper, offset: int) -> str:
    file.seek(offset)
    return file.readline().removeprefix(_BOM)


def lines_of(path: Path) -> Iterator[tuple[int, str]]:
    """Yields each line of a file, with its offset in bytes."""
    note_input(path)
    try:
        with open_records(path) as file:
            offset = 0
            for line in iter(functools.partial(file.readline, MAX_LINE_CHARACTERS), ""):
                yield offset, line.removeprefix(_BOM)
                offset += len(line.encode(file.encoding))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error)}.") from None
