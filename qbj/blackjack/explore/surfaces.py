"""Figures at every (γ, θ), from their values at a few points.

J and J† hold γ in two rotations and θ in four, and no other gate has either. So whatever is linear
in a round's probabilities is a trigonometric polynomial, of degree 2 in γ and 4 in θ.
"""

from typing import Any

import numpy as np

from qbj.support.errors import InputError
from qbj.support.points import Points

DEGREES = {"gamma": 2, "theta": 4}

# Noise is simulated in single precision, which leaves about a tenth of this.
_MAX_MISFIT = 1e-5
# A shape that is smaller than this comes from rounding, even in double precision.
_ROUNDING = 1e-12


def _sample_points() -> Points:
    """Returns an even grid, which fixes the polynomial, and two more points that check it."""
    axes = (np.linspace(0, 2 * np.pi, 2 * n + 1, endpoint=False) for n in DEGREES.values())
    gammas, thetas = np.meshgrid(*axes)
    return Points.of(
        {"gamma": np.append(gammas, [0.6, 1.5]), "theta": np.append(thetas, [1.1, 0.3])}
    )


SAMPLES = _sample_points()


def fit(samples: np.ndarray, decimals: int) -> dict[str, Any]:
    """Returns the polynomials through some figures, as JSON for the page's `Surface`.

    The figures all follow from the state of two qubits, so they are mixtures of a few `shapes`.
    Only the `weights` of those need polynomials, which makes the page several times smaller.

    Args:
        samples: The figures after each move at `SAMPLES`, shape (moves, points, figures).
        decimals: The places to keep.
    """
    gamma, theta = (_waves(SAMPLES.columns[name], degree) for name, degree in DEGREES.items())
    terms = (gamma[:, :, None] * theta[:, None, :]).reshape(len(SAMPLES), -1)
    coefficients = np.linalg.pinv(terms) @ samples
    if abs(terms @ coefficients - samples).max() > _MAX_MISFIT:
        raise InputError(
            "This noise changes with a gate's angle, so a few samples do not give it at every γ "
            "and θ. Use a device's own calibration, or qbj.compare at the angles that you need."
        )
    weights, sizes, shapes = np.linalg.svd(np.concatenate(coefficients), full_matrices=False)
    kept = sizes > max(10.0**-decimals, _ROUNDING)
    return {
        "weights": np.split(weights[:, kept].round(decimals), len(samples)),
        "shapes": (sizes[kept, None] * shapes[kept]).round(decimals),
    }


def _waves(angles: np.ndarray, degree: int) -> np.ndarray:
    """Returns 1, cos x, sin x, cos 2x, sin 2x and so on, for each angle x."""
    waves = (wave(n * angles) for n in range(1, degree + 1) for wave in (np.cos, np.sin))
    return np.column_stack([np.ones_like(angles), *waves])
