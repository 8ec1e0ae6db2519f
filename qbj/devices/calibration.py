"""The error rates that the compiler steers by, read from Google's noise properties."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import cirq
import cirq_google
import numpy as np
from cirq.qis.noise_utils import decoherence_pauli_error

from qbj.devices.native import native_count

_TABLES = ("t1_ns", "tphi_ns", "readout_errors", "gate_pauli_errors", "fsim_errors")

Properties = cirq_google.GoogleNoiseProperties

Coupler = tuple[cirq.Qid, cirq.Qid]
"""Two coupled qubits, in sorted order."""


@dataclasses.dataclass(frozen=True)
class QubitErrors:
    """One qubit's error rates. The defaults stand in for a device with no calibration.

    Attributes:
        gate: The Pauli error of a one-qubit gate.
        zero_readout: The chance that a 0 is read as 1.
        one_readout: The chance that a 1 is read as 0.
        decay_per_ns: 1 / T1.
        dephasing_per_ns: 1 / Tφ.
    """

    gate: float = 0.0
    zero_readout: float = 0.0
    one_readout: float = 0.0
    decay_per_ns: float = 1e-6
    dephasing_per_ns: float = 0.0


@dataclasses.dataclass(frozen=True)
class GateErrors:
    """What one native gate does wrong on one coupler, apart from its qubits' decoherence.

    Attributes:
        depolarizing: The chance of a random Pauli error.
        swap_angle: The θ of the fSim gate that is its coherent error.
        phase_angle: The φ of that gate.
    """

    gate: cirq.Gate
    depolarizing: float = 1e-2
    swap_angle: float = 0.0
    phase_angle: float = 0.0


@dataclasses.dataclass(frozen=True)
class CouplerErrors:
    """A coupler's best gates.

    Attributes:
        gate: The native gate that makes the best CZ.
        swap_gate: The one that makes the best CZ with a SWAP.
        pauli: The stochastic infidelity of `gate`.
        coherent: Its coherent infidelity.
        calibrated: Every native gate that may be used here, the best two included.
    """

    gate: cirq.Gate
    swap_gate: cirq.Gate
    pauli: float = 1e-2
    coherent: float = 0.0
    calibrated: tuple[GateErrors, ...] = ()

    def errors_of(self, gate: cirq.Gate | None) -> GateErrors | None:
        """Returns a gate's errors, or None if it may not be used here."""
        return next((errors for errors in self.calibrated if errors.gate == gate), None)


def properties_of(noise: cirq.NoiseModel) -> cirq_google.GoogleNoiseProperties | None:
    """Returns the calibration of a model that is Google's own, and so follows from that alone."""
    is_googles = type(noise) is cirq_google.NoiseModelFromGoogleNoiseProperties
    properties = carried_properties(noise) if is_googles else None
    return properties if type(properties) is cirq_google.GoogleNoiseProperties else None


def carried_properties(noise: cirq.NoiseModel) -> cirq_google.GoogleNoiseProperties | None:
    """Returns the calibration that a model was built from, whatever else the model may do."""
    if not isinstance(noise, cirq.devices.NoiseModelFromNoiseProperties):
        return None
    # The model shows its properties through its JSON protocol alone.
    properties = cirq.devices.NoiseModelFromNoiseProperties._json_dict_(noise)["noise_properties"]
    return properties if isinstance(properties, cirq_google.GoogleNoiseProperties) else None


def qubit_errors(properties: cirq_google.GoogleNoiseProperties, qubit: cirq.Qid) -> QubitErrors:
    zero_readout, one_readout = properties.readout_errors.get(qubit, (0.0, 0.0))
    gate = properties.gate_pauli_errors.get(cirq.OpIdentifier(cirq.PhasedXZGate, qubit), 0.0)
    return QubitErrors(
        float(gate),
        float(zero_readout),
        float(one_readout),
        1 / float(properties.t1_ns[qubit]),
        1 / float(properties.tphi_ns[qubit]),
    )


def coupler_errors(
    properties: cirq_google.GoogleNoiseProperties, coupler: Coupler, gates: Sequence[cirq.Gate]
) -> CouplerErrors | None:
    """Picks the best of the calibrated `gates`. One with no calibration would look perfect."""
    errors = {}
    for gate in gates:
        key = cirq.OpIdentifier(type(gate), *coupler)
        if key in properties.gate_pauli_errors:
            drift = cirq.unitary(properties.fsim_errors.get(key, cirq.IdentityGate(2)))
            coherent = round(float(1 - abs(drift.trace() / 4) ** 2), 12)
            errors[gate] = float(properties.gate_pauli_errors[key]), coherent
    if not errors:
        return None

    def best(swap: bool) -> cirq.Gate:
        return min(errors, key=lambda gate: native_count(gate, swap) * sum(errors[gate]))

    calibrated = tuple(
        _gate_errors(properties, coupler, gate, pauli - coherent)
        for gate, (pauli, coherent) in errors.items()
    )
    return CouplerErrors(best(False), best(True), *errors[best(False)], calibrated)


def _gate_errors(
    properties: cirq_google.GoogleNoiseProperties,
    coupler: Coupler,
    gate: cirq.Gate,
    incoherent: float,
) -> GateErrors:
    """Takes decoherence out of a gate's incoherent error, as Google's noise model does."""
    duration = properties.gate_times_ns.get(type(gate), 0.0)
    decoherence = sum(
        decoherence_pauli_error(properties.t1_ns[qubit], properties.tphi_ns[qubit], duration)
        for qubit in coupler
    )
    depolarizing = round(max(0.0, float(incoherent - decoherence)), 12)
    drift = properties.fsim_errors.get(cirq.OpIdentifier(type(gate), *coupler))
    if drift is None:
        return GateErrors(gate, depolarizing)
    return GateErrors(gate, depolarizing, float(drift.theta), float(drift.phi))


def restricted(
    properties: cirq_google.GoogleNoiseProperties, qubits: Collection[cirq.Qid]
) -> cirq_google.GoogleNoiseProperties:
    """Keeps the entries for `qubits`. Cirq's model scans every entry for every operation."""
    wanted = set(qubits)

    def keep(entries: Mapping[Any, Any]) -> Any:
        return {
            key: value
            for key, value in entries.items()
            if wanted.issuperset(getattr(key, "qubits", (key,)))
        }

    return dataclasses.replace(properties, **{n: keep(getattr(properties, n)) for n in _TABLES})


def entries(properties: cirq_google.GoogleNoiseProperties) -> list[str]:
    """Lists every figure of a calibration as text, in a fixed order and to twelve digits."""

    def name(key: Any) -> str:
        gate = getattr(key, "gate_type", key)
        return f"{getattr(gate, '__name__', gate)} {getattr(key, 'qubits', '')}"

    def figures(value: Any) -> str:
        if isinstance(value, cirq.PhasedFSimGate):
            value = value.theta, value.zeta, value.chi, value.gamma, value.phi
        return " ".join(f"{figure:.12g}" for figure in np.ravel(value))

    return sorted(
        f"{table} {name(key)} {figures(value)}"
        for table in ("gate_times_ns", *_TABLES)
        for key, value in getattr(properties, table).items()
    )
