"""How much better Willow must get for the paper's own circuit to work, beside rank and shoe."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import qbj
from experiments._study import Findings, run
from experiments.noise_threshold import crossing

# The shots for each deal at each scale. An illegal shot is worth 0, so a dead chip needs few.
PAPER_SHOTS = {0: None, 0.1: 1_000, 0.2: 1_000, 0.45: 1_000, 1: 200}
EXACT_SCALES = (0, 0.1, 0.3, 1, 3, 6, 12, 24, 36)
# Near the thresholds, where it matters which error is worst.
PROBED_SCALE = 0.2
LONG_LATENCY = 5_000
# Illegal shots are ties, so a dying chip's edge fades towards 0, and need never turn.
LEAST_EDGE = 0.01


def row(result: qbj.Comparison) -> dict[str, float]:
    """The raw edge at γ = θ = π/2, and its gain over γ = 0 under the same noise."""
    classical, point = result.points
    # The paper's two points share trajectories, so this overstates the gain's error.
    errors = np.array([point.noisy_stderr, classical.noisy_stderr], dtype=float)
    return {
        "edge": point.noisy,
        "edge_error": errors[0],
        "gain": point.noisy - classical.noisy,
        "gain_error": np.hypot(*errors),
        "illegal": point.discarded,
    }


def curve(play: Callable, encoding: str, scales: Sequence[float]) -> pd.DataFrame:
    results = (play(encoding=encoding, noise_scale=scale) for scale in scales)
    return pd.DataFrame(map(row, results)).assign(encoding=encoding, scale=scales)


def thresholds(table: pd.DataFrame) -> dict[str, float]:
    """The scales at which the edge falls to `LEAST_EDGE` and the gain is halved, with errors.

    An error is half of the range that holds 68% of the crossings of curves redrawn at random.
    """
    found, rng = {}, np.random.default_rng(1)
    for name, level in {"edge": LEAST_EDGE, "gain": table.gain.iloc[0] / 2}.items():
        redrawn = rng.normal(table[name], table[f"{name}_error"].fillna(0), (400, len(table)))
        crossings = np.nan_to_num(
            [crossing(table.scale, each, level) for each in redrawn], nan=table.scale.max()
        )
        low, high = np.percentile(crossings, [16, 84])
        found[f"{name}_kept_to"] = crossing(table.scale, table[name], level)
        found[f"{name}_error"] = (high - low) / 2
    return found


def plot(curves: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    labels = {"edge": "player's raw expectation", "gain": "raw gain over γ = 0"}
    for axes, (name, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        for encoding, own in curves[curves.scale > 0].groupby("encoding", sort=False):
            bars = own[f"{name}_error"]
            axes.errorbar(own.scale, own[name], bars, fmt="o-", markersize=3, label=encoding)
        level = LEAST_EDGE if name == "edge" else curves.gain.iloc[0] / 2
        axes.axhline(level, color="0.8", linewidth=0.8, zorder=0)
        axes.axvline(1, color="0.8", linewidth=0.8, zorder=0)
        axes.set(xscale="log", xlabel="every error rate, as a multiple of Willow's", ylabel=label)
        axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    figure.suptitle("Simulated at γ = θ = π/2 with a latency of 500 ns, ± 1 standard error")
    return figure


def study(quick: bool) -> Findings:
    rules: qbj.Rules | str = qbj.Rules(deck=(0, 0, 5)) if quick else "snackjack"
    exact = functools.partial(qbj.compare, rules, gamma="0:pi/2:2")

    def sampled(noise_scale: float, **more: Any) -> qbj.Comparison:
        shots = 100 if quick and noise_scale else PAPER_SHOTS[noise_scale]
        return exact(noise_scale=noise_scale, shots=shots, seed=1, **more)

    paper = curve(sampled, "paper", (0, 0.2, 1) if quick else list(PAPER_SHOTS))
    encodings, scales = (["rank"], (0, 1)) if quick else (["rank", "shoe"], EXACT_SCALES)
    curves = pd.concat([paper, *(curve(exact, encoding, scales) for encoding in encodings)])
    kept = {name: thresholds(own) for name, own in curves.groupby("encoding", sort=False)}

    probe = functools.partial(sampled, PROBED_SCALE, encoding="paper")
    (usual,) = (
        paper[paper.scale == PROBED_SCALE].drop(columns=["encoding", "scale"]).to_dict("records")
    )
    waits = {500: usual, LONG_LATENCY: row(probe(latency=LONG_LATENCY))}
    budget = probe(gamma="pi/2", budget=True).points[0].budget or ()
    sources = [(each.source, each.noisy, each.noisy_stderr, each.tvd) for each in budget]
    tables = {
        "curves": curves,
        "thresholds": pd.DataFrame(kept).T.reset_index(names="encoding"),
        "sources": pd.DataFrame(sources, columns=["source", "edge_change", "error", "tvd"]),
        "latency": pd.DataFrame(waits).T.reset_index(names="latency_ns"),
    }
    return Findings({"paper_on_device": plot(curves)}, {n: t.round(4) for n, t in tables.items()})


if __name__ == "__main__":
    run(study)
