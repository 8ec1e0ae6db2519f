"""What the equilibria of an EWL game pay, along γ."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qbj.games.ewl.rules import EwlRules
from qbj.reports.figures import AxesLike, angle_ticks, panels, plain
from qbj.theory.nash import find_equilibria

# Enough values of γ for the dots to merge into curves.
_STEPS = 400
# More names than this would hide the curves.
_MAX_NAMES = 8


def equilibria_figure(
    rules: EwlRules,
    move_names: Sequence[str],
    gammas: np.ndarray,
    thresholds: Sequence[float],
    noisy: Sequence[tuple[float, float, float]],
    title: str,
    ax: AxesLike = None,
) -> Figure:
    """Draws the first player's payoff in each equilibrium; `noisy` has (γ, payoff, error)."""
    figure, (axes,) = panels(ax, title)
    pure: dict[tuple[int, ...], list[tuple[float, float]]] = defaultdict(list)
    mixed = []
    for gamma in np.unique(np.linspace(gammas[0], gammas[-1], _STEPS)):
        table = rules.table(gamma)
        found = find_equilibria(table)
        payoffs = found.mean(table[0]).round(9)
        # Of many equilibria that pay alike, one is drawn.
        for row in (
            np.unique(payoffs, return_index=True)[1] if rules.players > 2 else range(len(payoffs))
        ):
            if found.chances[row].max() == 1:
                pure[tuple(found.mixes[row].argmax(axis=1))].append((gamma, payoffs[row]))
            else:
                mixed.append((gamma, payoffs[row]))

    dot = 3.0 if len(gammas) > 1 else 10.0
    dots = [each for own in pure.values() for each in own]
    for label, spots, style, size in (
        ("mixed equilibrium", mixed, ".C7", dot),
        ("pure equilibrium", dots, ".C0", 1.5 * dot),
    ):
        if spots:
            axes.plot(*np.transpose(list(set(spots))), style, markersize=size, label=label)
    if noisy:
        at, paid, errors = np.transpose(sorted(set(noisy)))
        label = "on the device" + ", ± 1 standard error" * bool(errors.any())
        axes.errorbar(at, paid, errors if errors.any() else None, fmt="xC3", label=label)
    lasting = {profile: own for profile, own in pure.items() if len(own) > _STEPS // 20}
    if rules.players == 2 and len(lasting) <= _MAX_NAMES:
        _name_curves(axes, lasting, move_names)
    for gamma in thresholds:
        _mark(axes, gamma)
    axes.set(xlabel="γ", ylabel="the first player's payoff")
    axes.margins(y=0.12)
    angle_ticks(axes.xaxis, gammas)
    if dots or mixed:
        axes.legend(markerscale=1.5)
    return figure


def _name_curves(
    axes: Axes, curves: dict[tuple[int, ...], list[tuple[float, float]]], move_names: Sequence[str]
) -> None:
    names = defaultdict(list)
    for profile, spots in curves.items():
        names[spots[len(spots) * 3 // 4]].append(
            f"({', '.join(move_names[move] for move in profile)})"
        )
    for spot, own in names.items():
        text = plain(" ".join(own))
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "C0"}
        axes.text(*spot, text, bbox=box, ha="center", va="center", fontsize=8)


def _mark(axes: Axes, gamma: float) -> None:
    share = np.sin(gamma) ** 2
    fraction = Fraction(share).limit_denominator(20)
    text = f"sin²γ = {fraction if abs(fraction - share) < 1e-6 else round(share, 3)} "
    axes.axvline(gamma, color="0.4", linestyle=":", linewidth=1)
    place = axes.get_xaxis_transform()
    axes.text(gamma, 1, text, transform=place, rotation=90, ha="right", va="top", fontsize=8)
