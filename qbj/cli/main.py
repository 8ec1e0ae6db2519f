"""The `qbj` program. It imports only the command that is named, and Cirq only once that runs."""

import atexit
import gc
import importlib
import itertools
import keyword
import sys
from collections.abc import Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from qbj.cli.parsing import Command
from qbj.cli.streams import guarded
from qbj.support.errors import InputError
from qbj.support.files import sparing_inputs
from qbj.support.progress import show_progress
from qbj.support.version import VERSION

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

# Each command is the function `run` of its module, and is named after the module.
_COMMANDS = {
    "The exact game": [
        "table",
        "chart",
        "removal",
    ],
    "Circuits": [
        "circuit",
        "sample",
        "sweep",
        "explore",
    ],
    "Devices and noise": [
        "device",
        "compile",
        "compare",
        "export",
        "import",
        "report",
    ],
    "Beyond the paper": [
        "equilibrium",
        "house-rules",
        "decoherence",
        "coop",
    ],
    "Other quantum games": [
        "nonlocal",
        "ewl",
    ],
    "The casino": [
        "casino",
        "count",
    ],
}
_NAMES = tuple(itertools.chain.from_iterable(_COMMANDS.values()))


class _GroupedCommands(TyperGroup):
    """Lists the commands under their headings. Typer does so only in its boxed style."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self._summary(name)) for name in names])

    def _summary(self, name: str) -> str:
        return (self.commands[name].help or "").partition("\n")[0]


def build_app(names: Sequence[str] = _NAMES) -> typer.Typer:
    """Imports some of the commands, and makes a program of them."""
    app = typer.Typer(
        cls=_GroupedCommands,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_program)
    for name in names:
        module = f"{name}_" if keyword.iskeyword(name) else name.replace("-", "_")
        app.command(name, cls=Command)(importlib.import_module(f"qbj.cli.{module}").run)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"qbj {VERSION}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Quantum blackjack on Cirq."""


def _quieten_garbage_collector() -> None:
    """Importing Cirq makes millions of lasting objects, which Python would scan again and again."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command. Bad input ends with one message and the exit code 2."""
    if arguments is None:  # The process is ours.
        _quieten_garbage_collector()
    words = sys.argv[1:] if arguments is None else arguments
    named = [word for word in words[:1] if word in _NAMES]
    try:
        with guarded(), show_progress(), sparing_inputs():
            build_app(named or _NAMES)(arguments, prog_name="qbj")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
