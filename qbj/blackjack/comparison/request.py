"""Runs blackjack on a device, with whatever further runs its questions need."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import numpy as np

from qbj.blackjack.comparison.by_deal import deal_detail
from qbj.blackjack.comparison.gains import compare_points
from qbj.blackjack.comparison.game import Blackjack
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.blackjack.comparison.schedule import Schedule, control_label
from qbj.blackjack.comparison.strategies import ADAPTED
from qbj.devices.noise_sources import with_each_source
from qbj.pipeline.cost import RunCost, cost_of
from qbj.pipeline.pipeline import Pipeline
from qbj.pipeline.plan import Plan
from qbj.pipeline.recording import run_record
from qbj.pipeline.setups import Setup
from qbj.pipeline.sheets import PLAIN
from qbj.pipeline.totals import Figures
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

    @functools.cached_property
    def schedule(self) -> Schedule:
        label = control_label(self.game.strategy.name, self.game.dealer is not None)
        return Schedule.of(self.asked, label, self.witness)

    def plan(self, pipeline: Pipeline) -> Plan:
        """Compiles the game, once sure that the pipeline can answer what is asked."""
        rows = len(self.schedule.points) * len(self.game.deals)
        if (self.by_deal or self.witness) and rows > MAX_DEAL_ROWS:
            raise InputError(
                f"by_deal and witness keep each deal at each point: {rows:,} rows, and at most "
                f"{MAX_DEAL_ROWS:,} are accepted. Use fewer points."
            )
        if self.budget:
            if pipeline.runner.name is not None:
                raise InputError(
                    "A budget takes a noise model apart, so a sampler's results have none. Run "
                    "the budget on the model, without the sampler."
                )
            with_each_source(pipeline.processor)  # Refuses a model that cannot be taken apart.
        plan = pipeline.plan(self.game, self.schedule.points, self.schedule.is_asked)
        is_adapted = self.game.strategy.name == ADAPTED
        if (is_adapted or self.budget) and not all(p.model.is_exact for p in plan.programs):
            raise InputError(
                "A budget and the strategy adapted need exact noise, and these circuits are too "
                "large for that. Use a smaller deck, or another encoding."
            )
        if not is_adapted:
            return plan
        judge = functools.partial(_noisy_values, plan.setups)
        return dataclasses.replace(plan, game=dataclasses.replace(self.game, judge=judge))

    def cost(self, pipeline: Pipeline, plan: Plan) -> RunCost:
        """Counts what `run` would have to compute."""
        runs = [(pipeline, plan), *self._budget_plans(pipeline, plan)]
        return cost_of(tasks for each, part in runs for tasks in each.missing(part, record=False))

    def _budget_plans(self, pipeline: Pipeline, plan: Plan) -> Iterator[tuple[Pipeline, Plan]]:
        """Yields a pipeline and a plan for each source of error alone. The moves stay the same."""
        if not self.budget:
            return
        points, _ = self.asked.distinct()
        for source, processor in with_each_source(pipeline.processor).items():
            alone = dataclasses.replace(
                pipeline, processor=processor, shots=None, measure_readout=False, computed=0
            )
            notes = {"budget_of": run_record(plan)["id"], "source": source}
            yield alone, alone.plan(plan.game, points, like=plan, **notes)

    def run(self, pipeline: Pipeline, plan: Plan) -> tuple[tuple[ComparePoint, ...], int | None]:
        """Returns the rows, and the fewest shots that any deal has at any of them."""
        figures = pipeline.run(plan, deal_detail if self.by_deal or self.witness else None)
        budget: dict[str, Figures] = {}
        for alone, part in self._budget_plans(pipeline, plan):
            budget[part.summary["source"]] = alone.run(part)[self.asked.distinct()[1]]
            pipeline.computed += alone.computed
        points = compare_points(
            self.game.rules, self.schedule, figures, by_deal=self.by_deal, budget=budget
        )
        return points, plan.shots and int(figures.shots[self.schedule.own].min())


def _noisy_values(setups: Sequence[Setup], parameters: Parameters) -> np.ndarray:
    """Returns each deal's raw value on the model. No shot is drawn, so none can bias the choice."""
    exact = functools.lru_cache(1)(lambda model: model.observe(parameters, None, []))
    return np.array([s.readout._tally_(exact(s.programs[PLAIN].model)).payoff for s in setups])
