"""`qbj circuit`."""

import shutil
import sys

import qbj
from qbj.cli import options, output
from qbj.support.files import prepare_outputs


def run(
    deal: options.DealText,
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    ewl: options.Ewl = True,
    svg: options.Svg = None,
    qasm: options.Qasm = None,
    entangler: options.Entangler = "paper",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Draw or export a deal's logical circuit."""
    prepare_outputs(svg, qasm)
    game = options.rules_from(rules, settings, encoding)
    result = qbj.circuit(
        deal,
        rules=game,
        strategy=strategy,
        encoding=encoding,
        gamma=gamma,
        theta=theta,
        ewl=ewl,
        entangler=entangler,
    )
    output.save_circuit(result, svg, qasm, gamma, theta)
    if as_json:
        output.print_json(result.to_dict())
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    print(f"{result.to_text(width)}\n\n{result.qubits} qubits")
    output.tell_of_entangler(result)
