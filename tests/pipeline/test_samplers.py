import errno
import shutil

import cirq
import numpy as np
import pytest
from cirq_google.engine import engine_validator, virtual_engine_factory

import qbj
from qbj.devices import engine
from qbj.pipeline.runners import base as runners
from qbj.records.journal import Journal
from tests.pipeline.helpers import compare


class Watched(cirq.Sampler):
    def __init__(self):
        self.calls, self._simulator = [], cirq.Simulator(seed=1)

    def run_sweep(self, program, params, repetitions=1):
        self.calls.append((cirq.parameter_names(program), len(params), repetitions))
        return self._simulator.run_sweep(program, params, repetitions)


def test_each_deal_is_one_parameterised_program_with_a_sweep(tmp_path):
    sampler = Watched()
    result = compare(tmp_path, "0:pi/2:3", shots=4_000, sampler=sampler)
    assert sampler.calls[:2] == [(set(), 1, 4_000)] * 2  # These measure its readout errors.
    assert (
        sampler.calls[2:] == [({"gamma", "theta", "move_x", "move_z", "move_axis"}, 3, 4_000)] * 16
    )
    assert all(
        abs(point.mitigated - point.ideal) < 4 * point.stderr + 1e-9 for point in result.points
    )
    assert "run by Watched" in result.title
    # The sampler's shots and the noise model's are never mixed.
    assert compare(tmp_path, "0:pi/2:3", shots=4_000, sampler=sampler).computed == 0
    assert compare(tmp_path, "0:pi/2:3", shots=4_000).computed == 48


@pytest.mark.parametrize("shots", [40, 250])
def test_no_call_exceeds_the_engines_limit_on_repetitions(monkeypatch, shots):
    monkeypatch.setattr(runners, "MAX_REPETITIONS", 100)
    sampler = Watched()
    assert compare(None, "0:1:3", shots=shots, sampler=sampler).shots == shots
    sizes = [points * repetitions for _, points, repetitions in sampler.calls]
    assert max(sizes) <= 100
    assert sum(sizes) == (16 * 3 + 2) * shots


def test_the_engine_path_on_the_noisy_virtual_machine(monkeypatch, cli):
    virtual = virtual_engine_factory.create_default_noisy_quantum_virtual_machine(
        "rainbow", simulator_class=cirq.DensityMatrixSimulator, seed=1
    )
    monkeypatch.setattr(engine, "build_engine", {"mine": virtual}.__getitem__)

    flags = "compare", "--encoding=strategy", "--gamma=pi/2", "--set=deck=0,3,5"
    document = cli.json(*flags, "--project=mine", "--processor=rainbow", "--shots=200")
    (point,), (modelled,) = document["points"], cli.json(*flags, "--device=rainbow")["points"]
    assert (document["device"], document["sampler"]) == ("rainbow", "the Quantum Engine of mine")
    assert point["tvd"] > 0.02
    assert abs(point["mitigated"] - modelled["mitigated"]) < 4 * point["stderr"]
    assert "Cannot reach" in cli.error(*flags, "--project=mine", "--processor=x", "--shots=1")


def test_the_engine_path_on_the_noiseless_virtual_engine(monkeypatch, tmp_path):
    virtual = virtual_engine_factory.create_noiseless_virtual_engine_from_latest_templates()
    monkeypatch.setattr(engine, "build_engine", lambda project: virtual)
    arguments = {"gamma": "pi/2", "shots": 2_000, "project": "mine", "processor": "willow_pink"}
    (point,) = qbj.compare(qbj.Rules(deck=(0, 3, 5)), out=tmp_path, **arguments).points
    assert point.discarded == pytest.approx(0, abs=1e-12)
    assert abs(point.mitigated - point.ideal) < 6 * point.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--project=p", "--processor=q"], "Give --shots"),
        (["--project=p", "--shots=1"], "both a project and a processor"),
        (["--project=p", "--processor=q", "--shots=1", "--device=weber"], "leave out device"),
        (["--project=p", "--processor=q", "--shots=1", "--workers=2"], "Leave out workers"),
        (["--workers=0"], "workers must"),
        (["--scheduler=nowhere"], "tcp://HOST:PORT"),
        (["--scheduler=tcp://127.0.0.1:1", "--workers=2"], "not both"),
    ],
)
def test_bad_input(cli, flags, cause):
    assert cause in cli.error("compare", *flags)


@pytest.fixture
def lasting(monkeypatch, tmp_path):
    monkeypatch.setenv("QBJ_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data" / "records"


class Faulty(Watched):
    """Passes the results of its last call through a function."""

    def __init__(self, fault):
        super().__init__()
        self._fault = fault

    def run_sweep(self, program, params, repetitions=1):
        results = super().run_sweep(program, params, repetitions)
        return self._fault(results) if len(self.calls) == 18 else results


def test_a_failure_in_the_last_call_keeps_the_others(lasting):
    sampler = Faulty(lambda results: 1 / 0)
    with pytest.raises(ZeroDivisionError) as caught:
        compare(None, 0, shots=10, sampler=sampler)
    (folder,) = lasting.iterdir()
    assert f"add --out {folder}" in caught.value.__notes__[0]
    assert compare(folder, 0, shots=10, sampler=sampler).computed == 1


def test_a_failure_after_the_last_call_keeps_them_all(lasting):
    class Broken(qbj.Mitigation):
        def combine(self, estimate, variants):
            raise qbj.InputError("Broken.")

    with pytest.raises(qbj.InputError, match=f"Broken. The results so far are kept in {lasting}"):
        compare(None, 0, shots=10, sampler=Watched(), mitigation=[Broken()])
    assert qbj.load_records(*lasting.iterdir()).shots.sum() == 160


def test_shots_with_no_folder_get_a_lasting_one_that_is_named_first(lasting, caplog):
    with pytest.raises(qbj.InputError, match="device"):
        compare(None, 0, shots=10, sampler=Watched(), device="line:1")
    assert not list(lasting.glob("*"))
    sampler, notices = Watched(), []
    run = sampler.run_sweep
    sampler.run_sweep = lambda *arguments: notices.append(caplog.text) or run(*arguments)
    compare(None, 0, shots=10, sampler=sampler, correct_readout=False)
    (folder,) = lasting.iterdir()
    assert str(folder) in notices[0]
    assert qbj.load_records(folder).shots.sum() == 160


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda results: results * 2, "there are 2 for 1 points"),
        (lambda _: [cirq.ResultDict(measurements={"m": np.ones((10, 2), int)})], "no measurement"),
        (lambda _: [cirq.ResultDict(measurements={"round": np.ones((10, 3), int)})], "of 2 bits"),
    ],
)
def test_results_that_do_not_fit_are_saved_as_they_came(tmp_path, fault, cause):
    with pytest.raises(qbj.InputError, match=cause):
        compare(tmp_path, 0, shots=10, sampler=Faulty(fault))
    assert cirq.read_json(*tmp_path.glob("unread-*.json"))[0].repetitions == 10
    assert len(qbj.load_records(tmp_path)) == 17


def test_counts_that_the_folder_has_no_room_for_go_elsewhere(tmp_path, lasting, monkeypatch):
    out, write = tmp_path / "out", Journal._write

    def write_elsewhere(file, lines):
        if str(out) in str(file.name):
            raise OSError(errno.ENOSPC, "No space left on device")
        write(file, lines)

    def fill_the_disk(results):
        monkeypatch.setattr(Journal, "_write", staticmethod(write_elsewhere))
        return results

    sampler = Faulty(fill_the_disk)
    with pytest.raises(qbj.InputError, match=f"no space left.* last results are in {lasting}"):
        compare(out, 0, shots=10, sampler=sampler)
    shutil.copy(*lasting.glob("*/*.jsonl"), out)
    assert compare(out, 0, shots=10, sampler=sampler).computed == 0


def test_a_call_is_within_the_engines_limit():
    assert runners.MAX_REPETITIONS <= engine_validator.MAX_TOTAL_REPETITIONS
