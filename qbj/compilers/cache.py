"""Keeps compiled circuits on disk, keyed by content and version."""

from collections.abc import Callable

import cirq
import cirq_google

from qbj.support.disk_cache import kept


def cached_text(content: str, build: Callable[[], str]) -> str:
    """Returns the text stored for `content`, unless the code that `build` imports has changed."""
    return kept([cirq.__version__, cirq_google.__version__, content], build)
