"""The statements of a dynamic circuit in OpenQASM 3."""

import collections
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

import cirq

from qbj.bundles.conditions import Decision, decision, guarded, is_nested
from qbj.circuits.dynamic import MAX_PASSES, body_of, conditions_of, is_block, until_of
from qbj.circuits.measurements import Measurements
from qbj.support.errors import InputError

_FLIP = "U(pi,0,pi)"
# OpenQASM 3 can assign to a bit, but Qiskit reads no such statement. It sets one by measuring.
_FLAG = "cut_short"


def spare_bits(circuit: cirq.Circuit) -> int:
    """Counts the bits that follow the readout's in a file: those that only conditions need."""
    wanted = Measurements.of(circuit)
    return Measurements.every(circuit).width - wanted.width if wanted.is_dynamic else 0


class DynamicWriter:
    """Writes one circuit, with every measurement in the register `c`.

    Args:
        circuit: A native circuit.
        names: Each qubit's name.
        gates: Gives the gates, one or two in a row, that stand for a native gate.
        is_ibms: Whether to refuse what IBM's machines cannot run.

    Attributes:
        width: The size of `c`.
    """

    def __init__(
        self,
        circuit: cirq.Circuit,
        names: Mapping[cirq.Qid, str],
        gates: Callable[[cirq.Gate | None], list[str]],
        is_ibms: bool,
    ) -> None:
        self._circuit, self._names, self._gates, self._is_ibms = circuit, names, gates, is_ibms
        self._wanted, every = Measurements.of(circuit), Measurements.every(circuit)
        sizes = {r: len(op.qubits) for r, op in zip(every.records, every.operations, strict=True)}
        numbers = (number for number in itertools.count() if number != self._flag_bit)
        self._bits = {
            record: tuple(itertools.islice(numbers, sizes[record]))
            for record in dict.fromkeys([*self._wanted.records, *every.records])
        }
        self._counts: collections.Counter[str] = collections.Counter()
        self._loops = itertools.count()
        self.width = every.width

    def lines(self) -> Iterator[str]:
        if self._wanted.has_loop:
            self._refuse_for_ibm("loop")
            yield f"qubit {_FLAG};"
        yield from self._block(self._circuit)
        if self._wanted.has_loop:
            yield f"c[{self._flag_bit}] = measure {_FLAG};"

    @property
    def _flag_bit(self) -> int | None:
        return len(self._wanted.qubits) if self._wanted.has_loop else None

    def _block(self, circuit: cirq.AbstractCircuit) -> Iterator[str]:
        for moment in circuit:
            for op in moment:
                if not op.classical_controls:
                    yield from self._statements(op)
                    continue
                tests, bare = self._decision(conditions_of(op)), op.without_classical_controls()
                if is_nested(tests):
                    self._refuse_for_ibm("nested condition, which one on several bits needs")
                if isinstance(bare.gate, cirq.ResetChannel):
                    self._refuse_for_ibm("reset inside a branch")
                yield from guarded(tests, list(self._statements(bare)))
            yield f"barrier {','.join(self._names.values())};"

    def _statements(self, op: cirq.Operation) -> Iterator[str]:
        names = [self._names[qubit] for qubit in op.qubits]
        if until := until_of(op):
            body = list(self._block(body_of(op)))
            ends = self._decision([until])
            yield f"for int pass{next(self._loops)} in [1:{MAX_PASSES}] {{"
            yield from (f"  {line}" for line in (*body, *guarded(ends, ["break;"])))
            yield "}"
            yield from guarded(ends, [f"reset {_FLAG};", f"{_FLIP} {_FLAG};"], when=False)
        elif is_block(op):
            yield from self._block(body_of(op))
        elif isinstance(op.gate, cirq.MeasurementGate):
            key = cirq.measurement_key_name(op)
            self._counts[key] += 1
            # OpenQASM cannot invert a result.
            flips = [f"{_FLIP} {name};" for name in itertools.compress(names, op.gate.invert_mask)]
            pairs = zip(self._record(key, -1), names, strict=True)
            yield from (*flips, *(f"c[{bit}] = measure {name};" for bit, name in pairs), *flips)
        elif isinstance(op.gate, cirq.ResetChannel):
            yield f"reset {names[0]};"
        else:
            yield from (f"{gate} {','.join(names)};" for gate in self._gates(op.gate))

    def _decision(self, conditions: Sequence[cirq.Condition]) -> Decision:
        def bits(condition: cirq.Condition) -> tuple[tuple[int, ...], ...]:
            index = getattr(condition, "index", -1)
            return tuple(self._record(str(key), index) for key in condition.keys)

        return decision(tuple((condition, bits(condition)) for condition in conditions))

    def _record(self, key: str, index: int) -> tuple[int, ...]:
        return self._bits[key, -1 if key in self._wanted.looped_keys else index % self._counts[key]]

    def _refuse_for_ibm(self, what: str) -> None:
        if self._is_ibms:
            raise InputError(
                f"IBM's machines run no {what}, and this circuit has one, so nothing was written. "
                "Run it on the device's model, or export it for a bare topology such as line:12."
            )
