"""`qbj.load_records`: a folder's raw results as a table."""

import pandas as pd

from qbj.records.folder import Folder
from qbj.records.lines import Record
from qbj.support.errors import InputError
from qbj.support.files import FilePath

_SETUP_COLUMNS = ("rules", "deal", "device", "sampler", "circuit", "noise", "readout")
_BATCH_COLUMNS = (
    "gamma",
    "theta",
    "move",
    "shots",
    "counts",
    "probabilities",
    "seed",
    "date",
    "versions",
    "params",
)


def load_records(folder: FilePath) -> pd.DataFrame:
    """Reads a folder's raw results.

    Args:
        folder: The folder of records.

    Returns:
        One row for each batch of shots or exact distribution. The columns `counts` and
        `probabilities` hold dictionaries keyed by bit string, and `readout` the meaning of each
        legal string.

    Raises:
        InputError: If the folder holds no records, or a damaged one.

    Example:
        >>> _ = qbj.compare(encoding="strategy", device="line:2", gamma=0, shots=10, out="shots")
        >>> int(qbj.load_records("shots").shots.sum())
        160
    """
    rows = _batch_rows(open_folder(folder))
    frame = pd.DataFrame(rows)
    return frame.astype({"shots": "Int64", "seed": "Int64"}) if rows else frame


def open_folder(path: FilePath) -> Folder:
    folder = Folder(path)
    if not folder.runs and not folder.every_batch():
        raise InputError(
            f"{str(path)!r} holds no records (*.jsonl). Write some with `qbj compare --out`, "
            "or with `qbj import` after an export."
        )
    return folder


def _batch_rows(folder: Folder) -> list[Record]:
    """Returns each batch with what its setup and its run say of it."""
    encodings = {
        setup: run.get("encoding")
        for run in folder.runs.values()
        for setups in run["setups"]
        for setup in setups
    }
    of_program = {setup["program"]: setup for setup in folder.setups.values()}
    rows = []
    for batch in folder.read(folder.every_batch()):
        setup = of_program.get(batch["setup"], {})
        encoding = encodings.get(setup.get("id"))
        if setup.get("id") != batch["setup"]:  # Many deals share these shots.
            setup = setup | {"deal": None, "case": None, "readout": None}
        rows.append(
            {"task": batch["task"], "batch": batch["id"], "encoding": encoding}
            | {name: setup.get(name) for name in _SETUP_COLUMNS}
            | {name: batch.get(name) for name in _BATCH_COLUMNS}
            | {name: setup.get(name) for name in ("game", "case")}
            | {name: batch.get(name) for name in ("job_id", "program_id", "snapshot", "config")}
        )
    return rows
