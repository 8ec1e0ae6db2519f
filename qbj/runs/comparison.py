"""Blackjack on a device, beside the ideal game and beside its classical control."""

import dataclasses
import math
from collections.abc import Mapping

import numpy as np

from qbj.games.blackjack import controls_of
from qbj.runs.totals import Figures
from qbj.support.documents import from_columns
from qbj.support.points import Points

_SIGMAS = 5
# Single precision leaves about this much in an expectation; a smaller gain is no gain.
_NO_GAIN = 1e-6


@dataclasses.dataclass(frozen=True)
class ComparePoint:
    """The device beside the ideal game at one point. Figures are weighted means over the deals.

    Attributes:
        ideal: The exact expectation.
        routed: The compiled circuits without noise; it equals `ideal`.
        noisy: Under the device's noise, with an illegal shot as a void hand.
        mitigated: After mitigation; by default, correcting readout and discarding illegal shots.
        stderr: The standard error of `mitigated`; 0 for exact probabilities.
        tvd: The total variation distance between the noisy and the ideal bit strings.
        discarded: The share of illegal shots.
        deal_error: The mean of abs(mitigated − ideal), taken deal by deal.
        control: `mitigated` for the classical game, γ = 0, under the same noise.
        gain: `mitigated` less `control`.
        shots_for_5_sigma: The shots for each deal, here and at the control, that show the gain at
            five standard errors; None if there is no gain.
        params: The value of `gamma`, of `theta` and of each symbol in the move.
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
    params: Mapping[str, float] = dataclasses.field(default_factory=dict, hash=False)


@dataclasses.dataclass(frozen=True, eq=False)
class Schedule:
    """The points that a comparison has to run.

    Attributes:
        asked: The points that were asked for, in order.
        points: Those and their controls, each once.
        own: Where each point that was asked for is in `points`.
        controls: Where its control is.
    """

    asked: Points
    points: Points
    own: np.ndarray
    controls: np.ndarray

    @classmethod
    def of(cls, asked: Points) -> "Schedule":
        points, places = Points.joined([asked, controls_of(asked)]).distinct()
        own, controls = places.reshape(2, -1)
        return cls(asked, points, own, controls)

    @property
    def is_asked(self) -> np.ndarray:
        return np.bincount(self.own, minlength=len(self.points)) > 0


def compare_points(schedule: Schedule, figures: Figures) -> tuple[ComparePoint, ...]:
    """Returns a row for each point that was asked for, from the figures at `schedule.points`."""
    own, control = figures[schedule.own], figures[schedule.controls]
    gain = own.mitigated - control.mitigated
    shots = _SIGMAS**2 * (own.shot_variance + control.shot_variance) / gain.clip(_NO_GAIN) ** 2
    return from_columns(
        ComparePoint,
        gamma=schedule.asked.columns["gamma"],
        theta=schedule.asked.columns["theta"],
        ideal=own.ideal,
        routed=own.routed,
        noisy=own.noisy,
        mitigated=own.mitigated,
        stderr=own.stderr,
        tvd=own.tvd,
        discarded=own.discarded,
        deal_error=own.case_error,
        control=control.mitigated,
        gain=gain,
        shots_for_5_sigma=[
            max(1, math.ceil(count)) if has_gain else None
            for count, has_gain in zip(shots.tolist(), gain > _NO_GAIN, strict=True)
        ],
        params=schedule.asked.values(),
    )
