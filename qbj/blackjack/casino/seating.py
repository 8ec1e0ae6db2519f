"""Turns rules and seats into the arrays that the kernel plays from."""

import dataclasses
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.counting.tags import DECK_ESTIMATES, cards_per_deck
from qbj.blackjack.casino.hands import hand_tables, payoff_table
from qbj.blackjack.casino.heads_up import round_automaton
from qbj.blackjack.casino.money import Denominations
from qbj.blackjack.casino.seats import Seat
from qbj.blackjack.casino.strategies import is_quantum
from qbj.blackjack.exact.cards import card_name, surrenders_early, without
from qbj.blackjack.exact.protocol import bit_probabilities
from qbj.blackjack.exact.rules import MAX_RANKS, Rules
from qbj.support.errors import InputError
from qbj.theory.moves import NAMED_MOVES

MAX_SHOE = 1_000_000

MOVE_MATRICES = np.array([NAMED_MOVES[name] for name in layout.MOVES])


@dataclasses.dataclass(frozen=True)
class CasinoGame:
    """A table and who sits at it.

    Attributes:
        cut: A round that would start with this many cards dealt, or more, starts a new shoe.
        bits: The chances of the bits 00, 01, 10 and 11 after each of `layout.MOVES`, or None at
            a classical table.
        stacked: The first cards of a session.
    """

    rules: Rules
    seats: tuple[Seat, ...]
    table_min: Fraction
    cut: int
    bits: np.ndarray | None = None
    stacked: tuple[int, ...] = ()


def check_table(rules: Rules, seats: int, stacked: Sequence[int]) -> None:
    """Refuses a shoe that is too large, too small for its seats, or short of the given cards."""
    size = sum(rules.shoe)
    if not 1 <= seats <= layout.MAX_SEATS:
        raise InputError(f"A table has 1 to {layout.MAX_SEATS} seats, not {seats}.")
    if size > MAX_SHOE:
        raise InputError(
            f"The shoe holds {size:,} cards, and the casino takes at most {MAX_SHOE:,}. "
            "Use fewer decks."
        )
    if size < 2 * (seats + 1):
        raise InputError(
            f"The table is too crowded: {seats} seats and the dealer need {2 * (seats + 1)} cards "
            f"for the deal, and the shoe holds {size}. Add decks, or seat at most "
            f"{max(size // 2 - 1, 0)} with --player."
        )
    for card in sorted(set(stacked)):
        held = rules.shoe[card - 1] if card <= len(rules.deck) else 0
        if stacked.count(card) > held:
            raise InputError(
                f"The cards to replay hold {stacked.count(card)} × {card_name(card)}, and the "
                f"shoe has only {held}. Add decks, or change the cards."
            )


def move_bits(gamma: float, theta: float) -> np.ndarray:
    """Returns the chances of the bits 00, 01, 10 and 11 after each of `layout.MOVES`."""
    return bit_probabilities(gamma, theta, MOVE_MATRICES)


def ideal_bits(seats: Sequence[Seat], gamma: float, theta: float) -> np.ndarray | None:
    """I and X commute with J, so the bits need no measuring unless somebody plays Y or Z."""
    distinct = {id(s): s for seat in seats for s in seat.strategies.values()}
    may_move = gamma and any(seat.asks for seat in seats)
    return move_bits(gamma, theta) if may_move or any(map(is_quantum, distinct.values())) else None


class Seating:
    """A game's arrays before any round is played. Blocks copy the ones that play changes.

    Attributes:
        room: The length of the array of cards.
        funds: Each seat's ticks at the start of a session.
        least_ticks: The table minimum; a seat with less is ruined.
    """

    def __init__(self, game: CasinoGame) -> None:
        rules, seats = game.rules, game.seats
        self.game = game
        self.size = sum(rules.shoe)
        self.room = 2 * self.size + layout.MAX_ROUND_CARDS
        bets = {bet for seat in seats for bet in seat.bets.values()}
        self.money = Denominations.of(rules, game.table_min, bets)
        self.hands = hand_tables(rules).records
        self.table = self._table()
        self.seats = np.zeros(len(seats), dtype=layout.SEAT)
        self.tags = self._add_counts()
        self.plans = self._add_plans()
        for record, seat in zip(self.seats, seats, strict=True):
            record["mistakes"], record["asks"] = seat.mistakes, seat.asks
            record["bets"] = [int(seat.bets[count] * self.money.minimum) for count in layout.COUNTS]
            record["insures"] = [seat.insures[count] for count in layout.COUNTS]
            varies = seat.mistakes or record["deviates"] or game.bits is not None
            record["plain"] = not (varies or self.table["logs"][0])
        self.funds = [seat.bankroll // self.money.tick for seat in seats]
        self.least_ticks = self.money.minimum * self.money.chip
        most_bets = 2 * rules.split_hands + 1  # Every hand doubled, and insurance.
        self.seats["most"] = [
            int(max(Fraction(1), *seat.bets.values()) * most_bets * self.least_ticks)
            for seat in seats
        ]
        self.automaton = self._automaton()

    def cards(self, stacked: Sequence[int]) -> np.ndarray:
        """Returns the shoe, with `stacked` first and the rest in order."""
        rest = without(self.game.rules.shoe, stacked)
        cards = np.ones(self.room, dtype=np.uint32)
        cards[: len(stacked)] = stacked
        cards[len(stacked) : self.size] = np.repeat(np.arange(1, len(rest) + 1), rest)
        return cards

    def _table(self) -> np.ndarray:
        game, rules = self.game, self.game.rules
        logs = any(seat.verbose for seat in game.seats)
        insures = any(seat.mistakes or any(seat.insures.values()) for seat in game.seats)
        values = {
            "size": self.size,
            "cut": game.cut,
            "reserve": 4 * (len(game.seats) + 1),
            "split_hands": rules.split_hands,
            "chip": self.money.chip,
            "minimum": self.money.minimum,
            "early_ups": sum(surrenders_early(rules, up) << up for up in range(1, MAX_RANKS + 1)),
            "peek": rules.peek,
            "original_bets_only": rules.original_bets_only,
            "insurance": rules.insurance and (insures or logs),
            "measures": game.bits is not None,
            "logs": logs,
            "bits": 0 if game.bits is None else np.cumsum(game.bits, axis=1)[:, :3],
            "payoffs": payoff_table(rules, self.money.chip),
        }
        table = np.zeros(1, dtype=layout.TABLE)
        for name, value in values.items():
            table[name] = value
        return table

    def _automaton(self) -> np.ndarray:
        """Returns the automaton of a lone seat that always bets, or an empty one."""
        automaton = None
        if len(self.seats) == 1 and self.seats[0]["plain"] and self.seats[0]["bets"].all():
            plan = self.plans.reshape(-1, layout.UP_CARDS)
            ranks = len(self.game.rules.deck)
            automaton = round_automaton(self.table[0], self.hands, plan, ranks)
        return np.zeros(0, dtype=np.uint16) if automaton is None else automaton

    def _add_counts(self) -> np.ndarray:
        """Gives each seat its counting system, and returns the systems' tags as whole numbers."""
        systems = list(dict.fromkeys(seat.count.tags for seat in self.game.seats))
        scales = [math.lcm(*(tag.denominator for tag in system)) for system in systems]
        tags = np.zeros((len(systems), MAX_RANKS + 1), dtype=np.int32)
        for row, system, scale in zip(tags, systems, scales, strict=True):
            row[1 : len(system) + 1] = [int(tag * scale) for tag in system]
        for record, seat in zip(self.seats, self.game.seats, strict=True):
            number = systems.index(seat.count.tags)
            record["system"] = number * self.room
            record["origin"] = layout.MAX_COUNT + (seat.count.start or 0)
            if seat.count.start is None:
                record["tag_scale"] = scales[number]
                record["per_deck"] = cards_per_deck(self.game.rules)
                record["deck_step"] = record["per_deck"] * DECK_ESTIMATES[seat.count.deck_estimate]
                record["rounding"] = layout.ROUNDINGS.index(seat.count.rounding)
                record["judges"] = bool(record["deck_step"] or record["rounding"])
            else:
                record["running_scale"] = scales[number]
                record["per_deck"] = 1
        return tags

    def _add_plans(self) -> np.ndarray:
        """Points each seat to its plan at each count, and returns the plans end to end."""
        tables = hand_tables(self.game.rules)
        seats = self.game.seats
        distinct = {id(s): s for seat in seats for s in seat.strategies.values()}
        length = len(tables.states) * layout.UP_CARDS
        starts = {key: number * length for number, key in enumerate(distinct)}
        for record, seat in zip(self.seats, seats, strict=True):
            record["plans"] = [starts[id(seat.strategies[count])] for count in layout.COUNTS]
            record["deviates"] = len(set(record["plans"])) > 1
        return np.concatenate([tables.plan(strategy).ravel() for strategy in distinct.values()])
