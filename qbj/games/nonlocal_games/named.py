"""The nonlocal games that have a name, each with its known optimal strategy."""

import cirq
import numpy as np

from qbj.games.nonlocal_games import referees
from qbj.games.nonlocal_games.matches import Match, TabledMatch
from qbj.games.nonlocal_games.strategies import (
    Measurement,
    QuantumStrategy,
    bell_pairs,
    seats,
    xor_strategy,
)
from qbj.games.nonlocal_games.xor_games import best_vectors, xor_gains
from qbj.theory.moves import SU2_BASIS


def chsh() -> Match:
    referee = referees.chsh()
    gains = xor_gains(referee)
    assert gains is not None
    return TabledMatch("chsh", referee, xor_strategy(*best_vectors(gains)))


def odd_cycle(length: int) -> Match:
    """Each vertex turns the basis by nearly half a turn, and Bob's lies between two of Alice's."""
    hers = np.pi * (1 - 1 / length) * np.arange(length)
    his = hers + np.pi / (2 * length)
    x, y = (np.column_stack([np.cos(angles), np.sin(angles)]) for angles in (hers, his))
    return TabledMatch(f"odd-cycle:{length}", referees.odd_cycle(length), xor_strategy(x, y))


def magic_square() -> Match:
    """Both measure, on two Bell pairs, the first two observables of their row or column of

    |  IZ |  ZI | ZZ |
    |  XI |  IX | XX |
    | −XZ | −ZX | YY |
    """
    (a, b), (c, d) = qubits = seats([2, 2])
    in_order, exchanged, negated = (0, 1, 2, 3), (0, 2, 1, 3), (3, 2, 1, 0)
    rows = [
        Measurement([], exchanged),
        Measurement([cirq.H(a), cirq.H(b)], in_order),
        Measurement([cirq.CZ(a, b), cirq.H(a), cirq.H(b)], negated),
    ]
    columns = [
        Measurement([cirq.H(c)], exchanged),
        Measurement([cirq.H(d)], in_order),
        Measurement([cirq.CNOT(c, d), cirq.H(c)], exchanged),
    ]
    strategy = QuantumStrategy(bell_pairs(*qubits), qubits, [rows, columns])
    return TabledMatch("magic-square", referees.magic_square(), strategy)


def g14() -> Match:
    """Each turns one qubit by half a turn about the vertex, and measures in the Bell basis."""
    vertices = referees.G14_VECTORS
    coefficients = np.column_stack([~vertices.any(axis=1), vertices])
    turns = np.tensordot(coefficients / np.linalg.norm(coefficients, axis=1)[:, None], SU2_BASIS, 1)
    qubits = seats([2, 2])
    measurements = [
        [
            Measurement([cirq.MatrixGate(turn).on(a), cirq.CNOT(a, b), cirq.H(a)], range(4))
            for turn in own
        ]
        for own, (a, b) in zip((turns, turns.conj()), qubits, strict=True)
    ]
    return TabledMatch(
        "g14", referees.g14(), QuantumStrategy(bell_pairs(*qubits), qubits, measurements)
    )
