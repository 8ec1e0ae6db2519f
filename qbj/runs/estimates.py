"""From one deal's measured bit strings to its noisy and mitigated values."""

import dataclasses
from collections.abc import Mapping, Sequence

import cirq
import numpy as np

from qbj.compilers.folding import FOLD
from qbj.encodings.readout import TableReadout
from qbj.simulators.channels import fuse, noisy_operations


@dataclasses.dataclass(frozen=True, eq=False)
class Observed:
    """How often each bit string came up, at each of some points.

    Attributes:
        strings: The bit strings, as big-endian integers.
        shares: The share of each, shape (points, strings).
        shots: The shots at each point; infinite for exact probabilities.
    """

    strings: np.ndarray
    shares: np.ndarray
    shots: np.ndarray

    @classmethod
    def from_weights(cls, points: Sequence[Mapping[str, float]], exact: bool = False) -> "Observed":
        """Takes each point's counts of bit strings or, if `exact`, their probabilities."""
        seen = sorted({bits for weights in points for bits in weights})
        table = np.array([[weights.get(bits, 0) for bits in seen] for weights in points], float)
        sums = table.sum(axis=1)
        shots = np.full(len(table), np.inf) if exact else sums
        return cls(np.array([int(bits, 2) for bits in seen]), table / sums[:, None], shots)


@dataclasses.dataclass(frozen=True)
class Mitigation:
    """Which steps turn `noisy` into `mitigated`."""

    correct_readout: bool = True
    discard_illegal: bool = True


@dataclasses.dataclass(frozen=True, eq=False)
class Estimate:
    """One deal's figures at each point.

    Attributes:
        shot_variance: The variance of `mitigated`, times the number of shots.
        variance: The variance of `mitigated`.
    """

    noisy: np.ndarray
    mitigated: np.ndarray
    shot_variance: np.ndarray
    variance: np.ndarray
    tvd: np.ndarray
    discarded: np.ndarray


def readout_errors(circuit: cirq.Circuit, noise: cirq.NoiseModel) -> np.ndarray:
    """Returns each measured qubit's chances of reading 0 as 1 and 1 as 0, shape (qubits, 2).

    This is calibration data: what the model does to a bare measurement.
    """
    operations, qubits = noisy_operations(circuit[-1:], noise)
    errors = np.zeros((len(qubits), 2))
    for block in fuse(op for op in operations if len(op.qubits) == 1):
        errors[qubits.index(block.qubits[0])] = block.matrix[3, 0].real, block.matrix[0, 3].real
    return errors


def estimate(
    readout: TableReadout,
    misreads: np.ndarray,
    observed: Observed,
    bit_chances: np.ndarray,
    mitigation: Mitigation,
) -> Estimate:
    """Evaluates what was observed.

    Args:
        readout: The circuit's readout.
        misreads: The result of `readout_errors`.
        observed: The measured shares.
        bit_chances: The ideal chances of the four strategy bits; only `tvd` uses them.
        mitigation: The steps to take.
    """
    matches = (readout.indices[:, None] == observed.strings).astype(float)
    legal = observed.shares @ matches.T
    discarded = np.maximum(1 - legal.sum(axis=1), 0.0)
    tvd = (np.abs(legal - readout.ideal(bit_chances)).sum(axis=1) + discarded) / 2

    if mitigation.correct_readout:
        matches = _unmixing(readout.indices, observed.strings, misreads)
    # Each shot adds something to a sum of payoffs and to a count; the estimate is their ratio.
    worth = readout.payoffs @ matches
    counts = matches.sum(axis=0) if mitigation.discard_illegal else np.ones(len(worth))
    kept = observed.shares @ counts
    # With so few shots that none is kept, the hand is void.
    scale = np.divide(1.0, kept, out=np.zeros(len(kept)), where=kept > 1e-9)
    mitigated = observed.shares @ worth * scale
    # The delta method, with the square of (worth − mitigated · counts) multiplied out.
    moments = observed.shares @ np.array([worth**2, worth * counts, counts**2]).T
    spread = moments[:, 0] - 2 * mitigated * moments[:, 1] + mitigated**2 * moments[:, 2]
    shot_variance = np.maximum(spread, 0.0) * scale**2
    variance = shot_variance / np.maximum(observed.shots - 1, 1)
    return Estimate(legal @ readout.payoffs, mitigated, shot_variance, variance, tvd, discarded)


def combined(estimates: Sequence[Estimate]) -> Estimate:
    """Returns a circuit's estimate, extrapolated to zero noise if its folded twin's follows it."""
    if len(estimates) == 1:
        return estimates[0]
    plain, folded = estimates
    # The straight line through the noise levels 1 and FOLD, taken at 0.
    near, far = FOLD / (FOLD - 1), -1 / (FOLD - 1)
    return dataclasses.replace(
        plain,
        mitigated=near * plain.mitigated + far * folded.mitigated,
        shot_variance=near**2 * plain.shot_variance + far**2 * folded.shot_variance,
        variance=near**2 * plain.variance + far**2 * folded.variance,
    )


def _unmixing(wanted: np.ndarray, read: np.ndarray, misreads: np.ndarray) -> np.ndarray:
    """Returns the entries [wanted, read] of the inverse of the readout's confusion matrix."""
    entries = np.ones((len(wanted), len(read)))
    for shift, (zero, one) in enumerate(misreads[::-1]):
        inverse = np.linalg.pinv([[1 - zero, one], [zero, 1 - one]])
        entries *= inverse[(wanted[:, None] >> shift) & 1, (read >> shift) & 1]
    return entries
