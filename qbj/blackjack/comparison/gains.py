"""From a comparison's figures to its rows: each point beside its classical control."""

import math
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np

from qbj.blackjack.comparison.by_deal import deal_rows, witness
from qbj.blackjack.comparison.controls import ComparedPoints
from qbj.blackjack.comparison.rows import BudgetEntry, ComparePoint
from qbj.blackjack.exact.rules import Rules
from qbj.pipeline.totals import Figures, whole_shots
from qbj.support.documents import from_columns

FALSE_CLAIM_CHANCE = 0.01
"""How often shots may show a gain at any point of a run in which no point has one."""

_SIGMAS = 5
# Single precision leaves about this much in an expectation; a smaller gain is no gain.
_NO_GAIN = 1e-6


def compare_points(
    rules: Rules,
    compared: ComparedPoints,
    figures: Figures,
    *,
    by_deal: bool = False,
    budget: Mapping[str, Figures] | None = None,
    has_control: bool = True,
    has_cards: bool = True,
    predicted: Mapping[str, Any] | None = None,
) -> tuple[ComparePoint, ...]:
    """Returns a row for each point that was asked for.

    Args:
        rules: The rules.
        compared: The points.
        figures: The figures at `compared.points`, with `deal_detail` for deals or a witness.
        by_deal: Whether to list each point's deals.
        budget: For each source of error alone, the figures at `compared.asked`.
        has_control: False if what stands at `compared.controls` is not the best classical play.
        has_cards: Whether any circuit measures more than the strategy bits.
        predicted: What `Run.predicted` gives at `compared.asked`.
    """
    own, control = figures[compared.own], figures[compared.controls]
    if not has_control:
        control.mitigated[:] = control.stderr[:] = np.nan
    gain = own.mitigated - control.mitigated
    is_own_control = (compared.own == compared.controls) & has_control
    gain_stderr = np.where(is_own_control, 0.0, _difference_error(own, control))
    tried = len(set(compared.own[~is_own_control].tolist()))

    extras = dict(predicted or {})
    if len(compared.witnesses):
        extras |= witness(rules, figures, compared.witnesses)
    if by_deal:
        extras["deals"] = deal_rows(rules, own)
    if budget:
        extras["budget"] = [_budget_at(budget, point) for point in range(len(gain))]
    return from_columns(
        ComparePoint,
        gamma=compared.asked.columns["gamma"],
        theta=compared.asked.columns["theta"],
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
        shots_for_5_sigma=_shots_needed(own, control, gain, _is_shown(gain, gain_stderr, tried)),
        gain_stderr=gain_stderr,
        control_stderr=control.stderr,
        dead_chip=own.dead_chip,
        tvd_floor=own.tvd_floor,
        deal_error_floor=own.case_error_floor,
        on_chip=own.on_chip.round(12),
        noisy_stderr=own.noisy_stderr,
        coin_cards=np.where(has_cards, own.coin_cards, np.nan),
        shots=list(map(whole_shots, own.shots.tolist())),
        params=compared.asked.values(),
        **extras,
    )


def _difference_error(own: Figures, control: Figures) -> np.ndarray:
    """The two have shots of their own, but measured readout errors move both alike."""
    covariance = (own.calibration_effects * control.calibration_effects).sum(axis=1)
    return np.sqrt(np.maximum(own.stderr**2 + control.stderr**2 - 2 * covariance, 0.0))


def _is_shown(gain: np.ndarray, stderr: np.ndarray, tried: int) -> np.ndarray:
    """Whether each gain stands out from its error, allowing for picking the best (Bonferroni)."""
    sigmas = -NormalDist().inv_cdf(FALSE_CLAIM_CHANCE / max(tried, 1))
    return gain > np.maximum(sigmas * stderr, _NO_GAIN)


def _shots_needed(
    own: Figures, control: Figures, gain: np.ndarray, is_shown: np.ndarray
) -> list[int | None]:
    shots = _SIGMAS**2 * (own.shot_variance + control.shot_variance) / gain.clip(_NO_GAIN) ** 2
    return [
        max(1, math.ceil(count)) if shown else None
        for count, shown in zip(shots.tolist(), is_shown, strict=True)
    ]


def _budget_at(budget: Mapping[str, Figures], point: int) -> tuple[BudgetEntry, ...]:
    return tuple(
        BudgetEntry(
            source=source,
            noisy=float(alone.noisy[point] - alone.ideal[point]),
            mitigated=float(alone.mitigated[point] - alone.ideal[point]),
            tvd=float(alone.tvd[point]),
            noisy_stderr=_if_sampled(alone.noisy_stderr[point]),
            stderr=_if_sampled(alone.stderr[point]),
        )
        for source, alone in budget.items()
    )


def _if_sampled(error: float) -> float | None:
    return float(error) if error > 0 else None
