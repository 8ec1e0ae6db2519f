"""Applies a Cirq noise model, and steps around the faults of device models."""

import collections
import itertools
from collections.abc import Iterable, Sequence

import cirq
from cirq.devices.noise_utils import PHYSICAL_GATE_TAG

from qbj.devices.noise_models import calibration_of, simplest_form
from qbj.simulators import google_noise
from qbj.support.errors import InputError, shown

_MEASUREMENT = (cirq.MeasurementGate, cirq.PauliMeasurementGate)
_NOT_GATES = (cirq.MeasurementGate, cirq.ResetChannel)


def as_noise_model(noise: cirq.NOISE_MODEL_LIKE) -> cirq.NoiseModel:
    """Returns the model that `noise` stands for."""
    try:
        return cirq.NoiseModel.from_noise_model_like(noise)
    except (TypeError, ValueError):
        raise InputError(
            f"noise must be a cirq.NoiseModel, a one-qubit channel or None, not {shown(noise)}."
        ) from None


def with_noise(
    circuit: cirq.Circuit, noise: cirq.NoiseModel, qubits: Sequence[cirq.Qid] = ()
) -> list[cirq.Operation]:
    """Lists the operations of `circuit.with_noise(noise)`, or names a qubit that it cannot take.

    If the circuit is part of a larger one, `qubits` are all of that one's.
    """
    if noise is cirq.NO_NOISE:
        return list(circuit.all_operations())
    calibration, qubits = calibration_of(noise), qubits or sorted(circuit.all_qubits())
    known = calibration and {qubit for qubit, each in calibration.qubits.items() if each.t1_ns}
    if known and (strangers := set(qubits) - known):
        raise _unknown_qubit(min(strangers))
    try:
        if google_noise.is_supported(circuit, noise):
            return list(google_noise.noisy_operations(circuit, noise, qubits))
        if calibration and known:  # Cirq's model scans every figure for every operation.
            noise = calibration.restricted(qubits).noise_model()
        if _needs_physical_tags(noise):
            circuit = _as_physical(circuit)
        return list(cirq.flatten_to_ops(noise.noisy_moments(circuit, qubits)))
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


def check_calibrated(operations: Iterable[cirq.Operation], noise: cirq.NoiseModel) -> None:
    """Refuses a gate that a calibration's model would leave perfect, unlike its other gates."""
    if (calibration := calibration_of(simplest_form(noise))) is None:
        return
    types = collections.defaultdict(list)
    for site, figures in calibration.gates.items():
        if figures.pauli_error is not None:
            types[site.qubits].append(site.kind)
    widths = set(map(len, types))
    for op in operations:
        # Z rotations are done in software, and waiting has no error but decay.
        is_free = isinstance(op.gate, cirq.ZPowGate | cirq.WaitGate | cirq.IdentityGate)
        is_known = isinstance(op.gate, (*types[op.qubits], *types[()]))
        if is_free or is_known or min(len(op.qubits), 2) not in widths or not cirq.has_unitary(op):
            continue
        if strangers := set(op.qubits) - calibration.qubits.keys():
            raise _unknown_qubit(min(strangers))
        kinds = {kind.__name__ for kind in types[op.qubits] if kind not in _NOT_GATES}
        raise InputError(
            f"The noise model has no calibration for {op}, and would give it no gate error. On "
            f"those qubits it has {', '.join(sorted(kinds)) or 'no gate'}. Compile the circuit to "
            "the device's gates and couplers first."
        )


def _as_physical(circuit: cirq.Circuit) -> cirq.Circuit:
    """Tags every operation as one that really runs, unless the circuit itself says which do."""
    if any(PHYSICAL_GATE_TAG in op.tags for op in circuit.all_operations()):
        return circuit
    moments = (cirq.Moment(op.with_tags(PHYSICAL_GATE_TAG) for op in moment) for moment in circuit)
    return cirq.Circuit.from_moments(*moments)


def _needs_physical_tags(part: object, depth: int = 4) -> bool:
    """Whether a model, or one that it holds, passes over gates without the tag, as Cirq's do."""
    if not depth or isinstance(part, cirq.devices.NoiseModelFromNoiseProperties):
        return False  # That one tags the gates itself.
    if isinstance(part, cirq.NoiseModel):
        if getattr(part, "require_physical_tag", False):
            return True
        part = list(getattr(part, "__dict__", {}).values())
    held = part if isinstance(part, list | tuple) else ()
    return any(_needs_physical_tags(each, depth - 1) for each in held)


def _unknown_qubit(qubit: cirq.Qid) -> InputError:
    return InputError(
        f"The noise model has no data for {shown(qubit)}. Move the circuit to the device's "
        "qubits, with circuit.transform_qubits or cirq.RouteCQC."
    )
