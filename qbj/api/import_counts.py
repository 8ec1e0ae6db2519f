"""`qbj import`: counts taken elsewhere, as records."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from qbj.api.kinds import read_readout
from qbj.bundles.bundle import machine_name, read_exports
from qbj.bundles.count_files import Found, found_in, found_in_file
from qbj.bundles.counts import BIT_ORDERS
from qbj.bundles.importing import Importer
from qbj.records.folder import Folder
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, Row
from qbj.support.errors import InputError, choice, file_path, truth
from qbj.support.files import FilePath

CountsLike: TypeAlias = FilePath | Mapping[Any, Any] | Any


@dataclasses.dataclass(frozen=True, kw_only=True)
class ImportedCounts(Tabular):
    """What an import added, and what the latest export still lacks.

    Attributes:
        name: The machine, which a report gives as `sampler`.
        imported: How many results of circuits were recorded.
        shots: Their shots in all.
        repeated: How many were left out because the folder already had them.
        missing: How many circuits have no counts yet.
        short: How many have some, but fewer shots than were asked for.
        missing_files: The files of those with no counts.
        records: The new file of records, or None. Deleting it undoes the import.
    """

    name: str
    imported: int
    shots: int
    repeated: int
    missing: int
    short: int
    missing_files: tuple[str, ...]
    records: Path | None = dataclasses.field(metadata=OMITTED)

    def _rows(self) -> list[Row]:
        return [{name: value for name, value in self.to_dict().items() if name != "missing_files"}]


def import_counts(
    folder: FilePath,
    counts: CountsLike | Iterable[CountsLike],
    *,
    bit_order: str | None = None,
    name: str | None = None,
    force: bool = False,
) -> ImportedCounts:
    """Records the counts of exported circuits, for `report`. Counts that come twice count once.

    Args:
        folder: The folder that `export_circuits` wrote.
        counts: A JSON or CSV file, a mapping {file: result}, a `PrimitiveResult`, or a list of
            these or of results in the manifest's order. A result is {outcome: count}, a list of
            samples, a `cirq.Result`, a `BitArray` or Braket's result.
        bit_order: `cirq` if the first measured bit is the leftmost or highest, and `qiskit` if it
            is the rightmost or lowest, as in `get_counts`. The results of Qiskit's sampler and
            of Braket need none.
        name: The machine. Counts under different names are never pooled. It may be left out
            for counts that the latest export's machine, at first `another machine`, still owes.
        force: Whether to record counts that seem to be in the wrong order or of other circuits.

    Returns:
        How many results were recorded, and how many circuits are still missing.

    Raises:
        InputError: If the counts cannot be read, or seem to be in the other bit order or of
            another bundle. Nothing is then changed.

    Example:
        >>> options = {"gamma": "pi/2", "encoding": "strategy", "device": "line:2"}
        >>> bundle = qbj.export_circuits(out="run", shots=100, format="cirq", **options)
        >>> results = {
        ...     each.file: cirq.sample(cirq.read_json(f"run/{each.file}"), repetitions=each.shots)
        ...     for each in bundle.circuits
        ... }
        >>> qbj.import_counts("run", results, bit_order="cirq", name="cirq.sample").missing
        0
        >>> [(run.sampler, round(run.points[0].noisy, 4)) for run in qbj.report("run").runs]
        [('cirq.sample', 0.1024)]
    """
    order = None if bit_order is None else choice("bit order", bit_order, BIT_ORDERS)
    is_forced = truth("force", force)
    exports = read_exports(Path(file_path("folder", folder)))
    if not exports:
        raise InputError(
            f"{str(folder)!r} holds no export. Give the folder that `qbj export --out` wrote, "
            "with its export-….json files."
        )
    records = Folder(file_path("folder", folder))
    machine = machine_name(exports[-1].name if name is None else name, records)
    importer = Importer(records, exports, machine, read_readout)
    files = _read(counts)
    if not (sources := importer.read(files, order)):
        labels = " or ".join(dict.fromkeys(label for label, _ in files[:3])) or "an empty list"
        raise InputError(f"There are no shots in {labels}.")
    if not is_forced:
        importer.check(sources)
    batches, path = importer.add(sources, is_named=name is not None)
    missing, short = importer.unfinished()
    return ImportedCounts(
        name=machine,
        imported=len(batches),
        shots=sum(batch["shots"] for batch in batches),
        repeated=importer.repeated,
        missing=len(missing),
        short=len(short),
        missing_files=tuple(task.file for task in missing),
        records=path,
    )


def _read(counts: Any) -> list[tuple[str, Found]]:
    """Returns what each file or object holds, with a label for messages."""
    if counts is None or isinstance(counts, str | bytes | os.PathLike):
        path = file_path("Each file of counts", counts)
        return [(repr(path), found_in_file(path))]
    if not isinstance(counts, list | tuple | set | Iterator):
        return [("the counts", found_in(counts, "the counts"))]
    parts = list(counts)
    if any(isinstance(part, list) for part in parts):  # Each circuit's list of shots.
        return [("the counts", found_in(parts, "the counts"))]
    return [found for part in parts for found in _read(part)]
