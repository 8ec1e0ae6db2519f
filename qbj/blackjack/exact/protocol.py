"""The paper's own J and start state, on plain matrices."""

import numpy as np
from numpy.typing import ArrayLike

from qbj.theory.ewl import Protocol
from qbj.theory.moves import NAMED_MOVES

START = np.array([0, 1, 0, 0], dtype=complex)
"""|01⟩: the player stands and the dealer draws."""

ANOTHER_GAME = "This J does not keep the classical game: X is not always a plain hit."


def entangler(gamma: ArrayLike, theta: ArrayLike) -> np.ndarray:
    """Returns J = exp(−iγ/2 · X ⊗ (sin θ · X + cos θ · Z)), the paper's equation 4."""
    gammas, thetas = np.asarray(gamma)[..., None, None], np.asarray(theta)[..., None, None]
    x, z = NAMED_MOVES["X"], NAMED_MOVES["Z"]
    generator = np.sin(thetas) * np.kron(x, x) + np.cos(thetas) * np.kron(x, z)
    return np.cos(gammas / 2) * np.eye(4) - 1j * np.sin(gammas / 2) * generator


def blackjack_protocol(
    gamma: ArrayLike, theta: ArrayLike, noise: tuple[np.ndarray, np.ndarray] | None = None
) -> Protocol:
    """Returns the paper's protocol, in which the player is first and the dealer second."""
    return Protocol(entangler(gamma, theta), START, noise)


def bit_probabilities(gamma: ArrayLike, theta: ArrayLike, move: np.ndarray) -> np.ndarray:
    """Returns the chances of the bits 00, 01, 10 and 11 in J†(S ⊗ I)J|01⟩."""
    return blackjack_protocol(gamma, theta).probabilities(move)
