"""Where in (γ, θ) the player still wins on each processor's model, beside the ideal map."""

import pandas as pd
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import qbj
from experiments._study import PROCESSORS, Findings, run


def study(quick: bool) -> Findings:
    angles = f"0:pi/2:{5 if quick else 33}"
    maps = {}
    for device in PROCESSORS:
        frame = qbj.compare(device=device, gamma=angles, theta=angles).to_dataframe()
        for name in ("ideal", "mitigated", "noisy"):
            key = ("no device", name) if name == "ideal" else (device, name)
            maps[key] = frame.pivot(index="theta", columns="gamma", values=name)

    figure = Figure(figsize=(13, 6.4), layout="constrained")
    panels = figure.subplots(2, 1 + len(PROCESSORS), sharex=True, sharey=True)
    panels[1, 0].remove()
    norm = CenteredNorm(halfrange=maps["no device", "ideal"].max(axis=None))
    for (device, name), values in maps.items():
        axes = panels[int(name == "noisy"), ("no device", *PROCESSORS).index(device)]
        surface = values.columns, values.index, values
        mesh = axes.pcolormesh(*surface, cmap="RdBu", norm=norm, shading="gouraud")
        axes.contour(*surface, levels=[0], colors="black")
        axes.set_title(name if name == "ideal" else f"{device}, {name}")
        qbj.angle_ticks(axes.xaxis, values.columns)
        qbj.angle_ticks(axes.yaxis, values.index)
        axes.tick_params(labelbottom=True, labelleft=True)
    figure.colorbar(mesh, ax=figure.axes, label="player's expectation", format=PercentFormatter(1))
    figure.suptitle("Noise models, rank encoding. The player wins beyond the black line.")
    figure.supxlabel("entanglement γ")
    figure.supylabel("game parameter θ")

    table = pd.DataFrame(
        {
            "device": device,
            "value": name,
            "share_of_points_won": (values > 0).mean(axis=None),
            "best": values.max(axis=None),
        }
        for (device, name), values in maps.items()
    )
    return Findings({"noisy_landscape": figure}, {"winning_region": table})


if __name__ == "__main__":
    run(study)
