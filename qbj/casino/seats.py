"""Checks each player, and turns it into the plain tables of a `Seat`."""

import dataclasses
import functools
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path

from qbj.blackjack.exhaustion import solvable
from qbj.blackjack.rules import Rules, read_truth
from qbj.casino import index_plays
from qbj.casino.counting import bet_table, read_count, read_tags
from qbj.casino.layout import COUNTS
from qbj.casino.money import read_money
from qbj.casino.players import STRATEGIES, Player, parse_player
from qbj.casino.strategies import PlayingStrategy, like_the_dealer, tabulate
from qbj.charts.basic_strategy import TotalStrategy, total_strategy
from qbj.charts.reader import read_chart
from qbj.support.errors import InputError, choice, probability, shown

COUNTERS_INSURE_AT = 3

_INSURES = dict.fromkeys(("always", "true", "yes", "on"), True)
_INSURES |= dict.fromkeys(("never", "false", "no", "off"), False)


@dataclasses.dataclass(frozen=True)
class Seat:
    """A player as plain tables. Each mapping has an entry for every count in `layout.COUNTS`.

    Attributes:
        mistakes: The chance that a decision is a random legal action.
        tags: The count's tag for each card, ace first.
        bets: The bet in table minimums; 0 sits out.
    """

    name: str
    bankroll: Fraction
    mistakes: float
    verbose: bool
    tags: tuple[Fraction, ...]
    bets: Mapping[int, Fraction]
    insures: Mapping[int, bool]
    strategies: Mapping[int, TotalStrategy]


@dataclasses.dataclass(frozen=True)
class Host:
    """Seats players at a table, and gives them its bankroll and verbosity by default."""

    rules: Rules
    gamma: float
    theta: float
    bankroll: Fraction
    verbose: bool

    def seat_all(self, players: Iterable[Player | str]) -> tuple[Seat, ...]:
        """Returns the seats. One that repeats an earlier name gets its number too."""
        seats = []
        for number, player in enumerate(players, 1):
            if not isinstance(player, Player | str):
                raise InputError(f"{shown(player)} is not a player. Give a qbj.Player or a spec.")
            try:
                seats.append(
                    self._seat(parse_player(player) if isinstance(player, str) else player)
                )
            except InputError as error:
                spec = f" ({shown(player)})" if isinstance(player, str) else ""
                raise InputError(f"Player {number}{spec}: {error}") from None
        names = [seat.name for seat in seats]
        return tuple(
            dataclasses.replace(seat, name=f"{seat.name} #{number + 1}")
            if seat.name in names[:number]
            else seat
            for number, seat in enumerate(seats)
        )

    def _seat(self, player: Player) -> Seat:
        strategy = player.strategy
        if not isinstance(strategy, PlayingStrategy):
            strategy = choice("strategy", strategy, STRATEGIES)
        plays = index_plays.read_index_plays(player.index_plays)
        bets = bet_table(player.spread)
        if player.sit_out_below is not None:
            least = read_count("sit_out_below", player.sit_out_below)
            bets = {count: bet * (count >= least) for count, bet in bets.items()}
        options = player.spread, player.tags, player.sit_out_below
        counts = bool(plays) or any(option is not None for option in options)
        accuracy = probability("accuracy", player.accuracy)
        bankroll = self.bankroll if player.bankroll is None else player.bankroll
        return Seat(
            name=_name(player, strategy),
            bankroll=read_money("bankroll", bankroll),
            mistakes=1.0 if strategy == "random" else 1 - accuracy,
            verbose=self.verbose
            if player.verbose is None
            else read_truth("verbose", player.verbose),
            tags=read_tags(self.rules, player.tags),
            bets=bets,
            insures=_insurance(player, counts),
            strategies=index_plays.by_count(self.rules, self._tables(player, strategy), plays),
        )

    def _tables(self, player: Player, strategy: str | PlayingStrategy) -> TotalStrategy:
        if player.chart is not None:
            if strategy not in ("basic", "quantum"):
                raise InputError(f"A chart replaces the strategy {shown(strategy)}. Keep one.")
            return read_chart(self.rules, player.chart)
        if isinstance(strategy, PlayingStrategy):
            return tabulate(self.rules, strategy)
        if strategy in ("casino", "random"):
            return like_the_dealer(self.rules)
        if strategy == "quantum" and self.gamma:
            return total_strategy(self._solvable, self.gamma, self.theta)
        return total_strategy(self._solvable)

    @functools.cached_property
    def _solvable(self) -> Rules:
        return solvable(self.rules)


def _name(player: Player, strategy: str | PlayingStrategy) -> str:
    if player.name is None:
        if player.chart is not None:
            return Path(player.chart).name
        return strategy if isinstance(strategy, str) else type(strategy).__name__
    name = str(player.name)
    if not name.strip() or not name.isprintable():
        raise InputError(f"The name {shown(name)} must be one line of visible text.")
    return name


def _insurance(player: Player, counts: bool) -> dict[int, bool]:
    if player.insurance is None:
        if isinstance(player.strategy, PlayingStrategy):
            return {count: bool(player.strategy.insurance(count)) for count in COUNTS}
        return {count: counts and count >= COUNTERS_INSURE_AT for count in COUNTS}
    if (word := str(player.insurance).strip().lower()) in _INSURES:
        return dict.fromkeys(COUNTS, _INSURES[word])
    least = read_count("insurance, unless it is 'always' or 'never',", player.insurance)
    return {count: count >= least for count in COUNTS}
