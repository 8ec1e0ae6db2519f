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
    append_records,
    held_shots,
    machine_name,
    machines,
    signed,
)
from qbj.bundles.formats import SUFFIXES, circuit_text, qubit_numbers
from qbj.circuits.measurements import measured_qubits
from qbj.pipeline import recording as records
from qbj.pipeline.pipeline import Pipeline
from qbj.pipeline.plan import Plan, PlannedSheet
from qbj.pipeline.runners.base import Runner
from qbj.pipeline.store import MemoryStore, Store
from qbj.pipeline.tasks import Batch, Tasks
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.errors import InputError
from qbj.support.files import write_file
from qbj.support.hashing import content_id
from qbj.support.points import point_key, resolvers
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


@dataclasses.dataclass(frozen=True)
class _Use:
    """The first case that is scored on a task."""

    kind: str
    setup: str
    case: str | None
    variant: str | None
    routed: float | None
    bit_chances: list[float]


class _Draft(MemoryStore):
    """A store with no results, which keeps the records that a folder would be given."""

    def __init__(self) -> None:
        super().__init__()
        self.records: list[Record] = []
        self.uses: dict[str, _Use] = {}

    def begin_run(self, plan: Plan) -> None:
        self._plan, self._run = plan, records.run_record(plan)
        self.records += [self._run, *records.setup_records(plan)]

    def begin_sheet(self, sheet: PlannedSheet) -> None:
        self.records += records.point_records(self._run["id"], sheet, np.arange(len(sheet.points)))
        for setup, entry in zip(self._plan.setups, sheet.entries, strict=True):
            case = setup.identity.get("deal") or setup.identity.get("case")
            for variant, selection in entry.selections.items():
                is_own = not selection.tasks.is_shared
                for point, row in enumerate(selection.rows.tolist()):
                    if selection.tasks.ids[row] not in self.uses:
                        self.uses[selection.tasks.ids[row]] = _Use(
                            kind="task" if self._plan.game.is_scored else "readout",
                            setup=setup.id(variant),
                            case=case if is_own else None,
                            variant=variant or None,
                            routed=float(entry.routed[point]) if is_own else None,
                            bit_chances=entry.term.bit_chances[point].tolist(),
                        )


class Exporter:
    """Plans a game for a machine elsewhere.

    Attributes:
        plan: The plan.
        numbers: The number that OpenQASM gives each qubit in use.
    """

    def __init__(self, pipeline: Pipeline, planner: Callable[[Pipeline], Plan]) -> None:
        self._draft = _Draft()
        pipeline = dataclasses.replace(pipeline, runner=_Elsewhere(), store=self._draft)
        self.plan = planner(pipeline)
        self._tasks: list[Tasks] = []
        for tasks in pipeline.missing(self.plan, record=True):
            self._tasks.append(tasks)
            if len(self._draft.uses) > MAX_CIRCUITS:
                raise InputError(
                    f"That takes over {MAX_CIRCUITS:,} circuits, the most for one export. Export "
                    "fewer points at a time; their counts still make one report."
                )
        # The game's circuits come first, since it is their files that people open.
        self._tasks.sort(key=lambda tasks: self._draft.uses[tasks.ids[0]].kind != "task")
        used = {q for program in self.plan.programs for q in program.model.circuit.all_qubits()}
        numbers = qubit_numbers(pipeline.processor.qubits)
        self.numbers = {qubit: numbers[qubit] for qubit in sorted(used)}

    def write(self, folder: Folder, form: str, name: str) -> tuple[list[ExportedCircuit], str]:
        """Writes what a machine lacks. Returns those circuits, and the export's own file."""
        assert self.plan.shots is not None
        circuits, exported = [], []
        for tasks in track(self._tasks, "Writing"):
            model = tasks.program.model
            write_file(folder.path / f"circuit-{model.circuit_id}.json", model.circuit_json)
            measured = tuple(self.numbers[qubit] for qubit in measured_qubits(model.circuit))
            for row, point in enumerate(resolvers(tasks.parameters)):
                task = self._exported(tasks, row, form, held_shots(folder, tasks.ids[row], name))
                exported.append(task)
                if (shots := self.plan.shots - task.held) > 0:
                    text = circuit_text(model.circuit, point, form, self.numbers)
                    write_file(folder.path / task.file, text)
                    use = self._draft.uses[task.id]
                    about = use.kind, use.case, use.variant, measured, point
                    circuits.append(ExportedCircuit(task.file, shots, *about))
        if any(task.held for task in exported if task.kind == "task"):
            self._record_new_points(folder, name)
        export = Export(name, self.plan.shots, self._draft.records, exported)
        return circuits, export.save(folder.path)

    def _exported(self, tasks: Tasks, row: int, form: str, held: int) -> ExportedTask:
        task, use = tasks.ids[row], self._draft.uses[tasks.ids[row]]
        # A top-up has a new name, so that its counts are never taken for the earlier ones.
        stem = f"{use.kind}-{content_id([task, held])[:_NAME_DIGITS]}"
        heading = {"task": task, "setup": tasks.program.id, **tasks.fields[row]}
        return ExportedTask(
            file=f"circuits/{stem}{SUFFIXES[form]}",
            kind=use.kind,
            held=held,
            heading=heading | {"routed": use.routed},
            case=use.setup,
            bit_chances=use.bit_chances,
        )

    def _record_new_points(self, folder: Folder, name: str) -> None:
        """Earlier counts may finish a new run or point, which no import would then record."""
        own = list(signed(self._draft.records, name))
        if not all(_is_recorded(folder, record) for record in own):
            append_records(folder.path, own)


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


def check_manifest_is_ours(folder: Path) -> None:
    if (folder / MANIFEST).exists() and not any(folder.glob("export-*.json")):
        raise InputError(
            f"{folder / MANIFEST} was not written by qbj, and an export would replace it. Choose "
            "another folder."
        )


def _is_recorded(folder: Folder, record: Record) -> bool:
    if record["kind"] != "point":
        return record["id"] in (folder.runs if record["kind"] == "run" else folder.setups)
    known = folder.asked if record["asked"] else folder.points
    return point_key(record["params"], record["label"]) in known[record["run"]]
