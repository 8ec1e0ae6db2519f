"""Weighs the deals' figures into the whole round's, at each point of a grid."""

import dataclasses

import numpy as np

from qbj.runs.estimates import Estimate
from qbj.support.hashing import steady

_SIGMAS = 5
# Single precision leaves about this much in an expectation; a smaller gain is no gain.
_NO_GAIN = 1e-6


@dataclasses.dataclass(frozen=True)
class ComparePoint:
    """The device beside the ideal game at one (γ, θ). Figures are weighted means over the deals.

    Attributes:
        ideal: The exact expectation.
        routed: The compiled circuits without noise; it equals `ideal`.
        noisy: Under the device's noise, with an illegal shot as a void hand.
        mitigated: After correcting readout and discarding illegal shots.
        stderr: The standard error of `mitigated`; 0 for exact probabilities.
        tvd: The total variation distance between the noisy and the ideal bit strings.
        discarded: The share of illegal shots.
        deal_error: The mean of |mitigated − ideal|, taken deal by deal.
        control: `mitigated` for the classical game, γ = 0, under the same noise.
        gain: `mitigated` less `control`.
        shots_for_5_sigma: The shots for each deal, here and at the control, that show the gain at
            five standard errors; None if there is no gain.
    """

    gamma: float
    theta: float
    ideal: float
    routed: float
    noisy: float
    mitigated: float
    stderr: float
    tvd: float
    discarded: float
    deal_error: float
    control: float
    gain: float
    shots_for_5_sigma: int | None


class Totals:
    """Running sums over the deals.

    Args:
        gammas: γ at each point. Each θ must also come with γ = 0.
        thetas: θ at each point.
    """

    def __init__(self, gammas: np.ndarray, thetas: np.ndarray) -> None:
        self._gammas, self._thetas = gammas, thetas
        self._sums = np.zeros((9, len(gammas)))

    def add(
        self,
        where: slice | np.ndarray,
        weight: np.ndarray,
        settled: np.ndarray,
        ideal: np.ndarray,
        routed: np.ndarray,
        found: Estimate,
    ) -> None:
        """Adds one deal at some points.

        Args:
            where: The points.
            weight: The chance that the deal comes and its quantum round is played.
            settled: What the deal adds to the expectation without a quantum round.
            ideal: The round's exact value.
            routed: Its value on the compiled circuit without noise.
            found: Its figures under noise.
        """
        values = np.array([ideal, routed, found.noisy, found.mitigated])
        errors = np.array([found.tvd, found.discarded, np.abs(found.mitigated - ideal)])
        variances = np.array([found.variance, found.shot_variance])
        self._sums[:, where] += np.vstack(
            [settled + weight * values, weight * errors, weight**2 * variances]
        )

    def points(self, wanted: np.ndarray) -> tuple[ComparePoint, ...]:
        """Returns the points where `wanted` is true."""
        ideal, routed, noisy, mitigated, tvd, discarded, error, variance, per_shot = self._sums
        classical = {steady(self._thetas[i]): i for i in np.flatnonzero(abs(self._gammas) < 1e-12)}
        control = [classical[steady(theta)] for theta in self._thetas]
        gain = mitigated - mitigated[control]
        shots = _SIGMAS**2 * (per_shot + per_shot[control]) / np.maximum(gain, _NO_GAIN) ** 2
        columns = [self._gammas, self._thetas, ideal, routed, noisy, mitigated, np.sqrt(variance)]
        columns += [tvd, discarded, error, mitigated[control], gain, np.ceil(shots).clip(1)]
        rows = np.array(columns).T[wanted].tolist()
        for row in rows:
            row[-1] = int(row[-1]) if row[-2] > _NO_GAIN else None
        return tuple(ComparePoint(*row) for row in rows)
