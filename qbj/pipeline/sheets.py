"""A sheet: all that is needed to turn results into figures, for some points of a run."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from qbj.pipeline.game import Term
from qbj.readouts.scoring import ScoringReadout
from qbj.support.points import Points

PLAIN = ""
"""The name of the variant that is a case's own circuit."""


class TaskList(Protocol):
    """Distinct tasks of one program, planned or recorded."""

    def __hash__(self) -> int: ...

    @property
    def ids(self) -> Sequence[str]: ...

    @property
    def readout_errors(self) -> np.ndarray: ...

    @property
    def bit_names(self) -> Sequence[str]: ...

    @property
    def is_exact(self) -> bool: ...

    @property
    def is_shared(self) -> bool: ...


@dataclasses.dataclass(frozen=True, eq=False)
class Selection:
    """Which of some tasks a case uses at each point."""

    tasks: TaskList
    rows: np.ndarray


@dataclasses.dataclass(frozen=True, eq=False)
class Entry:
    """One case at a sheet's points.

    Attributes:
        routed: The value of its compiled circuit without noise.
        selections: The tasks of its own circuit, under `PLAIN`, and of each variant.
    """

    readout: ScoringReadout
    term: Term
    routed: np.ndarray
    selections: Mapping[str, Selection]


@dataclasses.dataclass(frozen=True, eq=False)
class Sheet:
    """Some points, and each case's entry. A long run has many sheets, so its memory stays flat."""

    points: Points
    entries: Sequence[Entry]
