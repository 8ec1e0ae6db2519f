"""Gives a record of an older format the fields of today's. Files are never rewritten."""

from qbj.records.lines import Record


def upgraded(record: Record) -> Record:
    if record.get("format_version") != 1:
        return record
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
