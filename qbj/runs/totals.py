"""Weighs the cases' figures into the whole game's."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from qbj.mitigation.estimate import RunningSum
from qbj.runs.analysis import CaseFigures


@dataclasses.dataclass(eq=False)
class Figures:
    """A game on a device. Each field has a value for each point.

    Attributes:
        ideal: The exact value.
        routed: The compiled circuits' value without noise.
        noisy: Their value as measured, with an illegal shot worth 0.
        mitigated: Their value after mitigation.
        stderr: The standard error of `mitigated`.
        shot_variance: Its variance if every circuit had a single shot.
        tvd: The mean total variation distance from the ideal distribution.
        discarded: The mean share of illegal shots.
        case_error: The mean of |mitigated − ideal|, taken case by case.
        shots: The fewest shots that any circuit has; infinite if all are exact.
    """

    ideal: np.ndarray
    routed: np.ndarray
    noisy: np.ndarray
    mitigated: np.ndarray
    stderr: np.ndarray
    shot_variance: np.ndarray
    tvd: np.ndarray
    discarded: np.ndarray
    case_error: np.ndarray
    shots: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Figures"]) -> "Figures":
        """Returns the figures of several sheets, one after another."""
        return cls(**{n: np.concatenate([vars(p)[n] for p in parts]) for n in vars(parts[0])})

    def __getitem__(self, rows: np.ndarray) -> "Figures":
        return Figures(**{name: values[rows] for name, values in vars(self).items()})


def weigh(cases: Iterable[CaseFigures], points: int) -> Figures:
    """Sums the cases up. What a case settles without a circuit has no error."""
    total = Figures(**{field.name: np.zeros(points) for field in dataclasses.fields(Figures)})
    total.shots[:] = np.inf
    mitigated = RunningSum(points)
    for case in cases:
        term = case.entry.term
        total.ideal += term.settled + term.weight * term.ideal
        total.routed += term.settled + term.weight * case.entry.routed
        total.noisy += term.settled + term.weight * case.noisy
        mitigated.add(case.mitigated, term.weight, term.settled)
        total.tvd += term.weight * case.tvd
        total.discarded += term.weight * case.discarded
        total.case_error += term.weight * abs(case.mitigated.value - term.ideal)
        total.shots = np.minimum(total.shots, case.shots)
    estimate = mitigated.estimate()
    total.mitigated = estimate.value
    total.stderr = estimate.stderr
    total.shot_variance = estimate.shot_variance
    return total
