"""Real blackjack with every card drawn on the chip, and the encodings side by side on snackjack."""

import sys
from collections.abc import Iterable

import cirq
import cirq_google
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

import qbj
from experiments._study import PROCESSORS, Findings, run

COLUMNS = [
    *("gamma", "ideal", "routed", "noisy", "tvd", "discarded"),
    *("mitigated", "coin_cards", "deal_error", "on_chip"),
]
COLORS = {"player": "#0072b2", "hole": "#009e73", "dealer": "#d55e00"}


def rows_of(result: qbj.Comparison, **labels: object) -> pd.DataFrame:
    sizes = {"two_qubit_gates": result.two_qubit_gates, "run_out": result.run_out}
    points = result.to_dataframe()[COLUMNS].assign(**sizes)
    return pd.concat([pd.DataFrame(labels, index=points.index), points], axis=1)


def real_game(quick: bool) -> pd.DataFrame:
    """Plays the whole game where it fits, and otherwise with as many hits as will."""
    parts = []
    for device in PROCESSORS[:1] if quick else PROCESSORS:
        for hits in ("any", 4, 3, 2, 1):
            rules = qbj.load_rules("blackjack", max_hits=hits)
            gamma = "pi/2" if quick else "0:pi/2:9"
            try:
                result = qbj.compare(rules, encoding="shoe", device=device, gamma=gamma)
            except qbj.InputError as refusal:
                if "The shoe encoding needs at least" not in str(refusal):
                    raise
                if hits == "any":
                    print(refusal, file=sys.stderr)
            else:
                parts.append(rows_of(result, device=device, max_hits=hits))
                break
    return pd.concat(parts)


def draw_place(axes: Axes, device: str) -> None:
    """Draws the chip, with each register numbered in the order that its owner takes it."""
    compiled = qbj.compile("T,6 v T", rules="blackjack", encoding="shoe", device=device)
    document, circuit = compiled.to_dict(), compiled.circuit
    measured = circuit[-1].operations[0].qubits
    chip = cirq_google.engine.create_device_from_processor_id(device).metadata

    def places(qubits: Iterable[cirq.Qid]) -> tuple[list[int], list[int]]:
        grid = [qubit for qubit in qubits if isinstance(qubit, cirq.GridQubit)]
        return [qubit.col for qubit in grid], [qubit.row for qubit in grid]

    def mark(qubits: Iterable[cirq.Qid], color: str, label: str = "") -> None:
        axes.scatter(*places(qubits), s=230, color=color, zorder=2)
        for place in zip(*places(qubits), strict=True):
            axes.annotate(label, place, ha="center", va="center", color="white", fontsize=9)

    for pair in chip.qubit_pairs:
        axes.plot(*places(pair), color="0.9", zorder=0)
    for used in {op.qubits for op in circuit.all_operations() if len(op.qubits) == 2}:
        axes.plot(*places(used), color="0.2", linewidth=2.5, zorder=1)
    mark(chip.qubit_set, "0.88")
    mark(circuit.all_qubits(), "0.5")
    for bit, label in zip(document["strategy_bits"], "PD", strict=True):
        mark([measured[bit]], "black", label)
    owners = [draw["owner"] for draw in document["draws"]]
    for index, (owner, draw) in enumerate(zip(owners, document["draws"], strict=True)):
        number = "" if owner == "hole" else str(owners[: index + 1].count(owner))
        mark([measured[bit] for bit in draw["bits"]], COLORS[owner], number)

    names = {"player": "his cards", "hole": "hole card", "dealer": "her cards"}
    legend = {names[owner]: color for owner, color in COLORS.items()}
    legend |= {"strategy qubits": "black", "their copies": "0.5"}
    handles = [Patch(color=color, label=label) for label, color in legend.items()]
    axes.legend(handles=handles, loc="lower left", frameon=False, fontsize=9)
    axes.set_title(f"{compiled.qubits} qubits and {compiled.two_qubit_gates} CZs on {device}")
    axes.set_aspect("equal")
    axes.invert_yaxis()
    axes.set_axis_off()


def study(quick: bool) -> Findings:
    encodings = pd.concat(
        rows_of(qbj.compare(encoding=name, gamma="pi/2"), encoding=name)
        for name in ("strategy", "shoe", "rank")
    )
    games = real_game(quick)

    figure = Figure(figsize=(12, 5.2), layout="constrained")
    chip, curves = figure.subplots(1, 2)
    draw_place(chip, PROCESSORS[0])
    curves.axhline(0, color="0.8")
    whole = games[games.device == PROCESSORS[0]]
    curves.plot(whole.gamma, whole.ideal, color="black", label="ideal")
    for (device, hits), own in games.groupby(["device", "max_hits"], sort=False):
        name = device if hits == "any" else f"{device}, max_hits={hits}"
        label = f"{name}: raw, tvd {own.tvd.min():.2f} to {own.tvd.max():.2f}"
        (line,) = curves.plot(own.gamma, own.noisy, "o-", label=label)
        label = f"mitigated, {own.discarded.min():.0%} to {own.discarded.max():.0%} discarded"
        curves.plot(own.gamma, own.mitigated, "x:", color=line.get_color(), label=label)
    curves.plot(whole.gamma, whole.coin_cards, "--", color="C4", label="coins for cards, mitigated")
    qbj.angle_ticks(curves.xaxis, whole.gamma)
    curves.set(xlabel="γ", ylabel="the player's expectation")
    curves.set_title("Six decks at θ = π/2, on each processor's noise model")
    curves.legend()
    return Findings({"shoe": figure}, {"encodings": encodings, "blackjack": games})


if __name__ == "__main__":
    run(study)
