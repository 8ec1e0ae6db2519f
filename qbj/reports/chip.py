"""Draws a chip: where its qubits lie, and how good they and its couplers are."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from qbj.reports.figures import AxesLike, panels

Spots: TypeAlias = dict[Any, tuple[float, float]]

# A layout by springs takes seconds at this size, and names can no longer be read.
_MOST_SPRUNG = 400
_UNKNOWN, _LEFT_OUT = "0.75", "crimson"


def chip_positions(chip: nx.Graph) -> Spots:
    """Lays out qubits, or their names, by row and column where they have those. Rows go down."""
    numbers = {qubit: [int(n) for n in re.findall(r"-?\d+", str(qubit))] for qubit in chip}
    widths = set(map(len, numbers.values()))
    if widths == {2}:
        return {qubit: (column, row) for qubit, (row, column) in numbers.items()}
    if widths == {1} and (spots := _in_rows(chip, {q: n for q, (n,) in numbers.items()})):
        return spots
    main = chip.subgraph(max(nx.connected_components(chip), key=len))
    if len(main) < len(chip):  # The other parts go in a row below.
        spots, rest = chip_positions(nx.Graph(main)), [qubit for qubit in chip if qubit not in main]
        (left, top), (right, bottom) = np.quantile(list(spots.values()), [0, 1], axis=0)
        xs, y = np.linspace(left, right, len(rest)), bottom + (right - left + bottom - top) / 15
        return spots | {qubit: (x, y) for qubit, x in zip(rest, xs.tolist(), strict=True)}
    is_dense = len(chip) > _MOST_SPRUNG or nx.density(chip) > 0.5
    layout = nx.circular_layout if is_dense else nx.kamada_kawai_layout
    return {qubit: tuple(spot) for qubit, spot in layout(chip).items()}


def _in_rows(chip: nx.Graph, numbers: Mapping[Any, int]) -> Spots | None:
    """Reads numbers as running along rows, with other couplers going down, as on heavy-hex."""

    def step(a: Hashable, b: Hashable) -> np.ndarray:
        ahead = numbers[b] - numbers[a]
        return np.array([ahead, 0] if abs(ahead) == 1 else [0, np.sign(ahead)])

    first = min(chip, key=numbers.__getitem__)
    spots = {first: np.zeros(2)}
    for a, b in nx.bfs_edges(chip, first):
        spots[b] = spots[a] + step(a, b)
    found = {qubit: (float(x), float(y)) for qubit, (x, y) in spots.items()}
    is_flat = len(set(found.values())) == len(chip) and all(
        (spots[b] - spots[a] == step(a, b)).all() for a, b in chip.edges
    )
    return found if is_flat else None


def chip_figure(
    readout: Mapping[Any, float | None],
    couplers: Mapping[tuple[Any, ...], float | None],
    left_out: Sequence[tuple[Any, ...]],
    title: str,
    ax: AxesLike = None,
) -> Figure:
    """Colours each qubit by its readout error and each coupler by its own, and marks the rest."""
    chip = nx.Graph([*couplers, *(part for part in left_out if len(part) == 2)])
    chip.add_nodes_from([*readout, *(part[0] for part in left_out if part)])
    spots = chip_positions(chip)
    width, height = np.ptp(list(spots.values()), axis=0)
    tall = float(np.clip(7.5 * height / max(width, 1e-9), 3.2, 8.0))
    figure, (axes,) = panels(ax, title, size=(10.0, tall + 0.8))
    size = float(np.clip(45_000 / len(chip), 4, 330))

    lines = LineCollection(
        [[spots[qubit] for qubit in pair] for pair in couplers],
        linewidths=np.clip(900 / len(couplers), 0.5, 5),
        zorder=1,
    )
    axes.add_collection(lines)
    xs, ys = np.transpose([spots[qubit] for qubit in readout])
    dots = axes.scatter(xs, ys, s=size, edgecolors="0.2", zorder=2)
    _colour(axes, lines, list(couplers.values()), "viridis_r", "couplers: Pauli error")
    _colour(axes, dots, list(readout.values()), "YlOrBr", "qubits: mean readout error")

    unused = [[spots[qubit] for qubit in part] for part in left_out if len(part) == 2]
    axes.add_collection(LineCollection(unused, colors=_LEFT_OUT, linestyles=":", zorder=1))
    if off := [spots[qubit] for qubit in chip if qubit not in readout]:
        xs, ys = np.transpose(off)
        axes.scatter(xs, ys, s=size, zorder=2, c="white", edgecolors=_LEFT_OUT, linestyle=":")
    if left_out:
        axes.plot([], [], ":", color=_LEFT_OUT, label="left out")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False)
    dots.update_scalarmappable()
    shades = np.broadcast_to(np.array(dots.get_facecolor())[:, :3].mean(axis=1), len(readout))
    dark = {qubit for qubit, shade in zip(readout, shades, strict=True) if shade < 0.45}
    for qubit, (x, y) in spots.items() if len(chip) <= _MOST_SPRUNG else ():
        name = re.sub(r"^q\(|\)$| ", "", str(qubit))
        colour = "white" if qubit in dark else "black"
        axes.text(x, y, name, size=6, ha="center", va="center", color=colour, parse_math=False)
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()
    axes.set_axis_off()
    return figure


def _colour(axes: Axes, marks: Any, errors: list[float | None], colours: str, name: str) -> None:
    values = np.array(errors, dtype=float)
    if not (values > 0).any():
        marks.set_facecolor(_UNKNOWN)
        marks.set_edgecolor("0.5")
        return
    low, high = values[values > 0].min(), np.nanmax(values)
    marks.set(array=np.maximum(values, low), cmap=colours, norm=LogNorm(low / 1.3, high * 1.3))
    marks.set_cmap(marks.get_cmap().with_extremes(bad=_UNKNOWN))
    bar = axes.figure.colorbar(marks, ax=axes, label=name, shrink=0.8, fraction=0.05, pad=0.02)
    bar.set_ticks(LogLocator(subs=(1, 2, 5)))
    bar.ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.3g}%"))
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
