"""The `qbj` program. Commands import Cirq only once they run."""

import atexit
import gc
import itertools
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from qbj.cli import (
    casino,
    chart,
    circuit,
    compare,
    compile,
    coop,
    count,
    decoherence,
    device,
    equilibrium,
    ewl,
    export,
    house_rules,
    import_,
    nonlocal_,
    removal,
    report,
    sample,
    sweep,
    table,
)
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
        table,
        chart,
        removal,
    ],
    "Circuits": [
        circuit,
        sample,
        sweep,
    ],
    "Devices and noise": [
        device,
        compile,
        compare,
        export,
        import_,
        report,
    ],
    "Beyond the paper": [
        equilibrium,
        house_rules,
        decoherence,
        coop,
    ],
    "Other quantum games": [
        nonlocal_,
        ewl,
    ],
    "The casino": [
        casino,
        count,
    ],
}


def _name(module: ModuleType) -> str:
    """A module such as `import_` ends with an underscore because its name is a keyword."""
    return module.__name__.rpartition(".")[2].rstrip("_").replace("_", "-")


class _GroupedCommands(TyperGroup):
    """Lists the commands under their headings. Typer does so only in its boxed style."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, modules in _COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), self._summary(name)) for name in map(_name, modules)]
                )

    def _summary(self, name: str) -> str:
        return (self.commands[name].help or "").partition("\n")[0]


app = typer.Typer(
    cls=_GroupedCommands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _module in itertools.chain.from_iterable(_COMMANDS.values()):
    app.command(_name(_module), cls=Command)(_module.run)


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


def _quieten_garbage_collector() -> None:
    """Importing Cirq makes millions of lasting objects, which Python would scan again and again."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command. Bad input ends with one message and the exit code 2."""
    if arguments is None:  # The process is ours.
        _quieten_garbage_collector()
    try:
        with guarded(), show_progress(), sparing_inputs():
            app(arguments, prog_name="qbj")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
