import json
from xml.etree import ElementTree

import cirq
import pandas as pd
import pytest

from tests.processes import run_python

DEAL = ("--deal", "2,2 v A")
ONE_HIT = ("max_hits=1", "peek=false", "double=none", "split_hands=1", "surrender=false")
CUT_BLACKJACK = ("--rules", "blackjack", *(f"--set={setting}" for setting in ONE_HIT))


def test_table(cli):
    document = cli.json("table", *DEAL)
    assert (document["expectation"], document["exact"]) == (43 / 420, "43/420")
    assert document["deals"][0].items() >= {
        "player": [2, 2], "up": 1, "weight": 2 / 168, "stand": -0.6, "hit": -0.6, "e00": -1,
        "e10": -0.6, "double": None, "split": None, "surrender": None, "best": ["I", "X", "Z"],
        "value": -0.6,
    }.items()  # fmt: skip
    assert "= -1/60" in cli.text("table", "--moves", "classical")


@pytest.mark.parametrize("arguments", [["table"], ["--help"], ["compare", "--help"]])
def test_the_exact_game_and_help_do_not_import_cirq(arguments):
    imports = run_python("-X", "importtime", "-m", "qbj", *arguments).stderr
    assert "typer" in imports
    assert "cirq" not in imports


def test_circuit(cli, tmp_path):
    svg, qasm = tmp_path / "c.svg", tmp_path / "c.qasm"
    document = cli.json("circuit", *DEAL, "--svg", svg, "--qasm", qasm)
    circuit = cirq.read_json(json_text=json.dumps(document["circuit"]))
    assert len(circuit.all_qubits()) == document["qubits"] == 10
    assert cirq.parameter_names(circuit) == {"gamma", "theta"}
    assert "Hit" in "".join(ElementTree.parse(svg).getroot().itertext())
    assert "OPENQASM" in qasm.read_text()
    assert "Rx(gamma)" in cli.text("circuit", *DEAL, "--encoding", "strategy")


def test_sample(cli):
    arguments = ("sample", "--deal", "A,3 v 2", "--strategy", "i", "--shots", 50, "--seed", 1)
    document = cli.json(*arguments)
    assert document["mean"] == 1
    assert 0 < document["stderr"] < 0.1  # Shots that all agree are still not exact.
    assert sum(row["count"] for row in document["outcomes"]) == 50
    assert document["outcomes"][0].keys() == {
        "strategy_bits",
        "player",
        "dealer",
        "payoff",
        "count",
    }
    assert "+1.000000 ± 0.060000" in cli.text(*arguments)


def test_sweep(cli, tmp_path):
    plot, csv = tmp_path / "new" / "s.png", tmp_path / "s.csv"
    grid = ("--gamma", "0:pi/2:2", "--theta", "0:90deg:2", "--encoding", "strategy")
    points = cli.json("sweep", *grid, "--plot", plot, "--csv", csv)["points"]
    assert [point["exact"] for point in points] == pytest.approx([-1 / 60] * 3 + [43 / 420])
    pd.testing.assert_frame_equal(pd.read_csv(csv), pd.DataFrame(points).drop(columns="params"))
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "+0.102381" in cli.text("sweep", *grid)


def test_compile(cli):
    document = cli.json("compile", *DEAL, "--encoding", "strategy", "--device", "line:3")
    circuit = cirq.read_json(json_text=json.dumps(document["circuit"]))
    assert (document["qubits"], document["two_qubit_gates"], document["depth"]) == (
        2,
        3,
        len(circuit),
    )
    assert document["strategy_bits"] == [0, 1]
    assert (
        document["readout"]["00"].items() >= {"player": None, "dealer": None, "payoff": -1}.items()
    )
    assert "two-qubit gates" in cli.text("compile", *DEAL, "--encoding", "strategy")


def test_compare(cli):
    arguments = ("compare", "--encoding", "strategy", "--gamma", "pi/2", "--device", "Weber")
    document = cli.json(*arguments)
    assert (document["device"], document["two_qubit_gates"]) == ("weber", 6)
    fields = "gamma theta ideal routed noisy mitigated stderr tvd discarded deal_error control gain"
    assert document["points"][0].keys() > set(fields.split())
    assert "the best classical play (γ = 0) under the same noise" in cli.text(*arguments)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["table", "--deal", "A,A v A"], "the shoe has 2 aces"),
        (["table", "--deal", "2,K v A"], "0 cards of value 10"),
        (["table", "--deal", "2 v A"], "not a deal"),
        (["table", "--set", "taget=8"], "Did you mean 'target'"),
        (["table", "--set", "decks"], "not KEY=VALUE"),
        (["table", "--set", "decks=1001"], "from 1 to 1,000"),
        (["table", "--set", "deck=1,1,2"], "can run out"),
        (["table", "--rules", "snakjack"], "Did you mean 'snackjack'"),
        (["table", "--rules", "missing.toml"], "no such file"),
        (["table", "--gamma", "nan"], "not an angle"),
        (["sweep", "--theta", "0:1"], "not a range"),
        (["sweep", "--gamma", "0:1:2000", "--theta", "0:1:2000"], "at most 1,000,000"),
        (["sweep", "--shots", "0"], "shots must"),
        (["sweep", "--plot", "plot.txt"], "no image ending"),
        (["sweep", "--rules", "blackjack"], "--encoding strategy"),
        (["sample", *DEAL, "--shots", "5", "--seed", "-1"], "seed must"),
        (["circuit", *DEAL, "--strategy", "Q"], "Unknown move"),
        (["circuit", *DEAL, "--encoding", "ranks"], "Did you mean 'rank'"),
        (["circuit", *DEAL, "--strategy=X", *CUT_BLACKJACK], "too large for the rank encoding"),
        (["compare", *CUT_BLACKJACK], "too large for the rank encoding"),
        (["compare", "--device", "willow"], "Did you mean 'willow_pink'"),
        (["compare", "--device", "line:4"], "line:4 has 4"),
        (["compare", "--device", "grid:3"], "grid:RxC"),
        (["compare", "--device", "line:9", "--depolarize", "nan"], "not a number"),
        (["compare", "--depolarize", "0.1"], "no noise of its own"),
    ],
)
def test_bad_input(cli, arguments, cause):
    assert cause in cli.error(*arguments)


def test_an_output_folder_that_cannot_be_written(cli, tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot write" in cli.error("compare", "--plot", tmp_path / "file" / "plot.png")
    assert "is a folder" in cli.error("table", "--csv", tmp_path)
