"""What a player's own index plays cost, against those that are derived for his table."""

import dataclasses
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from qbj.blackjack.casino.counting.derivation import Counter, insured_counts
from qbj.blackjack.casino.counting.indices import cell_returns, hand_text
from qbj.blackjack.casino.counting.ramp import Ramp, score
from qbj.blackjack.casino.counting.spreads import Limits
from qbj.blackjack.casino.counting.thresholds import Threshold
from qbj.blackjack.casino.index_plays import (
    CellPlay,
    IndexPlay,
    by_count,
    covered_cells,
    play_cells,
)
from qbj.blackjack.casino.layout import COUNTS
from qbj.blackjack.charts.cells import Cell, TotalStrategy, cells
from qbj.blackjack.exact.rules import Rules

_NO_COST = 1e-12


@dataclasses.dataclass(frozen=True)
class IndexCost:
    """One hand and up card on which some index plays differ from the derived ones.

    Attributes:
        hand: A chart's row, or `insurance`.
        up: The dealer's up card; an ace is 1.
        given: The plays given for it, or None if there are none.
        derived: The derived ones, or None if the chart is best at every count.
        cost_per_100: What this difference alone loses in 100 rounds, in table minimums.
    """

    hand: str
    up: int
    given: str | None
    derived: str | None
    cost_per_100: float


@dataclasses.dataclass(frozen=True)
class IndexReview:
    """What some index plays are worth. The costs are solved at the derived system's bets.

    Attributes:
        flat_edge: As in `CountingSystem`, for these plays.
        win_per_100: The same, with the best ramp for these plays; so are the next two.
        score: Their SCORE.
        score_stderr: Its standard error.
        cost_per_100: What they lose against the derived plays in 100 rounds, in table minimums.
        chart_cost_per_100: What the chart would lose, with insurance as its only index.
        costs: Each difference, the dearest first.
    """

    flat_edge: float
    win_per_100: float
    score: float
    score_stderr: float
    cost_per_100: float
    chart_cost_per_100: float
    costs: tuple[IndexCost, ...]


def review(
    counter: Counter,
    ramp: Ramp,
    limits: Limits,
    plays: Sequence[IndexPlay],
    insurance: Threshold | None,
) -> IndexReview:
    """Values `plays` and `insurance`. `ramp` is that of the derived system."""
    rules, (indices, best_insurance) = counter.table.rules, counter.departures
    given, derived = by_count(rules, counter.basic, plays), counter.strategies(indices)
    insures, best_insures = insured_counts(insurance), insured_counts(best_insurance)

    bets = [float(bet) for bet in ramp.bets.values()]
    starts = [s._replace(frequency=100 * s.frequency * bets[s.place]) for s in counter.starts]

    def won(strategies: Mapping[int, TotalStrategy], insured: Mapping[int, bool]) -> float:
        edges = counter.rounds.edges(starts, strategies, insured)
        return float(np.dot(edges, [start.frequency for start in starts]))

    options = counter.rounds.options(starts, derived)
    ours, theirs = _by_cell(rules, plays), _by_cell(rules, [index.play for index in indices])
    indexed = {**theirs, **ours}
    # A pair with no play of its own follows that of its total.
    entries = {pair: cell for cell in indexed for pair in covered_cells(rules, cell, "play")}
    entries |= {cell: cell for cell in indexed}
    lost: dict[Cell, float] = defaultdict(float)
    for number, cell in enumerate(cells(rules)):
        for sign, strategies in ((1, derived), (-1, given)) if cell in entries else ():
            chosen = [CellPlay.of(strategies[count], cell) for count in COUNTS]
            returns = cell_returns(options, number, counter.rounds.allowed[number], chosen)
            lost[entries[cell]] += sign * float(returns.sum())
    costs = [
        IndexCost(hand_text(rules, *cell[:2]), cell[2], ours.get(cell), theirs.get(cell), cost)
        for cell, cost in lost.items()
    ]
    bought = [best_insures[count] - insures[count] for count in COUNTS]
    said, best_said = (when and f"insure at {when}" for when in (insurance, best_insurance))
    costs.append(IndexCost("insurance", 1, said, best_said, float(options.insurance @ bought)))

    own, best = counter.ramp(limits, given, insures), won(derived, best_insures)
    return IndexReview(
        flat_edge=own.flat_edge,
        win_per_100=100 * own.mean,
        score=score(own.mean, own.variance),
        score_stderr=own.score_stderr,
        cost_per_100=best - won(given, insures),
        chart_cost_per_100=best - won(counter.strategies([]), best_insures),
        costs=tuple(
            sorted(
                (entry for entry in costs if abs(entry.cost_per_100) > _NO_COST),
                key=lambda entry: -entry.cost_per_100,
            )
        ),
    )


def _by_cell(rules: Rules, plays: Sequence[IndexPlay]) -> dict[Cell, str]:
    """Returns what is said of each cell, such as `stand at +0; surrender at -2`."""
    said: dict[Cell, dict[object, str]] = defaultdict(dict)
    for number, play in enumerate(plays):
        table = "" if play.table == "play" else f"{play.table} "
        text = f"{table}{play.action.value} at {Threshold(play.index, play.direction)}"
        for cell in play_cells(rules, play):
            said[cell][play.decision or number] = text
    return {cell: "; ".join(texts.values()) for cell, texts in said.items()}
