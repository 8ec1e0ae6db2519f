"""A dealer who moves too: the game's value over (γ, θ), and the house rules that follow."""

import math

import pandas as pd

import qbj
from experiments._study import Findings, run


def house_options(rules: str) -> pd.DataFrame:
    options = qbj.house_rules(rules, simulate=True).to_dataframe().drop(columns="dealer")
    options.insert(0, "rules", rules)
    return options


def gamma_limit(theta: float) -> dict[str, float | None]:
    house = qbj.house_rules(theta=theta, dealer_moves="I")
    return {"theta": theta, "max_gamma": house.max_gamma, "max_gamma_su2": house.max_gamma_su2}


def study(quick: bool) -> Findings:
    angles = f"0:pi/2:{3 if quick else 17}"
    maps = {
        f"dealer_{moves.replace(',', '')}": qbj.equilibrium(
            gamma=angles, theta=angles, dealer_moves=moves, simulate=True
        )
        for moves in ("I,Z", "I,X,Y,Z")
    }
    games = ["snackjack"] if quick else ["snackjack", "blackjack"]
    steps = 2 if quick else 8
    thetas = [math.pi / 2 * step / steps for step in range(steps + 1)]
    return Findings(
        figures={name: result.plot() for name, result in maps.items()},
        tables={
            **{name: result.to_dataframe() for name, result in maps.items()},
            "house_rules": pd.concat(map(house_options, games)),
            "gamma_limits": pd.DataFrame(map(gamma_limit, thetas)),
        },
    )


if __name__ == "__main__":
    run(study)
