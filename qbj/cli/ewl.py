"""`qbj ewl`."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from typer import Argument, Option

import qbj
from qbj.cli import options, output
from qbj.cli.run_flags import run_and_show, takes_flags
from qbj.pipeline.options import RAW_OPTIONS
from qbj.support.angles import format_angle

_GAMES = (
    "prisoners-dilemma, chicken, battle-of-the-sexes, minority:N, simplified-poker, "
    "nash-shapley-poker, or a JSON, TOML or .nfg file."
)
# Six players can have thousands of equilibria.
_MAX_SHOWN = 16


@takes_flags(*RAW_OPTIONS)
def run(
    game: Annotated[str, Argument(metavar="GAME", help=_GAMES)],
    gamma: options.GammaRange = "0:pi/2:9",
    moves: Annotated[
        str | None, Option(metavar="LIST", help="From I, X, Y, Z, H, C, D, Q.  [default: I,X,Y,Z]")
    ] = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """The equilibria of the prisoner's dilemma and its like, with entanglement."""
    ewl = functools.partial(qbj.ewl, game, gamma=gamma, moves=moves)
    run_and_show(ewl, flags, _print_equilibria, plot, csv, as_json)


def _print_equilibria(result: "qbj.EwlResult") -> None:
    print(result.title)
    if result.players == 2:
        _print_payoffs(result.points[-1], result.moves)
    header = ["γ", "moves", "payoffs", "su2_gain"]
    header += ["noisy"] * (result.device is not None) + ["stderr"] * (result.shots is not None)
    rows = (row[: len(header)] for point in result.points for row in _rows(point))
    kind = "Extreme" if result.players == 2 else "Pure"
    output.print_table(f"\n{kind} equilibria", header, rows)
    for threshold in result.thresholds:
        print(f"They change at γ = {threshold:.6f}, where sin²γ = {math.sin(threshold) ** 2:.6f}.")


def _print_payoffs(point: "qbj.EwlPoint", moves: Sequence[str]) -> None:
    output.print_table(
        f"\nPayoffs at γ = {format_angle(point.gamma)}; the first player chooses the row",
        ["", *moves],
        (
            [move, *map(_numbers, zip(first, second, strict=True))]
            for move, first, second in zip(moves, *point.table, strict=True)
        ),
    )


def _rows(point: "qbj.EwlPoint") -> Iterator[list[str]]:
    from qbj.games.ewl.result import mix_name

    gamma = format_angle(point.gamma)
    for each in point.equilibria[:_MAX_SHOWN]:
        figures = each.payoffs, [each.su2_gain], each.noisy or (), each.stderr or ()
        yield [gamma, " | ".join(map(mix_name, each.mixes)), *map(_numbers, figures)]
    if not point.equilibria:
        yield [gamma, "none"]
    elif (more := len(point.equilibria) - _MAX_SHOWN) > 0:
        yield [gamma, f"and {more:,} more, in --json or --csv"]


def _numbers(values: Sequence[float | None]) -> str:
    return ", ".join("-" if value is None else f"{value:.4g}" for value in values)
