"""`qbj count`: the counting system that fits a table."""

import dataclasses
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from qbj.blackjack.casino.counting.best_tags import betting_correlation
from qbj.blackjack.casino.counting.derivation import (
    SURVEY_ROUNDS,
    CountedTable,
    Counter,
    insured_counts,
)
from qbj.blackjack.casino.counting.index_files import read_index_list, write_index_file
from qbj.blackjack.casino.counting.indices import Index
from qbj.blackjack.casino.counting.ramp import RampStep, score
from qbj.blackjack.casino.counting.review import IndexReview, review
from qbj.blackjack.casino.counting.spreads import optimal_limits, read_limits
from qbj.blackjack.casino.counting.tags import Count, Habits, TagsLike, tags_text
from qbj.blackjack.casino.counting.thresholds import Threshold
from qbj.blackjack.casino.house import cut_position, read_penetration
from qbj.blackjack.casino.index_plays import IndexPlaysLike, by_count, plays_of
from qbj.blackjack.casino.money import Amount
from qbj.blackjack.casino.seating import check_table
from qbj.blackjack.charts.basic_strategy import total_strategy
from qbj.blackjack.exact.exhaustion import solvable
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules, rules_name
from qbj.reports.results import Tabular
from qbj.support.angles import Angle, format_angles, parse_angle
from qbj.support.errors import InputError, probability, whole_number
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

MIN_ROUNDS = 100_000
MAX_ROUNDS = 10**11


@dataclasses.dataclass(frozen=True)
class CountingSystem(Tabular):
    """Tags, index plays and bets for one player alone at a table, and what they win.

    Money is in table minimums, and every figure is for a round dealt, played or sat out.

    Attributes:
        spread: The lowest and the highest bet allowed.
        tags: What each card adds to the count, ace first.
        effects: Each card's effect of removal.
        betting_correlation: The correlation of the two, over the cards of the shoe.
        initial_running_count: Where an unbalanced count starts. Indices and bets then go by the
            running count. It is None for a balanced count, which goes by the true count.
        deck_estimate: How the decks left are judged.
        rounding: How the true count is made whole.
        insurance: The count from which to insure, or None for never.
        insurance_direction: `above` or `below`.
        indices: The index plays, in the order in which they apply.
        by_true_count: The frequency, edge and bet of each count.
        method: `solved` if the edges are the solver's, or `dealt` if they had to be measured.
        mean_bet: The mean initial bet.
        flat_edge: The expectation of this play at a flat bet.
        win_per_100: The mean win in 100 rounds.
        sd_per_100: Its standard deviation.
        score: 1,000,000 ÷ `n0`, with the sign of the win.
        score_stderr: Its standard error, from the rounds that were dealt.
        n0: The rounds after which the mean result equals its standard deviation.
        kelly_bankroll: The bankroll for which these bets are Kelly's; None if they lose.
        bankroll: The bankroll whose risk of ruin in endless play is `risk`; None if they lose.
        player: The spec that plays this system in the casino.
        index_plays: What the plays given as `index_plays` are worth, or None. It has their own
            `flat_edge`, `win_per_100`, `score` and `score_stderr`; the `cost_per_100` against the
            derived plays, and the chart's as `chart_cost_per_100`; and `costs`, the dearest first,
            each with a `hand`, `up`, `given`, `derived` and `cost_per_100`.
    """

    rules: Rules
    gamma: float
    theta: float
    penetration: float
    spread: tuple[float, float]
    tags: tuple[float, ...]
    effects: tuple[float, ...]
    betting_correlation: float
    initial_running_count: int | None
    deck_estimate: str
    rounding: str
    insurance: int | None
    insurance_direction: str | None
    indices: tuple[Index, ...]
    by_true_count: tuple[RampStep, ...]
    method: str
    mean_bet: float
    flat_edge: float
    win_per_100: float
    sd_per_100: float
    score: float
    score_stderr: float
    n0: float | None
    kelly_bankroll: float | None
    risk: float
    bankroll: float | None
    player: str
    index_plays: IndexReview | None

    _table = "by_true_count"

    def save_indices(self, path: FilePath) -> None:
        """Saves the index plays and the insurance as a CSV file, which `index_plays` reads."""
        insurance = None
        if self.insurance is not None and self.insurance_direction:
            insurance = Threshold(self.insurance, self.insurance_direction)
        write_index_file(path, [index.play for index in self.indices], insurance)

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws the edge and the bet against the count, and saves the plot if given a path."""
        from qbj.blackjack.casino.counting.plots import ramp_figure
        from qbj.reports.figures import save_figure

        heading = f"{title(self)}\ntags {tags_text(self.tags)}, SCORE {self.score:,.1f}"
        return save_figure(ramp_figure(self.by_true_count, count_kind(self), heading, ax), path)


def count(
    rules: RulesLike = "blackjack",
    *,
    gamma: Angle = 0.0,
    theta: Angle = math.pi / 2,
    tags: TagsLike = "auto",
    penetration: float = 0.84,
    spread: str | Sequence[Amount] = "1-12",
    risk: float = 0.05,
    rounds: int = SURVEY_ROUNDS,
    deck_estimate: str | float = "exact",
    rounding: str = "floor",
    index_plays: IndexPlaysLike | None = None,
) -> CountingSystem:
    """Derives the tags, the index plays and the bet ramp for a table. The result is cached.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The table's entanglement; 0 is ordinary blackjack.
        theta: The game parameter θ.
        tags: `auto`, or `auto:2` for tags up to ±2; a count's name, such as `Hi-Lo`, `KO` or
            `Halves`; a tag for each card, ace first; or a mapping from card to tag.
        penetration: The share of the shoe that is dealt before it is shuffled.
        spread: The lowest and the highest bet in table minimums, as `"1-12"` or a pair. With a
            lowest bet of 0 the player sits out where he has no edge.
        risk: The risk of ruin for which `bankroll` is given.
        rounds: How many rounds are dealt to find the counts' frequencies.
        deck_estimate: `exact`, or the nearest `quarter`, `half` or `whole` deck, as for a `Player`.
        rounding: `floor`, `truncate` or `round`, as for a `Player`.
        index_plays: A file of index plays, or any others that a `Player` takes, to value against
            the derived ones. If they say nothing of insurance, the derived index is used.

    Returns:
        The system, and what it wins.

    Raises:
        InputError: If an argument is not understood, or the game is too large to solve.

    Example:
        >>> rules = qbj.load_rules("snackjack", decks=20)
        >>> qbj.count(rules, spread="1-4", rounds=100_000).tags
        (-1, 1, 0)
    """
    rules = load_rules(rules)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    share = read_penetration(penetration)
    limits = optimal_limits(spread) or read_limits(spread)
    risk = probability("risk", risk)
    if not 0 < risk < 1:
        raise InputError(f"risk must be above 0 and below 1, such as 0.05; not {risk:g}.")
    rounds = whole_number("rounds", rounds, MIN_ROUNDS, MAX_ROUNDS)
    check_table(rules, 1, ())
    table = CountedTable(rules, gamma, theta, cut_position(sum(rules.shoe), share), rounds)
    habits = Habits.read(deck_estimate, rounding)
    basic = total_strategy(solvable(rules), gamma, theta)
    given = None if index_plays is None else read_index_list(index_plays, rules, basic)
    if given:
        by_count(rules, basic, plays_of(given.items))  # Refuses a misfit before the long work.
    system = Count.as_usual(rules, table.tags(tags)).judged(habits)

    counter = Counter(table, system, basic)
    indices, insurance = counter.departures
    ramp = counter.ramp(limits, counter.strategies(indices), insured_counts(insurance))
    kelly = ramp.variance / ramp.mean if ramp.mean > 0 else None
    low, high = map(float, limits)
    reviewed = None
    if given:
        plays = plays_of(given.items, [index.play for index in indices])
        reviewed = review(counter, ramp, limits, plays, given.insurance or insurance)
    keys = (f",{key}={how}" for key, how in habits._asdict().items() if how not in Habits())
    return CountingSystem(
        rules=rules,
        gamma=gamma,
        theta=theta,
        penetration=float(share),
        spread=(low, high),
        tags=tuple(int(tag) if tag.denominator == 1 else float(tag) for tag in system.tags),
        effects=tuple(table.effects),
        betting_correlation=betting_correlation(rules.shoe, table.effects, system.tags),
        initial_running_count=system.start,
        deck_estimate=system.deck_estimate,
        rounding=system.rounding,
        insurance=insurance.index if insurance else None,
        insurance_direction=insurance.direction if insurance else None,
        indices=indices,
        by_true_count=ramp.steps,
        method=ramp.method,
        mean_bet=sum(step.frequency * step.bet for step in ramp.steps),
        flat_edge=ramp.flat_edge,
        win_per_100=100 * ramp.mean,
        sd_per_100=math.sqrt(100 * ramp.variance),
        score=score(ramp.mean, ramp.variance),
        score_stderr=ramp.score_stderr,
        n0=ramp.variance / ramp.mean**2 if ramp.mean else None,
        kelly_bankroll=kelly,
        risk=risk,
        bankroll=kelly and kelly * math.log(1 / risk) / 2,
        player=f"{'quantum' if gamma else 'basic'},tags={tags_text(system.tags)},"
        f"index_plays=auto,spread=optimal:{low:g}-{high:g}{''.join(keys)}",
        index_plays=reviewed,
    )


def title(system: CountingSystem) -> str:
    parts = [rules_name(system.rules).capitalize(), f"{100 * system.penetration:.4g}% dealt"]
    if system.gamma:
        parts.append(format_angles(system.gamma, system.theta))
    return ", ".join([*parts, "bets of {:g} to {:g}".format(*system.spread)])


def count_kind(system: CountingSystem) -> str:
    return "true count" if system.initial_running_count is None else "running count"
