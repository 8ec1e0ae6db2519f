"""Plans blackjack on a device, with whatever further points and runs its questions need."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.comparison.controls import ComparedPoints
from qbj.blackjack.comparison.game import Blackjack
from qbj.blackjack.comparison.strategies import ADAPTED
from qbj.blackjack.gates.entangler import PAPER
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.setups import PLAIN, Setup
from qbj.support.errors import InputError
from qbj.support.points import Parameters, Points

MAX_DEAL_ROWS = 1_000_000
"""The most deals times points whose figures are kept one by one."""


@dataclasses.dataclass(frozen=True, eq=False)
class ComparisonRequest:
    """What is asked of a device.

    Attributes:
        asked: The points.
        by_deal: Whether to list each point's deals.
        budget: Whether to run each source of error alone as well.
        witness: Whether to play I, X, Y and Z at each point as well.
    """

    game: Blackjack
    asked: Points
    by_deal: bool = False
    budget: bool = False
    witness: bool = False

    def plan(self, pipeline: Pipeline) -> PlannedRun:
        """Compiles the game, once sure that the pipeline can answer what is asked."""
        if self.witness and self.game.entangler is not PAPER:
            raise InputError(
                "The witness is made for the paper's J. Leave out witness or entangler."
            )
        points = ComparedPoints.of(self.asked, self.game.controls, self.witness).points
        rows = len(points) * len(self.game.deals)
        if (self.by_deal or self.witness) and rows > MAX_DEAL_ROWS:
            raise InputError(
                f"by_deal and witness keep each deal at each point: {rows:,} rows, and at most "
                f"{MAX_DEAL_ROWS:,} are accepted. Use fewer points."
            )
        sources = pipeline.noise_sources() if self.budget else {}
        run = pipeline.plan(self.game, self.asked, points)
        is_adapted = self.game.strategy.name == ADAPTED
        inexact = [program.model for program in run.programs if not program.model.is_exact]
        # A dynamic circuit's trajectories are quick enough to be run again for each source.
        if any(is_adapted or (self.budget and not model.is_twirled) for model in inexact):
            raise InputError(
                "A budget and the strategy adapted need exact noise, and these circuits are too "
                "large for that. Use a smaller deck, or another encoding."
            )
        if is_adapted:
            judge = functools.partial(_noisy_values, run.setups)
            run.game = dataclasses.replace(self.game, judge=judge)
        run.add_budget(sources)
        return run


def _noisy_values(setups: Sequence[Setup], parameters: Parameters) -> np.ndarray:
    """Returns each deal's raw value on the model. No shot is drawn, so none can bias the choice."""
    exact = functools.lru_cache(1)(lambda model: model.observe(parameters, None, []))
    return np.array([s.readout._tally_(exact(s.programs[PLAIN].model)).payoff for s in setups])
