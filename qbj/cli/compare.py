"""`qbj compare`."""

from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.cli.parsing import real
from qbj.cli.run_flags import (
    Config,
    Out,
    Processor,
    Project,
    Recalibrated,
    Scheduler,
    Snapshot,
    Workers,
    tell_of_run,
)
from qbj.support.errors import InputError

ByDeal = Annotated[bool, Option("--by-deal", help="List each deal's figures.")]

_STRATEGY = "I, X, Y, Z, H, best, su2 for the best of all moves, or adapted to the noise."


def run(
    device: Annotated[
        str | None, Option(metavar="NAME", help=f"{options.DEVICES}  [default: willow_pink]")
    ] = None,
    gamma: options.GammaRange = "0:pi/2:9",
    theta: options.ThetaRange = "pi/2",
    strategy: Annotated[str, Option(metavar="MOVE", help=_STRATEGY)] = "best",
    dealer_move: Annotated[
        str | None, Option(metavar="MOVE", help="I, X, Y, Z or H for the dealer, between J and J†.")
    ] = None,
    encoding: options.Encoding = "rank",
    shots: options.Shots = None,
    depolarize: options.Depolarize = None,
    noise_scale: Annotated[
        float | None, real("--noise-scale", metavar="F", help="Multiply every error rate.")
    ] = None,
    correct_readout: options.CorrectReadout = True,
    measure_readout: Annotated[
        bool, Option("--measure-readout", help="Measure readout errors; do not trust the model.")
    ] = False,
    discard_illegal: options.DiscardIllegal = True,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Extrapolate to zero noise; twice the circuits.")
    ] = False,
    by_deal: ByDeal = False,
    budget: Annotated[bool, Option("--budget", help="What each source of error costs.")] = False,
    witness: Annotated[bool, Option("--witness", help="Test the pair for entanglement.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only count what is missing.")] = False,
    out: Out = None,
    workers: Workers = 1,
    scheduler: Scheduler = None,
    project: Project = None,
    processor: Processor = None,
    snapshot: Snapshot = None,
    config: Config = None,
    recalibrated: Recalibrated = None,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play every deal on a device model, beside the ideal game."""
    game = options.rules_from(rules, settings, encoding)
    if dry_run and (plot or csv):
        raise InputError("--dry-run computes no figures. Leave out --plot and --csv.")
    output.prepare_files(plot, csv)
    result = qbj.compare(
        game,
        device=device,
        gamma=gamma,
        theta=theta,
        strategy=strategy,
        dealer_move=dealer_move,
        encoding=encoding,
        shots=shots,
        seed=seed,
        depolarize=depolarize,
        noise_scale=noise_scale,
        correct_readout=correct_readout,
        measure_readout=measure_readout,
        discard_illegal=discard_illegal,
        extrapolate=extrapolate,
        by_deal=by_deal,
        budget=budget,
        witness=witness,
        dry_run=dry_run,
        out=out,
        workers=workers,
        scheduler=scheduler,
        project=project,
        processor=processor,
        snapshot=snapshot,
        config=config,
        recalibrated=recalibrated,
    )
    if isinstance(result, qbj.RunCost):
        _print_cost(result, as_json)
        return
    tell_of_run(result.computed, out, result.seed, seed)
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        print_comparison(result)


def print_comparison(result: "qbj.Comparison | qbj.GameResult") -> None:
    from qbj.blackjack.comparison import text
    from qbj.blackjack.comparison.result import focus_of
    from qbj.support.points import describe_point

    gates = f"{result.two_qubit_gates:.1f} two-qubit gates on average"
    _print(f"{result.title}; {gates}, {result.max_two_qubit_gates} at most", text.text_rows(result))
    if isinstance(result, qbj.GameResult):
        return
    print(*text.verdict(result), sep="\n")
    point = focus_of(result)
    others = "; --json has every point" if len(result.points) > 1 else ""
    where = f"at {describe_point(point.params)}{others}"
    if point.budget:
        _print(f"\nThe change from ideal with each error alone, {where}", text.budget_table(point))
    if point.deals:
        _print(f"\nThe deals {where}", text.deal_table(point))


def _print(title: str, table: list[list[str]]) -> None:
    output.print_table(title, table[0], table[1:])


def _print_cost(cost: "qbj.RunCost", as_json: bool) -> None:
    if as_json:
        output.print_json(cost.to_dict())
    else:
        counts = cost.to_dict()
        _print("Missing; nothing was run", [[*counts], [f"{count:,}" for count in counts.values()]])
