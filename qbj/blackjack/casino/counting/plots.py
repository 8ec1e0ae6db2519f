"""A bet ramp: the edge and the bet against the count."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from qbj.blackjack.casino.counting.ramp import RampStep
from qbj.reports.figures import AxesLike, panels


def ramp_figure(steps: Sequence[RampStep], kind: str, title: str, ax: AxesLike = None) -> Figure:
    """Draws the edge on the left axis, and the bet as bars on the right one."""
    figure, (edges,) = panels(ax, title)
    bets = edges.twinx()
    counts = [step.true_count for step in steps]
    bars = bets.bar(counts, [step.bet for step in steps], color="C1", alpha=0.45, label="bet")
    (line,) = edges.plot(counts, [step.edge for step in steps], "o-", markersize=4, label="edge")
    if min(step.edge for step in steps) < 0:
        edges.axhline(0, color="black", linewidth=0.8)
    # The line belongs in front of the bars, whose axes were made later.
    edges.set_zorder(bets.get_zorder() + 1)
    edges.patch.set_visible(False)
    pooled = ", with the rarest pooled at each end" if any(step.tail for step in steps) else ""
    edges.set(xlabel=f"{kind} at the bet{pooled}", ylabel="player's edge")
    edges.xaxis.set_major_locator(MaxNLocator(integer=True))
    edges.yaxis.set_major_formatter(PercentFormatter(1.0))
    bets.set(ylabel="bet, in table minimums")
    rises = steps[-1].edge >= steps[0].edge
    edges.legend(handles=[line, bars], loc="upper left" if rises else "upper right")
    return figure
