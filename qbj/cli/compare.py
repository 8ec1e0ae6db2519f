"""`qbj compare`."""

from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import format_angle


def run(
    device: options.Device = "willow_pink",
    gamma: options.GammaRange = "0:pi/2:9",
    theta: options.ThetaRange = "pi/2",
    strategy: options.Strategy = "best",
    encoding: options.Encoding = "rank",
    shots: options.Shots = None,
    depolarize: options.Depolarize = None,
    correct_readout: Annotated[bool, Option(help="Undo calibrated readout error.")] = True,
    discard_illegal: Annotated[bool, Option(help="Leave out impossible hands.")] = True,
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Play every deal on a device model, beside the ideal game."""
    game = options.rules_from(rules, settings)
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
    )
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        print_comparison(result)


def print_comparison(result: "qbj.Comparison") -> None:
    signed = ["ideal", "routed", "noisy", "mitigated"]
    unsigned = ["stderr", "tvd", "discarded", "deal_error"]
    output.print_table(
        f"A model of {result.device}, {result.encoding} encoding: {result.two_qubit_gates:.1f} "
        f"two-qubit gates on average, {result.max_two_qubit_gates} at most",
        ["γ", "θ", *signed, *unsigned, "gain"],
        (
            [
                format_angle(point.gamma),
                format_angle(point.theta),
                *(f"{getattr(point, name):+.4f}" for name in signed),
                *(f"{getattr(point, name):.4f}" for name in unsigned),
                f"{point.gain:+.4f}",
            ]
            for point in result.points
        ),
    )
    best = max(result.points, key=lambda point: point.gain)
    print(f"Control, the classical game (γ = 0) under the same noise: {best.control:+.4f}")
    if best.shots_for_5_sigma is None:
        print("No point gains over it.")
    else:
        print(
            f"Largest gain over it: {best.gain:+.4f} at γ = {format_angle(best.gamma)}, "
            f"θ = {format_angle(best.theta)}; {best.shots_for_5_sigma:,} shots a deal show it at "
            "five standard errors."
        )
