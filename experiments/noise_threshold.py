"""How much better or worse each processor can get before the player's edge turns."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.interpolate import PchipInterpolator

import qbj
from experiments._study import PROCESSORS, Findings, run

# Past these scales the readout is too nearly random to correct, and a curve ends.
LARGEST_SCALE = {"willow_pink": 32, "weber": 6, "rainbow": 9}


def curves(device: str, encoding: str, scales: np.ndarray) -> pd.DataFrame:
    """The edge at γ = θ = π/2, and its gain over γ = 0 under the same noise, at each scale."""
    rows = []
    for scale in scales[scales <= LARGEST_SCALE[device]]:
        result = qbj.compare(device=device, encoding=encoding, gamma="0:pi/2:2", noise_scale=scale)
        for value in ("noisy", "mitigated"):
            classical, edge = (getattr(point, value) for point in result.points)
            rows.append((device, value, scale, edge, edge - classical))
    return pd.DataFrame(rows, columns=["device", "value", "scale", "edge", "gain"])


def crossing(scales: pd.Series, values: pd.Series, level: float) -> float:
    """The first scale at which an interpolated curve falls to `level`."""
    return min(PchipInterpolator(scales, values).solve(level, extrapolate=False), default=np.nan)


def study(quick: bool) -> Findings:
    encoding, devices = ("strategy", ["rainbow"]) if quick else ("rank", PROCESSORS)
    scales = np.append(0, np.geomspace(0.25, 8, 6) if quick else np.geomspace(0.125, 32, 17))
    table = pd.concat(curves(device, encoding, scales) for device in devices)

    figure, thresholds = Figure(figsize=(11, 4.4), layout="constrained"), []
    panels = dict(zip(("gain", "edge"), figure.subplots(1, 2), strict=True))
    for (device, value), curve in table.groupby(["device", "value"], sort=False):
        levels = {"gain": curve.gain.iloc[0] / 2, "edge": 0.0}
        found = {name: crossing(curve.scale, curve[name], level) for name, level in levels.items()}
        thresholds.append((device, value, found["gain"], found["edge"]))
        style = f"C{PROCESSORS.index(device)}{':' if value == 'noisy' else '-'}"
        for name, axes in panels.items():
            axes.semilogx(curve.scale[1:], curve[name][1:], style, label=f"{device}, {value}")
            axes.plot(found[name], levels[name], "ko", markersize=4)
            axes.axhline(levels[name], color="0.8", linewidth=0.8, zorder=0)
    for axes in panels.values():
        axes.axvline(1, color="0.8", linewidth=0.8, zorder=0)
        axes.set_xlabel("every error rate, as a multiple of the calibrated one")
        axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    panels["gain"].set_ylabel("gain over the classical game")
    panels["edge"].set_ylabel("player's expectation")
    figure.legend(*panels["edge"].get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(f"Snackjack, {encoding} encoding, simulated at γ = θ = π/2")
    columns = ["device", "value", "gain_halved_at", "edge_gone_at"]
    tables = {"curves": table, "thresholds": pd.DataFrame(thresholds, columns=columns).round(3)}
    return Findings({"noise_threshold": figure}, tables)


if __name__ == "__main__":
    run(study)
