"""The command line that every study shares."""

import argparse
import dataclasses
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import qbj

PROCESSORS = ("willow_pink", "weber", "rainbow")


@dataclasses.dataclass(frozen=True)
class Findings:
    """A study's figures and tables, each under the name of its file."""

    figures: Mapping[str, Figure]
    tables: Mapping[str, pd.DataFrame]


def run(study: Callable[[bool], Findings], arguments: Sequence[str] | None = None) -> None:
    """Runs `study(quick)`, prints its tables, and saves them and its figures."""
    module = sys.modules[study.__module__]
    name = Path(module.__file__ or "").stem
    parser = argparse.ArgumentParser(f"python -m experiments.{name}", description=module.__doc__)
    parser.add_argument("--quick", action="store_true", help="a smaller run")
    parser.add_argument("--out", type=Path, default=Path("results", name), metavar="DIR")
    options = parser.parse_args(arguments)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=options.out).close()
    except OSError as error:
        parser.error(f"cannot write to the folder {str(options.out)!r}: {error.strerror}")

    with qbj.show_progress():
        findings = study(options.quick)
    for title, table in findings.tables.items():
        print(f"{title}\n{table.to_string(index=False, max_rows=60)}\n")
        table.to_csv(options.out / f"{title}.csv", index=False)
    for title, figure in findings.figures.items():
        figure.savefig(options.out / f"{title}.png", dpi=130)
    print(f"Saved to {options.out}", file=sys.stderr)
