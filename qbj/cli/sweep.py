"""`qbj sweep`."""

from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import format_angle


def run(
    gamma: options.GammaRange = "0:pi/2:17",
    theta: Annotated[
        str | None,
        Option(metavar="RANGE", help="θ as START:STOP:POINTS.  [default: 0:pi/2:17, if J has θ]"),
    ] = None,
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    shots: options.Shots = None,
    entangler: options.Entangler = "paper",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """The ideal expectation over γ and θ, simulated and exact."""
    game = options.rules_from(rules, settings, encoding)
    output.prepare_files(plot, csv)
    result = qbj.sweep(
        game,
        gamma=gamma,
        theta=theta,
        strategy=strategy,
        encoding=encoding,
        entangler=entangler,
        shots=shots,
        seed=seed,
    )
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    output.print_table(
        f"The player's expectation, {result.encoding} encoding",
        ["γ", "θ", "exact", "simulated", "stderr"],
        (
            [
                format_angle(point.gamma),
                format_angle(point.theta),
                output.number(point.exact),
                output.number(point.simulated),
                "-" if point.stderr is None else f"{point.stderr:.6f}",
            ]
            for point in result.points
        ),
    )
    output.tell_of_entangler(result)
