"""The counts at which something changes, and the tails that a table by count pools."""

import re
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino.layout import MAX_COUNT
from qbj.support.errors import whole_number

DIRECTIONS = ("above", "below")

RAREST_TAIL = 0.001
"""The least share of the rounds that the first and the last row of a table by count stand for."""

_SIDE = re.compile(r"(.*?)\s*(?:or|and)\s*(?:(below|less|lower|under)|above|more|higher|over)")


class Threshold(NamedTuple):
    """The counts from `index` upward, or from `index` downward."""

    index: int  # type: ignore[assignment]
    direction: str = "above"

    def covers(self, count: int) -> bool:
        return count >= self.index if self.direction == "above" else count <= self.index

    def __str__(self) -> str:
        return f"{self.index:+d}{' or below' * (self.direction == 'below')}"


def read_count(name: str, value: object) -> int:
    """Reads a count at which something changes."""
    return whole_number(name, value, 1 - MAX_COUNT, MAX_COUNT)


def read_threshold(name: str, value: object) -> Threshold:
    """Reads `3`, `+3 or above` or `-2 or below`."""
    if isinstance(value, str) and (match := _SIDE.fullmatch(value.strip().lower()[:40])):
        return Threshold(read_count(name, match[1]), "below" if match[2] else "above")
    return Threshold(read_count(name, value))


class CountRange(NamedTuple):
    """One row of a table by count.

    Attributes:
        count: The row's count.
        tail: `below` or `above` if the row also holds the counts beyond that one.
        places: The places in `layout.COUNTS` of the counts that it holds.
    """

    count: int  # type: ignore[assignment]
    tail: str | None
    places: slice


def pools(rounds: np.ndarray) -> list[CountRange]:
    """Returns a row for each count that has rounds, with the rare counts at each end pooled."""
    least = RAREST_TAIL * rounds.sum()
    if not least:
        return []
    first = int(np.argmax(rounds.cumsum() >= least))
    last = len(rounds) - 1 - int(np.argmax(rounds[::-1].cumsum() >= least))
    rows = []
    for place in range(first, last + 1):
        # The lowest and the highest count of all already stand for those beyond.
        below = place == first and (place == 0 or rounds[:place].any())
        above = place == last and (place == 2 * MAX_COUNT or rounds[place + 1 :].any())
        if rounds[place]:
            places = slice(0 if below else place, len(rounds) if above else place + 1)
            tail = "below" if below else "above" if above else None
            rows.append(CountRange(place - MAX_COUNT, tail, places))
    return rows


def count_label(count: int, tail: str | None) -> str:
    return {"below": "≤ ", "above": "≥ ", None: ""}[tail] + (f"{count:+d}" if count else "0")
