"""A machine's points carry what its calibration predicts, live and from the folder alone."""

import dataclasses
import shutil

import cirq
import numpy as np
import pytest

import qbj
from tests.bundles.test_round_trip import SMALL, chip, record
from tests.devices.snapshots import snapshot

DEVICE = snapshot("manila")
QUICK = {"encoding": "strategy", "device": DEVICE, "gamma": "0.5:1.5:3"}


def assert_predicts(points, modelled):
    for point, exact in zip(points, modelled, strict=True):
        expected = {name: getattr(exact, name) for name in dataclasses.asdict(point.predicted)}
        assert dataclasses.asdict(point.predicted) == pytest.approx(expected, abs=1e-6)
        assert point.pull == pytest.approx((point.noisy - exact.noisy) / point.noisy_stderr, 1e-3)


def test_a_sampler_that_follows_the_calibration_has_small_pulls(tmp_path):
    sampler = qbj.ExactNoiseSimulator(qbj.load_calibration(DEVICE).noise_model(), seed=1)
    result = qbj.compare(SMALL, sampler=sampler, shots=4000, out=tmp_path, **QUICK)
    assert_predicts(result.points, qbj.compare(SMALL, **QUICK).points)
    assert max(abs(point.pull) for point in result.points) < 3
    assert qbj.report(tmp_path).runs[0].points[0].pull == pytest.approx(result.points[0].pull)
    assert result.to_dataframe().predicted_noisy[0] == result.points[0].predicted.noisy
    pulls = result.plot().axes[0].child_axes[0].lines[-1].get_ydata()
    assert list(pulls) == [point.pull for point in result.points]


def test_an_export_keeps_its_calibration(tmp_path, caplog):
    folder, device = tmp_path / "run", shutil.copyfile(DEVICE, tmp_path / "props.json")
    options = QUICK | {"extrapolate": True}
    asked = options | {"device": device, "format": "cirq"}
    bundle = qbj.export_circuits(SMALL, out=folder, shots=1000, **asked)
    device.unlink()
    record(folder, chip(bundle))
    (run,) = qbj.report(folder).runs
    assert_predicts(run.points, qbj.compare(SMALL, **options).points)
    assert run.points[-1].pull > 5  # These counts have no noise at all.
    (path,) = folder.glob("noise-*.json")
    path.write_text(path.read_text().replace("0.0", "0.1"))
    assert qbj.report(folder).runs[0].points[0].predicted is None
    assert "missing or damaged" in caplog.text


def test_the_other_games_are_predicted_too():
    on_sampler = {"device": DEVICE, "sampler": cirq.Simulator(seed=1), "shots": 10}
    chsh = qbj.nonlocal_game("chsh", **on_sampler)
    assert chsh.predicted.noisy == pytest.approx(qbj.nonlocal_game("chsh", device=DEVICE).noisy)
    ran, exact = (qbj.ewl("chicken", gamma=0, **each) for each in (on_sampler, {"device": DEVICE}))
    assert [each.predicted.noisy for each in ran.points[0].equilibria] == pytest.approx(
        [np.mean(each.noisy) for each in exact.points[0].equilibria]
    )


def test_with_no_calibration_nothing_is_predicted():
    options = QUICK | {"device": "line:2", "sampler": cirq.Simulator(seed=1), "shots": 5}
    assert qbj.compare(SMALL, **options).to_dict()["points"][0]["predicted"] is None
