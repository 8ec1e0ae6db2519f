"""Keeps compiled circuits on disk, keyed by content and version."""

import contextlib
import functools
import importlib.metadata
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs

from qbj.support.errors import InputError
from qbj.support.files import write_file
from qbj.support.hashing import content_id
from qbj.support.progress import notice_once
from qbj.support.version import VERSION

# All that decides a circuit, apart from the endings and the calibration, which are in its key.
_DECIDING_SOURCES = ("compilers/**/*.py", "devices/*.py", "gates/*.py", "theory/symbolic.py")


def cache_folder() -> Path:
    return Path(os.environ.get("QBJ_CACHE_DIR") or platformdirs.user_cache_dir("qbj"))


def cached_text(content: str, build: Callable[[], str]) -> str:
    """Returns the text stored for `content`, building it if it is missing or damaged."""
    key = content_id(_compiler_version() + content)
    path = cache_folder() / "compiled" / key
    with contextlib.suppress(OSError, UnicodeDecodeError):
        checksum, _, text = path.read_bytes().decode().partition("\n")
        if checksum == content_id(key + text):
            return text
    text = build()
    try:
        write_file(path, f"{content_id(key + text)}\n{text}")
    except InputError:
        notice_once(
            f"Compiled circuits are not being kept: {cache_folder()} cannot be written. "
            "QBJ_CACHE_DIR chooses another folder."
        )
    return text


@functools.cache
def _compiler_version() -> str:
    """Covers the sources too, so that an edited checkout reads no stale entry."""
    package = Path(__file__).parents[1]
    sources = sorted(path for pattern in _DECIDING_SOURCES for path in package.glob(pattern))
    versions = [VERSION, *map(importlib.metadata.version, ("cirq-core", "cirq-google"))]
    return content_id("".join(versions + [path.read_text(encoding="utf-8") for path in sources]))
