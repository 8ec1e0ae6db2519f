"""`qbj export`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.cli.parsing import whole
from qbj.cli.run_flags import takes_flags


@takes_flags("device", "depolarize", "seed", "recompile")
def run(
    out: Annotated[Path, Option(metavar="DIR", help="For the circuits and, later, the records.")],
    shots: Annotated[int, whole("--shots", help="Shots wanted for each circuit, in all.")],
    form: Annotated[
        str, Option("--format", metavar="NAME", help="qasm2, qasm3, or cirq for Cirq's JSON.")
    ] = "qasm2",
    name: Annotated[
        str | None, Option(metavar="TEXT", help="The machine to top up, if DIR has several.")
    ] = None,
    game: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="A game of `qbj nonlocal` or `qbj ewl`, not blackjack."),
    ] = None,
    gamma: Annotated[
        str | None, Option(metavar="RANGE", help="γ as START:STOP:POINTS.  [default: 0:pi/2:9]")
    ] = None,
    theta: Annotated[
        str | None, Option(metavar="RANGE", help="θ as START:STOP:POINTS.  [default: pi/2]")
    ] = None,
    strategy: Annotated[str | None, Option(metavar="MOVE", help="As in `qbj compare`.")] = None,
    dealer_move: Annotated[
        str | None, Option(metavar="MOVE", help="The dealer's move between J and J†.")
    ] = None,
    witness: Annotated[bool, Option("--witness", help="Add the test of entanglement.")] = False,
    encoding: Annotated[str | None, Option(metavar="NAME", help="As in `qbj compare`.")] = None,
    entangler: Annotated[str | None, Option(metavar="NAME", help="As in `qbj compare`.")] = None,
    moves: Annotated[str | None, Option(metavar="LIST", help="As in `qbj ewl`.")] = None,
    questions: Annotated[int | None, whole("--questions", help="As in `qbj nonlocal`.")] = None,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Also write each circuit with its gates tripled.")
    ] = False,
    rules: Annotated[str | None, Option(metavar="NAME|FILE", help="As in `qbj compare`.")] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Write the circuits as files, to run on any machine."""
    # Another game refuses blackjack's options, so rules that were not given stay None.
    given = None
    if game is None or rules or settings:
        given = options.rules_from(
            rules or "snackjack", settings, None if game else encoding or "rank"
        )
    bundle = qbj.export_circuits(
        given,
        out=out,
        shots=shots,
        format=form,
        name=name,
        game=game,
        gamma=gamma,
        theta=theta,
        strategy=strategy,
        dealer_move=dealer_move,
        witness=witness,
        encoding=encoding,
        entangler=entangler,
        moves=moves,
        questions=questions,
        extrapolate=extrapolate,
        **flags,
    )
    if as_json:
        output.print_json(bundle.to_dict())
    elif not bundle.circuits:
        print(f"Nothing is missing: {out} has all these shots from {bundle.name}.")
    else:
        calibrating = sum(circuit.kind == "readout" for circuit in bundle.circuits)
        print(
            f"Circuits to run: {len(bundle.circuits):,}, of which {calibrating:,} measure readout "
            f"error; {bundle.total_shots:,} shots in all.\n"
            f"{out / 'manifest.json'} lists them. With their counts:\n"
            f"  qbj import {out} COUNTS --name MACHINE"
        )
        output.tell_of_entangler(bundle)
