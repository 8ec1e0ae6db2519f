"""A nonlocal game's score, judged against its classical bound. Nothing is corrected."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from qbj.games.nonlocal_games.significance import p_value, sampled_p_value
from qbj.mitigation.uncertainty import MIN_SHOTS, least_error
from qbj.pipeline.analysis import CaseFigures
from qbj.pipeline.totals import Figures


def scores(case: CaseFigures) -> dict[str, np.ndarray]:
    """What `judge` needs to be kept of each case."""
    values = {"noisy": case.noisy.value, "mitigated": case.mitigated.value}
    return {"weight": case.term.weight, "shots": case.shots, **values}


def judge(summary: Mapping[str, Any], figures: Figures) -> tuple[float | None, float | None]:
    """Returns the standard error of the winning chance, if it can be told, and the p-value.

    It takes a run's summary, and its figures with the detail `scores`.
    """
    weights, won, shots = (figures.cases[name][0] for name in ("weight", "noisy", "shots"))
    if not np.isfinite(shots).all():
        chance = None
    elif summary["sampled"]:
        chance = sampled_p_value(shots, won, summary["classical"])
    else:
        chance = p_value(weights, shots, won, summary["classical"])
    stderr = (
        sampled_error(figures, "noisy") if summary["sampled"] else float(figures.noisy_stderr[0])
    )
    return None if math.isnan(stderr) else stderr, chance


def sampled_error(figures: Figures, name: str) -> float:
    """Returns the standard error of a mean over questions that were drawn at random, or NaN."""
    values, shots = figures.cases[name][0], figures.cases["shots"][0]
    if len(values) < MIN_SHOTS:
        return math.nan
    own = figures.noisy_stderr if name == "noisy" else figures.stderr
    # The spread between the questions includes that of their shots, but may be low by chance.
    spread = values.std(ddof=1) / math.sqrt(len(values))
    return float(np.nanmax([spread, own[0], least_error(1.0, shots.sum())]))
