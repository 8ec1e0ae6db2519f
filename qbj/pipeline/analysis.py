"""From stored results to each case's figures."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from qbj.mitigation.base import Estimator, Mitigation
from qbj.mitigation.estimate import Estimate, Spread
from qbj.mitigation.scoring import estimate
from qbj.pipeline.measured_readout import MeasuredReadout
from qbj.pipeline.sheets import PLAIN, Entry, Selection, Sheet
from qbj.pipeline.shot_floor import expected_error, expected_tvd
from qbj.pipeline.store import Store
from qbj.simulators.distributions import Distribution
from qbj.support.errors import InputError, shown

Result = TypeVar("Result")


@dataclasses.dataclass(frozen=True, eq=False)
class CaseFigures:
    """One case on the device, at each of a sheet's points.

    Attributes:
        measured: The distribution of its own circuit.
        noisy: Its value as measured, with an illegal shot worth 0.
        mitigated: Its value after mitigation.
        tvd: The total variation distance from the ideal distribution.
        discarded: The share of illegal shots.
        shots: The fewest shots that its circuit or a variant has; infinite if all are exact.
        tvd_floor: The `tvd` to expect of a perfect chip with as many shots.
        error_floor: The distance of `mitigated` from the ideal value to expect of that chip.
    """

    entry: Entry
    measured: Distribution
    noisy: np.ndarray
    mitigated: Estimate
    tvd: np.ndarray
    discarded: np.ndarray
    shots: np.ndarray
    tvd_floor: np.ndarray | float
    error_floor: np.ndarray | float


@dataclasses.dataclass(frozen=True, eq=False)
class Analysis:
    """How results become figures.

    Attributes:
        store: Holds the results of every task that is asked for.
        readout: Readout errors that were measured, in place of the calibration's.
    """

    store: Store
    mitigation: Sequence[Mitigation]
    readout: MeasuredReadout | None = None

    def of(self, sheet: Sheet) -> Iterator[CaseFigures]:
        needed = [PLAIN, *(name for method in self.mitigation for name in method.variants())]
        # Cases that share a program follow each other, so its results are read once.
        stored = functools.lru_cache(len(needed))(self.store.distribution)
        for entry in sheet.entries:
            chosen = {name: entry.selections[name] for name in needed}
            yield self._case(entry, {n: stored(s.tasks).take(s.rows) for n, s in chosen.items()})

    def _case(self, entry: Entry, measured: Mapping[str, Distribution]) -> CaseFigures:
        tally = entry.readout._tally_(measured[PLAIN])
        ideal = entry.readout.ideal(entry.term.bit_chances)
        # Illegal shots count as one more outcome.
        ideally_illegal = np.maximum(1 - ideal.sum(axis=1), 0.0)
        distance = abs(tally.shares - ideal).sum(axis=1) + abs(tally.illegal - ideally_illegal)
        estimates = {
            name: self._estimate(entry, entry.selections[name], distribution)
            for name, distribution in measured.items()
        }
        is_exact = entry.selections[PLAIN].tasks.is_exact
        return CaseFigures(
            entry=entry,
            measured=measured[PLAIN],
            noisy=tally.payoff,
            mitigated=self._combined(estimates),
            tvd=distance / 2,
            discarded=tally.illegal,
            shots=functools.reduce(np.minimum, (each.shots for each in measured.values())),
            tvd_floor=0.0 if is_exact else expected_tvd(ideal, measured[PLAIN].shots),
            error_floor=0.0 if is_exact else self._error_floor(entry, measured, estimates[PLAIN]),
        )

    def _estimate(self, entry: Entry, selection: Selection, distribution: Distribution) -> Estimate:
        tasks, rows = selection.tasks, selection.rows.tolist()
        # A task that serves two points counts at each on its own.
        sources = [(tasks, *pair) for pair in enumerate(rows)] if tasks.is_shared else None

        def score(readout_errors: np.ndarray) -> Estimate:
            estimator = Estimator(readout_errors)
            for method in self.mitigation:
                estimator = _checked(method, "adjust", method.adjust(estimator), Estimator)
            return estimate(entry.readout, distribution, estimator, sources)

        if self.readout is None:
            return score(tasks.readout_errors)
        return self.readout.estimate(tasks.bit_names, score)

    def _combined(self, estimates: Mapping[str, Estimate]) -> Estimate:
        value = estimates[PLAIN]
        for method in self.mitigation:
            own = {name: estimates[name] for name in method.variants()}
            value = _checked(method, "combine", method.combine(value, own), Estimate)
        return value

    def _error_floor(
        self, entry: Entry, measured: Mapping[str, Distribution], plain: Estimate
    ) -> np.ndarray:
        variance = entry.readout._ideal_variance_(entry.term.bit_chances)
        deviation = np.sqrt(plain.shot_variance if variance is None else variance)
        perfect = {
            name: Estimate(entry.term.ideal, {name: Spread((deviation / each.shots**0.5)[:, None])})
            for name, each in measured.items()
        }
        with np.errstate(all="ignore"):  # A user's method may divide by the noise, which is 0.
            return expected_error(self._combined(perfect).shot_variance)


def _checked(method: Mitigation, step: str, result: object, kind: type[Result]) -> Result:
    if not isinstance(result, kind):
        raise InputError(
            f"{type(method).__name__}.{step} must return a qbj.{kind.__name__}, "
            f"not {shown(result)}."
        )
    return result
