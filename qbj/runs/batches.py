"""Runs one deal's tasks, on the noise model or on a sampler, and encodes their results."""

import dataclasses
import datetime
import functools
import importlib.metadata
import platform
import uuid
from collections.abc import Iterable, Mapping, Sequence

import cirq
import numpy as np

from qbj.gates.measurement import bit_counts
from qbj.runs.device_model import DeviceModel
from qbj.runs.lines import encode
from qbj.runs.plan import Task
from qbj.simulators.head import Parameters
from qbj.support.hashing import content_id
from qbj.support.version import VERSION


def batch_id(task: Task, seed: int | None) -> str:
    """Names a simulated batch by what decides it, so that a repeat of it is known as one."""
    return content_id([task.id, seed])


@dataclasses.dataclass(frozen=True, eq=False)
class Job:
    """Tasks of one setup that each lack the same number of shots.

    Attributes:
        payoffs: The payoff of each legal bit string.
        shots: The shots for each task, or None for exact probabilities.
        seeds: Each task's seed, if the noise model draws shots.
    """

    model: DeviceModel
    payoffs: np.ndarray
    tasks: list[Task]
    parameters: Parameters
    shots: int | None
    seeds: list[int]

    def simulate(self) -> bytes:
        observed = self.model.observe(self.parameters, self.shots, self.seeds)
        names = [f"{string:0{self.model.qubits}b}" for string in observed.strings]
        table = observed.shares
        if self.shots:
            table = np.rint(table * self.shots).astype(int)
        results = ({b: n for b, n in zip(names, row.tolist(), strict=True) if n} for row in table)
        seeds: Sequence[int | None] = self.seeds or [None for _ in self.tasks]
        return self._lines(results, seeds, map(batch_id, self.tasks, seeds))

    def sample(self, sampler: cirq.Sampler) -> bytes:
        """Sends the deal as one parameterised program with a sweep."""
        sweep = cirq.Zip(
            *(cirq.Points(k, values.tolist()) for k, values in self.parameters.items())
        )
        results = sampler.run_sweep(self.model.circuit, sweep, repetitions=self.shots or 0)
        # A sampler's shots are never a repeat of other shots, so each batch gets a new name.
        ids = [uuid.uuid4().hex for _ in self.tasks]
        return self._lines(map(bit_counts, results), [None] * len(self.tasks), ids)

    def _lines(
        self,
        results: Iterable[Mapping[str, float]],
        seeds: Iterable[int | None],
        ids: Iterable[str],
    ) -> bytes:
        routed = (self.model.routed(self.parameters) @ self.payoffs).tolist()
        date = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        return b"".join(
            encode(
                "batch",
                {
                    "id": name,
                    "task": task.id,
                    **dataclasses.asdict(task),
                    "shots": self.shots and sum(result.values()),
                    "seed": seed,
                    "date": date,
                    "versions": _versions(),
                    "routed": value,
                    "counts" if self.shots else "probabilities": result,
                },
            )
            for task, result, seed, name, value in zip(
                self.tasks, results, seeds, ids, routed, strict=True
            )
        )


@functools.cache
def _versions() -> dict[str, str | None]:
    def installed(name: str) -> str | None:
        try:
            return importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            return None

    libraries = {
        name: installed(name) for name in ("cirq-core", "cirq-google", "qsimcirq", "numpy")
    }
    return {"qbj": VERSION, "python": platform.python_version()} | libraries
