"""What each equilibrium of an EWL game pays on a device."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbj.pipeline.analysis import CaseFigures
from qbj.pipeline.totals import Figures, Prediction, whole_shots
from qbj.theory.nash import Equilibria


class NoisyPayoffs(NamedTuple):
    """Arrays of shape (equilibria, players). An error is NaN if the shots are too few."""

    values: np.ndarray
    errors: np.ndarray
    shots: int | None
    predicted: Sequence[Prediction] = ()


def by_player(case: CaseFigures) -> dict[str, np.ndarray]:
    return {"noisy": case.noisy.value, "stderr": case.noisy.stderr}


def predicted_payoffs(
    figures: Figures, profiles: np.ndarray, equilibria: Equilibria
) -> list[Prediction]:
    """Mixes a model's figures, which are the players' mean, as `noisy_payoffs` does a device's."""
    _, players, moves = equilibria.mixes.shape
    names = [field.name for field in dataclasses.fields(Prediction)]
    values = np.zeros((*(moves,) * players, len(names)))
    values[*profiles] = np.transpose([getattr(figures, name) for name in names])
    return [Prediction(*row) for row in equilibria.mean(values).tolist()]


def noisy_payoffs(figures: Figures, profiles: np.ndarray, equilibria: Equilibria) -> NoisyPayoffs:
    """Mixes the results of the profiles as the players would.

    Args:
        figures: Each profile's, with the detail `by_player`.
        profiles: Each player's move in each, shape (players, profiles).
        equilibria: Equilibria that play no other profile.
    """
    _, players, moves = equilibria.mixes.shape
    values, errors = np.zeros((2, *(moves,) * players, players))
    values[*profiles], errors[*profiles] = figures.cases["noisy"], figures.cases["stderr"]
    # Each profile has shots of its own, so the errors are independent.
    terms = np.where(equilibria.chances[..., None] > 0, equilibria.terms(errors), 0.0)
    shots = whole_shots(figures.shots.min(initial=np.inf))
    return NoisyPayoffs(equilibria.mean(values), np.linalg.norm(terms, axis=1), shots)
