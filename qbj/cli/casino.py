"""`qbj casino`."""

import contextlib
import sys
from typing import Annotated

from typer import Argument, Option

import qbj
from qbj.blackjack.rule_files import load_rules, parse_settings
from qbj.blackjack.rules import read_truth
from qbj.casino.house import read_dealer_settings
from qbj.casino.money import format_money
from qbj.cli import options, output
from qbj.support.errors import InputError, shown
from qbj.support.progress import notice

_PLAYER = (
    "A seat; repeatable. basic, quantum, casino, random or chart=FILE, then any of spread=1-6, "
    "accuracy=0.95, name=, bankroll=, verbose=, tags=, index_plays=all, insurance=3 and "
    "sit_out_below=, joined by commas. By default, nine players."
)
_DEALER = (
    "The stand value, DAS, RSA, late surrender and doubling on soft totals. In blackjack, "
    "[17,True,True,True,True]."
)


def run(
    players: Annotated[list[str] | None, Option("--player", metavar="SPEC", help=_PLAYER)] = None,
    decks: Annotated[
        int | None, Option("-s", "--shoesize", metavar="N", help="Decks; 6 in blackjack.")
    ] = None,
    bankroll: Annotated[
        str, Option("-b", "--bankroll", metavar="MONEY", help="What each player starts with.")
    ] = "10000",
    hands: Annotated[
        int | None,
        Option("-h", "--hands", metavar="N", help="Rounds: 1000, or as many as --cards complete."),
    ] = None,
    table_min: Annotated[
        str, Option("-t", "--tablemin", metavar="MONEY", help="The minimum bet.")
    ] = "10",
    penetration: Annotated[
        float, Option("-p", "--penetration", metavar="SHARE", help="Shuffle after this share.")
    ] = 0.84,
    dealer: Annotated[
        str | None, Option("-d", "--dealersettings", metavar="LIST", help=_DEALER)
    ] = None,
    verbose: Annotated[
        bool, Option("-v", "--verbose", help="Print every card, decision and payout; also -v True.")
    ] = False,
    verbose_value: Annotated[str | None, Argument(hidden=True, metavar="-v True")] = None,
    fresh_shoe: Annotated[bool, Option("--fresh-shoe", help="Shuffle before every round.")] = False,
    cards: Annotated[
        str | None, Option("--cards", metavar="LIST", help="Replay cards, such as 8,10,8,10,10,10.")
    ] = None,
    sessions: Annotated[
        int, Option(metavar="N", help="Start afresh this often, for the risk of ruin.")
    ] = 1,
    by_count: Annotated[
        bool, Option("--by-count", help="Also print the edge at each true count.")
    ] = False,
    gamma: options.Gamma = "0",
    theta: options.Theta = "pi/2",
    device: Annotated[
        str | None, Option(metavar="NAME", help="Take the strategy bits from this device's model.")
    ] = None,
    depolarize: options.Depolarize = None,
    workers: Annotated[int, Option(metavar="N", help="Threads; the result is the same.")] = 1,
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
) -> None:
    """Bankrolls over many rounds: basic, counting and quantum players."""
    changes = {} if dealer is None else read_dealer_settings(dealer)
    changes |= {} if decks is None else {"decks": decks}
    game = load_rules(rules, **changes | parse_settings(settings or []))
    if verbose_value is not None:
        if not verbose:
            raise InputError(f"{shown(verbose_value)} follows no flag. Seat players with --player.")
        verbose = read_truth("The value after -v", verbose_value)
    output.prepare_files(plot, csv)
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
            device=device,
            depolarize=depolarize,
            workers=workers,
            verbose=verbose,
            seed=seed,
        )
    output.save_files(result, plot, csv)
    if as_json:
        output.print_json(result.to_dict())
    else:
        _print_players(result)
        if by_count:
            _print_counts(result)
    if show or (show is None and sys.stdout.isatty() and plot is None and not as_json):
        from qbj.plots.bankrolls import show_in_window

        if not show_in_window(result.plot()):
            notice("No window can be opened here; --plot FILE saves the plot of the bankrolls.")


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
                _figure(player.edge, "+.3%"),
                _figure(player.stderr, ".3%"),
                _figure(player.sd, ".3f"),
                _figure(player.n0, ",.0f"),
                _figure(player.score, "+,.1f"),
                f"{player.risk_of_ruin:.2%} ± {player.risk_stderr:.2%}"
                if several
                else f"in round {player.ruined_at:,}"
                if player.ruined_at
                else ("no", "at the start")[player.ruined],
            ]
            for player in result.players
        ),
    )
    if result.void_rounds:
        print(f"Void rounds, which ran out of cards: {result.void_rounds:,}")
    if several:
        output.print_table(
            "Percentiles of the bankroll at the end of a session",
            ["player", *(f"{share}%" for share in result.players[0].bands)],
            ([p.name, *(f"{band[-1]:,.2f}" for band in p.bands.values())] for p in result.players),
        )


def _print_counts(result: "qbj.CasinoResult") -> None:
    for player in result.players:
        output.print_table(
            f"{player.name}, by true count",
            ["true count", "rounds", "edge", "stderr"],
            (
                [f"{c.true_count:+d}", f"{c.rounds:,}", f"{c.edge:+.3%}", _figure(c.stderr, ".3%")]
                for c in player.by_true_count
            ),
        )


def _figure(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
