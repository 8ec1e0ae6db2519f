"""`qbj device`."""

import statistics
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated

from typer import Argument

import qbj
from qbj.cli import options, output

# Each line's name, its rows, its field, its format, and whether more is better.
_FIGURES = (
    ("T1 (µs)", "qubits", "t1_us", ",.1f", True),
    ("T2 (µs)", "qubits", "t2_us", ",.1f", True),
    ("0 read as 1", "qubits", "zero_error", ".2%", False),
    ("1 read as 0", "qubits", "one_error", ".2%", False),
    ("one-qubit Pauli error", "qubits", "pauli_error", ".3%", False),
    ("one-qubit gate (ns)", "qubits", "duration_ns", ",.0f", False),
    ("two-qubit Pauli error", "couplers", "pauli_error", ".3%", False),
    ("two-qubit gate (ns)", "couplers", "duration_ns", ",.0f", False),
)


def run(
    device: Annotated[str, Argument(metavar="DEVICE", help=options.DEVICES)],
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Show what qbj understood of a device, and what it left out."""
    output.prepare_files(plot, csv)
    result = qbj.load_calibration(device)
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    output.print_table(result.title, ["figure", "best", "median", "worst"], _summary(result))
    by_cause = defaultdict(list)
    for part in result.left_out:
        kind = "qubit" if len(part.qubits) == 1 else "coupler"
        by_cause[kind, part.cause].append("-".join(map(str, part.qubits)).replace(" ", ""))
    lines = [
        f"Left out, {cause}: {kind}{'s' * (len(names) > 1)} {', '.join(names)}"
        for (kind, cause), names in by_cause.items()
    ]
    if result.unknown:
        lines.append(f"Not known: {', '.join(result.unknown)}.")
    for line in lines:
        print(textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False))


def _summary(result: "qbj.Calibration") -> Iterator[list[str]]:
    for name, rows, field, style, more_is_better in _FIGURES:
        figures = (getattr(row, field) for row in getattr(result, rows))
        known = sorted((each for each in figures if each is not None), reverse=more_is_better)
        shown = [known[0], statistics.median(known), known[-1]] if known else [None] * 3
        yield [name, *(output.figure(each, style) for each in shown)]
