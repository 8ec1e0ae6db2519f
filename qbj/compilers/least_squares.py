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
    lower, step = np.empty((size, size)), np.empty(size)
    for i in range(size):
        for j in range(i + 1):
            entry = 0.0
            for row in range(rows):
                entry += jacobian[i, row] * jacobian[j, row]
            for k in range(j):
                entry -= lower[i, k] * lower[j, k]
            lower[i, j] = entry / lower[j, j] if j < i else np.sqrt(abs(entry) + damping + 1e-13)
        entry = 0.0
        for row in range(rows):
            entry -= jacobian[i, row] * errors[row]
        for k in range(i):
            entry -= lower[i, k] * step[k]
        step[i] = entry / lower[i, i]
    for i in range(size - 1, -1, -1):
        for k in range(i + 1, size):
            step[i] -= lower[k, i] * step[k]
        step[i] /= lower[i, i]
    return step


@_helper
def squares(errors: np.ndarray, rows: int) -> float:
    total = 0.0
    for row in range(rows):
        total += errors[row] ** 2
    return total
