"""A circuit's terminal measurements, and the order of their bits."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

import cirq
import numpy as np

from qbj.circuits.subcircuits import check_unrolled_size
from qbj.support.errors import InputError, shown

KEY = "round"
"""The key of the one measurement that ends a compiled circuit."""


@dataclasses.dataclass(frozen=True)
class Measurements:
    """The measurements whose bits a readout is given, in the order of those bits."""

    operations: tuple[cirq.Operation, ...]

    @classmethod
    def of(cls, circuit: cirq.AbstractCircuit, keys: Sequence[str] | None = None) -> "Measurements":
        """Finds a circuit's measurements, once sure that they are terminal.

        Args:
            circuit: The circuit.
            keys: The keys whose last records are wanted, in order. By default every measurement
                is wanted: moment by moment, then as the operations are listed.
        """
        check_unrolled_size(circuit)
        found: list[cirq.Operation] = []
        measured: set[cirq.Qid] = set()
        for op in _opened(circuit.all_operations()):
            if not measured.isdisjoint(op.qubits) or cirq.control_keys(op):
                raise InputError(
                    f"{shown(op)} follows a measurement that it depends on. The circuit must end "
                    "with its measurements, with no gate after them on those qubits."
                )
            if isinstance(op.gate, cirq.MeasurementGate):
                found.append(op)
                measured.update(op.qubits)
        if not found:
            raise InputError("The circuit has no measurement. End it with cirq.measure.")
        if keys is None:
            return cls(tuple(found))
        last = {cirq.measurement_key_name(op): op for op in found}
        if not keys or len(set(keys)) < len(keys) or not last.keys() >= set(keys):
            raise InputError(
                f"keys must list some of the circuit's keys {shown(list(last))}, each once; "
                f"not {shown(keys)}."
            )
        return cls(tuple(last[key] for key in keys))

    @property
    def qubits(self) -> tuple[cirq.Qid, ...]:
        return tuple(qubit for op in self.operations for qubit in op.qubits)

    @property
    def inverted(self) -> tuple[bool, ...]:
        return tuple(flip for gate in self._gates for flip in gate.full_invert_mask())

    @property
    def bit_names(self) -> list[str]:
        """Names each bit after its qubit, with a leading `!` if it is inverted."""
        return [f"{'!' * flip}{q}" for q, flip in zip(self.qubits, self.inverted, strict=True)]

    def joined(self) -> cirq.Operation:
        """Returns one measurement under `KEY` that gives the same bits."""
        if len(self.operations) == 1:
            (op,), (gate,) = self.operations, self._gates
            return gate.with_key(KEY).on(*op.qubits).with_tags(*op.tags)
        starts = np.cumsum([0, *(len(op.qubits) for op in self.operations)]).tolist()
        confusions = {
            tuple(start + place for place in places): matrix
            for gate, start in zip(self._gates, starts, strict=False)
            for places, matrix in gate.confusion_map.items()
        }
        mask = self.inverted if any(self.inverted) else ()
        return cirq.measure(*self.qubits, key=KEY, invert_mask=mask, confusion_map=confusions)

    @property
    def _gates(self) -> list[cirq.MeasurementGate]:
        return [op.gate for op in self.operations if isinstance(op.gate, cirq.MeasurementGate)]


def with_one_measurement(
    circuit: cirq.AbstractCircuit, keys: Sequence[str] | None = None
) -> cirq.Circuit:
    """Returns a circuit whose `Measurements` are made together at its end, under `KEY`.

    Qubits are read best at once, and Google's noise models and its engine need it.
    """
    last = Measurements.of(circuit, keys).joined()
    holders = [op for op in circuit.all_operations() if cirq.is_measurement(op)]
    if len(holders) == 1 and isinstance(holders[0].gate, cirq.MeasurementGate):
        moments = (cirq.Moment(last if op is holders[0] else op for op in m) for m in circuit)
        return cirq.Circuit.from_moments(*moments)
    kept: list[cirq.Moment] = []
    for moment in circuit:
        gates = [op for op in _opened(moment) if not cirq.is_measurement(op)]
        kept += cirq.Circuit(gates) if cirq.is_measurement(moment) else [moment]
    return cirq.Circuit.from_moments(*kept, last)


def _opened(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Breaks up whatever holds a measurement, such as a subcircuit."""
    for op in operations:
        if isinstance(op.gate, cirq.MeasurementGate) or not cirq.is_measurement(op):
            yield op
        elif getattr(op.untagged, "repeat_until", None) is not None:
            raise InputError("A repeat_until loop measures before the circuit's end.")
        elif (parts := cirq.decompose_once(op, None)) is None:
            raise InputError(f"{shown(op)} records a key, and is not made of cirq.measure.")
        elif isinstance(op.gate, cirq.PauliMeasurementGate):
            # Turning the basis back afterwards would change no bit.
            yield from parts[: next(i for i, p in enumerate(parts, 1) if cirq.is_measurement(p))]
        else:
            yield from _opened(parts)
