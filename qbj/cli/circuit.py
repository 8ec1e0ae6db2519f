"""`qbj circuit`."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import parse_angle
from qbj.support.files import prepare_outputs, write_file


def run(
    deal: options.DealText,
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    ewl: options.Ewl = True,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Save the diagram.")] = None,
    qasm: Annotated[Path | None, Option(metavar="FILE", help="Save OpenQASM at (γ, θ).")] = None,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Draw or export a deal's logical circuit."""
    prepare_outputs(svg, qasm)
    game = options.rules_from(rules, settings, encoding)
    result = qbj.circuit(
        deal, rules=game, strategy=strategy, encoding=encoding, gamma=gamma, theta=theta, ewl=ewl
    )
    if qasm is not None:
        from qbj.gates.qasm import to_qasm

        angles = {"gamma": parse_angle(gamma), "theta": parse_angle(theta)}
        write_file(qasm, to_qasm(result.circuit, angles))
    if svg is not None:
        from qbj.encodings.diagrams import to_svg

        write_file(svg, to_svg(result))
    if as_json:
        output.print_json(result.to_dict())
        return
    from qbj.encodings.diagrams import to_text

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    print(f"{to_text(result, width)}\n\n{result.qubits} qubits")
