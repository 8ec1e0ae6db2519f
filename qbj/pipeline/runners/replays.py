"""Tells the shots of a sampler that was seeded again from new ones that agree by chance."""

import itertools
import math
import string
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence

import cirq
import numpy as np
from scipy.stats import multinomial

from qbj.records.lines import Record

BEYOND_CHANCE = 1e-7
"""Results that would agree with a smaller chance than this are the same shots."""

_FIRST_SHOTS = 256


def shot_order(result: cirq.Result) -> str:
    """Returns a letter for the outcome of each of a result's first shots."""
    firsts = [result.records[key][:_FIRST_SHOTS] for key in sorted(result.records)]
    rows = np.hstack([each.reshape(len(each), -1) for each in firsts]).astype(np.uint8)
    return "".join(string.ascii_letters[zlib.crc32(row.tobytes()) % 47] for row in rows)


def chance_of_counts(counts: Mapping[str, int]) -> float:
    """Returns the most that the chance of getting just these counts can be."""
    values = np.array(list(counts.values()))
    return float(multinomial.pmf(values, values.sum(), values / values.sum()))


def chance_of_repeat(batch: Record, earlier: Sequence[Record]) -> float | None:
    """Returns how likely new shots are to agree with an earlier batch as these do, if they do."""
    chances = [chance for other in earlier if (chance := _agreement(batch, other)) is not None]
    return min(1.0, min(chances) * len(earlier)) if chances else None


def _agreement(batch: Record, other: Record) -> float | None:
    orders = [batch.get("order", ""), other.get("order", "")]
    common = min(orders, key=len)
    if not all(order.startswith(common) for order in orders):
        return None
    letters = Counter(common)
    # Some samplers sort their shots, and then the order says nothing.
    if len(list(itertools.groupby(common))) > len(letters):
        return math.prod((count / len(common)) ** count for count in letters.values())
    return chance_of_counts(batch["counts"]) if batch["counts"] == other["counts"] else None
