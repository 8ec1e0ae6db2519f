"""The error rates that the compilers steer by, worked out from a calibration."""

import dataclasses
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.devices.calibration import Calibration, GateFigures, GateSite
from qbj.devices.native import native_count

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


def qubit_errors(calibration: Calibration | None, qubit: cirq.Qid) -> QubitErrors:
    if calibration is None:
        return QubitErrors()
    figures = calibration.qubits[qubit]
    gate = calibration.gates.get(GateSite(cirq.PhasedXZGate, (qubit,)), GateFigures())
    return QubitErrors(
        float(gate.pauli_error or 0),
        float(figures.zero_error or 0),
        float(figures.one_error or 0),
        1 / float(figures.t1_ns or np.inf),
        1 / float(figures.tphi_ns or np.inf),
    )


def coupler_errors(
    calibration: Calibration | None, coupler: Coupler, gates: Sequence[cirq.Gate]
) -> CouplerErrors | None:
    """Picks the best of the calibrated `gates`. One with no calibration would look perfect."""
    if calibration is None:
        return CouplerErrors(gates[0], gates[0], calibrated=(GateErrors(gates[0]),))
    if any(q not in calibration.qubits or calibration.qubits[q].t1_ns is None for q in coupler):
        return None
    errors, calibrated = {}, []
    for gate in gates:
        site = GateSite(type(gate), coupler)
        pauli, drift = figures = calibration.gates.get(site, GateFigures())
        if pauli is None:
            continue
        coherent = round(figures.coherent_infidelity, 12)
        errors[gate] = float(pauli), coherent
        rest = float(pauli - coherent - sum(calibration.decoherence_errors(site)))
        angles = () if drift is None else (float(drift.theta), float(drift.phi))
        calibrated.append(GateErrors(gate, round(max(0.0, rest), 12), *angles))
    if not errors:
        return None

    def best(swap: bool) -> cirq.Gate:
        return min(errors, key=lambda gate: native_count(gate, swap) * sum(errors[gate]))

    return CouplerErrors(best(False), best(True), *errors[best(False)], tuple(calibrated))
