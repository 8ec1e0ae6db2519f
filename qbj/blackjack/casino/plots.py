"""Bankrolls over the rounds."""

from collections.abc import Sequence

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from qbj.blackjack.casino.statistics import PlayerResult
from qbj.reports.figures import AxesLike, panels, plain

_LONGEST_LABEL = 40


def bankroll_figure(
    rounds: Sequence[int], players: Sequence[PlayerResult], title: str, ax: AxesLike = None
) -> Figure:
    """Draws each player's trace, or its median and percentile bands if it has them."""
    figure, (axes,) = panels(ax, title, size=(9.5, 5.0))
    colours = mpl.colormaps["tab10"]
    lines = []
    for number, player in enumerate(players):
        colour, bands = colours(number % colours.N), player.bands
        style = "-" if number < colours.N else "--"
        lines += axes.plot(rounds, bands.get(50, player.trace), style, color=colour, linewidth=1.2)
        for low, high in ((5, 95), (25, 75)) if bands else ():
            axes.fill_between(
                rounds, bands[low], bands[high], color=colour, alpha=0.13, linewidth=0
            )
    banded = ": median, 25–75% and 5–95%" if players[0].bands else ""
    axes.set(xlabel="Rounds dealt", ylabel=f"Bankroll{banded}")
    axes.set_xlim(0, max(rounds[-1], 1))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,.15g}"))
    axes.grid(alpha=0.3)
    labels = [_label(player) for player in players]
    if ax is None:
        figure.legend(lines, labels, loc="outside right center", frameon=False)
    else:
        axes.legend(lines, labels)
    return figure


def show_in_window(figure: Figure) -> bool:
    """Shows a figure until its window is closed. Returns False if no window can be opened."""
    from matplotlib import pyplot

    manager = pyplot.figure(FigureClass=lambda **_: figure).canvas.manager  # type: ignore[arg-type]
    has_window = figure.canvas.required_interactive_framework is not None
    if manager and has_window:
        pyplot.show()
    pyplot.close(figure)
    return has_window


def _label(player: PlayerResult) -> str:
    name = player.name
    return plain(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…")
