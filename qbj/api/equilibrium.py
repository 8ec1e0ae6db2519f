"""`qbj equilibrium`: the game when the dealer moves too."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

from qbj.api.dealer_moves import DealerMoves, read_dealer_moves
from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.blackjack.questions.equilibrium import DEALER_SEES, DealerGame
from qbj.blackjack.questions.moving_dealer import EquilibriumPoint, Mix, solve_grid
from qbj.pipeline.options import MODEL_OPTIONS, RunOptions, takes_options
from qbj.reports.grids import column
from qbj.reports.results import Tabular
from qbj.support.angles import AngleRange, Grid
from qbj.support.documents import as_rows
from qbj.support.errors import choice, truth, whole_number
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

MAX_POINTS = 20_000

_SEEN = {"nothing": "nothing", "up": "the up card", "all": "all three cards"}


@dataclasses.dataclass(frozen=True)
class Equilibrium(Tabular):
    """An equilibrium. Its value is unique; its mixes often are not.

    Over a grid, the fields from `gamma` to `dealer` describe the point that is best for the player.
    The table holds the mixes for one point, and `points` for a grid.

    Attributes:
        value: The whole round's expectation when both sides play their mixes.
        exploitability: The sum of what each side could gain by changing its mix alone.
        simulated: The same mixes' value on Cirq's circuits, if asked for.
        player: His mix on each deal.
        dealer: Her mix for each thing that she may see.
        points: Every point, ordered by γ and then θ.
        device: The simulated device, if one was asked for.
        noise: Where its noise model came from.
        noisy: The mixes' value when the two strategy qubits run on it, with nothing mitigated.
        adapted: The value of the equilibrium when both sides know its noise.
    """

    rules: Rules
    dealer_moves: tuple[str, ...]
    dealer_sees: str
    gamma: float
    theta: float
    value: float
    exploitability: float
    simulated: float | None
    player: tuple[Mix, ...]
    dealer: tuple[Mix, ...]
    points: tuple[EquilibriumPoint, ...]
    device: str | None = None
    noise: str | None = None
    noisy: float | None = None
    adapted: float | None = None

    def _rows(self) -> list[dict[str, Any]]:
        if len(self.points) > 1:
            return as_rows(self.points)
        return [
            {"side": side, "cards": mix.cards, "action": action, "probability": chance}
            for side, mixes in (("player", self.player), ("dealer", self.dealer))
            for mix in mixes
            for action, chance in mix.mix.items()
        ]

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the value over the grid, and saves it if given a path."""
        from qbj.reports.expectation import points_figure
        from qbj.reports.figures import save_figure

        names = value_names(self)
        figure = points_figure(
            {name: column(self.points, name) for name in ("gamma", "theta")},
            {name: column(self.points, name) for name in names},
            f"Quantum {rules_name(self.rules)} in equilibrium\n{describe_dealer(self)}",
            ax=ax,
        )
        return save_figure(figure, path)


def value_names(result: Equilibrium) -> list[str]:
    names = "value", "simulated", "noisy", "adapted"
    return [name for name in names if getattr(result, name) is not None]


def describe_dealer(result: Equilibrium) -> str:
    text = f"The dealer has {', '.join(result.dealer_moves)} and sees {_SEEN[result.dealer_sees]}"
    return f"{text}; a model of {result.device}, noise: {result.noise}" if result.device else text


@takes_options(*MODEL_OPTIONS)
def equilibrium(
    rules: RulesLike = "snackjack",
    *,
    gamma: AngleRange = math.pi / 2,
    theta: AngleRange = math.pi / 2,
    dealer_moves: DealerMoves = "I,Z",
    dealer_sees: str = "up",
    simulate: bool = False,
    **options: Any,
) -> Equilibrium:
    """Solves the zero-sum game J†(S ⊗ D)J|01⟩, in which the dealer has moves too.

    The player sees his cards and the up card. He mixes over I, X, Y and Z, and over doubling,
    splitting and surrendering where the rules allow them. With a `device`, or any other option
    that needs one, the strategy qubits are also played on its model.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: One angle, or `"START:STOP:POINTS"` or a sequence of angles for a map.
        theta: The same for θ.
        dealer_moves: Names such as `"I,Z"`, or a list of names, 2×2 unitaries and one-qubit
            gates, or a dict that names them.
        dealer_sees: What she knows as she moves: `nothing`, the `up` card or `all` three cards.
        simulate: Whether to value the mixes on Cirq's circuits as well.

    Returns:
        The game's value at each point, and both sides' mixes at the player's best.

    Raises:
        InputError: If an argument cannot be read, a move is not unitary, or the grid is too large.

    Example:
        >>> game = qbj.equilibrium(dealer_moves="I,Z", dealer_sees="nothing")
        >>> round(game.value, 9)
        -0.1
    """
    rules, grid = load_rules(rules), Grid.parse(gamma, theta)
    whole_number("The number of points in the grid", len(grid), 1, MAX_POINTS)
    moves = read_dealer_moves(dealer_moves)
    sees = choice("value of dealer_sees", dealer_sees, DEALER_SEES)
    game = DealerGame(payoffs(rules), moves, sees)
    simulate, given, bits = truth("simulate", simulate), RunOptions(**options), None
    if given.wants_device:
        from qbj.blackjack.comparison.device_bits import DeviceBits  # Only a device needs Cirq.

        bits = DeviceBits(given, dealer_moves=True)
    solved = solve_grid(game, grid, simulate, bits.chances if bits else None)
    return Equilibrium(
        rules=rules,
        dealer_moves=tuple(moves),
        dealer_sees=sees,
        **dataclasses.asdict(solved.best),
        player=solved.player,
        dealer=solved.dealer,
        points=solved.points,
        device=bits.device if bits else None,
        noise=bits.noise if bits else None,
    )
