"""A limit on what a subcircuit may be written out to, checked without writing it out."""

import numbers

import cirq

from qbj.support.errors import InputError

MAX_UNROLLED = 1_000_000


def check_unrolled_size(tree: cirq.OP_TREE) -> None:
    """Refuses repetitions that would fill the memory."""
    if (size := _size(tree)) > MAX_UNROLLED:
        raise InputError(
            f"The circuit is too large: with its subcircuits repeated it has {size:,} operations, "
            f"and at most {MAX_UNROLLED:,} are accepted. Use fewer repetitions."
        )


def _size(tree: cirq.OP_TREE) -> int:
    total = 0
    for op in cirq.flatten_to_ops(tree):
        inner = op if op.gate is not None else op.without_classical_controls().untagged
        if isinstance(inner, cirq.CircuitOperation):
            repeats = inner.repetitions if isinstance(inner.repetitions, numbers.Integral) else 1
            total += abs(int(repeats)) * max(
                _size(inner.circuit.all_operations()), len(inner.circuit), 1
            )
        else:
            total += 1
    return total
