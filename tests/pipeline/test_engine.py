"""No shot that the engine has taken is lost, or paid for twice."""

import os
import re
import signal
import threading
import time
from pathlib import Path

import cirq
import pytest
from cirq_google.engine import virtual_engine_factory

import qbj
from qbj.devices import engine
from qbj.pipeline.disk_store import DiskStore
from qbj.records import lines
from qbj.records.folder import Folder
from tests.pipeline.engine_service import Service, small_metrics

RULES = qbj.Rules(deck=(0, 3, 5))
JOBS, SHOTS = 6, 20
WHOLE = JOBS * 2 * SHOTS


@pytest.fixture
def service(monkeypatch, tmp_path_factory):
    service = Service()
    monkeypatch.setattr(engine, "build_engine", {"mine": service}.__getitem__)
    monkeypatch.setenv("QBJ_DATA_DIR", str(tmp_path_factory.mktemp("data")))
    yield service
    service.stream.stop()


def run(out, shots=SHOTS, **arguments):
    place = {"project": "mine", "processor": "chip"} | arguments
    return qbj.compare(RULES, encoding="strategy", gamma="0:pi/2:2", shots=shots, out=out, **place)


def stored(folder):
    index = Folder(folder)
    return list(index.read(index.every_batch()))


def assert_every_shot_is_recorded_once(service, folder):
    def ones(batch):
        return sum(string.count("1") * count for string, count in batch["counts"].items())

    taken = [
        (*ids, job.shots, each)
        for ids, job in service.jobs.items()
        if job.result
        for each in job.ones
    ]
    found = [(b["program_id"], b["job_id"], b["shots"], ones(b)) for b in stored(folder)]
    assert sorted(found) == sorted(taken)


def test_one_config_gives_the_device_the_calibration_and_the_sampler(service, tmp_path):
    result = run(tmp_path)
    assert result.sampler == "the Quantum Engine of mine, snapshot monday, config default"
    assert service.processor.get_config.call_count == 1
    assert {job.selector for job in service.jobs.values()} == {("monday", "default")}
    assert {batch["snapshot"] for batch in stored(tmp_path)} == {"monday"}
    assert_every_shot_is_recorded_once(service, tmp_path)
    for setup in Folder(tmp_path).setups.values():
        assert sum(map(sum, setup["misreads"])) == pytest.approx(0.014 * (1 + 1.2))
    assert qbj.report(tmp_path).runs[0].to_dict() == result.to_dict()
    assert (run(tmp_path).computed, service.paid) == (0, WHOLE)


def test_a_snapshot_and_a_config_can_be_pinned(service, tmp_path):
    service.snapshots["tuesday"] = small_metrics()
    run(tmp_path)
    assert run(tmp_path, snapshot="monday", config="other").computed == 2 * JOBS
    selectors = {job.selector for job in service.jobs.values()}
    assert selectors == {("tuesday", "default"), ("monday", "other")}
    with pytest.raises(qbj.InputError, match="has no snapshot sunday"):
        run(tmp_path, snapshot="sunday")


def test_the_flags_reach_the_engine(service, cli, tmp_path):
    flags = "--project=mine", "--processor=chip", "--encoding=strategy", "--set=deck=0,3,5"
    command = "compare", *flags, "--gamma=0", "--shots=5", f"--out={tmp_path}"
    cli.text(*command, "--snapshot=monday", "--config=other")
    service.snapshots["tuesday"] = small_metrics()
    assert "--snapshot monday --config other" in cli.error(*command)
    cli.text(*command, "--recalibrated=restart")
    frame = qbj.load_records(tmp_path)
    pins = set(zip(frame.snapshot, frame.config, strict=True))
    assert pins == {("monday", "other"), ("tuesday", "default")}


def test_a_processor_with_no_config_and_no_calibration_is_refused(service, tmp_path):
    config = service.processor.get_config()
    service.processor.get_config.side_effect = lambda: None
    service.processor.get_device.return_value = config.effective_device
    service.processor.get_sampler.return_value = config.sampler()
    with pytest.raises(qbj.InputError, match="finds no gate errors"):
        run(tmp_path)
    assert not service.jobs


def test_readout_errors_that_the_calibration_lacks_are_measured(service, tmp_path):
    service.snapshots["monday"]["misread"] = service.snapshots["monday"].pop("one_error")
    assert run(tmp_path).measured_readout
    assert service.paid == WHOLE + 2 * SHOTS


@pytest.mark.parametrize("fault", ["failed", "refused", ConnectionError("lost")])
def test_a_run_without_out_goes_on_after_any_fault(service, fault):
    service.faults[3] = fault
    with pytest.raises(qbj.InputError) as caught:
        run(None)
    folder = re.search(r"add --out (\S+)", str(caught.value))[1]
    assert len(stored(folder)) == 2 * (service.sent - 1)
    assert run(folder).shots == SHOTS
    assert service.paid == WHOLE
    assert_every_shot_is_recorded_once(service, folder)
    assert len({frozenset(batch) for batch in stored(folder)}) == 1


def test_a_refusal_gives_its_reason_and_no_further_job_is_sent(service, tmp_path):
    service.faults[3] = "refused"
    with pytest.raises(qbj.InputError, match=r"did not run the job.*quota is used up"):
        run(tmp_path)
    assert (service.sent, len(stored(tmp_path))) == (3, 2 * 2)


def interrupted(service, folder, slow):
    """Runs until every job is queued and a slow one is awaited, and then presses Ctrl-C."""
    service.faults[slow], returned = "slow", threading.Event()

    def press():
        deadline = time.monotonic() + 60
        while not returned.wait(0.02) and time.monotonic() < deadline:
            if len(service.jobs) == JOBS and len(stored(folder)) == 2 * (slow - 1):
                break
        if not returned.wait(0.2):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        try:
            run(folder)
        finally:
            returned.set()


def test_ctrl_c_leaves_the_jobs_running(service, tmp_path):
    interrupted(service, tmp_path, slow=3)
    assert (run(tmp_path).computed, service.paid, service.cancelled) == (0, WHOLE, [])
    assert_every_shot_is_recorded_once(service, tmp_path)


def test_only_json_is_printed(service, cli):
    flags = "--project=mine", "--processor=chip", "--encoding=strategy", "--set=deck=0,3,5"
    assert cli.json("compare", *flags, "--gamma=0", "--shots=5")["shots"] == 5


def test_a_run_that_ends_well_keeps_its_shots_too(service, caplog):
    run(None)
    assert_every_shot_is_recorded_once(service, re.search(r"records in (\S+)\.", caplog.text)[1])


def test_a_job_is_on_the_disk_before_it_is_submitted(service, tmp_path):
    submit = service.processor.run_sweep

    def die_once_submitted(**arguments):
        assert arguments["job_id"] in Folder(tmp_path).jobs
        submit(**arguments).results()
        raise SystemExit

    service.processor.run_sweep = die_once_submitted
    with pytest.raises(SystemExit):
        run(tmp_path)
    service.processor.run_sweep = submit
    assert (run(tmp_path).computed, service.paid) == (2 * (JOBS - 1), WHOLE)


def test_a_job_that_cannot_be_fetched_now_is_not_sent_again(service, tmp_path):
    interrupted(service, tmp_path, slow=1)
    next(iter(service.jobs.values())).fault = TimeoutError("no answer")
    with pytest.raises(qbj.InputError, match="Cannot fetch the job"):
        run(tmp_path)
    assert (run(tmp_path).computed, len(service.jobs)) == (0, JOBS)


def test_a_torn_line_is_fetched_again(service, tmp_path):
    whole = run(tmp_path).to_dict()
    (path,) = tmp_path.glob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-30])
    assert (run(tmp_path).to_dict(), service.paid) == (whole, WHOLE)


def test_a_dry_run_counts_what_is_left_to_pay_and_touches_nothing(service, tmp_path):
    interrupted(service, tmp_path, slow=2)
    before = service.sent, {path: path.read_bytes() for path in tmp_path.iterdir()}
    for out, shots in [(tmp_path, 5), (tmp_path / "new", SHOTS + 5), (None, SHOTS + 5)]:
        assert run(out, SHOTS + 5, dry_run=True).total_shots == 2 * JOBS * shots
    assert (service.sent, {path: path.read_bytes() for path in tmp_path.iterdir()}) == before
    assert not any(Path(os.environ["QBJ_DATA_DIR"]).iterdir())


@pytest.mark.parametrize(
    ("choice", "more", "snapshot", "runs"),
    [
        ({"recalibrated": "restart"}, WHOLE, "tuesday", 2),
        ({"recalibrated": "continue"}, 2 * SHOTS, "tuesday", 1),
        ({"snapshot": "monday"}, 2 * SHOTS, "monday", 1),
    ],
)
def test_a_recalibration_asks_for_a_choice(service, tmp_path, choice, more, snapshot, runs):
    service.faults[JOBS] = "failed"
    interrupted(service, tmp_path, slow=2)
    service.snapshots["tuesday"] = small_metrics(1.1)
    with pytest.raises(qbj.InputError, match=r"(?s)recalibrated.*restart.*continue.*shot monday"):
        run(tmp_path)
    assert service.paid == WHOLE - 2 * SHOTS
    assert_every_shot_is_recorded_once(service, tmp_path)

    run(tmp_path, **choice)
    assert service.paid == WHOLE - 2 * SHOTS + more
    assert [*service.jobs.values()][-1].selector[0] == snapshot
    assert len(Folder(tmp_path).runs) == runs
    # A run that has been restarted needs no further word.
    assert run(tmp_path, **{} if runs == 2 else choice).computed == 0


def test_a_damaged_calibration_is_not_continued_with(service, tmp_path):
    run(tmp_path)
    (path,) = tmp_path.glob("calibration-*.json")
    path.write_text(path.read_text().replace("0.004", "0.04"))
    service.snapshots["tuesday"] = small_metrics(1.1)
    with pytest.raises(qbj.InputError, match="no readable copy"):
        run(tmp_path, recalibrated="continue")


@pytest.mark.slow
def test_the_virtual_engine_is_fetched_from_and_recalibrated(monkeypatch, tmp_path):
    virtual = virtual_engine_factory.create_noiseless_virtual_engine_from_latest_templates()
    monkeypatch.setattr(engine, "build_engine", lambda project: virtual)
    remote = virtual.get_processor("rainbow")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(DiskStore, "write", _failing_on_batches(DiskStore.write))
        run(tmp_path, processor="rainbow")
    run(tmp_path, processor="rainbow")
    assert len(remote.list_programs()) == JOBS + 2  # Its readout errors are measured.

    def without_jobs():
        for path in tmp_path.glob("*.jsonl"):
            kept = [x for x in path.read_text().splitlines() if lines.decode(x)["kind"] != "job"]
            path.write_text("\n".join(kept))

    perfect = remote.get_current_calibration()
    newer = virtual_engine_factory.load_median_device_calibration("rainbow")
    for edit, way in [(lambda: None, "continue:"), (without_jobs, "no readable copy")]:
        edit()
        remote.get_current_calibration = lambda: perfect
        assert run(tmp_path, processor="rainbow").computed == 0
        remote.get_current_calibration = lambda: newer
        with pytest.raises(qbj.InputError, match=f"(?s)has been recalibrated.*{way}"):
            run(tmp_path, processor="rainbow")


def _failing_on_batches(write):
    return lambda store, new: 1 / 0 if new and new[0]["kind"] == "batch" else write(store, new)


def test_the_control_lasts_as_long_as_the_game(service, tmp_path):
    def moments_on_hardware(circuit, point):
        def takes_time(gate):
            return not isinstance(gate, cirq.PhasedXZGate) or abs(gate.x_exponent) > 1e-6

        resolved = cirq.resolve_parameters(circuit, point)[1:]
        return sum(any(takes_time(op.gate) for op in moment) for moment in resolved)

    run(tmp_path)
    (path,) = tmp_path.glob("circuit-*.json")
    compiled = cirq.read_json(path)
    sent = [(job.circuit, point) for job in service.jobs.values() for point in job.sweep]
    assert len({moments_on_hardware(compiled, point) for _, point in sent}) > 1
    assert {moments_on_hardware(*each) for each in sent} == {len(compiled) - 1}
    waits = [op.gate for op in sent[0][0].all_operations() if isinstance(op.gate, cirq.WaitGate)]
    assert {wait.duration.total_nanos() for wait in waits} == {25}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"recalibrated": "again"}, "Accepted: continue, restart"),
        ({"recalibrated": "restart", "snapshot": "monday"}, "Leave out recalibrated"),
        ({"snapshot": 5}, "as text"),
        ({"config": " "}, "as text"),
        ({"snapshot": "monday", "project": None, "processor": None}, "for the Quantum Engine"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(qbj.InputError, match=cause):
        run(None, **arguments)
