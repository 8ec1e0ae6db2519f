"""Runs jobs in this process, on local processes, or on a Dask cluster."""

import concurrent.futures
import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from qbj.pipeline.runners.cluster import open_cluster
from qbj.support.errors import InputError
from qbj.support.progress import notice

# Python's process pool refuses more on Windows.
_MAX_WINDOWS_WORKERS = 61
_CHECK_SECONDS = 1

Note = TypeVar("Note")
Result = TypeVar("Result")


class Workers:
    """Somewhere to run jobs: an executor, or this process if there is none.

    Args:
        executor: Runs the jobs.
        count: How many it runs at once.
        check: Is called while no result comes, and raises if none ever will.
    """

    def __init__(
        self,
        executor: concurrent.futures.Executor | None = None,
        count: int = 1,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self._executor = executor
        self._check = check
        self._window = 4 * count

    def run(
        self, jobs: Iterable[tuple[Note, Callable[[], Result]]]
    ) -> Iterator[tuple[Note, Result]]:
        """Yields each job's note and result as soon as it is in.

        A job is a note, which stays here, and a function that can be pickled. Few are taken ahead,
        so memory stays flat.
        """
        if self._executor is None:
            yield from ((note, job()) for note, job in jobs)
            return
        running: dict[concurrent.futures.Future[Result], Note] = {}

        def collect(leave: int, seconds: float = _CHECK_SECONDS) -> Iterator[tuple[Note, Result]]:
            while len(running) > leave:
                done, _ = concurrent.futures.wait(running, seconds, "FIRST_COMPLETED")
                if not done and not seconds:
                    return
                if not done:
                    self._check()
                # Results come before failures, so that nothing finished is thrown away.
                for future in sorted(done, key=lambda f: f.cancelled() or bool(f.exception())):
                    yield running.pop(future), future.result()

        for note, job in jobs:
            running[self._executor.submit(job)] = note
            yield from collect(leave=0, seconds=0)
            yield from collect(leave=self._window)
        yield from collect(leave=0)


@contextlib.contextmanager
def open_workers(count: int = 1, scheduler: str | None = None) -> Iterator[Workers]:
    """Starts `count` local processes, or connects to a Dask scheduler."""
    if scheduler is not None and count > 1:
        raise InputError("Give workers or a scheduler, not both: a cluster has its own workers.")
    if scheduler is not None:
        with open_cluster(scheduler) as cluster:
            yield Workers(cluster, cluster.threads, cluster.check)
    elif count > 1:
        with _local_pool(count) as workers:
            yield workers
    else:
        yield Workers()


@contextlib.contextmanager
def _local_pool(count: int) -> Iterator[Workers]:
    if sys.platform == "win32" and count > _MAX_WINDOWS_WORKERS:
        notice(f"Windows allows {_MAX_WINDOWS_WORKERS} worker processes, so that many are used.")
        count = _MAX_WINDOWS_WORKERS
    # Forking is unsafe once qsim, numba or a progress bar has started threads.
    context = multiprocessing.get_context("spawn")
    # Only this process can write to the pipe, so it closes however this process ends.
    lifeline, held = context.Pipe(duplex=False)
    pool = concurrent.futures.ProcessPoolExecutor(count, context, _start_worker, (lifeline,))
    try:
        for _ in range(count):
            pool.submit(_import_simulators)
        yield Workers(pool, count)
    except concurrent.futures.BrokenExecutor:
        raise InputError(
            "A worker process died. It may have run out of memory; or a script that uses workers "
            'lacks `if __name__ == "__main__":`. Use fewer workers, or add that line.'
        ) from None
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _start_worker(lifeline: Any) -> None:
    """Leaves Ctrl-C to the parent, and ends this worker when the parent is done or killed."""

    def watch() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _import_simulators() -> None:
    """Has a worker pay for its imports while the parent is still compiling."""
    import threadpoolctl

    import qbj.pipeline.model  # noqa: F401

    threadpoolctl.threadpool_limits(1)  # The workers already fill the cores.
