"""Keeps the results of long work on disk, keyed by content."""

import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs

from qbj.support.errors import InputError
from qbj.support.files import write_file
from qbj.support.hashing import content_id
from qbj.support.progress import notice_once
from qbj.support.version import VERSION


def cache_folder() -> Path:
    return Path(os.environ.get("QBJ_CACHE_DIR") or platformdirs.user_cache_dir("qbj"))


def kept_text(folder: str, things: str, content: str, build: Callable[[], str]) -> str:
    """Returns the text stored for `content`, building it if it is missing or damaged.

    Args:
        folder: The cache's subfolder.
        things: What it holds, for the notice that it cannot be written.
        content: All that decides the text.
        build: Makes the text.
    """
    key = content_id(content)
    path = cache_folder() / folder / key
    with contextlib.suppress(OSError, UnicodeDecodeError):
        checksum, _, text = path.read_bytes().decode().partition("\n")
        if checksum == content_id(key + text):
            return text
    text = build()
    try:
        write_file(path, f"{content_id(key + text)}\n{text}")
    except InputError:
        notice_once(
            f"{things} are not being kept: {cache_folder()} cannot be written. "
            "QBJ_CACHE_DIR chooses another folder."
        )
    return text


def sources_version(patterns: Iterable[str]) -> str:
    """Hashes some of qbj's sources, so that an edited checkout reads no stale entry."""
    package = Path(__file__).parents[1]
    sources = sorted(path for pattern in patterns for path in package.glob(pattern))
    return content_id([VERSION, *(path.read_text(encoding="utf-8") for path in sources)])
