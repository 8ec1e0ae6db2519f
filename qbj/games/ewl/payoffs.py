"""What each equilibrium of an EWL game pays on a device."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbj.games.ewl.play import EwlPlay
from qbj.pipeline.analysis import CaseFigures
from qbj.pipeline.pipeline import Pipeline
from qbj.support.progress import announce_long_work
from qbj.theory.nash import Equilibria

# Roughly, for six players; it is used only to announce a long run.
_SECONDS_PER_POINT = 0.008


class NoisyPayoffs(NamedTuple):
    """Each has the shape (equilibria, players). An error is NaN if the shots are too few."""

    values: np.ndarray
    errors: np.ndarray


def by_player(case: CaseFigures) -> dict[str, np.ndarray]:
    return {"noisy": case.noisy, "stderr": case.mitigated.stderr}


def noisy_payoffs(
    pipeline: Pipeline, game: EwlPlay, gammas: np.ndarray, equilibria: Sequence[Equilibria]
) -> list[NoisyPayoffs]:
    """Runs each profile that the equilibria play, and mixes the results as the players would."""
    points = game.points(gammas, equilibria)
    if not len(points):
        return [NoisyPayoffs(*np.zeros((2, 0, game.rules.players)))] * len(gammas)
    announce_long_work(
        f"Playing {len(points):,} choices of moves",
        len(points) * _SECONDS_PER_POINT,
        "Fewer --moves, or one --gamma, are quicker.",
    )
    measured = pipeline.run(pipeline.plan(game, points), by_player).cases
    profiles, results = game.profiles(points), []
    for gamma, own in zip(gammas, equilibria, strict=True):
        rows = points.columns["gamma"] == gamma
        shape = (len(game.move_names),) * game.rules.players
        values, errors = np.zeros((2, *shape, game.rules.players))
        values[*profiles[:, rows]] = measured["noisy"][rows]
        errors[*profiles[:, rows]] = measured["stderr"][rows]
        # Each profile has shots of its own, so the errors are independent.
        terms = np.where(own.chances[..., None] > 0, own.terms(errors), 0.0)
        results.append(NoisyPayoffs(own.mean(values), np.linalg.norm(terms, axis=1)))
    return results
