"""What a run would cost, without running it."""

import dataclasses
from collections.abc import Iterable

from qbj.pipeline.tasks import Tasks


@dataclasses.dataclass(frozen=True)
class RunCost:
    """What a run still lacks.

    Attributes:
        tasks: The unfinished tasks; a task is one circuit at one point.
        circuits: The symbolic circuits that they are points of.
        total_shots: The shots to take over all of them; 0 for exact probabilities.
    """

    tasks: int
    circuits: int
    total_shots: int

    def to_dict(self) -> dict[str, int]:
        """Returns the document that `qbj compare --dry-run --json` prints."""
        return dataclasses.asdict(self)


def cost_of(missing: Iterable[Tasks]) -> RunCost:
    count, shots, programs = 0, 0, set()
    for tasks in missing:
        count += len(tasks)
        shots += len(tasks) * (tasks.shots or 0)
        programs.add(tasks.program)
    return RunCost(tasks=count, circuits=len(programs), total_shots=shots)
