"""What a folder remembers of its exports, and how a machine's name enters the records.

An export cannot know which machine will run it, and several may. So it keeps its run's records
aside, unsigned. An import signs a copy with the machine's name, which changes every id in it.
"""

import dataclasses
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from qbj.records.folder import Folder
from qbj.records.lines import Record, UnreadableLineError, decode, encode
from qbj.records.upgrades import upgraded
from qbj.support.errors import InputError, shown
from qbj.support.files import read_text, write_file
from qbj.support.hashing import content_id

MANIFEST = "manifest.json"
UNNAMED = "another machine"
MAX_BYTES = 200_000_000

_MAX_NAME = 100
# Wherever a record names another, it is under one of these.
_ID_FIELDS = {"id", "run", "program", "setup", "setups", "task", "tasks", "readout_calibration"}


@dataclasses.dataclass(frozen=True)
class ExportedTask:
    """One task of an export, whether or not it still needed shots.

    Attributes:
        file: Its circuit's path in the folder.
        kind: `readout` for a calibration circuit, else `task`.
        held: The shots that the export's machine already had.
        heading: The fields that each of its batches starts with, unsigned.
        case: The id of a setup that is scored on it.
        bit_chances: The ideal chances of that setup's strategy bits.
        spare_bits: How many bits its file measures after the readout's, for conditions alone.
    """

    file: str
    kind: str
    held: int
    heading: Record
    case: str
    bit_chances: Sequence[float]
    spare_bits: int = 0

    @property
    def id(self) -> str:
        return self.heading["task"]


@dataclasses.dataclass(frozen=True)
class Export:
    """One export.

    Attributes:
        name: The machine whose missing shots it asked for.
        shots: The shots wanted for each task, in all.
        records: The unsigned records of its runs, setups and points.
    """

    name: str
    shots: int
    records: Sequence[Record]
    tasks: Sequence[ExportedTask]

    @property
    def to_run(self) -> list[ExportedTask]:
        """The tasks that its manifest lists, in that order."""
        return [task for task in self.tasks if task.held < self.shots]

    def save(self, folder: Path) -> str:
        """Writes the export's own file, and returns its path in the folder."""
        fields = vars(self) | {"tasks": [vars(task) for task in self.tasks]}
        file = f"export-{content_id(fields)}.json"
        write_file(folder / file, encode("export", fields))
        return file


def read_exports(folder: Path) -> list[Export]:
    """Returns every export into a folder, with the latest last."""
    paths = sorted(folder.glob(f"export-{'[0-9a-f]' * 32}.json"))
    latest = named_by_manifest(folder)
    paths.sort(key=lambda path: (path.name == latest, path.stat().st_mtime))
    return [_read_export(path) for path in paths]


def named_by_manifest(folder: Path) -> object:
    """The manifest is the user's to read. It only tells which export came last."""
    try:
        return json.loads(read_text(folder / MANIFEST, "manifest", MAX_BYTES))["export"]
    except (ValueError, RecursionError, LookupError, TypeError):
        return None


def _read_export(path: Path) -> Export:
    try:
        fields = decode(read_text(path, "export", MAX_BYTES))
    except UnreadableLineError as error:
        raise InputError(
            f"Cannot read {path}: {error}. Nothing was changed. Restore it, or delete it and "
            "export again with the same options."
        ) from None
    tasks = [ExportedTask(**task) for task in fields["tasks"]]
    version = fields["format_version"]
    records = [upgraded(record, version) for record in fields["records"]]
    return Export(fields["name"], fields["shots"], records, tasks)


def machines(folder: Folder) -> list[str]:
    """Returns the names under which counts have been imported."""
    return sorted({run["sampler"] for run in folder.runs.values() if run.get("imported")})


def machine_name(name: object, folder: Folder) -> str:
    """Checks a user's name for a machine. One that is known keeps its first letter case."""
    words = " ".join(name.split()) if isinstance(name, str) else ""
    if not (0 < len(words) <= _MAX_NAME and words.isprintable()):
        raise InputError(
            f"name must be text of 1 to {_MAX_NAME} characters, such as 'lab chip', "
            f"not {shown(name)}."
        )
    return next((known for known in machines(folder) if known.lower() == words.lower()), words)


def signed_id(unsigned: str, name: str) -> str:
    return content_id([unsigned, name])


def held_shots(folder: Folder, task: str, name: str) -> int:
    """Returns the shots that a machine has given an unsigned task."""
    return sum(batch.shots or 0 for batch in folder.batches(signed_id(task, name), exact=False))


def signed(records: Iterable[Record], name: str) -> Iterator[Record]:
    """Yields records as those of one machine, which share no id with another's."""

    def ids(value: Any) -> Any:
        return signed_id(value, name) if isinstance(value, str) else [ids(each) for each in value]

    def sign(record: Record) -> Record:
        changes = {field: ids(record[field]) for field in _ID_FIELDS & record.keys()}
        if "sampler" in record:
            changes["sampler"] = name
        if record.get("kind") == "run":
            changes["imported"] = True
        if "deals" in record:
            changes["deals"] = [sign(case) for case in record["deals"]]
        return record | changes

    return map(sign, records)
