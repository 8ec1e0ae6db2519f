"""Splits a round at the end of J†, and evaluates its symbolic head for a whole grid at once."""

import functools
from collections.abc import Callable, Mapping, Sequence

import cirq
import numpy as np
import sympy

from qbj.simulators.channels import fuse

Parameters = Mapping[str, np.ndarray]
"""The value of each symbol at each point."""

Pair = tuple[cirq.Qid, cirq.Qid]


def split_head(
    operations: Sequence[cirq.Operation],
) -> tuple[Pair, list[cirq.Operation], list[cirq.Operation]] | None:
    """Separates what acts on the two strategy qubits up to the last symbol from all the rest.

    Returns:
        The two qubits, the head and the rest; or None if something ties the head to a third qubit
        or holds a symbol in a gate that cannot be evaluated here.
    """
    symbolic = [index for index, op in enumerate(operations) if cirq.is_parameterized(op)]
    pair = sorted({qubit for index in symbolic for qubit in operations[index].qubits})
    if len(pair) != 2 or any(_exponents(operations[index]) is None for index in symbolic):
        return None
    head, rest = [], []
    for index, op in enumerate(operations):
        if index > symbolic[-1] or set(pair).isdisjoint(op.qubits):
            rest.append(op)
        elif set(pair).issuperset(op.qubits):
            head.append(op)
        else:
            return None
    return (pair[0], pair[1]), head, rest


class MixedHead:
    """The two strategy qubits' density matrix after a head, in the layout of `channels`."""

    def __init__(self, pair: Pair, operations: Sequence[cirq.Operation]) -> None:
        self._pair = pair
        self._stages: list[np.ndarray | cirq.Operation] = []
        fixed: list[cirq.Operation] = []
        for op in operations:
            if cirq.is_parameterized(op):
                (block,) = fuse([cirq.IdentityGate(2).on(*pair), *fixed])
                self._stages += [block.matrix, op]
                fixed = []
            else:
                fixed.append(op)

    def states(self, parameters: Parameters) -> np.ndarray:
        """Returns an array of shape (points, 16)."""
        states = _all_zero(parameters, 16)
        for stage in self._stages:
            if isinstance(stage, np.ndarray):
                states = states @ stage.T
            else:
                unitaries = _unitaries(stage, parameters)
                row = 2 * self._pair.index(stage.qubits[0])
                states = _turn(_turn(states, unitaries, row), unitaries.conj(), row + 1)
        return states


def pure_head(pair: Pair, operations: Sequence[cirq.Operation], values: Parameters) -> np.ndarray:
    """Returns the two strategy qubits' state after a noiseless head, shape (points, 4)."""
    states = _all_zero(values, 4)
    for op in operations:
        if cirq.is_parameterized(op):
            states = _turn(states, _unitaries(op, values), pair.index(op.qubits[0]))
        else:
            states = states @ _on_pair(op, pair).T
    return states


@functools.lru_cache(maxsize=256)
def _on_pair(op: cirq.Operation, pair: Pair) -> np.ndarray:
    return cirq.Circuit(op).unitary(qubit_order=pair)


def _all_zero(parameters: Parameters, size: int) -> np.ndarray:
    states = np.zeros((len(next(iter(parameters.values()))), size), dtype=complex)
    states[:, 0] = 1
    return states


def _turn(states: np.ndarray, unitaries: np.ndarray, bit: int) -> np.ndarray:
    """Applies each point's own 2×2 matrix to one bit of that point's state."""
    split = states.reshape(len(states), 2**bit, 1, 2, -1)
    columns = unitaries.reshape(-1, 1, 2, 2, 1)
    turned = columns[..., 0, :] * split[..., 0, :] + columns[..., 1, :] * split[..., 1, :]
    return turned.reshape(states.shape)


def _exponents(op: cirq.Operation) -> tuple[cirq.TParamVal, ...] | None:
    """Writes a gate as the exponents x, z and axis of a `PhasedXZ`, up to a phase."""
    if isinstance(op.gate, cirq.PhasedXZGate):
        return op.gate.x_exponent, op.gate.z_exponent, op.gate.axis_phase_exponent
    if isinstance(op.gate, cirq.XPowGate | cirq.YPowGate):
        return op.gate.exponent, 0.0, 0.5 * isinstance(op.gate, cirq.YPowGate)
    return None


def _unitaries(op: cirq.Operation, parameters: Parameters) -> np.ndarray:
    names = tuple(parameters)
    x, z, axis = np.broadcast_arrays(
        *(_as_function(exponent, names)(*parameters.values()) for exponent in _exponents(op) or ())
    )
    kept, flipped = np.cos(np.pi * x / 2), -1j * np.sin(np.pi * x / 2)
    phase, tilt = np.exp(1j * np.pi * z), np.exp(1j * np.pi * axis)
    return np.stack([kept, flipped / tilt, flipped * tilt * phase, kept * phase], axis=-1)


@functools.lru_cache(maxsize=256)
def _as_function(expression: cirq.TParamVal, names: tuple[str, ...]) -> Callable[..., np.ndarray]:
    return sympy.lambdify([sympy.Symbol(name) for name in names], expression, "numpy")
