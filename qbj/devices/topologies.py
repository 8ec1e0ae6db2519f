"""Bare coupling graphs: `line:N`, `grid:RxC`, or a file of edges."""

import ast
import itertools
import re

import cirq
import networkx as nx

from qbj.support.errors import InputError, shown, whole_number
from qbj.support.files import MAX_FILE_BYTES
from qbj.support.numerals import exact_number
from qbj.support.progress import notice

MAX_QUBITS = 10_000

_SEPARATORS = re.compile(r"""[\s,;|()\[\]"'_]+|(?<=[\d\s)])(?:<?-+>?|–)""")
# A spreadsheet's error values start with # too, and must not hide an edge.
_COMMENT = re.compile(r"#(?!n/a|div/0!|ref!|value!|name\?|num!|null!).*")
_LARGEST_NUMBER = 10**9
_EDGES_IN_A_ROW = re.compile(r"(?:\d+-\d+[,;\s]+)+\d+-\d+[,;]?")
_Row = tuple[int, str, list[str]]
"""A line's number, its text and its fields."""


def parse_shape(text: str) -> nx.Graph | None:
    """Returns the graph that `text` names, or None if it names no shape."""
    shape, colon, size = text.strip().lower().partition(":")
    if colon and shape == "line":
        length = whole_number(f"In the device {shown(text)}, N of line:N", size, 2, MAX_QUBITS)
        return nx.Graph(itertools.pairwise(cirq.LineQubit.range(length)))
    if colon and shape == "grid":
        sides = re.fullmatch(r"\s*(\d{1,9})\s*[x×]\s*(\d{1,9})", size)
        if not sides or not 2 <= int(sides[1]) * int(sides[2]) <= MAX_QUBITS:
            raise InputError(
                f"The device {shown(text)} is not grid:RxC with 2 to {MAX_QUBITS:,} qubits, "
                "such as grid:4x5."
            )
        grid = nx.grid_2d_graph(int(sides[1]), int(sides[2]))
        return nx.Graph((cirq.GridQubit(*a), cirq.GridQubit(*b)) for a, b in grid.edges)
    return None


def read_edges(text: str, path: str) -> nx.Graph:
    """Reads a coupler from each line: two qubit numbers, or two (row, column) pairs."""
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"The edges in {path!r} are over 1 MB, the largest size accepted.")
    if re.fullmatch(r"\[\s*[\[(].*", text.strip()) and _listed_edges(text) is None:
        raise InputError(f"The list in {path!r} is damaged. Write it as [[0, 1], [1, 2]].")
    rows = [row for row in _rows(text.lower()) if row[2]]
    first = next(
        (i for i, row in enumerate(rows) if not _is_heading(row[2], rows[-1][2])), len(rows)
    )
    # A line such as "n/a,1" just above the edges is likelier a damaged edge than a title.
    if 0 < first < len(rows) and rows[first - 1][2][-1].isdigit():
        first -= 1
    rows = _without_counts(rows[first:], path)
    graph = nx.Graph()
    for number, line, fields in rows:
        while len(fields) > 2 and not any(character.isdigit() for character in fields[-1]):
            fields.pop()  # A column of notes, or the {} that NetworkX writes.
        where = f"Line {number} of {path!r}, {shown(line.strip())},"
        numbers = [qubit for qubit in map(_qubit_number, fields) if qubit is not None]
        if len(numbers) != len(fields) or len(fields) not in (2, 4):
            raise InputError(
                f"{where} is not an edge. Write one a line, as 0 1 or (3,4) (3,5), and start "
                "other lines with #."
            )
        if len(fields) != len(rows[0][2]):
            raise InputError(f"{where} names qubits unlike line {rows[0][0]}. Use one style.")
        a, b = (
            map(cirq.LineQubit, numbers)
            if len(numbers) == 2
            else (cirq.GridQubit(*numbers[:2]), cirq.GridQubit(*numbers[2:]))
        )
        if a == b:
            raise InputError(f"{where} joins a qubit to itself. An edge needs two qubits.")
        if len(numbers) == 4 and not (a.is_adjacent(b) or re.search(r"[(\[_]", line)):
            raise InputError(
                f"{where} may be two edges, or one between grid qubits that are no neighbours. "
                "Write one edge a line, as 0 1 or (3,4) (3,5)."
            )
        graph.add_edge(a, b)
    if not 2 <= len(graph) <= MAX_QUBITS:
        raise InputError(
            f"{path!r} has edges between {len(graph):,} qubits; 2 to {MAX_QUBITS:,} are accepted. "
            "Write one edge a line, as 0 1 or (3,4) (3,5)."
        )
    return graph


def _rows(text: str) -> list[_Row]:
    """Splits a file into its edges, which are its lines unless it plainly lists them otherwise."""
    if (listed := _listed_edges(text)) is not None:
        return [(number, str(edge), _fields(str(edge))) for number, edge in enumerate(listed, 1)]
    return [
        (number, line, _fields(edge))
        for number, line in enumerate(text.split("\n"), 1)
        for edge in (
            re.findall(r"\d+-\d+", line) if _EDGES_IN_A_ROW.fullmatch(line.strip()) else [line]
        )
    ]


def _listed_edges(text: str) -> list | None:
    """Reads a list of edges as JSON or Python writes it."""
    try:
        value = ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    is_list = isinstance(value, list) and all(isinstance(edge, list | tuple) for edge in value)
    return value if is_list else None


def _without_counts(rows: list[_Row], path: str) -> list[_Row]:
    """Drops a first line that counts the qubits, or the qubits and the edges, of those below."""
    if len(rows) < 2 or not re.fullmatch(r"\s*\d{1,9}([\s,;]+\d{1,9})?[\s,;]*", rows[0][1]):
        return rows
    qubits, *edges = map(int, rows[0][2])
    pairs = [frozenset(map(_qubit_number, fields[:2])) for _, _, fields in rows[1:]]
    numbers = {number or 0 for pair in pairs for number in pair}
    # The qubits may be numbered from 0 or from 1, and each edge listed once or both ways.
    fits = max(numbers) < qubits + (0 not in numbers)
    if not fits or (edges and edges[0] not in (len(pairs), len(set(pairs)))):
        return rows
    if edges:
        notice(
            f"Line {rows[0][0]} of {path!r} is read as a count of {qubits} qubits and {edges[0]} "
            "edges. If it is an edge, move it further down."
        )
    return rows[1:]


def _fields(line: str) -> list[str]:
    text = _COMMENT.sub("", line).strip().replace("q(", "(")
    return [field for field in _SEPARATORS.split(text) if field]


def _qubit_number(field: str) -> int | None:
    """Reads `3` or `q3`, and `3.0e+00` as NumPy saves it."""
    number = exact_number(field.removeprefix("q")) if field.lstrip("q")[:1].isdigit() else None
    if number is None or number.denominator != 1 or "/" in field or number >= _LARGEST_NUMBER:
        return None
    return int(number)


def _is_heading(fields: list[str], last_row: list[str]) -> bool:
    """A title starts with a word. So does the header `q1,q2`, above edges that are bare numbers."""
    if _qubit_number(fields[0]) is not None:
        return fields[0].startswith("q") and not last_row[0].startswith("q")
    return not re.match(r"[-+]?\d", fields[0])
