import json
from xml.etree import ElementTree

import cirq
import numpy as np
import pytest

import qbj

PAPER = ("--encoding", "paper")
DEAL = ("--deal", "A,2 v 3")


def test_the_diagram_follows_the_papers_figures(cli, tmp_path):
    text = cli.text("circuit", *DEAL, *PAPER, "--svg", tmp_path / "round.svg")
    # The three states of equation 19.
    shown = ["|01010111⟩", "|10100000⟩", "|00001000⟩", "J†(γ,θ)", "Hit if |d| < 6", "Figure 3"]
    labels = "\n".join(ElementTree.parse(tmp_path / "round.svg").getroot().itertext())
    assert all(label in text and label in labels for label in shown)
    assert text.count("×") == 16 and text.endswith("37 qubits\n")
    classical = cli.text("circuit", *DEAL, *PAPER, "--no-ewl")
    assert "Figure 2" in classical and "J(" not in classical


@pytest.mark.parametrize("encoding", ["rank", "paper"])
@pytest.mark.parametrize("width", [1, 60, 80])
def test_a_narrow_terminal_gets_every_gate(encoding, width):
    round_ = qbj.circuit("A,2 v 3", encoding=encoding)
    whole, folded = round_.to_text(), round_.to_text(width)
    assert all(
        whole.count(label) == folded.count(label) for label in ("Hit", "@", "M", "γ", "gamma")
    )
    assert width == 1 or max(len(line) for line in folded.splitlines() if "─" in line) <= width


def test_sample_repeats_with_its_seed(cli):
    first, second = (cli.json("sample", *DEAL, *PAPER, "--shots", 200, "--seed", 5) for _ in "12")
    assert first == second
    assert (first["qubits"], sum(row["count"] for row in first["outcomes"])) == (37, 200)
    classical = cli.json("sample", *DEAL, *PAPER, "--shots", 20, "--strategy", "Y", "--no-ewl")
    assert {row["strategy_bits"] for row in classical["outcomes"]} == {"11"}


def test_sweep_scatters_about_the_exact_value_as_its_errors_say(cli):
    grid = ("--gamma", "0:pi/2:9", "--theta", "0:pi/2:9")
    points = cli.json("sweep", *PAPER, *grid, "--shots", 200, "--seed", 1)["points"]
    scores = np.array([(p["simulated"] - p["exact"]) / p["stderr"] for p in points])
    assert abs(scores.mean()) < 4 / 9
    assert 0.7 < scores.std() < 1.3


def test_compile_hit(cli):
    found = cli.json("compile", "--hit", *PAPER)
    circuit, registers = (
        cirq.read_json(json_text=json.dumps(found[k])) for k in ("circuit", "registers")
    )
    assert found["two_qubit_gates"] == sum(op.gate == cirq.CZ for op in circuit.all_operations())
    assert (found["qubits"], found["depth"]) == (len(circuit.all_qubits()), len(circuit))
    sizes = {
        "deck": 8,
        "copy": 8,
        "hand": 8,
        "control": 3,
        "strategy": 1,
        "ancilla": found["qubits"] - 28,
    }
    for end in ("before", "after"):
        assert {name: len(qubits[end]) for name, qubits in registers.items()} == sizes
    assert str(found["two_qubit_gates_unrouted"]) in cli.text("compile", "--hit")
    assert len(qbj.compile_hit().to_dataframe()) == found["qubits"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("compile",), "Nothing to compile"),
        (("compile", "--hit", "--encoding", "rank"), "not of 'rank'"),
        (("compile", "--hit", *DEAL, "--gamma", "1"), "--deal or --gamma"),
        (("compile", "--hit", "--device", "rainbow"), "too small"),
        (("compile", *DEAL, *PAPER, "--set", "decks=2"), "at most 12 cards"),
        (("sweep", *PAPER), "Give --shots"),
        (("sweep", *PAPER, "--shots", 10**6), "at most 100,000,000"),
        (("sample", *DEAL, *PAPER, "--shots", 10**9), "at most 100,000,000"),
        (("circuit", *DEAL, *PAPER, "--set", "decks=17"), "136 cards"),
        (("circuit", *DEAL, *PAPER, "--rules", "snackjack-ethier"), "--encoding strategy"),
    ],
)
@pytest.mark.timeout(120)  # A limit that is gone would start a billion rounds.
def test_refusals(cli, arguments, message):
    assert message in cli.error(*arguments)


def test_openqasm_is_refused_before_any_file_is_written(cli, tmp_path):
    files = ("--qasm", tmp_path / "round.qasm", "--svg", tmp_path / "round.svg")
    assert "no loops" in cli.error("circuit", *DEAL, *PAPER, *files)
    assert not list(tmp_path.iterdir())
