"""Where results wait between being collected and being analysed."""

import abc
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from qbj.pipeline.origins import Origins
from qbj.pipeline.setups import Setup
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.tasks import Batch, Program, Tasks, stream
from qbj.simulators.distributions import Distribution, Histogram, pooled

if TYPE_CHECKING:
    from qbj.pipeline.pipeline import PlannedRun


class Store(abc.ABC):
    """The results of tasks. A run goes through it one sheet at a time.

    Attributes:
        points_at_once: The most points for one sheet.
        origins: Those of the records that it has read.
    """

    points_at_once: int

    def __init__(self) -> None:
        self.origins = Origins()

    def recognised(self, setups: Sequence[Setup]) -> Sequence[Setup]:
        """Returns the setups under the ids that their stored results have."""
        return setups

    def begin_run(self, run: "PlannedRun") -> None:  # noqa: B027
        """Gets ready for a run's sheets."""

    @abc.abstractmethod
    def begin_sheet(self, sheet: Sheet) -> None:
        """Gets ready for a sheet's results. Those of earlier sheets are not asked for again."""

    @abc.abstractmethod
    def held(self, tasks: Tasks) -> np.ndarray:
        """Returns each task's number of shots so far; for exact probabilities, 1 or 0."""

    @abc.abstractmethod
    def fresh_seeds(self, tasks: Tasks, seed: int) -> list[int]:
        """Returns a seed for each task that none of its stored batches has used."""

    @abc.abstractmethod
    def add(self, batch: Batch) -> None:
        """Keeps some results."""

    @abc.abstractmethod
    def distribution(self, tasks: Tasks) -> Distribution:
        """Returns all that is stored for some tasks, with a row for each."""

    def close(self) -> None:  # noqa: B027
        """Ends a run."""


class MemoryStore(Store):
    """Holds one sheet's results as arrays. Exact ones are never hashed, so large grids are fast."""

    # A sheet of 16 cases then takes about 15 MB.
    points_at_once = 256

    def __init__(self) -> None:
        super().__init__()
        self._batches: dict[Program, list[Batch]] = defaultdict(list)

    def begin_sheet(self, sheet: Sheet) -> None:
        self._batches.clear()

    def held(self, tasks: Tasks) -> np.ndarray:
        return np.zeros(len(tasks), dtype=int)

    def fresh_seeds(self, tasks: Tasks, seed: int) -> list[int]:
        return [stream(seed, task, tasks.shots) for task in tasks.ids]

    def add(self, batch: Batch) -> None:
        self._batches[batch.tasks.program].append(batch)

    def distribution(self, tasks: Tasks) -> Distribution:
        batches = self._batches[tasks.program]
        return batches[0].distribution if len(batches) == 1 else _merged(tasks, batches)


def _merged(tasks: Tasks, batches: Sequence[Batch]) -> Histogram:
    """Puts together the shots of tasks that were run in several jobs."""
    counts = defaultdict(list)
    for batch in batches:
        assert isinstance(batch.distribution, Histogram)
        for task, weights in zip(batch.tasks.ids, batch.distribution.weights(), strict=True):
            counts[task].append(weights)
    return Histogram.from_weights([pooled(counts[task]) for task in tasks.ids])
