"""How the best tags, and what counting is worth, change with the entanglement."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.optimize import brentq

import qbj
from experiments._study import Findings, run

RULES = qbj.load_rules("blackjack")
CARDS = ["A", *map(str, range(2, 11))]
PENETRATION = 0.75
HI_LO = np.array([-1, 1, 1, 1, 1, 1, 0, 0, 0, -1])


def effects(gamma: float) -> dict[str, float]:
    """Each card's effect of removal, and their correlation with Hi-Lo's tags."""
    found = [effect.quantum or 0.0 for effect in qbj.removal_effects(RULES, gamma=gamma).effects]
    cards = np.repeat([found, HI_LO], RULES.deck, axis=1)
    return {
        "gamma": gamma,
        **dict(zip(CARDS, found, strict=True)),
        "Hi-Lo": np.corrcoef(cards)[0, 1],
    }


def sign_changes(curves: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The γ at which each effect, and Hi-Lo's correlation, passes through zero."""
    rows = []
    for name in names:
        for step in np.flatnonzero(np.diff(np.sign(curves[name]))):
            low, high = curves["gamma"][step : step + 2]
            gamma = brentq(lambda g, name=name: effects(g)[name], low, high, xtol=1e-4)
            rows.append({"what": name, "gamma": gamma, "degrees": math.degrees(gamma)})
    return pd.DataFrame(rows)


def worth(gamma: float) -> dict[str, object]:
    """The derived system for bets of 1 to 12, beside the same play at a flat bet."""
    system = qbj.count(RULES, gamma=gamma, penetration=PENETRATION)
    flat = qbj.count(RULES, gamma=gamma, penetration=PENETRATION, spread="1-1")
    return {
        "gamma": gamma,
        "tags": " ".join(f"{tag:+}" if tag else "0" for tag in system.tags),
        "correlation": system.betting_correlation,
        "indices": len(system.indices),
        "chart_edge": qbj.chart(RULES, gamma=gamma).expectation,
        "flat_edge": system.flat_edge,
        "ramp_edge": system.win_per_100 / (100 * system.mean_bet),
        "flat_score": flat.score,
        "score": system.score,
    }


def draw(curves: pd.DataFrame, worths: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    for card in CARDS:
        left.plot(curves["gamma"], curves[card], label=card)
    left.set(title="Effects of removal, six decks", ylabel="change in the player's edge")
    left.legend(title="card", ncols=5, fontsize="small")
    for column, label in (
        ("flat_edge", "index plays"),
        ("ramp_edge", "and the best ramp, 1 to 12"),
    ):
        right.plot(worths["gamma"], worths[column] - worths["chart_edge"], "o-", label=label)
    right.set(title="What counting adds", ylabel="edge, less the chart's from a full shoe")
    right.legend()
    for axes in (left, right):
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set_xlabel("γ, at θ = π/2")
        axes.yaxis.set_major_formatter(PercentFormatter(1.0))
        qbj.angle_ticks(axes.xaxis, curves["gamma"])
    return figure


def study(quick: bool) -> Findings:
    curves = pd.DataFrame(map(effects, np.linspace(0, math.pi / 2, 3 if quick else 49)))
    sixteenths = [0, 8] if quick else [0, 1, 2, 2.5, 3, 4, 6, 8]
    worths = pd.DataFrame(worth(step * math.pi / 16) for step in sixteenths)
    changes = sign_changes(curves, ["Hi-Lo"] if quick else [*CARDS, "Hi-Lo"])
    return Findings(
        figures={"counting": draw(curves, worths)},
        tables={"effects": curves, "sign_changes": changes, "worth": worths},
    )


if __name__ == "__main__":
    run(study)
