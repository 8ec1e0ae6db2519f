"""The `qbj` program. Commands import Cirq only once they run."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from qbj.cli import (
    casino,
    chart,
    circuit,
    compare,
    compile,
    coop,
    decoherence,
    equilibrium,
    house_rules,
    removal,
    report,
    sample,
    sweep,
    table,
)
from qbj.support.errors import InputError
from qbj.support.progress import show_progress
from qbj.support.version import VERSION

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("table")(table.run)
app.command("circuit")(circuit.run)
app.command("sample")(sample.run)
app.command("sweep")(sweep.run)
app.command("compile")(compile.run)
app.command("compare")(compare.run)
app.command("report")(report.run)
app.command("chart")(chart.run)
app.command("removal")(removal.run)
app.command("equilibrium")(equilibrium.run)
app.command("house-rules")(house_rules.run)
app.command("decoherence")(decoherence.run)
app.command("coop")(coop.run)
app.command("casino")(casino.run)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"qbj {VERSION}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Quantum blackjack on Cirq."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command. Bad input ends with one message and the exit code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # γ and θ must not crash an ASCII terminal.
    try:
        with show_progress():
            app(arguments, prog_name="qbj")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
