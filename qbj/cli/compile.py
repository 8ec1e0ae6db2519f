"""`qbj compile`."""

import qbj
from qbj.cli import options, output


def run(
    deal: options.DealText,
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    device: options.Device = "willow_pink",
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Compile a deal's circuit for a device."""
    result = qbj.compile(
        deal,
        device=device,
        rules=options.rules_from(rules, settings),
        strategy=strategy,
        encoding=encoding,
        gamma=gamma,
        theta=theta,
    )
    if as_json:
        output.print_json(result.to_dict())
        return
    sizes = result.qubits, result.two_qubit_gates, result.depth, len(result.readout.legal)
    output.print_table(
        f"{deal} on {result.device}",
        ["qubits", "two-qubit gates", "depth", "legal bit strings"],
        [[str(size) for size in sizes]],
    )
    measured = result.circuit[-1].operations[0].qubits
    print("Measured, the player's and the dealer's bit first:", *measured)
    print("--json prints the circuit and its readout.")
