"""The ideal expectation at many points, from the logical circuits. No device is involved."""

import numpy as np

from qbj.blackjack.comparison.game import Blackjack
from qbj.blackjack.exact.deals import payoff_range
from qbj.mitigation.estimate import RunningSum
from qbj.support.angles import chunks
from qbj.support.points import Points
from qbj.support.progress import progress_bar
from qbj.support.seeds import generator


def simulate_landscape(
    game: Blackjack, points: Points, shots: int | None, seed: int
) -> dict[str, np.ndarray]:
    """Returns the whole round's `exact` and `simulated` expectation, and the latter's `stderr`."""
    work = len(game.deals) * len(points)
    runs = game.opened._ideal_runs_(game.rules, game.deals, shots and shots * work)
    exact, simulated, stderr = np.zeros((3, len(points)))
    with progress_bar("Sweeping", work) as advance:
        for rows in chunks(len(points)):
            total = RunningSum(len(points[rows]))
            for deal, term, run in zip(game.deals, game.terms(points[rows]), runs, strict=True):
                payoffs = run(term.parameters, shots, generator(seed, deal, rows.start))
                mean = payoffs.mean(shots, payoff_range(game.rules, deal))
                total.add(mean, term.weight, term.settled)
                exact[rows] += term.settled + term.weight * term.ideal
                advance(len(term.weight))
            whole = total.estimate()
            simulated[rows], stderr[rows] = whole.value, whole.stderr
    return {"exact": exact, "simulated": simulated, "stderr": stderr}
