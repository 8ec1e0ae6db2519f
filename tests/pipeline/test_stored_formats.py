"""What a release stored opens whole. The folders in `tests/records` are never written again."""

import json
import shutil
from pathlib import Path

import cirq
import numpy as np
import pytest

import qbj
from qbj.blackjack.comparison.game import Blackjack
from qbj.blackjack.gates.ewl import round_parameters
from qbj.devices.processors import load_processor
from qbj.pipeline.model import DeviceModel
from qbj.pipeline.tasks import Program, Tasks
from qbj.records.lines import decode, encode_all
from tests.pipeline.helpers import assert_same_points

FORMAT_1 = Path(__file__).parent.parent / "records" / "format_1"
FORMAT_2 = FORMAT_1.with_name("format_2")
FORMAT_3 = FORMAT_1.with_name("format_3")


def test_the_first_format_still_opens_whole():
    expected = json.loads((FORMAT_1 / "expected-report.json").read_text())["runs"]
    runs = qbj.report(FORMAT_1).to_dict()["runs"]
    assert len(runs) == len(expected) == 2
    for run, stored in zip(runs, expected, strict=True):
        assert_same_points(run, stored)
        assert (run | {"points": 0}).items() >= (stored | {"points": 0}).items()
    frame = qbj.load_records(FORMAT_1)
    assert frame.groupby("encoding").size().to_dict() == {"rank": 24, "strategy": 12}
    for name in frame.circuit.unique():
        assert "gamma" in cirq.parameter_names(cirq.read_json(FORMAT_1 / f"circuit-{name}.json"))


def test_a_folder_of_the_first_format_resumes(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    before = qbj.report(tmp_path)
    (run,) = (run for run in before.runs if run.encoding == "strategy")
    again = qbj.compare(run.rules, encoding="strategy", gamma="pi/2", out=tmp_path)
    assert (again.computed, qbj.report(tmp_path)) == (0, before)
    assert_same_points(again.to_dict(), run.to_dict())
    assert qbj.compare(run.rules, encoding="strategy", gamma=1, out=tmp_path).computed == 6
    assert [len(run.points) for run in qbj.report(tmp_path).runs] == [1, 2]


def test_a_task_has_the_id_that_the_first_release_gave_it():
    circuit = cirq.read_json(FORMAT_1 / "circuit-cb59ea6dfc4fc37aee095630de647f9e.json")
    identity = {"rules": qbj.Rules(deck=(0, 3, 5)).to_dict(), "deal": "2,2 v 2"}
    model = DeviceModel(circuit, load_processor("willow_pink"))
    point = round_parameters(np.zeros(1), np.array([np.pi / 2]), np.eye(2, dtype=complex)[None])
    tasks = Tasks(
        Program(identity, "willow_pink", None, model, task_fields=Blackjack.task_fields),
        point,
        shots=1,
    )
    assert tasks.ids == ["366ae357e7725ad49d8464c2287594a7"]


def assert_holds(found, stored, path=""):
    """Every stored field is still there, with its value. Fields may have been added."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value, f"{path}.{key}")
    elif isinstance(stored, list):
        for at, pair in enumerate(zip(found, stored, strict=True)):
            assert_holds(*pair, f"{path}[{at}]")
    elif isinstance(stored, float):
        assert found == pytest.approx(stored, rel=1e-9, abs=1e-9), path
    else:
        assert found == stored, path


def test_the_second_format_still_opens_whole():
    """It has a budget, a witness, measured readout, engine jobs, an import and three games."""
    expected = json.loads((FORMAT_2 / "expected-report.json").read_text(encoding="utf-8"))
    assert (len(expected["runs"]), len(expected["games"])) == (5, 3)
    assert_holds(qbj.report(FORMAT_2).to_dict(), expected)
    frame = qbj.load_records(FORMAT_2)
    assert (len(frame), frame.shots.sum(), frame.job_id.nunique()) == (113, 14_800, 6)


def test_a_folder_of_the_second_format_resumes(tmp_path):
    shutil.copytree(FORMAT_2, tmp_path, dirs_exist_ok=True)
    place = {"device": "line:2", "encoding": "strategy", "depolarize": 0.05, "out": tmp_path}
    asked = {"gamma": 1, "dealer_move": "Z", "witness": True, "shots": 200}
    assert qbj.compare(qbj.Rules(deck=(0, 3, 5)), **place, **asked).computed == 0


def test_the_third_format_still_opens_whole():
    """It has a calibration, predictions, another entangler, feed-forward and games' own results."""
    expected = json.loads((FORMAT_3 / "expected-report.json").read_text(encoding="utf-8"))
    assert (len(expected["runs"]), len(expected["games"])) == (2, 4)
    assert_holds(qbj.report(FORMAT_3).to_dict(), expected)


def test_a_stored_export_still_takes_counts(tmp_path):
    shutil.copytree(FORMAT_2 / "imported", tmp_path, dirs_exist_ok=True)
    counts = {
        f"circuits/{path.name}": cirq.sample(cirq.read_json(path), repetitions=100, seed=5)
        for path in (tmp_path / "circuits").iterdir()
    }
    assert qbj.import_counts(tmp_path, counts, bit_order="cirq", name="another").missing == 0
    assert {run.sampler for run in qbj.report(tmp_path).runs} == {"another", "cirq.sample"}


def test_an_old_samplers_shots_are_not_corrected_for_a_models_readout_errors(tmp_path):
    place = {"encoding": "strategy", "gamma": "pi/2", "device": "weber", "out": tmp_path}
    sampler = cirq.Simulator(seed=1)
    live = qbj.compare(**place, sampler=sampler, shots=200, correct_readout=False)
    for path in tmp_path.glob("*.jsonl"):  # As 0.2.0 wrote them.
        records = [decode(line) | {"format_version": 2} for line in path.read_text().splitlines()]
        old = [{n: value for n, value in record.items() if n != "about"} for record in records]
        path.write_bytes(encode_all(old))
    assert qbj.report(tmp_path).runs[0].points[0].mitigated == live.points[0].mitigated
