"""The zero-sum game in which the dealer moves too."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from qbj.blackjack.exact.payoffs import DealPayoffs
from qbj.blackjack.exact.protocol import blackjack_protocol
from qbj.blackjack.exact.rules import Hand
from qbj.theory.moves import MOVE_SETS, NAMED_MOVES
from qbj.theory.zero_sum import solve_zero_sum

Knowledge: TypeAlias = tuple[Hand | None, int | None]
"""The player's cards and the up card, each None if the dealer does not see it."""

DEALER_SEES = ("nothing", "up", "all")

PLAYER_MOVES = np.array([NAMED_MOVES[name] for name in MOVE_SETS["pauli"]])


@dataclasses.dataclass(frozen=True, eq=False)
class Solution:
    """Both sides' mixed strategies.

    Attributes:
        player: The chance of each action on each deal.
        dealer: The chance of each move for each thing that she may see.
        exploitability: What a best reply to her mix earns, less what his mix is sure to earn.
    """

    player: np.ndarray
    dealer: np.ndarray
    value: float
    exploitability: float


class DealerGame:
    """A rule set, the dealer's moves, and what she knows when she picks one.

    Attributes:
        actions: The player's four moves, then each classical action that some deal allows.
        knowledge: Each thing that the dealer may see.
    """

    def __init__(
        self, rows: Sequence[DealPayoffs], dealer_moves: Mapping[str, np.ndarray], sees: str
    ) -> None:
        self.rows, self.dealer_moves = rows, dealer_moves
        declines = sorted({name for row in rows for name in row.declines})
        self.actions = (*MOVE_SETS["pauli"], *declines)
        seen = [_knowledge(row, sees) for row in rows]
        self.knowledge = sorted(set(seen)) if sees == "up" else list(dict.fromkeys(seen))
        numbers = {known: index for index, known in enumerate(self.knowledge)}
        self._groups = np.array([numbers[known] for known in seen])
        self._weights = np.array([row.played_weight for row in rows], dtype=float)
        self._peeked = float(sum(row.peeked_share for row in rows))
        self._tables = np.array([row.by_bits for row in rows], dtype=float)
        declined = np.array(
            [[row.declines.get(name, np.nan) for name in declines] for row in rows], dtype=float
        )
        self._allowed = np.hstack([np.full((len(rows), 4), True), ~np.isnan(declined)])
        self._declined = np.repeat(np.nan_to_num(declined)[..., None], len(dealer_moves), axis=2)

    def solve(self, gamma: float, theta: float) -> Solution:
        """Finds an equilibrium of the ideal game."""
        protocol = blackjack_protocol(gamma, theta)
        bits = np.array(
            [protocol.probabilities(PLAYER_MOVES, d) for d in self.dealer_moves.values()]
        )
        return self.solve_bits(bits)

    def solve_bits(self, bits: np.ndarray) -> Solution:
        """Finds an equilibrium, and measures from the two mixes alone how far off it is.

        Args:
            bits: The chances of the strategy bits, by her move and then by his.
        """
        payoffs = self._payoffs(bits)
        player, dealer = self._mixes(payoffs)
        replies = np.einsum("dam,dm->da", payoffs, dealer[self._groups])
        ceiling = self._weights @ np.where(self._allowed, replies, -np.inf).max(axis=1)
        floor = self._against_each_move(player, payoffs).min(axis=1).sum()
        value = self.value(player, dealer, bits)
        return Solution(player, dealer, value, max(float(ceiling - floor), 0.0))

    def value(self, player: np.ndarray, dealer: np.ndarray, bits: np.ndarray) -> float:
        """Returns the whole round's expectation, given the bits' chances by her move, then his."""
        shares = self._against_each_move(player, self._payoffs(bits))
        return self._peeked + float((shares * dealer).sum())

    def _payoffs(self, bits: np.ndarray) -> np.ndarray:
        """The payoff of each deal, action and dealer's move."""
        return np.hstack([np.einsum("mab,db->dam", bits, self._tables), self._declined])

    def _against_each_move(self, player: np.ndarray, payoffs: np.ndarray) -> np.ndarray:
        """What the deals behind each thing that she sees add to the expectation, by her move."""
        shares = np.zeros((len(self.knowledge), len(self.dealer_moves)))
        np.add.at(shares, self._groups, np.einsum("d,da,dam->dm", self._weights, player, payoffs))
        return shares

    def _mixes(self, payoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Solves the deals behind each thing that she may see as a game of their own."""
        player = np.zeros(self._allowed.shape)
        dealer = []
        payoffs = np.where(self._allowed[..., None], payoffs, -np.inf)
        for group in range(len(self.knowledge)):
            deals = self._groups == group
            # If a peek always ends these deals, any weights will do.
            weights = self._weights[deals] if self._weights[deals].any() else np.ones(deals.sum())
            player[deals], mix = solve_zero_sum(payoffs[deals], weights / weights.sum())
            dealer.append(mix)
        return player, np.array(dealer)


def _knowledge(row: DealPayoffs, sees: str) -> Knowledge:
    return row.deal.player if sees == "all" else None, None if sees == "nothing" else row.deal.up
