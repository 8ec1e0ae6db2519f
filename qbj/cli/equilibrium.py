"""`qbj equilibrium`."""

from typing import Annotated, Any

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.cli.run_flags import takes_flags
from qbj.pipeline.options import MODEL_OPTIONS
from qbj.support.angles import format_angle, format_angles


@takes_flags(*MODEL_OPTIONS)
def run(
    gamma: options.GammaRange = "pi/2",
    theta: options.ThetaRange = "pi/2",
    dealer_moves: Annotated[
        str, Option(metavar="MOVES", help="Some of I, X, Y, Z and H, with commas.")
    ] = "I,Z",
    dealer_sees: Annotated[
        str, Option(metavar="NAME", help="What she knows as she moves: nothing, up or all.")
    ] = "up",
    simulate: options.Simulate = False,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Solve the game when the dealer moves too."""
    game = options.rules_from(rules, settings)
    output.prepare_files(plot, csv)
    result = qbj.equilibrium(
        game,
        gamma=gamma,
        theta=theta,
        dealer_moves=dealer_moves,
        dealer_sees=dealer_sees,
        simulate=simulate,
        **flags,
    )
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    from qbj.api.equilibrium import describe_dealer

    print(describe_dealer(result))
    if len(result.points) > 1:
        _print_map(result)
        return
    for title, mixes in (("The player's mix", result.player), ("The dealer's mix", result.dealer)):
        output.print_table(title, ["cards", "mix"], ([mix.cards, str(mix)] for mix in mixes))
    print(
        f"Value at {format_angles(result.gamma, result.theta)}: "
        f"{result.value:+.9f}, with an exploitability of {result.exploitability:.1e}"
    )
    if result.simulated is not None:
        print(f"On Cirq's circuits: {result.simulated:+.9f}")
    if result.noisy is not None:
        print(f"The same mixes under the noise: {result.noisy:+.9f}")
        print(f"When both sides adapt to the noise: {result.adapted:+.9f}")


def _print_map(result: "qbj.Equilibrium") -> None:
    from qbj.api.equilibrium import value_names

    values = value_names(result)
    output.print_table(
        "The player's expectation in equilibrium",
        ["γ", "θ", *values, "exploitability"],
        (
            [
                format_angle(point.gamma),
                format_angle(point.theta),
                *(output.number(getattr(point, name)) for name in values),
                f"{point.exploitability:.1e}",
            ]
            for point in result.points
        ),
    )
