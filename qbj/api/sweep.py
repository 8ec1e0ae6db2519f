"""`qbj sweep`: the ideal expectation over (γ, θ), simulated beside the exact value."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING

import cirq

from qbj.blackjack.comparison.game import load_blackjack
from qbj.blackjack.comparison.landscape import simulate_landscape
from qbj.blackjack.comparison.points import Angles, game_points
from qbj.blackjack.comparison.strategies import StrategyLike
from qbj.blackjack.encodings.registry import EncodingLike
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.blackjack.gates.entangler import EntanglerLike
from qbj.reports.grids import column, parameter_columns
from qbj.reports.results import Tabular
from qbj.support.documents import from_columns
from qbj.support.files import FilePath
from qbj.support.seeds import check_shots, resolve_seed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

_USUAL_ANGLES = {"gamma": "0:pi/2:17", "theta": "0:pi/2:17"}


@dataclasses.dataclass(frozen=True)
class SweepPoint:
    """The whole round's expectation at one point.

    Attributes:
        stderr: The standard error of `simulated`; 0 without shots, and None with too few to tell.
        params: The value of `gamma`, of `theta` and of every other symbol.
    """

    gamma: float
    theta: float
    exact: float
    simulated: float
    stderr: float | None
    params: Mapping[str, float] = dataclasses.field(default_factory=dict, hash=False)


@dataclasses.dataclass(frozen=True)
class Sweep(Tabular):
    """The ideal game at points ordered by γ and then θ, or as in `params`.

    Attributes:
        seed: The seed that repeats the shots, or None without shots.
        entangler: The name of J.
        keeps_classical_game: Whether I still stands and X still hits at every point.
    """

    rules: Rules
    encoding: str
    shots: int | None
    seed: int | None
    points: tuple[SweepPoint, ...]
    entangler: str = "paper"
    keeps_classical_game: bool = True

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the paper's Figure 8, or curves along a path, into `ax` and to `path` if given."""
        from qbj.reports.expectation import points_figure
        from qbj.reports.figures import save_figure

        figure = points_figure(
            parameter_columns(self.points),
            {name: column(self.points, name) for name in ("exact", "simulated")},
            f"Quantum {rules_name(self.rules)}, {self.encoding} encoding, no noise"
            + f"; J: {self.entangler}" * (self.entangler != "paper"),
            errors={"simulated": column(self.points, "stderr")},
            ax=ax,
        )
        return save_figure(figure, path)


def sweep(
    rules: RulesLike = "snackjack",
    *,
    gamma: Angles | None = None,
    theta: Angles | None = None,
    params: cirq.Sweepable = None,
    strategy: StrategyLike = "best",
    encoding: EncodingLike = "rank",
    entangler: EntanglerLike = "paper",
    shots: int | None = None,
    seed: int | None = None,
) -> Sweep:
    """Resolves every deal's symbolic circuit at many points, beside the exact expectation.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: `"START:STOP:POINTS"`, one angle, a sequence of angles or a sweep of one key. By
            default, `0:pi/2:17`.
        theta: The same for θ.
        params: Any `cirq.Sweepable` over `gamma`, `theta` and any other symbols. The points come
            in its order. An angle that it leaves out comes from `gamma` or `theta`, or is π/2.
        strategy: `best` or `su2` at each deal and point; one move, which may be a gate with
            symbols; or a mapping or a function from deal to any of these.
        encoding: The circuits to simulate: a name or an `Encoding`.
        entangler: J: `paper`, `iswap`, a two-qubit gate, or a circuit on two qubits with the
            player's first. It may hold any symbols.
        shots: Shots for each deal and point; None reads the amplitudes. `paper` needs shots.
        seed: Makes a run with shots repeat exactly.

    Returns:
        The exact and the simulated expectation at each point.

    Raises:
        InputError: If an argument is not understood, or the encoding cannot play the rules.

    Example:
        >>> result = qbj.sweep(params=cirq.Linspace("gamma", 0, 1.5708, 3), encoding="strategy")
        >>> [round(point.simulated, 4) for point in result.points]
        [-0.0167, 0.0179, 0.1024]
    """
    game = load_blackjack(load_rules(rules), encoding, strategy, entangler=entangler)
    points, seed = (
        game_points(gamma, theta, params, game.symbols, _USUAL_ANGLES),
        resolve_seed(seed),
    )
    shots = None if shots is None else check_shots(shots)
    rows = from_columns(
        SweepPoint,
        gamma=points.columns["gamma"],
        theta=points.columns["theta"],
        params=points.values(),
        **simulate_landscape(game, points, shots, seed),
    )
    played = game.entangler.name, game.entangler.keeps_classical_game(points.columns)
    return Sweep(game.rules, game.encoding.name, shots, seed if shots else None, rows, *played)
