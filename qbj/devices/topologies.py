"""Bare coupling graphs: `line:N`, `grid:RxC`, or a file of edges."""

import itertools
import os
import re

import cirq
import networkx as nx

from qbj.support.errors import InputError, shown, whole_number
from qbj.support.files import read_text
from qbj.support.numerals import exact_number

MAX_QUBITS = 10_000

_SEPARATORS = re.compile(r"""[\s,;|()\[\]"'_]+|(?<=[\d\s)])(?:<?-+>?|–)""")
# A spreadsheet's error values start with # too, and must not hide an edge.
_COMMENT = re.compile(r"#(?!n/a|div/0!|ref!|value!|name\?|num!|null!).*")
_LARGEST_NUMBER = 10**9


def parse_topology(text: str) -> nx.Graph | None:
    """Returns the graph that `text` names, or None if it names neither a shape nor a file."""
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
    return _read_edges(text) if os.path.exists(os.path.expanduser(text)) else None


def _read_edges(path: str) -> nx.Graph:
    """Reads a coupler from each line: two qubit numbers, or two (row, column) pairs."""
    lines = enumerate(read_text(path, "file of edges").lower().split("\n"), 1)
    rows = [(number, line, _fields(line)) for number, line in lines if _fields(line)]
    first = next(
        (i for i, row in enumerate(rows) if not _is_heading(row[2], rows[-1][2])), len(rows)
    )
    # A line such as "n/a,1" just above the edges is likelier a damaged edge than a title.
    if 0 < first < len(rows) and rows[first - 1][2][-1].isdigit():
        first -= 1
    rows = rows[first:]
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
        graph.add_edge(a, b)
    if not 2 <= len(graph) <= MAX_QUBITS:
        raise InputError(
            f"{path!r} has edges between {len(graph):,} qubits; 2 to {MAX_QUBITS:,} are accepted. "
            "Write one edge a line, as 0 1 or (3,4) (3,5)."
        )
    return graph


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
