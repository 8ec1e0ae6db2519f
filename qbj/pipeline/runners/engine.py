"""Runs tasks as jobs on the Quantum Engine, so that none is lost or paid for twice."""

import collections
import contextlib
import functools
import http
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple, TypeAlias, cast

import cirq
import cirq_google
from cirq_google.cloud import quantum
from cirq_google.engine.abstract_job import AbstractJob

from qbj.devices.engine import Configuration, refusals
from qbj.devices.processors import Processor
from qbj.devices.timing import with_fixed_timing
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.model import DeviceModel
from qbj.pipeline.runners import jobs
from qbj.pipeline.runners.base import Runner, SamplerRunner, sweep_of, within_limit
from qbj.pipeline.runners.recalibration import save_configuration
from qbj.pipeline.runners.safekeeping import SamplerStore, UnusableResultsError
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Batch, Tasks
from qbj.records.lines import Record
from qbj.simulators.distributions import Histogram
from qbj.support.errors import InputError
from qbj.support.progress import notice

Results: TypeAlias = Sequence[cirq.Result]

_SECONDS_TO_BE_TAKEN = 300
_ENDED_BADLY = quantum.ExecutionStatus.State.FAILURE, quantum.ExecutionStatus.State.CANCELLED


class _FailedJobError(InputError):
    """A job that will never give results."""


class _Submitted(NamedTuple):
    tasks: Tasks
    record: Record
    job: AbstractJob
    results: "Future[Results] | None"

    @property
    def has_failed(self) -> bool:
        return bool(self.results and self.results.done() and self.results.exception())


class JobQueue:
    """One processor's jobs, and their records.

    A sampler names a job only along with its results. This goes to the sampler's processor, with
    the sampler's settings and with ids that are on the disk already.
    """

    def __init__(self, sampler: cirq_google.ProcessorSampler) -> None:
        self.sampler = sampler
        self._remote = cast(Any, sampler.processor)
        project = getattr(self._remote, "project_id", None)  # A virtual processor has none.
        self.place = {"project": project, "processor": self._remote.processor_id}

    def submit(self, record: Record, circuit: cirq.Circuit, sweep: cirq.Sweep) -> AbstractJob:
        with refusals("The engine did not take a job"):
            return self._remote.run_sweep(
                program=circuit,
                params=sweep,
                repetitions=record["shots"],
                program_id=record["program_id"],
                job_id=record["id"],
                # Given both, Cirq goes by the snapshot, and says so on stdout.
                run_name="" if self.sampler.snapshot_id else self.sampler.run_name,
                snapshot_id=self.sampler.snapshot_id,
                device_config_name=self.sampler.device_config_name,
            )

    def await_answer(self, record: Record, results: "Future[Results]") -> None:
        """Returns once the service has taken or refused a job, which Cirq does not wait for."""
        deadline, pause = time.monotonic() + _SECONDS_TO_BE_TAKEN, 0.02
        while not wait([results], timeout=pause).done:
            with refusals(f"Cannot ask for the job {record['id']}"):
                if _state(self._find(record)) is not None:
                    return
            if time.monotonic() > deadline:
                raise InputError(
                    f"The engine has not taken the job {record['id']} in {_SECONDS_TO_BE_TAKEN} s."
                )
            pause = min(2 * pause, 2)

    def counts(
        self,
        record: Record,
        find: Callable[[], AbstractJob],
        store: SamplerStore,
        awaited: "Future[Results] | None" = None,
    ) -> Histogram:
        """Waits for a job. It is recorded as failed only if it is sure never to give results."""
        with refusals(f"Cannot fetch the job {record['id']}"):
            job = None
            try:
                job = find()
                results = job.results() if awaited is None else awaited.result()
            except Exception as error:
                if not _is_final(error, job):
                    raise
                cause = f"{type(error).__name__}: {str(error).rstrip('.')}"
                store.write([jobs.failure_record(record, cause)])
                raise _FailedJobError(
                    f"The engine did not run the job {record['id']}: {cause}."
                ) from error
        try:
            return store.counts(results, len(record["tasks"]), record["bits"])
        except UnusableResultsError as error:
            store.write([jobs.failure_record(record, str(error))])
            raise

    def recover(self, store: SamplerStore) -> None:
        """Records the results of the jobs that earlier runs submitted and did not see end."""
        waiting = self._waiting(store)
        if waiting:
            notice(f"Fetching {len(waiting):,} of an earlier run's jobs from the engine.")
        for record in waiting:
            try:
                counts = self.counts(record, functools.partial(self._find, record), store)
            except _FailedJobError as error:
                notice(f"{error} Its tasks count as missing.")
            else:
                store.write(jobs.fetched_records(record, counts))

    def foresee(self, store: DiskStore) -> None:
        """Has a dry run count the shots that `recover` would fetch as held."""
        waiting = self._waiting(store)
        if waiting:
            notice(f"Not counted: {len(waiting):,} of an earlier run's jobs, yet to be fetched.")
        for record in waiting:
            for task in jobs.unfetched_tasks(record, store.folder):
                store.promised[task] += record["shots"]

    def _waiting(self, store: DiskStore) -> list[Record]:
        return [
            record
            for record in jobs.live_jobs(store.folder)
            if record.items() >= self.place.items() and jobs.unfetched_tasks(record, store.folder)
        ]

    def _find(self, record: Record) -> AbstractJob:
        # A virtual processor keeps its own programs, and may belong to no engine.
        owner = self._remote if hasattr(self._remote, "get_program") else self._remote.engine()
        return owner.get_program(record["program_id"]).get_job(record["id"])


class EngineRunner(Runner):
    """Queues many jobs at once, one for each program, and then waits for each.

    Args:
        queue: Where the jobs go.
        name: What records call the sampler.
        processor: What the circuits were compiled for.
        configuration: Where that came from, unless the user gave the device.
    """

    points_at_once = SamplerRunner.points_at_once

    def __init__(
        self,
        queue: JobQueue,
        name: str,
        processor: Processor,
        configuration: Configuration | None = None,
    ) -> None:
        self.name = name
        self._queue, self._processor, self._configuration = queue, processor, configuration

    def check(self, model: DeviceModel) -> None:
        if model.measurements.is_dynamic:
            raise InputError(
                "Google's service documents measurement at a circuit's end only, and no "
                "feed-forward, so nothing was submitted: this circuit measures, resets or decides "
                "on its way. Run it on the processor's model, with --device."
            )

    def run(self, wanted: Sequence[Tasks], store: Store) -> Iterator[Batch]:
        assert isinstance(store, SamplerStore)
        unsent = collections.deque(call for each in wanted for call in within_limit(each))
        if unsent:
            self._begin(unsent, store)
        queued: collections.deque[_Submitted] = collections.deque()
        errors: list[InputError] = []
        # After a failure nothing more is sent, but whatever is queued is still collected.
        while queued or (unsent and not errors):
            try:
                has_room = len(queued) < self._queue.sampler.max_concurrent_jobs
                if unsent and has_room and not (errors or any(job.has_failed for job in queued)):
                    queued.append(sent := self._submit(unsent.popleft(), store))
                    if sent.results is not None:
                        self._queue.await_answer(sent.record, sent.results)
                else:
                    yield self._collect(queued.popleft(), store)
            except InputError as error:
                errors.append(error)
            except KeyboardInterrupt:
                notice("Submitted jobs still run. The next run in their folder fetches them.")
                raise
        if errors:
            raise errors[0]

    def _begin(self, calls: Sequence[Tasks], store: SamplerStore) -> None:
        if self._configuration is not None:
            save_configuration(self._configuration, store.folder)
        shots = sum(len(tasks) * (tasks.shots or 0) for tasks in calls)
        notice(
            f"Submitting {shots:,} shots in {len(calls):,} job{'s' * (len(calls) > 1)} to "
            f"{self._queue.place['processor']}, with records in {store.folder.path}."
        )

    def _submit(self, tasks: Tasks, store: SamplerStore) -> _Submitted:
        circuit = with_fixed_timing(tasks.program.model.circuit, self._processor)
        sampler = self._queue.sampler
        place = self._queue.place | {
            "snapshot": sampler.snapshot_id or None,
            "config": sampler.device_config_name or None,
            "calibration": self._configuration and self._configuration.id,
        }
        record = jobs.job_record(tasks, store.routed, place)
        store.write([record])
        job = self._queue.submit(record, circuit, sweep_of(tasks))
        is_streamed = isinstance(job, cirq_google.EngineJob)
        return _Submitted(tasks, record, job, _awaited(job) if is_streamed else None)

    def _collect(self, submitted: _Submitted, store: SamplerStore) -> Batch:
        tasks, record, job, results = submitted
        counts = self._queue.counts(record, lambda: job, store, results)
        return Batch(tasks, counts, ids=jobs.batch_ids(record), notes=jobs.batch_notes(record))


def queue_of(sampler: cirq.Sampler) -> JobQueue | None:
    """Returns the queue behind an engine's sampler. A subclass may do more, and is not bypassed."""
    return JobQueue(sampler) if type(sampler) is cirq_google.ProcessorSampler else None


def _awaited(job: AbstractJob) -> "Future[Results]":
    """Waits for a job on a thread of its own. Cirq cancels a job whose wait Ctrl-C interrupts."""
    future: Future[Results] = Future()

    def fetch() -> None:
        try:
            future.set_result(job.results())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    return future


def _state(job: AbstractJob) -> quantum.ExecutionStatus.State | None:
    """Returns a job's state, or None if the service does not know the job."""
    try:
        return job.execution_status()
    except cirq_google.engine.EngineException as error:
        if error.code != http.HTTPStatus.NOT_FOUND:
            raise
        return None


def _is_final(error: Exception, job: AbstractJob | None) -> bool:
    """Whether a job failed or never arrived. After a lost connection, it may yet be fetched."""
    if job is None:  # A KeyError is a virtual engine's "not found".
        code = getattr(error, "code", None)
        return isinstance(error, KeyError) or code == http.HTTPStatus.NOT_FOUND
    with contextlib.suppress(Exception):  # The first error is the one to tell.
        return _state(job) in (None, *_ENDED_BADLY)
    return False
