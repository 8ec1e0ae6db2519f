"""`qbj compare`: the game on a device model, beside the ideal one."""

import dataclasses
import math
from typing import Any

import cirq
from matplotlib.figure import Figure

from qbj.api.grids import column, grid_of
from qbj.api.moves import candidate_moves
from qbj.api.results import Tabular, as_rows, rules_name
from qbj.api.table import table
from qbj.circuits.encodings import check_encoding
from qbj.devices.compiler import compile_deals
from qbj.devices.processors import DeviceLike, load_processor
from qbj.game.deals import deal_weights
from qbj.game.payoffs import payoffs
from qbj.game.rule_files import RulesLike, load_rules
from qbj.game.rules import Rules
from qbj.measure.comparison import compare_on_model
from qbj.measure.estimates import Mitigation
from qbj.measure.totals import ComparePoint
from qbj.plots.expectation import expectation_figure
from qbj.plots.figures import save_figure
from qbj.strategy.moves import MoveLike
from qbj.support.angles import AngleRange, Grid
from qbj.support.files import FilePath
from qbj.support.seeds import check_shots, resolve_seed


@dataclasses.dataclass(frozen=True)
class Comparison(Tabular):
    """A device beside the ideal game, over a grid ordered by γ and then θ.

    Attributes:
        shots: The shots for each deal and point, or None for exact probabilities.
        seed: The seed that repeats the run, or None if nothing was sampled.
        two_qubit_gates: The mean over the deals, weighted by how often each is dealt.
        max_two_qubit_gates: The count for the worst deal.
        classical: The exact expectation of the classical game.
    """

    rules: Rules
    device: str
    encoding: str
    shots: int | None
    seed: int | None
    two_qubit_gates: float
    max_two_qubit_gates: int
    classical: float
    points: tuple[ComparePoint, ...]

    def _rows(self) -> list[dict[str, Any]]:
        return as_rows(self.points)

    def to_dict(self) -> dict[str, Any]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return fields | {"rules": self.rules.to_dict(), "points": self._rows()}

    def plot(self, path: FilePath | None = None) -> Figure:
        """Draws the ideal, noisy and mitigated values, and saves them if given a path."""
        grid = grid_of(self.points)
        levels = {f"classical, ideal ({self.classical:+.2%})": self.classical}
        if len(grid.thetas) == 1:
            control = self.points[0].control
            levels[f"classical, same noise, mitigated ({control:+.2%})"] = control
        figure = expectation_figure(
            grid,
            {name: column(self.points, name) for name in ("ideal", "noisy", "mitigated")},
            f"Quantum {rules_name(self.rules)} on a model of {self.device}, "
            f"{self.encoding} encoding",
            errors={"mitigated": column(self.points, "stderr")},
            levels=levels,
        )
        return save_figure(figure, path)


def compare(
    rules: RulesLike = "snackjack",
    *,
    device: DeviceLike = "willow_pink",
    gamma: AngleRange = "0:pi/2:9",
    theta: AngleRange = math.pi / 2,
    strategy: MoveLike = "best",
    encoding: str = "rank",
    shots: int | None = None,
    seed: int | None = None,
    noise: cirq.NoiseModel | None = None,
    depolarize: float | None = None,
    correct_readout: bool = True,
    discard_illegal: bool = True,
) -> Comparison:
    """Plays every deal with its ideal best move, on a simulated device and ideally.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        device: `willow_pink`, `weber`, `rainbow`, `line:N`, `grid:RxC`, a file of edges, or a
            Cirq device with `cirq.GridDeviceMetadata`.
        gamma: `"START:STOP:POINTS"`, one angle or a sequence of angles.
        theta: The same for θ.
        strategy: `best` at each deal and point, or one move for all of them.
        encoding: `rank` or `strategy`.
        shots: Shots for each deal and point; None gives exact noisy probabilities.
        seed: Makes a run with shots repeat exactly.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.
        correct_readout: Whether `mitigated` undoes each qubit's calibrated readout error.
        discard_illegal: Whether `mitigated` leaves out shots whose cards are impossible.
    """
    rules, grid, seed = load_rules(rules), Grid.parse(gamma, theta), resolve_seed(seed)
    encoding, candidates = check_encoding(rules, encoding), candidate_moves(strategy)
    shots = None if shots is None else check_shots(shots)
    processor, weights = load_processor(device, noise, depolarize), deal_weights(rules)
    rounds = compile_deals(rules, list(weights), encoding, processor)
    mitigation = Mitigation(correct_readout, discard_illegal)
    points = compare_on_model(
        payoffs(rules), rounds, processor, grid, candidates, mitigation, shots, seed
    )
    gates = [compiled.two_qubit_gates for compiled in rounds]
    return Comparison(
        rules=rules,
        device=processor.name,
        encoding=encoding,
        shots=shots,
        seed=seed if shots or any(point.stderr for point in points) else None,
        two_qubit_gates=float(sum(w * n for w, n in zip(weights.values(), gates, strict=True))),
        max_two_qubit_gates=max(gates),
        classical=table(rules, moves="classical").expectation,
        points=points,
    )
