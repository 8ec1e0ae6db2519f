"""The player's expectation as the noise grows."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qbj.blackjack.questions.decoherence import DecoherencePoint
from qbj.reports.figures import AxesLike, panels
from qbj.reports.grids import column


def decoherence_figure(
    points: Sequence[DecoherencePoint], classical: float, title: str, ax: AxesLike = None
) -> Figure:
    """Draws both players. A channel with no parameter has a single point."""
    figure, (axes,) = panels(ax, title)
    axes.set_ylabel("player's expectation")
    places = [point.p or 0.0 for point in points]
    adapted, unadapted = column(points, "adapted"), column(points, "unadapted")
    size = 4 if len(places) <= 40 else 0
    axes.axhline(0, color="0.8", linewidth=0.8)
    axes.plot(places, adapted, "o-", markersize=size, label="adapts to the noise")
    axes.plot(places, unadapted, "s--", markersize=size, label="does not adapt")
    label = f"classical, no noise ({classical:+.2%})"
    axes.axhline(classical, color="0.4", linestyle=":", linewidth=1, label=label)
    if points[0].p is None:
        axes.set_xticks([])
    else:
        axes.set_xlabel("strength p")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    return figure
