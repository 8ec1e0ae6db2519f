import importlib
import runpy

import nbclient
import nbformat
import pandas as pd
import pytest

import experiments
from experiments._study import run
from tests.test_package import ROOT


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


@pytest.mark.parametrize("name", experiments.studies())
def test_each_study_ends_with_a_figure_and_a_table(name, tmp_path):
    run(importlib.import_module(f"experiments.{name}").study, ["--quick", "--out", str(tmp_path)])
    assert {path.read_bytes()[:4] for path in tmp_path.glob("*.png")} == {b"\x89PNG"}
    assert min(len(pd.read_csv(path)) for path in tmp_path.glob("*.csv")) > 0


def test_the_noise_threshold_of_the_strategy_encoding():
    # Three CZs leave the state alone with chance (1 − 16p/15)³, and the gain shrinks with that.
    study = importlib.import_module("experiments.noise_threshold").study
    halved = study(quick=True).tables["thresholds"].gain_halved_at
    assert halved.tolist() == pytest.approx([15 / 16 * (1 - 0.5 ** (1 / 3))] * 2, rel=0.03)


def test_the_tutorial_runs(tmp_path):
    notebook = nbformat.read(ROOT / "docs" / "tutorial.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=900)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 2
    assert any("43/420" in output.get("text", "") for output in outputs)
