"""Keeps compiled circuits on disk, keyed by content and version."""

import functools
import importlib.metadata
from collections.abc import Callable

from qbj.support.disk_cache import kept_text, sources_version

# All that decides a circuit, apart from the endings and the calibration, which are in its key.
_DECIDING_SOURCES = ("compilers/*.py", "devices/*.py", "*/encodings/**/*.py", "*/gates/*.py")


def cached_text(content: str, build: Callable[[], str]) -> str:
    """Returns the text stored for `content`, building it if it is missing or damaged."""
    return kept_text("compiled", "Compiled circuits", _compiler_version() + content, build)


@functools.cache
def _compiler_version() -> str:
    libraries = map(importlib.metadata.version, ("cirq-core", "cirq-google"))
    return " ".join([sources_version(_DECIDING_SOURCES), *libraries])
