"""A circuit's measurements, and the order of their bits."""

import collections
import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence

import cirq
import numpy as np

from qbj.circuits.dynamic import (
    body_of,
    is_block,
    keys_read,
    unrolled,
    until_of,
    walk,
    with_body,
    with_each_measurement,
)
from qbj.circuits.subcircuits import check_unrolled_size
from qbj.support.errors import InputError, shown

KEY = "round"
"""The key of the one measurement that ends a compiled circuit, unless that is dynamic."""

NO_QUBIT = "no qubit"
"""The name of a bit that no readout correction may touch."""

# A dynamic circuit cannot have its measurements joined, so those that count have a numbered tag.
_PLACE = "qbj: bits "


@dataclasses.dataclass(frozen=True)
class Measurements:
    """The measurements whose bits a readout is given, in the order of those bits.

    Attributes:
        is_dynamic: Whether the circuit resets, decides, or goes on with a measured qubit.
        records: If so, each measurement's key, and which of that key's records it is.
        acted_on: The records that a condition may read, or whose qubits are used again unreset.
        looped_keys: The keys that a loop measures. Each has one record, its last, at index −1.
        early_bits: How many bits are measured before the circuit's end, wanted or not.
    """

    operations: tuple[cirq.Operation, ...]
    is_dynamic: bool = False
    records: tuple[tuple[str, int], ...] = ()
    acted_on: frozenset[tuple[str, int]] = frozenset()
    looped_keys: frozenset[str] = frozenset()
    early_bits: int = 0

    @classmethod
    def of(cls, circuit: cirq.AbstractCircuit, keys: Sequence[str] | None = None) -> "Measurements":
        """Finds a circuit's measurements.

        Args:
            circuit: The circuit.
            keys: The keys whose last records are wanted, in order. By default every measurement
                is wanted: moment by moment, then as the operations are listed. But a circuit from
                `with_one_measurement` remembers what was wanted.
        """
        terminal = _terminal(circuit)
        every = cls.every(circuit) if terminal is None else cls(tuple(terminal))
        if not every.operations:
            raise _no_measurement()
        if keys is None:
            places = [_place(op) for op in every.operations]
            tagged = sorted((place, at) for at, place in enumerate(places) if place is not None)
            return every._take([at for _, at in tagged]) if tagged and every.is_dynamic else every
        last = {cirq.measurement_key_name(op): at for at, op in enumerate(every.operations)}
        if not keys or len(set(keys)) < len(keys) or not last.keys() >= set(keys):
            raise InputError(
                f"keys must list some of the circuit's keys {shown(list(last))}, each once; "
                f"not {shown(keys)}."
            )
        return every._take([last[key] for key in keys])

    @classmethod
    def every(cls, circuit: cirq.AbstractCircuit) -> "Measurements":
        """Finds all the measurements of a dynamic circuit."""
        operations = list(walk(_with_plain_measurements(circuit).all_operations()))
        loops = [op for op in operations if op.gate is None and until_of(op)]
        looped = frozenset().union(*map(cirq.measurement_key_names, loops))
        read = set(map(str, keys_read(circuit.all_operations())))
        counts: collections.Counter[str] = collections.Counter()
        found: dict[tuple[str, int], cirq.Operation] = {}
        latest: dict[cirq.Qid, tuple[str, int]] = {}
        acted_on, early = set(), set()
        for op in itertools.filterfalse(is_block, operations):
            if not (latest or isinstance(op.gate, cirq.MeasurementGate)):
                continue
            earlier = {latest.pop(qubit) for qubit in op.qubits if qubit in latest}
            early |= earlier
            if not isinstance(op.gate, cirq.ResetChannel):
                acted_on |= earlier
            if isinstance(op.gate, cirq.MeasurementGate):
                key = cirq.measurement_key_name(op)
                record = key, -1 if key in looped else counts[key]
                counts[key] += 1
                if len(found.pop(record, op).qubits) != len(op.qubits):
                    raise InputError(f"The key {key!r} measures different numbers of qubits.")
                found[record] = op
                latest.update(dict.fromkeys(op.qubits, record))
        if not found:
            raise _no_measurement()
        acted_on |= {record for record in found if record[0] in read | looped}
        early_bits = sum(len(found[record].qubits) for record in early | acted_on)
        return cls(
            tuple(found.values()), True, tuple(found), frozenset(acted_on), looped, early_bits
        )

    def _take(self, places: Sequence[int]) -> "Measurements":
        operations = tuple(self.operations[at] for at in places)
        records = tuple(self.records[at] for at in places if self.is_dynamic)
        return dataclasses.replace(self, operations=operations, records=records)

    @property
    def has_loop(self) -> bool:
        """If so, one more bit follows the measured ones: 1 if a loop reached its bound."""
        return bool(self.looped_keys)

    @property
    def width(self) -> int:
        return len(self.qubits) + self.has_loop

    @property
    def qubits(self) -> tuple[cirq.Qid, ...]:
        return tuple(qubit for op in self.operations for qubit in op.qubits)

    @property
    def inverted(self) -> tuple[bool, ...]:
        return tuple(flip for gate in self._gates for flip in gate.full_invert_mask())

    @property
    def bit_names(self) -> list[str]:
        """Names each bit after its qubit, with a leading `!` if it is inverted.

        A misread bit that was acted on has changed other bits too, so correcting it alone would be
        wrong. It is named `NO_QUBIT`, as is the bit of the loops' bound.
        """
        names = [f"{'!' * flip}{q}" for q, flip in zip(self.qubits, self.inverted, strict=True)]
        if not self.is_dynamic:
            return names
        own = zip(self.records, self.operations, strict=True)
        is_used = (record in self.acted_on for record, op in own for _ in op.qubits)
        kept = [NO_QUBIT if used else name for name, used in zip(names, is_used, strict=True)]
        return kept + [NO_QUBIT] * self.has_loop

    def correctable(self) -> list["Measurements"]:
        """Returns the measurements whose bits may be corrected, in groups that can be joined."""
        if not self.is_dynamic:
            return [self]
        groups: list[list[cirq.Operation]] = []
        for record, op in zip(self.records, self.operations, strict=True):
            if record not in self.acted_on:
                if not groups or any({*op.qubits} & {*other.qubits} for other in groups[-1]):
                    groups.append([])
                groups[-1].append(op.untagged)
        return [Measurements(tuple(group)) for group in groups]

    def bits(self, records: Mapping[str, np.ndarray]) -> np.ndarray:
        """Returns a row of bits for each shot of a dynamic circuit's `cirq.Result`."""
        self.check_readable()
        for key, index in self.records:
            if key not in records or records[key].shape[1] <= index:
                raise InputError(f"The result lacks a record of the measurement {key!r}.")
        parts = [records[key][:, index] for key, index in self.records]
        return np.hstack(parts + [np.zeros((len(parts[0]), 1), dtype=np.uint8)] * self.has_loop)

    def check_readable(self) -> None:
        """Refuses bits that `bits` cannot tell from Cirq's padding."""
        if looped := [key for key, index in self.records if index < 0]:
            raise InputError(
                f"The key {looped[0]!r} is measured in a loop, and a sampler pads such records "
                "with zeros, which hide their last. Name the other keys in the case's `keys`."
            )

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

    Qubits are read best at once, and Google's noise models and its engine need it. A dynamic
    circuit keeps its measurements and keys, and is tagged with the order of their bits.
    """
    measurements = Measurements.of(circuit, keys)
    if measurements.is_dynamic:
        return _with_places(_with_plain_measurements(circuit), measurements)
    last = measurements.joined()
    holders = [op for op in circuit.all_operations() if cirq.is_measurement(op)]
    if len(holders) == 1 and isinstance(holders[0].gate, cirq.MeasurementGate):
        moments = (cirq.Moment(last if op is holders[0] else op for op in m) for m in circuit)
        return cirq.Circuit.from_moments(*moments)
    kept: list[cirq.Moment] = []
    for moment in circuit:
        gates = [op for op in _opened(moment) if not cirq.is_measurement(op)]
        kept += cirq.Circuit(gates) if cirq.is_measurement(moment) else [moment]
    return cirq.Circuit.from_moments(*kept, last)


def is_dynamic(circuit: cirq.AbstractCircuit) -> bool:
    return _terminal(circuit) is None


def placed(measurement: cirq.Operation, place: int | None) -> cirq.Operation:
    """Says where a measurement's bits stand among those of a dynamic circuit's readout."""
    others = [tag for tag in measurement.tags if not str(tag).startswith(_PLACE)]
    return measurement.untagged.with_tags(*others, *([] if place is None else [f"{_PLACE}{place}"]))


def _place(op: cirq.Operation) -> int | None:
    tags = (tag for tag in map(str, op.tags) if tag.startswith(_PLACE))
    return next((int(tag.removeprefix(_PLACE)) for tag in tags), None)


def _with_places(circuit: cirq.Circuit, measurements: Measurements) -> cirq.Circuit:
    places = {record: place for place, record in enumerate(measurements.records)}
    counts: collections.Counter[str] = collections.Counter()

    def tagged(op: cirq.Operation) -> cirq.Operation:
        key = cirq.measurement_key_name(op)
        counts[key] += 1
        return placed(op, places.get((key, -1), places.get((key, counts[key] - 1))))

    return with_each_measurement(circuit, tagged)


def _terminal(circuit: cirq.AbstractCircuit) -> list[cirq.Operation] | None:
    """Returns a circuit's measurements, or None if it is dynamic."""
    check_unrolled_size(circuit)
    for op in walk(circuit.all_operations()):
        is_decision = op.gate is None and (op.classical_controls or until_of(op))
        if is_decision or isinstance(op.gate, cirq.ResetChannel):
            return None
    found: list[cirq.Operation] = []
    measured: set[cirq.Qid] = set()
    for op in _opened(circuit.all_operations()):
        if not measured.isdisjoint(op.qubits) or op.classical_controls:
            return None
        if isinstance(op.gate, cirq.MeasurementGate):
            found.append(op)
            measured.update(op.qubits)
    return found


def _with_plain_measurements(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Writes out subcircuits, and any gate that measures by more than `cirq.measure`."""

    def opened(op: cirq.Operation) -> cirq.Operation:
        if _is_plain(op):
            return op
        if until_of(op):
            return with_body(op, _with_plain_measurements(body_of(op)))
        return cirq.CircuitOperation(_with_plain_measurements(cirq.Circuit(_parts(op))).freeze())

    moments = (
        moment if all(map(_is_plain, moment)) else cirq.Moment(map(opened, moment))
        for moment in unrolled(circuit)
    )
    return unrolled(cirq.Circuit.from_moments(*moments))


def _is_plain(op: cirq.Operation) -> bool:
    """Whether an operation measures by `cirq.measure` alone, if at all, and in no subcircuit."""
    if isinstance(op.gate, cirq.MeasurementGate) or not cirq.measurement_key_objs(op):
        return True
    return until_of(op) is not None and all(map(_is_plain, body_of(op).all_operations()))


def _parts(op: cirq.Operation) -> list[cirq.Operation]:
    if (parts := cirq.decompose_once(op, None)) is None:
        raise InputError(f"{shown(op)} records a key, and is not made of cirq.measure.")
    return parts


def _no_measurement() -> InputError:
    return InputError("The circuit has no measurement. End it with cirq.measure.")


def _opened(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Breaks up whatever holds a measurement, such as a subcircuit."""
    for op in operations:
        if isinstance(op.gate, cirq.MeasurementGate) or not cirq.is_measurement(op):
            yield op
        elif isinstance(op.gate, cirq.PauliMeasurementGate):
            # Turning the basis back afterwards would change no bit.
            parts = _parts(op)
            yield from parts[: next(i for i, p in enumerate(parts, 1) if cirq.is_measurement(p))]
        else:
            yield from _opened(_parts(op))
