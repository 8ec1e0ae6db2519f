"""`qbj sweep`: the ideal expectation over (γ, θ), simulated beside the exact value."""

import dataclasses
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from qbj.api.grids import column, grid_of
from qbj.api.moves import candidate_moves
from qbj.api.results import Tabular, as_rows, rules_name
from qbj.blackjack.payoffs import payoffs
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import Rules
from qbj.encodings.base import check_encoding
from qbj.plots.expectation import expectation_figure
from qbj.plots.figures import save_figure
from qbj.runs.landscape import simulate_landscape
from qbj.support.angles import AngleRange, Grid, chunks
from qbj.support.files import FilePath
from qbj.support.seeds import check_shots, resolve_seed
from qbj.theory.moves import MoveLike
from qbj.theory.policy import expectation


@dataclasses.dataclass(frozen=True)
class SweepPoint:
    """The whole round's expectation at one (γ, θ). `stderr` is 0 without shots."""

    gamma: float
    theta: float
    exact: float
    simulated: float
    stderr: float


@dataclasses.dataclass(frozen=True)
class Sweep(Tabular):
    """The ideal game over a grid, ordered by γ and then θ. `seed` is None without shots."""

    rules: Rules
    encoding: str
    shots: int | None
    seed: int | None
    points: tuple[SweepPoint, ...]

    def _rows(self) -> list[dict[str, Any]]:
        return as_rows(self.points)

    def to_dict(self) -> dict[str, Any]:
        return {
            "rules": self.rules.to_dict(),
            "encoding": self.encoding,
            "shots": self.shots,
            "seed": self.seed,
            "points": self._rows(),
        }

    def plot(self, path: FilePath | None = None) -> Figure:
        """Draws the paper's Figure 8 with its break-even contour, and saves it if given a path."""
        figure = expectation_figure(
            grid_of(self.points),
            {name: column(self.points, name) for name in ("exact", "simulated")},
            f"Quantum {rules_name(self.rules)}, {self.encoding} encoding, no noise",
            errors={"simulated": column(self.points, "stderr")},
        )
        return save_figure(figure, path)


def sweep(
    rules: RulesLike = "snackjack",
    *,
    gamma: AngleRange = "0:pi/2:17",
    theta: AngleRange = "0:pi/2:17",
    strategy: MoveLike = "best",
    encoding: str = "rank",
    shots: int | None = None,
    seed: int | None = None,
) -> Sweep:
    """Resolves every deal's symbolic circuit over a grid, beside the exact expectation.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: `"START:STOP:POINTS"`, one angle or a sequence of angles.
        theta: The same for θ.
        strategy: `best` or `su2` at each deal and point, or one move for all of them.
        encoding: The circuits to simulate.
        shots: Shots for each deal and point; None reads the amplitudes. `paper` needs shots.
        seed: Makes a run with shots repeat exactly.
    """
    rules, grid, seed = load_rules(rules), Grid.parse(gamma, theta), resolve_seed(seed)
    encoding, candidates = check_encoding(rules, encoding), candidate_moves(strategy)
    shots = None if shots is None else check_shots(shots)
    simulated, stderr = simulate_landscape(rules, grid, encoding, candidates, shots, seed)
    gammas, thetas = grid.points()
    exact = np.concatenate(
        [expectation(payoffs(rules), gammas[p], thetas[p], candidates) for p in chunks(len(grid))]
    )
    rows = np.array([gammas, thetas, exact, simulated, stderr]).T.tolist()
    points = tuple(SweepPoint(*row) for row in rows)
    return Sweep(rules, encoding, shots, seed if shots else None, points)
