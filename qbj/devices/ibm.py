"""IBM's figures, from a backend's properties or from a Qiskit `Target`. Qiskit is not imported."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeAlias

import cirq

from qbj.devices.calibration import Calibration
from qbj.devices.reported import ReportedGate, ReportedQubit, calibration_from
from qbj.support.errors import InputError, shown, whole_number

Figures: TypeAlias = dict[str, float]
"""The figures of a qubit or a gate under IBM's names, with times in nanoseconds."""

Gates: TypeAlias = Mapping[tuple[str, tuple[int, ...]], Figures]

NANOSECONDS = {"ns": 1.0, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9}
TIMES = ("T1", "T2", "readout_length", "gate_length")
MAX_NUMBER = 10**9

_CHANCES = ("readout_error", "prob_meas0_prep1", "prob_meas1_prep0", "gate_error", "operational")
# How many of each gate make a general one-qubit gate, with free turns about Z around them.
_PULSES = {"sx": 2, "u2": 2, "u3": 1, "u": 1, "r": 1, "rx": 1}
# Each is a CZ but for one-qubit gates.
_ENTANGLERS = ("cz", "ecr", "cx")


def read_backend_properties(document: Mapping[str, Any], name: str) -> Calibration:
    """Reads what `BackendProperties.to_dict` gives. `name` serves if that has none."""

    def figures(entries: list[Mapping[str, Any]]) -> Figures:
        found = {}
        for entry in entries:
            key, unit = entry["name"], str(entry.get("unit")).strip().lower()
            if key in TIMES and unit not in NANOSECONDS:
                raise InputError(f"{name} gives {key} in the unknown unit {shown(unit)}.")
            if key in TIMES + _CHANCES and entry["value"] is not None:
                found[key] = float(entry["value"]) * (NANOSECONDS[unit] if key in TIMES else 1)
        return found

    def numbers(gate: Mapping[str, Any]) -> tuple[int, ...]:
        return tuple(whole_number(f"A qubit of {name}", n, 0, MAX_NUMBER) for n in gate["qubits"])

    qubits = dict(enumerate(map(figures, document["qubits"])))
    gates = {(g["gate"], numbers(g)): figures(g["parameters"]) for g in document["gates"]}
    return ibm_calibration(str(document.get("backend_name") or name), qubits, gates)


def read_target(target: Any, name: str) -> Calibration:
    """Reads a `Target`, which has its times in seconds, and one error for both ways to misread."""

    def known(**figures: float | None) -> Figures:
        given = {key: value for key, value in figures.items() if value is not None}
        return {key: value * (1e9 if key in TIMES else 1) for key, value in given.items()}

    gates = {
        (gate, qubits): known(gate_error=each.error, gate_length=each.duration) if each else {}
        for gate in target.operation_names
        for qubits, each in target[gate].items()
        if qubits is not None
    }
    qubits = {}
    for number in range(target.num_qubits or 0):
        own = target.qubit_properties and target.qubit_properties[number]
        reading = gates.get(("measure", (number,)), {})
        qubits[number] = known(
            T1=own and own.t1, T2=own and own.t2, readout_error=reading.get("gate_error")
        )
    return ibm_calibration(name, qubits, gates)


def ibm_calibration(name: str, qubits: Mapping[int, Figures], gates: Gates) -> Calibration:
    """Converts IBM's figures, whose gate errors are average infidelities."""
    own: dict[int, dict[str, Figures]] = defaultdict(dict)
    for (gate, numbers), figures in gates.items():
        if len(numbers) == 1:
            own[numbers[0]][gate] = figures
    couplers = [
        ReportedGate(
            tuple(map(cirq.LineQubit, numbers)),
            _pauli_error(figures, width=2),
            _positive(figures, "gate_length"),
            figures.get("operational") == 0,
            native=None if gate == "cz" else gate,
        )
        for (gate, numbers), figures in gates.items()
        if gate in _ENTANGLERS
    ]
    if not couplers:
        raise InputError(f"The device {name!r} lists no coupler with a cz, ecr or cx gate.")
    listed = {gate for gate, _ in gates}
    pulse = next((gate for gate in _PULSES if gate in listed), "u")
    reported: dict[cirq.Qid, ReportedQubit] = {
        cirq.LineQubit(n): _qubit(figures, own[n], pulse) for n, figures in qubits.items()
    }
    return calibration_from(name, reported, couplers, _PULSES[pulse])


def _qubit(figures: Figures, gates: Mapping[str, Figures], name: str) -> ReportedQubit:
    pulse, count = gates.get(name, {}), _PULSES[name]
    error, length = _pauli_error(pulse, width=1), _positive(pulse, "gate_length")
    if error is not None and error < 3 / 4:
        error = 3 / 4 * (1 - (1 - 4 / 3 * error) ** count)  # Each pulse shrinks the Bloch vector.
    misreads = [figures.get(key, math.nan) for key in ("prob_meas1_prep0", "prob_meas0_prep1")]
    is_uneven = all(0 <= chance <= 1 for chance in misreads) and any(misreads)
    zero, one = misreads if is_uneven else [_positive(figures, "readout_error")] * 2
    return ReportedQubit(
        _positive(figures, "T1"),
        _positive(figures, "T2"),
        zero,
        one,
        error,
        length and count * length,
        _positive(figures, "readout_length") or _positive(gates.get("measure", {}), "gate_length"),
        _positive(gates.get("reset", {}), "gate_length"),
        is_off=0 in (figures.get("operational"), pulse.get("operational")),
    )


def _pauli_error(figures: Figures, width: int) -> float | None:
    average = _positive(figures, "gate_error")
    return average and average * (1 + 2.0**-width)


def _positive(figures: Figures, key: str) -> float | None:
    """A time or an error of 0 stands for a measurement that failed."""
    value = figures.get(key, 0.0)
    return value if 0 < value < math.inf else None
