"""`qbj explore`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.cli.run_flags import takes_flags
from qbj.support.files import prepare_outputs
from qbj.support.progress import notice


@takes_flags("depolarize", "noise_scale")
def run(
    out: Annotated[Path, Option("--out", metavar="FILE.html", help="Where to write the page.")],
    devices: Annotated[
        list[str] | None, Option("--device", metavar="NAME", help=f"Repeatable: {options.DEVICES}")
    ] = None,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Write a web page on which to play the game, ideal and on Willow's model."""
    game = options.rules_from(rules, settings)
    prepare_outputs(out)
    page = qbj.explore(game, out=out, device=devices or None, seed=seed, **flags)
    notice(f"Saved the page to {out}. Open it in a browser; it needs no network.")
    if as_json:
        output.print_json(page.to_dict())
