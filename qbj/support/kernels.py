"""The one way to declare a numba kernel, with a cache on disk that follows the sources.

A kernel has its helpers and constants compiled into it, but numba's own cache watches only the
kernel's file. Here it also watches each module of the package that this file imports, however
indirectly.
"""

import ast
import functools
import hashlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_args

import numba
import numpy as np

from qbj.support.progress import notice_once

_UNCACHED = (
    "Compiled kernels are not being kept, since no folder for them can be written, so each run "
    "compiles them again. NUMBA_CACHE_DIR chooses a folder."
)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compiles a function on its first call, and keeps the result for later processes.

    Write `@kernel`, or `@kernel(nogil=True, fastmath=True)` with any options of `numba.njit`.

    Raises:
        TypeError: If it returns a tuple that holds an array. Numba would turn a Ctrl-C during such
            a call into a SystemError, so let the caller pass the arrays in.
    """
    if function is None:
        return functools.partial(kernel, **options)
    if np.ndarray in get_args(function.__annotations__.get("return")):
        raise TypeError(f"The kernel {function.__name__} may not return arrays in a tuple.")
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba has found no folder that it can write.
        notice_once(_UNCACHED)
        return numba.njit(**options)(function)
    if compiled is not function:  # NUMBA_DISABLE_JIT leaves it as it is.
        _stamp_cache(compiled, _sources_digest(inspect.getfile(function), function.__module__))
        _survive_failed_saves(compiled)
    return compiled


def inline_helper(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Like `kernel`, for a function that only kernels call. It becomes part of each caller."""
    if function is None:
        return functools.partial(inline_helper, **options)
    return numba.njit(forceinline=True, **options)(function)


def _stamp_cache(compiled: Any, digest: str) -> None:
    """Adds to the stamp by which numba knows a stale cache. It has no public way to do so."""
    index = compiled._cache._cache_file
    index._source_stamp = index._source_stamp, digest


def _survive_failed_saves(compiled: Any) -> None:
    """A full disk or a spent quota shows only when numba saves, and it would end the run."""
    save = compiled._cache.save_overload

    def save_if_possible(*arguments: Any) -> None:
        try:
            save(*arguments)
        except OSError:
            notice_once(_UNCACHED)

    compiled._cache.save_overload = save_if_possible


@functools.cache
def _sources_digest(file: str, module: str) -> str:
    """Hashes a module's file, and every file of its package that it reaches by imports."""
    package, *inner = module.split(".")
    start = Path(file).absolute()
    root = start.parents[len(inner) + (start.stem == "__init__")]
    sources: dict[Path, bytes] = {}
    pending = [start]
    while pending:
        path = pending.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = path.read_bytes()
        for name in _imported_names(sources[path]):
            parts = name.split(".")
            if parts[0] == package:
                stem = root.joinpath(*parts)
                pending += [stem.with_suffix(".py"), stem / "__init__.py"]
    return hashlib.sha256(b"\0".join(sources[path] for path in sorted(sources))).hexdigest()


@functools.cache
def _imported_names(source: bytes) -> tuple[str, ...]:
    """Lists what a module's top-level, absolute imports name. Some of it may not be modules."""

    def names(statement: ast.stmt) -> Iterator[str]:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            yield statement.module
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)

    return tuple(name for statement in ast.parse(source).body for name in names(statement))
