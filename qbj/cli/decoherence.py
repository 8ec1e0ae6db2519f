"""`qbj decoherence`."""

from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import format_angles


def run(
    channel: Annotated[
        str, Option(metavar="NAME", help="dephasing, depolarizing or amplitude-damping.")
    ] = "dephasing",
    p: Annotated[
        str, Option("--p", metavar="RANGE", help="Its strength: START:STOP:POINTS, or one value.")
    ] = "0:1:11",
    p2: Annotated[
        str | None, Option("--p2", metavar="P", help="Its strength after the moves, if not p.")
    ] = None,
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    moves: options.Moves = "pauli",
    simulate: options.Simulate = False,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """The expectation when a channel acts on the strategy qubits."""
    game = options.rules_from(rules, settings)
    output.prepare_files(plot, csv)
    result = qbj.decoherence(
        game, channel=channel, p=p, p2=p2, gamma=gamma, theta=theta, moves=moves, simulate=simulate
    )
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    values = ["adapted", "unadapted"]
    values += [f"{name}_simulated" for name in values if simulate]
    output.print_table(
        f"The player's expectation under {result.channel} noise at "
        f"{format_angles(result.gamma, result.theta)}",
        ["p", "p2", *values],
        (
            [f"{point.p:g}", f"{point.p2:g}", *(output.number(getattr(point, v)) for v in values)]
            for point in result.points
        ),
    )
    print(f"The classical game, without noise: {result.classical:+.6f}")
