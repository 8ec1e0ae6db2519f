"""Printing results."""

import json
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from qbj.cli.streams import encodable
from qbj.support.files import prepare_outputs, write_file
from qbj.support.progress import notice

# Rich lays out about a thousand rows a second.
_MAX_STYLED_ROWS = 2_000


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a table whole: a narrow terminal wraps its lines, and never cuts a number short."""
    rows = list(rows)
    print(title)
    if len(rows) > _MAX_STYLED_ROWS:
        print("\n".join("\t".join(row) for row in (header, *rows)))
        return
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in header:
        table.add_column(encodable(name), justify="right")
    for row in rows:
        table.add_row(*map(encodable, row))
    Console(width=10_000, markup=False, emoji=False, highlight=False).print(table)


def number(value: Fraction | float | None) -> str:
    """Writes a payoff: a short fraction as it is, anything else with six decimals."""
    if value is None:
        return "-"
    if isinstance(value, Fraction) and value.denominator < 10_000:
        return str(value)
    return f"{float(value):+.6f}"


def prepare_files(plot: Path | None, csv: Path | None) -> None:
    """Refuses a plot or a CSV file that could not be saved, before any long work starts."""
    if plot is not None:
        from qbj.reports.figures import check_plot_path

        check_plot_path(plot)
    prepare_outputs(csv)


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
