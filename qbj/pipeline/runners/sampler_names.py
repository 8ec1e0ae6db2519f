"""Names a sampler in the records, so that two samplers' shots are never pooled."""

import weakref
from pathlib import Path
from typing import Any

import cirq
import cirq_google

from qbj.devices.names import describe_noise
from qbj.records.folder import Folder
from qbj.support.errors import InputError

# Their simulators' results depend on nothing but the noise model.
_LIBRARIES = ("cirq", "qsimcirq", "qbj")

# For each sampler object, the folders that it has written to, with its attributes at that time.
_used: dict[int, dict[Path, dict[str, Any]]] = {}


def sampler_name(sampler: cirq.Sampler, folder: Folder | None) -> str:
    """Returns the name for a sampler that the user has not named.

    Raises:
        InputError: If the folder has shots of its class, and they may be another sampler's.
    """
    kind, described = type(sampler).__name__, _described(sampler)
    if folder is None or _is_unchanged(sampler, folder.path):
        return described or kind
    runs = [run for run in folder.runs.values() if run["sampler"] == kind]
    # Before format 3, every sampler was known by its class alone.
    if any(not described or run["format_version"] < 3 for run in runs) and folder.every_batch():
        raise InputError(
            f"{folder.path} holds shots of a {kind}, and qbj cannot tell whether this is the same "
            f"one. Give sampler_name={kind!r} to add to them, or another name for a run of its own."
        )
    return described or kind


def remember(sampler: cirq.Sampler, folder: Path) -> None:
    """Notes that a folder's shots under a sampler's class are those of this very object."""
    if id(sampler) not in _used:
        weakref.finalize(sampler, _used.pop, id(sampler))
    _used.setdefault(id(sampler), {})[folder.resolve()] = dict(vars(sampler))


def _is_unchanged(sampler: cirq.Sampler, folder: Path) -> bool:
    then, now = _used.get(id(sampler), {}).get(folder.resolve()), vars(sampler)
    return then is not None and then.keys() == now.keys() and all(then[n] is now[n] for n in now)


def _described(sampler: cirq.Sampler) -> str | None:
    """Returns a name that no sampler with other results has, where that can be known."""
    kind, noise = type(sampler), getattr(sampler, "noise", None)
    if type(sampler) is cirq_google.ProcessorSampler:
        remote: Any = sampler.processor
        pins = sampler.snapshot_id or sampler.run_name, sampler.device_config_name
        project = getattr(remote, "project_id", None)  # A virtual processor has none.
        return project and ", ".join([f"{remote.processor_id} of {project}", *filter(None, pins)])
    if kind.__module__.partition(".")[0] not in _LIBRARIES:
        return None
    if noise is cirq.NO_NOISE:
        return kind.__name__
    if isinstance(noise, cirq.NoiseModel) and describe_noise(noise) != type(noise).__name__:
        return f"{kind.__name__} with {describe_noise(noise)}"
    return None
