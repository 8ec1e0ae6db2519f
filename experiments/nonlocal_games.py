"""Each nonlocal game on each processor model, G14 all over Willow, and ever larger GHZ games."""

import pandas as pd
from matplotlib.figure import Figure

import qbj
from experiments._study import PROCESSORS, Findings, run

GAMES = ("chsh", "odd-cycle:5", "ghz:3", "magic-square", "g14")
# The last is every qubit of the processor.
PLAYERS = {
    "willow_pink": (3, 5, 8, 12, 20, 30, 45, 60, 75, 90, 105),
    "weber": (3, 5, 8, 12, 20, 30, 40, 53),
    "rainbow": (3, 5, 8, 12, 17, 23),
}


def played(game: str, device: str) -> dict:
    result = qbj.nonlocal_game(game, device=device)
    names = (
        "game",
        "device",
        "qubits",
        "two_qubit_gates",
        "classical",
        "quantum",
        "noisy",
        "stderr",
    )
    row = {name: getattr(result, name) for name in names}
    return row | {"wins": row["noisy"] - 3 * (result.stderr or 0) > result.classical}


def ghz_figure(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.add_subplot(xlabel="players", ylabel="chance of winning, less 1/2", yscale="log")
    for device, rows in table.groupby("device", sort=False):
        axes.errorbar(rows.qubits, rows.noisy - 0.5, 2 * rows.stderr, fmt="o-", label=device)
    axes.set_ylim(axes.get_ylim())
    bound = table.sort_values("qubits")
    axes.plot(bound.qubits, bound.classical - 0.5, ":", color="0.4", label="classical bound")
    axes.set_title("The GHZ game on each processor's model, with nothing corrected")
    axes.legend()
    return figure


def study(quick: bool) -> Findings:
    devices = PROCESSORS[:1] if quick else PROCESSORS
    games = pd.DataFrame(played(game, device) for game in GAMES for device in devices)
    ghz = pd.DataFrame(
        played(f"ghz:{players}", device)
        for device in devices
        for players in PLAYERS[device][: 2 if quick else None]
    )
    largest = ghz[ghz.wins].groupby("device", sort=False).tail(1)
    chip = qbj.nonlocal_game("g14", device="willow_pink", map=True)
    return Findings(
        figures={"ghz": ghz_figure(ghz), "g14_map": chip.plot()},
        tables={"games": games, "ghz": ghz, "largest_ghz": largest},
    )


if __name__ == "__main__":
    run(study)
