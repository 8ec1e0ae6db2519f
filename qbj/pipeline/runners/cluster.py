"""A Dask cluster as an executor, with a message for each way in which it can let a run down."""

import concurrent.futures
import contextlib
import pkgutil
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

from qbj.support.errors import InputError, shown
from qbj.support.version import VERSION

_CONNECT_SECONDS = 4
_FIRST_WORKER_SECONDS = 10
# Long enough for Dask's nanny to restart a worker.
_NO_WORKER_SECONDS = 20
# A scheduler is deaf while it imports Cirq, which is slow on a busy machine.
_ANSWER_SECONDS = 60

_INSTALL = "Install the same qbj wherever the scheduler and the workers run."


class Cluster(concurrent.futures.Executor):
    """A connected Dask client.

    Attributes:
        threads: How many jobs its workers ran at once when the run began.
    """

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._executor = client.get_executor(pure=False)
        self._deserted_since: float | None = None
        self.threads = self._count_threads()

    def submit(self, fn: Callable, /, *args: Any, **kwargs: Any) -> concurrent.futures.Future:
        self._deserted_since = None
        try:
            return self._executor.submit(fn, *args, **kwargs)
        except Exception:
            self._require_connection()
            raise

    def check(self) -> None:
        """Raises if the scheduler has gone, or has been without a worker for too long."""
        if self._count_threads():
            self._deserted_since = None
        elif self._deserted_since is None:
            self._deserted_since = time.monotonic()
        elif time.monotonic() - self._deserted_since > _NO_WORKER_SECONDS:
            raise _lost(self._address, f"it has had no worker for {_NO_WORKER_SECONDS} seconds")

    def require_qbj(self) -> None:
        """Raises unless the scheduler, which unpacks each job, and the workers have this qbj."""
        # A function of the standard library can be unpacked where qbj is missing.
        question = pkgutil.resolve_name, "qbj.support.version:VERSION"
        places = {
            "The scheduler": lambda: [self._client.run_on_scheduler(*question)],
            "A worker of the cluster": lambda: self._client.run(*question).values(),
        }
        for place, ask in places.items():
            try:
                others = set(ask()) - {VERSION}
            except ImportError:
                raise InputError(f"{place} at {self._address} has no qbj. {_INSTALL}") from None
            except OSError:
                continue  # A worker that has just died is no obstacle, and `check` sees the rest.
            if others:
                raise InputError(
                    f"{place} at {self._address} has qbj {min(others)}, and this is {VERSION}. "
                    f"{_INSTALL}"
                )

    def _count_threads(self) -> int:
        self._require_connection()
        try:
            ask = self._client.scheduler.ncores
            return sum(self._client.sync(ask, callback_timeout=_ANSWER_SECONDS).values())
        except Exception:  # Which error comes depends on how far the client has got in closing.
            raise _lost(self._address, "its scheduler does not answer") from None

    def _require_connection(self) -> None:
        if self._client.status != "running":
            raise _lost(self._address, "the connection to its scheduler was closed") from None


@contextlib.contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    """Connects to a scheduler that has workers, and qbj on all of them."""
    parts = re.fullmatch(r"(?:tcp|tls)://(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})", str(address))
    if not parts or not 0 < int(parts[1]) < 2**16:
        raise InputError(
            f"The scheduler {shown(address)} is not an address. Write tcp://HOST:PORT."
        )
    try:
        import distributed
    except ImportError:
        raise InputError(
            'A scheduler needs Dask. Install qbj with its extra: pip install ".[cluster]".'
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError, RuntimeError):
        raise InputError(
            f"Cannot reach a Dask scheduler at {address} within {_CONNECT_SECONDS} seconds. "
            "Start one with `dask scheduler`, and check the host and the port."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except OSError:
            raise InputError(
                f"The scheduler at {address} has no workers. Start one with `dask worker`."
            ) from None
        cluster = Cluster(client, address)
        cluster.require_qbj()
        losses = (
            concurrent.futures.CancelledError,
            distributed.KilledWorker,
            distributed.comm.CommClosedError,
        )
        try:
            yield cluster
        except losses as error:
            raise _lost(address, type(error).__name__) from None
        except ImportError:
            cluster.require_qbj()  # A worker may have joined since the start.
            raise


def _lost(address: str, cause: str) -> InputError:
    return InputError(
        f"The cluster at {address} lost the run: {cause}. Check its scheduler and workers, then "
        "run the same command again; with --out, it goes on from what was finished."
    )
