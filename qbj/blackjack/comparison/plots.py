"""A device beside the ideal game: the expectation, and a panel for each further question."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qbj.blackjack.comparison.losses import draw_budget, draw_deals
from qbj.blackjack.comparison.rows import ComparePoint
from qbj.reports.expectation import Reference, points_figure
from qbj.reports.figures import AxesLike, plain
from qbj.reports.grids import column, damage_columns, parameter_columns, predicted_columns

_PANEL_INCHES = 6.2, 5.2


def comparison_figure(
    points: Sequence[ComparePoint], focus: ComparePoint, classical: float, title: str, ax: AxesLike
) -> Figure:
    """Draws the expectation and, in a figure of our own, the budget and the deals of `focus`."""
    extras: list[Callable[[Axes, ComparePoint], None]] = []
    extras += [draw_budget] if focus.budget else []
    extras += [draw_deals] if focus.deals else []
    if ax is not None or not extras:
        return _expectation(points, classical, title, ax)
    width, height = _PANEL_INCHES
    figure = Figure(figsize=(width * (1 + len(extras)), height), dpi=130, layout="constrained")
    first, *others = figure.subplots(1, 1 + len(extras), squeeze=False)[0]
    _expectation(points, classical, "", first)
    for draw, axes in zip(extras, others, strict=True):
        draw(axes, focus)
    figure.suptitle(plain(title), wrap=True)
    return figure


def _expectation(
    points: Sequence[ComparePoint], classical: float, title: str, ax: AxesLike
) -> Figure:
    control = column(points, "control"), column(points, "control_stderr")
    coins = column(points, "coin_cards")
    return points_figure(
        parameter_columns(points),
        {name: column(points, name) for name in ("ideal", "noisy", "mitigated")},
        title,
        errors={"noisy": column(points, "noisy_stderr"), "mitigated": column(points, "stderr")},
        references=[
            Reference("coins for cards, mitigated", coins, color="C4"),
            Reference("classical, ideal", np.full(len(points), classical), color="0.2"),
            Reference("classical, same noise, mitigated", *control, color="C2"),
            Reference("dead chip, noisy", column(points, "dead_chip"), color="C3"),
        ],
        ax=ax,
        shares=damage_columns(points),
        predicted=predicted_columns(points),
    )
