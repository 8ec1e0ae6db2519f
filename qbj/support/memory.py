"""How much more memory this process may take."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")

# For cgroup v2 and v1, by controller: the files of the limit and the use, and the prefix in
# memory.stat of the figures that include the groups below.
_GROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def free_bytes() -> int:
    """Returns the least that the host, a container and `ulimit -v` leave free."""
    free = [psutil.virtual_memory().available, *_free_in_groups()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if limit != psutil.RLIM_INFINITY:
            free.append(limit - process.memory_info().vms)
    return max(min(free), 0)


def _free_in_groups() -> Iterator[int]:
    """Yields the room in each of Linux's control groups that holds this process and has a limit."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller in _GROUP_FILES:
            own = Path(path.lstrip("/"))
            # Inside a container, the group may be mounted as the root and not under its path.
            for group in (own, *own.parents):
                with contextlib.suppress(OSError, ValueError):  # No such group, or "max".
                    yield _free_in(_GROUPS / controller / group, *_GROUP_FILES[controller])


def _free_in(group: Path, limit: str, use: str, prefix: str) -> int:
    free = int((group / limit).read_text()) - int((group / use).read_text())
    # The use includes cached files, which the kernel gives up on demand.
    with contextlib.suppress(OSError):
        figures = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
        free += sum(int(figures.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
    return free
