"""A logical circuit as OpenQASM."""

import math
from collections.abc import Iterator, Mapping, Sequence

import cirq

from qbj.blackjack.gates.serialization import with_stock_gates
from qbj.circuits.measurements import is_dynamic
from qbj.support.errors import InputError


def to_qasm(circuit: cirq.Circuit, angles: Mapping[str, float]) -> str:
    """Returns OpenQASM 2, which has no symbols, with the given values for them."""
    if is_dynamic(circuit):
        raise InputError(
            "This circuit measures during play, as the paper encoding does, and cannot be written "
            "as OpenQASM 2, which has no loops. Use --json, or `qbj export --format qasm3`."
        )
    resolved = with_stock_gates(cirq.resolve_parameters(circuit, dict(angles)))
    return cirq.qasm(cirq.Circuit(map(_with_toffolis, resolved.all_operations())))


def _with_toffolis(op: cirq.Operation) -> Iterator[cirq.Operation]:
    """Writes a many-controlled Ry with Toffolis; Cirq's default needs hundreds of CZs for each."""
    if not (
        isinstance(op, cirq.ControlledOperation) and isinstance(op.sub_operation.gate, cirq.Ry)
    ):
        yield op
        return
    (target,), (values,) = op.sub_operation.qubits, op.control_values.expand()
    flips = [cirq.X(qubit) for qubit, value in zip(op.controls, values, strict=True) if not value]
    half = len(op.controls) // 2
    first, second = op.controls[:half], op.controls[half:]
    quarter = cirq.ry(math.pi * op.sub_operation.gate.exponent / 4).on(target)
    # The four rotations add up only if both halves of the controls flip the target between them.
    # Each half borrows the other's qubits as its workspace.
    yield from flips
    for _ in range(2):
        yield quarter
        yield from _flip_if(first, target, second)
        yield quarter**-1
        yield from _flip_if(second, target, first)
    yield from flips


def _flip_if(
    controls: Sequence[cirq.Qid], target: cirq.Qid, borrowed: Sequence[cirq.Qid]
) -> list[cirq.Operation]:
    """Lemma 7.2 of Barenco et al. (1995): a many-controlled X on borrowed qubits."""
    if len(controls) <= 2:
        return [(cirq.X, cirq.CNOT, cirq.TOFFOLI)[len(controls)].on(*controls, target)]
    rungs = [*borrowed[: len(controls) - 2], target]
    ladder = [cirq.TOFFOLI(controls[i + 2], rungs[i], rungs[i + 1]) for i in range(len(rungs) - 1)]
    base = cirq.TOFFOLI(controls[0], controls[1], rungs[0])
    return [*ladder[::-1], base, *ladder, *ladder[-2::-1], base, *ladder[:-1]]
