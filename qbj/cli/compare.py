"""`qbj compare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import format_angle
from qbj.support.progress import notice


def run(
    device: Annotated[
        str | None, Option(metavar="NAME", help=f"{options.DEVICES}  [default: willow_pink]")
    ] = None,
    gamma: options.GammaRange = "0:pi/2:9",
    theta: options.ThetaRange = "pi/2",
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    shots: options.Shots = None,
    depolarize: options.Depolarize = None,
    correct_readout: options.CorrectReadout = True,
    discard_illegal: options.DiscardIllegal = True,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Extrapolate to zero noise; twice the circuits.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep and reuse records here.")] = None,
    workers: Annotated[int, Option(metavar="N", help="Local processes.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="tcp://HOST:PORT", help="Use Dask.")] = None,
    project: Annotated[str | None, Option(metavar="ID", help="Use Google's engine.")] = None,
    processor: Annotated[str | None, Option(metavar="ID", help="The engine's processor.")] = None,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play every deal on a device model, beside the ideal game."""
    game = options.rules_from(rules, settings, encoding)
    output.prepare_files(plot, csv)
    result = qbj.compare(
        game,
        device=device,
        gamma=gamma,
        theta=theta,
        strategy=strategy,
        encoding=encoding,
        shots=shots,
        seed=seed,
        depolarize=depolarize,
        correct_readout=correct_readout,
        discard_illegal=discard_illegal,
        extrapolate=extrapolate,
        out=out,
        workers=workers,
        scheduler=scheduler,
        project=project,
        processor=processor,
    )
    if out is not None:
        notice(f"Computed {result.computed:,} tasks; the records are in {out}")
    if result.seed is not None and seed is None:
        notice(f"The seed was {result.seed}")
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        print_comparison(result)


def print_comparison(result: "qbj.Comparison | qbj.GameResult") -> None:
    from qbj.api.text import text_rows

    header, *rows = text_rows(result)
    shots = f"; {result.shots:,} shots" if result.shots else ""
    output.print_table(
        f"{result.title}\n{result.two_qubit_gates:.1f} two-qubit gates on average, "
        f"{result.max_two_qubit_gates} at most{shots}",
        header,
        rows,
    )
    if isinstance(result, qbj.GameResult):
        return
    best = max(result.points, key=lambda point: point.gain)
    print(f"Control, the classical game (γ = 0) under the same noise: {best.control:+.4f}")
    if best.shots_for_5_sigma is None:
        print("No point gains over it.")
    else:
        print(
            f"Largest gain over it: {best.gain:+.4f} at γ = {format_angle(best.gamma)}, "
            f"θ = {format_angle(best.theta)}; shots a deal that show it at five standard "
            f"errors: {best.shots_for_5_sigma:,}"
        )
