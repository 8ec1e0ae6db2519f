"""`qbj casino`: bankrolls over many rounds."""

import dataclasses
import math
from collections.abc import Iterable, Sequence
from typing import Any

from qbj.api.casino_result import CasinoResult
from qbj.blackjack.casino.host import Host
from qbj.blackjack.casino.house import cut_position, read_cards, read_penetration
from qbj.blackjack.casino.money import Amount, read_money
from qbj.blackjack.casino.person.session import MAX_ROUNDS, play_in_person
from qbj.blackjack.casino.players import DEFAULT_PLAYERS, Player
from qbj.blackjack.casino.seating import MOVE_MATRICES, CasinoGame, Seating, check_table, ideal_bits
from qbj.blackjack.casino.sessions import play_sessions, rounds_in_stack
from qbj.blackjack.casino.statistics import player_result
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.pipeline.options import MODEL_OPTIONS, RunOptions, takes_options
from qbj.support.angles import Angle, parse_angle
from qbj.support.errors import InputError, listed, truth, whole_number
from qbj.support.progress import notice
from qbj.support.seeds import resolve_seed

DEFAULT_HANDS = 1_000
MAX_HANDS = 10**12
MAX_SESSIONS = 100_000
MAX_WORKERS = 64


@takes_options(*MODEL_OPTIONS)
def play_casino(
    rules: RulesLike = "blackjack",
    *,
    players: Iterable[Player | str] | Player | str | None = None,
    hands: int | None = None,
    bankroll: Amount = 10_000,
    table_min: Amount = 10,
    penetration: float = 0.84,
    fresh_shoe: bool = False,
    cards: str | Iterable[str | int] | None = None,
    sessions: int = 1,
    gamma: Angle = 0.0,
    theta: Angle = math.pi / 2,
    workers: int = 1,
    verbose: bool = False,
    seed: int | None = None,
    **options: Any,
) -> CasinoResult:
    """Deals rounds to up to 16 players who share a shoe.

    With a `device`, or any other option that needs one, its model gives the strategy bits.

    Args:
        rules: A preset's name, a TOML file or a `Rules`.
        players: `Player`s, or specs such as `"basic,spread=1-6"`. By default, nine who range
            from counters to one who plays at random.
        hands: The rounds in a session. By default 1,000, or as many as `cards` complete.
        bankroll: The money that each player starts with.
        table_min: The minimum bet.
        penetration: The share of the shoe that is dealt before it is shuffled.
        fresh_shoe: Whether to shuffle before every round.
        cards: The first cards to come: each seat's first card, the up card, each seat's second
            card, the hole card, then draws.
        sessions: How often to start afresh, for the risk of ruin and the percentile bands.
        gamma: The table's entanglement; 0 is ordinary blackjack.
        theta: The game parameter θ.
        workers: The threads to deal on. They never change the result.
        verbose: Whether to print every card, decision and payout.
        seed: Makes the run repeat exactly.

    Returns:
        Each player's bankroll, edge and other statistics.

    Raises:
        InputError: If an argument is not understood, or the table is too crowded to deal.

    Example:
        >>> qbj.play_casino(players="basic", cards="10,9,10,8").players[0].net == 10
        True
    """
    rules, seed = load_rules(rules), resolve_seed(seed)
    hands = None if hands is None else whole_number("hands", hands, 1, MAX_HANDS)
    sessions = whole_number("sessions", sessions, 1, MAX_SESSIONS)
    workers = whole_number("workers", workers, 1, MAX_WORKERS)
    gamma, theta = parse_angle(gamma, "gamma"), parse_angle(theta, "theta")
    minimum, share = (
        read_money("The table minimum", table_min, "0.01"),
        read_penetration(penetration),
    )
    fresh_shoe, verbose = truth("fresh_shoe", fresh_shoe), truth("verbose", verbose)
    cut = cut_position(sum(rules.shoe), None if fresh_shoe else share)
    host = Host(rules, gamma, theta, read_money("bankroll", bankroll), verbose, cut)
    stacked = () if cards is None else read_cards(cards)
    seated = _seated(players, stacked)
    check_table(rules, len(seated), stacked)

    seats, given = host.seat_all(seated), RunOptions(**options)
    in_person = any(seat.asks for seat in seats)
    if in_person and (sessions > 1 or (hands or 0) > MAX_ROUNDS):
        raise InputError(f"You play one session, of at most {MAX_ROUNDS:,} hands.")
    if in_person:  # He sees everybody's cards.
        seats = tuple(dataclasses.replace(seat, verbose=True) for seat in seats)
    device_name, bits = None, ideal_bits(seats, gamma, theta)
    if given.wants_device:
        from qbj.blackjack.comparison.device_bits import DeviceBits  # Only a device needs Cirq.

        device = DeviceBits(given)
        device_name, bits = device.device, device.chances(gamma, theta, MOVE_MATRICES)
    seating = Seating(CasinoGame(rules, seats, minimum, cut, bits, stacked))
    mistakes = None
    if in_person:
        ledger, mistakes = play_in_person(
            seating, seed, hands if stacked else hands or DEFAULT_HANDS
        )
        hands = int(ledger.marks[-1])
    else:
        hands = _replay_length(seating, seed, hands) if stacked else hands or DEFAULT_HANDS
        ledger = play_sessions(seating, seed, hands, sessions, workers)
    return CasinoResult(
        rules=rules,
        hands=hands,
        sessions=sessions,
        table_min=minimum,
        penetration=None if fresh_shoe else float(share),
        gamma=gamma,
        theta=theta,
        device=device_name,
        seed=seed,
        void_rounds=ledger.voids,
        players=tuple(player_result(seating, ledger, number) for number in range(len(seats))),
        trace_rounds=tuple(ledger.marks.tolist()),
        mistakes=mistakes,
    )


def _seated(
    players: Iterable[Player | str] | Player | str | None, stacked: Sequence[int]
) -> Sequence[Player | str]:
    if players is not None:
        return listed("players", players, '["basic", "spread=1-6"]')
    if 0 < len(stacked) < 2 * (len(DEFAULT_PLAYERS) + 1):
        notice("The cards are too few to deal to the nine default players, so one basic sits.")
        return [Player()]
    return DEFAULT_PLAYERS


def _replay_length(seating: Seating, seed: int, hands: int | None) -> int:
    """Returns the rounds to play, and says so if the cards to replay do not last that long."""
    (rounds, used), given = rounds_in_stack(seating, seed), len(seating.game.stacked)
    if all(ticks < seating.least_ticks for ticks in seating.funds):
        return hands or 1
    if hands is None and not rounds:
        raise InputError(
            f"The {given} cards to replay run out in the first round. Give each seat's first card, "
            "the up card, each seat's second card, the hole card and the draws; or give hands, "
            "to go on with the rest of the shoe."
        )
    if hands is None and used < given:
        notice(f"Only the first {used} of the {given} cards to replay make whole rounds.")
    if hands is not None and hands > rounds:
        notice(f"The cards to replay end before round {rounds + 1} does; shuffled cards follow.")
    return hands or rounds
