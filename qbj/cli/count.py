"""`qbj count`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

from typer import Option

import qbj
from qbj.blackjack.exact.card_names import card_name
from qbj.blackjack.exact.rule_files import load_rules, parse_settings
from qbj.cli import options, output
from qbj.cli.casino import Penetration, print_rules
from qbj.cli.parsing import real, whole
from qbj.support.files import prepare_outputs
from qbj.support.progress import notice

_TAGS = (
    "auto, auto:LEVEL, Hi-Lo, KO, Hi-Opt I, Hi-Opt II, Omega II, Zen, Halves, Red 7, or a tag for "
    "each card, ace first."
)
_DEAREST = 10
_SIGNS = {"above": "≥", "below": "≤"}
_TABLES = {
    "play": "Index plays: the action is taken at these counts, and not at others",
    "opening": "The first decision, where it leaves the quantum chart; an outer index comes first",
    "stopped": "After a hit, when the dealer's bit is 0",
}


def run(
    tags: Annotated[str, Option(metavar="T", help=_TAGS)] = "auto",
    penetration: Penetration = 0.84,
    spread: Annotated[
        str, Option(metavar="LOW-HIGH", help="The lowest and highest bet; 0 sits out.")
    ] = "1-12",
    risk: Annotated[
        float, real("--risk", metavar="P", help="The risk of ruin to give a bankroll for.")
    ] = 0.05,
    rounds: Annotated[
        int, whole("--rounds", help="Rounds dealt to find how often each count arises.")
    ] = 32_000_000,
    deck_estimate: Annotated[
        str, Option(metavar="HOW", help="The decks left: exact, or to a quarter, half or whole.")
    ] = "exact",
    rounding: Annotated[
        str, Option(metavar="HOW", help="The true count: floor, truncate or round.")
    ] = "floor",
    index_plays: Annotated[
        str | None, Option(metavar="FILE", help="Value these plays against the derived ones.")
    ] = None,
    save_indices: Annotated[
        Path | None, Option(metavar="FILE", help="Save the derived index plays as CSV.")
    ] = None,
    gamma: options.Gamma = "0",
    theta: options.Theta = "pi/2",
    rules: options.RulesName = "blackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Derive a counting system: tags, indices and the best bet ramp."""
    output.prepare_files(plot, csv)
    prepare_outputs(save_indices)
    system = qbj.count(
        load_rules(rules, **parse_settings(settings or [])),
        gamma=gamma,
        theta=theta,
        tags=tags,
        penetration=penetration,
        spread=spread,
        risk=risk,
        rounds=rounds,
        deck_estimate=deck_estimate,
        rounding=rounding,
        index_plays=index_plays,
    )
    output.save_files(system, plot, csv)
    if save_indices is not None:
        system.save_indices(save_indices)
        notice(f"Saved the index plays to {save_indices}")
    if as_json:
        output.print_json(system.to_dict())
        return
    _print_tags(system)
    for table, heading in _TABLES.items():
        _print_indices(system, table, heading)
    _print_ramp(system)
    _print_worth(system)
    _print_review(system)


def _print_tags(system: "qbj.CountingSystem") -> None:
    from qbj.api.count import title

    output.print_table(
        title(system),
        ["card", *map(card_name, range(1, len(system.tags) + 1))],
        [
            ["effect of removal", *(f"{effect:+.3%}" for effect in system.effects)],
            ["tag", *(f"{tag:+g}" if tag else "0" for tag in system.tags)],
        ],
    )
    print_rules(system.rules)
    print(f"Betting correlation: {system.betting_correlation:.3f}")
    if system.initial_running_count is not None:
        print(f"Unbalanced: play the running count, from {system.initial_running_count:+d}.")
    if system.insurance is not None:
        print(f"Insure at {system.insurance:+d} or {system.insurance_direction}.")
    elif system.rules.insurance:
        print("Never insure.")


def _print_indices(system: "qbj.CountingSystem", table: str, heading: str) -> None:
    """Prints a row for each action and hand, and a column for each up card."""
    rows: dict[tuple[str, str], dict[int, str]] = defaultdict(lambda: defaultdict(str))
    for play in system.indices:
        if play.table == table:
            action = f"{play.action} " if table == "opening" else ""
            row = rows["" if action else play.action, play.hand]
            row[play.up] += (
                f"{', ' * bool(row[play.up])}{action}{_SIGNS[play.direction]}{play.index}"
            )
    ups = [*range(2, len(system.tags) + 1), 1]
    if rows:
        output.print_table(
            f"\n{heading}",
            ["hand", *map(card_name, ups)],
            (
                [" ".join(key).strip(), *(rows[key][up] for up in ups)]
                for key in sorted(rows, key=lambda key: key[0])
            ),
        )


def _print_ramp(system: "qbj.CountingSystem") -> None:
    from qbj.api.count import count_kind
    from qbj.blackjack.casino.counting.thresholds import count_label

    source = {"solved": "solved", "dealt": "measured by dealing"}[system.method]
    output.print_table(
        f"\nThe best ramp; the edges are {source}",
        [count_kind(system), "frequency", "edge", "sd", "bet"],
        (
            [
                count_label(step.true_count, step.tail),
                f"{step.frequency:.2%}",
                f"{step.edge:+.2%}",
                f"{step.sd:.3f}",
                f"{step.bet:.2f}",
            ]
            for step in system.by_true_count
        ),
    )


def _print_worth(system: "qbj.CountingSystem") -> None:
    print("\nFor each round dealt, in table minimums:")
    print(
        f"  Win per 100 rounds: {system.win_per_100:+,.2f}, with an sd of {system.sd_per_100:,.1f}"
    )
    print(f"  Mean bet: {system.mean_bet:,.2f}")
    print(f"  SCORE: {system.score:+,.1f} ± {system.score_stderr:,.1f}")
    if system.kelly_bankroll is None:
        print("  No ramp within this spread wins, so no bankroll is enough.")
    else:
        print(f"  N0: {system.n0:,.0f} rounds")
        print(f"  Kelly bankroll: {system.kelly_bankroll:,.0f}")
        print(f"  Bankroll for a {100 * system.risk:g}% risk of ruin: {system.bankroll:,.0f}")
    print(f"In the casino, at the same table: --player {system.player}")


def _print_review(system: "qbj.CountingSystem") -> None:
    if (review := system.index_plays) is None:
        return
    print("\nThe index plays given, with their own best ramp:")
    print(f"  Win per 100 rounds: {review.win_per_100:+,.2f}")
    print(f"  SCORE: {review.score:+,.1f} ± {review.score_stderr:,.1f}")
    print(
        f"  At the derived bets they cost {review.cost_per_100:z,.4f} per 100 rounds; "
        f"the chart with insurance alone costs {review.chart_cost_per_100:z,.4f}."
    )
    for is_given, heading in ((True, "The entries"), (False, "The missing plays")):
        costs = [c for c in review.costs if bool(c.given) == is_given and c.cost_per_100 > 0]
        if costs:
            output.print_table(
                f"\n{heading} that cost the most",
                ["hand", "up", *["given"] * is_given, "derived", "cost per 100"],
                (
                    [
                        cost.hand,
                        card_name(cost.up),
                        *filter(None, [cost.given, cost.derived or "no index"]),
                        f"{cost.cost_per_100:.4f}",
                    ]
                    for cost in costs[:_DEAREST]
                ),
            )
