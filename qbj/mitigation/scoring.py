"""Applies an estimator to one circuit's distribution."""

import functools
from collections.abc import Hashable, Sequence

import numpy as np

from qbj.mitigation.base import Estimator
from qbj.mitigation.estimate import Estimate, Spread
from qbj.mitigation.uncertainty import reach_of
from qbj.readouts.pooled import Means, PooledShots
from qbj.readouts.scoring import Scores, ScoringReadout
from qbj.simulators.distributions import Distribution
from qbj.support.errors import InputError

# Below this share of kept shots, rounding decides the ratio.
_NONE_KEPT = 1e-9


def estimate(
    readout: ScoringReadout,
    distribution: Distribution,
    estimator: Estimator,
    shared_by_row: Sequence[Hashable] | None = None,
) -> Estimate:
    """Returns a circuit's value at each row of its distribution.

    Each shot adds something to a sum of payoffs and to a count, and the value is their ratio.

    Args:
        readout: The circuit's readout.
        distribution: What was measured.
        estimator: How to score it.
        shared_by_row: If other estimates use the same shots, a name for each row's.
    """
    if isinstance(distribution, PooledShots):
        if shared_by_row is not None and estimator.weigh is None:
            return _from_pools(readout, distribution, estimator, shared_by_row)
        distribution = distribution.histogram
    scores = readout._scores_(distribution, estimator.corrections)
    shares = scores.histogram.shares
    payoffs = scores.payoffs
    every = np.ones(len(payoffs)) if scores.weights is None else scores.weights
    counts = scores.legal if estimator.discard_illegal else every
    if estimator.weigh is not None:
        weights = _weights(estimator, scores)
        payoffs, counts = payoffs * weights, counts * weights

    total, kept = shares @ payoffs, shares @ counts
    if scores.exact_means is not None:
        total, legal = scores.exact_means
        kept = legal if estimator.discard_illegal else np.ones(len(legal))
    value, scale, usable, reach = _ratio(readout, total, kept, distribution.shots)

    # By the delta method, a shot moves the ratio by (payoff − value · count) / kept.
    if shared_by_row is None:
        moments = shares @ np.array([payoffs**2, payoffs * counts, counts**2]).T
        variance = moments[:, 0] - 2 * value * moments[:, 1] + value**2 * moments[:, 2]
        deviation = np.sqrt(np.maximum(variance, 0.0)) * scale
        spread = Spread(deviation[:, None], distribution.shots, usable, reach)
        return Estimate(value, {object(): spread})
    spreads = {}
    for row, source in enumerate(shared_by_row):
        seen = np.flatnonzero(shares[row])
        effects = np.zeros((len(value), len(seen)))
        moved = (payoffs[seen] - value[row] * counts[seen]) * scale[row]
        effects[row] = (moved - shares[row, seen] @ moved) * np.sqrt(shares[row, seen])
        own_reach = np.where(np.arange(len(value)) == row, reach, 0.0)
        spreads[source] = Spread(effects, distribution.shots[row], usable[row], own_reach)
    return Estimate(value, spreads)


def _from_pools(
    readout: ScoringReadout, shots: PooledShots, estimator: Estimator, sources: Sequence[Hashable]
) -> Estimate:
    """The same estimate, whose effects are factors for each case's payoff and count."""
    places = [pool.places[readout] for pool in shots.pools]
    means = [pool.means(estimator.corrections, estimator.discard_illegal) for pool in shots.pools]
    total, kept = np.transpose([own.values[at] for own, at in zip(means, places, strict=True)])
    value, scale, usable, reach = _ratio(readout, total, kept, shots.shots)
    spreads = {}
    for row, (source, own, place) in enumerate(zip(sources, means, places, strict=True)):
        effects = np.zeros((len(value), own.values.size))
        effects[row, 2 * place : 2 * place + 2] = scale[row], -value[row] * scale[row]
        own_reach = np.where(np.arange(len(value)) == row, reach, 0.0)
        variance = functools.partial(_joint_variance, own)
        spreads[source] = Spread(effects, shots.shots[row], usable[row], own_reach, variance)
    return Estimate(value, spreads)


def _joint_variance(means: Means, effects: np.ndarray) -> float:
    return means.variance(effects.reshape(means.values.shape))


def _ratio(
    readout: ScoringReadout, total: np.ndarray, kept: np.ndarray, shots: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Returns the value, one over the kept share, the usable shots and the reach."""
    # With so few shots that none is kept, the hand is void.
    scale = np.divide(1.0, kept, out=np.zeros(len(kept)), where=kept > _NONE_KEPT)
    value, usable = total * scale, shots * np.maximum(kept, _NONE_KEPT)
    return value, scale, usable, reach_of(value, readout._payoff_range_())


def _weights(estimator: Estimator, scores: Scores) -> np.ndarray:
    assert estimator.weigh is not None
    if scores.exact_means is not None:
        raise InputError("This circuit has too many bit strings to weigh each. Give shots.")
    weights = np.asarray(estimator.weigh(scores.histogram.bits.copy()), dtype=float)
    if weights.shape != scores.payoffs.shape or not np.isfinite(weights).all():
        raise InputError("An estimator's weigh must return one finite number for each row of bits.")
    return weights
