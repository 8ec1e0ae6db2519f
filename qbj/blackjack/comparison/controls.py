"""The points that a comparison runs: those asked for, their controls and their witnesses."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from qbj.blackjack.comparison.strategies import ADAPTED, BEST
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
    def of(cls, asked: Points, control_label: str, witness: bool = False) -> "ComparedPoints":
        parts = [
            asked,
            controls_of(asked, control_label),
            *(witnesses_of(asked) if witness else ()),
        ]
        points, places = Points.joined(parts).distinct()
        own, controls, *witnesses = places.reshape(len(parts), -1)
        return cls(asked, points, own, controls, np.reshape(witnesses, (-1, len(asked))))


def control_label(strategy: str, dealer_moves: bool) -> str:
    """Returns "" if the game itself is the best classical play at γ = 0, and else `CONTROL`."""
    return "" if strategy in (BEST, ANY_MOVE, ADAPTED) and not dealer_moves else CONTROL


def control_label_of(summary: Mapping[str, Any]) -> str:
    return control_label(summary["strategy"], "dealer_move" in summary)


def controls_of(points: Points, label: str) -> Points:
    """Returns each point's classical control: γ = 0 at the same θ, which noise can still feel."""
    return _keeping(points, ["theta"], label)


def witnesses_of(points: Points) -> list[Points]:
    return [_keeping(points, ["gamma", "theta"], label) for label in WITNESS]


def _keeping(points: Points, names: list[str], label: str) -> Points:
    """Sets every other symbol to 0, so that points which differ only in those become one."""
    columns = points.columns
    return Points.of(
        {n: columns[n] if n in names else np.zeros(len(points)) for n in columns}, label
    )
