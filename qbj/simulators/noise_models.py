"""Applies a Cirq noise model, and steps around the faults of device models."""

import collections
import itertools
from collections.abc import Iterable

import cirq

from qbj.devices.noise_models import calibration_of
from qbj.simulators import google_noise
from qbj.support.errors import InputError, shown

_MEASUREMENT = (cirq.MeasurementGate, cirq.PauliMeasurementGate)


def as_noise_model(noise: cirq.NOISE_MODEL_LIKE) -> cirq.NoiseModel:
    """Returns the model that `noise` stands for."""
    try:
        return cirq.NoiseModel.from_noise_model_like(noise)
    except (TypeError, ValueError):
        raise InputError(
            f"noise must be a cirq.NoiseModel, a one-qubit channel or None, not {shown(noise)}."
        ) from None


def with_noise(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> list[cirq.Operation]:
    """Lists the operations of `circuit.with_noise(noise)`, or names a qubit that it cannot take."""
    if noise is cirq.NO_NOISE:
        return list(circuit.all_operations())
    calibration = calibration_of(noise)
    known = calibration and {qubit for qubit, each in calibration.qubits.items() if each.t1_ns}
    if known and (strangers := circuit.all_qubits() - known):
        raise _unknown_qubit(min(strangers))
    try:
        if google_noise.is_supported(circuit, noise):
            return list(google_noise.noisy_operations(circuit, noise))
        if calibration and known:  # Cirq's model scans every figure for every operation.
            noise = calibration.restricted(circuit.all_qubits()).noise_model()
        return list(circuit.with_noise(noise).all_operations())
    except KeyError as error:
        if error.args and isinstance(error.args[0], cirq.Qid):
            raise _unknown_qubit(error.args[0]) from error
        raise


def with_safe_keys(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> cirq.Circuit:
    """Makes repeated keys distinct for a device's model, which keeps one measurement a key."""
    if not isinstance(noise, cirq.devices.NoiseModelFromNoiseProperties):
        return circuit
    gates = [op.gate for op in circuit.all_operations() if isinstance(op.gate, _MEASUREMENT)]
    if len({gate.mkey for gate in gates}) == len(gates):
        return circuit
    numbers = itertools.count()

    def renamed(op: cirq.Operation) -> cirq.Operation:
        if isinstance(op.gate, _MEASUREMENT):
            return op.gate.with_key(f"{op.gate.mkey.name} #{next(numbers)}").on(*op.qubits)
        return op

    return cirq.Circuit.from_moments(*(cirq.Moment(map(renamed, moment)) for moment in circuit))


def uncalibrated(
    operations: Iterable[cirq.Operation], noise: cirq.NoiseModel
) -> cirq.Operation | None:
    """Returns the first gate, if any, to which a calibration silently gives no gate error."""
    calibration = calibration_of(noise)
    if calibration is None:
        return None
    types = collections.defaultdict(list)
    for site, figures in calibration.gates.items():
        if figures.pauli_error is not None:
            types[site.qubits].append(site.kind)
    for op in operations:
        # Z rotations are done in software, and waiting has no error but decay.
        is_free = isinstance(op.gate, cirq.ZPowGate | cirq.WaitGate | cirq.IdentityGate)
        is_known = isinstance(op.gate, (*types[op.qubits], *types[()]))
        if op.qubits and not is_free and not is_known and cirq.has_unitary(op):
            return op
    return None


def _unknown_qubit(qubit: cirq.Qid) -> InputError:
    return InputError(
        f"The noise model has no data for {shown(qubit)}. Move the circuit to the device's "
        "qubits, with circuit.transform_qubits or cirq.RouteCQC."
    )
