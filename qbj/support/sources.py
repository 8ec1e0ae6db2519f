"""A hash of the code behind a result, so that an edited checkout reads no stale cache."""

import functools
import hashlib
import inspect
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

# Parsing a hundred modules would take longer than reading the cache saves.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


def sources_digest(function: Callable[..., Any]) -> str:
    """Hashes a function's file, and every file of its package that absolute imports reach."""
    while isinstance(function, functools.partial):
        function = function.func
    return _module_digest(inspect.getfile(function), function.__module__)


@functools.cache
def _module_digest(file: str, module: str) -> str:
    package, *inner = module.split(".")
    start = Path(file).absolute()
    root = start.parents[len(inner) + (start.stem == "__init__")]
    sources: dict[Path, str] = {}
    pending = [start]
    while pending:
        path = pending.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = path.read_text(encoding="utf-8")
        for name in _imported_names(sources[path]):
            parts = name.split(".")
            if parts[0] == package:
                stem = root.joinpath(*parts)
                pending += [stem.with_suffix(".py"), stem / "__init__.py"]
    text = "\0".join(sources[path] for path in sorted(sources))
    return hashlib.sha256(text.encode()).hexdigest()


def _imported_names(source: str) -> Iterator[str]:
    """Yields what a module imports, inside functions too. Some of it may not be modules."""
    for module, imported in _IMPORT.findall(source):
        yield module
        for name in re.findall(r"\w[\w.]*", imported):
            # Classes and constants are no modules.
            if name.islower():
                yield f"{module}.{name}" if module else name
