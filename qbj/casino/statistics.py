"""Each player's figures, from the books of a run."""

import dataclasses
import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from qbj.casino.layout import COUNTS
from qbj.casino.ledger import Ledger
from qbj.casino.seating import Seating

PERCENTILES = (5, 25, 50, 75, 95)


@dataclasses.dataclass(frozen=True)
class CountResult:
    """The rounds that a player began at one floored true count.

    Attributes:
        stderr: The standard error of `edge`, taking these rounds as independent.
    """

    true_count: int
    rounds: int
    edge: float
    stderr: float | None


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


def player_result(seating: Seating, ledger: Ledger, number: int) -> PlayerResult:
    seat = seating.game.seats[number]
    money = seating.money
    sessions = ledger.sessions
    rounds, chips, ticks = ledger.sums[number]
    edge = ticks / (chips * money.chip) if rounds else None
    sd = _sd(rounds, chips * money.chip, ticks, ledger.tallies[number, :, 3].sum())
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
        stderr=_ratio_stderr(ledger.shoe_sums[number], ticks, chips, money.chip),
        sd=sd,
        wagered=chips * money.chip * money.tick,
        n0=(sd / edge) ** 2 if sd and edge else None,
        score=1e6 * edge * abs(edge) / sd**2 if sd and edge is not None else None,
        risk_of_ruin=risk,
        risk_stderr=math.sqrt(risk * (1 - risk) / (sessions - 1)) if sessions > 1 else None,
        ruined_at=ruined_at if ruined_at >= 0 else None,
        by_true_count=tuple(
            _count_result(count, tally, money.chip)
            for count, tally in zip(COUNTS, ledger.tallies[number].tolist(), strict=True)
            if tally[0]
        ),
        trace=tuple(traces[0].tolist()),
        bands={share: tuple(band) for share, band in bands} if sessions > 1 else {},
    )


def _count_result(count: int, tally: list[float], chip: int) -> CountResult:
    rounds, chips, ticks, squares = tally
    sd = _sd(rounds, chips * chip, ticks, squares)
    stderr = None if sd is None else sd / math.sqrt(rounds)
    return CountResult(count, int(rounds), ticks / (chips * chip), stderr)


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
