"""The run options as flags, declared once, and what every run ends with."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from qbj.cli import options, output
from qbj.cli.parsing import real, whole
from qbj.pipeline.options import Function, signature_with
from qbj.support.errors import InputError
from qbj.support.progress import notice


def _text(flag: str, metavar: str, help: str) -> Any:
    return Annotated[str | None, Option(flag, metavar=metavar, help=help)]


def _switch(flag: str, help: str) -> Any:
    return Annotated[bool, Option(flag, help=help)]


# An option that takes a Python object has no flag.
_FLAGS = {
    "device": _text("--device", "NAME", options.DEVICES),
    "depolarize": options.Depolarize,
    "noise_scale": Annotated[
        float | None, real("--noise-scale", metavar="F", help="Multiply every error rate.")
    ],
    "latency": Annotated[
        float | None,
        real("--latency", metavar="NS", help="The wait before a gate that reads a measurement."),
    ],
    "shots": options.Shots,
    "seed": options.Seed,
    "measure_readout": _switch("--measure-readout", "Measure the readout errors with circuits."),
    "out": Annotated[
        Path | None, Option("--out", metavar="DIR", help="Keep and reuse records here.")
    ],
    "recompile": _switch("--recompile", "Compile anew, although DIR has this run's circuits."),
    "dry_run": _switch("--dry-run", "Only count what is missing."),
    "workers": Annotated[int, whole("--workers", help="Local processes.")],
    "scheduler": _text("--scheduler", "tcp://HOST:PORT", "Use Dask."),
    "project": _text("--project", "ID", "Use Google's engine."),
    "processor": _text("--processor", "ID", "The engine's processor."),
    "snapshot": _text("--snapshot", "ID", "Pin the processor's snapshot."),
    "config": _text("--config", "NAME", "Pin the config within the snapshot."),
    "recalibrated": _text(
        "--recalibrated",
        "continue|restart",
        "After a recalibration: go on with the earlier circuits, or pay for a new run.",
    ),
}


def takes_flags(*names: str) -> Callable[[Function], Function]:
    """Puts the flags of some run options in place of a command's `**flags`."""

    def decorate(command: Function) -> Function:
        flags = {name: _FLAGS[name] for name in names if name in _FLAGS}
        command.__signature__ = signature_with(command, flags)  # type: ignore[attr-defined]
        return command

    return decorate


def run_and_show(
    run: Callable[..., Any],
    flags: dict[str, Any],
    show: Callable[[Any], None],
    plot: Path | None,
    csv: Path | None,
    as_json: bool,
) -> None:
    """Calls `run` with the flags, then saves and prints its result or, for a dry run, its cost."""
    if flags["dry_run"] and (plot or csv):
        raise InputError("--dry-run computes no figures. Leave out --plot and --csv.")
    output.prepare_files(plot, csv)
    result = run(**flags)
    if flags["dry_run"]:
        show = _print_cost
    else:
        if flags["out"] is not None:
            notice(f"Computed {result.computed:,} tasks; the records are in {flags['out']}")
        if result.seed is not None and flags["seed"] is None:
            notice(f"The seed was {result.seed}")
        output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        show(result)


def _print_cost(cost: Any) -> None:
    counts = cost.to_dict()
    output.print_table("Missing; nothing was run", [*counts], [[f"{n:,}" for n in counts.values()]])
