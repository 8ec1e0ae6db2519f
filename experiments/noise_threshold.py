"""The two-qubit error rates that halve the quantum gain and that end the player's edge."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.interpolate import PchipInterpolator

import qbj
from experiments._study import Findings, run

DEVICE = "grid:7x7"


def curves(encoding: str, rates: np.ndarray) -> pd.DataFrame:
    """The edge at γ = θ = π/2, and its gain over γ = 0 under the same noise, at each rate."""
    rows = []
    for rate in rates:
        result = qbj.compare(device=DEVICE, encoding=encoding, gamma="0:pi/2:2", depolarize=rate)
        for value in ("noisy", "mitigated"):
            classical, edge = (getattr(point, value) for point in result.points)
            rows.append((encoding, value, rate, edge, edge - classical))
    return pd.DataFrame(rows, columns=["encoding", "value", "rate", "edge", "gain"])


def crossing(rates: pd.Series, values: pd.Series, level: float) -> float:
    """The first rate at which an interpolated curve falls to `level`."""
    return min(PchipInterpolator(rates, values).solve(level, extrapolate=False), default=np.nan)


def study(quick: bool) -> Findings:
    rates = np.append(0, np.geomspace(0.002, 0.5, 6 if quick else 19))
    table = pd.concat(curves(e, rates) for e in (["strategy"] if quick else ["strategy", "rank"]))

    figure, thresholds = Figure(figsize=(10, 4.2), layout="constrained"), []
    panels = dict(zip(("gain", "edge"), figure.subplots(1, 2), strict=True))
    for (encoding, value), curve in table.groupby(["encoding", "value"], sort=False):
        levels = {"gain": curve.gain.iloc[0] / 2, "edge": 0.0}
        found = {name: crossing(curve.rate, curve[name], level) for name, level in levels.items()}
        thresholds.append((encoding, value, found["gain"], found["edge"]))
        for name, axes in panels.items():
            style = ("C0" if encoding == "strategy" else "C1") + (":" if value == "noisy" else "-")
            axes.semilogx(curve.rate[1:], curve[name][1:], style, label=f"{encoding}, {value}")
            axes.plot(found[name], levels[name], "ko", markersize=4)
            axes.axhline(levels[name], color="0.8", linewidth=0.8, zorder=0)
            axes.set_xlabel("depolarising rate of each CZ")
            axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    panels["gain"].set_ylabel("gain over the classical game")
    panels["edge"].set_ylabel("player's expectation")
    panels["edge"].legend()
    figure.suptitle(f"Simulated on {DEVICE}, at γ = θ = π/2")
    columns = ["encoding", "value", "gain_halved_at", "edge_gone_at"]
    tables = {"curves": table, "thresholds": pd.DataFrame(thresholds, columns=columns).round(4)}
    return Findings({"noise_threshold": figure}, tables)


if __name__ == "__main__":
    run(study)
