"""The one way from a game to its figures.

game → compiler → transformers → tasks → runner → store → mitigation → figures
"""

import contextlib
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qbj.compilers.transforming import Transformer, transformer_name
from qbj.devices.processors import Processor
from qbj.games.base import Playable
from qbj.mitigation.base import Mitigation
from qbj.mitigation.methods import variants_of
from qbj.runs.analysis import analyse
from qbj.runs.collector import collect, missing_tasks
from qbj.runs.plan import Plan
from qbj.runs.runners import Runner
from qbj.runs.setups import build_setups
from qbj.runs.store import Store
from qbj.runs.totals import Figures, weigh
from qbj.support.points import Points
from qbj.support.progress import progress_bar

# The variants that a run's `extrapolated` stands for, if it lists none.
TRIPLED = ["fold 3"]


@dataclasses.dataclass(eq=False)
class Pipeline:
    """Where and how games are run.

    Attributes:
        shots: The shots for each task, or None for exact probabilities.
        computed: How many tasks it has run so far.
    """

    processor: Processor
    runner: Runner
    store: Store
    shots: int | None = None
    mitigation: Sequence[Mitigation] = ()
    transformer: Transformer | None = None
    computed: int = 0

    def plan(
        self, game: Playable, points: Points, asked: np.ndarray | None = None, **notes: Any
    ) -> Plan:
        """Compiles a game for some distinct points.

        Args:
            game: The game.
            points: The points.
            asked: Which of them are wanted for their own sake; by default, all.
            **notes: More JSON fields for the run's summary.
        """
        variants = variants_of(self.mitigation)
        setups = build_setups(game, self.processor, self.runner.name, self.transformer, variants)
        setups = self.store.recognised(setups)
        summary = game.summary([setup.two_qubit_gates for setup in setups]) | notes
        summary |= {
            "device": self.processor.name,
            "noise": self.processor.noise_name,
            "sampler": self.runner.name,
            "extrapolated": any(name.startswith("fold ") for name in variants),
        }
        # A run's id is a hash of its summary, so a field is there only if it has something to say.
        if list(variants) not in ([], TRIPLED):
            summary["variants"] = list(variants)
        if self.transformer is not None:
            summary["transformer"] = transformer_name(self.transformer)
        asked = np.ones(len(points), dtype=bool) if asked is None else asked
        return Plan(game, setups, summary, points, asked, self.shots)

    def run(self, plan: Plan) -> Figures:
        """Collects what the store lacks, and returns the figures at each of the plan's points."""
        parts = []
        with contextlib.closing(self.store), contextlib.ExitStack() as stack:
            self.store.begin_run(plan)
            advance = None
            for sheet in plan.sheets(self.sheet_size(plan)):
                self.store.begin_sheet(sheet)
                missing = missing_tasks(sheet, self.store)
                self.runner.prepare(missing)
                # Preparing has a bar of its own, and a bar inside another would be hidden.
                advance = advance or stack.enter_context(progress_bar("Playing", len(plan.points)))
                size = len(sheet.points)
                collect(missing, self.store, self.runner, _scaled(advance, size))
                advance(0 if missing else size)
                self.computed += sum(map(len, missing))
                parts.append(weigh(analyse(sheet, self.store, self.mitigation), size))
        return Figures.joined(parts)

    def sheet_size(self, plan: Plan) -> int:
        size = self.runner.points_at_once or self.store.points_at_once
        # Cases that share shots keep each shot's effect on their sum, for a point at a time.
        return 1 if plan.game.shares_shots else size


def _scaled(advance: Callable[[float], None], scale: float) -> Callable[[float], None]:
    return lambda share: advance(share * scale)
