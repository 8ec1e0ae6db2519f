"""What a perfect chip would show with as many shots: sampling alone makes `tvd` more than 0."""

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy


def expected_tvd(chances: np.ndarray, shots: np.ndarray) -> np.ndarray:
    """Returns the mean distance between a distribution and its own samples, for each row.

    Each outcome's count is binomial, whose mean absolute deviation has de Moivre's closed form.
    """
    n, p = shots[:, None], chances[:, (chances > 0).any(axis=0)].clip(0.0, 1.0)
    k = np.minimum(np.floor(n * p) + 1, n)
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    deviations = 2 * k * np.exp(ways + xlogy(k, p) + xlog1py(n - k + 1, -p))
    return deviations.sum(axis=1) / (2 * shots)


def expected_error(variance: np.ndarray) -> np.ndarray:
    """Returns the mean absolute error of a normal variable."""
    return np.sqrt(2 / np.pi * variance)
