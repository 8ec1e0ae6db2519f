"""A run's figures as people read them, in a terminal or on a page."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from qbj.support.angles import format_angle
from qbj.support.points import LETTERS

TextTable: TypeAlias = list[list[str]]
"""A header, then the rows."""

_SIGNED = ("ideal", "routed", "noisy", "dead_chip", "mitigated", "coin_cards", "gain")
_STYLES = dict.fromkeys(_SIGNED, "+z.4f") | {"p_value": ".3g", "shots": ",", "pull": "+z.1f"}
# The endings of columns that mean nothing without the one before them.
_COMPANIONS = ("stderr", "_floor", "coin_cards")


def run_title(game: str, device: str, sampler: str | None) -> str:
    return f"{game} on {device}, run by {sampler}" if sampler else f"{game} on a model of {device}"


def shots_text(points: Sequence[Any], unit: str) -> str:
    """Says how many shots some points have, such as `500 to 2,000 shots a deal`."""
    counts = [point.shots for point in points if point.shots]
    ends = dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts)))
    return f"{' to '.join(ends)} shot{'s' * (max(counts) > 1)} {unit}"


def point_table(points: Sequence[Any], names: Sequence[str], usual: Mapping[str, Any]) -> TextTable:
    """Writes each point's symbols and figures, but for a figure that is `usual` at every point."""
    symbols = list(points[0].params)
    names = [n for n in names if n not in usual or any(getattr(p, n) != usual[n] for p in points)]
    return [[*(LETTERS.get(name, name) for name in symbols), *names]] + [
        [format_angle(point.params[name]) for name in symbols] + cells(point, names)
        for point in points
    ]


def blocks(table: TextTable, keys: int, width: int) -> list[TextTable]:
    """Cuts a table into parts that fit a width, each with the first `keys` columns.

    A figure stays with its error, and the mitigated figures part from the raw ones if any must.
    """
    columns = list(zip(*table, strict=True))

    def fits(part: list[tuple[str, ...]]) -> bool:
        return sum(max(map(len, column)) + 2 for column in part) - 2 <= width

    if fits(columns):
        return [table]
    groups: list[list[tuple[str, ...]]] = []
    for column in columns[keys:]:
        if not (groups and column[0].endswith(_COMPANIONS)):
            groups.append([])
        groups[-1].append(column)
    parts = [columns[:keys] + groups[0]]
    for group in groups[1:]:
        if group[0][0] == "mitigated" or not fits(parts[-1] + group):
            parts.append(columns[:keys])
        parts[-1] += group
    return [[list(row) for row in zip(*part, strict=True)] for part in parts]


def cells(row: object, names: Sequence[str]) -> list[str]:
    return [_number(getattr(row, name), _STYLES.get(name, ".4f")) for name in names]


def with_error(value: float | None, error: float | None, style: str = "+.4f") -> str:
    return _number(value, style) + ("" if error == 0 else f" ± {_number(error, '.4f')}")


def _number(value: float | tuple[float, ...] | None, style: str) -> str:
    if isinstance(value, tuple):
        return " ".join(format(each, style) for each in value)
    return "?" if value is None else format(value, style)
