"""Reads files of counts, as JSON or CSV, into rows. What a row's outcome means is left open."""

import ast
import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from qbj.bundles.vendor_results import VendorReader
from qbj.readouts.shots import count_shots
from qbj.support.errors import InputError, shown
from qbj.support.files import read_text, separator_of

MAX_BYTES = 200_000_000
# Python's parser needs some hundred times the text's size in memory.
_MAX_PRINTED_BYTES = 2_000_000

_ACCEPTED = (
    'Accepted: JSON such as {"circuits/task-….qasm": {"01": 480, "11": 520}}, CSV with the '
    "columns file, bits and count, or the results of Qiskit's sampler or of Braket."
)
# What the columns of the circuit, the outcome and the count may be called, likeliest first.
_HEADINGS = (
    ("file", "filename", "circuit", "circuitfile", "circuitname", "path", "task", "name"),
    ("bits", "bitstring", "bitstrings", "outcome", "state", "result", "key", "measurement"),
    ("count", "counts", "frequency", "occurrences", "n", "shots"),
)
_JSON_START = re.compile(r"(\s*+(#|//).*+)*+\s*+(?=(Counter\()?[{\[])")
_ASIDE = re.compile(r"|#(?![A-Z/0]+[!?]?$).*|(?i:(grand |sub)?totals?|sum):?")
_OUTCOME = re.compile(r"""[\s'"=(\[|]*\d.*""")
_CIRCUIT = re.compile(r"(?i)(.*[/\\])?(task|readout)-[\w.]+")
_RESULT_FIELDS = {"__type__", "measuredQubits", "num_bits", "data"}
_SEPARATORS = "\t;,| "
# A title and a header come first, so the table is looked for in this many lines.
_LINES_TO_TRY = 50


class CountRow(NamedTuple):
    """How often a circuit gave an outcome, as the user wrote it.

    Attributes:
        where: What a message about it starts with.
        bit_order: The order that its form always has, if any. Its outcome is then a bit string.
    """

    circuit: str
    outcome: object
    shots: object
    where: str
    bit_order: str | None = None


class Found(NamedTuple):
    """What a file or an object holds.

    Attributes:
        rows: The rows of the circuits that it names.
        unnamed: The rows of each circuit that it does not name, in order.
    """

    rows: list[CountRow]
    unnamed: list[list[CountRow]]


class _Columns(NamedTuple):
    """Where a table has each field, and its number of columns."""

    circuit: int | None
    outcome: int
    shots: int
    size: int


class _Pairs(dict):
    """A JSON object that also keeps a repeated key's first counts, which a dict would lose."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def found_in_file(path: str) -> Found:
    """Reads a file. One that names no circuit may be named after its own."""
    text, stem = read_text(path, "file of counts", MAX_BYTES), Path(path).stem
    if not (start := _JSON_START.match(text)):
        return Found(list(_table_rows(text, path)), [])
    found = found_in(_document(text[start.end() :].strip(), path), repr(path))
    if len(found.unnamed) == 1 and _CIRCUIT.fullmatch(stem):
        return Found([row._replace(circuit=stem) for row in found.unnamed[0]], [])
    return found


def found_in(value: Any, source: str) -> Found:
    """Reads {file: result}, a job, a list of results or one result, in any form of each."""
    reader = VendorReader(source)

    def rows(name: str, result: Any, where: str) -> list[CountRow]:
        shots = reader.shots_of(result)
        order = None if shots is None else shots.bit_order
        pairs = _outcomes(result, where) if shots is None else shots.counts.items()
        return [CountRow(name, bits, count, where, order) for bits, count in pairs]

    results = reader.results_of(value)
    if results is None and isinstance(value, list | tuple):
        results = [value] if all(isinstance(shot, str) for shot in value) else list(value)
    if results is None and (not isinstance(value, Mapping) or _is_one_result(value)):
        results = [value]
    if results is not None:
        numbered = enumerate(results, 1)
        return Found([], [rows("", each, f"In {source}, result {n}") for n, each in numbered])
    named = ((str(name), each) for name, each in _pairs(value) or ())
    return Found([r for n, each in named for r in rows(n, each, f"In {source}, {shown(n)}")], [])


def _is_one_result(value: Mapping[Any, Any]) -> bool:
    if not _RESULT_FIELDS.isdisjoint(value):
        return True
    return bool(value) and all(_OUTCOME.fullmatch(str(k)) and not _pairs(value[k]) for k in value)


def _document(text: str, path: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=_Pairs)
    except (ValueError, RecursionError) as error:
        cause = str(error)
    try:  # What `print(counts)` leaves has single quotes, or bare integers as keys.
        if len(text) <= _MAX_PRINTED_BYTES:
            return ast.literal_eval(re.sub(r"\bCounter\(", "(", text))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        pass
    raise InputError(f"{path!r} is not whole JSON: {cause}. {_ACCEPTED}")


def _pairs(value: object) -> list[tuple[Any, Any]] | None:
    if isinstance(value, _Pairs):
        return value.pairs
    return list(value.items()) if isinstance(value, Mapping) else None


def _outcomes(counts: Any, where: str) -> list[tuple[Any, Any]]:
    if counts is None:  # A job that failed.
        return []
    if (pairs := _pairs(counts)) is not None:
        inner = next((_pairs(value) for key, value in pairs if key == "counts"), None)
        return pairs if inner is None else inner
    if isinstance(counts, list | tuple) and all(isinstance(shot, str) for shot in counts):
        return list(Counter(counts).items())
    try:
        return list(count_shots(counts, None).items())
    except InputError:
        raise InputError(f"{where} has {shown(counts)} in place of counts. {_ACCEPTED}") from None


def _table_rows(text: str, path: str) -> Iterator[CountRow]:
    separator, first, columns = _layout(text, path)
    for number, cells in _cells(text, separator, path):
        if number < first or _is_aside(cells):
            continue
        if not any(cell.isdigit() for cell in cells) and (header := _header(cells)):
            columns = header  # Joined files have one each.
            continue
        where = f"Line {number} of {path!r}"
        cells += [""] * (columns.size - len(cells))
        name = Path(path).stem if columns.circuit is None else cells[columns.circuit]
        row = CountRow(name, cells[columns.outcome], cells[columns.shots], where)
        is_whole = all((row.circuit, row.outcome, row.shots))
        if not is_whole or len(cells) > columns.size:
            fault = "more cells than the first row" if is_whole else "an empty cell"
            raise InputError(f"{where}, {shown(separator.join(cells))}, has {fault}. {_ACCEPTED}")
        yield row


def _layout(text: str, path: str) -> tuple[str, int, _Columns]:
    """Returns a table's separator, the number of its first line, and its columns."""
    top = text.split("\n", _LINES_TO_TRY)[:_LINES_TO_TRY]
    rows = [line for line in top if re.search(r"\d", line) and not _is_aside([line])]
    separator = separator_of(rows or top, _SEPARATORS)
    for recognise in (_header, _headless):
        for number, cells in _cells("\n".join(top), separator, path):
            if not _is_aside(cells) and (columns := recognise(cells)):
                return separator, number, columns
    raise InputError(f"{path!r} holds no table of counts. {_ACCEPTED}")


def _cells(text: str, separator: str, path: str) -> Iterator[tuple[int, list[str]]]:
    """Yields each line's number and its cells, up to the last that is filled."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {path!r} is not CSV: {error}.") from None


def _is_aside(cells: list[str]) -> bool:
    """Whether a row is empty, a rule, a comment or a spreadsheet's sum."""
    return bool(_ASIDE.fullmatch(next((cell for cell in cells if cell.strip("-:=_ ")), "")))


def _header(cells: list[str]) -> _Columns | None:
    words = [re.sub(r"\(.*\)|[^a-z]", "", cell.lower()) for cell in cells]
    circuit, outcome, count = (
        next((words.index(name) for name in names if name in words), None) for names in _HEADINGS
    )
    if outcome is None or count is None:
        return None
    if circuit is None and outcome > 0 and words[0]:
        circuit = 0
    return _Columns(circuit, outcome, count, len(cells))


def _headless(cells: list[str]) -> _Columns | None:
    """With no header, the columns are the circuit, if any, the outcome and the count."""
    size = len(cells)
    # A damaged first row must not pass for a title.
    is_named = size == 3 and _CIRCUIT.fullmatch(cells[0])
    if is_named or (size in (2, 3) and all(_OUTCOME.fullmatch(cell) for cell in cells[-2:])):
        return _Columns(0 if size == 3 else None, size - 2, size - 1, size)
    return None
