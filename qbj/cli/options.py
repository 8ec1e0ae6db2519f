"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from qbj.blackjack.exact.endings import require_paper_round
from qbj.blackjack.exact.rule_files import load_rules, parse_settings
from qbj.blackjack.exact.rules import Rules
from qbj.cli.parsing import real, whole

_ANGLE = "such as 0.3, pi/2 or 90deg."
_RANGE = "START:STOP:POINTS, or one angle."

RulesName = Annotated[
    str,
    Option("--rules", metavar="NAME|FILE", help="snackjack, snackjack-ethier, blackjack or TOML."),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a rule; repeatable.")
]
Gamma = Annotated[str, Option("--gamma", metavar="ANGLE", help=f"Entanglement γ, {_ANGLE}")]
Theta = Annotated[str, Option("--theta", metavar="ANGLE", help=f"Game parameter θ, {_ANGLE}")]
GammaRange = Annotated[str, Option("--gamma", metavar="RANGE", help=f"γ as {_RANGE}")]
ThetaRange = Annotated[str, Option("--theta", metavar="RANGE", help=f"θ as {_RANGE}")]
DealText = Annotated[str, Option("--deal", metavar="DEAL", help='The cards, such as "2,3 v A".')]
Strategy = Annotated[
    str,
    Option(
        "--strategy", metavar="MOVE", help="I, X, Y, Z, H, best, or su2 for the best of all moves."
    ),
]
Encoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="strategy, rank, shoe or paper.")
]
Entangler = Annotated[
    str, Option("--entangler", metavar="NAME", help="J: paper, or iswap for iSWAP^(γ/π).")
]
Ewl = Annotated[
    bool, Option("--ewl/--no-ewl", help="--no-ewl leaves out J and J†: the paper's Figure 2.")
]
Simulate = Annotated[bool, Option("--simulate", help="Check each value on its Cirq circuits.")]
Moves = Annotated[str, Option("--moves", metavar="NAME", help="classical, pauli or su2.")]
DEVICES = "willow_pink, weber, rainbow, line:N, grid:RxC, or a file of a calibration or of edges."
Device = Annotated[str, Option("--device", metavar="NAME", help=DEVICES)]
Depolarize = Annotated[
    float | None,
    real("--depolarize", metavar="P", help="The error rate of each CZ on a bare topology."),
]
CorrectReadout = Annotated[bool, Option(help="Undo calibrated readout error.")]
DiscardIllegal = Annotated[bool, Option(help="Leave out impossible hands.")]
Shots = Annotated[
    int | None,
    whole("--shots", help="Shots for each circuit and point; by default, exact."),
]
Seed = Annotated[int | None, whole("--seed", help="Makes a run repeat exactly.")]
Plot = Annotated[Path | None, Option("--plot", metavar="FILE", help="Save a PNG, SVG or PDF plot.")]
Csv = Annotated[Path | None, Option("--csv", metavar="FILE", help="Save the table as CSV.")]
Svg = Annotated[Path | None, Option("--svg", metavar="FILE", help="Save the diagram.")]
Qasm = Annotated[Path | None, Option("--qasm", metavar="FILE", help="Save OpenQASM at (γ, θ).")]
Json = Annotated[bool, Option("--json", help="Print one JSON document instead of a table.")]


def rules_from(name: str, settings: list[str] | None, encoding: str | None = None) -> Rules:
    """Reads the rules, and refuses an encoding that cannot play them before Cirq is imported."""
    rules = load_rules(name, **parse_settings(settings or []))
    if encoding in ("rank", "paper"):
        require_paper_round(rules, encoding)
    return rules
