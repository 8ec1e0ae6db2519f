"""Undoes readout error."""

import dataclasses
import functools

import numpy as np

from qbj.mitigation.base import Estimator, Mitigation
from qbj.support.progress import notice_once

# A correction multiplies rounding errors by the inverse of each bit's contrast. Probabilities of
# up to this many bits come from single precision, and the limit keeps three of their digits.
_BITS_TOGETHER = 16
_MAX_AMPLIFICATION = 1e4


@dataclasses.dataclass(frozen=True)
class ReadoutCorrection(Mitigation):
    """Inverts each qubit's confusion matrix, as the calibration gives it."""

    name = "readout correction"

    def adjust(self, estimator: Estimator) -> Estimator:
        errors = tuple(map(tuple, estimator.readout_errors.tolist()))
        return estimator.replace(corrections=_inverse_confusions(errors))


@functools.lru_cache(maxsize=256)
def _inverse_confusions(errors: tuple[tuple[float, float], ...]) -> np.ndarray:
    confusions = np.array([[[1 - zero, one], [zero, 1 - one]] for zero, one in errors])
    contrasts = abs(np.linalg.det(confusions))
    worst_first = np.argsort(contrasts)
    # Leave the worst bits as they are, until the others can be corrected.
    left = 0
    while np.prod(contrasts[worst_first[left : left + _BITS_TOGETHER]]) < 1 / _MAX_AMPLIFICATION:
        left += 1
    if left:
        notice_once(
            "Some qubits read too nearly at random for their errors to be undone, so those are "
            "left uncorrected."
        )
    confusions[worst_first[:left]] = np.eye(2)
    return np.linalg.inv(confusions)
