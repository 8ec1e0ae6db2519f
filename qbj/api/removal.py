"""`qbj removal`: what taking one card out of the shoe is worth to the player."""

import dataclasses
import math
from typing import TYPE_CHECKING

from qbj.blackjack.exact.removal import RemovalEffect, classical_and_quantum, effects_of_removal
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.reports.results import Tabular
from qbj.support.angles import Angle, format_angles, parse_angle
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class RemovalEffects(Tabular):
    """Effects of removal, with the best play found anew for each shoe.

    Attributes:
        classical: The full shoe's expectation in the classical game.
        quantum: The same at (γ, θ), with the moves I, X, Y and Z.
    """

    rules: Rules
    gamma: float
    theta: float
    classical: float
    quantum: float
    effects: tuple[RemovalEffect, ...]

    _table = "effects"

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the effects as bars, and saves them if given a path."""
        from qbj.blackjack.charts.removal_plot import removal_figure
        from qbj.reports.figures import save_figure

        title = f"Effects of removal for {rules_name(self.rules)}, {sum(self.rules.shoe):,} cards"
        angles = format_angles(self.gamma, self.theta)
        return save_figure(removal_figure(self.effects, angles, title, ax), path)


def removal_effects(
    rules: RulesLike = "snackjack", *, gamma: Angle = math.pi / 2, theta: Angle = math.pi / 2
) -> RemovalEffects:
    """Solves the game with one card of each rank taken out, classically and at (γ, θ).

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The entangling intensity.
        theta: The game parameter.

    Returns:
        The full shoe's expectations, and each rank's effect on them.

    Raises:
        InputError: If an argument cannot be read, or the shoe is too large.

    Example:
        >>> [effect.count for effect in qbj.removal_effects().effects]
        [2, 2, 4]
    """
    rules = load_rules(rules)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    effects = effects_of_removal(rules, gamma, theta)
    classical, quantum = classical_and_quantum(rules, gamma, theta).tolist()
    return RemovalEffects(rules, gamma, theta, classical, quantum, effects)
