"""Models of three processors and both device encodings along γ, beside the ideal game."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import qbj
from experiments._study import PROCESSORS, Findings, run


def study(quick: bool) -> Findings:
    figure, frames = Figure(figsize=(12, 4.2), layout="constrained"), []
    panels = figure.subplots(1, len(PROCESSORS), sharey=True)
    for axes, device in zip(panels, PROCESSORS, strict=True):
        for colour, encoding in (("C0", "strategy"), ("C1", "rank")):
            gamma = f"0:pi/2:{3 if quick else 17}"
            frame = qbj.compare(device=device, encoding=encoding, gamma=gamma).to_dataframe()
            axes.plot(frame.gamma, frame.mitigated, color=colour, label=f"{encoding}, mitigated")
            axes.plot(frame.gamma, frame.noisy, ":", color=colour, label=f"{encoding}, noisy")
            frames.append(frame.assign(device=device, encoding=encoding))
        axes.plot(frame.gamma, frame.ideal, color="black", linewidth=1, label="ideal")
        axes.axhline(0, color="0.8", linewidth=0.8)
        axes.set(title=f"a model of {device}", xlabel="entanglement γ, at θ = π/2")
        qbj.angle_ticks(axes.xaxis, frame.gamma)
    panels[0].set_ylabel("player's expectation")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1.0))
    panels[0].legend()

    table = pd.concat(frames)
    columns = ["device", "encoding", "ideal", "noisy", "mitigated", "tvd", "deal_error", "gain"]
    summary = table[table.gamma == table.gamma.max()][[*columns, "shots_for_5_sigma"]]
    return Findings({"device_vs_ideal": figure}, {"points": table, "at_full_entanglement": summary})


if __name__ == "__main__":
    run(study)
