"""Dask's own programs on the loopback address, and the limits of local workers."""

import concurrent.futures
import os
import re
import shlex
import socket
import time
from pathlib import Path
from unittest import mock

import psutil
import pytest

import qbj
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.runners import cluster, workers
from tests.pipeline.helpers import FLAGS, assert_same_points, batch_lines, compare
from tests.processes import DEADLINE, wait_until

RUN = {"gamma": "0:1.5:130", "shots": 50, "seed": 1}
TASKS = 130 * 16


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


class Dask:
    """Starts Dask's programs with the flags that the docs give, on ports that are free."""

    def __init__(self, folder, start_python):
        self.address, self.started = free_address(), []
        self._folder, self._start_python = folder, start_python

    def scheduler(self, **options):
        port = self.address.rpartition(":")[2]
        return self._start("scheduler", f"--port={port}", **options)

    def worker(self, **options):
        return self._start("worker", self.address, "--nthreads=1", "--no-nanny", **options)

    def _start(self, program, *arguments, other_qbj=None):
        docs = (Path(__file__).parents[2] / "docs/reference/clusters.md").read_text()
        (line,) = re.findall(f"^dask {program} .*", docs, re.MULTILINE)
        hosts = re.findall(r"--(?:host|dashboard-address) 127\.0\.0\.1\S*", line)
        assert len(hosts) == 2
        flags = shlex.split(re.sub(r":\d+", ":0", " ".join(hosts)))
        folder = self._folder / str(len(self.started))
        folder.mkdir()
        if other_qbj is not None:  # `python -m` looks in the current folder first.
            (folder / "qbj" / "support").mkdir(parents=True)
            (folder / "qbj" / "__init__.py").touch()
            (folder / "qbj" / "support" / "version.py").write_text(other_qbj)
        log = folder / "log.txt"
        with log.open("w") as stream:
            command = ["-m", "dask", program, *arguments, *flags]
            process = self._start_python(*command, cwd=folder, stderr=stream)
        self.started.append(process)
        wait_until(lambda: re.search(b"cheduler at|Registered to", log.read_bytes()), process)
        return process


@pytest.fixture
def dask(tmp_path_factory, start_python):
    return Dask(tmp_path_factory.mktemp("dask"), start_python)


def kill_at_first_result(monkeypatch, process):
    add = DiskStore.add
    monkeypatch.setattr(DiskStore, "add", lambda *given: (add(*given), process.kill()))


@pytest.mark.slow
def test_a_cluster_survives_losing_a_worker_but_not_its_last(tmp_path, dask, monkeypatch):
    expected = compare(None, **RUN).to_dict()
    dask.scheduler()
    first, last = dask.worker(), dask.worker()
    for process in dask.started:
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}

    kill_at_first_result(monkeypatch, first)
    found = compare(tmp_path / "one", scheduler=dask.address, **RUN)
    assert_same_points(found.to_dict(), expected)
    assert len(batch_lines(tmp_path / "one")) == TASKS

    kill_at_first_result(monkeypatch, last)
    monkeypatch.setattr(cluster, "_NO_WORKER_SECONDS", 1)
    with pytest.raises(qbj.InputError, match="has had no worker"):
        compare(tmp_path / "none", scheduler=dask.address, **RUN)
    finished = len(batch_lines(tmp_path / "none"))
    resumed = compare(tmp_path / "none", **RUN)
    assert 0 < finished == TASKS - resumed.computed < TASKS
    assert_same_points(resumed.to_dict(), expected)


@pytest.mark.slow
def test_a_lost_scheduler_and_a_closed_client_get_messages(dask):
    scheduler = dask.scheduler()
    dask.worker()

    def jobs():
        yield "first", os.getpid
        scheduler.kill()
        deadline = time.monotonic() + DEADLINE
        while time.monotonic() < deadline:
            yield "next", os.getpid

    with cluster.open_cluster(dask.address) as closed:
        pass
    with pytest.raises(qbj.InputError, match="connection to its scheduler was closed"):
        closed.submit(os.getpid)
    with (
        pytest.raises(qbj.InputError, match="lost the run"),
        workers.open_workers(scheduler=dask.address) as pool,
    ):
        list(pool.run(jobs()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scheduler", "worker", "cause"),
    [
        ("raise ModuleNotFoundError('qbj')", None, "The scheduler at .* has no qbj"),
        (None, "VERSION = '0.0.1'", "A worker .* has qbj 0.0.1"),
    ],
)
def test_a_cluster_without_this_qbj(dask, scheduler, worker, cause):
    dask.scheduler(other_qbj=scheduler)
    dask.worker(other_qbj=worker)
    with pytest.raises(qbj.InputError, match=cause):
        compare(None, scheduler=dask.address)


@pytest.mark.slow
def test_an_unreachable_scheduler(cli):
    address = free_address()
    message = cli.error("compare", *FLAGS, "--scheduler", address)
    assert f"Cannot reach a Dask scheduler at {address}" in message


@pytest.mark.parametrize(("platform", "started"), [("win32", 61), ("linux", 100)])
def test_windows_gets_no_more_workers_than_it_allows(monkeypatch, caplog, platform, started):
    pool = mock.Mock()
    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(workers, "sys", mock.Mock(platform=platform))
    with workers.open_workers(100):
        assert pool.call_args.args[0] == started
    assert ("Windows allows 61" in caplog.text) == (platform == "win32")
