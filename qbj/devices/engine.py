"""Processors behind Google's Quantum Engine. This has run offline only, never on hardware."""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import cirq
import cirq_google
from cirq_google.engine.abstract_engine import AbstractEngine

from qbj.devices.processors import Processor, calibrated_processor
from qbj.support.errors import InputError, shown
from qbj.support.hashing import content_id
from qbj.support.progress import notice


@dataclasses.dataclass(frozen=True, eq=False)
class Configuration:
    """A processor as the engine described it at one time.

    Attributes:
        name: The processor's name.
        snapshot: The id of the snapshot, or None where the processor has no configs.
        config: The name of the config within that snapshot.
    """

    name: str
    device: cirq_google.GridDevice
    calibration: cirq_google.Calibration
    snapshot: str | None = None
    config: str | None = None

    @functools.cached_property
    def processor(self) -> Processor:
        return calibrated_processor(self.name, self.device, self.calibration)

    @functools.cached_property
    def id(self) -> str:
        """A hash that a new snapshot or any new figure changes, and a new timestamp does not."""
        figures = sorted(
            f"{name} {key} {values}"
            for name, metric in self.calibration.items()
            for key, values in metric.items()
        )
        pairs = sorted(str(sorted(pair)) for pair in self.device.metadata.qubit_pairs)
        return content_id([self.name, self.snapshot, self.config, pairs, figures])

    @property
    def labels(self) -> list[str]:
        """Its snapshot and its config in words, as far as it has them."""
        return _labels(self.snapshot, self.config)

    def to_json(self) -> str:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return cirq.to_json(fields, indent=None)

    @classmethod
    def from_json(cls, text: str) -> "Configuration":
        return cls(**cirq.read_json(json_text=text))


def build_engine(project: str) -> AbstractEngine:
    """Connects to the real Quantum Engine with the user's Google Cloud credentials."""
    return cirq_google.Engine(project_id=project)


def connect(
    project: str, name: str, snapshot: str | None = None, config: str | None = None
) -> tuple[Configuration, cirq.Sampler]:
    """Returns a processor's configuration, by default its current one, and the sampler for it."""
    with refusals(f"Cannot reach the processor {shown(name)} of the project {shown(project)}"):
        remote: Any = build_engine(project).get_processor(name)
        pins: dict[str, Any] = {"config_name": config} if config else {}
        if snapshot:
            pins["device_config_revision"] = cirq_google.engine.Snapshot(snapshot)
        # The virtual processors have no configs, and a real one may have none.
        found = remote.get_config(**pins) if hasattr(remote, "get_config") else None
        if found is None and pins:
            what = " with ".join(_labels(snapshot, config))
            raise InputError(
                f"The processor {name!r} has no {what}. Leave out --snapshot and --config to use "
                "its current configuration."
            )
        if found is None:
            calibration = _current_calibration(remote, name)
            return Configuration(name, remote.get_device(), calibration), remote.get_sampler()
        names = found.snapshot_id or None, found.config_name or None
        return Configuration(
            name, found.effective_device, found.calibration, *names
        ), found.sampler()


def _labels(snapshot: str | None, config: str | None) -> list[str]:
    names = {"snapshot": snapshot, "config": config}
    return [f"{kind} {name}" for kind, name in names.items() if name]


def _current_calibration(remote: Any, name: str) -> cirq_google.Calibration:
    calibration = None
    # Google has dropped this call: newer releases of Cirq lack it, and the service may refuse it.
    try:
        calibration = remote.get_current_calibration()
    except (AttributeError, NotImplementedError):
        pass
    except cirq_google.engine.EngineException as error:
        notice(f"The engine gave no calibration for {name}: {error}")
    return cirq_google.Calibration() if calibration is None else calibration


@contextlib.contextmanager
def refusals(what: str) -> Iterator[None]:
    """Turns a failure of the engine into a message."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Google's client libraries share no base class of errors.
        raise InputError(
            f"{what}: {type(error).__name__}: {str(error).rstrip('.')}. "
            "Check the project, the processor and your access to them."
        ) from error
