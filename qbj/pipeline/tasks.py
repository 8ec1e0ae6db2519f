"""Programs, tasks and batches: what is run, and what comes back."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qbj.pipeline.model import DEFAULT_TRAJECTORIES, DeviceModel
from qbj.simulators.distributions import Distribution
from qbj.support.hashing import content_id, steady
from qbj.support.points import Parameters, Rows, count_points, resolvers, take
from qbj.support.seeds import derive_seed

_MOVE = ("move_x", "move_z", "move_axis")
_ROUND = {"gamma", "theta", *_MOVE}


@dataclasses.dataclass(frozen=True, eq=False)
class Program:
    """One circuit on one device: all that decides a result but the values of its symbols.

    Attributes:
        identity: What the game says of it. Programs that differ in this never share results.
        sampler: The name of the sampler that runs it, or None if `model` does.
        is_shared: Whether several cases are scored on its shots.
        noise_id: The hash by which older records know its noise, if that is not the model's own.
    """

    identity: Mapping[str, Any]
    device: str
    sampler: str | None
    model: DeviceModel
    is_shared: bool = False
    noise_id: str | None = None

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
        return content_id(self.content)

    @property
    def is_exact(self) -> bool:
        """Whether exact probabilities can be had."""
        return self.sampler is None and self.model.is_exact

    def shots(self, asked: int | None) -> int | None:
        """Returns the shots to take for each task, or None for exact probabilities."""
        return asked if self.is_exact else asked or DEFAULT_TRAJECTORIES


@dataclasses.dataclass(frozen=True, eq=False)
class Tasks:
    """A program at some distinct values of its symbols, and the shots wanted for each.

    A task's id says nothing of shots, so its results can be topped up.

    Attributes:
        shots: The shots for each task, or None for exact probabilities.
    """

    program: Program
    parameters: Parameters
    shots: int | None

    def __len__(self) -> int:
        return count_points(self.parameters)

    def part(self, rows: Rows, shots: int | None) -> "Tasks":
        """Returns some of the tasks, with another number of shots."""
        part = Tasks(self.program, take(self.parameters, rows), shots)
        if "ids" in vars(self):  # Hashing again would cost as much as sampling.
            vars(part)["ids"] = np.array(self.ids, dtype=object)[rows].tolist()
        return part

    @property
    def readout_errors(self) -> np.ndarray:
        return self.program.model.readout_errors

    @property
    def bit_names(self) -> list[str]:
        return self.program.model.bit_names

    @property
    def is_exact(self) -> bool:
        return self.shots is None

    @property
    def is_shared(self) -> bool:
        return self.program.is_shared

    @functools.cached_property
    def fields(self) -> list[dict[str, Any]]:
        """Each task's values, as its batches record them."""
        points = [{n: steady(v) for n, v in point.items()} for point in resolvers(self.parameters)]
        if self.parameters.keys() != _ROUND:
            return [{"params": point} for point in points]
        return [
            {"gamma": point["gamma"], "theta": point["theta"], "move": [point[n] for n in _MOVE]}
            for point in points
        ]

    @functools.cached_property
    def ids(self) -> list[str]:
        # A sampler's results do not come from the model, so only its calibration matters.
        is_modelled = self.program.sampler is None
        noise = (
            self.program.model.noise_ids_at(self.parameters) if is_modelled else [[]] * len(self)
        )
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
    """

    tasks: Tasks
    distribution: Distribution
    seeds: Sequence[int] = ()
    ids: Sequence[str] = ()
    notes: Mapping[str, Any] = dataclasses.field(default_factory=dict)


def task_values(fields: Mapping[str, Any]) -> dict[str, float]:
    """Reads one of `Tasks.fields` back, as the value of each symbol."""
    if "params" in fields:
        return fields["params"]
    move = zip(_MOVE, fields["move"], strict=True)
    return {"gamma": fields["gamma"], "theta": fields["theta"], **dict(move)}


def stream(seed: int, task: str, shots: int | None, attempt: int = 0) -> int:
    """Returns the seed of one batch of a task's shots. It fits a JSON number's 53 bits."""
    return derive_seed(seed, task, shots, attempt) % 2**53


def batch_id(task: str, seed: int | None) -> str:
    """Names a simulated batch by what decides it, so that a repeat of it is known as one."""
    return content_id([task, seed])
