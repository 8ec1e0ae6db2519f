"""Writes the tasks that a machine has yet to run as files."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from qbj.bundles.bundle import (
    MANIFEST,
    UNNAMED,
    Export,
    ExportedTask,
    held_shots,
    machine_name,
    machines,
    named_by_manifest,
    read_exports,
    signed,
)
from qbj.bundles.dynamic_qasm import spare_bits
from qbj.bundles.formats import SUFFIXES, check_writable, circuit_text, qubit_numbers
from qbj.circuits.measurements import Measurements
from qbj.mitigation.methods import needs_readout_errors
from qbj.pipeline.disk_store import DiskStore
from qbj.pipeline.game import Playable
from qbj.pipeline.model import DeviceModel
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.recording import Recorder, routed_values
from qbj.pipeline.resuming import Archive
from qbj.pipeline.runners.base import Runner
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.store import Store
from qbj.pipeline.tasks import Batch, Tasks
from qbj.records.folder import Folder
from qbj.records.journal import append_records
from qbj.records.lines import Record
from qbj.support.errors import InputError
from qbj.support.files import write_file
from qbj.support.hashing import content_id
from qbj.support.points import resolvers
from qbj.support.progress import track

MAX_CIRCUITS = 20_000

# With `MAX_CIRCUITS` names, two are alike in fewer than one export of ten thousand million.
_NAME_DIGITS = 16


@dataclasses.dataclass(frozen=True)
class ExportedCircuit:
    """A file to run.

    Attributes:
        file: Its path in the export's folder. Counts are keyed by it.
        shots: The shots that it still needs.
        kind: `task`, or `readout` for a circuit that measures readout error.
        case: Its deal or case, or None if several are scored on its shots.
        variant: Which of a mitigation's further circuits it is, such as `fold 3`, or None.
        measured: The number of the qubit behind each bit, from the first measured bit on.
        params: The value of each symbol.
    """

    file: str
    shots: int
    kind: str
    case: str | None
    variant: str | None
    measured: tuple[int, ...]
    params: Mapping[str, float] = dataclasses.field(hash=False)


class _Elsewhere(Runner):
    """A machine that qbj cannot reach. Its results come later, by an import."""

    name = UNNAMED

    def run(self, wanted: Sequence[Tasks], store: Store) -> Iterator[Batch]:
        return iter(())


class Exporter:
    """Plans a game for a machine elsewhere.

    Attributes:
        numbers: The number that OpenQASM gives each qubit in use.
    """

    def __init__(self, pipeline: Pipeline, plan: Callable[[Pipeline], PlannedRun]) -> None:
        assert pipeline.shots is not None
        self._shots = pipeline.shots
        # Only IBM's calibrations make a one-qubit gate of two pulses.
        self._is_ibms = getattr(pipeline.processor.calibration, "pulses", 1) == 2
        run = plan(dataclasses.replace(pipeline, runner=_Elsewhere()))
        used = {q for program in run.programs for q in program.model.circuit.all_qubits()}
        numbers = qubit_numbers(pipeline.processor.qubits)
        self.numbers = {qubit: numbers[qubit] for qubit in sorted(used)}
        self._records: list[Record] = []
        self._tasks: dict[str, tuple[DeviceModel, ExportedTask, ExportedCircuit]] = {}
        # The game's circuits come first, since it is their files that people open.
        self._runs = [run]
        is_corrected = any(map(needs_readout_errors, run.mitigation))
        if run.readout_run and (is_corrected or not run.game.is_raw):
            self._runs.append(run.readout_run)
        for part in self._runs:
            recorder = Recorder(part)
            self._records += recorder.heading
            for sheet in part.planned_sheets(part.points):
                self._records += recorder.points(sheet)
                self._add(part.game, sheet)

    def write(self, folder: Folder, form: str, name: str) -> tuple[list[ExportedCircuit], str]:
        """Writes what a machine lacks. Returns those circuits, and the export's own file."""
        models = dict.fromkeys(model for model, _, _ in self._tasks.values())
        spare = {model: spare_bits(model.circuit) * (form == "qasm3") for model in models}
        for model in models:
            check_writable(model.circuit, form, self._is_ibms)
        for run in self._runs:
            DiskStore(folder).keep_circuits(run)
        circuits, exported = [], []
        for model, task, circuit in track(self._tasks.values(), "Writing"):
            held = held_shots(folder, task.id, name)
            # A top-up has a new name, so that its counts are never taken for the earlier ones.
            stem = f"{task.kind}-{content_id([task.id, held])[:_NAME_DIGITS]}"
            file = f"circuits/{stem}{SUFFIXES[form]}"
            exported.append(
                dataclasses.replace(task, file=file, held=held, spare_bits=spare[model])
            )
            if held < self._shots:
                text = circuit_text(model.circuit, circuit.params, form, self.numbers)
                write_file(folder.path / file, text)
                circuits.append(dataclasses.replace(circuit, file=file, shots=self._shots - held))
        # Earlier counts may finish a new run or point, which no import would then record.
        if any(task.held for task in exported if task.kind == "task"):
            own = list(signed(self._records, name))
            if not all(map(folder.has, own)):
                append_records(folder.path, own)
        return circuits, Export(name, self._shots, self._records, exported).save(folder.path)

    def _add(self, game: Playable, sheet: Sheet) -> None:
        """Lists a sheet's tasks, each with the first case that is scored on it, and no file yet."""
        kind, routed = "task" if game.is_scored else "readout", routed_values(sheet)
        for case, setup in enumerate(sheet.setups):
            for variant, program in setup.programs.items():
                tasks, name = sheet.tasks[program], setup.identity[game.case_field]
                used = zip(*np.unique(sheet.rows[case, program], return_index=True), strict=True)
                new = [(row, point) for row, point in used if tasks.ids[row] not in self._tasks]
                if not new:
                    continue
                measured = tuple(
                    map(self.numbers.__getitem__, Measurements.of(program.model.circuit).qubits)
                )
                values = resolvers(tasks.parameters)
                for row, point in new:
                    task = tasks.ids[row]
                    heading = {
                        "task": task,
                        "setup": program.id,
                        **tasks.fields[row],
                        "routed": routed.get(task),
                    }
                    chances = sheet.terms[case].bit_chances[point].tolist()
                    about = (
                        None if program.is_shared else name,
                        variant or None,
                        measured,
                        values[row],
                    )
                    self._tasks[task] = (
                        program.model,
                        ExportedTask("", kind, 0, heading, setup.id(variant), chances),
                        ExportedCircuit("", 0, kind, *about),
                    )
            if len(self._tasks) > MAX_CIRCUITS:
                raise InputError(
                    f"That takes over {MAX_CIRCUITS:,} circuits, the most for one export. Export "
                    "fewer points at a time; their counts still make one report."
                )


def name_to_top_up(name: str | None, folder: Folder) -> str:
    """Returns the machine whose missing shots are asked for."""
    if name is not None:
        return machine_name(name, folder)
    known = machines(folder)
    if len(known) > 1:
        raise InputError(
            f"{str(folder.path)!r} holds counts of {' and '.join(map(repr, known))}. Say with "
            "--name which machine to export for."
        )
    return known[0] if known else UNNAMED


def archive_of(folder: Path) -> Archive:
    """Returns the runs that earlier exports planned, whose circuits a further one goes on with."""
    exports = read_exports(folder)[::-1]
    records = [record for export in exports for record in export.records]
    runs, setups = ({r["id"]: r for r in records if r["kind"] == k} for k in ("run", "setup"))

    def first_tasks(run: str) -> list[Record]:
        headings = {task.id: task.heading for export in exports for task in export.tasks}
        point = next(r for r in records if r["kind"] == "point" and r["run"] == run)
        return [headings[case["tasks"][0]] for case in point["deals"]]

    return Archive(folder, list(runs.values()), setups, first_tasks)


def check_manifest_is_ours(folder: Path) -> None:
    if (folder / MANIFEST).exists() and not str(named_by_manifest(folder)).startswith("export-"):
        raise InputError(
            f"{folder / MANIFEST} was not written by qbj, and an export would replace it. Move it, "
            "or choose another folder."
        )
