"""What the best of all one-qubit moves gains over the paper's four, across (γ, θ)."""

import pandas as pd
from matplotlib.figure import Figure

import qbj
from experiments._study import Findings, run


def gain_map(points: pd.DataFrame) -> Figure:
    gains = 100 * points.pivot(index="theta", columns="gamma", values="gain")
    figure = Figure(figsize=(6.4, 5), layout="constrained")
    axes = figure.add_subplot(
        title="Snackjack: any move against the best of I, X, Y and Z",
        xlabel="entanglement γ",
        ylabel="game parameter θ",
    )
    mesh = axes.pcolormesh(gains.columns, gains.index, gains, shading="gouraud")
    qbj.angle_ticks(axes.xaxis, gains.columns)
    qbj.angle_ticks(axes.yaxis, gains.index)
    figure.colorbar(mesh, label="gain in the player's expectation (% of the bet)")
    return figure


def study(quick: bool) -> Findings:
    angles = f"0:pi/2:{5 if quick else 65}"
    encoding = "strategy" if quick else "rank"
    pauli, su2 = (
        qbj.sweep(gamma=angles, theta=angles, strategy=moves, encoding=encoding).to_dataframe()
        for moves in ("best", "su2")
    )
    points = su2[["gamma", "theta"]].assign(
        pauli=pauli.exact, su2=su2.exact, su2_circuit=su2.simulated, gain=su2.exact - pauli.exact
    )
    peak = points.loc[points.gain.idxmax()]
    moves = qbj.table(gamma=peak.gamma, theta=peak.theta, moves="su2").to_dataframe()
    return Findings(
        figures={"gain": gain_map(points)},
        tables={
            "gain": points.sort_values("gain", ascending=False, kind="stable"),
            "moves_at_largest_gain": moves[["player", "up", "best", "value", "move"]],
        },
    )


if __name__ == "__main__":
    run(study)
