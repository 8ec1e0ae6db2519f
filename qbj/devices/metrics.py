"""Reads the Quantum Engine's calibration metrics, under today's names or the older ones.

Cirq's own reader knows only the older names, and fails on gaps and zeros. So it is given a
calibration with those names and no gaps, and what was made up for it is then taken out again.
"""

import dataclasses
import itertools
import math
from collections.abc import Collection
from typing import TypeAlias

import cirq
import cirq_google
from cirq_google.engine.calibration_to_noise_properties import DEFAULT_GATE_NS, GATE_PREFIX_PAIRS

from qbj.devices.calibration import Calibration, GateFigures, GateSite, LeftOut, QubitFigures
from qbj.devices.google_properties import FOREVER_NS, read_properties
from qbj.devices.native import native_gates
from qbj.devices.timing import gate_times
from qbj.support.errors import InputError

Metric: TypeAlias = dict[tuple[cirq.Qid, ...], float]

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


def read_metrics(
    name: str, given: cirq_google.Calibration, device: cirq_google.GridDevice | None = None
) -> Calibration:
    """Returns the figures of those qubits that have every figure which the others have.

    The metrics hold no durations. Those are the device's or, with no device, Cirq's defaults.
    """
    named = {
        q for metric in given.values() for key in metric for q in key if isinstance(q, cirq.Qid)
    }
    chip = device.metadata.qubit_set if device else frozenset(named)
    singles, doubles = _qubit_metrics(given, chip), _coupler_metrics(given, chip)
    # A figure that few qubits have says nothing against the others.
    singles = {name: each if 2 * len(each) >= len(chip) else {} for name, each in singles.items()}
    kinds = list(map(type, native_gates(device.metadata)) if device else GATE_PREFIX_PAIRS)
    has_pairs = any(doubles[GATE_PREFIX_PAIRS[kind] + _PAULI] for kind in kinds)
    if not (has_pairs or singles[_GATE]):
        raise InputError(
            f"qbj finds no gate errors in the calibration of {name}, so it cannot tell working "
            f"qubits from dead ones. Its metrics are: {', '.join(sorted(given)) or 'none'}."
        )
    known = [metric for metric in singles.values() if metric]
    qubits = [q for q in sorted(chip) if all((q,) in each for each in known)]
    times = gate_times(device) if device else DEFAULT_GATE_NS
    whole = _read_by_cirq(singles | doubles, qubits, times or DEFAULT_GATE_NS)
    figures = {
        qubit: QubitFigures(
            each.t1_ns if singles[_T1] else None,
            each.tphi_ns if singles[_INCOHERENT] else None,
            singles[_ZERO].get((qubit,)),
            singles[_ONE].get((qubit,)),
        )
        for qubit, each in whole.qubits.items()
    }
    gates = dict(whole.gates)
    if device and not has_pairs:
        pairs = (
            pair for both in device.metadata.qubit_pairs for pair in itertools.permutations(both)
        )
        gates |= {GateSite(kind, pair): GateFigures() for pair in pairs for kind in kinds}
    gaps = tuple(LeftOut((q,), "a gap in its figures") for q in sorted(chip.difference(qubits)))
    durations = whole.durations_ns if times else {}
    return dataclasses.replace(
        whole, qubits=figures, gates=gates, durations_ns=durations, name=name, left_out=gaps
    ).restricted(qubits)


def _qubit_metrics(
    calibration: cirq_google.Calibration, chip: frozenset[cirq.Qid]
) -> dict[str, Metric]:
    def read(*names: str, high: float = 1.0) -> Metric:
        return _read(calibration, chip, names, 1, 0.0, high)

    zero = read(_TODAY[_ZERO], _ZERO, "parallel_p00_error")
    one = read(_TODAY[_ONE], _ONE, "parallel_p11_error")
    if any(zero.values()) or any(one.values()):
        # One of the two may really measure as 0. From a sum of 1, the bit says nothing.
        failed = {key for key in zero | one if not 0 < zero.get(key, 0) + one.get(key, 0) < 1}
        zero, one = ({k: v for k, v in each.items() if k not in failed} for each in (zero, one))
    else:  # No machine reads perfectly, so these were never measured.
        zero, one = {}, {}
    return {
        _ZERO: zero,
        _ONE: one,
        _GATE: _measured(read(_TODAY[_GATE], _GATE)),
        _INCOHERENT: read(_INCOHERENT),
        _T1: {key: value for key, value in read(_T1, high=math.inf).items() if value > 0},
    }


def _coupler_metrics(
    calibration: cirq_google.Calibration, chip: frozenset[cirq.Qid]
) -> dict[str, Metric]:
    metrics = {}
    for prefix in GATE_PREFIX_PAIRS.values():
        name = prefix + _PAULI
        names = _TODAY.get(name, name), name, name.replace("parallel_", "")
        metrics[name] = _measured(_read(calibration, chip, names, 2, 0.0, 1.0))
        for name in (prefix + angle for angle in _ANGLES):
            metrics[name] = _read(calibration, chip, (name,), 2, -2 * math.pi, 2 * math.pi)
    return metrics


def _read(
    calibration: cirq_google.Calibration,
    chip: frozenset[cirq.Qid],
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
            if len(key) == width and chip.issuperset(key)
            if values and isinstance(values[0], int | float) and low <= values[0] < high
        }
        if sound:
            return sound
    return {}


def _measured(errors: Metric) -> Metric:
    """Among real errors, one of exactly 0 stands for a measurement that failed."""
    return {key: error for key, error in errors.items() if error > 0} or errors


def _read_by_cirq(
    metrics: dict[str, Metric],
    qubits: Collection[cirq.Qid],
    times: dict[type[cirq.Gate], float],
) -> Calibration:
    stand_ins = {_T1: FOREVER_NS / 1_000, _INCOHERENT: 0.0}
    filled = metrics | {
        name: {(qubit,): metrics[name].get((qubit,), value) for qubit in qubits}
        for name, value in stand_ins.items()
    }
    listed = {name: {key: [value] for key, value in each.items()} for name, each in filled.items()}
    calibration = cirq_google.Calibration(metrics=listed)  # type: ignore[arg-type]
    return read_properties(
        cirq_google.noise_properties_from_calibration(calibration, gate_times_ns=times)
    ).restricted(qubits)
