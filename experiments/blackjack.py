"""Quantum basic strategy for the 52-card game, and the entanglement that ends the house's edge."""

import math

import pandas as pd

import qbj
from experiments._study import Findings, run

# Changes to `blackjack` without resplit aces or surrender. S17 and H17: the dealer stands on or
# hits a soft 17. DAS: a split hand may double.
RULE_SETS: dict[str, dict[str, object]] = {
    "6 decks, S17, DAS, resplit aces, surrender": {"rsa": True, "surrender": True},
    "1 deck, H17, no DAS, 6:5": {
        "decks": 1,
        "hit_soft": True,
        "das": False,
        "natural_pays": "6:5",
    },
    "1 deck, S17, DAS": {"decks": 1},
    "1 deck, H17, no DAS": {"decks": 1, "hit_soft": True, "das": False},
    "2 decks, H17, DAS": {"decks": 2, "hit_soft": True},
    "6 decks, S17, DAS": {},
    "6 decks, H17, DAS": {"hit_soft": True},
    "6 decks, S17, DAS, no peek, double 9-11": {"peek": False, "double": "9-11"},
    "8 decks, S17, DAS, surrender": {"decks": 8, "surrender": True},
    "8 decks, H17, DAS, 6:5": {"decks": 8, "hit_soft": True, "natural_pays": "6:5"},
}


def break_even(name: str) -> dict[str, object]:
    """`gamma` is where the house loses its edge at θ = π/2, and 0 if it never had one."""
    rules = qbj.load_rules("blackjack", rsa=False, surrender=False).updated(RULE_SETS[name])
    house = qbj.house_rules(rules, dealer_moves="I")
    gamma = house.max_gamma or 0.0
    return {
        "rules": name,
        "classical": house.classical,
        "quantum": qbj.table(rules).expectation,
        "gamma": gamma,
        "degrees": math.degrees(gamma),
    }


def study(quick: bool) -> Findings:
    angles = f"0:pi/2:{5 if quick else 65}"
    chart = qbj.chart("blackjack")
    sweep = qbj.sweep("blackjack", gamma=angles, theta=angles, encoding="strategy")
    names = list(RULE_SETS)[: 2 if quick else None]
    return Findings(
        figures={"quantum_chart": chart.plot(), "expectation": sweep.plot()},
        tables={
            "quantum_chart": chart.to_dataframe(),
            "expectation": sweep.to_dataframe(),
            "break_even": pd.DataFrame(map(break_even, names)),
        },
    )


if __name__ == "__main__":
    run(study)
