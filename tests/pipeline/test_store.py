import dataclasses
import shutil

import cirq
import pytest
from cirq_google import NoiseModelFromGoogleNoiseProperties
from cirq_google.engine import virtual_engine_factory
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj.pipeline.model import DeviceModel
from qbj.records import lines
from tests.pipeline.helpers import assert_same_points, compare


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def copy_into(source, target):
    shutil.copytree(source, target, dirs_exist_ok=True)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"shots": 300, "seed": 1},
        {"shots": 300, "seed": 1, "extrapolate": True, "gamma": "0.5:1:2", "theta": "1:2:3"},
        {
            "rules": qbj.Rules(deck=(0, 3, 5)),
            "encoding": "rank",
            "device": "willow_pink",
            "depolarize": None,
        },
        {"rules": qbj.Rules(decks=2, peek=True, double="any"), "strategy": cirq.X**0.3},
    ],
)
def test_records_give_the_figures_of_an_unrecorded_run(tmp_path, arguments):
    recorded = compare(tmp_path, **arguments).to_dict()
    assert_same_points(recorded, compare(None, **arguments).to_dict())
    assert qbj.report(tmp_path).to_dict() == {"runs": [recorded]}


@pytest.mark.parametrize("shots", [None, 100])
def test_the_same_command_again_computes_nothing(tmp_path, monkeypatch, shots):
    first = compare(tmp_path, shots=shots)
    before = contents(tmp_path)
    for method in ("observe", "prepare"):
        monkeypatch.delattr(DeviceModel, method)
    again = compare(tmp_path, shots=shots)
    assert (first.computed, again.computed) == (32, 0)
    assert (again.to_dict(), contents(tmp_path)) == (first.to_dict(), before)


def test_more_shots_and_points_compute_only_what_is_missing(tmp_path):
    compare(tmp_path, shots=100, seed=1)
    assert compare(tmp_path, shots=200, seed=1).computed == 32
    assert compare(tmp_path, "0:1:3", shots=200, seed=1).computed == 16
    frame = qbj.load_records(tmp_path)
    assert frame.groupby("task").shots.sum().tolist() == [200] * 48
    assert frame.seed.nunique() == len(frame) == 80
    assert compare(tmp_path, shots=50).shots == 200
    assert [(run.shots, len(run.points)) for run in qbj.report(tmp_path).runs] == [(200, 3)]


def test_a_lost_batch_is_replaced_by_one_that_is_not_already_there(tmp_path):
    compare(tmp_path, shots=100, seed=1)
    (first,) = tmp_path.glob("*.jsonl")
    compare(tmp_path, shots=200, seed=1)
    first.unlink()
    assert compare(tmp_path, shots=200, seed=1).shots == 200


@pytest.mark.parametrize(
    "change",
    [
        {"depolarize": 0.06},
        {"device": "grid:1x2"},
        {"strategy": "H"},
        {"theta": 1},
        {"rules": qbj.Rules(decks=2)},
    ],
)
def test_whatever_decides_a_result_changes_its_task(tmp_path, change):
    compare(tmp_path)
    assert compare(tmp_path, **change).computed >= 32


def test_runs_share_the_tasks_they_have_in_common(tmp_path):
    compare(tmp_path, gamma=0)
    hits = sum(row.best[0] == "X" for row in qbj.table(gamma=0).deals)
    assert compare(tmp_path, gamma=0, strategy="I").computed == hits == 3


def test_copied_folders_merge_without_counting_a_batch_twice(tmp_path):
    a, b, same, merged = (tmp_path / name for name in "abcd")
    compare(a, shots=100, seed=1)
    compare(same, shots=100, seed=1)
    copy_into(a, b)
    compare(b, shots=250, seed=2)
    for source in (a, b, same):
        copy_into(source, merged)
    copy_into(a, merged / "backup")
    assert qbj.report(merged) == qbj.report(b)

    compare(tmp_path / "other", shots=100, seed=3)
    copy_into(tmp_path / "other", merged)
    assert [run.shots for run in qbj.report(merged).runs] == [350]


def test_trajectories_are_recorded_as_shots(tmp_path, monkeypatch):
    monkeypatch.setattr(DeviceModel, "is_exact", property(lambda _: False))
    monkeypatch.setattr("qbj.pipeline.tasks.DEFAULT_TRAJECTORIES", 20)
    result = compare(tmp_path, gamma=0, seed=1)
    assert result.points[0].stderr > 0
    assert_same_points(result.to_dict(), compare(None, gamma=0, seed=1).to_dict())
    assert qbj.load_records(tmp_path).shots.tolist() == [20] * 16


@pytest.fixture
def recorded(tmp_path):
    compare(tmp_path, shots=100, seed=1)
    (path,) = tmp_path.glob("*.jsonl")
    return path


def test_a_torn_last_line_is_skipped_with_a_warning_and_computed_again(recorded, caplog):
    whole = qbj.report(recorded.parent)
    recorded.write_bytes(recorded.read_bytes()[:-40])
    assert [len(run.points) for run in qbj.report(recorded.parent).runs] == [1]
    assert f"torn last line of {recorded}, line 51" in caplog.text
    assert compare(recorded.parent, shots=100, seed=1).computed == 1
    assert qbj.report(recorded.parent) == whole


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda line: line[:50], "not JSON"),
        (lambda line: "\0" * 30, "not JSON"),
        (lambda line: line.replace('"shots":100', '"shots":900'), "checksum"),
        (lambda line: line.replace('"format_version":3', '"format_version":4'), "format version 4"),
        (lambda line: "[1, 2]", "not a qbj record"),
    ],
)
def test_damage_names_the_file_and_the_line(recorded, cli, damage, cause):
    text = recorded.read_text().splitlines()
    text[29] = damage(text[29])
    recorded.write_text("\n".join(text))
    before = contents(recorded.parent)
    for command in (["report"], ["compare", "--out"]):
        message = cli.error(*command, recorded.parent)
        assert f"{recorded}, line 30" in message
        assert cause in message
    assert contents(recorded.parent) == before


def test_records_survive_an_editor_or_a_checkout_on_windows(recorded):
    whole = qbj.report(recorded.parent)
    recorded.write_bytes(b"\xef\xbb\xbf" + recorded.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert qbj.report(recorded.parent) == whole


@given(st.integers(0), st.integers(0, 255))
def test_no_change_of_one_byte_passes_as_another_record(position, byte):
    fields = {"counts": {"01": 12}, "gamma": 0.25}
    line = bytearray(lines.encode("batch", fields))
    line[position % len(line)] = byte
    try:
        record = lines.decode(bytes(line))
    except lines.UnreadableLineError:
        return
    assert record == {"format_version": 2, "kind": "batch"} | fields


@pytest.mark.parametrize("figure", ["t1_ns", "tphi_ns", "gate_pauli_errors", "gate_times_ns"])
def test_a_change_of_calibration_changes_the_tasks(tmp_path, figure):
    properties = virtual_engine_factory.load_device_noise_properties("rainbow")
    scaled = {key: value * 1.0001 for key, value in getattr(properties, figure).items()}
    for each, computed in [({}, 16), ({}, 0), ({figure: scaled}, 16)]:
        noise = NoiseModelFromGoogleNoiseProperties(dataclasses.replace(properties, **each))
        assert (
            compare(tmp_path, 0, device="rainbow", noise=noise, depolarize=None).computed
            == computed
        )
