import importlib
import runpy

import pandas as pd
import pytest

import experiments
from experiments._study import run

FULL = "gamma > 1.57 and theta > 1.57"
WILLOW = "device == 'willow_pink'"


def near(value, within=1e-6):
    return pytest.approx(value, abs=within)


# For each table of each study: some rows, a column, and the value there. The values are the
# paper's, a closed form, or those that the docs quote.
FIGURES = {
    "paper": {
        "table_2": ("deal == '3,3 v A'", "stand", "-8/15"),
        "table_3": ("deal == 'A,A v 3'", "e10", "1/10"),
        "claims": ("published == '+10.2%'", "simulated", "+10.2381%"),
    },
    "paper_on_device": {
        "curves": ("scale == 0", "illegal", 0),
        "thresholds": ("index == 0", "encoding", "paper"),
        "sources": ("index == 0", "source", "decoherence"),
        "latency": ("latency_ns == 5000", "illegal", near(0.78, 0.12)),
    },
    "any_move": {
        "gain": ("0.78 < gamma < 0.79 and gamma == theta", "su2_circuit", near(-0.001555258)),
        "moves_at_largest_gain": ("player == '[3, 3]' and up == 1", "value", near(-0.521922)),
    },
    "baccarat": {
        # From the published counts of the ways in which the player and the banker win.
        "exact": (
            "decks == 8",
            "classical",
            near((2_230_518_282_592_256 - 2_292_252_566_437_888) / 4_998_398_275_503_360, 1e-14),
        ),
        "device": (
            "gamma > 1.57 and max_two_qubit_gates == 18 and abs(exact - routed) < 1e-6",
            "ideal",
            near(72713 / 371293),
        ),
    },
    "entanglers": {
        "entanglers": ("two_qubit_gates == 2 and ideal > 0", "noisy", near(0.0981, 1e-3)),
    },
    "gambling": {
        "curves": ("99 < penalty < 101", "ideal", near(-0.070015)),
        "penalties": (WILLOW, "largest_penalty", near(24, 1)),
    },
    "poker": {"poker": ("game == 'nash-shapley-poker'", "ideal", near(7 / 8))},
    "blackjack": {
        "quantum_chart": ("table == 'play' and hand == '16'", "7", "H"),
        "expectation": (FULL, "simulated", near(0.358557)),
        "break_even": ("index == 0", "gamma", near(0.196469)),
    },
    "coop": {
        "ranking": ("index == 0", "advantage", near(0.007577)),
        "best_games": ("index == 0", "willow_pink", near(-0.0829, 1e-3)),
    },
    "counting": {
        "effects": ("gamma == 0", "Hi-Lo", near(0.96185, 1e-4)),
        "sign_changes": ("what == 'Hi-Lo'", "gamma", near(0.695, 1e-3)),
        "worth": ("gamma > 1.57", "tags", "0 -1 -1 -1 -1 -1 0 0 +1 +1"),
    },
    "dealer_moves": {
        "dealer_IZ": (FULL, "simulated", near(-1 / 10)),
        "dealer_IXYZ": (FULL, "simulated", near(-227 / 1680)),
        "house_rules": ("rule == 'none'", "simulated", near(43 / 420)),
        "gamma_limits": ("theta > 1.57", "max_gamma", near(0.651137)),
    },
    "decoherence": {
        # Full dephasing is a dealer who plays I or Z at random.
        "decoherence": ("channel == 'dephasing' and p == 1", "adapted_simulated", near(-1 / 10)),
        "break_even": ("channel == 'amplitude-damping'", "adapted", near(0.2365, 1e-4)),
    },
    "device_vs_ideal": {
        "points": ("0.78 < gamma < 0.79", "routed", near(1 / 56, 1e-5)),
        "at_full_entanglement": (f"{WILLOW} and encoding == 'rank'", "noisy", near(0.0826, 1e-4)),
    },
    "machines": {
        "snackjack": ("chip == 'kingston'", "mitigated", near(43 / 420, 0.005)),
        "shoe": ("dead_couplers > 0", "gates_on_them", 0),
    },
    "noise_threshold": {
        "curves": ("scale == 0", "gain", near(43 / 420 + 1 / 60)),
        "thresholds": ("value == 'noisy'", "edge_gone_at", near(5.5, 0.5)),
    },
    "nonlocal_games": {
        "games": ("game == 'g14'", "noisy", near(0.9841, 1e-4)),
        "ghz": ("game == 'ghz:5'", "classical", near(5 / 8)),
        "largest_ghz": (WILLOW, "qubits", 5),
    },
    "ewl_games": {
        "dilemma": ("gamma > 0.7", "payoff_0", near(3)),
        "best": ("game == 'prisoners-dilemma'", "noisy", near(2.496, 1e-3)),
    },
    "noisy_landscape": {
        "winning_region": (f"{WILLOW} and value == 'mitigated'", "best", near(0.0997, 1e-4)),
    },
    "shoe": {
        "encodings": ("encoding == 'shoe'", "routed", near(43 / 420, 1e-5)),
        "blackjack": (f"{WILLOW} and max_hits == 'any'", "mitigated", near(0.35256, 1e-5)),
    },
    "topologies": {
        "topologies": (WILLOW, "mean_two_qubit_gates", near(8, 0.5)),
    },
}


def test_the_studies_are_listed(capsys):
    runpy.run_module("experiments", run_name="__main__")
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines()[2:]}
    assert listed >= {
        "paper",
        "device_vs_ideal",
        "noisy_landscape",
        "topologies",
        "noise_threshold",
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", experiments.studies())
def test_each_study_draws_a_figure_and_gets_each_table_right(name, tmp_path):
    run(importlib.import_module(f"experiments.{name}").study, ["--quick", "--out", str(tmp_path)])
    assert {path.read_bytes()[:4] for path in tmp_path.glob("*.png")} == {b"\x89PNG"}
    assert {path.stem for path in tmp_path.glob("*.csv")} == FIGURES[name].keys()
    for table, (rows, column, expected) in FIGURES[name].items():
        found = pd.read_csv(tmp_path / f"{table}.csv").query(rows)[column]
        assert len(found) and found.tolist() == [expected] * len(found), (table, found)
