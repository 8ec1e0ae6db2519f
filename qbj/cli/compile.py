"""`qbj compile`."""

from typing import Annotated

from typer import Option

import qbj
from qbj.cli import options, output
from qbj.support.angles import parse_angle
from qbj.support.errors import InputError, shown
from qbj.support.files import prepare_outputs

_HIT_USAGE = "`qbj compile --hit --encoding paper`"


def run(
    deal: Annotated[
        str | None, Option("--deal", metavar="DEAL", help='The cards, such as "2,3 v A".')
    ] = None,
    hit: Annotated[bool, Option("--hit", help="Compile one Hit of the paper, not a deal.")] = False,
    strategy: options.Strategy = "best",
    encoding: Annotated[
        str | None,
        Option("--encoding", metavar="NAME", help="rank (default), shoe, strategy or paper."),
    ] = None,
    device: options.Device = "willow_pink",
    gamma: options.Gamma = "pi/2",
    theta: options.Theta = "pi/2",
    svg: options.Svg = None,
    qasm: options.Qasm = None,
    entangler: options.Entangler = "paper",
    rules: options.RulesName = "snackjack",
    settings: options.Settings = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Compile a deal's circuit, or one Hit of the paper, for a device."""
    prepare_outputs(svg, qasm)
    game = options.rules_from(rules, settings, None if hit else encoding or "rank")
    result: qbj.CompiledRound | qbj.CompiledHit
    if hit:
        _check_hit_flags(deal, strategy, encoding, gamma, theta, entangler)
        result = qbj.compile_hit(device=device, rules=game)
    elif deal is None:
        raise InputError(
            f'Nothing to compile. Give --deal, such as "2,3 v A", or run {_HIT_USAGE}.'
        )
    else:
        result = qbj.compile(
            deal,
            device=device,
            rules=game,
            strategy=strategy,
            encoding="rank" if encoding is None else encoding,
            gamma=gamma,
            theta=theta,
            entangler=entangler,
        )
    output.save_circuit(result, svg, qasm, *(() if hit else (gamma, theta)))
    if as_json:
        output.print_json(result.to_dict())
    elif isinstance(result, qbj.CompiledHit):
        _print_hit(result)
    else:
        _print_round(f"{deal} on {result.device}", result)
        output.tell_of_entangler(result)


def _check_hit_flags(
    deal: str | None, strategy: str, encoding: str | None, gamma: str, theta: str, entangler: str
) -> None:
    if encoding is not None and encoding.strip().lower() != "paper":
        raise InputError(
            f"--hit compiles the Hit of the paper encoding, not of {shown(encoding)}. "
            f"Run {_HIT_USAGE}, or give --deal in place of --hit."
        )
    given = {
        "--deal": deal is not None,
        "--strategy": strategy != "best",
        "--entangler": entangler != "paper",
        "--gamma": parse_angle(gamma, "gamma") != parse_angle("pi/2"),
        "--theta": parse_angle(theta, "theta") != parse_angle("pi/2"),
    }
    if unused := [flag for flag in given if given[flag]]:
        raise InputError(
            f"--hit does not go with {' or '.join(unused)}: the Hit is the same for every deal, "
            f"move and angle. Run {_HIT_USAGE}, or leave out --hit."
        )


def _print_round(title: str, result: "qbj.CompiledRound") -> None:
    facts = result.readout.to_dict()
    sizes = {
        "qubits": result.qubits,
        "two-qubit gates": result.two_qubit_gates,
        "depth": result.depth,
    }
    if result.on_chip is not None:
        owners = [draw["owner"] for draw in facts["draws"]]
        sizes |= {f"{owner} registers": owners.count(owner) for owner in owners}
    else:
        sizes["legal bit strings"] = len(facts["readout"])
    output.print_table(title, list(sizes), [[str(size) for size in sizes.values()]])
    if result.on_chip is not None:
        print(
            f"{result.on_chip:.1%} of rounds are played on the chip. A hand runs out of registers "
            f"in at most {facts['run_out']:.1e} of all rounds."
        )
    from qbj.circuits.measurements import Measurements  # --help must not wait for Cirq.

    measured = Measurements.of(result.circuit).qubits
    print("Measured, the player's and the dealer's bit first:", *measured)
    print("--json prints the circuit and its readout.")


def _print_hit(result: "qbj.CompiledHit") -> None:
    sizes = result.qubits, result.two_qubit_gates_unrouted, result.two_qubit_gates, result.depth
    output.print_table(
        f"One Hit over {result.gate.cards} cards on {result.device}",
        ["qubits", "CZs before routing", "two-qubit gates", "depth"],
        [[str(size) for size in sizes]],
    )
    for name, (before, after) in result.registers.items():
        print(f"{name:>8} before:", *before)
        print(f"{'':>8}  after:", *after)
    print("--json prints the circuit and its registers.")
