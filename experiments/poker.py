"""Bleiler's two models of poker at γ = π/2, when every player picks I, X, Y or Z at random."""

import cirq
import numpy as np
import pandas as pd

import qbj
from experiments._study import Findings, run


def first_players_value(name: str) -> dict:
    classical = qbj.ewl(name, gamma=0, moves="C,D")
    players = range(classical.players)
    paid = np.ravel(classical.points[0].table[0])
    payoffs = {f"{bits:0{len(players)}b}": value for bits, value in enumerate(paid)}
    game = qbj.Game(name, [qbj.Case("first player", 1, classical.circuit, payoffs)])
    paulis = {f"{axis}_{player}": [0, 1] for player in players for axis in "xz"}
    axes = {f"axis_{player}": 0 for player in players}
    sweep: dict = {"gamma": np.pi / 2, **paulis, **axes}
    result = qbj.play(game, params=cirq.dict_to_product_sweep(sweep), device="willow_pink")
    means = result.to_dataframe()[["ideal", "noisy", "tvd"]].mean()
    return {"game": name, **means, "dead_chip": paid.mean()}


def study(quick: bool) -> Findings:
    table = pd.DataFrame(map(first_players_value, ("simplified-poker", "nash-shapley-poker")))
    along_gamma = qbj.ewl("simplified-poker", gamma="0:pi/2:5", device="willow_pink")
    return Findings({"poker": along_gamma.plot()}, {"poker": table})


if __name__ == "__main__":
    run(study)
