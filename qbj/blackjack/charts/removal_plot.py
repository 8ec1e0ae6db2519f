"""Effects of removal as bars."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qbj.blackjack.exact.card_names import card_name
from qbj.blackjack.exact.removal import RemovalEffect
from qbj.reports.figures import AxesLike, panels


def removal_figure(
    effects: Sequence[RemovalEffect], angles: str, title: str, ax: AxesLike = None
) -> Figure:
    """Draws two bars for each card. An effect of None has no bar."""
    figure, (axes,) = panels(ax, title)
    places = np.arange(len(effects))
    classical, quantum = np.array([(e.classical, e.quantum) for e in effects], dtype=float).T
    axes.bar(places - 0.2, classical, 0.4, label="classical")
    axes.bar(places + 0.2, quantum, 0.4, label=f"quantum, {angles}")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(places, [card_name(effect.card) for effect in effects])
    axes.set(xlabel="card removed", ylabel="change in the player's expectation")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    return figure
