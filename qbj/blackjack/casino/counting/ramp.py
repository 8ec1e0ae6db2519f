"""The bets that give the highest SCORE, and what a way of betting wins."""

import dataclasses
import math
from fractions import Fraction

import numpy as np

from qbj.blackjack.casino.counting.spreads import Limits, from_steps
from qbj.blackjack.casino.counting.thresholds import pools

_MOST_STEPS = 20_000
_SETTLED = 1e-9


@dataclasses.dataclass(frozen=True)
class Outlook:
    """What flat bets do at each of `layout.COUNTS`. The arrays have the shape (batches, counts).

    Attributes:
        rounds: The rounds dealt.
        nets: The bets that they win.
        squares: The sum of the squares of each round's net.
        method: `solved` if `nets` are the solver's expectations, or `dealt` if they were measured.
    """

    rounds: np.ndarray
    nets: np.ndarray
    squares: np.ndarray
    method: str

    def with_rounds(self, rounds: np.ndarray) -> "Outlook":
        """Returns the same edges and deviations, at other frequencies."""
        scale = rounds.sum(axis=0) / np.maximum(self.rounds.sum(axis=0), 1)
        return Outlook(self.rounds * scale, self.nets * scale, self.squares * scale, self.method)


@dataclasses.dataclass(frozen=True)
class RampStep:
    """One count of a bet ramp.

    Attributes:
        true_count: The floored true count, or the running count of an unbalanced system.
        frequency: The share of the rounds dealt that start at it.
        edge: The expectation of a round, for a bet of 1.
        sd: The standard deviation of the same.
        bet: In table minimums; 0 sits out.
        tail: `below` or `above` if the row also holds the rarer counts beyond it.

    Example:
        >>> import qbj
        >>> qbj.RampStep(2, frequency=0.06, edge=0.009, sd=1.14, bet=5.5, tail=None).bet
        5.5
    """

    true_count: int
    frequency: float
    edge: float
    sd: float
    bet: float
    tail: str | None


@dataclasses.dataclass(frozen=True)
class Ramp:
    """A bet for each count, and the mean and variance of a round dealt, in table minimums."""

    steps: tuple[RampStep, ...]
    mean: float
    variance: float
    score_stderr: float
    method: str

    @property
    def flat_edge(self) -> float:
        return sum(step.frequency * step.edge for step in self.steps)

    @property
    def bets(self) -> dict[int, Fraction]:
        return from_steps({s.true_count: Fraction(round(100 * s.bet), 100) for s in self.steps})


def score(mean: float, variance: float) -> float:
    """A million times the squared ratio of a round's mean to its deviation, signed as the mean."""
    return 1e6 * mean * abs(mean) / variance if variance > 0 else 0.0


def best_bets(
    frequencies: np.ndarray, edges: np.ndarray, moments: np.ndarray, limits: Limits
) -> np.ndarray:
    """Returns the bets within `limits`, in hundredths, that give the highest SCORE.

    They are K · edge ÷ second moment, clipped, where K is the ratio of the second moment to the
    mean of a round that is bet so. Each step of the iteration raises SCORE. It starts from the
    bets that win the most, which are kept if even they lose.
    """
    low, high = map(float, limits)
    bets = np.where(edges > 0, high, low)
    if not frequencies @ (bets * edges) > 0:
        return bets
    ratios = edges / np.where(moments > 0, moments, np.inf)
    for _ in range(_MOST_STEPS):
        bankroll = frequencies @ (bets**2 * moments) / (frequencies @ (bets * edges))
        bets, before = np.clip(bankroll * ratios, low, high), bets
        # No table takes less than its minimum, so such a bet goes to the nearer of 0 and 1.
        bets = np.where(bets < 1, bets > 0.5, bets)
        if np.abs(bets - before).max() < _SETTLED * high:
            break
    return bets.round(2)


def best_ramp(outlook: Outlook, limits: Limits, plays: np.ndarray) -> Ramp:
    """Returns the best ramp for a player who sits out at the counts where `plays` is false."""
    rows = pools(outlook.rounds.sum(axis=0))
    rounds, nets, squares = (
        np.array([sums[:, row.places].sum(axis=1) for row in rows])
        for sums in (outlook.rounds, outlook.nets, outlook.squares)
    )
    at_count = rounds.sum(axis=1)
    frequencies = at_count / at_count.sum()
    edges, moments = nets.sum(axis=1) / at_count, squares.sum(axis=1) / at_count
    playing = np.array([plays[row.places].any() for row in rows])
    bets = playing * best_bets(frequencies * playing, edges, moments, limits)

    def mean_and_variance(batches: np.ndarray) -> tuple[float, float]:
        dealt = rounds[:, batches].sum()
        mean = bets @ nets[:, batches].sum(axis=1) / dealt
        return float(mean), float(bets**2 @ squares[:, batches].sum(axis=1) / dealt - mean**2)

    every = np.arange(rounds.shape[1])
    jackknife = [score(*mean_and_variance(every != batch)) for batch in every]
    sds = np.sqrt(np.maximum(moments - edges**2, 0))
    figures = np.column_stack([frequencies, edges, sds, bets]).tolist()
    steps = (
        RampStep(row.count, frequency, edge, sd, bet, row.tail)
        for row, (frequency, edge, sd, bet) in zip(rows, figures, strict=True)
    )
    stderr = math.sqrt((len(every) - 1) * np.var(jackknife))
    return Ramp(tuple(steps), *mean_and_variance(every), stderr, outlook.method)
