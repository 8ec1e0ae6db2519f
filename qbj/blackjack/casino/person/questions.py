"""What a person is asked, and what each of his choices is worth."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.layout import ACTIONS, MOVES
from qbj.blackjack.casino.seating import CasinoGame
from qbj.blackjack.exact.cards import natural_chance
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.exhaustion import solvable
from qbj.blackjack.exact.hand_values import hand_values
from qbj.blackjack.exact.payoffs import DealPayoffs, deal_payoffs
from qbj.blackjack.exact.rules import Hand
from qbj.theory.moves import MOVE_SETS

_KEYS = {"stand": "s", "hit": "h", "double": "d", "split": "p", "surrender": "r"}


class Option(NamedTuple):
    """One legal answer.

    Attributes:
        key: What he types for it.
        code: What the kernel takes for it.
        value: What the hand then expects, in bets, if he plays on as well as possible.
    """

    key: str
    name: str
    code: int
    value: float


@dataclasses.dataclass(frozen=True)
class Question:
    """A decision, with all that its values depend on.

    Attributes:
        kind: `layout.ASKED_INSURANCE`, `layout.ASKED_SURRENDER` or `layout.ASKED_ACTION`.
        legal: For an action, a bit for each one that is allowed.
        is_split: Whether the hand comes of a split.
        dealer_bit: 0 once a move has stopped the dealer.
    """

    kind: int
    legal: int
    hand: Hand
    up: int
    is_split: bool
    dealer_bit: int


class Adviser:
    """Values each choice from the hand's own cards and the up card, in an otherwise full shoe."""

    def __init__(self, game: CasinoGame) -> None:
        self._rules, self._bits = solvable(game.rules), game.bits
        self._values = values = hand_values(self._rules)
        self._hit = [values.hit_by_margin(bit, np.zeros_like(values.chance)) for bit in (0, 1)]

    def options(self, question: Question) -> Sequence[Option]:
        if question.kind == layout.ASKED_INSURANCE:
            wins = natural_chance(self._rules, question.hand, question.up)
            return _yes_or_no("insure", float(3 * wins - 1) / 2, 0.0)
        if question.kind == layout.ASKED_SURRENDER:
            row = self._row(question)
            best = max(option.value for option in self._actions(question))
            played_on = row.peeked * row.peeked_value + (1 - row.peeked) * best
            return _yes_or_no("surrender", -0.5, float(played_on))
        return self._actions(question)

    def _actions(self, question: Question) -> list[Option]:
        values = self._action_values(question)
        options = [
            Option(_KEYS[name], name, code, values[name])
            for name, code in ACTIONS.items()
            if question.legal >> code & 1
        ]
        if self._bits is None or question.is_split or len(question.hand) > 2:
            return options
        worth = self._bits @ np.array(self._row(question).by_bits, dtype=float)
        codes = {name: MOVES.index(name) for name in MOVE_SETS["pauli"]}
        moves = [Option(name, name, code, float(worth[code])) for name, code in codes.items()]
        return [*moves, *(option for option in options if option.code >= layout.DOUBLE)]

    def _action_values(self, question: Question) -> Mapping[str, float]:
        solved, bit = self._values, question.dealer_bit
        at = question.up - 1, solved.hands.find(question.hand)
        returns = {
            "stand": (solved.stand if question.is_split else solved.stand_dealt)[bit],
            "hit": self._hit[bit],
            "double": solved.double,
            "surrender": solved.no_natural / 2,  # A late one; an early one is asked apart.
        }
        # With no chance of getting past the peek, nothing is at stake.
        chance = solved.chance[at]
        values = {
            name: float(each[at] / chance - 1) if chance else 0.0 for name, each in returns.items()
        }
        if question.legal >> layout.SPLIT & 1:
            values["split"] = float(self._row(question).split or 0)
        return values

    def _row(self, question: Question) -> DealPayoffs:
        return deal_payoffs(self._rules, Deal(question.hand, question.up))


def _yes_or_no(name: str, yes: float, no: float) -> list[Option]:
    return [Option("y", name, 1, yes), Option("n", f"do not {name}", 0, no)]
