"""The two-player games, ranked by what entanglement adds."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qbj.reports.figures import AxesLike, panels


def ranking_figure(
    advantages: np.ndarray, has_ace: np.ndarray, title: str, ax: AxesLike = None
) -> Figure:
    """Draws falling advantages against their rank, with shoes that hold an ace marked apart."""
    figure, (axes,) = panels(ax, title)
    axes.set(xlabel="rank", ylabel="hyperbit − classical, of the bet")
    ranks = np.arange(1, len(advantages) + 1)
    for label, chosen, marker in (("with an ace", has_ace, "o"), ("with no ace", ~has_ace, "x")):
        name = f"shoe {label} ({chosen.sum():,})"
        axes.plot(ranks[chosen], advantages[chosen], marker, markersize=4, label=name)
    axes.set(xlim=(0.8, 1.3 * max(len(ranks), 10)), xscale="log")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    return figure
