"""The player's expectation as the noise grows."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qbj.reports.figures import AxesLike, panels


def decoherence_figure(
    strengths: np.ndarray | None,
    adapted: np.ndarray,
    unadapted: np.ndarray,
    classical: float,
    title: str,
    ax: AxesLike = None,
) -> Figure:
    """Draws both players. `strengths` is None for a single channel with no parameter."""
    figure, (axes,) = panels(ax, title)
    axes.set_ylabel("player's expectation")
    places = np.zeros(1) if strengths is None else strengths
    size = 4 if len(places) <= 40 else 0
    axes.axhline(0, color="0.8", linewidth=0.8)
    axes.plot(places, adapted, "o-", markersize=size, label="adapts to the noise")
    axes.plot(places, unadapted, "s--", markersize=size, label="does not adapt")
    label = f"classical, no noise ({classical:+.2%})"
    axes.axhline(classical, color="0.4", linestyle=":", linewidth=1, label=label)
    if strengths is None:
        axes.set_xticks([])
    else:
        axes.set_xlabel("strength p")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    return figure
