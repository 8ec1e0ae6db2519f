"""A zero-sum game's linear programme, solved by the simplex method in exact fractions.

At small angles the payoffs of two moves differ by 1e-10 or so. Floating-point solvers, HiGHS among
them, then give up or stop short, and exact pivots cannot.
"""

from fractions import Fraction

import numpy as np

# A reply must gain this much to count. It is above rounding error and far below any tolerance.
_GAIN = 1e-13


def solve_zero_sum(payoffs: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the player's mix on each deal, and the one mix of a dealer who does not see the deal.

    A plan gives each deal an action, and `costs[plan, move]` is a positive constant less its
    payoff. The programme maximises Σ x subject to x·costs ≤ 1 and x ≥ 0; scaled to sum to 1, x
    mixes the plans and the dual solution mixes the moves. Plans are too many to list, so the column
    that enters is the best reply to the dual solution so far.

    Args:
        payoffs: By deal, action and dealer's move; −inf for an action that is not allowed.
        weights: The chance of each deal.
    """
    deals = np.arange(len(payoffs))
    moves = payoffs.shape[2]
    allowed = np.isfinite(payoffs[..., 0])
    costs = np.where(allowed[..., None], 1 + payoffs.max() - payoffs, 0.0)
    # Each row holds a basic variable's value, then its row of the basis's inverse.
    tableau = _fractions(np.hstack([np.ones((moves, 1)), np.eye(moves)]))
    basis: dict[int, np.ndarray] = {}  # The rows that hold a plan; the others hold a slack.
    while True:
        dual = tableau[list(basis), 1:].sum(axis=0)
        if dual.min() < 0:
            plan = None
            column = tableau[:, 1 + dual.argmin()]
        else:
            against = np.where(allowed, costs @ dual.astype(float), np.inf)
            plan = np.argmax(against <= against.min(axis=1, keepdims=True) + _GAIN / 10, axis=1)
            plan_costs = _fractions(weights @ costs[deals, plan])
            if plan_costs @ dual > 1 - _GAIN:
                break
            column = tableau[:, 1:] @ plan_costs
        # Ties are everywhere; breaking them lexicographically rules out cycling.
        row = min((*tableau[r] / column[r], r) for r in range(moves) if column[r] > 0)[-1]
        pivoted = tableau[row] / column[row]
        tableau = tableau - np.outer(column, pivoted)
        tableau[row] = pivoted
        basis.pop(row, None)
        if plan is not None:
            basis[row] = plan

    player = np.zeros(allowed.shape)
    for row, plan in basis.items():
        player[deals, plan] += float(tableau[row, 0])
    return _normalized(player), _normalized(dual.astype(float))


def _fractions(values: np.ndarray) -> np.ndarray:
    return np.frompyfunc(Fraction, 1, 1)(values)


def _normalized(mixes: np.ndarray) -> np.ndarray:
    """Scales to probabilities, without the specks that rounding in the payoffs leaves."""
    cleaned = np.where(mixes > _GAIN * mixes.sum(axis=-1, keepdims=True), mixes, 0.0)
    return cleaned / cleaned.sum(axis=-1, keepdims=True)
