"""Undoes readout error."""

import dataclasses
import functools

import numpy as np

from qbj.mitigation.base import Estimator, Mitigation


@dataclasses.dataclass(frozen=True)
class ReadoutCorrection(Mitigation):
    """Inverts each qubit's confusion matrix, as the calibration gives it."""

    name = "readout correction"

    def adjust(self, estimator: Estimator) -> Estimator:
        errors = tuple(map(tuple, estimator.readout_errors.tolist()))
        return estimator.replace(corrections=_inverse_confusions(errors))


@functools.lru_cache(maxsize=256)
def _inverse_confusions(errors: tuple[tuple[float, float], ...]) -> np.ndarray:
    # A qubit that reads at random has no inverse, and the pseudo-inverse leaves it random.
    return np.linalg.pinv([[[1 - zero, one], [zero, 1 - one]] for zero, one in errors])
