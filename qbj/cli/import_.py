"""`qbj import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import qbj
from qbj.cli import options, output


def run(
    folder: Annotated[Path, Argument(metavar="DIR", help="The folder of `qbj export --out`.")],
    counts: Annotated[
        list[Path], Argument(metavar="COUNTS...", help="JSON or CSV files, or downloaded jobs.")
    ],
    bit_order: Annotated[
        str | None,
        Option(
            metavar="cirq|qiskit",
            help="The first measured bit is leftmost, or rightmost. IBM's and Braket's files know.",
        ),
    ] = None,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="The machine; each name is a run of its own.")
    ] = None,
    force: Annotated[
        bool, Option("--force", help="Record counts that seem misread or mixed up.")
    ] = False,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Record the counts of exported circuits, for `qbj report`."""
    result = qbj.import_counts(folder, counts, bit_order=bit_order, name=name, force=force)
    if as_json:
        output.print_json(result.to_dict())
        return
    place = f", in {result.records}" if result.records else ""
    print(f"Results from {result.name}: {result.imported:,} new, {result.shots:,} shots{place}")
    if result.repeated:
        print(f"Already recorded, and not counted again: {result.repeated:,}")
    if result.missing or result.short:
        print(
            f"Circuits with no counts: {result.missing:,}; with too few shots: {result.short:,}. "
            "The same `qbj export` writes just these."
        )
    if not result.missing:
        print(f"Next: qbj report {folder}")
