"""Hashes of content that are the same in every process and on every machine."""

import gc
import hashlib
import json
from typing import Any


def content_id(value: Any) -> str:
    """Returns 128 bits, in hexadecimal, of the SHA-256 of a JSON value with its keys sorted."""
    # Sorting many counts makes a pair of each, which would set off a scan of all of Cirq's objects.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    finally:
        if was_collecting:
            gc.enable()
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def steady(number: float) -> float:
    """Rounds away the last digits, which depend on how a number was computed."""
    return round(float(number), 12) + 0.0
