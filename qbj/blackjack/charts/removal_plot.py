"""Effects of removal as bars."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qbj.reports.figures import AxesLike, panels


def removal_figure(
    cards: Sequence[str],
    effects: Mapping[str, Sequence[float | None]],
    title: str,
    ax: AxesLike = None,
) -> Figure:
    """Draws a group of bars for each card. An effect of None has no bar."""
    figure, (axes,) = panels(ax, title)
    places, width = np.arange(len(cards)), 0.8 / len(effects)
    for index, (name, values) in enumerate(effects.items()):
        offset = (index + 0.5) * width - 0.4
        axes.bar(places + offset, np.array(values, dtype=float), width, label=name)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(places, cards)
    axes.set(xlabel="card removed", ylabel="change in the player's expectation")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    return figure
