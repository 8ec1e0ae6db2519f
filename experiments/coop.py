"""Two players who share one bit: all 71,500 four-card games ranked, and the best on devices."""

import pandas as pd

import qbj
from experiments._study import Findings, run

DEVICES = ("willow_pink", "weber", "rainbow")


def played(up: int, dealer: int, shoe: tuple[int, ...], devices: tuple[str, ...]) -> dict:
    runs = [qbj.coop(up, dealer, shoe, device=device) for device in devices]
    names = ("up", "dealer", "shoe", "classical", "hyperbit", "circuit")
    ideal = {name: getattr(runs[0], name) for name in names}
    return ideal | {name: game.noisy for name, game in zip(devices, runs, strict=True)}


def study(quick: bool) -> Findings:
    search = qbj.search_coop(4)
    best, devices = (search.games[:1], DEVICES[:1]) if quick else (search.games[:10], DEVICES)
    return Findings(
        figures={"ranking": search.plot()},
        tables={
            "ranking": search.to_dataframe(),
            "best_games": pd.DataFrame(played(g.up, g.dealer, g.shoe, devices) for g in best),
        },
    )


if __name__ == "__main__":
    run(study)
