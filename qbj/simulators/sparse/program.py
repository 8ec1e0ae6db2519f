"""Flattens a circuit into the few instructions that the sparse simulator runs."""

import dataclasses
import functools
import weakref
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import cirq
import numpy as np

from qbj.circuits.dynamic import body_of, until_of
from qbj.simulators.dynamic.steps import Conditional, Loop, Step, Stretch
from qbj.simulators.sparse.noise import PlacedChannel, Stage, stages
from qbj.simulators.sparse.states import Unitary
from qbj.support.errors import InputError, shown

# A larger gate is decomposed if it can be, and applied as a matrix only up to the second size.
_SMALL_GATE = 3
_LARGEST_MATRIX = 10
# Asking Cirq whether these are unitary would take longer than simulating them.
_COMMON_CHANNELS = cirq.KrausChannel, cirq.DepolarizingChannel, cirq.AsymmetricDepolarizingChannel
# Decompositions kept at once: a sweep would otherwise add to them without end.
_MAX_CACHED_GATES = 100


@dataclasses.dataclass(frozen=True)
class Measure:
    positions: tuple[int, ...]
    gate: cirq.MeasurementGate


@dataclasses.dataclass(frozen=True)
class Reset:
    positions: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Collapse:
    """Measures some qubits, and records nothing."""

    positions: tuple[int, ...]


@dataclasses.dataclass(frozen=True)
class Jump:
    offset: int


@dataclasses.dataclass(frozen=True)
class Repeat:
    """Ends a loop's body of some length, and goes back to its start unless `until` holds."""

    until: cirq.Condition
    length: int


@dataclasses.dataclass(frozen=True)
class JumpUnless:
    """Moves on by `offset` instructions, in place of one, unless every condition holds."""

    conditions: tuple[cirq.Condition, ...]
    offset: int


Instruction: TypeAlias = (
    Unitary | PlacedChannel | Stage | Measure | Reset | Collapse | Jump | JumpUnless | Repeat
)


class Assembler:
    """Turns operations on some qubits into instructions, and remembers its large gates."""

    def __init__(self, qubits: Iterable[cirq.Qid]) -> None:
        self.positions = {qubit: position for position, qubit in enumerate(qubits)}
        self._large_gates: dict[cirq.Operation, list[Instruction]] = {}
        self._stretches = weakref.WeakKeyDictionary[Stretch, list[Stage | Unitary]]()
        for qubit in self.positions:
            if qubit.dimension != 2:
                raise InputError(f"The sparse simulator takes qubits only, not {shown(qubit)}.")

    def program(self, steps: Iterable[Step]) -> list[Instruction]:
        """Takes a circuit's operations, or its noisy steps, whose channels go into stages."""
        program: list[Instruction] = []
        earlier: list[Instruction] = []
        for step in steps:
            current = self._step(step)
            match earlier, current:
                case [Reset(first)], [Reset(second)]:
                    program.pop()
                    current = [Reset(first + second)]
            program += current
            earlier = current
        return program

    def stretch(self, stretch: Stretch) -> list[Stage | Unitary]:
        if stretch not in self._stretches:
            # A noise model may use one operation in every moment.
            distinct = {id(op): op for op in stretch.operations}
            known = {name: self.instructions(op) for name, op in distinct.items()}
            parts = [part for op in stretch.operations for part in known[id(op)]]
            gates = [part for part in parts if isinstance(part, Unitary | PlacedChannel)]
            if len(gates) < len(parts):
                raise InputError("With noise, a reset may not be part of a larger gate.")
            self._stretches[stretch] = stages(gates, len(self.positions))
        return self._stretches[stretch]

    def _step(self, step: Step) -> list[Instruction]:
        match step:
            case Stretch():
                return [*self.stretch(step)]
            case Conditional():
                then, otherwise = self.program(step.then), self.program(step.otherwise)
                then += [Jump(len(otherwise) + 1)] if otherwise else []
                return [JumpUnless(step.conditions, len(then) + 1), *then, *otherwise]
            case Loop():
                body = self.program(step.body)
                body[:0] = [Collapse(tuple(self.positions.values()))] if step.is_classical else []
                return [*body, Repeat(step.until, len(body))]
        return self.instructions(step)

    def instructions(self, op: cirq.Operation) -> list[Instruction]:
        op = op.untagged
        if isinstance(op, cirq.ClassicallyControlledOperation):
            body = self.instructions(op.without_classical_controls())
            return [JumpUnless(tuple(op.classical_controls), len(body) + 1), *body]
        if isinstance(op, cirq.CircuitOperation):
            return self._subcircuit(op)
        if isinstance(op, cirq.GateOperation):
            if isinstance(op.gate, cirq.MeasurementGate):
                return [Measure(self._of(op), op.gate)]
            if isinstance(op.gate, cirq.ResetChannel):
                return [Reset(self._of(op))]
        # Only the decomposition of a large gate is slow enough to be worth remembering.
        if len(op.qubits) <= _SMALL_GATE or isinstance(op.gate, cirq.ControlledGate | None):
            return self._gate(op, {})
        if len(self._large_gates) > _MAX_CACHED_GATES:
            self._large_gates.clear()
        try:
            known = self._large_gates.get(op)
        except TypeError:  # The gate cannot be hashed.
            return self._gate(op, {})
        if known is None:
            known = self._large_gates[op] = self._gate(op, {})
        return known

    def _subcircuit(self, op: cirq.CircuitOperation) -> list[Instruction]:
        body, until = self.program(body_of(op).all_operations()), until_of(op)
        return body if until is None else [*body, Repeat(until, len(body))]

    def _gate(self, op: cirq.Operation, controls: Mapping[int, int]) -> list[Instruction]:
        """Keeps controls out of the matrices, so that their number costs nothing."""
        op = op.untagged
        if isinstance(op, cirq.GateOperation) and isinstance(op.gate, cirq.ControlledGate):
            gate = op.gate
            split = gate.num_controls()
            inner = gate.sub_gate.on(*op.qubits[split:])
            op = cirq.ControlledOperation(op.qubits[:split], inner, gate.control_values)
        if isinstance(op, cirq.ControlledOperation):
            positions = self._of(op)[: len(op.controls)]
            return [
                instruction
                for values in op.control_values.expand()
                for instruction in self._gate(
                    op.sub_operation, {**controls, **dict(zip(positions, values, strict=True))}
                )
            ]
        if isinstance(op.gate, cirq.IdentityGate | cirq.WaitGate):
            return []
        if isinstance(op.gate, _COMMON_CHANNELS) and not controls:
            return [PlacedChannel.of(op, self._of(op))]
        # Cirq takes far longer to build a Hit's thousands of rotations than they take to run.
        if rotations := getattr(op.gate, "_rotations_", None):
            positions = self._of(op)
            return [_controlled_ry(held, angle, positions, controls) for held, angle in rotations()]
        is_small = len(op.qubits) <= _SMALL_GATE or isinstance(op.gate, cirq.MatrixGate)
        matrix = cirq.unitary(op, None) if is_small else None
        parts = cirq.decompose_once(op, None) if matrix is None else None
        if parts is not None and all(set(part.qubits) <= set(op.qubits) for part in parts):
            if not controls:
                return self.program(parts)
            return [instruction for part in parts for instruction in self._gate(part, controls)]
        if matrix is None and len(op.qubits) <= _LARGEST_MATRIX:
            matrix = cirq.unitary(op, None)
        if matrix is None and not controls and cirq.has_kraus(op, allow_decompose=False):
            return [PlacedChannel.of(op, self._of(op))]
        if matrix is None:
            raise InputError(
                f"The sparse simulator cannot run {shown(op)}. Accepted: measurements, resets, "
                f"channels, unitaries on up to {_LARGEST_MATRIX} qubits with any controls, and "
                "what decomposes into these without new qubits."
            )
        return [Unitary(matrix, self._of(op), controls)]

    def _of(self, op: cirq.Operation) -> tuple[int, ...]:
        return tuple(self.positions[qubit] for qubit in op.qubits)


@functools.lru_cache(maxsize=4)
def assembler_for(qubits: tuple[cirq.Qid, ...]) -> Assembler:
    """Circuits on the same qubits share an assembler, and so what it has worked out."""
    return Assembler(qubits)


def _controlled_ry(
    pattern: str, angle: float, positions: tuple[int, ...], controls: Mapping[int, int]
) -> Unitary:
    """Turns the first qubit that a pattern does not cover, where the others hold that pattern."""
    cos, sin = np.cos(angle / 2), np.sin(angle / 2)
    held = dict(zip(positions, map(int, pattern), strict=False))
    matrix = np.array([[cos, -sin], [sin, cos]], dtype=complex)
    return Unitary(matrix, [positions[len(pattern)]], {**controls, **held})
