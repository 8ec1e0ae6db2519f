"""The protocol of Eisert, Wilkens and Lewenstein, on plain matrices.

Everything broadcasts over leading axes, so a whole grid is one call.
"""

import dataclasses

import numpy as np

from qbj.theory.moves import NAMED_MOVES, SU2_BASIS

_STAY = NAMED_MOVES["I"]


@dataclasses.dataclass(frozen=True, eq=False)
class Protocol:
    """J, a move for each of two players, J†, and a measurement.

    Attributes:
        entangler: J, of shape (..., 4, 4).
        start: The state before J.
        noise: The Kraus operators of two one-qubit channels, or None. The first channel acts on
            both qubits after J, and the second after the moves.
    """

    entangler: np.ndarray
    start: np.ndarray
    noise: tuple[np.ndarray, np.ndarray] | None = None

    def probabilities(self, first: np.ndarray, second: np.ndarray = _STAY) -> np.ndarray:
        """Returns the chances of the bits 00, 01, 10 and 11 after two moves."""
        return (np.abs(self._amplitudes(first, second)) ** 2).sum(axis=0)

    def forms(self, second: np.ndarray = _STAY) -> np.ndarray:
        """Returns each pair of bits' chance as a quadratic form in the first move's (a, b, c, d).

        The shape is (..., bits, 4, 4). The forms are real because a, b, c and d are.
        """
        amplitudes = np.array([self._amplitudes(basis, second) for basis in SU2_BASIS])
        return np.einsum("kn...b,ln...b->...bkl", amplitudes, amplitudes.conj()).real

    def _amplitudes(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Returns the final state for each choice of Kraus operators, along the first axis."""
        entangled = self.entangler @ self.start
        # With a row for the first qubit and a column for the second, A ⊗ B takes ψ to A ψ Bᵀ.
        state = entangled.reshape(*entangled.shape[:-1], 2, 2)
        if self.noise is None:
            moved = (first @ state @ second.swapaxes(-1, -2))[None]
        else:
            courses = [(late, early) for early in self.noise[0] for late in self.noise[1]]
            left = np.array([late @ first @ early @ state for late, early in courses])
            right = np.array([late @ second @ early for late, early in courses])
            moved = np.einsum("m...ab,ncb->mn...ac", left, right).reshape(-1, *left.shape[1:])
        flat = moved.reshape(*moved.shape[:-2], 4)
        return np.einsum("...ji,n...j->n...i", self.entangler.conj(), flat)
