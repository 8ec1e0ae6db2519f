"""Quantum strategies as gates: a shared state, and what each player does with a question."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cirq
import networkx as nx
import numpy as np

from qbj.circuits.measurements import KEY
from qbj.compilers.decomposition import elementary_operations
from qbj.compilers.layouts import find_layout
from qbj.games.nonlocal_games.xor_games import observables
from qbj.support.errors import InputError

# A Schmidt coefficient this small is rounding error.
_NEGLIGIBLE = 1e-7


class Measurement(NamedTuple):
    """Gates on a player's own qubits, and the answer that each string of their bits then gives."""

    gates: Sequence[cirq.Operation]
    answers: Sequence[int]


@dataclasses.dataclass(frozen=True, eq=False)
class QuantumStrategy:
    """How some players use entanglement.

    Attributes:
        state: The gates that prepare their state, before any question.
        qubits: Each player's own.
        measurements: For each player, one for each question.
    """

    state: Sequence[cirq.Operation]
    qubits: Sequence[Sequence[cirq.Qid]]
    measurements: Sequence[Sequence[Measurement]]

    def chosen(self, questions: Sequence[int]) -> list[Measurement]:
        return [own[asked] for own, asked in zip(self.measurements, questions, strict=True)]

    def circuit(self, questions: Sequence[int]) -> cirq.Circuit:
        """Returns a round. It measures the first player's qubits first."""
        local = cirq.Circuit(each.gates for each in self.chosen(questions))
        return self._prepared + local + self._reading

    def fitted(self, chip: nx.Graph) -> "QuantumStrategy":
        """Returns a form that needs no router, whose SWAPs could pass through another player.

        If the gates do not fit the chip as they are, the players sit along a line, one after
        another. A qubit then walks up to its partner for a CZ, and back.
        """
        line = [qubit for own in self.qubits for qubit in own]
        local = [each.gates for own in self.measurements for each in own]
        interactions = nx.empty_graph(line)
        gates = elementary_operations([self.state, local])
        interactions.add_edges_from(op.qubits for op in gates if len(op.qubits) == 2)
        if len(line) > len(chip) or find_layout(interactions, chip):
            return self
        if not find_layout(nx.path_graph(line), chip):
            raise InputError(
                f"The strategy's gates do not fit the device's couplers, and it has no line of "
                f"{len(line)} qubits along which to route them. Use a larger device."
            )
        measurements = [
            [Measurement(list(_along(line, each.gates)), each.answers) for each in own]
            for own in self.measurements
        ]
        return QuantumStrategy(list(_along(line, self.state)), self.qubits, measurements)

    @functools.cached_property
    def _prepared(self) -> cirq.Circuit:
        return cirq.Circuit(self.state)

    @functools.cached_property
    def _reading(self) -> cirq.Circuit:
        return cirq.Circuit(cirq.measure(*itertools.chain(*self.qubits), key=KEY))


def seats(sizes: Sequence[int]) -> list[list[cirq.Qid]]:
    """Returns the given number of qubits for each player."""
    qubits = map(cirq.LineQubit, itertools.count())
    return [list(itertools.islice(qubits, size)) for size in sizes]


def bell_pairs(alice: Sequence[cirq.Qid], bob: Sequence[cirq.Qid]) -> list[cirq.Operation]:
    return [*cirq.H.on_each(alice), *map(cirq.CNOT, alice, bob)]


def xor_strategy(x: np.ndarray, y: np.ndarray) -> QuantumStrategy:
    """Returns the strategy whose correlations are the dot products of two lists of vectors."""
    hers, his = observables(x), observables(y).mT
    alice, bob = qubits = seats([hers.shape[1].bit_length() - 1] * 2)
    identity = np.eye(hers.shape[1])
    measurements = [
        [projective(np.array([identity + each, identity - each]) / 2, own) for each in signs]
        for signs, own in ((hers, alice), (his, bob))
    ]
    return QuantumStrategy(bell_pairs(alice, bob), qubits, measurements)


def projective(projectors: np.ndarray, qubits: Sequence[cirq.Qid]) -> Measurement:
    """Returns the measurement that has the given projector for each answer."""
    answers, basis = np.linalg.eigh(np.tensordot(np.arange(len(projectors)), projectors, 1))
    return Measurement(_gates(basis.conj().T, qubits), np.rint(answers).astype(int).tolist())


def prepare(amplitudes: np.ndarray, qubits: Sequence[cirq.Qid], cut: int) -> list[cirq.Operation]:
    """Returns gates that make a state from |0…0⟩, by its Schmidt decomposition.

    The coefficients are prepared on the first `cut` qubits and copied to the others, and each side
    then turns to its own basis. So Bell pairs, for one, cost a CNOT each.
    """
    if len(qubits) == 1:
        a, b = amplitudes / np.linalg.norm(amplitudes)
        return _gates(np.array([[a, -np.conj(b)], [b, np.conj(a)]]), qubits)
    left, coefficients, right = np.linalg.svd(amplitudes.reshape(2**cut, -1))
    needed = (int((coefficients > _NEGLIGIBLE).sum()) - 1).bit_length()
    if not needed:
        sides = (left[:, 0], qubits[:cut]), (right[0], qubits[cut:])
        return [op for state, own in sides for op in prepare(state, own, len(own) // 2)]
    sources, copies = qubits[cut - needed : cut], qubits[-needed:]
    return [
        *prepare(coefficients[: 2**needed], sources, needed // 2),
        *map(cirq.CNOT, sources, copies),
        *_gates(left, qubits[:cut]),
        *_gates(right.T, qubits[cut:]),
    ]


def _gates(unitary: np.ndarray, qubits: Sequence[cirq.Qid]) -> list[cirq.Operation]:
    if np.allclose(unitary, unitary[0, 0] * np.eye(len(unitary)), rtol=0, atol=1e-12):
        return []
    return list(elementary_operations(cirq.MatrixGate(unitary).on(*qubits)))


def _along(line: Sequence[cirq.Qid], gates: Sequence[cirq.Operation]) -> Iterator[cirq.Operation]:
    for op in elementary_operations(gates):
        if len(op.qubits) == 1:
            yield op
            continue
        first, last = sorted(map(line.index, op.qubits))
        walk = list(map(cirq.SWAP, line[first : last - 1], line[first + 1 : last]))
        yield from (*walk, cirq.CZ(line[last - 1], line[last]), *reversed(walk))
