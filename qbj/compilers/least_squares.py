"""The step of a Levenberg–Marquardt fit, for kernels, with the same digits on every computer.

A fit with many exact solutions magnifies the last digit until it ends at another one. So this uses
only sums, products, quotients and roots in a fixed order, which IEEE 754 defines to the last bit.
"""

import numpy as np

from qbj.support.kernels import inline_helper

_helper = inline_helper(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


@_helper
def damped_step(jacobian: np.ndarray, errors: np.ndarray, rows: int, damping: float) -> np.ndarray:
    """Solves (JᵀJ + damping) · step = −Jᵀ · errors by Cholesky. `jacobian` holds Jᵀ."""
    size = len(jacobian)
    # The right side is one more column. Whole rows are added, which needs no sum to be reordered
    # for the processor to work on several entries at once.
    upper, slopes = np.zeros((size, size + 1)), np.empty(size + 1)
    for row in range(rows):
        for i in range(size):
            slopes[i] = jacobian[i, row]
        slopes[size] = -errors[row]
        for i in range(size):
            _add(upper[i], slopes[i], slopes, i)
    for k in range(size):
        pivot = upper[k, k] = np.sqrt(abs(upper[k, k]) + damping + 1e-13)
        for j in range(k + 1, size + 1):
            upper[k, j] /= pivot
        for i in range(k + 1, size):
            _add(upper[i], -upper[k, i], upper[k], i)
    step = np.empty(size)
    for i in range(size - 1, -1, -1):
        entry = upper[i, size]
        for k in range(i + 1, size):
            entry -= upper[i, k] * step[k]
        step[i] = entry / upper[i, i]
    return step


@_helper
def _add(total: np.ndarray, factor: float, row: np.ndarray, first: int) -> None:
    # An index that cannot be negative needs no check.
    for j in range(np.uint64(first), np.uint64(len(total))):
        total[j] += factor * row[j]


@_helper
def squares(errors: np.ndarray, rows: int) -> float:
    total = 0.0
    for row in range(rows):
        total += errors[row] ** 2
    return total
