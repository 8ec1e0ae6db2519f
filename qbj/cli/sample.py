"""`qbj sample`."""

from typing import Annotated

import qbj
from qbj.blackjack.exact.cards import hand_name
from qbj.cli import options, output
from qbj.cli.parsing import whole


def run(
    deal: options.DealText,
    shots: Annotated[int, whole("--shots", help="The number of rounds.")],
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    ewl: options.Ewl = True,
    entangler: options.Entangler = "paper",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play rounds of one deal on its circuit."""
    output.prepare_files(None, csv)
    result = qbj.sample(
        deal,
        shots=shots,
        rules=options.rules_from(rules, settings, encoding),
        strategy=strategy,
        encoding=encoding,
        entangler=entangler,
        gamma=gamma,
        theta=theta,
        ewl=ewl,
        seed=seed,
    )
    output.save_files(result, None, csv)
    if as_json:
        output.print_json(result.to_dict())
        return
    output.print_table(
        f"{shots:,} rounds of {result.deal} on {result.qubits} qubits",
        ["bits", "player", "dealer", "payoff", "count"],
        (
            [
                end.strategy_bits,
                hand_name(end.player or ()),
                hand_name(end.dealer or ()),
                f"{end.payoff:+g}",
                str(count),
            ]
            for end, count in result.outcomes.items()
        ),
    )
    error = ", too few rounds for an error" if result.stderr is None else f" ± {result.stderr:.6f}"
    print(f"Mean payoff: {result.mean:+.6f}{error} (seed {result.seed})")
    output.tell_of_entangler(result)
