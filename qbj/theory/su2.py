"""The best of all one-qubit moves: the top eigenvector of a payoff's quadratic form."""

import numpy as np

TIE = 1e-12
"""Values this close are tied."""

# Far above the rounding error of an eigenvector, so that every machine breaks a tie alike.
_EQUALLY_NEAR = 1e-9


def best_coefficients(forms: np.ndarray, payoffs: np.ndarray) -> np.ndarray:
    """Returns the (a, b, c, d) with the highest payoff, along the last axis.

    If one of I, X, Y and Z is best, it is the first such. Otherwise it is the best move that lies
    nearest to one of them, so the answer does not depend on the eigensolver's basis or signs.

    Args:
        forms: What `Protocol.forms` returns.
        payoffs: The payoffs of the bits 00, 01, 10 and 11.
    """
    form = np.einsum("...bkl,b->...kl", forms, payoffs)
    values, vectors = np.linalg.eigh(form)
    tied = values[..., -1:] - TIE
    projector = (vectors * (values >= tied)[..., None, :]) @ vectors.mT
    nearness = projector.diagonal(axis1=-2, axis2=-1)
    nearest = np.argmax(nearness >= nearness.max(axis=-1, keepdims=True) - _EQUALLY_NEAR, axis=-1)
    best = np.take_along_axis(projector, nearest[..., None, None], axis=-2)[..., 0, :]
    best = np.where(abs(best) < TIE, 0.0, best)
    best /= np.linalg.norm(best, axis=-1, keepdims=True)

    paulis = form.diagonal(axis1=-2, axis2=-1) >= tied
    return np.where(paulis.any(axis=-1, keepdims=True), np.eye(4)[paulis.argmax(axis=-1)], best)
