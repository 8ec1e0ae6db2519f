"""The prisoner's dilemma along γ, and what each EWL game's best equilibrium pays on each model."""

import numpy as np
import pandas as pd

import qbj
from experiments._study import PROCESSORS, Findings, run

GAMES = ("prisoners-dilemma", "chicken", "battle-of-the-sexes", "minority:4")


def best_equilibrium(game: str, device: str) -> dict:
    """Returns the players' mean payoff in the best equilibrium of I, X, Y and Z at γ = π/2."""
    (point,) = qbj.ewl(game, gamma="pi/2", device=device).points
    best = max(point.equilibria, key=lambda each: sum(each.payoffs))
    means = {"ideal": np.mean(best.payoffs), "noisy": np.mean(best.noisy or np.nan)}
    return {"game": game, "device": device, **means, "su2_gain": best.su2_gain}


def study(quick: bool) -> Findings:
    games, devices = (GAMES[:1], PROCESSORS[:1]) if quick else (GAMES, PROCESSORS)
    dilemma = qbj.ewl("prisoners-dilemma", gamma="0:pi/2:17", moves="C,D,Q", device=devices[0])
    best = pd.DataFrame(best_equilibrium(game, device) for game in games for device in devices)
    return Findings({"dilemma": dilemma.plot()}, {"dilemma": dilemma.to_dataframe(), "best": best})


if __name__ == "__main__":
    run(study)
