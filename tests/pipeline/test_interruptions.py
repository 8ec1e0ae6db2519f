"""Real processes, really killed."""

import functools
import json
import os
import resource
import signal

import psutil
import pytest

import qbj
from tests.pipeline.helpers import FLAGS, assert_same_points, batch_lines, compare
from tests.processes import DEADLINE, wait_until

GAMMA, TASKS = "0:1.5:300", 300 * 16
LONG = [f"--gamma={GAMMA}", "--shots=50", "--seed=1"]


@pytest.fixture(scope="module")
def expected():
    return compare(None, GAMMA, shots=50, seed=1).to_dict()


@pytest.fixture
def start(start_python, tmp_path):
    """Starts a long `qbj compare` into the test's folder, as a process of its own."""
    command = ["-m", "qbj", "compare", *FLAGS, *LONG, f"--out={tmp_path}", "--json"]
    return functools.partial(start_python, *command)


def assert_resumes(folder, expected):
    finished = len(batch_lines(folder))
    assert 0 < finished < TASKS
    resumed = compare(folder, GAMMA, shots=50, seed=1)
    assert resumed.computed == TASKS - finished
    assert_same_points(resumed.to_dict(), expected)


@pytest.mark.parametrize(
    ("how", "workers"), [(signal.SIGKILL, 2), (signal.SIGINT, 1), (signal.SIGINT, 2)]
)
def test_a_killed_run_resumes(start, tmp_path, expected, how, workers):
    def as_in_a_terminal():
        signal.signal(signal.SIGINT, signal.default_int_handler)

    process = start(f"--workers={workers}", preexec_fn=as_in_a_terminal)
    wait_until(lambda: batch_lines(tmp_path), process)
    children = psutil.Process(process.pid).children()
    # Ctrl-C reaches the whole group; kill -9 leaves the workers to notice for themselves.
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    _, errors = process.communicate(timeout=DEADLINE)  # Waits for the workers' pipes too.
    assert len(children) >= 2 * (workers - 1)
    assert process.returncode != 0
    assert "Traceback" not in errors
    assert_resumes(tmp_path, expected)


def test_a_full_disk_loses_nothing(start, tmp_path, expected):
    def fill_up_early():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    process = start(preexec_fn=fill_up_early)
    output, errors = process.communicate(timeout=DEADLINE)
    assert (process.returncode, output) == (2, "")
    assert "What was finished is kept" in errors
    assert all(path.read_text().endswith("\n") for path in tmp_path.glob("*.jsonl"))
    assert_resumes(tmp_path, expected)


def test_two_runs_share_a_folder_and_agree_whatever_the_hash_seed(start, tmp_path, expected):
    runs = [start(env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"]
    first, second = (run.communicate(timeout=DEADLINE)[0] for run in runs)
    assert first == second
    assert_same_points(json.loads(first), expected)
    assert len(qbj.load_records(tmp_path)) == TASKS


def test_local_workers_give_the_same_numbers(expected):
    assert compare(None, GAMMA, shots=50, seed=1, workers=2).to_dict() == expected
