"""Maximises Σ C[s, t] · x_s·y_t over unit vectors, with a proof of how close the answer is.

This is a semidefinite programme. Every function works on a stack of matrices C.
"""

import dataclasses

import numpy as np

GAP = 1e-11
"""A programme counts as solved once its dual bound is this close to its value."""

_FIRST_STEPS = 8
_MAX_STEPS = 2**13
_TINY = 1e-150


@dataclasses.dataclass(frozen=True, eq=False)
class Vectors:
    """Alice's vectors `x`, the value that they reach, and a `bound` that no vectors can pass."""

    x: np.ndarray
    value: np.ndarray
    bound: np.ndarray


def maximize(gains: np.ndarray, to_beat: np.ndarray, start: np.ndarray | None = None) -> Vectors:
    """Alternates x and y on each programme until it is solved or proved not to pass `to_beat`.

    Args:
        gains: The matrices C, of shape (programmes, s, t).
        to_beat: For each, a value at or below which its optimum is of no interest.
        start: The first x. By default it is generic, with as many dimensions as can be needed.
    """
    count, rows, _ = gains.shape
    if start is None:
        start = np.random.default_rng(0).normal(size=(rows, rows))
    x = unit(np.broadcast_to(start, (count, *start.shape[-2:])))
    value, bound = np.zeros((2, count))
    open_ = np.arange(count)
    steps = _FIRST_STEPS
    while len(open_) and steps <= _MAX_STEPS:
        matrices = gains[open_]
        x[open_] = _alternate(matrices, x[open_], steps)
        value[open_], bound[open_] = _value_and_bound(matrices, x[open_])
        open_ = open_[bound[open_] > np.maximum(value[open_], to_beat[open_]) + GAP]
        steps *= 2
    return Vectors(x, value, bound)


def replies(gains: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Returns Bob's best vectors y for Alice's x."""
    return unit(gains.mT @ x)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Normalises along the last axis. A zero vector, whose direction is free, becomes (1, 0, …)."""
    nudged = np.array(vectors)
    nudged[..., 0] += _TINY
    return nudged / np.sqrt(np.einsum("...i,...i", nudged, nudged))[..., None]


def _alternate(gains: np.ndarray, x: np.ndarray, steps: int) -> np.ndarray:
    """Takes turns at the best x and the best y.

    Plain turns crawl where the optimum is nearly flat, so the first half of them get Nesterov's
    momentum. The second half let the ringing die, which the dual bound needs.
    """
    previous = x
    for step in range(steps):
        momentum = step / (step + 3) if step < steps // 2 else 0.0
        previous, x = x, unit(gains @ replies(gains, x + momentum * (x - previous)))
    return x


def _value_and_bound(gains: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the value of x, and the dual bound that its multipliers λ and μ give.

    For any positive λ and μ, Cauchy–Schwarz bounds the value of all unit vectors, in any number of
    dimensions, by √(Σλ · Σμ) times the largest singular value of C[s, t] / √(λ_s μ_t). At an
    optimum that singular value is 1, and both sums equal the value.
    """
    mu = np.linalg.norm(gains.mT @ x, axis=-1) + _TINY
    lam = np.linalg.norm(gains @ replies(gains, x), axis=-1) + _TINY
    scaled = gains / np.sqrt(lam[:, :, None] * mu[:, None, :])
    stretch = np.linalg.norm(scaled, ord=2, axis=(1, 2))
    return mu.sum(axis=-1), stretch * np.sqrt(lam.sum(axis=-1) * mu.sum(axis=-1))
