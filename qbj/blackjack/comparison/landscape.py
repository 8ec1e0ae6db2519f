"""The ideal expectation at many points, from the logical circuits. No device is involved."""

import dataclasses

import numpy as np

from qbj.blackjack.comparison.game import Blackjack
from qbj.mitigation.uncertainty import least_error, reach_of, standard_error
from qbj.readouts.base import payoff_range
from qbj.support.angles import chunks
from qbj.support.points import Points
from qbj.support.progress import announce_long_work, progress_bar
from qbj.support.seeds import generator

# As measured on the small circuits of the rank and strategy encodings.
_DEAL_POINTS_PER_SECOND = 350_000


@dataclasses.dataclass(frozen=True, eq=False)
class Landscape:
    """The whole round's expectation at each point: exact, simulated, and the latter's error."""

    exact: np.ndarray
    simulated: np.ndarray
    stderr: np.ndarray


def simulate_landscape(game: Blackjack, points: Points, shots: int | None, seed: int) -> Landscape:
    work = len(game.deals) * len(points)
    announce_long_work(
        f"Sweeping {len(game.deals):,} deals at {len(points):,} points",
        work / _DEAL_POINTS_PER_SECOND,
        "Fewer points in gamma and theta are quicker.",
    )
    runs = game.encoding._ideal_runs_(game.rules, game.deals, shots and shots * work)
    exact, simulated, variance, least = np.zeros((4, len(points)))
    with progress_bar("Sweeping", work) as advance:
        for rows in chunks(len(points)):
            for deal, term, run in zip(game.deals, game.terms(points[rows]), runs, strict=True):
                payoff = run(term.parameters, shots, generator(seed, deal, rows.start))
                exact[rows] += term.settled + term.weight * term.ideal
                simulated[rows] += term.settled + term.weight * payoff.mean
                if shots is not None:
                    spread = np.maximum(payoff.mean_square - payoff.mean**2, 0.0)
                    variance[rows] += term.weight**2 * spread / max(shots - 1, 1)
                    reach = term.weight * reach_of(payoff.mean, payoff_range(game.rules, deal))
                    least[rows] = np.maximum(least[rows], least_error(reach, shots))
                advance(len(term.weight))
    return Landscape(exact, simulated, standard_error(variance, least))
