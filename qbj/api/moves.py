"""Reads the `strategy` argument that the circuit commands share."""

import numpy as np

from qbj.blackjack.deals import Deal
from qbj.blackjack.payoffs import deal_payoffs
from qbj.blackjack.rules import Rules
from qbj.gates.ewl import move_matrix
from qbj.support.angles import Angle, parse_angle
from qbj.support.errors import choice
from qbj.theory.moves import ANY_MOVE, NAMED_MOVES, MoveLike
from qbj.theory.policy import Candidates, move_set, plays


def candidate_moves(strategy: MoveLike) -> Candidates:
    """Returns the moves that the player picks from: the paper's four, all, or the one given."""
    if isinstance(strategy, str) and "," not in strategy:
        name = choice("move", strategy, [*NAMED_MOVES, "best", ANY_MOVE])
        if name not in NAMED_MOVES:
            return move_set("pauli" if name == "best" else name)
    return [move_matrix(strategy)]


def chosen_move(
    rules: Rules, deal: Deal, strategy: MoveLike, gamma: Angle, theta: Angle
) -> np.ndarray:
    """Returns the unitary that `strategy` plays on a deal, judged on the ideal game at (γ, θ)."""
    angles = np.array([[parse_angle(gamma, "gamma")], [parse_angle(theta, "theta")]])
    candidates = candidate_moves(strategy)
    if not isinstance(candidates, str) and len(candidates) == 1:
        return candidates[0]
    return next(plays([deal_payoffs(rules, deal)], angles[0], angles[1], candidates)).moves[0]
