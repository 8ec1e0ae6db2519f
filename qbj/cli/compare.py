"""`qbj compare`."""

import functools
from typing import Annotated, Any

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.cli.run_flags import run_and_show, takes_flags
from qbj.pipeline.options import EVERY_OPTION

ByDeal = Annotated[bool, Option("--by-deal", help="List each deal's figures.")]

_STRATEGY = "I, X, Y, Z, H, best, su2 for the best of all moves, or adapted to the noise."


@takes_flags(*EVERY_OPTION)
def run(
    gamma: options.GammaRange = "0:pi/2:9",
    theta: options.ThetaRange = "pi/2",
    strategy: Annotated[str, Option(metavar="MOVE", help=_STRATEGY)] = "best",
    dealer_move: Annotated[
        str | None, Option(metavar="MOVE", help="I, X, Y, Z or H for the dealer, between J and J†.")
    ] = None,
    encoding: options.Encoding = "rank",
    correct_readout: options.CorrectReadout = True,
    discard_illegal: options.DiscardIllegal = True,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Extrapolate to zero noise; twice the circuits.")
    ] = False,
    by_deal: ByDeal = False,
    budget: Annotated[bool, Option("--budget", help="What each source of error costs.")] = False,
    witness: Annotated[bool, Option("--witness", help="Test the pair for entanglement.")] = False,
    entangler: options.Entangler = "paper",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Play every deal on a device, beside the ideal game. The default is Willow's model."""
    game = options.rules_from(rules, settings, encoding)
    compare = functools.partial(
        qbj.compare,
        game,
        gamma=gamma,
        theta=theta,
        strategy=strategy,
        dealer_move=dealer_move,
        encoding=encoding,
        entangler=entangler,
        correct_readout=correct_readout,
        discard_illegal=discard_illegal,
        extrapolate=extrapolate,
        by_deal=by_deal,
        budget=budget,
        witness=witness,
    )
    run_and_show(compare, flags, output.print_run, plot, csv, as_json)
