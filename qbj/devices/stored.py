"""Any `Calibration` as JSON, with nothing lost: it has the same model and the same ids again."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import cirq

from qbj.devices.calibrated_noise import CalibratedNoise
from qbj.devices.calibration import (
    Calibration,
    GateFigures,
    GateSite,
    LeftOut,
    QubitFigures,
    fsim_angles,
)
from qbj.devices.google_properties import google_model
from qbj.devices.native import TypicalTimes

_MODELS: Mapping[str, Any] = {"qbj": CalibratedNoise, "google": google_model}


def calibration_to_json(calibration: Calibration) -> str:
    """Returns strict JSON. Each qubit is written once, and then known by its place in that list."""
    parts: list[GateSite | LeftOut] = [
        *calibration.gates,
        *calibration.durations_ns,
        *calibration.left_out,
    ]
    qubits = sorted({*calibration.qubits, *(qubit for part in parts for qubit in part.qubits)})
    places = {qubit: place for place, qubit in enumerate(qubits)}

    def site(each: GateSite) -> list[Any]:
        return [cirq.json_cirq_type(each.kind), [places[qubit] for qubit in each.qubits]]

    times = calibration.typical_times
    document = {
        "name": calibration.name,
        "model": next(name for name, model in _MODELS.items() if model is calibration.noise_from),
        "pulses": calibration.pulses,
        "natives": [[[places[q] for q in way], n] for way, n in calibration.natives.items()],
        "qubits": qubits,
        "figures": [[places[qubit], *each] for qubit, each in calibration.qubits.items()],
        "gates": [
            [*site(each), pauli, drift and fsim_angles(drift)]
            for each, (pauli, drift) in calibration.gates.items()
        ],
        "durations_ns": [[*site(each), nanos] for each, nanos in calibration.durations_ns.items()],
        "typical_ns": [*dataclasses.astuple(times)[:2], list(times.native_ns.items())],
        "left_out": [[[places[q] for q in own], cause] for own, cause in calibration.left_out],
    }
    return cirq.to_json(document, indent=None)


def calibration_from_json(text: str) -> Calibration:
    """The inverse of `calibration_to_json`. `load_processor` takes what it returns."""
    document = cirq.read_json(json_text=text)

    def qubits(places: list[int]) -> tuple[cirq.Qid, ...]:
        return tuple(document["qubits"][place] for place in places)

    def site(kind: str, places: list[int]) -> GateSite:
        return GateSite(cirq.cirq_type_from_json(kind), qubits(places))

    one_qubit, two_qubit, native = document["typical_ns"]
    return Calibration(
        qubits={document["qubits"][at]: QubitFigures(*each) for at, *each in document["figures"]},
        gates={
            site(kind, at): GateFigures(pauli, angles and cirq.PhasedFSimGate(*angles))
            for kind, at, pauli, angles in document["gates"]
        },
        durations_ns={site(kind, at): nanos for kind, at, nanos in document["durations_ns"]},
        noise_from=_MODELS[document["model"]],
        typical_times=TypicalTimes(one_qubit, two_qubit, dict(native)),
        pulses=document["pulses"],
        natives={qubits(way): name for way, name in document["natives"]},
        name=document["name"],
        left_out=tuple(LeftOut(qubits(at), cause) for at, cause in document["left_out"]),
    )
