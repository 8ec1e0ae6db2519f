"""`qbj removal`: what taking one card out of the shoe is worth to the player."""

import dataclasses
import math
from typing import TYPE_CHECKING

import numpy as np

from qbj.api.results import Tabular, rules_name
from qbj.blackjack.cards import card_name, without
from qbj.blackjack.payoffs import payoffs
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import MAX_COPIES, Rules
from qbj.support.angles import Angle, format_angle, parse_angle
from qbj.support.errors import InputError
from qbj.support.files import FilePath
from qbj.support.progress import notice, track
from qbj.theory.moves import MOVE_SETS, NAMED_MOVES
from qbj.theory.policy import expectation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.plots.figures import AxesLike


@dataclasses.dataclass(frozen=True)
class RemovalEffect:
    """The change in the player's expectation when one card leaves the shoe.

    It is None if the shoe has no such card, or could run out without it.

    Attributes:
        card: The card's value; an ace is 1.
        count: How many the full shoe holds.
    """

    card: int
    count: int
    classical: float | None
    quantum: float | None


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
        from qbj.plots.figures import save_figure
        from qbj.plots.removal import removal_figure

        quantum = f"quantum, γ = {format_angle(self.gamma)}, θ = {format_angle(self.theta)}"
        figure = removal_figure(
            [card_name(effect.card) for effect in self.effects],
            {
                "classical": [effect.classical for effect in self.effects],
                quantum: [effect.quantum for effect in self.effects],
            },
            f"Effects of removal for {rules_name(self.rules)}, {sum(self.rules.shoe):,} cards",
            ax=ax,
        )
        return save_figure(figure, path)


def removal_effects(
    rules: RulesLike = "snackjack", *, gamma: Angle = math.pi / 2, theta: Angle = math.pi / 2
) -> RemovalEffects:
    """Solves the game with one card of each rank taken out, classically and at (γ, θ).

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The entangling intensity.
        theta: The game parameter.
    """
    rules = load_rules(rules)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    if max(rules.shoe) > MAX_COPIES:
        raise InputError(
            f"The shoe holds {max(rules.shoe):,} cards of one rank. Effects of removal are "
            f"computed for at most {MAX_COPIES:,}; lower decks or the counts in deck."
        )
    moves = [NAMED_MOVES[name] for name in MOVE_SETS["pauli"]]

    def classical_and_quantum(game: Rules) -> np.ndarray:
        return expectation(payoffs(game), np.array([0, gamma]), np.full(2, theta), moves)

    full, effects = classical_and_quantum(rules), []
    for card, count in track(list(enumerate(rules.shoe, 1)), "Removing cards"):
        changes = [None, None]
        if count:
            try:
                smaller = rules.replace(deck=without(rules.shoe, [card]), decks=1)
                changes = (classical_and_quantum(smaller) - full).tolist()
            except InputError as error:
                notice(f"No effect is given for {card_name(card)}. {error}")
        effects.append(RemovalEffect(card, count, *changes))
    return RemovalEffects(rules, gamma, theta, float(full[0]), float(full[1]), tuple(effects))
