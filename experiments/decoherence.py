"""The player's edge under three kinds of decoherence, when he adapts and when he does not."""

import pandas as pd
from scipy.optimize import brentq

import qbj
from experiments._study import Findings, run

CHANNELS = ("dephasing", "depolarizing", "amplitude-damping")


def break_even(channel: str) -> dict[str, object]:
    """The strength at which each player's edge is gone."""

    def value(p: float, player: str) -> float:
        return getattr(qbj.decoherence(channel=channel, p=p).points[0], player)

    players = ("adapted", "unadapted")
    return {"channel": channel} | {name: brentq(value, 0, 0.5, args=(name,)) for name in players}


def study(quick: bool) -> Findings:
    strengths = f"0:1:{3 if quick else 41}"
    results = {name: qbj.decoherence(channel=name, p=strengths, simulate=True) for name in CHANNELS}
    table = pd.concat({name: result.to_dataframe() for name, result in results.items()})
    return Findings(
        figures={name: result.plot() for name, result in results.items()},
        tables={
            "decoherence": table.reset_index(level=0, names="channel").drop(columns="p2"),
            "break_even": pd.DataFrame(map(break_even, CHANNELS)),
        },
    )


if __name__ == "__main__":
    run(study)
