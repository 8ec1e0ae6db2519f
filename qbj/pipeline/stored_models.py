"""The files beside a folder's records: each circuit, and the calibration of a machine's qubits."""

import functools
import itertools
from collections.abc import Callable
from pathlib import Path

import cirq

from qbj.devices.processors import Processor
from qbj.devices.stored import calibration_from_json, calibration_to_json
from qbj.pipeline.model import DeviceModel
from qbj.records.lines import Record
from qbj.support.files import write_file
from qbj.support.hashing import content_id


class LostFileError(Exception):
    """What a record needs is not in its folder. The message says what."""


def keep_circuit(folder: Path, model: DeviceModel) -> None:
    _keep(folder / f"circuit-{model.circuit_id}.json", model.circuit_json)


def keep_calibration(folder: Path, model: DeviceModel, processor: Processor) -> None:
    """Saves the figures of a circuit's qubits, under the hash that its setups give as `noise`."""
    if processor.predicts:
        assert processor.noise_calibration is not None
        own = processor.noise_calibration.restricted(model.circuit.all_qubits())
        _keep(folder / f"noise-{model.noise_id}.json", calibration_to_json(own))


def circuit_text(folder: Path, name: str) -> str:
    return _intact(folder, f"circuit-{name}.json", lambda text: content_id(text) == name)


@functools.lru_cache(64)
def parsed_circuit(text: str) -> cirq.Circuit:
    return cirq.read_json(json_text=text)


def stored_model(folder: Path, setup: Record) -> DeviceModel | None:
    """Returns a setup's circuit on the model of its calibration, if a calibration was kept."""
    file = f"noise-{setup['noise']}.json"
    if not any(folder.rglob(file)):
        return None

    def is_intact(text: str) -> bool:
        try:
            return content_id(calibration_from_json(text).entries) == setup["noise"]
        except Exception:  # Cirq's JSON fails in many ways.
            return False

    return _model(circuit_text(folder, setup["circuit"]), _intact(folder, file, is_intact))


@functools.lru_cache(64)
def _model(circuit: str, figures: str) -> DeviceModel:
    calibration = calibration_from_json(figures)
    processor = Processor(calibration.name, {}, {}, None, calibration, calibration.noise_model())
    return DeviceModel(parsed_circuit(circuit), processor)


def _keep(path: Path, text: str) -> None:
    if not path.is_file() or path.read_bytes() != text.encode():
        write_file(path, text)


def _intact(folder: Path, file: str, is_intact: Callable[[str], bool]) -> str:
    """Returns the first good copy of a file. Folders that were merged may hold it further down."""
    for path in itertools.chain(folder.glob(file), folder.rglob(file)):
        if is_intact(text := path.read_text("utf-8-sig", "replace").strip()):
            return text
    raise LostFileError(f"its {file} is missing or damaged")
