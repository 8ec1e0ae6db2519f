"""Tells what kind of thing a user gave as a device, and hands it to its reader."""

import dataclasses
import functools
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import cirq
import cirq_google
import networkx as nx

from qbj.devices.calibration import Calibration
from qbj.devices.description import read_description
from qbj.devices.google_properties import read_properties
from qbj.devices.ibm import read_backend_properties, read_target
from qbj.devices.ibm_table import read_table
from qbj.devices.metrics import read_metrics
from qbj.devices.noise_models import calibration_of
from qbj.devices.stored import calibration_from_json
from qbj.devices.topologies import parse_shape, read_edges
from qbj.support.errors import InputError, shown
from qbj.support.files import read_text

MAX_DEVICE_BYTES = 10_000_000

Source: TypeAlias = Calibration | nx.Graph | cirq.Device | cirq.GridDeviceMetadata


def read_named(name: str) -> Source | None:
    """Reads a shape or a file. Returns None if the name is neither."""
    if (shape := parse_shape(name)) is not None or not os.path.exists(os.path.expanduser(name)):
        return shape
    return _read_file(read_text(name, "device file", MAX_DEVICE_BYTES), name)


def read_object(device: Any, name: str) -> Source:
    """Reads an object of qbj's, Cirq's or Qiskit's, or a JSON document."""
    device = getattr(device, "_calibration_", device)
    if isinstance(device, Calibration | cirq.Device | cirq.GridDeviceMetadata):
        return device
    if isinstance(device, cirq_google.Calibration):
        return read_metrics(name, device)
    if isinstance(device, cirq_google.GoogleNoiseProperties):
        return dataclasses.replace(read_properties(device), name=name)
    if isinstance(device, cirq.NoiseModel) and (calibration := calibration_of(device)):
        return dataclasses.replace(calibration, name=calibration.name or name)
    if hasattr(type(device), "target"):
        # Only a backend's properties tell its two readout errors apart.
        properties = device.properties() if hasattr(device, "properties") else None
        return read_object(properties or device.target, str(device.name))
    if hasattr(type(device), "operation_names") and hasattr(device, "qubit_properties"):
        return read_target(device, name)
    if hasattr(device, "backend_name") and hasattr(device, "to_dict"):
        device = device.to_dict()
    if not isinstance(device, Mapping):
        raise InputError(
            f"{shown(device)} is not a device. Accepted: a name, a file, a qbj.Calibration, a "
            "cirq_google.Calibration, a cirq.Device whose metadata is a cirq.GridDeviceMetadata, "
            "or Qiskit's Backend, Target or properties."
        )
    return _read_document(device, "device" if name == "dict" else name, name)


# A file that has not changed gives the same object, and so whatever was simulated on it.
@functools.lru_cache(maxsize=4)
def _read_file(text: str, path: str) -> Source:
    name = Path(path).stem
    if not text.lstrip().startswith("{"):
        return read_table(text, path, name) or read_edges(text, path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The device file {path!r} is not valid JSON: {error}.") from None
    if "cirq_type" not in document:
        return _read_document(document, name, path)
    try:
        found = cirq.read_json(json_text=text)
    except Exception as error:  # Cirq's JSON and the protos inside it fail in many ways.
        raise InputError(f"Cirq cannot read the device file {path!r}: {error}.") from None
    return read_object(found, name)


def _read_document(document: Mapping[str, Any], name: str, path: str) -> Source:
    try:
        if "typical_ns" in document:
            return calibration_from_json(json.dumps(document))
        if "couplers" in document:
            return read_description(document, name)
        if "gates" in document and "qubits" in document:
            return read_backend_properties(document, name)
        if edges := document.get("coupling_map", document.get("edges")):
            return read_edges(json.dumps(edges), path)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"The calibration in {path!r} is damaged: {cause}.") from None
    raise InputError(
        f"{path!r} describes no device. Accepted: IBM's properties, with qubits and gates; its "
        "configuration, with a coupling_map; Cirq's JSON of a calibration; or what `qbj device "
        "--json` prints, with qubits and couplers."
    )
