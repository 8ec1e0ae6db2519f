"""Readout errors from calibration shots, and what their own uncertainty does to a value."""

import itertools
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from qbj.circuits.measurements import NO_QUBIT
from qbj.mitigation.estimate import Estimate, with_calibration_error
from qbj.pipeline.setups import PLAIN
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.store import Store
from qbj.simulators.distributions import Histogram
from qbj.support.progress import notice

# Each direction costs one more scoring of the shots. Past this many bits in one circuit, a few
# random directions stand for them all, which gives the calibration's variance without bias.
_MAX_BITS_ONE_BY_ONE = 16
_RANDOM_DIRECTIONS = 8
# A correction divides by a bit's contrast. Closer to 0 than this, its error is not linear.
_CONTRAST_SIGMAS = 3


class MeasuredReadout:
    """Each bit's chances of being misread, pooled over all calibration circuits that read it.

    Args:
        sheet: The sheet of a `ReadoutCalibration`.
        store: Holds its results.
    """

    def __init__(self, sheet: Sheet, store: Store) -> None:
        wrong: Counter[tuple[str, int]] = Counter()
        shots: Counter[tuple[str, int]] = Counter()
        widest = 0
        for setup, term in zip(sheet.setups, sheet.terms, strict=True):
            program, prepared = setup.programs[PLAIN], int(term.bit_chances[0, 1])
            read = store.distribution(sheet.tasks[program])
            assert isinstance(read, Histogram)
            shares = read.shares[0] @ (read.bits != prepared)
            for name, share in zip(program.bit_names, shares, strict=True):
                wrong[name, prepared] += round(share * read.shots[0])
                shots[name, prepared] += round(read.shots[0])
            widest = max(widest, len(shares))

        self._places = {key: place for place, key in enumerate(sorted(shots))}
        errors, counts = np.array([(wrong[key], shots[key]) for key in self._places], float).T
        self._rates = errors / counts
        # With no error seen the rate is 0, but not known to be: count one more each way.
        smoothed = (errors + 1) / (counts + 2)
        deviations = np.sqrt(smoothed * (1 - smoothed) / counts)
        # The keys are sorted, so each bit's two errors stand side by side.
        contrasts = 1 - self._rates.reshape(-1, 2).sum(axis=1)
        is_blind = abs(contrasts) < _CONTRAST_SIGMAS * np.hypot(*deviations.reshape(-1, 2).T)
        self._blind = set(itertools.compress((name for name, bit in self._places if bit), is_blind))
        if self._blind:
            notice(
                f"The calibration shots do not show that {', '.join(sorted(self._blind)[:5])} can "
                "tell 0 from 1, so a value that is corrected for it has no known error."
            )
        directions = np.eye(len(counts))
        if widest > _MAX_BITS_ONE_BY_ONE:
            signs = np.random.default_rng(0).choice([-1, 1], (_RANDOM_DIRECTIONS, len(counts)))
            directions = signs / np.sqrt(_RANDOM_DIRECTIONS)
        self._steps = directions * deviations

    def estimate(
        self, bit_names: Sequence[str], score: Callable[[np.ndarray], Estimate]
    ) -> Estimate:
        """Scores a circuit with the measured errors of its bits, and adds their uncertainty."""
        is_read = np.array([[name != NO_QUBIT] for name in bit_names])
        known = self._places | {(NO_QUBIT, 0): 0, (NO_QUBIT, 1): 0}
        places = np.array([[known[name, bit] for bit in (0, 1)] for name in bit_names])
        rates = self._rates[places] * is_read
        estimate = score(rates)
        effects = np.zeros((len(estimate.value), len(self._steps)))
        for direction, step in enumerate(self._steps[:, places] * is_read):
            if step.any():
                effects[:, direction] = score(rates + step).value - estimate.value
        if effects.any() and not self._blind.isdisjoint(bit_names):
            effects[:] = np.nan
        return with_calibration_error(estimate, effects)
