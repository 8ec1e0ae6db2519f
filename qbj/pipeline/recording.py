"""Writes runs, setups, points and batches as records. See docs/reference/records.md."""

import datetime
import functools
import importlib.metadata
import math
import platform
from collections.abc import Iterable, Mapping

import numpy as np

from qbj.pipeline.plan import Plan, PlannedSheet
from qbj.pipeline.sheets import Entry
from qbj.pipeline.tasks import Batch, batch_id
from qbj.records.lines import Record, encode
from qbj.support.hashing import content_id
from qbj.support.version import VERSION

_LIBRARIES = ("cirq-core", "cirq-google", "qsimcirq", "numpy")


def encode_all(records: Iterable[Record]) -> bytes:
    return b"".join(encode(record["kind"], record) for record in records)


def run_record(plan: Plan) -> Record:
    setups = [[setup.id(variant) for variant in setup.programs] for setup in plan.setups]
    content = {**plan.summary, "setups": setups}
    return {"kind": "run", "id": content_id(content), **content}


def setup_records(plan: Plan) -> list[Record]:
    return [
        {
            "kind": "setup",
            "id": setup.id(variant),
            **setup.content(variant),
            "program": program.id,
            "exact": program.is_exact,
            "qubits": program.model.bit_names,
            "misreads": program.model.readout_errors.tolist(),
            **setup.readout.to_dict(),
        }
        for setup in plan.setups
        for variant, program in setup.programs.items()
    ]


def point_records(run: str, sheet: PlannedSheet, rows: np.ndarray) -> list[Record]:
    """Returns the records of some of a sheet's points."""
    values = sheet.points.values()
    return [
        {
            "kind": "point",
            "run": run,
            **{name: values[row][name] for name in ("gamma", "theta") if name in values[row]},
            "params": values[row],
            "label": sheet.points.labels[row],
            "asked": bool(sheet.asked[row]),
            "deals": [_case_at(entry, row) for entry in sheet.entries],
        }
        for row in rows.tolist()
    ]


def batch_records(batch: Batch, routed: Mapping[str, float]) -> list[Record]:
    """Returns a record for each task. `routed` has the noiseless value of those with one case."""
    tasks = batch.tasks
    date = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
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
                "date": date,
                "versions": versions(),
                "routed": routed.get(tasks.ids[row]),
                **batch.notes,
                **result,
            }
        )
    return records


def _case_at(entry: Entry, row: int) -> Record:
    return {
        "tasks": [each.tasks.ids[each.rows[row]] for each in entry.selections.values()],
        "weight": float(entry.term.weight[row]),
        "settled": float(entry.term.settled[row]),
        "ideal": float(entry.term.ideal[row]),
        "routed": float(entry.routed[row]),
        "bit_chances": entry.term.bit_chances[row].tolist(),
    }


@functools.cache
def versions() -> dict[str, str | None]:
    """The versions of everything that decides a result."""

    def installed(name: str) -> str | None:
        try:
            return importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            return None

    libraries = {name: installed(name) for name in _LIBRARIES}
    return {"qbj": VERSION, "python": platform.python_version()} | libraries
