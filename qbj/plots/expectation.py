"""The player's expectation along one angle, or as a map over both."""

import functools
from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from qbj.plots.figures import angle_ticks, new_figure, plain
from qbj.support.angles import Grid, format_angle

_MARKERS = "os^Dv"


def expectation_figure(
    grid: Grid,
    series: Mapping[str, np.ndarray],
    title: str,
    errors: Mapping[str, np.ndarray] | None = None,
    levels: Mapping[str, float] | None = None,
) -> Figure:
    """Draws each series: as curves if one angle is fixed, and otherwise as maps.

    Args:
        grid: The points.
        series: Values in the order of the grid's points. The first is the reference.
        title: The figure's title.
        errors: Standard errors for some of the series; curves only.
        levels: Constants to draw as horizontal lines; curves only.
    """
    if min(len(grid.gammas), len(grid.thetas)) == 1:
        figure = new_figure()
        _draw_curves(figure.add_subplot(), grid, series, errors or {}, levels or {})
    else:
        figure = _maps(grid.gammas, grid.thetas, series, functools.partial(_draw_map, grid))
    figure.suptitle(plain(title), wrap=True)
    return figure


def scattered_figure(
    gammas: np.ndarray, thetas: np.ndarray, series: Mapping[str, np.ndarray], title: str
) -> Figure:
    """Draws each series as coloured dots, for points that do not fill a grid."""

    def dots(axes: Axes, values: np.ndarray, norm: Normalize) -> ScalarMappable:
        return axes.scatter(gammas, thetas, c=values, cmap="RdBu", norm=norm, edgecolors="0.3")

    figure = _maps(gammas, thetas, series, dots)
    figure.suptitle(plain(title), wrap=True)
    return figure


def _draw_curves(
    axes: Axes,
    grid: Grid,
    series: Mapping[str, np.ndarray],
    errors: Mapping[str, np.ndarray],
    levels: Mapping[str, float],
) -> None:
    if len(grid.thetas) == 1:
        angles, label = grid.gammas, f"entanglement γ, at θ = {format_angle(grid.thetas[0])}"
    else:
        angles, label = grid.thetas, f"game parameter θ, at γ = {format_angle(grid.gammas[0])}"
    axes.axhline(0, color="0.8", linewidth=0.8)
    for index, (name, values) in enumerate(series.items()):
        error = errors.get(name)
        axes.errorbar(
            angles,
            values,
            yerr=error if error is not None and error.any() else None,
            label=plain(name),
            color=f"C{index - 1}" if index else "black",
            marker=_MARKERS[index % len(_MARKERS)] if len(angles) <= 40 else "",
            markersize=4,
            linewidth=1.2,
            capsize=2,
        )
    for (name, level), style in zip(levels.items(), ("--", ":"), strict=False):
        axes.axhline(level, color="0.4", linestyle=style, linewidth=1, label=plain(name))
    axes.set(xlabel=label, ylabel="player's expectation")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    angle_ticks(axes.xaxis, angles)
    axes.legend()


def _maps(
    gammas: np.ndarray,
    thetas: np.ndarray,
    series: Mapping[str, np.ndarray],
    draw: Callable[[Axes, np.ndarray, Normalize], ScalarMappable],
) -> Figure:
    """Lays out a panel over (γ, θ) for each series, with one colour scale that is white at 0."""
    figure = new_figure(1.6 + 4.2 * len(series), 4.8)
    panels = figure.subplots(1, len(series), sharey=True, squeeze=False)[0]
    low = min(values.min() for values in series.values())
    high = max(values.max() for values in series.values())
    norm = CenteredNorm(halfrange=max(-low, high, 1e-6))
    for axes, (name, values) in zip(panels, series.items(), strict=True):
        colours = draw(axes, values, norm)
        axes.set(title=plain(name), xlabel="entanglement γ")
        angle_ticks(axes.xaxis, gammas)
        angle_ticks(axes.yaxis, thetas)
    panels[0].set_ylabel("game parameter θ")
    bar = figure.colorbar(colours, ax=panels, label="player's expectation")
    bar.ax.set_ylim(min(low, 0) - 1e-9, max(high, 0) + 1e-9)
    bar.ax.yaxis.set_major_formatter(PercentFormatter(1.0))
    return figure


def _draw_map(grid: Grid, axes: Axes, values: np.ndarray, norm: Normalize) -> ScalarMappable:
    surface = grid.gammas, grid.thetas, values.reshape(len(grid.gammas), len(grid.thetas)).T
    mesh = axes.pcolormesh(*surface, cmap="RdBu", norm=norm, shading="gouraud", rasterized=True)
    if values.min() < 0 < values.max():
        axes.contour(*surface, levels=[0], colors="black")
        axes.legend([Line2D([], [], color="black")], ["break-even"], loc="lower left")
    return mesh
