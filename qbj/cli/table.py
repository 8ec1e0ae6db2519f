"""`qbj table`."""

from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import format_angles


def run(
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    moves: options.Moves = "pauli",
    deal: Annotated[str | None, Option("--deal", metavar="DEAL", help="List one deal.")] = None,
    entangler: options.Entangler = "paper",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Exact payoffs and best moves."""
    output.prepare_files(None, csv)
    game = options.rules_from(rules, settings)
    result = qbj.table(game, gamma=gamma, theta=theta, moves=moves, deal=deal, entangler=entangler)
    output.save_files(result, None, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    actions = ["stand", "hit", "e00", "e10", "double", "split", "surrender"]
    actions = [a for a in actions if any(getattr(row, a) is not None for row in result.deals)]
    shows_moves = result.moves == "su2"
    output.print_table(
        f"Exact payoffs at {format_angles(result.gamma, result.theta)}",
        ["deal", "cases", *actions, "best", "value", *(["move a,b,c,d"] if shows_moves else [])],
        (
            [
                str(qbj.Deal(row.player, row.up)),
                str(row.cases),
                *(output.number(getattr(row, action)) for action in actions),
                ",".join(row.best),
                output.number(row.value),
                *([",".join(f"{part:.6g}" for part in row.move)] if shows_moves else []),
            ]
            for row in result.deals
        ),
    )
    exact = "" if result.exact is None else f" = {result.exact}"
    print(f"Expectation over all deals: {result.expectation:+.9f}{exact}")
    output.tell_of_entangler(result)
