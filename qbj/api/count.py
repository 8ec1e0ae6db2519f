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
from qbj.blackjack.casino.counting.indices import Index
from qbj.blackjack.casino.counting.ramp import RampStep, score
from qbj.blackjack.casino.counting.spreads import optimal_limits, read_limits
from qbj.blackjack.casino.counting.tags import Count, TagsLike, tags_text
from qbj.blackjack.casino.house import cut_position, read_penetration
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

    _table = "by_true_count"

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
) -> CountingSystem:
    """Derives the tags, the index plays and the bet ramp for a table. The result is cached.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        gamma: The table's entanglement; 0 is ordinary blackjack.
        theta: The game parameter θ.
        tags: `auto`, or `auto:2` for tags up to ±2; `Hi-Lo`, `KO`, `Hi-Opt II`, `Omega II` or
            `Zen`; a tag for each card, ace first; or a mapping from card to tag.
        penetration: The share of the shoe that is dealt before it is shuffled.
        spread: The lowest and the highest bet in table minimums, as `"1-12"` or a pair. With a
            lowest bet of 0 the player sits out where he has no edge.
        risk: The risk of ruin for which `bankroll` is given.
        rounds: How many rounds are dealt to find the counts' frequencies.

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
    system = Count.as_usual(rules, table.tags(tags))

    counter = Counter(table, system, total_strategy(solvable(rules), gamma, theta))
    indices, insurance = counter.departures
    ramp = counter.ramp(limits, counter.strategies(indices), insured_counts(insurance))
    kelly = ramp.variance / ramp.mean if ramp.mean > 0 else None
    low, high = map(float, limits)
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
        insurance=insurance.index if insurance else None,
        insurance_direction=insurance.direction if insurance else None,
        indices=indices,
        by_true_count=ramp.steps,
        method=ramp.method,
        mean_bet=sum(step.frequency * step.bet for step in ramp.steps),
        flat_edge=sum(step.frequency * step.edge for step in ramp.steps),
        win_per_100=100 * ramp.mean,
        sd_per_100=math.sqrt(100 * ramp.variance),
        score=score(ramp.mean, ramp.variance),
        score_stderr=ramp.score_stderr,
        n0=ramp.variance / ramp.mean**2 if ramp.mean else None,
        kelly_bankroll=kelly,
        risk=risk,
        bankroll=kelly and kelly * math.log(1 / risk) / 2,
        player=f"{'quantum' if gamma else 'basic'},tags={tags_text(system.tags)},"
        f"index_plays=auto,spread=optimal:{low:g}-{high:g}",
    )


def title(system: CountingSystem) -> str:
    parts = [rules_name(system.rules).capitalize(), f"{100 * system.penetration:.4g}% dealt"]
    if system.gamma:
        parts.append(format_angles(system.gamma, system.theta))
    return ", ".join([*parts, "bets of {:g} to {:g}".format(*system.spread)])


def count_kind(system: CountingSystem) -> str:
    return "true count" if system.initial_running_count is None else "running count"
