"""Computes and records whatever a plan needs that a folder does not hold yet."""

import contextlib
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator

import cirq
from cirq_google.engine import engine_validator

from qbj.runs.batches import Job, batch_id
from qbj.runs.device_model import DeviceModel
from qbj.runs.journal import Journal
from qbj.runs.lines import Record, encode
from qbj.runs.plan import Plan, Setup, Task, prepare_models
from qbj.runs.store import Store, point_key
from qbj.runs.workers import Workers
from qbj.simulators.head import Parameters
from qbj.support.angles import chunks
from qbj.support.files import write_file
from qbj.support.hashing import content_id
from qbj.support.progress import progress_bar

MAX_REPETITIONS = engine_validator.MAX_TOTAL_REPETITIONS
"""The most shots in one call of a sampler, over all the points of its sweep."""

_POINTS_AT_ONCE = 128
# A sampler's queue costs more than memory does, so its sweeps are kept whole for longer.
_SAMPLER_POINTS_AT_ONCE = 4_096


class Collector:
    """Brings a store up to a plan.

    Args:
        plan: What is wanted.
        summary: What to say of the run in a report.
        store: The folder's records.
        sampler: Runs the circuits in place of the noise model.
    """

    def __init__(
        self, plan: Plan, summary: Record, store: Store, sampler: cirq.Sampler | None
    ) -> None:
        self._plan, self._store, self._sampler = plan, store, sampler
        self._size = _POINTS_AT_ONCE if sampler is None else _SAMPLER_POINTS_AT_ONCE
        self._run = summary | {"setups": [[s.id for s in setups] for setups in plan.setups]}
        self.run_id = content_id(self._run)

    def collect(self, workers: Workers) -> int:
        """Runs what is missing, recording each job as it ends. Returns the number of tasks run."""
        self._save_circuits()
        with contextlib.closing(Journal(self._store.folder, self._heading())) as journal:
            known = self._store.setups.keys() >= {setup.id for setup in self._plan.every_setup}
            if not (known and self.run_id in self._store.runs):
                journal.append(b"")
            missing = self._record_points(journal)
            ready = prepare_models(missing, workers) if self._sampler is None else {}
            with progress_bar("Collecting", sum(missing.values())) as advance:
                for done, lines in workers.run(self._jobs(ready) if missing else (), ordered=False):
                    journal.append(lines)
                    advance(done)
        if journal.path.exists():
            self._store.scan(journal.path)
        return sum(missing.values())

    def _save_circuits(self) -> None:
        for model in {setup.model for setup in self._plan.every_setup}:
            path = self._store.folder / f"circuit-{model.circuit_id}.json"
            if not path.is_file() or path.read_bytes() != model.circuit_json.encode():
                write_file(path, model.circuit_json)

    def _heading(self) -> bytes:
        setups = (
            {"id": s.id, **s.content, "exact": s.is_exact, "misreads": s.model.misreads.tolist()}
            | s.readout.to_dict()
            for s in self._plan.every_setup
        )
        run = encode("run", {"id": self.run_id} | self._run)
        return run + b"".join(encode("setup", setup) for setup in setups)

    def _record_points(self, journal: Journal) -> dict[Setup, int]:
        """Records the points that are new to the run, and counts each setup's unfinished tasks."""
        plan, missing = self._plan, defaultdict[Setup, int](int)
        points = zip(*(array.tolist() for array in (*plan.points, plan.asked)), strict=True)
        for _, played in plan.parts(self._size):
            columns = []
            for (play, parameters), setups in zip(played, plan.setups, strict=True):
                tasks = [setup.tasks(parameters) for setup in setups]
                for setup, own in zip(setups, tasks, strict=True):
                    missing[setup] += sum(self._lack(setup, task) != 0 for task in own)
                ids = zip(*([task.id for task in own] for own in tasks), strict=True)
                exact = play.round_weight, play.settled_share, play.round_value, play.bits
                columns.append(zip(ids, *(array.tolist() for array in exact), strict=True))
            deals = zip(*columns, strict=True)
            lines = [self._point_line(entries, *next(points)) for entries in deals]
            if any(lines):
                journal.append(b"".join(lines))
        return {setup: count for setup, count in missing.items() if count}

    def _point_line(self, entries: tuple, gamma: float, theta: float, asked: bool) -> bytes:
        known = self._store.asked if asked else self._store.points
        if point_key(gamma, theta) in known[self.run_id]:
            return b""
        names = "tasks", "weight", "settled", "ideal", "bit_chances"
        deals = [dict(zip(names, entry, strict=True)) for entry in entries]
        fields = {"run": self.run_id, "gamma": gamma, "theta": theta, "asked": asked}
        return encode("point", fields | {"deals": deals})

    def _lack(self, setup: Setup, task: Task) -> int | None:
        """Returns the shots that a task lacks, or None if it lacks its exact probabilities."""
        wanted = setup.shots(self._plan.shots)
        batches = self._store.batches(task.id, exact=wanted is None)
        if wanted is None:
            return 0 if batches else None
        return max(0, wanted - sum(batch.shots or 0 for batch in batches))

    def _jobs(
        self, ready: dict[DeviceModel, DeviceModel]
    ) -> Iterator[tuple[float, Callable[[], bytes]]]:
        """Yields each job with the number of tasks that it finishes."""
        for _, played in self._plan.parts(self._size):
            for (_, parameters), setups in zip(played, self._plan.setups, strict=True):
                for setup in setups:
                    model = ready.get(setup.model, setup.model)
                    yield from self._setup_jobs(setup, model, parameters)

    def _setup_jobs(
        self, setup: Setup, model: DeviceModel, parameters: Parameters
    ) -> Iterator[tuple[float, Callable[[], bytes]]]:
        tasks, by_lack = setup.tasks(parameters), defaultdict(list)
        for index, task in enumerate(tasks):
            by_lack[self._lack(setup, task)].append(index)
        by_lack.pop(0, None)
        for lack, indices in by_lack.items():
            for shots, points in self._split(setup, lack, len(indices)):
                chosen = [tasks[index] for index in indices[points]]
                values = {name: column[indices[points]] for name, column in parameters.items()}
                drawn = chosen if shots and self._sampler is None else []
                seeds = [self._fresh_stream(task, shots) for task in drawn]
                job = Job(model, setup.readout.payoffs, chosen, values, shots, seeds)
                done = len(chosen) * (shots or 1) / (lack or 1)
                if self._sampler is None:
                    yield done, job.simulate
                else:
                    yield done, functools.partial(job.sample, self._sampler)

    def _split(
        self, setup: Setup, shots: int | None, points: int
    ) -> list[tuple[int | None, slice]]:
        """Cuts work into the shots and the points of each job."""
        if shots is None or self._sampler is None:
            # Trajectories are slow enough to be worth saving after each point.
            return [(shots, part) for part in chunks(points, points if setup.is_exact else 1)]
        pieces = [min(MAX_REPETITIONS, shots - done) for done in range(0, shots, MAX_REPETITIONS)]
        return [(n, part) for n in pieces for part in chunks(points, MAX_REPETITIONS // n)]

    def _fresh_stream(self, task: Task, shots: int | None) -> int:
        """Returns the first seed, in a fixed order, that no recorded batch of the task has used."""
        used = {batch.id for batch in self._store.batches(task.id, exact=False)}
        seeds = (task.stream(self._plan.seed, shots, batch) for batch in itertools.count())
        return next(seed for seed in seeds if int(batch_id(task, seed), 16) not in used)
