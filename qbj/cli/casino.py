"""`qbj casino`."""

import contextlib
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import qbj
from qbj.blackjack.casino.house import read_dealer_settings
from qbj.blackjack.casino.money import format_money
from qbj.blackjack.exact.rule_files import load_rules, parse_settings
from qbj.blackjack.exact.rules import PRESETS, Rules
from qbj.cli import options, output
from qbj.cli.parsing import real, whole
from qbj.cli.run_flags import takes_flags
from qbj.pipeline.options import MODEL_OPTIONS
from qbj.support.documents import Row
from qbj.support.progress import notice

_PLAYER = (
    "A seat; repeatable. basic, quantum, casino, random, chart=FILE, or you to play it yourself; "
    "then any of spread=1-6, accuracy=0.95, name=, bankroll=, verbose=, tags=, index_plays=all or "
    "FILE, insurance=3, sit_out_below=, deck_estimate=half and rounding=truncate, joined by "
    "commas. tags=auto, index_plays=auto and spread=optimal:1-12 are derived for the table. By "
    "default, nine players."
)
_DEALER = (
    "The stand value, DAS, RSA, late surrender and doubling on soft totals. In blackjack, "
    "[17,True,True,True,True]."
)
_MISTAKES_SHOWN = 10

Penetration = Annotated[
    float, real("-p", "--penetration", metavar="SHARE", help="Shuffle after this share.")
]


@takes_flags(*MODEL_OPTIONS)
def run(
    players: Annotated[list[str] | None, Option("--player", metavar="SPEC", help=_PLAYER)] = None,
    decks: Annotated[int | None, whole("-s", "--shoesize", help="Decks; 6 in blackjack.")] = None,
    bankroll: Annotated[
        str, Option("-b", "--bankroll", metavar="MONEY", help="What each player starts with.")
    ] = "10000",
    hands: Annotated[
        int | None,
        whole("-h", "--hands", help="Rounds: 1000, or as many as --cards complete."),
    ] = None,
    table_min: Annotated[
        str, Option("-t", "--tablemin", metavar="MONEY", help="The minimum bet.")
    ] = "10",
    penetration: Penetration = 0.84,
    dealer: Annotated[
        str | None, Option("-d", "--dealersettings", metavar="LIST", help=_DEALER)
    ] = None,
    verbose: Annotated[
        bool, Option("-v", "--verbose", help="Print every card, decision and payout.")
    ] = False,
    fresh_shoe: Annotated[bool, Option("--fresh-shoe", help="Shuffle before every round.")] = False,
    cards: Annotated[
        str | None, Option("--cards", metavar="LIST", help="Replay cards, such as 8,10,8,10,10,10.")
    ] = None,
    sessions: Annotated[
        int, whole("--sessions", help="Start afresh this often, for the risk of ruin.")
    ] = 1,
    by_count: Annotated[
        bool, Option("--by-count", help="Also print the figures at each count.")
    ] = False,
    count_csv: Annotated[
        Path | None, Option(metavar="FILE", help="Save the figures at each count as CSV.")
    ] = None,
    gamma: options.Gamma = "0",
    theta: options.Theta = "pi/2",
    workers: Annotated[int, whole("--workers", help="Threads; the result is the same.")] = 1,
    rules: options.RulesName = "blackjack",
    settings: options.Settings = None,
    plot: options.Plot = None,
    show: Annotated[
        bool | None,
        Option(
            help="Open the plot in a window. By default, in a terminal without --plot or --json."
        ),
    ] = None,
    csv: options.Csv = None,
    seed: options.Seed = None,
    as_json: options.Json = False,
    **flags: Any,
) -> None:
    """Bankrolls over many rounds: basic, counting and quantum players."""
    changes = {} if dealer is None else read_dealer_settings(dealer)
    changes |= {} if decks is None else {"decks": decks}
    game = load_rules(rules, **changes | parse_settings(settings or []))
    output.prepare_files(plot, csv, count_csv)
    with contextlib.redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = qbj.play_casino(
            game,
            players=players or None,
            hands=hands,
            bankroll=bankroll,
            table_min=table_min,
            penetration=penetration,
            fresh_shoe=fresh_shoe,
            cards=cards,
            sessions=sessions,
            gamma=gamma,
            theta=theta,
            workers=workers,
            verbose=verbose,
            seed=seed,
            **flags,
        )
    output.save_files(result, plot, csv)
    output.save_files(result.by_count(), None, count_csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        _print_players(result)
        if by_count:
            _print_counts(result)
        if result.mistakes is not None:
            _print_mistakes(result.mistakes)
    if show or (show is None and sys.stdout.isatty() and plot is None and not as_json):
        from qbj.blackjack.casino.plots import show_in_window

        if not show_in_window(result.plot()):
            notice("No window can be opened here; --plot FILE saves the plot of the bankrolls.")


def print_rules(rules: Rules) -> None:
    """Prints the rules as the nearest preset and what `--set` would change in it."""
    ours = rules.to_dict()
    changes = {
        name: [key for key in ours if getattr(rules, key) != getattr(preset, key)]
        for name, preset in PRESETS.items()
    }
    name = min(changes, key=lambda name: ("deck" in changes[name], len(changes[name])))
    settings = [f"{key}={re.sub(r'[][ ]', '', str(ours[key]).lower())}" for key in changes[name]]
    print(
        f"Rules: {name}{' with ' * bool(settings)}{', '.join(settings)}; "
        f"{sum(rules.shoe):,} cards in {rules.decks:,} deck{'s' * (rules.decks > 1)}"
    )


def _print_players(result: "qbj.CasinoResult") -> None:
    from qbj.api.casino_result import title

    several = result.sessions > 1
    output.print_table(
        f"{title(result)}, seed {result.seed}",
        ["player", "rounds", "net", "bankroll", "edge", "stderr", "sd", "N0", "SCORE", "ruined"],
        (
            [
                player.name,
                f"{player.rounds:,}",
                format_money(player.net, "+"),
                format_money(round(player.bankroll, 2) if several else player.bankroll),
                output.figure(player.edge, "+.3%"),
                output.figure(player.stderr, ".3%"),
                output.figure(player.sd, ".3f"),
                output.figure(player.n0, ",.0f"),
                output.figure(player.score, "+,.1f"),
                f"{player.risk_of_ruin:.2%} ± {player.risk_stderr:.2%}"
                if several
                else f"in round {player.ruined_at:,}"
                if player.ruined_at
                else ("no", "at the start")[player.ruined],
            ]
            for player in result.players
        ),
    )
    print_rules(result.rules)
    _print_rounds_dealt(result)
    if result.void_rounds:
        print(f"Void rounds, which ran out of cards: {result.void_rounds:,}")
    if several:
        output.print_table(
            "Percentiles of the bankroll at the end of a session",
            ["player", *(f"{share}%" for share in result.players[0].bands)],
            ([p.name, *(f"{band[-1]:,.2f}" for band in p.bands.values())] for p in result.players),
        )


def _print_rounds_dealt(result: "qbj.CasinoResult") -> None:
    output.print_table(
        "For each round dealt, played or sat out",
        ["player", "dealt", "mean bet", "win per 100", "N0", "SCORE", "stderr"],
        (
            [
                player.name,
                f"{player.rounds_dealt:,}",
                output.figure(player.mean_bet, ",.2f"),
                output.figure(player.win_per_100, "+,.2f"),
                output.figure(player.n0_dealt, ",.0f"),
                output.figure(player.score_dealt, "+,.1f"),
                output.figure(player.score_dealt_stderr, ",.1f"),
            ]
            for player in result.players
        ),
    )


def _print_mistakes(mistakes: Sequence[Row]) -> None:
    if not mistakes:
        print("You made no mistakes.")
        return
    costliest = sorted(mistakes, key=lambda row: -row["cost"])[:_MISTAKES_SHOWN]
    output.print_table(
        f"Your {len(mistakes):,} mistake{'s' * (len(mistakes) > 1)} cost "
        f"{sum(row['cost'] for row in mistakes):,.2f} in expected winnings"
        + "; these cost most"
        * (len(costliest) < len(mistakes)),
        list(mistakes[0]),
        ([*map(str, (row | {"cost": f"{row['cost']:,.2f}"}).values())] for row in costliest),
    )


def _print_counts(result: "qbj.CasinoResult") -> None:
    from qbj.blackjack.casino.counting.thresholds import count_label

    for player in result.players:
        kind = "true count" if player.initial_running_count is None else "running count"
        output.print_table(
            f"{player.name}, by {kind}",
            [kind, "rounds", "frequency", "mean bet", "edge", "stderr", "sd"],
            (
                [
                    count_label(row.true_count, row.tail),
                    f"{row.rounds:,}",
                    output.figure(row.frequency, ".2%"),
                    output.figure(row.mean_bet, ",.2f"),
                    f"{row.edge:+.3%}",
                    output.figure(row.stderr, ".3%"),
                    output.figure(row.sd, ".3f"),
                ]
                for row in player.pooled_counts
            ),
        )
