"""The points that a comparison runs: those asked for, their controls and their witnesses."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qbj.blackjack.comparison.strategies import ADAPTED, BEST
from qbj.pipeline.run import Run
from qbj.support.points import Points
from qbj.theory.moves import ANY_MOVE, MOVE_SETS

CONTROL = "control"
"""The label of a point at which the best classical play is made, and the dealer keeps still."""

WITNESS = {f"witness {name}": name for name in MOVE_SETS["pauli"]}
"""The labels of points at which every deal plays one move, and the dealer keeps still."""


@dataclasses.dataclass(frozen=True, eq=False)
class ComparedPoints:
    """The points of one comparison.

    Attributes:
        asked: The points that were asked for, in order.
        points: Those and all that they need, each once.
        own: Where each point that was asked for is in `points`.
        controls: Where its control is.
        witnesses: Where it is played with I, X, Y and Z: shape (4, asked), or (0, asked).
    """

    asked: Points
    points: Points
    own: np.ndarray
    controls: np.ndarray
    witnesses: np.ndarray

    @classmethod
    def of(cls, asked: Points, controls: "Controls", witness: bool = False) -> "ComparedPoints":
        parts = [asked, controls.of(asked), *(controls.witnesses_of(asked) if witness else ())]
        points, places = Points.joined(parts).distinct()
        own, classical, *witnesses = places.reshape(len(parts), -1)
        return cls(asked, points, own, classical, np.reshape(witnesses, (-1, len(asked))))


class Controls(NamedTuple):
    """How a run finds each point's classical control.

    Attributes:
        label: "" if the game itself is the best classical play there, and else `CONTROL`.
        keeps: The symbols that keep their values, since noise can still feel them. Others are 0.
    """

    label: str
    keeps: Sequence[str] = ("theta",)

    @classmethod
    def recorded(cls, run: Run) -> "Controls":
        label = control_label(run.summary["strategy"], "dealer_move" in run.summary)
        return cls(*run.about.get("controls", [label]))

    def of(self, points: Points) -> Points:
        return _keeping(points, self.keeps, self.label)

    def witnesses_of(self, points: Points) -> list[Points]:
        return [_keeping(points, ["gamma", *self.keeps], label) for label in WITNESS]


def control_label(strategy: str, dealer_moves: bool) -> str:
    """Returns `Controls.label` for a J that is off at the control."""
    return "" if strategy in (BEST, ANY_MOVE, ADAPTED) and not dealer_moves else CONTROL


def _keeping(points: Points, names: Sequence[str], label: str) -> Points:
    """Sets every other symbol to 0, so that points which differ only in those become one."""
    columns = points.columns
    return Points.of(
        {n: columns[n] if n in names else np.zeros(len(points)) for n in columns}, label
    )
