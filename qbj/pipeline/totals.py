"""Weighs the cases' figures into the whole game's."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from qbj.mitigation.estimate import RunningSum, calibration_effects
from qbj.pipeline.analysis import CaseFigures

Detail: TypeAlias = Callable[[CaseFigures], Mapping[str, np.ndarray]]
"""Picks what to keep of each case: some arrays with a row for each point."""


@dataclasses.dataclass(eq=False)
class Figures:
    """A game on a device. Each field has a row for each point.

    Attributes:
        ideal: The exact value.
        routed: The compiled circuits' value without noise.
        noisy: Their value as measured, with an illegal shot worth 0.
        noisy_stderr: Its standard error; NaN if the shots are too few to tell.
        dead_chip: What `noisy` would be if every bit were a fair coin.
        mitigated: Their value after mitigation.
        stderr: The standard error of `mitigated`; NaN if the shots are too few to tell.
        coin_cards: What `mitigated` would be with ideal strategy bits, and coins for the others.
        shot_variance: The variance of `mitigated` if every circuit had a single shot.
        calibration_effects: The part of its error that comes from measured readout errors, and
            that all points share: shape (points, independent directions).
        tvd: The mean total variation distance from the ideal distribution.
        tvd_floor: What a perfect chip would show for it with as many shots.
        discarded: The mean share of illegal shots.
        case_error: The mean of abs(mitigated − ideal), taken case by case.
        case_error_floor: What a perfect chip would show for it with as many shots.
        on_chip: The chance that a circuit is run.
        shots: The fewest shots that any circuit has; infinite if all are exact.
        cases: Whatever a `Detail` kept, each of shape (points, cases, …).
    """

    ideal: np.ndarray
    routed: np.ndarray
    noisy: np.ndarray
    noisy_stderr: np.ndarray
    dead_chip: np.ndarray
    mitigated: np.ndarray
    stderr: np.ndarray
    coin_cards: np.ndarray
    shot_variance: np.ndarray
    calibration_effects: np.ndarray
    tvd: np.ndarray
    tvd_floor: np.ndarray
    discarded: np.ndarray
    case_error: np.ndarray
    case_error_floor: np.ndarray
    on_chip: np.ndarray
    shots: np.ndarray
    cases: Mapping[str, np.ndarray] = dataclasses.field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence["Figures"]) -> "Figures":
        """Returns the figures of several sheets, one after another."""
        arrays = {n: np.concatenate([getattr(part, n) for part in parts]) for n in _ARRAYS}
        cases = {n: np.concatenate([part.cases[n] for part in parts]) for n in parts[0].cases}
        return cls(**arrays, cases=cases)

    def __getitem__(self, rows: np.ndarray) -> "Figures":
        cases = {name: values[rows] for name, values in self.cases.items()}
        return Figures(**{name: getattr(self, name)[rows] for name in _ARRAYS}, cases=cases)


@dataclasses.dataclass(frozen=True)
class Prediction:
    """A point's figures for the same circuits on the model of the machine's calibration.

    They come from exact probabilities, so this `tvd` has none of the floor that shots give it.

    Attributes:
        noisy: The value as measured.
        mitigated: The value after the run's mitigation, with the model's own readout errors.
        tvd: The total variation distance from the ideal distribution.
        discarded: The share of illegal shots.
    """

    noisy: float
    mitigated: float
    tvd: float
    discarded: float


_ARRAYS = [field.name for field in dataclasses.fields(Figures) if field.name != "cases"]


def whole_shots(shots: float) -> int | None:
    """Returns one of `Figures.shots` as results give it: None for exact probabilities."""
    return round(shots) if math.isfinite(shots) else None


def weigh(cases: Iterable[CaseFigures], points: int, detail: Detail | None = None) -> Figures:
    """Sums the cases up. What a case settles without a circuit has no error."""
    total = Figures(**{name: np.zeros(points) for name in _ARRAYS}, cases={})
    total.shots[:] = np.inf
    noisy, mitigated = RunningSum(points), RunningSum(points)
    kept = []
    for case in cases:
        term = case.term
        total.ideal += term.settled + term.weight * term.ideal
        total.routed += term.settled + term.weight * case.routed
        noisy.add(case.noisy, term.weight, term.settled)
        total.dead_chip += term.settled + term.weight * case.setup.readout._random_payoff_()
        mitigated.add(case.mitigated, term.weight, term.settled)
        total.coin_cards += term.settled + term.weight * case.coin_cards
        total.tvd += term.weight * case.tvd
        total.tvd_floor += term.weight * case.tvd_floor
        total.discarded += term.weight * case.discarded
        total.case_error += term.weight * abs(case.mitigated.value - term.ideal)
        total.case_error_floor += term.weight * case.error_floor
        total.on_chip += term.weight
        total.shots = np.minimum(total.shots, case.shots)
        kept.append(detail(case) if detail else {})
    raw, estimate = noisy.estimate(), mitigated.estimate()
    total.noisy, total.noisy_stderr = raw.value, raw.stderr
    total.mitigated = estimate.value
    total.stderr = estimate.stderr
    total.shot_variance = estimate.shot_variance
    total.calibration_effects = calibration_effects(estimate)
    total.cases = {name: np.stack([each[name] for each in kept], axis=1) for name in kept[0]}
    return total
