"""Goldenberg, Vaidman and Wiesner's gambling, in which noise looks like a cheating casino.

Alice, the casino, puts a particle into boxes A and B in equal superposition. Bob sets a share η of
B aside and opens the rest, winning 1 if the particle is there. Otherwise he tests what is left: he
wins the penalty R if it is not what an honest Alice leaves, and loses 1 if it is.
"""

import cirq
import numpy as np
import pandas as pd
import sympy
from matplotlib.figure import Figure

import qbj
from experiments._study import PROCESSORS, Findings, run

LARGEST_PENALTY = 1_000


def best_share(penalty: np.ndarray) -> np.ndarray:
    """Returns the η that guarantees Bob the most, whatever Alice prepares."""
    return np.sqrt(penalty + 2 - np.sqrt((penalty + 2) ** 2 - 1))


def honest_round() -> cirq.Circuit:
    """The first bit says whether Bob finds the particle, and the second whether his test fails."""
    found, box = cirq.NamedQubit("found"), cirq.NamedQubit("box")
    opening, test = sympy.symbols("opening test")
    return cirq.Circuit(
        cirq.H(box),
        # These two turns cancel in box A, and add up in box B.
        cirq.ry(opening).on(found),
        cirq.CZ(box, found),
        cirq.ry(-opening).on(found),
        cirq.ry(-test).on(box),
        cirq.measure(found, box),
    )


def against_honest_alice(device: str, penalties: np.ndarray) -> pd.DataFrame:
    roots = np.sqrt(best_share(penalties))
    angles = [{"opening": np.arccos(root), "test": 2 * np.arctan(root)} for root in roots]

    def mean(payoffs: dict[str, float]) -> pd.DataFrame:
        game = qbj.Game("gambling", [qbj.Case("honest", 1, honest_round(), payoffs)])
        return qbj.play(game, params=angles, device=device).to_dataframe()[["ideal", "noisy"]]

    stakes = mean({"00": -1, "01": 0, "10": 1, "11": 1})
    accusations = mean({"00": 0, "01": 1, "10": 0, "11": 0})
    bobs = stakes + accusations.mul(penalties, axis=0)
    return bobs.assign(false_accusations=accusations.noisy, penalty=penalties, device=device)


def last_safe_penalty(curve: pd.DataFrame) -> dict:
    """Returns the R at which Bob's gain passes 0. It rises with R."""
    penalty = np.interp(0, curve.noisy, curve.penalty, left=np.nan, right=np.nan)
    accusations = np.interp(penalty, curve.penalty, curve.false_accusations)
    device = curve.device.iloc[0]
    return {"device": device, "largest_penalty": penalty, "false_accusations": accusations}


def study(quick: bool) -> Findings:
    penalties = np.geomspace(1, LARGEST_PENALTY, 61 if quick else 601)
    curves = [against_honest_alice(device, penalties) for device in PROCESSORS]

    figure = Figure(figsize=(7, 4.6), layout="constrained")
    axes = figure.add_subplot()
    axes.axhline(0, color="0.8")
    axes.plot(penalties, curves[0].ideal, color="black", label="ideal")
    for device, curve in zip(PROCESSORS, curves, strict=True):
        axes.plot(penalties, curve.noisy, label=f"model of {device}, raw")
    axes.set(xscale="log", ylim=(-0.5, 1), xlabel="penalty R", ylabel="Bob's expectation")
    axes.set_title("Quantum gambling against an honest casino")
    axes.legend()
    limits = pd.DataFrame(map(last_safe_penalty, curves))
    return Findings({"gambling": figure}, {"curves": pd.concat(curves), "penalties": limits})


if __name__ == "__main__":
    run(study)
