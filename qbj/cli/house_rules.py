"""`qbj house-rules`."""

import math
from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import format_angle

_MAX_MIXES_SHOWN = 4


def run(
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    dealer_moves: Annotated[
        str | None,
        Option(metavar="MOVES", help="The dealer's moves; by default both I,Z and I,X,Y,Z."),
    ] = None,
    simulate: options.Simulate = False,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """How the house keeps its edge: a limit on γ, or a dealer's mix."""
    game = options.rules_from(rules, settings)
    output.prepare_files(None, csv)
    result = qbj.house_rules(
        game, gamma=gamma, theta=theta, dealer_moves=dealer_moves, simulate=simulate
    )
    output.save_files(result, None, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    values = ["value", "simulated"] if simulate else ["value"]
    output.print_table(
        f"House rules at θ = {format_angle(result.theta)}; the classical game pays the player "
        f"{result.classical:+.6f}",
        ["rule", "γ", "dealer has", "sees", *values, "house wins", "dealer's mix"],
        (
            [
                option.rule,
                format_angle(option.gamma),
                ",".join(option.dealer_moves),
                option.dealer_sees,
                *(output.number(round(getattr(option, name), 12) + 0.0) for name in values),
                "yes" if option.house_wins else "no",
                _mixes(option),
            ]
            for option in result.options
        ),
    )
    print(f"Largest γ against I, X, Y and Z: {_limit(result.max_gamma)}")
    print(f"Largest γ against any move: {_limit(result.max_gamma_su2)}")


def _mixes(option: "qbj.HouseRule") -> str:
    if len({str(mix) for mix in option.dealer}) == 1:
        return str(option.dealer[0])
    if len(option.dealer) > _MAX_MIXES_SHOWN:
        return f"{len(option.dealer)} mixes; see qbj equilibrium"
    return "; ".join(f"{mix.cards}: {mix}" for mix in option.dealer)


def _limit(gamma: float | None) -> str:
    if gamma is None:
        return "none, since the player has the edge even in the classical game"
    return "any, since the player never has the edge" if gamma == math.pi / 2 else f"{gamma:.6f}"
