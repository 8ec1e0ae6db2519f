"""`qbj export`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.cli.parsing import whole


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
    device: options.Device = "willow_pink",
    gamma: Annotated[
        str | None, Option(metavar="RANGE", help="γ as START:STOP:POINTS.  [default: 0:pi/2:9]")
    ] = None,
    theta: Annotated[
        str | None, Option(metavar="RANGE", help="θ as START:STOP:POINTS.  [default: pi/2]")
    ] = None,
    strategy: options.Strategy = "best",
    dealer_move: Annotated[
        str | None, Option(metavar="MOVE", help="The dealer's move between J and J†.")
    ] = None,
    witness: Annotated[bool, Option("--witness", help="Add the test of entanglement.")] = False,
    encoding: options.Encoding = "rank",
    moves: Annotated[str | None, Option(metavar="LIST", help="As in `qbj ewl`.")] = None,
    questions: Annotated[int | None, whole("--questions", help="As in `qbj nonlocal`.")] = None,
    depolarize: options.Depolarize = None,
    extrapolate: Annotated[
        bool, Option("--extrapolate", help="Also write each circuit with its gates tripled.")
    ] = False,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Write the circuits as files, to run on any machine."""
    # Another game refuses blackjack's options, so only those that were given are passed on.
    given: dict[str, Any] = {"gamma": gamma, "theta": theta}
    if game is None or settings or rules != "snackjack":
        given["rules"] = options.rules_from(rules, settings, None if game else encoding)
    bundle = qbj.export_circuits(
        **{key: value for key, value in given.items() if value is not None},
        out=out,
        shots=shots,
        format=form,
        name=name,
        game=game,
        device=device,
        strategy=strategy,
        dealer_move=dealer_move,
        witness=witness,
        encoding=encoding,
        moves=moves,
        questions=questions,
        depolarize=depolarize,
        extrapolate=extrapolate,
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
            f"  qbj import {out} COUNTS --bit-order cirq|qiskit --name MACHINE"
        )
