"""`qbj nonlocal`."""

import functools
from typing import Annotated, Any

from typer import Argument, Option

import qbj
from qbj.cli import options, output
from qbj.cli.parsing import whole
from qbj.cli.run_flags import run_and_show, takes_flags
from qbj.pipeline.options import RAW_OPTIONS

_GAMES = "chsh, odd-cycle:N, ghz:N, magic-square, g14, or a JSON or TOML file."


@takes_flags(*RAW_OPTIONS)
def run(
    game: Annotated[str, Argument(metavar="GAME", help=_GAMES)],
    everywhere: Annotated[bool, Option("--map", help="Play at every place on the chip.")] = False,
    questions: Annotated[
        int | None, whole("--questions", help="For ghz:N, the most sets of questions to play.")
    ] = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Benchmark a device with a game that classical players win less often."""
    play = functools.partial(qbj.nonlocal_game, game, map=everywhere, questions=questions)
    run_and_show(play, flags, _print_score, plot, csv, as_json)


def _print_score(result: "qbj.NonlocalResult") -> None:
    if result.noisy is None:
        print(
            f"{result.title}: classical players win with the chance {result.classical:.6f} at best."
        )
        print("To play it on a device, give a strategy, as state and measurements.")
        return
    drawn = " drawn at random" if result.sampled else ""
    shots = f", with {result.shots:,} shots each" if result.shots else ""
    output.print_table(
        f"{result.title}\n{result.qubits} qubits and {result.two_qubit_gates:.4g} two-qubit gates; "
        f"{result.questions:,} sets of questions{drawn}{shots}",
        ["players", "chance of winning"],
        [
            ["classical, at best", f"{result.classical:.6f}"],
            ["quantum", f"{result.quantum:.6f}"],
            ["on the device", _chance(result)],
            *([["predicted", f"{result.predicted.noisy:.6f}"]] if result.predicted else []),
        ],
    )
    margin = result.noisy - result.classical
    side = "above" if margin > 0 else "not above"
    print(f"That is {side} the classical bound: {margin:+.6f}, with nothing corrected.")
    if result.p_value is not None:
        print(f"p-value against the bound: {_p_value(result.p_value)}")
    print(f"Qubits: {' '.join(result.placement)}")
    if result.places is not None:
        _print_map(result.places, result.classical)


def _print_map(places: "tuple[qbj.NonlocalPlace, ...]", classical: float) -> None:
    ranked = sorted(places, key=lambda place: -place.noisy)
    beating = sum(place.noisy > classical for place in places)
    output.print_table(
        f"\n{beating:,} of {len(places):,} places score above the bound",
        ["qubits", "chance of winning", "p-value"],
        ([" ".join(place.qubits), _chance(place), _p_value(place.p_value)] for place in ranked),
    )


def _chance(score: "qbj.NonlocalResult | qbj.NonlocalPlace") -> str:
    if score.stderr is None:
        return f"{score.noisy:.6f} ± unknown"
    return f"{score.noisy:.6f} ± {score.stderr:.6f}" if score.stderr else f"{score.noisy:.6f}"


def _p_value(chance: float | None) -> str:
    if chance is None:
        return "-"
    return f"{chance:.3g}" if chance > 1e-300 else "below 1e-300"
