"""Programs, tasks and batches: what is run, and what comes back."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qbj.pipeline.game import Playable
from qbj.pipeline.model import DEFAULT_TRAJECTORIES, DeviceModel
from qbj.records.lines import Record
from qbj.simulators.distributions import BatchedShots, Distribution, Histogram
from qbj.support.hashing import content_id, steady
from qbj.support.points import Parameters, Rows, count_points, resolvers, take
from qbj.support.seeds import derive_seed


@dataclasses.dataclass(frozen=True, eq=False)
class Program:
    """One circuit on one device: all that decides a result but the values of its symbols.

    Attributes:
        identity: What the game says of it. Programs that differ in this never share results.
        sampler: The name of the sampler that runs it, or None if `model` does.
        source: Its model; or, if it is only to be analysed, the record of a setup that has it.
        is_shared: Whether several cases are scored on its shots.
        task_fields: The game's way to write a task's values.
        noise_id: The hash by which older records know its noise, if that is not the model's own.
    """

    identity: Mapping[str, Any]
    device: str
    sampler: str | None
    source: DeviceModel | Record
    is_shared: bool = False
    task_fields: Callable[[Mapping[str, float]], dict[str, Any]] = Playable.task_fields
    noise_id: str | None = None

    @classmethod
    def from_record(cls, setup: Record) -> "Program":
        return cls({}, setup["device"], setup["sampler"], setup, setup["program"] != setup["id"])

    @property
    def is_modelled(self) -> bool:
        """Whether its results come from the noise model, and not from a sampler."""
        return self.sampler is None

    @property
    def model(self) -> DeviceModel:
        assert isinstance(self.source, DeviceModel), "A recorded program is never run."
        return self.source

    @functools.cached_property
    def content(self) -> dict[str, Any]:
        """What `id` is a hash of."""
        return {
            **self.identity,
            "device": self.device,
            "sampler": self.sampler,
            "circuit": self.model.circuit_id,
            "noise": self.noise_id or self.model.noise_id,
        }

    @functools.cached_property
    def id(self) -> str:
        return self.source["program"] if isinstance(self.source, dict) else content_id(self.content)

    @property
    def bit_names(self) -> list[str]:
        """The qubit behind each measured bit. Format 1 does not record them."""
        source = self.source
        return source["qubits"] or [] if isinstance(source, dict) else source.bit_names

    @property
    def readout_errors(self) -> np.ndarray:
        """Each measured bit's chances of 0 read as 1 and of 1 read as 0, by the calibration."""
        source = self.source
        return np.array(source["misreads"]) if isinstance(source, dict) else source.readout_errors

    @property
    def is_exact(self) -> bool:
        """Whether exact probabilities can be had."""
        if isinstance(self.source, dict):
            return self.source["exact"]
        return self.is_modelled and self.source.is_exact

    def shots(self, asked: int | None) -> int | None:
        """Returns the shots to take for each task, or None for exact probabilities."""
        return asked if self.is_exact else asked or DEFAULT_TRAJECTORIES


@dataclasses.dataclass(frozen=True, eq=False)
class Tasks:
    """A program at some distinct values of its symbols, and the shots wanted for each.

    A task's id says nothing of shots, so its results can be topped up.

    Attributes:
        shots: The shots for each task, or None for exact probabilities.
        known_ids: Their ids, if those need not be hashed. Recorded tasks are known by them alone.
    """

    program: Program
    parameters: Parameters
    shots: int | None
    known_ids: list[str] | None = None

    def __len__(self) -> int:
        return len(self.known_ids) if self.known_ids else count_points(self.parameters)

    def part(self, rows: Rows, shots: int | None) -> "Tasks":
        """Returns some of the tasks, with another number of shots."""
        ids = np.array(self.ids, dtype=object)[rows].tolist()
        return Tasks(self.program, take(self.parameters, rows), shots, ids)

    @property
    def is_exact(self) -> bool:
        return self.shots is None

    @functools.cached_property
    def fields(self) -> list[dict[str, Any]]:
        """Each task's values, as its batches record them."""
        points = ({n: steady(v) for n, v in point.items()} for point in resolvers(self.parameters))
        return list(map(self.program.task_fields, points))

    @functools.cached_property
    def ids(self) -> list[str]:
        if self.known_ids is not None:
            return self.known_ids
        # A sampler's results do not come from the model, so only its calibration matters.
        noise: list[list[str]] = [[]] * len(self)
        if self.program.is_modelled:
            noise = self.program.model.noise_ids_at(self.parameters)
        return [
            content_id([self.program.id, *fields.values(), *own])
            for fields, own in zip(self.fields, noise, strict=True)
        ]


@dataclasses.dataclass(frozen=True, eq=False)
class Batch:
    """One result for each of some tasks.

    Attributes:
        seeds: Each task's seed, if the noise model drew shots.
        ids: A name for each task's result, by which a repeat of it is known. By default it comes
            from the task and the seed, which is right for the noise model alone.
        notes: More fields for each result's record.
        orders: For a sampler, each result's `shot_order`.
    """

    tasks: Tasks
    distribution: Distribution
    seeds: Sequence[int] = ()
    ids: Sequence[str] = ()
    notes: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    orders: Sequence[str] = ()

    def pieces(self) -> Iterator["Batch"]:
        """Yields itself or, if it has many wide shots, batches that are short enough to record."""
        if not isinstance(self.distribution, BatchedShots):
            yield self
            return
        for row, seed in enumerate(self.seeds):
            tasks = self.tasks.part(np.array([row]), self.tasks.shots)
            whole = batch_id(tasks.ids[0], seed)
            for number, shots in enumerate(self.distribution.batches(row)):
                # The first has the name of the whole, by which its seed is known to be used.
                name = content_id([whole, number]) if number else whole
                yield Batch(tasks, Histogram.from_batches([[shots]]), [seed], [name], self.notes)


def stream(seed: int, task: str, shots: int | None, attempt: int = 0) -> int:
    """Returns the seed of one batch of a task's shots. It fits a JSON number's 53 bits."""
    return derive_seed(seed, task, shots, attempt) % 2**53


def batch_id(task: str, seed: int | None) -> str:
    """Names a simulated batch by what decides it, so that a repeat of it is known as one."""
    return content_id([task, seed])
