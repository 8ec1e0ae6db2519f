"""Notices that a folder's shots were taken under another calibration than the processor's own."""

from pathlib import Path

import cirq

from qbj.devices.engine import Configuration
from qbj.pipeline.model import DeviceModel
from qbj.pipeline.runners.jobs import live_jobs
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.errors import InputError
from qbj.support.files import write_file
from qbj.support.progress import notice

CHOICES = "continue", "restart"


def save_configuration(configuration: Configuration, folder: Folder) -> None:
    if _load(configuration.id, folder.path) is None:
        write_file(_path(configuration.id, folder.path), configuration.to_json())


def configuration_to_use(
    folder: Folder, current: Configuration, sampler: str, config: str | None, choice: str | None
) -> Configuration:
    """Returns the configuration to compile for.

    Args:
        folder: The folder of records.
        current: The processor's configuration now.
        sampler: The sampler's name, without a snapshot.
        config: A config that the user chose; shots under any other are then another experiment.
        choice: One of `CHOICES`, if the user has made one.

    Raises:
        InputError: If there is no choice, and all the processor's shots in the folder were taken
            under other calibrations.
    """
    jobs = [
        {name: job[name] for name in ("id", "date", "calibration")}
        for job in live_jobs(folder)
        if job["processor"] == current.name and job["calibration"]
        if config in (None, job["config"])
    ]
    if choice == "restart" or any(job["calibration"] == current.id for job in jobs):
        return current
    if not jobs:
        if _differs_without_jobs(folder, current, sampler):
            raise _question(folder, current, None)
        return current
    last = max(jobs, key=lambda job: job["date"])
    earlier = _load(last["calibration"], folder.jobs[last["id"]].path.parent)
    if choice is None or earlier is None:
        raise _question(folder, current, earlier)
    notice(f"{current.name} has been recalibrated. Going on with the earlier circuits, as asked.")
    return earlier


def _question(folder: Folder, current: Configuration, earlier: Configuration | None) -> InputError:
    now = f", and is now at snapshot {current.snapshot}" if current.snapshot else ""
    lines = [
        f"{current.name} has been recalibrated since the shots in {folder.path} were taken{now}. "
        "Choose how to go on:",
        "  --recalibrated restart: a new run for the new calibration, with every shot paid again",
    ]
    if earlier is None:
        lines.append("The folder has no readable copy of the earlier calibration to continue with.")
    else:
        lines.append(
            "  --recalibrated continue: only the missing shots, with the earlier circuits and "
            "readout errors, on the processor as it is now"
        )
    if earlier is not None and earlier.snapshot:
        flags = " ".join(f"--{label}" for label in earlier.labels)
        lines.append(f"  {flags}: only the missing shots, if the engine still runs that snapshot")
    return InputError("\n".join([*lines, "Nothing was submitted."]))


def _path(calibration: str, folder: Path) -> Path:
    return folder / f"calibration-{calibration}.json"


def _load(calibration: str, folder: Path) -> Configuration | None:
    """Returns a saved configuration, unless its file is missing, damaged or edited."""
    try:
        found = Configuration.from_json(_path(calibration, folder).read_text(encoding="utf-8"))
        return found if found.id == calibration else None
    except Exception:  # Cirq's JSON and the protos inside it fail in many ways.
        return None


def _differs_without_jobs(folder: Folder, current: Configuration, sampler: str) -> bool:
    """Format 1 records no jobs, and only its hashes of the noise tell of its calibration."""
    setups = [
        setup
        for setup in folder.setups.values()
        if (setup["device"], setup["sampler"]) == (current.name, sampler)
    ]
    used = {batch["setup"] for batch in folder.read(folder.every_batch())} if setups else set()
    setups = [setup for setup in setups if setup["program"] in used]
    return bool(setups) and not any(_has_noise_of(current, setup, folder) for setup in setups)


def _has_noise_of(current: Configuration, setup: Record, folder: Folder) -> bool:
    path = next(folder.path.rglob(f"circuit-{setup['circuit']}.json"), None)
    try:
        circuit = cirq.read_json(path)
        current.processor.validate(circuit)
    except (OSError, ValueError):
        return False
    model = DeviceModel(circuit, current.processor)
    return setup["noise"] in (model.noise_id, model.effect_id)
