"""The one way to declare a numba kernel, with a cache on disk that follows the sources.

A kernel has its helpers and constants compiled into it, but numba's own cache watches only the
kernel's file. Here it also watches each module of the package that this file imports, however
indirectly.
"""

import functools
from collections.abc import Callable
from typing import Any, get_args

import numba
import numpy as np
from numba.core.runtime import rtsys

from qbj.support.progress import notice_once
from qbj.support.sources import sources_digest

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
        if compiled is not function:  # NUMBA_DISABLE_JIT leaves it as it is.
            _stamp_cache(compiled, sources_digest(function))
            _survive_failed_saves(compiled)
            _load_without_compiler(compiled)
    except RuntimeError:  # numba has found no folder that it can write.
        notice_once(_UNCACHED)
    except AttributeError:  # Its private fields have changed, and its own cache could be stale.
        notice_once(f"Compiled kernels cannot be kept with numba {numba.__version__}.")
    else:
        return compiled
    return numba.njit(**options)(function)


inline_helper: Any = functools.partial(numba.njit, forceinline=True)
"""Like `kernel`, for a function that only kernels call. It becomes part of each caller."""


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


def _load_without_compiler(compiled: Any) -> None:
    """Before it loads a kernel, numba imports all that it could compile, and SciPy with it.

    That takes 0.3 s. Finished code needs only numba's memory manager, and imports the rest itself.
    """
    cache = compiled._cache
    load, guard = cache._load_overload, cache._guard_against_spurious_io_errors

    def load_alone(signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with guard():
            return load(signature, context)

    cache.load_overload = load_alone
