"""The error rates that the compiler steers by, read from Google's noise properties."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import cirq
import cirq_google

Coupler = tuple[cirq.Qid, cirq.Qid]
"""Two coupled qubits, in sorted order."""


@dataclasses.dataclass(frozen=True)
class QubitErrors:
    """One qubit's error rates. The defaults stand in for a device with no calibration."""

    gate: float = 0.0
    misread_zero: float = 0.0
    misread_one: float = 0.0
    decay_per_ns: float = 1e-6
    dephasing_per_ns: float = 0.0


@dataclasses.dataclass(frozen=True)
class CouplerErrors:
    """The gate that a coupler does best, with its stochastic and its coherent infidelity."""

    gate: cirq.Gate
    pauli: float = 1e-2
    coherent: float = 0.0


def properties_of(noise: cirq.NoiseModel) -> cirq_google.GoogleNoiseProperties | None:
    """Returns the calibration behind a Google noise model, or None for any other model."""
    if type(noise) is not cirq_google.NoiseModelFromGoogleNoiseProperties:
        return None
    # The model shows its properties through its JSON protocol alone.
    properties = noise._json_dict_()["noise_properties"]
    return properties if isinstance(properties, cirq_google.GoogleNoiseProperties) else None


def qubit_errors(properties: cirq_google.GoogleNoiseProperties, qubit: cirq.Qid) -> QubitErrors:
    misread_zero, misread_one = properties.readout_errors.get(qubit, (0.0, 0.0))
    gate = properties.gate_pauli_errors.get(cirq.OpIdentifier(cirq.PhasedXZGate, qubit), 0.0)
    return QubitErrors(
        float(gate),
        float(misread_zero),
        float(misread_one),
        1 / float(properties.t1_ns[qubit]),
        1 / float(properties.tphi_ns[qubit]),
    )


def coupler_errors(
    properties: cirq_google.GoogleNoiseProperties, coupler: Coupler, gates: Sequence[cirq.Gate]
) -> CouplerErrors | None:
    """Picks the best of the calibrated `gates`. One with no calibration would look perfect."""
    options = []
    for gate in gates:
        key = cirq.OpIdentifier(type(gate), *coupler)
        if key in properties.gate_pauli_errors:
            error = cirq.unitary(properties.fsim_errors.get(key, cirq.IdentityGate(2)))
            coherent = 1 - abs(error.trace() / 4) ** 2
            pauli = float(properties.gate_pauli_errors[key])
            options.append(CouplerErrors(gate, pauli, round(float(coherent), 12)))
    return min(options, key=lambda option: option.pauli + option.coherent, default=None)


def restricted(
    properties: cirq_google.GoogleNoiseProperties, qubits: Collection[cirq.Qid]
) -> cirq_google.GoogleNoiseProperties:
    """Keeps the entries for `qubits`. Cirq's model scans every entry for every operation."""

    def keep(entries: Mapping[Any, Any]) -> Any:
        return {
            key: value
            for key, value in entries.items()
            if all(qubit in qubits for qubit in getattr(key, "qubits", [key]))
        }

    names = ("t1_ns", "tphi_ns", "readout_errors", "gate_pauli_errors", "fsim_errors")
    return dataclasses.replace(properties, **{n: keep(getattr(properties, n)) for n in names})
