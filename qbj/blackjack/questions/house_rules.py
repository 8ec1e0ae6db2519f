"""What a casino can do about a quantum player."""

import dataclasses
import math
from collections.abc import Mapping, Sequence

import numpy as np

from qbj.blackjack.exact.payoffs import DealPayoffs
from qbj.blackjack.questions.equilibrium import DEALER_SEES, DealerGame
from qbj.blackjack.questions.moving_dealer import Mix, solve_grid
from qbj.support.angles import Grid
from qbj.theory.moves import NAMED_MOVES
from qbj.theory.su2 import TIE


@dataclasses.dataclass(frozen=True)
class HouseRule:
    """One thing that the house could do, against the best player of I, X, Y and Z.

    Attributes:
        rule: `none`, `limit gamma` or `dealer moves`.
        value: The player's expectation under it.
        simulated: The same on Cirq's circuits, if asked for.
        house_wins: Whether that is negative. At the limit on γ, the game is only fair.
        dealer: The dealer's mix for each thing that she may see.
    """

    rule: str
    gamma: float
    dealer_moves: tuple[str, ...]
    dealer_sees: str
    value: float
    simulated: float | None
    house_wins: bool
    dealer: tuple[Mix, ...]


def house_options(
    rows: Sequence[DealPayoffs],
    gamma: float,
    theta: float,
    max_gamma: float | None,
    dealers: Sequence[Mapping[str, np.ndarray]],
    simulate: bool,
) -> tuple[HouseRule, ...]:
    """Values no new rule, the limit on γ if it is one, and each dealer with each knowledge."""

    def option(rule: str, gamma: float, moves: Mapping[str, np.ndarray], sees: str) -> HouseRule:
        solved = solve_grid(DealerGame(rows, moves, sees), Grid.parse(gamma, theta), simulate)
        return HouseRule(
            rule=rule,
            gamma=gamma,
            dealer_moves=tuple(moves),
            dealer_sees=sees,
            value=solved.best.value,
            simulated=solved.best.simulated,
            house_wins=solved.best.value < -TIE,
            dealer=solved.dealer,
        )

    passive = {"I": NAMED_MOVES["I"]}
    options = [option("none", gamma, passive, "nothing")]
    if max_gamma is not None and max_gamma < math.pi / 2:
        options.append(option("limit gamma", max_gamma, passive, "nothing"))
    options += [
        option("dealer moves", gamma, moves, sees) for moves in dealers for sees in DEALER_SEES
    ]
    return tuple(options)
