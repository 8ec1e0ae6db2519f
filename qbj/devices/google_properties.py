"""Google's noise properties as a `Calibration`, and back again with nothing lost."""

import functools

import cirq
import cirq_google

from qbj.devices.calibration import Calibration, GateFigures, GateSite, QubitFigures

FOREVER_NS = 1e10
"""Cirq's model needs a T1 and a Tφ for each qubit, and gets this for one that is not known."""

# Cirq's model divides by a qubit's chance of reading 1 as 0.
_LEAST_MISREAD = 1e-12


def read_properties(properties: cirq_google.GoogleNoiseProperties) -> Calibration:
    t1, tphi, readout = properties.t1_ns, properties.tphi_ns, properties.readout_errors
    pauli, coherent = properties.gate_pauli_errors, properties.fsim_errors
    # The default typical times are those of Google's chips. Others would move stored runs' qubits.
    return Calibration(
        qubits={
            qubit: QubitFigures(t1.get(qubit), tphi.get(qubit), *readout.get(qubit, ()))
            for qubit in t1 | tphi | readout
        },
        gates={
            GateSite(key.gate_type, key.qubits): GateFigures(pauli.get(key), coherent.get(key))
            for key in pauli | coherent
        },
        durations_ns={GateSite(kind, ()): ns for kind, ns in properties.gate_times_ns.items()},
        noise_from=google_model,
    )


@functools.lru_cache(maxsize=4_096)  # An identifier is slow to make, and each circuit needs many.
def _identifier(site: GateSite) -> cirq.OpIdentifier:
    return cirq.OpIdentifier(site.kind, *site.qubits)


def google_model(calibration: Calibration) -> cirq.NoiseModel:
    qubits = calibration.qubits.items()
    gates = [(_identifier(site), each) for site, each in calibration.gates.items()]
    times = {site.kind: nanos for site, nanos in calibration.durations_ns.items()}
    properties = cirq_google.GoogleNoiseProperties(
        gate_times_ns=times | {s.kind: 0.0 for s in calibration.gates if s.kind not in times},
        t1_ns={qubit: each.t1_ns or FOREVER_NS for qubit, each in qubits},
        tphi_ns={qubit: each.tphi_ns or FOREVER_NS for qubit, each in qubits},
        readout_errors={
            qubit: [each.zero_error, max(each.one_error, _LEAST_MISREAD)]
            for qubit, each in qubits
            if each.zero_error is not None and each.one_error is not None
            if each.zero_error + each.one_error
        },
        gate_pauli_errors={key: pauli for key, (pauli, _) in gates if pauli is not None},
        fsim_errors={key: drift for key, (_, drift) in gates if drift is not None},
        validate=False,
    )
    return cirq_google.NoiseModelFromGoogleNoiseProperties(properties)
