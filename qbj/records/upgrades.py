"""Gives a record of an older format the fields of today's. Files are never rewritten."""

from qbj.records.lines import Record

READOUT_UNKNOWN = "readout_unknown"
"""Is in a run's `about` if its recorded readout errors are not those of its sampler."""


def upgraded(record: Record, version: int | None = None) -> Record:
    """Takes a record of the `version` that it names, or of the file that it stands in."""
    version = record.get("format_version", version)
    if version == 1:
        record = _from_1(record)
    return _from_2(record) if version in (1, 2) else record


def _from_1(record: Record) -> Record:
    match record["kind"]:
        case "setup":  # No two deals shared a program.
            return {"program": record["id"], "qubits": None} | record
        case "point":
            # A deal's `routed` was in its batches alone; None sends the reader there.
            return record | {
                "params": {"gamma": record["gamma"], "theta": record["theta"]},
                "label": "",
                "deals": [{"routed": None} | deal for deal in record["deals"]],
            }
    return record


def _from_2(record: Record) -> Record:
    """Names the kinds of games and of readouts, which only their fields told apart."""
    match record["kind"]:
        case "run":
            about = {READOUT_UNKNOWN: True} if _borrows_readout(record) else {}
            return {"game_kind": _game_kind(record), "about": about} | record
        case "setup":
            kind = "shoe" if "draws" in record else "parity" if "parity" in record else "table"
            return {"readout_kind": kind} | record
    return record


def _borrows_readout(run: Record) -> bool:
    """Whether a sampler's blackjack has only the readout errors of one of Google's models."""
    is_foreign = run["sampler"] is not None and not run["sampler"].startswith("the Quantum Engine")
    is_borrowed = run["noise"] == "calibration" and "readout_calibration" not in run
    return is_foreign and is_borrowed and "game" not in run


def _game_kind(run: Record) -> str:
    if "game" not in run:
        return "blackjack"
    if "weights" not in run:
        return "ewl" if "players" in run else "readout calibration"
    return "nonlocal" if "classical" in run else "listed"
