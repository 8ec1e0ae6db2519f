"""Adds Google's device noise as Cirq does, operation for operation, but much sooner.

Cirq rebuilds the circuit for each part of the model, scans the whole calibration for each gate, and
makes a new channel for each qubit in each moment. Here each kind of gate and of moment is put to
the model's parts once.
"""

import collections
from collections.abc import Hashable, Iterator, Sequence
from typing import cast

import cirq
import cirq_google
from cirq.devices.noise_utils import PHYSICAL_GATE_TAG

from qbj.devices.noise_models import follows_calibration


def is_supported(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> bool:
    """Whether a model is Google's own, with the parts expected here, and a circuit is ordinary."""
    is_googles = isinstance(noise, cirq_google.NoiseModelFromGoogleNoiseProperties)
    if not (is_googles and follows_calibration(noise)):
        return False
    thermal, *others = cast(cirq_google.NoiseModelFromGoogleNoiseProperties, noise).noise_models
    return (
        type(thermal) is cirq.devices.ThermalNoiseModel
        and all(map(_names_its_qubits, others))
        and not any(
            op.gate is None
            or isinstance(op.gate, cirq.PauliMeasurementGate)
            or PHYSICAL_GATE_TAG in op.tags
            for op in circuit.all_operations()
        )
    )


def _names_its_qubits(part: cirq.NoiseModel) -> bool:
    if type(part) is not cirq.devices.InsertionNoiseModel:
        return False
    return all(identifier.qubits for identifier in part.ops_added)


def noisy_operations(
    circuit: cirq.Circuit, noise: cirq.NoiseModel, qubits: Sequence[cirq.Qid] = ()
) -> Iterator[cirq.Operation]:
    """Yields the operations of `circuit.with_noise(noise)`, if that is supported."""
    model = cast(cirq_google.NoiseModelFromGoogleNoiseProperties, noise)
    thermal, *others = model.noise_models
    decay = _Decay(thermal, qubits or sorted(circuit.all_qubits()))
    parts = [_Insertions(cast(cirq.devices.InsertionNoiseModel, other)) for other in others]
    for moment in circuit:
        gates, measurements = [], []
        for op in moment:
            if model.is_virtual(op):
                yield op
            elif isinstance(op.gate, cirq.MeasurementGate):
                measurements.append(op)
            else:
                gates.append(op)
        # The model sees a measurement as one for each qubit.
        seen = gates + [cirq.measure(qubit, key="m") for op in measurements for qubit in op.qubits]
        for part in parts:
            if part.prepend:
                yield from part.beside(seen)
        yield from gates + measurements
        # Each part puts its channels next to the gates, inside those of the parts before it.
        for part in reversed(parts):
            if not part.prepend:
                yield from part.beside(seen)
        yield from decay.after(seen)


class _Decay:
    """Every qubit's decay during a moment, which depends on the kinds of gate in it."""

    def __init__(self, model: cirq.NoiseModel, qubits: Sequence[cirq.Qid]) -> None:
        self._model, self._qubits = model, qubits
        self._known: dict[Hashable, list[cirq.Operation]] = {}

    def after(self, operations: Sequence[cirq.Operation]) -> list[cirq.Operation]:
        # A wait has a duration of its own, and a qubit that is being measured does not decay.
        special = cirq.WaitGate, cirq.MeasurementGate
        kinds = frozenset(
            op if isinstance(op.gate, special) else type(op.gate) for op in operations
        )
        if kinds not in self._known:
            moment = cirq.Moment(op.with_tags(PHYSICAL_GATE_TAG) for op in operations)
            noisy = cirq.flatten_to_ops(self._model.noisy_moment(moment, self._qubits))
            self._known[kinds] = list(noisy)[len(operations) :]
        return self._known[kinds]


class _Insertions:
    """A part of the model that puts a channel beside a gate, by the gate's type and qubits."""

    def __init__(self, model: cirq.devices.InsertionNoiseModel) -> None:
        self.prepend = model.prepend
        self._by_qubits = collections.defaultdict(list)
        for identifier, added in model.ops_added.items():
            self._by_qubits[identifier.qubits].append((identifier, added))

    def beside(self, operations: Sequence[cirq.Operation]) -> Iterator[cirq.Operation]:
        for op in operations:
            best = None
            for identifier, added in self._by_qubits.get(op.qubits, ()):
                matches = isinstance(op.gate, identifier.gate_type)
                if matches and (best is None or identifier.is_proper_subtype_of(best[0])):
                    best = identifier, added
            if best is not None:
                yield best[1]
