"""A processor's noise, scaled or taken apart. Its circuits stay the same."""

import dataclasses
import functools
import math
from collections.abc import Mapping
from typing import Any

import cirq
import cirq_google

from qbj.devices import calibration
from qbj.devices.calibration import Properties
from qbj.devices.processors import GateDepolarizing, Processor
from qbj.support.errors import InputError, real_number

SOURCES = ("decoherence", "readout", "two_qubit", "one_qubit", "coherent")

MAX_SCALE = 1_000

# Cirq's model needs a T1 for each qubit. This one is too long to show in double precision.
_FOREVER_NS = 1e30
# Where a qubit's two readout errors add up to 1 its reading is random, and cannot be corrected.
_MOST_MISREAD = 0.999


def with_scaled_noise(processor: Processor, factor: float | str) -> Processor:
    """Returns the processor with every error rate multiplied, up to where it is fully random."""
    scale = real_number("noise_scale", factor, 0, MAX_SCALE)
    _require_rates(processor, "scaled")
    return processor if scale == 1 else _scaled(processor, scale)


@functools.lru_cache(maxsize=4)
def with_each_source(processor: Processor) -> Mapping[str, Processor]:
    """Returns the processor with each source of error alone."""
    _require_rates(processor, "taken apart")
    properties = calibration.properties_of(processor.noise)
    noises: dict[str, cirq.NoiseModel] = dict.fromkeys(SOURCES, cirq.NO_NOISE)
    if properties is None:
        noises["two_qubit"] = processor.noise
    else:
        noises = {name: _model(properties, **tables) for name, tables in _apart(properties).items()}
    return {
        name: dataclasses.replace(
            processor, noise=noise, noise_label=f"{processor.noise_name}, {name} alone"
        )
        for name, noise in noises.items()
    }


def _require_rates(processor: Processor, what: str) -> None:
    if processor.noise is cirq.NO_NOISE:
        raise InputError(f"{processor.name} has no noise to be {what}. Give --depolarize P.")
    is_known = calibration.properties_of(processor.noise) is not None
    if not (is_known or type(processor.noise) is GateDepolarizing):
        raise InputError(
            f"The noise {processor.noise_name} cannot be {what}, since its rates are not known. "
            "That takes a calibration, or --depolarize."
        )


@functools.lru_cache(maxsize=16)
def _scaled(processor: Processor, scale: float) -> Processor:
    properties = calibration.properties_of(processor.noise)
    noise: cirq.NoiseModel
    if properties is None:
        assert isinstance(processor.noise, GateDepolarizing)
        noise = GateDepolarizing(min(scale * processor.noise.p, _fully_random(2)))
    else:
        noise = _model(properties, **_scaled_tables(properties, scale)) if scale else cirq.NO_NOISE
    label = f"{processor.noise_name} × {scale:.15g}"
    return dataclasses.replace(processor, noise=noise, noise_label=label)


def _scaled_tables(properties: Properties, scale: float) -> dict[str, Any]:
    def readout(zero: float, one: float) -> list[float]:
        factor = min(scale, _MOST_MISREAD / (zero + one))
        return [zero * factor, one * factor]

    def coherent(gate: cirq.PhasedFSimGate) -> cirq.PhasedFSimGate:
        # The infidelity of a small rotation goes as the square of its angle.
        names = "theta", "zeta", "chi", "gamma", "phi"
        return cirq.PhasedFSimGate(**{n: getattr(gate, n) * math.sqrt(scale) for n in names})

    return {
        "t1_ns": {qubit: time / scale for qubit, time in properties.t1_ns.items()},
        "tphi_ns": {qubit: time / scale for qubit, time in properties.tphi_ns.items()},
        "readout_errors": {q: readout(*pair) for q, pair in properties.readout_errors.items()},
        "gate_pauli_errors": {
            key: min(scale * error, _fully_random(len(key.qubits)))
            for key, error in properties.gate_pauli_errors.items()
        },
        "fsim_errors": {key: coherent(gate) for key, gate in properties.fsim_errors.items()},
    }


def _apart(properties: Properties) -> dict[str, dict[str, Any]]:
    """Returns the tables of a calibration that has each source alone."""
    # A gate's calibrated error includes its decay and its coherent error. The rest depolarises.
    depolarizing = {
        key: op.gate.p
        for model in properties.build_noise_models()
        for key, op in getattr(model, "ops_added", {}).items()
        if isinstance(op.gate, cirq.DepolarizingChannel)
    }
    forever = dict.fromkeys(properties.t1_ns, _FOREVER_NS)
    none = {
        "t1_ns": forever,
        "tphi_ns": forever,
        "readout_errors": {},
        "gate_pauli_errors": {},
        "fsim_errors": {},
    }

    def gates(size: int) -> dict[str, Any]:
        errors = {key: error for key, error in depolarizing.items() if len(key.qubits) == size}
        return none | {"gate_pauli_errors": errors}

    return {
        "decoherence": none | {"t1_ns": properties.t1_ns, "tphi_ns": properties.tphi_ns},
        "readout": none | {"readout_errors": properties.readout_errors},
        "two_qubit": gates(2),
        "one_qubit": gates(1),
        "coherent": none | {"fsim_errors": properties.fsim_errors},
    }


def _model(properties: Properties, **tables: Any) -> cirq.NoiseModel:
    changed = dataclasses.replace(properties, validate=False, **tables)
    return cirq_google.NoiseModelFromGoogleNoiseProperties(changed)


def _fully_random(qubits: int) -> float:
    return 1 - 4.0**-qubits
