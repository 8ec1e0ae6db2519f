"""A circuit's head: the gates on its symbolic qubits, before those meet any other.

In a round that is J, the move and J†. The head is small, so it is evaluated for all points at once.
"""

import dataclasses
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.circuits.symbolic import exponents_of, phased_xz_channels, phased_xz_unitaries
from qbj.simulators.channels import fuse
from qbj.simulators.live import to_paulis
from qbj.support.points import Parameters, count_points

# The rest of a circuit is simulated on a basis of the head's states, which has 4ⁿ of them.
MAX_HEAD_QUBITS = 2


@dataclasses.dataclass(frozen=True)
class Split:
    """Operations in two parts, which do the same as all of them if `head` runs first."""

    qubits: tuple[cirq.Qid, ...]
    head: list[cirq.Operation]
    rest: list[cirq.Operation]


def symbolic_qubits(operations: Sequence[cirq.Operation]) -> tuple[cirq.Qid, ...]:
    return tuple(sorted({q for op in operations if cirq.is_parameterized(op) for q in op.qubits}))


def split_at_contact(operations: Sequence[cirq.Operation], qubits: tuple[cirq.Qid, ...]) -> Split:
    """Takes off what acts on `qubits` alone, until an operation first ties them to another."""
    own, split = set(qubits), Split(qubits, [], [])
    in_contact = False
    for op in operations:
        touches = not own.isdisjoint(op.qubits)
        in_contact = in_contact or (touches and not own.issuperset(op.qubits))
        (split.head if touches and not in_contact else split.rest).append(op)
    return split


def split_head(operations: Sequence[cirq.Operation]) -> Split | None:
    """Returns a head that holds every symbol in a gate that `Head` can evaluate, if any."""
    symbolic = [op for op in operations if cirq.is_parameterized(op)]
    if not symbolic:
        return Split((), [], list(operations))
    qubits = symbolic_qubits(symbolic)
    if len(qubits) > MAX_HEAD_QUBITS or not all(exponents_of(op.gate) for op in symbolic):
        return None
    # A lone symbolic qubit may have met another before its last symbol, as under a fixed J.
    met = (op.qubits for op in operations if len(op.qubits) == 2 and {*qubits} < {*op.qubits})
    for own in dict.fromkeys([qubits, tuple(sorted(next(met, qubits)))]):
        split = split_at_contact(operations, own)
        if sum(map(cirq.is_parameterized, split.head)) == len(symbolic):
            return split
    return None


def between_symbols(
    operations: Sequence[cirq.Operation],
) -> tuple[list[list[cirq.Operation]], list[cirq.Operation]]:
    """Returns the stretches of fixed operations, and the symbolic one between each two of them."""
    stretches: list[list[cirq.Operation]] = [[]]
    symbolic = []
    for op in operations:
        if cirq.is_parameterized(op):
            symbolic.append(op)
            stretches.append([])
        else:
            stretches[-1].append(op)
    return stretches, symbolic


class Head:
    """The state of a head's qubits at any points.

    Args:
        split: The split circuit.
        mixed: Whether states are density matrices, in the layout of `channels`, or state vectors.
    """

    def __init__(self, split: Split, mixed: bool) -> None:
        self._mixed = mixed
        self._qubits = split.qubits
        stretches, symbolic = between_symbols(split.head)
        self._fixed = [self._matrix(stretch) if stretch else None for stretch in stretches]
        self._gates = tuple(filter(None, (exponents_of(op.gate) for op in symbolic)))
        self._targets = [split.qubits.index(op.qubits[0]) for op in symbolic]

    def states(self, parameters: Parameters) -> np.ndarray:
        """Returns one flat state for each point."""
        points, side = count_points(parameters), 4 if self._mixed else 2
        states = np.zeros((points, side ** len(self._qubits)), dtype=complex)
        states[:, 0] = 1
        matrices = phased_xz_channels if self._mixed else phased_xz_unitaries
        gates = list(matrices(self._gates, parameters)) if self._gates else []
        for fixed, gate, target in zip(self._fixed, gates, self._targets, strict=False):
            states = states if fixed is None else states @ fixed.T
            if target == 0:
                states = gate @ states.reshape(points, side, -1)
            else:
                states = states.reshape(points, -1, side) @ gate.swapaxes(1, 2)
            states = states.reshape(points, -1)
        return states if self._fixed[-1] is None else states @ self._fixed[-1].T

    def pauli_means(self, parameters: Parameters) -> np.ndarray:
        """Returns the mean of each Pauli string at each point, for a mixed head."""
        return (self.states(parameters) @ to_paulis(len(self._qubits)).T).real.copy()

    def _matrix(self, operations: Sequence[cirq.Operation]) -> np.ndarray:
        if not self._mixed:
            return cirq.Circuit(operations).unitary(qubit_order=self._qubits)
        (channel,) = fuse([cirq.IdentityGate(len(self._qubits)).on(*self._qubits), *operations])
        return channel.matrix
