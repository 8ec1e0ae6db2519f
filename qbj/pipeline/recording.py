"""Writes runs, setups, points and batches as records. See docs/reference/records.md."""

import datetime
import functools
import importlib.metadata
import math
import platform
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import cirq

from qbj.devices.processors import Processor
from qbj.pipeline.game import Playable
from qbj.pipeline.noise_effects import plain_point, rounded
from qbj.pipeline.setups import Setup
from qbj.pipeline.sheets import Sheet
from qbj.pipeline.tasks import Batch, batch_id
from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.hashing import content_id
from qbj.support.points import point_key
from qbj.support.version import VERSION

if TYPE_CHECKING:
    from qbj.pipeline.pipeline import PlannedRun

# The variants that a run's `extrapolated` stands for, if it lists none.
TRIPLED = ["fold 3"]
_MAX_QUBITS_BY_MATRIX = 3
_LIBRARIES = ("cirq-core", "cirq-google", "qsimcirq", "numpy")


def run_record(run: "PlannedRun") -> Record:
    setups = [[setup.id(variant) for variant in setup.programs] for setup in run.setups]
    content = {**run.summary, "setups": setups}
    game: Record = {"game_kind": run.game.kind, "about": run.about}
    game["couplers"] = couplers_id(run.pipeline.processor)
    if design := design_id(run.game):
        game["design"] = design
    if run.pipeline.transformer is not None:
        game["compiled"] = [setup.compiled and setup.compiled.circuit_id for setup in run.setups]
    return {"kind": "run", "id": content_id(content), **content, **game}


@functools.lru_cache(8)
def couplers_id(processor: Processor) -> str:
    return content_id([list(map(str, pair)) for pair in sorted(processor.couplers)])


def design_id(game: Playable) -> str | None:
    """Returns a hash of a game's own circuits that is the same on every computer, if it has any."""

    def described(op: cirq.Operation, point: Mapping[str, float]) -> list[Any]:
        gate = cirq.resolve_parameters(op, dict(point)).gate
        if gate is None or len(op.qubits) > _MAX_QUBITS_BY_MATRIX or not cirq.has_unitary(gate):
            return [repr(op)]
        return [
            rounded(cirq.unitary(gate)),
            *map(str, op.qubits),
            *sorted(cirq.parameter_names(op)),
        ]

    def circuit_id(circuit: cirq.AbstractCircuit) -> str:
        point = plain_point(circuit.unfreeze(copy=False))
        return content_id([[described(op, point) for op in moment] for moment in circuit])

    return content_id(list(map(circuit_id, game.own_circuits))) if game.own_circuits else None


def variant_names(run: Mapping[str, Any]) -> list[str]:
    """Returns the names of the further circuits that a run has for each case."""
    return run.get("variants", TRIPLED if run["extrapolated"] else [])


class Recorder:
    """Writes one run's records, but for its batches.

    Attributes:
        heading: The records of the run itself and of its setups.
    """

    def __init__(self, run: "PlannedRun") -> None:
        setups = [_setup_record(setup, name) for setup in run.setups for name in setup.programs]
        self.heading = [run_record(run), *setups]
        self._asked, self._headlines = set(run.asked.keys()), run.game.headline_symbols

    def points(self, sheet: Sheet, known: Folder | None = None) -> list[Record]:
        """Returns the records of a sheet's points, without those that a folder has."""
        records = []
        for row, values in enumerate(sheet.points.values()):
            label = sheet.points.labels[row]
            record = {
                "kind": "point",
                "run": self.heading[0]["id"],
                **{name: values[name] for name in self._headlines},
                "params": values,
                "label": label,
                "asked": point_key(values, label) in self._asked,
            }
            if known is None or not known.has(record):
                cases = [_case_at(sheet, case, row) for case in range(len(sheet.setups))]
                records.append(record | {"deals": cases})
        return records


def routed_values(sheet: Sheet) -> dict[str, float]:
    """Returns the noiseless value of each of a sheet's tasks that has one case."""
    return {
        sheet.task_id(case, program, point): value
        for case, program in sheet.rows
        if not program.is_shared
        for point, value in enumerate(sheet.routed[case].tolist())
    }


def _setup_record(setup: Setup, variant: str) -> Record:
    program = setup.programs[variant]
    return {
        "kind": "setup",
        "id": setup.id(variant),
        **setup.content(variant),
        "program": program.id,
        "exact": program.is_exact,
        "qubits": program.bit_names,
        "misreads": program.readout_errors.tolist(),
        "readout_kind": setup.readout._kind_,
        **setup.readout.to_dict(),
    }


def _case_at(sheet: Sheet, case: int, point: int) -> Record:
    term, programs = sheet.terms[case], sheet.setups[case].programs.values()
    return {
        "tasks": [sheet.task_id(case, program, point) for program in programs],
        "weight": float(term.weight[point]),
        "settled": float(term.settled[point]),
        "ideal": float(term.ideal[point]),
        "routed": float(sheet.routed[case][point]),
        "bit_chances": term.bit_chances[point].tolist(),
        **({} if term.shares is None else {"shares": term.shares[point].tolist()}),
    }


def batch_records(batch: Batch, routed: Mapping[str, float]) -> list[Record]:
    """Returns a record for each task. `routed` has the noiseless value of those with one case."""
    tasks = batch.tasks
    stamp = provenance()
    records = []
    for row, result in enumerate(batch.distribution.to_records()):
        seed = batch.seeds[row] if batch.seeds else None
        shots = batch.distribution.shots[row]
        records.append(
            {
                "kind": "batch",
                "id": batch.ids[row] if batch.ids else batch_id(tasks.ids[row], seed),
                "task": tasks.ids[row],
                "setup": tasks.program.id,
                **tasks.fields[row],
                "shots": round(shots) if math.isfinite(shots) else None,
                "seed": seed,
                **stamp,
                "routed": routed.get(tasks.ids[row]),
                **batch.notes,
                **({"order": batch.orders[row]} if batch.orders else {}),
                **result,
            }
        )
    return records


def now(precision: str = "seconds") -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec=precision)


def provenance() -> Record:
    """Returns the fields by which a batch says when and with what it was made."""
    return {"date": now(), "versions": _versions()}


@functools.cache
def _versions() -> dict[str, str | None]:
    """The versions of everything that decides a result."""

    def installed(name: str) -> str | None:
        try:
            return importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            return None

    libraries = {name: installed(name) for name in _LIBRARIES}
    return {"qbj": VERSION, "python": platform.python_version()} | libraries
