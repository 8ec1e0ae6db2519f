"""Writes circuits that differ only in one-qubit gates as one circuit with symbols, and a sweep."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import cirq
import numpy as np
import sympy

from qbj.compilers.decomposition import elementary_operations
from qbj.compilers.one_qubit import phased_xz

_IDENTITY = np.eye(2)
# Two unitaries whose entries are this close, but for a phase, are one gate.
_SAME_GATE = 1e-10


@dataclasses.dataclass(frozen=True, eq=False)
class Instance:
    """A circuit, as a template and the values of the symbols that the template adds."""

    template: cirq.FrozenCircuit
    values: dict[str, float]


class _Parts(NamedTuple):
    """A circuit taken apart.

    Attributes:
        skeleton: Its CZs, symbolic gates and measurement.
        slots: The product of the fixed one-qubit gates before each of those, on each of its qubits.
    """

    skeleton: tuple[cirq.Operation, ...]
    slots: list[np.ndarray]


def as_instances(circuits: Sequence[cirq.AbstractCircuit]) -> list[Instance]:
    """Returns an instance for each circuit. Those with the same skeleton share their template.

    Where they differ, the template has a `PhasedXZ` in the symbols `x_0`, `z_0` and `axis_0`, and
    so on. Each circuit must end with one measurement.
    """
    parts = [_taken_apart(circuit) for circuit in circuits]
    groups = defaultdict(list)
    for index, each in enumerate(parts):
        groups[each.skeleton].append(index)
    instances: dict[int, Instance] = {}
    for skeleton, members in groups.items():
        template, values = _template(skeleton, np.array([parts[index].slots for index in members]))
        instances |= {
            index: Instance(template, own) for index, own in zip(members, values, strict=True)
        }
    return [instances[index] for index in range(len(circuits))]


def _taken_apart(circuit: cirq.AbstractCircuit) -> _Parts:
    skeleton, slots = [], []
    pending: dict[cirq.Qid, np.ndarray] = {}
    for written in circuit.all_operations():
        for op, matrix in _elementary(written):
            if matrix is None:
                skeleton.append(op)
                slots += [pending.pop(qubit, _IDENTITY) for qubit in op.qubits]
            else:
                pending[op.qubits[0]] = matrix @ pending.get(op.qubits[0], _IDENTITY)
    return _Parts(tuple(skeleton), slots)


@functools.lru_cache(maxsize=1024)
def _elementary(written: cirq.Operation) -> list[tuple[cirq.Operation, np.ndarray | None]]:
    """Decomposes an operation, and gives the matrix of each fixed one-qubit gate."""
    return [
        (op, cirq.unitary(op, None) if len(op.qubits) == 1 else None)
        for op in elementary_operations(written)
    ]


def _template(
    skeleton: Sequence[cirq.Operation], slots: np.ndarray
) -> tuple[cirq.FrozenCircuit, list[dict[str, float]]]:
    """Takes the slots of some circuits, shape (circuits, slots, 2, 2)."""
    values: list[dict[str, float]] = [{} for _ in slots]
    columns = iter(slots.swapaxes(0, 1))
    operations = []
    for op in skeleton:
        for qubit in op.qubits:
            matrices = next(columns)
            if _are_alike(matrices):
                operations.append(phased_xz(matrices[0]).on(qubit))
                continue
            names = [f"{name}_{len(values[0]) // 3}" for name in ("x", "z", "axis")]
            x, z, axis = map(sympy.Symbol, names)
            gate = cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=axis)
            operations.append(gate.on(qubit))
            for own, matrix in zip(values, matrices, strict=True):
                own.update(zip(names, _exponents(matrix.astype(complex).tobytes()), strict=True))
        operations.append(op)
    # A moment for each keeps them in the order written.
    return cirq.FrozenCircuit.from_moments(*operations), values


def _are_alike(matrices: np.ndarray) -> bool:
    ratios = matrices @ matrices[0].conj().T
    return bool(abs(ratios - ratios[:, :1, :1] * _IDENTITY).max() < _SAME_GATE)


@functools.lru_cache(maxsize=1024)
def _exponents(matrix: bytes) -> tuple[float, ...]:
    gate = phased_xz(np.frombuffer(matrix, dtype=complex).reshape(2, 2))
    return tuple(map(float, (gate.x_exponent, gate.z_exponent, gate.axis_phase_exponent)))
