"""Checks each player, and turns it into the plain tables of a `Seat`."""

import dataclasses
import functools
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

from qbj.blackjack.casino.counting.derivation import CountedTable
from qbj.blackjack.casino.counting.systems import counting_seat
from qbj.blackjack.casino.money import read_money
from qbj.blackjack.casino.players import STRATEGIES, Player, parse_player
from qbj.blackjack.casino.seats import Seat
from qbj.blackjack.casino.strategies import PlayingStrategy, is_quantum, like_the_dealer, tabulate
from qbj.blackjack.charts.basic_strategy import total_strategy
from qbj.blackjack.charts.cells import TotalStrategy
from qbj.blackjack.charts.reader import read_chart
from qbj.blackjack.exact.exhaustion import solvable
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, choice, file_path, probability, shown, truth
from qbj.support.progress import notice


@dataclasses.dataclass(frozen=True)
class Host:
    """Seats players at a table, and gives them its bankroll and verbosity by default."""

    rules: Rules
    gamma: float
    theta: float
    bankroll: Fraction
    verbose: bool
    cut: int

    def seat_all(self, players: Iterable[Player | str]) -> tuple[Seat, ...]:
        """Returns the seats. One that repeats an earlier name gets its number too."""
        seats, misfits = [], []
        for number, player in enumerate(players, 1):
            if not isinstance(player, Player | str):
                raise InputError(f"{shown(player)} is not a player. Give a qbj.Player or a spec.")
            try:
                seat, notices = self._seat(
                    parse_player(player) if isinstance(player, str) else player
                )
            except InputError as error:
                spec = f" ({shown(player)})" if isinstance(player, str) else ""
                raise InputError(f"Player {number}{spec}: {error}") from None
            seats.append(seat)
            misfits += notices
        for message in dict.fromkeys(misfits):
            notice(message)
        names = [seat.name for seat in seats]
        return tuple(
            dataclasses.replace(seat, name=f"{seat.name} #{number + 1}")
            if seat.name in names[:number]
            else seat
            for number, seat in enumerate(seats)
        )

    def _seat(self, player: Player) -> tuple[Seat, list[str]]:
        """Returns the seat, and a notice for each way in which its count does not fit the table."""
        strategy = player.strategy
        if not isinstance(strategy, PlayingStrategy):
            strategy = choice("strategy", strategy, STRATEGIES)
        name = _name(player, strategy)
        accuracy = probability("accuracy", player.accuracy)
        bankroll = self.bankroll if player.bankroll is None else player.bankroll
        bankroll = read_money("bankroll", bankroll)
        verbose = self.verbose if player.verbose is None else truth("verbose", player.verbose)
        asks = strategy == "you"
        if asks and (accuracy < 1 or player.index_plays or player.insurance is not None):
            raise InputError(
                "You decide for yourself. Leave out accuracy, index_plays and insurance."
            )
        basic = self._tables(player, strategy)
        gamma = self.gamma if strategy == "quantum" or is_quantum(basic) else 0.0
        table = CountedTable(self.rules, gamma, self.theta, self.cut)
        seat, misfits = counting_seat(table, player, basic)
        mistakes = 1.0 if strategy == "random" else 1 - accuracy
        seat = dataclasses.replace(
            seat, name=name, bankroll=bankroll, mistakes=mistakes, verbose=verbose, asks=asks
        )
        return seat, misfits

    def _tables(self, player: Player, strategy: str | PlayingStrategy) -> TotalStrategy:
        if player.chart is not None:
            if strategy not in ("basic", "quantum"):
                raise InputError(f"A chart replaces the strategy {shown(strategy)}. Keep one.")
            return read_chart(self.rules, file_path("chart", player.chart))
        if isinstance(strategy, PlayingStrategy):
            return tabulate(self.rules, strategy)
        if strategy in ("casino", "random", "you"):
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
            return Path(file_path("chart", player.chart)).name
        return strategy if isinstance(strategy, str) else type(strategy).__name__
    name = str(player.name)
    if not name.strip() or not name.isprintable():
        raise InputError(f"The name {shown(name)} must be one line of visible text.")
    return name
