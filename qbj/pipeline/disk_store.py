"""The store that is a folder of records."""

import collections
import dataclasses
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from qbj.pipeline import recording
from qbj.pipeline.setups import Setup, with_programs
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.store import Store
from qbj.pipeline.stored_models import keep_calibration, keep_circuit
from qbj.pipeline.tasks import Batch, Program, Tasks, batch_id, stream
from qbj.records.folder import Folder
from qbj.records.journal import Journal
from qbj.records.lines import Record, encode_all
from qbj.simulators.distributions import BatchedShots, Distribution, from_records
from qbj.simulators.packed_shots import BATCH_SHOTS, PackedShots
from qbj.support.errors import InputError

if TYPE_CHECKING:
    from qbj.pipeline.pipeline import PlannedRun


class DiskStore(Store):
    """Reads a folder's records, and adds this run's to a file of their own.

    Attributes:
        folder: The folder's index, which follows what is added.
        routed: The noiseless value of each of this sheet's tasks that has one case.
        promised: For a dry run, each task's shots that are paid for and not fetched yet.
    """

    # Each job is synced to the disk, so this much work at most is lost to a crash.
    points_at_once = 128

    def __init__(self, folder: Folder) -> None:
        super().__init__()
        self.folder = folder
        self._journal: Journal | None = None
        self.routed: dict[str, float] = {}
        self.promised: collections.Counter[str] = collections.Counter()

    def recognised(self, setups: Sequence[Setup]) -> Sequence[Setup]:
        """The first records of format 1 hash even a calibration by what it does to the circuit."""
        stored = self.folder.setups
        circuits = {
            setup["circuit"] for setup in stored.values() if setup.get("format_version") == 1
        }

        def as_stored(program: Program) -> Program:
            if not circuits or program.id in stored or program.model.circuit_id not in circuits:
                return program
            older = dataclasses.replace(program, noise_id=program.model.effect_id)
            return older if older.id in stored else program

        return with_programs(setups, as_stored)

    def begin_run(self, run: "PlannedRun") -> None:
        self._recorder = recording.Recorder(run)
        heading = self._recorder.heading
        design = heading[0].get("design")
        # Games whose circuits differ only in one-qubit gates may compile to the same programs.
        if self.folder.runs.get(heading[0]["id"], {}).get("design", design) != design:
            raise InputError(
                f"{self.folder.path} holds a game of this name with other circuits, and a report "
                "could not tell the two apart. Give this one another name, or another folder."
            )
        self.keep_circuits(run)
        self.close()
        self._journal = Journal(self.folder.path, encode_all(heading))
        if not all(map(self.folder.has, heading)):
            self.write([])

    def keep_circuits(self, run: "PlannedRun") -> None:
        """Saves a run's circuits and, for a machine, what predicts their results."""
        models = {program.model for program in run.programs}
        for model in models | {setup.compiled for setup in run.setups if setup.compiled}:
            keep_circuit(self.folder.path, model)
        if run.game.is_scored and not run.pipeline.runner.is_model:
            for model in {model.noise_id: model for model in models}.values():
                keep_calibration(self.folder.path, model, run.pipeline.processor)

    def begin_sheet(self, sheet: Sheet) -> None:
        self.routed = recording.routed_values(sheet)
        if new := self._recorder.points(sheet, self.folder):
            self.write(new)

    def held(self, tasks: Tasks) -> np.ndarray:
        found = [self.folder.batches(task, tasks.is_exact) for task in tasks.ids]
        stored = np.array([sum(batch.shots or 1 for batch in batches) for batches in found])
        return stored + [self.promised[task] for task in tasks.ids]

    def fresh_seeds(self, tasks: Tasks, seed: int) -> list[int]:
        return [self._fresh_seed(task, tasks.shots, seed) for task in tasks.ids]

    def add(self, batch: Batch) -> None:
        for piece in batch.pieces():
            self.write(recording.batch_records(piece, self.routed))

    def distribution(self, tasks: Tasks) -> Distribution:
        found = [self.folder.batches(task, tasks.is_exact) for task in tasks.ids]
        lines = self.folder.read([batch for batches in found for batch in batches])
        most = max(sum(batch.shots or 0 for batch in batches) for batches in found)
        if tasks.program.is_shared and most > BATCH_SHOTS:
            return BatchedShots([[self._packed(next(lines)) for _ in own] for own in found])
        by_task = [[next(lines) for _ in batches] for batches in found]
        self.origins.note(itertools.chain(*by_task))
        return from_records(by_task, tasks.is_exact)

    def write(self, new: list[Record]) -> None:
        """Returns once some records are on the disk and in the index."""
        self._journal = self._journal or Journal(self.folder.path, b"")
        lines = [encode_all([record]) for record in new]
        is_first = not self._journal.path.exists()
        end = self._journal.append(b"".join(lines))
        if is_first:
            self.folder.scan(self._journal.path)
            return
        offset = end - sum(map(len, lines))
        for record, line in zip(new, lines, strict=True):
            self.folder.index(record, self._journal.path, offset)
            offset += len(line)

    def close(self) -> None:
        if self._journal is not None:
            self._journal.close()

    def _packed(self, batch: Record) -> PackedShots:
        self.origins.note([batch])
        return PackedShots.from_counts(batch["counts"])

    def _fresh_seed(self, task: str, shots: int | None, seed: int) -> int:
        used = {batch.id for batch in self.folder.batches(task, exact=False)}
        seeds = (stream(seed, task, shots, attempt) for attempt in itertools.count())
        return next(each for each in seeds if not used or int(batch_id(task, each), 16) not in used)
