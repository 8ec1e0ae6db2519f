"""Equilibria over (γ, θ) when the dealer moves too. Only a simulation imports Cirq."""

import dataclasses
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np

from qbj.blackjack.exact.cards import card_name, hand_name
from qbj.blackjack.exact.rules import Hand
from qbj.blackjack.questions.equilibrium import PLAYER_MOVES, DealerGame, Solution
from qbj.support.angles import Grid
from qbj.support.progress import track
from qbj.theory.su2 import TIE

NoisyBits: TypeAlias = Callable[[float, float, np.ndarray, np.ndarray], np.ndarray]
"""Gives the chances of the strategy bits at γ and θ, for each of his moves and one of hers."""


@dataclasses.dataclass(frozen=True)
class Mix:
    """How one side chooses when it sees certain cards.

    Attributes:
        player: The player's cards, or None if they are not seen.
        up: The dealer's up card, or None if it is not seen.
        mix: The probability of each action.
    """

    player: Hand | None
    up: int | None
    mix: dict[str, float]

    @property
    def cards(self) -> str:
        """The cards seen, such as `2,3 v A`, `v A` or `any`."""
        if self.up is None:
            return "any"
        return f"{hand_name(self.player or ())} v {card_name(self.up)}".strip()

    def __str__(self) -> str:
        return " + ".join(
            name if chance == 1 else f"{chance:.4g} {name}"
            for name, chance in self.mix.items()
            if chance
        )


@dataclasses.dataclass(frozen=True)
class EquilibriumPoint:
    """The game at one (γ, θ).

    Attributes:
        simulated: The value on Cirq's circuits, if asked for.
        noisy: The value of the same mixes on a device, if one was given.
        adapted: The equilibrium's value when both sides know that device's noise.
    """

    gamma: float
    theta: float
    value: float
    exploitability: float
    simulated: float | None
    noisy: float | None = None
    adapted: float | None = None


@dataclasses.dataclass(frozen=True)
class SolvedGrid:
    """Every point, the first that is best for the player, and both sides' mixes there."""

    points: tuple[EquilibriumPoint, ...]
    best: EquilibriumPoint
    player: tuple[Mix, ...]
    dealer: tuple[Mix, ...]


def solve_grid(
    game: DealerGame, grid: Grid, simulate: bool, device: NoisyBits | None = None
) -> SolvedGrid:
    points: list[EquilibriumPoint] = []
    pairs: list[tuple[float, float]] = np.transpose(grid.points()).tolist()
    for angles in track(pairs, "Solving"):
        solution = game.solve(*angles)
        simulated = _simulated(game, solution, *angles) if simulate else None
        point = EquilibriumPoint(*angles, solution.value, solution.exploitability, simulated)
        points.append(point if device is None else _on_device(point, game, solution, device))
    highest = max(point.value for point in points)
    best = next(point for point in points if point.value >= highest - TIE)
    if best is not points[-1]:
        solution = game.solve(best.gamma, best.theta)
    player = tuple(
        Mix(row.deal.player, row.deal.up, _named(game.actions, mix))
        for row, mix in zip(game.rows, solution.player, strict=True)
    )
    dealer = tuple(
        Mix(*known, _named(game.dealer_moves, mix))
        for known, mix in zip(game.knowledge, solution.dealer, strict=True)
    )
    return SolvedGrid(tuple(points), best, player, dealer)


def _on_device(
    point: EquilibriumPoint, game: DealerGame, solution: Solution, device: NoisyBits
) -> EquilibriumPoint:
    moves = game.dealer_moves.values()
    bits = np.array([device(point.gamma, point.theta, PLAYER_MOVES, hers) for hers in moves])
    noisy = game.value(solution.player, solution.dealer, bits)
    return dataclasses.replace(point, noisy=noisy, adapted=game.solve_bits(bits).value)


def _named(names: Iterable[str], chances: np.ndarray) -> dict[str, float]:
    return dict(zip(names, chances.tolist(), strict=True))


def _simulated(game: DealerGame, solution: Solution, gamma: float, theta: float) -> float:
    from qbj.blackjack.questions.channel_check import simulated_bits

    bits = [
        [simulated_bits(gamma, theta, (his, hers)) for his in PLAYER_MOVES]
        for hers in game.dealer_moves.values()
    ]
    return game.value(solution.player, solution.dealer, np.array(bits))
