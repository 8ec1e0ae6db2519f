"""From stored results to each case's figures."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np

from qbj.mitigation.base import Estimator, Mitigation
from qbj.mitigation.estimate import Estimate
from qbj.mitigation.scoring import estimate
from qbj.runs.sheets import PLAIN, Entry, Sheet
from qbj.runs.store import Store
from qbj.simulators.distributions import Distribution
from qbj.support.errors import InputError, shown

Result = TypeVar("Result")


@dataclasses.dataclass(frozen=True, eq=False)
class CaseFigures:
    """One case on the device, at each of a sheet's points.

    Attributes:
        noisy: Its value as measured, with an illegal shot worth 0.
        mitigated: Its value after mitigation.
        tvd: The total variation distance from the ideal distribution.
        discarded: The share of illegal shots.
        shots: The fewest shots that its circuit or a variant has; infinite if all are exact.
    """

    entry: Entry
    noisy: np.ndarray
    mitigated: Estimate
    tvd: np.ndarray
    discarded: np.ndarray
    shots: np.ndarray


def analyse(sheet: Sheet, store: Store, mitigation: Sequence[Mitigation]) -> Iterator[CaseFigures]:
    """Yields each case's figures. Every task of the sheet must be in the store."""
    needed = [PLAIN, *(name for method in mitigation for name in method.variants())]
    # Cases that share a program follow each other, so its results are read once.
    stored = functools.lru_cache(len(needed))(store.distribution)
    for entry in sheet.entries:
        selections = {name: entry.selections[name] for name in needed}
        measured = {name: stored(each.tasks).take(each.rows) for name, each in selections.items()}
        tally = entry.readout._tally_(measured[PLAIN])
        ideal = entry.readout.ideal(entry.term.bit_chances)
        # Illegal shots count as one more outcome, which never comes in the ideal game.
        ideally_illegal = np.maximum(1 - ideal.sum(axis=1), 0.0)
        distance = abs(tally.shares - ideal).sum(axis=1) + abs(tally.illegal - ideally_illegal)
        yield CaseFigures(
            entry=entry,
            noisy=tally.payoff,
            mitigated=_mitigated(entry, measured, mitigation),
            tvd=distance / 2,
            discarded=tally.illegal,
            shots=functools.reduce(np.minimum, (each.shots for each in measured.values())),
        )


def _mitigated(
    entry: Entry, measured: dict[str, Distribution], mitigation: Sequence[Mitigation]
) -> Estimate:
    estimates = {}
    for name, distribution in measured.items():
        tasks, rows = entry.selections[name].tasks, entry.selections[name].rows
        estimator = Estimator(tasks.readout_errors)
        for method in mitigation:
            estimator = _checked(method, "adjust", method.adjust(estimator), Estimator)
        # A task that serves two points counts at each on its own.
        sources = [(tasks, *pair) for pair in enumerate(rows.tolist())] if tasks.is_shared else None
        estimates[name] = estimate(entry.readout, distribution, estimator, sources)
    value = estimates[PLAIN]
    for method in mitigation:
        own = {name: estimates[name] for name in method.variants()}
        value = _checked(method, "combine", method.combine(value, own), Estimate)
    return value


def _checked(method: Mitigation, step: str, result: object, kind: type[Result]) -> Result:
    if not isinstance(result, kind):
        raise InputError(
            f"{type(method).__name__}.{step} must return a qbj.{kind.__name__}, "
            f"not {shown(result)}."
        )
    return result
