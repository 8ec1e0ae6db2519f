"""The things that run tasks: the noise model on some workers, or a sampler."""

import abc
import functools
import uuid
from collections.abc import Iterator, Sequence

import cirq

from qbj.pipeline.model import DEFAULT_TRAJECTORIES, DeviceModel
from qbj.pipeline.runners.replays import shot_order
from qbj.pipeline.runners.safekeeping import SamplerStore
from qbj.pipeline.runners.workers import Workers
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Batch, Tasks
from qbj.support.angles import chunks
from qbj.support.progress import notice, progress_bar

MAX_REPETITIONS = 5_000_000
"""The most shots in one call of a sampler, over its whole sweep. A service may refuse more."""

_APPROXIMATED = "These approximate: coherent errors are twirled into Pauli errors."
_POOLED = (
    " Phases are dropped between passes of the loops. The points share their trajectories, so the "
    "error of a difference between two, such as a gain, is less than is stated."
)


class Runner(abc.ABC):
    """Turns tasks into results.

    Attributes:
        name: What records call the sampler, or None for the noise model.
        points_at_once: The points for one sheet, or None to leave that to the store.
        used_seed: The seed of the shots that it has drawn from the noise model, if any.
        is_model: Whether it simulates the processor's noise model.
    """

    name: str | None = None
    points_at_once: int | None = None
    used_seed: int | None = None
    is_model = False

    def check(self, model: DeviceModel) -> None:  # noqa: B027
        """Refuses a circuit that it cannot run, before anything is run."""

    def prepare(self, wanted: Sequence[Tasks]) -> None:  # noqa: B027
        """Does whatever slow work several tasks share, before they are run."""

    @abc.abstractmethod
    def run(self, wanted: Sequence[Tasks], store: Store) -> Iterator[Batch]:
        """Yields results as soon as they are in, so that the store can keep them."""


class ModelRunner(Runner):
    """Simulates the device's noise model."""

    is_model = True

    def __init__(self, workers: Workers, seed: int) -> None:
        self._workers, self._seed = workers, seed
        self._told_of_trajectories = False

    def prepare(self, wanted: Sequence[Tasks]) -> None:
        models = dict.fromkeys(tasks.program.model for tasks in wanted)
        if not (self._told_of_trajectories or all(model.is_exact for model in models)):
            self._told_of_trajectories = True
            notice(
                "Some circuits are too wide for exact noise, so they are sampled by trajectories: "
                f"{DEFAULT_TRAJECTORIES:,} for each point, unless --shots gives a number."
            )
            if any(model.is_twirled for model in models):
                notice(_APPROXIMATED + _POOLED * any(model.pools_shots for model in models))
        waiting = sorted((model for model in models if not model.is_prepared), key=_largest_first)
        if not waiting:
            return
        with progress_bar("Simulating the circuits", len(waiting)) as advance:
            jobs = ((model, model.prepare) for model in waiting)
            for model, response in self._workers.run(jobs):
                model.adopt(response)
                advance(1)

    def run(self, wanted: Sequence[Tasks], store: Store) -> Iterator[Batch]:
        def jobs() -> Iterator[tuple[tuple[Tasks, list[int]], functools.partial]]:
            for tasks in (part for each in wanted for part in self._jobs(each)):
                seeds = [] if tasks.shots is None else store.fresh_seeds(tasks, self._seed)
                self.used_seed = self._seed if seeds else self.used_seed
                model = tasks.program.model
                job = functools.partial(model.observe, tasks.parameters, tasks.shots, seeds)
                yield (tasks, seeds), job

        for (tasks, seeds), distribution in self._workers.run(jobs()):
            yield Batch(tasks, distribution, seeds, notes={"run_seed": self._seed} if seeds else {})

    @staticmethod
    def _jobs(tasks: Tasks) -> list[Tasks]:
        if tasks.program.is_exact or tasks.program.model.pools_shots:
            return [tasks]
        # Trajectories are slow enough to be worth saving after each point.
        return [tasks.part(rows, tasks.shots) for rows in chunks(len(tasks), 1)]


class SamplerRunner(Runner):
    """Sends each program to a Cirq sampler, as one circuit with a sweep.

    Programs go one at a time: `run_batch` would lose all their results if the last one failed.
    """

    # A sampler's queue costs more than memory does, so its sweeps are kept whole for longer.
    points_at_once = 4_096

    def __init__(self, sampler: cirq.Sampler, name: str) -> None:
        self._sampler, self.name = sampler, name

    def check(self, model: DeviceModel) -> None:
        model.measurements.check_readable()

    def run(self, wanted: Sequence[Tasks], store: Store) -> Iterator[Batch]:
        assert isinstance(store, SamplerStore)
        for tasks in (call for each in wanted for call in within_limit(each)):
            circuit = tasks.program.model.circuit.copy()
            measurements = tasks.program.model.measurements
            results = self._sampler.run_sweep(circuit, sweep_of(tasks), tasks.shots or 0)
            counts = store.counts(results, len(tasks), len(tasks.program.bit_names), measurements)
            names = [uuid.uuid4().hex for _ in results]  # No seed of qbj's decides these shots.
            yield Batch(tasks, counts, ids=names, orders=list(map(shot_order, results)))


def sweep_of(tasks: Tasks) -> cirq.Sweep:
    columns = [cirq.Points(name, values.tolist()) for name, values in tasks.parameters.items()]
    return cirq.Zip(*columns) if columns else cirq.UnitSweep


def within_limit(tasks: Tasks) -> Iterator[Tasks]:
    """Cuts tasks into calls of at most `MAX_REPETITIONS` shots."""
    assert tasks.shots is not None
    for done in range(0, tasks.shots, MAX_REPETITIONS):
        shots = min(MAX_REPETITIONS, tasks.shots - done)
        for rows in chunks(len(tasks), MAX_REPETITIONS // shots):
            yield tasks.part(rows, shots)


def _largest_first(model: DeviceModel) -> tuple[int, int]:
    return -model.qubits, -len(model.circuit)
