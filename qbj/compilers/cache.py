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
    """Covers the compiler's source too, so that an edited checkout reads no stale entry."""
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    parts = [VERSION, importlib.metadata.version("cirq-core")]
    return content_id("".join(parts + [source.read_text(encoding="utf-8") for source in sources]))
