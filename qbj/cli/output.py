"""Printing results."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from qbj.blackjack.exact.protocol import ANOTHER_GAME
from qbj.cli.streams import encodable
from qbj.reports.text import TextTable, blocks
from qbj.support.files import prepare_outputs, write_file
from qbj.support.progress import notice

if TYPE_CHECKING:
    from qbj.reports.sections import RunResult

_COLUMNS = 100


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a table whole: a narrow terminal wraps its lines, and never cuts a number short."""
    print(title)
    lines = [[encodable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    top, *body = (
        "  ".join(
            " " * (width - cell_len(cell)) + cell for cell, width in zip(line, widths, strict=True)
        )
        for line in lines
    )
    print(top, "─" * cell_len(top), *body, sep="\n")


def print_run(result: "RunResult") -> None:
    """Prints a run within 100 columns. A wider table goes on below, under its symbols again."""
    gates = f"{result.two_qubit_gates:.1f} two-qubit gates on average"
    title = _wrapped(f"{result.title}; {gates}, {result.max_two_qubit_gates} at most")
    _print_blocks(title, result._point_table(), keys=len(result.points[0].params))
    for line in result._verdict():
        print(_wrapped(line))
    for caption, table in result._further_tables().items():
        _print_blocks(f"\n{_wrapped(caption)}", table, keys=1)


def _print_blocks(title: str, table: TextTable, keys: int) -> None:
    for header, *rows in blocks(table, keys, _COLUMNS):
        print_table(title, header, rows)
        title = ""


def tell_of_entangler(result: Any) -> None:
    if result.keeps_classical_game is False:
        print(ANOTHER_GAME)


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, _COLUMNS) for line in text.splitlines())


def number(value: Fraction | float | None) -> str:
    """Writes a payoff: a short fraction as it is, anything else with six decimals."""
    if value is None:
        return "-"
    if isinstance(value, Fraction) and value.denominator < 10_000:
        return str(value)
    return f"{float(value):+.6f}"


def figure(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def prepare_files(plot: Path | None, *tables: Path | None) -> None:
    """Refuses a plot or a CSV file that could not be saved, before any long work starts."""
    if plot is not None:
        from qbj.reports.figures import check_plot_path

        check_plot_path(plot)
    prepare_outputs(plot, *tables)


def save_files(result: Any, plot: Path | None, csv: Path | None) -> None:
    if plot is not None:
        result.plot(plot)
        notice(f"Saved the plot to {plot}")
    if csv is not None:
        result.to_csv(csv)
        notice(f"Saved the table to {csv}")


def save_circuit(result: Any, svg: Path | None, qasm: Path | None, *angles: str) -> None:
    if qasm is not None:
        write_file(qasm, result.to_qasm(*angles))
    if svg is not None:
        write_file(svg, result.to_svg())
