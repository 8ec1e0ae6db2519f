"""`qbj removal`."""

import qbj
from qbj.blackjack.exact.cards import card_name
from qbj.cli import options, output
from qbj.support.angles import format_angles


def run(
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Effects of removing one card, classical and quantum."""
    output.prepare_files(plot, csv)
    result = qbj.removal_effects(options.rules_from(rules, settings), gamma=gamma, theta=theta)
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    output.print_table(
        "Change in the expectation when one card is removed; quantum at "
        f"{format_angles(result.gamma, result.theta)}",
        ["card", "count", "classical", "quantum"],
        (
            [card_name(row.card), str(row.count)]
            + [output.figure(change, "+.9f") for change in (row.classical, row.quantum)]
            for row in result.effects
        ),
    )
    print(f"Full shoe: {result.classical:+.9f} classical, {result.quantum:+.9f} quantum")
