"""`qbj equilibrium`: the game when the dealer moves too."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

from qbj.api.dealer_moves import DealerMoves, read_dealer_moves
from qbj.blackjack.exact.deals import deal_cases
from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.questions.equilibrium import DEALER_SEES, DealerGame
from qbj.blackjack.questions.moving_dealer import EquilibriumPoint, Mix, solve_grid
from qbj.reports.grids import column
from qbj.reports.results import Tabular, rules_name
from qbj.support.angles import AngleRange, Grid
from qbj.support.documents import as_rows
from qbj.support.errors import InputError, choice, truth, whole_number
from qbj.support.files import FilePath
from qbj.support.progress import announce_long_work

if TYPE_CHECKING:
    import cirq
    from matplotlib.figure import Figure

    from qbj.devices.processors import DeviceLike
    from qbj.reports.figures import AxesLike

# The measured cost of a point, without and with `simulate`, and of each deal at it.
_POINT_SECONDS = (0.0015, 0.02)
_DEAL_SECONDS = 2e-5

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


def equilibrium(
    rules: RulesLike = "snackjack",
    *,
    gamma: AngleRange = math.pi / 2,
    theta: AngleRange = math.pi / 2,
    dealer_moves: DealerMoves = "I,Z",
    dealer_sees: str = "up",
    simulate: bool = False,
    device: "DeviceLike | None" = None,
    noise: "cirq.NoiseModel | None" = None,
    depolarize: float | None = None,
) -> Equilibrium:
    """Solves the zero-sum game J†(S ⊗ D)J|01⟩, in which the dealer has moves too.

    The player sees his cards and the up card. He mixes over I, X, Y and Z, and over doubling,
    splitting and surrendering where the rules allow them.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: One angle, or `"START:STOP:POINTS"` or a sequence of angles for a map.
        theta: The same for θ.
        dealer_moves: Names such as `"I,Z"`, or a list of names, 2×2 unitaries and one-qubit
            gates, or a dict that names them.
        dealer_sees: What she knows as she moves: `nothing`, the `up` card or `all` three cards.
        simulate: Whether to value the mixes on Cirq's circuits as well.
        device: Also play the strategy qubits on this device's model; as in `compare`.
        noise: A noise model in place of the device's own.
        depolarize: The error rate of each two-qubit gate, on a device with no noise of its own.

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
    processor, noisy_bits = None, None
    if device is not None:
        from qbj.blackjack.comparison.device_bits import DeviceBits
        from qbj.devices.processors import load_processor  # Only a device needs Cirq.

        processor = load_processor(device, noise, depolarize)
        noisy_bits = DeviceBits(processor, dealer_moves=True).chances
    elif noise is not None or depolarize is not None:
        raise InputError("noise and depolarize need a device. Give one, such as line:2.")
    simulate, deals = truth("simulate", simulate), len(deal_cases(rules))
    announce_long_work(
        f"Solving {deals:,} deals at {len(grid):,} points",
        len(grid) * (_POINT_SECONDS[simulate] + deals * _DEAL_SECONDS),
        "Fewer points are quicker.",
    )
    solved = solve_grid(game, grid, simulate, noisy_bits)
    return Equilibrium(
        rules=rules,
        dealer_moves=tuple(moves),
        dealer_sees=sees,
        **dataclasses.asdict(solved.best),
        player=solved.player,
        dealer=solved.dealer,
        points=solved.points,
        device=processor.name if processor else None,
        noise=processor.noise_name if processor else None,
    )
