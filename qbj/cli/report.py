"""`qbj report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import qbj
from qbj.cli import options, output
from qbj.cli.compare import ByDeal
from qbj.support.errors import InputError
from qbj.support.progress import notice


def run(
    folder: Annotated[Path, Argument(metavar="DIR", help="Records from `qbj compare --out`.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the report elsewhere.")] = None,
    correct_readout: options.CorrectReadout = True,
    discard_illegal: options.DiscardIllegal = True,
    by_deal: ByDeal = False,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Tables, plots and one HTML page from recorded results."""
    result = qbj.report(
        folder, correct_readout=correct_readout, discard_illegal=discard_illegal, by_deal=by_deal
    )
    if not (result.runs or result.games):
        raise InputError(f"No point in {str(folder)!r} is finished, so there is no report yet.")
    notice(f"Saved {result.save(out or folder)}, with its CSV file and plots beside it")
    if as_json:
        output.print_json(result.to_dict())
        return
    for each in (*result.runs, *result.games):
        output.print_run(each)
        print()
