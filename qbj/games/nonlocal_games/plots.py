"""A nonlocal game against its classical bound: at one place, or all over a chip."""

from collections.abc import Sequence

import cirq
import networkx as nx
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from qbj.reports.chip import chip_positions
from qbj.reports.figures import AxesLike, panels


def score_figure(
    classical: float,
    quantum: float | None,
    noisy: float | None,
    stderr: float,
    title: str,
    ax: AxesLike = None,
    predicted: float | None = None,
) -> Figure:
    """Draws the chances of winning, with two standard errors on the device's."""
    figure, (axes,) = panels(ax, title, size=(7.0, 2.8))
    chances = {"on the device": noisy, "predicted": predicted}
    chances |= {"quantum, no noise": quantum, "classical bound": classical}
    names, values = zip(*((n, v) for n, v in chances.items() if v is not None), strict=True)
    axes.axvline(classical, color="0.4", linestyle=":", linewidth=1)
    axes.plot(values, names, "o")
    if stderr:
        axes.errorbar(values[0], names[0], xerr=2 * stderr, color="C0", label="± 2 standard errors")
        axes.legend(fontsize="small")
    for name, value in zip(names, values, strict=True):
        axes.annotate(
            f"{value:.4f}", (value, name), (0, 7), textcoords="offset points", ha="center"
        )
    axes.set_xlabel("chance of winning")
    axes.margins(0.1, 0.25)
    return figure


def map_figure(
    chip: nx.Graph,
    places: Sequence[Sequence[cirq.Qid]],
    noisy: np.ndarray,
    classical: float,
    title: str,
    ax: AxesLike = None,
) -> Figure:
    """Marks the middle of each place. Where several have one middle, the best is on top."""
    figure, (axes,) = panels(ax, title, size=(7.4, 6.4))
    spots = chip_positions(chip)
    couplers = [(spots[a], spots[b]) for a, b in chip.edges]
    axes.add_collection(LineCollection(couplers, colors="0.85", zorder=0))
    axes.plot(*np.transpose(list(spots.values())), ".", color="0.6", zorder=1)

    middles = np.array([np.mean([spots[qubit] for qubit in place], axis=0) for place in places])
    norm = CenteredNorm(classical, max(abs(noisy - classical).max(), 1e-9))
    ranked = noisy.argsort()
    beats = noisy[ranked] > classical
    size = min(200, 14_000 / len(places))
    for label, chosen, marker in (("does not", ~beats, "X"), ("beats the bound", beats, "o")):
        marks = axes.scatter(
            middles[ranked[chosen], 0],
            middles[ranked[chosen], 1],
            c=noisy[ranked[chosen]],
            s=size,
            marker=marker,
            cmap="RdBu",
            norm=norm,
            edgecolors="0.25",
            linewidths=0.6,
        )
        axes.plot([], [], marker, color="0.4", label=f"{label} ({chosen.sum():,})")
    figure.colorbar(
        marks, ax=axes, label=f"chance of winning; classical {classical:.4f}", shrink=0.8
    )
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.09), ncols=2, reverse=True)
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()
    if all(isinstance(qubit, cirq.GridQubit) for qubit in chip):
        axes.set(xlabel="column", ylabel="row")
    else:
        axes.set(xticks=[], yticks=[])
    return figure
