"""The player's expectation along a parameter or a path, or as a map over two parameters."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from qbj.reports.figures import AxesLike, angle_ticks, panels, plain
from qbj.support.angles import format_angle, pi_fraction
from qbj.support.points import LETTERS

Columns: TypeAlias = Mapping[str, np.ndarray]

_MARKERS = "os^Dv"
_MOST_MARKERS = 40
_DASH = 2.5
# A reference that varies by less is drawn as one level.
_LEVEL = 1e-9
_LABELS = {"gamma": "entanglement γ", "theta": "game parameter θ"}


@dataclasses.dataclass(frozen=True, eq=False)
class Reference:
    """A line with a value at each point, and a band of one standard error if that is known."""

    name: str
    values: np.ndarray
    errors: np.ndarray | None = None
    color: str = "0.4"


def points_figure(
    params: Columns,
    series: Columns,
    title: str,
    errors: Columns | None = None,
    references: Sequence[Reference] = (),
    ax: AxesLike = None,
    shares: Columns | None = None,
    predicted: Columns | None = None,
) -> Figure:
    """Draws values at any points, in the way that suits the points.

    One varying parameter, or several that rise or fall together, give curves. Two that do not give
    a map for each series, of dots unless they fill a grid. More give curves over the points' order.

    Args:
        params: Each parameter's value at each point.
        series: Values at each point. The first is the reference.
        title: The figure's title.
        errors: Standard errors for some of the series; curves only.
        references: Lines to judge the series by; curves only.
        ax: Where to draw. Maps take one Axes for each series, or one for the last series alone.
        shares: Figures from 0 to 1, such as `tvd`. They get a strip of their own under curves, and
            a caption where there is no room for that.
        predicted: A model's values for some of the series, and `pull`, which gets a strip too;
            curves only.
    """
    varying = [name for name, values in params.items() if np.ptp(values)]
    is_path = _is_path([params[name] for name in varying])
    if len(varying) == 2 and not is_path:
        return _maps({name: params[name] for name in varying}, series, title, ax, shares or {})

    height = 4.6 + 1.4 * bool(shares) + 1.4 * bool(predicted)
    figure, (axes,) = panels(ax, title, size=(7.0, height))
    if is_path:
        along = varying[0] if varying else next(iter(params))
        places = params[along]
        axes.set_xlabel(_path_label(params, along))
        _parameter_ticks(axes.xaxis, along, places)
        if not varying:  # In the middle, a lone point would lie under the legend.
            axes.set_xlim(places[0] - 0.1, places[0] + 0.4)
    else:
        places = np.arange(len(params[varying[0]]))
        axes.set_xlabel("point, in the order of the sweep")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _draw_curves(axes, places, series, errors or {}, references, predicted or {})
    if ax is not None:
        if ranges := {**(shares or {}), **({"pull": predicted["pull"]} if predicted else {})}:
            _caption(axes, ranges)
        return figure
    if predicted:
        _draw_pulls(_new_strip(axes), places, predicted["pull"])
    if shares:
        _draw_shares(_new_strip(axes), places, shares)
    return figure


def _new_strip(axes: Axes) -> Axes:
    """Adds a strip under the curves, as an inset, so that the figure's one Axes is still theirs."""
    corner = ScaledTranslation(0, 0, axes.transAxes)  # type: ignore[arg-type]
    place = blended_transform_factory(axes.transAxes, axes.figure.dpi_scale_trans + corner)
    above: list[Any] = [axes, *axes.child_axes]  # type: ignore[attr-defined]
    strip = axes.inset_axes((0, -1.05 * len(above), 1, 0.9), transform=place, sharex=axes)
    strip.set_xlabel(axes.get_xlabel())
    above[-1].xaxis.label.set_visible(False)
    above[-1].tick_params(labelbottom=False)
    return strip


def _draw_pulls(strip: Axes, places: np.ndarray, pulls: np.ndarray) -> None:
    strip.axhspan(-2, 2, color="0.9", label="± 2 standard errors")
    strip.axhline(0, color="0.6", linewidth=0.8)
    strip.plot(places, pulls, "s", color="C0", markersize=4)
    reach = max(4.5, 1.5 * np.nan_to_num(abs(pulls)).max())
    strip.set(ylabel="pull of noisy", ylim=(-reach, reach))
    strip.legend(fontsize="x-small", borderpad=0.2, frameon=False)


def _draw_shares(strip: Axes, places: np.ndarray, shares: Columns) -> None:
    order = np.argsort(places, kind="stable")
    marker = "." * (len(places) <= _MOST_MARKERS)
    for (name, values), style in zip(shares.items(), ("-C0", "--C1"), strict=False):
        strip.plot(places[order], values[order], marker + style, label=name, linewidth=1.2)
    highest = max(values.max() for values in shares.values())
    strip.set_ylim(0, max(1.15 * highest, 1e-3))
    strip.legend(fontsize="small", ncols=2)


def _caption(axes: Axes, shares: Columns) -> None:
    ranges = (
        f"{name} " + " to ".join(dict.fromkeys(f"{end:.3f}" for end in (each.min(), each.max())))
        for name, each in shares.items()
    )
    place: dict[str, Any] = {"xycoords": axes.xaxis.label, "textcoords": "offset points"}
    axes.annotate(
        "; ".join(ranges), (0.5, 0), (0, -4), **place, ha="center", va="top", size="small"
    )


def _is_path(columns: Sequence[np.ndarray]) -> bool:
    """Whether the first parameter fixes the others, and each only rises or only falls with it."""
    if len(columns) < 2:
        return True
    if len(columns[0]) < 3:  # Any two points lie on a line.
        return False
    first, *others = np.diff(np.unique(np.transpose(columns), axis=0), axis=0).T
    return first.all() and all((steps >= 0).all() or (steps <= 0).all() for steps in others)


def _path_label(params: Columns, along: str) -> str:
    """Names the axis, and says what the other parameters do along it."""
    parts = [_LABELS.get(along, along)]
    order = np.argsort(params[along], kind="stable")
    for name, values in params.items():
        if name == along:
            continue
        symbol = LETTERS.get(name, name)
        start, end = (format_angle(value) for value in values[order[[0, -1]]])
        if not np.ptp(values):
            parts.append(f"at {symbol} = {start}")
        elif np.allclose(values, params[along]):
            parts.append(f"with {symbol} = {LETTERS.get(along, along)}")
        else:
            parts.append(f"with {symbol} from {start} to {end}")
    return plain(", ".join(parts))


def _parameter_ticks(axis: Axis, name: str, values: np.ndarray) -> None:
    """A move's symbol may be an exponent; it counts as an angle if an end is a multiple of π."""
    if name in LETTERS or pi_fraction(values.min()) or pi_fraction(values.max()):
        angle_ticks(axis, values)


def _draw_curves(
    axes: Axes,
    places: np.ndarray,
    series: Columns,
    errors: Columns,
    references: Sequence[Reference],
    predicted: Columns,
) -> None:
    order = np.argsort(places, kind="stable")
    axes.axhline(0, color="0.8", linewidth=0.8)
    bars = "bars: ± 1 standard error"
    if any(np.isnan(each).any() for each in errors.values()):
        bars += ", where the shots are enough for one"
    errors = {name: each for name, each in errors.items() if np.nansum(each)}
    for index, (name, values) in enumerate(series.items()):
        axes.errorbar(
            places[order],
            values[order],
            yerr=errors[name][order] if name in errors else None,
            label=plain(name),
            color=f"C{index - 1}" if index else "black",
            marker=_MARKERS[index % len(_MARKERS)] if len(places) <= _MOST_MARKERS else "",
            markersize=4,
            linewidth=1.2,
            linestyle="none" if name in predicted else "-",
            capsize=2,
        )
        if name in predicted:
            style: dict[str, Any] = {"marker": "_" * (len(places) == 1), "markersize": 30}
            style |= {"color": f"C{index - 1}", "alpha": 0.6, "label": f"{name}, predicted"}
            axes.plot(places[order], predicted[name][order], **style)
    known = [each for each in references if not np.isnan(each.values).any()]
    for index, reference in enumerate(known):
        # Each has its dashes in the others' gaps, so lines that coincide all show.
        dashes = -index * _DASH, (_DASH, max(len(known) - 1, 1) * _DASH)
        _draw_reference(axes, places, reference, dashes)
    axes.set_ylabel("player's expectation")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    handles, labels = axes.get_legend_handles_labels()
    first = np.argsort([label not in map(plain, series) for label in labels], kind="stable")
    axes.legend(
        [handles[index] for index in first],
        [labels[index] for index in first],
        title=bars if errors else None,
        handlelength=3,
        fontsize="small",
        title_fontsize="small",
    )


def _draw_reference(axes: Axes, places: np.ndarray, reference: Reference, dashes: tuple) -> None:
    order = np.argsort(places, kind="stable")
    values = reference.values[order]
    errors = 0 * values if reference.errors is None else np.nan_to_num(reference.errors[order])
    line: dict[str, Any] = {"color": reference.color, "linestyle": dashes, "linewidth": 1.4}
    band: dict[str, Any] = {"color": reference.color, "alpha": 0.15, "linewidth": 0}
    band["label"] = plain(f"{reference.name}: ± 1 standard error")
    if np.ptp(values) < _LEVEL:
        label = plain(f"{reference.name} ({values[0]:+z.2%})")
        axes.axhline(values[0], label=label, **line)
        if errors.any():
            axes.axhspan(values[0] - errors[0], values[0] + errors[0], **band)
    else:
        axes.plot(places[order], values, label=plain(reference.name), **line)
        if errors.any():
            axes.fill_between(places[order], values - errors, values + errors, **band)


def _maps(params: Columns, series: Columns, title: str, ax: AxesLike, shares: Columns) -> Figure:
    """Lays out a panel for each series, with one colour scale that is white at 0."""
    figure, given = panels(ax, title, len(series), size=(1.6 + 4.2 * len(series), 4.8))
    drawn = dict(list(series.items())[-len(given) :])
    low = min(values.min() for values in drawn.values())
    high = max(values.max() for values in drawn.values())
    norm = CenteredNorm(halfrange=max(-low, high, 1e-6))
    (across, xs), (up, ys) = params.items()
    for axes, (name, values) in zip(given, drawn.items(), strict=True):
        colours = _draw_map(axes, xs, ys, values, norm)
        heading = f"{title}\n{name}" if len(given) == 1 else name
        axes.set_title(plain(heading), wrap=True)
        axes.set_xlabel(plain(_LABELS.get(across, across)))
        _parameter_ticks(axes.xaxis, across, xs)
        _parameter_ticks(axes.yaxis, up, ys)
    given[0].set_ylabel(plain(_LABELS.get(up, up)))
    if shares:
        _caption(given[len(given) // 2], shares)
    bar = given[0].figure.colorbar(colours, ax=given, label="player's expectation")
    bar.ax.set_ylim(min(low, 0) - 1e-9, max(high, 0) + 1e-9)
    bar.ax.yaxis.set_major_formatter(PercentFormatter(1.0))
    return figure


def _draw_map(
    axes: Axes, xs: np.ndarray, ys: np.ndarray, values: np.ndarray, norm: Normalize
) -> ScalarMappable:
    across, column = np.unique(xs, return_inverse=True)
    up, row = np.unique(ys, return_inverse=True)
    if len(np.unique(row * len(across) + column)) < len(across) * len(up):
        return axes.scatter(xs, ys, c=values, cmap="RdBu", norm=norm, edgecolors="0.3")
    heights = np.empty((len(up), len(across)))
    heights[row, column] = values
    surface = across, up, heights
    mesh = axes.pcolormesh(*surface, cmap="RdBu", norm=norm, shading="gouraud", rasterized=True)
    if values.min() < 0 < values.max():
        axes.contour(*surface, levels=[0], colors="black")
        axes.legend([Line2D([], [], color="black")], ["break-even"], loc="lower left")
    return mesh
