"""Reads the Quantum Engine's calibration metrics, under today's names or the older ones.

Cirq's own reader knows only the older names, and fails on gaps and zeros. So it is given a
calibration with those names and no gaps. The result guides placement and readout correction.
"""

import dataclasses
import itertools
import math
import statistics
from collections.abc import Mapping
from typing import TypeAlias

import cirq
import cirq_google
from cirq_google.engine.calibration_to_noise_properties import GATE_PREFIX_PAIRS

from qbj.devices.processors import Processor, native_gates, processor_from_device
from qbj.devices.timing import gate_times
from qbj.support.progress import notice

Metric: TypeAlias = dict[tuple[cirq.GridQubit, ...], float]

_ZERO, _ONE = "single_qubit_p00_error", "single_qubit_p11_error"
_GATE = "single_qubit_rb_pauli_error_per_gate"
_INCOHERENT = "single_qubit_rb_incoherent_error_per_gate"
_T1 = "single_qubit_idle_t1_micros"
_PAULI = "_xeb_pauli_error_per_cycle"
_ANGLES = "_xeb_entangler_theta_error_per_cycle", "_xeb_entangler_phi_error_per_cycle"

_TODAY = {
    _ZERO: "zero_error",
    _ONE: "one_error",
    _GATE: "sq_rb_pauli_error",
    GATE_PREFIX_PAIRS[cirq.CZPowGate] + _PAULI: "cz_inferred_gate_error_pauli",
}

# Worse than any gate that works, so that placement takes such a qubit only if it must.
_BAD_GATE_ERROR = 0.25
_FOREVER_MICROS = 1e7
# Cirq's noise model divides by a qubit's chance of reading 1 as 0.
_LEAST_MISREAD = 1e-12


def calibrated_processor(
    name: str, device: cirq_google.GridDevice, calibration: cirq_google.Calibration
) -> Processor:
    """Returns a processor with a calibration's figures, and gives notice of any that it lacks."""
    metrics = _qubit_metrics(calibration, device) | _coupler_metrics(calibration, device)
    gates = native_gates(device.metadata)
    two_qubit = [GATE_PREFIX_PAIRS[type(gate)] + _PAULI for gate in gates]
    kinds = {"readout": [_ZERO, _ONE], "one-qubit gate": [_GATE], "two-qubit gate": two_qubit}
    lacking = [kind for kind in kinds if not any(any(metrics[n].values()) for n in kinds[kind])]
    if bool(metrics[_ZERO]) != bool(metrics[_ONE]):
        lacking.append("0→1 readout" if metrics[_ONE] else "1→0 readout")
    if lacking:
        notice(
            f"Warning: qbj finds no {' or '.join(lacking)} errors in the calibration of {name}, "
            "and takes them to be 0: they neither guide the choice of qubits nor are corrected. "
            f"Its metrics are: {', '.join(sorted(calibration)) or 'none'}."
        )
    if not any(metrics[each] for each in two_qubit):
        pairs = [tuple(sorted(pair)) for pair in device.metadata.qubit_pairs]
        metrics |= {each: dict.fromkeys(pairs, 0.0) for each in two_qubit}  # type: ignore[arg-type]
    if bad := _fill_gaps(metrics, device):
        listed = ", ".join(map(str, bad[:8])) + (", ..." if len(bad) > 8 else "")
        notice(
            f"The calibration of {name} has gaps for {len(bad)} of its qubits ({listed}). "
            "They count as bad, and are used only if a circuit cannot avoid them."
        )
    noise = cirq_google.NoiseModelFromGoogleNoiseProperties(_properties(metrics, device))
    return processor_from_device(name, device, noise)


def _qubit_metrics(
    calibration: cirq_google.Calibration, device: cirq_google.GridDevice
) -> dict[str, Metric]:
    def read(*names: str, high: float = 1.0) -> Metric:
        return _read(calibration, device, names, 1, 0.0, high)

    zero = read(_TODAY[_ZERO], _ZERO, "parallel_p00_error")
    one = read(_TODAY[_ONE], _ONE, "parallel_p11_error")
    if any(zero.values()) or any(one.values()):
        # One of the two may really measure as 0. From a sum of 1, the bit says nothing.
        failed = {key for key in zero | one if not 0 < zero.get(key, 0) + one.get(key, 0) < 1}
        zero, one = ({k: v for k, v in each.items() if k not in failed} for each in (zero, one))
    return {
        _ZERO: zero,
        _ONE: one,
        _GATE: _measured(read(_TODAY[_GATE], _GATE)),
        _INCOHERENT: read(_INCOHERENT),
        _T1: {key: value for key, value in read(_T1, high=math.inf).items() if value > 0},
    }


def _coupler_metrics(
    calibration: cirq_google.Calibration, device: cirq_google.GridDevice
) -> dict[str, Metric]:
    metrics = {}
    for prefix in GATE_PREFIX_PAIRS.values():
        name = prefix + _PAULI
        names = _TODAY.get(name, name), name, name.replace("parallel_", "")
        metrics[name] = _measured(_read(calibration, device, names, 2, 0.0, 1.0))
        for name in (prefix + angle for angle in _ANGLES):
            metrics[name] = _read(calibration, device, (name,), 2, -2 * math.pi, 2 * math.pi)
    return metrics


def _read(
    calibration: cirq_google.Calibration,
    device: cirq_google.GridDevice,
    names: tuple[str, ...],
    width: int,
    low: float,
    high: float,
) -> Metric:
    """Returns the sound values, for the device's qubits, of the first name that has any."""
    for name in names:
        sound: Metric = {
            key: float(values[0])  # type: ignore[misc]
            for key, values in calibration.get(name, {}).items()
            if len(key) == width and device.metadata.qubit_set.issuperset(key)
            if values and isinstance(values[0], int | float) and low <= values[0] < high
        }
        if sound:
            return sound
    return {}


def _measured(errors: Metric) -> Metric:
    """Among real errors, one of exactly 0 stands for a measurement that failed."""
    return {key: error for key, error in errors.items() if error > 0} or errors


def _fill_gaps(metrics: dict[str, Metric], device: cirq_google.GridDevice) -> list[cirq.GridQubit]:
    """Gives every qubit its figures, and returns those that lacked one which others have."""
    keys = [(qubit,) for qubit in sorted(device.metadata.qubit_set)]
    given = [metrics[name] for name in (_ZERO, _ONE, _GATE, _T1) if metrics[name]]
    bad = [key for key in keys if any(key not in metric for metric in given)]
    # If such a qubit is used after all, a typical readout error is the least wrong correction.
    stand_ins = {name: statistics.median(metrics[name].values() or [0.0]) for name in (_ZERO, _ONE)}
    stand_ins[_T1] = min(metrics[_T1].values(), default=_FOREVER_MICROS)
    stand_ins[_INCOHERENT] = max(metrics[_INCOHERENT].values(), default=0.0)
    for name, value in stand_ins.items():
        metrics[name] = dict.fromkeys(keys, value) | metrics[name]
    metrics[_GATE] |= dict.fromkeys(bad, _BAD_GATE_ERROR)
    for prefix in GATE_PREFIX_PAIRS.values():
        errors = metrics[prefix + _PAULI]
        for pair, qubit in itertools.product(errors, (key[0] for key in bad)):
            if qubit in pair:
                errors[pair] = _BAD_GATE_ERROR
    return [qubit for (qubit,) in bad]


def _properties(
    metrics: Mapping[str, Metric], device: cirq_google.GridDevice
) -> cirq_google.GoogleNoiseProperties:
    listed = {name: {key: [value] for key, value in each.items()} for name, each in metrics.items()}
    properties = cirq_google.noise_properties_from_calibration(
        cirq_google.Calibration(metrics=listed),  # type: ignore[arg-type]
        gate_times_ns=gate_times(device),
    )
    readout = {
        qubit: [zero, max(one, _LEAST_MISREAD)]
        for qubit, (zero, one) in properties.readout_errors.items()
        if 0 < zero + one < 1
    }
    return dataclasses.replace(properties, readout_errors=readout)
