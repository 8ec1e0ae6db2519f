"""Reads the `strategy` argument that the circuit commands share."""

import numpy as np

from qbj.circuits.ewl import move_matrix
from qbj.game.deals import Deal
from qbj.game.payoffs import deal_payoffs
from qbj.game.rules import Rules
from qbj.strategy.moves import MOVE_SETS, NAMED_MOVES, MoveLike
from qbj.strategy.policy import Candidates, plays
from qbj.support.angles import Angle, parse_angle
from qbj.support.errors import choice


def candidate_moves(strategy: MoveLike) -> Candidates:
    """Returns the moves that the player picks from: the four of the paper, or the one given."""
    if isinstance(strategy, str) and choice("move", strategy, [*NAMED_MOVES, "best"]) == "best":
        return [NAMED_MOVES[name] for name in MOVE_SETS["pauli"]]
    return [move_matrix(strategy)]


def chosen_move(
    rules: Rules, deal: Deal, strategy: MoveLike, gamma: Angle, theta: Angle
) -> np.ndarray:
    """Returns the unitary that `strategy` plays on a deal, judged on the ideal game at (γ, θ)."""
    angles = np.array([[parse_angle(gamma, "gamma")], [parse_angle(theta, "theta")]])
    candidates = candidate_moves(strategy)
    if len(candidates) == 1:
        return candidates[0]
    return next(plays([deal_payoffs(rules, deal)], angles[0], angles[1], candidates)).moves[0]
