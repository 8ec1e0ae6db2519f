"""Keeps the results of long work on disk, keyed by content."""

import contextlib
import functools
import os
import sqlite3
import zlib
from collections.abc import Callable
from typing import Any

import diskcache
import platformdirs

from qbj.support.hashing import content_id
from qbj.support.progress import notice_once
from qbj.support.sources import sources_digest
from qbj.support.version import VERSION

_UNUSABLE = (OSError, sqlite3.Error, diskcache.Timeout)


def kept(content: Any, build: Callable[[], Any]) -> Any:
    """Returns the JSON value stored for `content`, building it if it is missing or damaged.

    Args:
        content: All that decides the value, apart from the code that `build`'s module imports.
        build: Makes the value, which may not be None.
    """
    home = os.environ.get("QBJ_CACHE_DIR") or platformdirs.user_cache_dir("qbj")
    folder = os.path.join(home, "results")
    key = content_id([VERSION, sources_digest(build), content])
    with contextlib.suppress(*_UNUSABLE, zlib.error, ValueError, TypeError, KeyError):
        return _cache(folder)[key]
    value = build()
    try:
        _cache(folder)[key] = value
    except _UNUSABLE as error:
        notice_once(
            f"Compiled circuits and derived counts are not being kept in {folder}: {error}. "
            "Delete it if it is damaged, or choose another folder with QBJ_CACHE_DIR."
        )
    return value


class _JsonOnly(diskcache.JSONDisk):
    """Compressed JSON, whose checksum shows damage. A shared folder must not run code."""

    def fetch(self, mode: int, *entry: Any) -> Any:
        if mode == diskcache.core.MODE_PICKLE:
            raise ValueError("The entry is a pickle.")
        return super().fetch(mode, *entry)


@functools.cache
def _cache(folder: str) -> diskcache.Cache:
    return diskcache.Cache(folder, disk=_JsonOnly)
