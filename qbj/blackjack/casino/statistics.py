"""Each player's figures, from the books of a run."""

import dataclasses
import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino.counting.ramp import score
from qbj.blackjack.casino.counting.thresholds import pools
from qbj.blackjack.casino.layout import COUNTS
from qbj.blackjack.casino.ledger import Ledger
from qbj.blackjack.casino.money import Denominations
from qbj.blackjack.casino.seating import Seating

PERCENTILES = (5, 25, 50, 75, 95)


@dataclasses.dataclass(frozen=True)
class CountResult:
    """The rounds that a player began at one floored count.

    Attributes:
        true_count: The true count, or the running count of a player who goes by that.
        stderr: The standard error of `edge`, taking these rounds as independent.
        frequency: Their share of the rounds dealt to the player, with those that he sat out.
        sd: The standard deviation of a round's net, in mean initial bets.
        mean_bet: In money.
        tail: `below` or `above` if the row also holds the rarer counts beyond it.
    """

    true_count: int
    rounds: int
    edge: float
    stderr: float | None
    frequency: float | None = None
    sd: float | None = None
    mean_bet: float | None = None
    tail: str | None = None


@dataclasses.dataclass(frozen=True)
class PlayerResult:
    """How one player fared. Money is exact; a figure that too few rounds leave open is None.

    Attributes:
        rounds: The rounds in which the player bet, over all sessions.
        net: The money won, over all sessions.
        bankroll: The money at the end of a session; with several, the mean.
        ruined: Whether a session left too little for the table minimum.
        edge: `net` ÷ `wagered`.
        stderr: The standard error of `edge`, from whole shoes.
        sd: The standard deviation of a round's net, in mean initial bets.
        wagered: The sum of the initial bets.
        n0: (`sd` ÷ `edge`)², the rounds after which the mean result equals its standard deviation.
        score: 1,000,000 ÷ `n0`, with the sign of `edge`.
        risk_of_ruin: The share of the sessions that ended in ruin.
        risk_stderr: Its standard error.
        ruined_at: The round that ruined the player in the first session.
        by_true_count: The edge at each true count at which the player bet.
        trace: The bankroll in the first session, after each of the result's `trace_rounds`.
        bands: With several sessions, the 5th, 25th, 50th, 75th and 95th percentile of the same.
        mean_bet: `wagered` ÷ `rounds`.
        score_stderr: The standard error of `score`.
        rounds_dealt: The rounds before the player's ruin, with those that he sat out.
        win_per_100: The money won in 100 of the rounds dealt.
        n0_dealt: `n0` in rounds dealt.
        score_dealt: `score` for rounds dealt: the figure to set beside another player's.
        score_dealt_stderr: Its standard error.
        initial_running_count: Where the count starts, if the player goes by the running count.
        pooled_counts: `by_true_count`, with the rare counts at each end pooled.
    """

    name: str
    rounds: int
    net: Fraction
    bankroll: Fraction
    ruined: bool
    edge: float | None
    stderr: float | None
    sd: float | None
    wagered: Fraction
    n0: float | None
    score: float | None
    risk_of_ruin: float
    risk_stderr: float | None
    ruined_at: int | None
    by_true_count: tuple[CountResult, ...] = dataclasses.field(repr=False)
    trace: tuple[float, ...] = dataclasses.field(repr=False)
    bands: Mapping[int, tuple[float, ...]] = dataclasses.field(repr=False)
    mean_bet: float | None = None
    score_stderr: float | None = None
    rounds_dealt: int = 0
    win_per_100: float | None = None
    n0_dealt: float | None = None
    score_dealt: float | None = None
    score_dealt_stderr: float | None = None
    initial_running_count: int | None = None
    pooled_counts: tuple[CountResult, ...] = dataclasses.field(default=(), repr=False)


def player_result(seating: Seating, ledger: Ledger, number: int) -> PlayerResult:
    seat = seating.game.seats[number]
    money = seating.money
    sessions = ledger.sessions
    rounds, chips, ticks = ledger.sums[number]
    edge = ticks / (chips * money.chip) if rounds else None
    tallies = ledger.tallies[number]
    ends = ledger.ruined_at[number]
    dealt = sum(np.where(ends >= 0, ends, ledger.marks[-1]).tolist())
    stderr = _ratio_stderr(ledger.shoe_sums[number], ticks, chips, money.chip)
    sd, sd_dealt = (
        _sd(each, chips * money.chip, ticks, tallies[:, 3].sum()) if rounds else None
        for each in (rounds, dealt)
    )
    played, overall = _Worth.of(edge, sd, stderr), _Worth.of(edge, sd_dealt, stderr)
    risk = float(np.mean(ledger.ruined_at[number] >= 0))
    ruined_at = int(ledger.ruined_at[number, 0])
    # Dividing last keeps the bankroll as close to the exact one as a float can be.
    traces = ledger.traces[number] * money.tick.numerator
    traces += float(seat.bankroll * money.tick.denominator)
    traces /= money.tick.denominator
    bands = zip(PERCENTILES, np.percentile(traces, PERCENTILES, axis=0).tolist(), strict=True)
    return PlayerResult(
        name=seat.name,
        rounds=rounds,
        net=ticks * money.tick,
        bankroll=seat.bankroll + ticks * money.tick / sessions,
        ruined=risk > 0,
        edge=edge,
        stderr=stderr,
        sd=sd,
        wagered=chips * money.chip * money.tick,
        n0=played.n0,
        score=played.score,
        risk_of_ruin=risk,
        risk_stderr=math.sqrt(risk * (1 - risk) / (sessions - 1)) if sessions > 1 else None,
        ruined_at=ruined_at if ruined_at >= 0 else None,
        by_true_count=tuple(
            _count_result(count, None, tally, money, dealt)
            for count, tally in zip(COUNTS, tallies, strict=True)
            if tally[0]
        ),
        trace=tuple(traces[0].tolist()),
        bands={share: tuple(band) for share, band in bands} if sessions > 1 else {},
        mean_bet=float(chips * money.chip * money.tick / rounds) if rounds else None,
        score_stderr=played.score_stderr,
        rounds_dealt=dealt,
        win_per_100=float(100 * ticks * money.tick / dealt) if dealt else None,
        n0_dealt=overall.n0,
        score_dealt=overall.score,
        score_dealt_stderr=overall.score_stderr,
        initial_running_count=seat.count.start,
        pooled_counts=tuple(
            _count_result(pool.count, pool.tail, tallies[pool.places].sum(axis=0), money, dealt)
            for pool in pools(tallies[:, 0])
        ),
    )


class _Worth(NamedTuple):
    n0: float | None = None
    score: float | None = None
    score_stderr: float | None = None

    @classmethod
    def of(cls, edge: float | None, sd: float | None, stderr: float | None) -> "_Worth":
        if not sd or edge is None:
            return cls()
        # The spread of a squared normal mean, which does not vanish with the edge.
        spread = stderr and math.sqrt(4 * (edge * stderr) ** 2 + 2 * stderr**4)
        return cls(
            n0=(sd / edge) ** 2 if edge else None,
            score=score(edge, sd**2),
            score_stderr=spread and 1e6 * spread / sd**2,
        )


def _count_result(
    count: int, tail: str | None, tally: np.ndarray, money: Denominations, dealt: int
) -> CountResult:
    rounds, chips, ticks, squares = tally.tolist()
    wagered = chips * money.chip
    sd = _sd(rounds, wagered, ticks, squares)
    return CountResult(
        true_count=count,
        rounds=int(rounds),
        edge=ticks / wagered,
        stderr=None if sd is None else sd / math.sqrt(rounds),
        frequency=rounds / dealt,
        sd=sd,
        mean_bet=wagered * float(money.tick) / rounds,
        tail=tail,
    )


def _sd(rounds: float, wagered: float, net: float, squares: float) -> float | None:
    if rounds < 2:
        return None
    return math.sqrt(max(squares - net**2 / rounds, 0) / (rounds - 1)) * rounds / wagered


def _ratio_stderr(shoe_sums: np.ndarray, ticks: int, chips: int, chip: int) -> float | None:
    """The standard error of a ratio of sums over independent shoes, by the delta method."""
    shoes, net_squares, products, bet_squares = shoe_sums.tolist()
    if shoes < 2:
        return None
    ratio = ticks / chips
    residuals = max(net_squares - 2 * ratio * products + ratio**2 * bet_squares, 0)
    return math.sqrt(residuals * shoes / (shoes - 1)) / (chips * chip)
