"""Whether a chip's own two-qubit gate makes a better J under noise than the paper's three CZs."""

import cirq
import cirq_google
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import qbj
from experiments._study import PROCESSORS, Findings, run

OWN_GATES: dict[str, cirq.Gate] = {
    "willow_pink": cirq.CZ,
    "weber": cirq_google.SYC,
    "rainbow": cirq.SQRT_ISWAP,
}


def entanglers(gate: cirq.Gate) -> dict:
    player, dealer = cirq.LineQubit.range(2)
    return {
        "the paper's": "paper",
        "the paper's, with fixed angles": cirq.XX**0.5,
        "own gate": gate,
        # On the start state |01⟩, a bare CZ or Sycamore gate entangles nothing.
        "own gate between Hadamards": cirq.Circuit(
            cirq.H.on_each(player, dealer), gate(player, dealer), cirq.H(player)
        ),
    }


def play(device: str, name: str) -> dict:
    """Plays snackjack on the two strategy qubits, which hold all that J changes."""
    entangler = entanglers(OWN_GATES[device])[name]
    result = qbj.compare(
        entangler=entangler, gamma="pi/2", strategy="su2", encoding="strategy", device=device
    )
    facts = {name: getattr(result, name) for name in ("keeps_classical_game", "two_qubit_gates")}
    figures = {name: getattr(result.points[0], name) for name in ("ideal", "noisy", "tvd", "gain")}
    return {"device": device, "entangler": name, **facts, **figures}


def study(quick: bool) -> Findings:
    devices, names = PROCESSORS[:1] if quick else PROCESSORS, list(entanglers(cirq.CZ))
    table = pd.DataFrame(play(device, name) for device in devices for name in names)

    figure = Figure(figsize=(3 + 3 * len(devices), 3.2), layout="constrained")
    panels = figure.subplots(1, len(devices), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (device, own) in zip(panels, table.groupby("device", sort=False), strict=True):
        axes.barh(own.entangler, own.noisy, label="raw")
        axes.plot(own.ideal, own.entangler, "k|", markersize=16, label="ideal")
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(title=f"{OWN_GATES[device]} on {device}", xlabel="the player's expectation")
        axes.xaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
    panels[0].invert_yaxis()
    panels[0].legend(loc="center right", bbox_to_anchor=(1, 0.38))
    return Findings({"entanglers": figure}, {"entanglers": table})


if __name__ == "__main__":
    run(study)
