"""Fits general rotations between a chain's gates, by Levenberg–Marquardt on the Bloch sphere.

A general rotation has two useful angles where Ry has one, and each control pattern asks for one
probability. So a chain of general rotations can often do with fewer CZs.
"""

import numpy as np

from qbj.compilers.least_squares import damped_step, squares
from qbj.support.kernels import kernel

# A sum of squared errors below this is rounding error.
_EXACT = 1e-24
_ITERATIONS = 120
# The damping starts here, eases after a step that helps, and stiffens after one that does not.
_FIRST_DAMPING = 0.1
_EASING = 3
_STIFFENING = 6
# A fit is stuck in a local minimum if this many iterations leave this share of its loss.
_PATIENCE = 6
_STUCK_SHARE = 0.7

# Without `fastmath` every processor rounds alike, and so ends at the same one of many fits.
_compiled = kernel(error_model="numpy", nogil=True)


@_compiled
def fit_rotations(
    active: np.ndarray, phase: float, heights: np.ndarray, vectors: np.ndarray, out: np.ndarray
) -> float:
    """Looks for rotations that take |0⟩ to the wanted height on every pattern.

    Args:
        active: Whether each gate's control is 1 on each pattern, shape (patterns, gates).
        phase: The angle by which an active gate turns the qubit about z.
        heights: The z coordinate wanted on each pattern.
        vectors: Rotation vectors to start from, shape (attempts, gates + 1, 3).
        out: Receives an exact fit's 3×3 matrices, for before the first gate and after each one.

    Returns:
        The least sum of squared errors, or 0 for an exact fit.
    """
    count = vectors.shape[1]
    rotations, trial = np.empty((count, 3, 3)), np.empty((count, 3, 3))
    errors, jacobian = np.empty(3 * len(heights)), np.empty((2 * count, 3 * len(heights)))
    trial_errors, trial_jacobian = np.empty(errors.shape), np.empty(jacobian.shape)
    least = 4.0 * len(heights)
    for start in vectors:
        for k in range(count):
            _rotate(np.eye(3), start[k, 0], start[k, 1], start[k, 2], rotations[k])
        rows = _linearize(rotations, active, phase, heights, errors, jacobian)
        loss = squares(errors, rows)
        damping = _FIRST_DAMPING
        earlier = loss
        for iteration in range(1, _ITERATIONS):
            step = damped_step(jacobian, errors, rows, damping * min(1.0, np.sqrt(loss)))
            for k in range(count):
                _rotate(rotations[k], step[2 * k], step[2 * k + 1], 0.0, trial[k])
            _linearize(trial, active, phase, heights, trial_errors, trial_jacobian)
            if squares(trial_errors, rows) < loss:
                rotations, trial = trial, rotations
                errors, trial_errors = trial_errors, errors
                jacobian, trial_jacobian = trial_jacobian, jacobian
                loss = squares(errors, rows)
                damping /= _EASING
            else:
                damping *= _STIFFENING
            if loss < _EXACT:
                for k in range(count):
                    _rotate(rotations[k], 0.0, 0.0, 0.0, out[k])
                return 0.0
            if iteration % _PATIENCE == 0:
                if loss > _STUCK_SHARE * earlier:
                    break
                earlier = loss
        least = min(least, loss)
    return least


@_compiled
def _linearize(
    rotations: np.ndarray,
    active: np.ndarray,
    phase: float,
    heights: np.ndarray,
    errors: np.ndarray,
    jacobian: np.ndarray,
) -> int:
    """Fills in the errors, and their slopes as each rotation is nudged about x or y."""
    count, rows = len(rotations), 0
    # Rounding keeps the sine of a CZ's π at 0, so that real rotations stay real.
    phase_cos, phase_sin = np.cos(phase), np.rint(np.sin(phase) * 1e15) / 1e15
    axes, frame = np.empty((2 * count, 3)), np.empty((3, 3))
    for pattern in range(len(heights)):
        # `frame` carries a vector from just after rotation k to the end of the chain.
        for i in range(3):
            for j in range(3):
                frame[i, j] = i == j
        for k in range(count - 1, -1, -1):
            cos, sin = (phase_cos, phase_sin) if k and active[pattern, k - 1] else (1.0, 0.0)
            r = rotations[k]
            for i in range(3):
                a, b, c = frame[i, 0], frame[i, 1], frame[i, 2]
                axes[2 * k, i], axes[2 * k + 1, i] = a, b
                x = a * r[0, 0] + b * r[1, 0] + c * r[2, 0]
                y = a * r[0, 1] + b * r[1, 1] + c * r[2, 1]
                frame[i, 0], frame[i, 1] = cos * x + sin * y, cos * y - sin * x
                frame[i, 2] = a * r[0, 2] + b * r[1, 2] + c * r[2, 2]
        # At a pole the height is flat, so x and y must be driven to zero as well.
        for i in range(0 if abs(heights[pattern]) > 1 - 1e-12 else 2, 3):
            errors[rows] = frame[i, 2] - (heights[pattern] if i == 2 else 0.0)
            p, q = (i + 1) % 3, (i + 2) % 3
            for column in range(2 * count):
                jacobian[column, rows] = (
                    axes[column, p] * frame[q, 2] - axes[column, q] * frame[p, 2]
                )
            rows += 1
    return rows


@_compiled
def _rotate(rotation: np.ndarray, x: float, y: float, z: float, out: np.ndarray) -> None:
    """Follows `rotation` with one about (x, y, z), in Cayley's form, which needs no sines."""
    scale = 1 / (1 + (x * x + y * y + z * z) / 4)
    for column in range(3):
        a, b, c = rotation[0, column], rotation[1, column], rotation[2, column]
        u, v, w = y * c - z * b, z * a - x * c, x * b - y * a
        out[0, column] = a + scale * (u + (y * w - z * v) / 2)
        out[1, column] = b + scale * (v + (z * u - x * w) / 2)
        out[2, column] = c + scale * (w + (x * v - y * u) / 2)
