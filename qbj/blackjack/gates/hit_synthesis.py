"""The paper's Hit as one-qubit gates and CZs between numbered wires, exact on every input.

Unary iteration walks the tree of control values with one ancilla, a flag, for each level. Each AND
into an ancilla is a Margolus gate: a controlled H, a CZ and a controlled H. Its relative phase
falls on a state that an ancilla holding 0, or that AND, is never in.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import cirq
import numpy as np

from qbj.blackjack.gates.deck_gate import DeckGate

Pair: TypeAlias = tuple[int, int]
"""A CZ between two wires."""


class OneQubitGate(NamedTuple):
    wire: int
    matrix: np.ndarray


Gates: TypeAlias = Iterator[OneQubitGate | Pair]

_X, _Y, _Z, _H = map(cirq.unitary, (cirq.X, cirq.Y, cirq.Z, cirq.H))
# A wire that holds 1, standing in for the strategy qubit of a Hit that has none.
_ALWAYS = -1


def synthesize_hit(hit: DeckGate) -> list[OneQubitGate | Pair]:
    """Returns the gates of a Hit, up to a global phase.

    The first wires are the gate's qubits. The others are ancillas, from |0⟩ and back to it: the
    flags, then one for each card, which is free again before the next card's is used.
    """
    wires = itertools.count()
    deck, copy, hand, control, strategy = (
        list(itertools.islice(wires, size)) for size in hit.registers.values()
    )
    flags = list(itertools.islice(wires, len(control)))
    tested: dict[int, int] = {}
    uses = [
        len({value >> shift for value in hit.control_values})
        for shift in range(len(control), 0, -1)
    ]

    def visit(values: Sequence[int], level: int, parent: int) -> Gates:
        """Swaps the cards with these control values. `parent` is 1 where one of them is wanted."""
        if level == len(control):
            card, chosen = hit.control_values.index(values[0]), next(wires)
            half = list(_controlled_h(copy[card], 1, chosen))
            both = [*half, (parent, chosen), *half]
            yield from (*both, *_fredkin(chosen, deck[card], hand[card]), *both)
            return
        flag, first = flags[level], tested.get(level, 0)
        # Undoing one AND ends with the controlled H that the next AND would start with. Both are
        # left out, and so the next use of the flag starts with the bit that this one ends with.
        if level not in tested:
            tested[level] = first
            yield from _controlled_h(control[level], first, flag)
        yield parent, flag
        yield from _controlled_h(control[level], first, flag)
        for bit in (first, 1 - first):
            side = [value for value in values if value >> (len(control) - 1 - level) & 1 == bit]
            if side and bit != first:
                yield from _joint_flip(parent, _Z, flag, _X)
                tested[level] = bit
            if side:
                yield from visit(side, level + 1, flag)
        yield from _controlled_h(control[level], tested[level], flag)
        yield parent, flag
        uses[level] -= 1
        if not uses[level]:
            yield from _controlled_h(control[level], tested[level], flag)

    draw = visit(sorted(hit.control_values), 0, strategy[0] if strategy else _ALWAYS)
    return [*(OneQubitGate(wire, _H) for wire in control), *_without_always(draw)]


def as_operations(
    gates: Sequence[OneQubitGate | Pair], qubits: Sequence[cirq.Qid]
) -> list[cirq.Operation]:
    """Returns CZs and `PhasedXZ` gates on each wire's qubit, with one-qubit neighbours merged."""
    merged: list[OneQubitGate | Pair] = []
    # For each qubit, where the one-qubit gate since its last CZ stands.
    position: dict[cirq.Qid, int] = {}
    matrices: dict[int, np.ndarray] = {}
    for gate in gates:
        if not isinstance(gate, OneQubitGate):
            for wire in gate:
                position.pop(qubits[wire], None)
            merged.append(gate)
        elif (index := position.get(qubits[gate.wire])) is not None:
            matrices[index] = gate.matrix @ matrices[index]
        else:
            position[qubits[gate.wire]] = len(merged)
            matrices[len(merged)] = gate.matrix
            merged.append(gate)

    operations = []
    for index, gate in enumerate(merged):
        if not isinstance(gate, OneQubitGate):
            operations.append(cirq.CZ(qubits[gate[0]], qubits[gate[1]]))
        elif not cirq.allclose_up_to_global_phase(matrices[index], np.eye(2)):
            operations.append(cirq.PhasedXZGate.from_matrix(matrices[index]).on(qubits[gate.wire]))
    return operations


def cz_pairs(gates: Sequence[OneQubitGate | Pair]) -> list[Pair]:
    return [gate for gate in gates if not isinstance(gate, OneQubitGate)]


def _without_always(gates: Gates) -> Gates:
    """Removes the wire `_ALWAYS`. It is only ever a control, so a CZ with it is a Z."""
    for gate in gates:
        if isinstance(gate, OneQubitGate):
            if gate.wire != _ALWAYS:
                yield gate
        else:
            yield OneQubitGate(gate[1], _Z) if gate[0] == _ALWAYS else gate


def _fredkin(control: int, a: int, b: int) -> Gates:
    """A controlled SWAP in eight CZs, none of them between `control` and `b`.

    It is a product of π/4 rotations about XX, YY and ZZ, alone and times the control's Z. The
    Clifford gates bring each of the six onto one wire in turn. Seven CZs would do on a triangle
    of couplers, but a grid has none.
    """
    yield from _joint_flip(control, _Z, a, _X)
    yield from _joint_flip(a, _X, b, _Z)
    yield from (_rotation(a, _Z, 1), _rotation(b, _X, -1))
    yield from _joint_flip(a, _X, b, _Z)
    yield from _joint_flip(control, _Z, a, _Y)
    yield from _joint_flip(a, _X, b, _Y)
    yield from (_rotation(a, _Y, 1), _rotation(b, _X, 1))
    yield from _joint_flip(a, _Y, b, _Y)
    yield _rotation(b, _X, 1)
    yield from _joint_flip(control, _Z, a, _Z)
    yield _rotation(a, _Y, -1)
    yield from _joint_flip(a, _Z, b, _Y)
    yield from (_rotation(b, _Y, 2), _rotation(control, _Z, 1))


def _controlled_h(control: int, value: int, target: int) -> Gates:
    """Applies H where the control holds `value`."""
    yield from _joint_flip(control, _Z if value else -_Z, target, _H)


def _joint_flip(a: int, on_a: np.ndarray, b: int, on_b: np.ndarray) -> Gates:
    """Flips the sign where both reflections are −1. With Z and X, that is a CNOT."""
    bases = [(wire, _eigenbasis(axis)) for wire, axis in ((a, on_a), (b, on_b))]
    yield from (OneQubitGate(wire, basis.conj().T) for wire, basis in bases)
    yield a, b
    yield from (OneQubitGate(wire, basis) for wire, basis in bases)


def _eigenbasis(axis: np.ndarray) -> np.ndarray:
    """Returns a unitary that turns Z into a reflection. A solver's varies by computer."""
    if np.array_equal(axis, _Z):
        return np.eye(2)
    halfway = axis + _Z
    return halfway / math.sqrt(2 * halfway[0, 0].real) if halfway.any() else _X


def _rotation(wire: int, pauli: np.ndarray, eighths: int) -> OneQubitGate:
    """Rotates a wire by some eighths of 2π."""
    half = eighths * math.pi / 8
    return OneQubitGate(wire, math.cos(half) * np.eye(2) - 1j * math.sin(half) * pauli)
