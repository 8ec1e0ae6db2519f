"""One record as one line of JSON, with its format version and a checksum."""

import json
from collections.abc import Iterable
from typing import Any, TypeAlias

from qbj.support.hashing import content_id

Record: TypeAlias = dict[str, Any]

FORMAT_VERSION = 3

_START = '{"format_version"'


class UnreadableLineError(Exception):
    """A line that holds no usable record. The message says why."""


class NotJsonError(UnreadableLineError):
    """A line that is not JSON, as one cut short by a crash is not."""


def encode(kind: str, fields: Record) -> bytes:
    record = {"format_version": FORMAT_VERSION, "kind": kind} | fields
    text = json.dumps(record | {"checksum": content_id(record)}, separators=(",", ":"))
    return f"{text}\n".encode()


def encode_all(records: Iterable[Record]) -> bytes:
    return b"".join(encode(record["kind"], record) for record in records)


def decode(line: str | bytes) -> Record:
    """Returns a line's record, once its version and its checksum have passed."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise NotJsonError("it is not JSON") from None
    version = record.get("format_version") if isinstance(record, dict) else None
    if type(version) is not int or version < 1:
        raise UnreadableLineError("it is not a qbj record: it has no valid format_version")
    if version > FORMAT_VERSION:
        raise UnreadableLineError(
            f"it has format version {version}, and this qbj reads up to {FORMAT_VERSION}; "
            "a newer qbj can read it"
        )
    if record.pop("checksum", None) != content_id(record):
        raise UnreadableLineError("its checksum does not match, so it was damaged or edited")
    return record


def is_cut_short(line: str, follows_records: bool) -> bool:
    """Whether a line that is not JSON can be one record whose writing a crash cut short."""
    text = line.strip().rstrip("\0")
    starts_as_one = text.startswith(_START) or _START.startswith(text)
    return (follows_records or starts_as_one) and text.count(_START) <= 1
