"""The classical control of the paper's Figure 4, which reads the control register's results.

Each condition can also write itself with sympy, for readers that have Cirq but not qbj.
"""

import abc
import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any, Self

import cirq
import numpy as np
import sympy

from qbj.blackjack.exact.cards import dealer_draws, is_natural
from qbj.blackjack.exact.rules import Rules


@dataclasses.dataclass(frozen=True)
class DrawCondition(cirq.Condition):
    """A condition on some draws.

    Attributes:
        draws: The keys under which the control register was measured.
        width: The size of the control register.
    """

    draws: tuple[cirq.MeasurementKey, ...]
    width: int

    @abc.abstractmethod
    def to_sympy(self) -> sympy.Basic:
        """Returns the same condition for `cirq.SympyCondition`, in terms that JSON can hold."""

    @property
    def keys(self) -> tuple[cirq.MeasurementKey, ...]:
        return self.draws

    def replace_key(self, current: cirq.MeasurementKey, replacement: cirq.MeasurementKey) -> Self:
        if current == replacement:
            return self
        draws = tuple(replacement if key == current else key for key in self.draws)
        return dataclasses.replace(self, draws=draws)

    @property
    def qasm(self) -> str:
        raise ValueError("OpenQASM 2 cannot compare one measurement with another.")

    def _bits(self, key: cirq.MeasurementKey) -> list[sympy.Expr]:
        return [sympy.IndexedBase(str(key))[position] for position in range(self.width)]

    @classmethod
    def _json_namespace_(cls) -> str:
        return "qbj"

    def _json_dict_(self) -> dict[str, Any]:
        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: v.to_dict() if isinstance(v, Rules) else v for name, v in fields.items()}

    @classmethod
    def _from_json_dict_(cls, **stored: Any) -> Self:
        fields: dict[str, Any] = {}
        for name in (field.name for field in dataclasses.fields(cls)):
            value = Rules(**stored[name]) if name == "rules" else stored[name]
            fields[name] = tuple(value) if isinstance(value, list) else value
        return cls(**fields)


@dataclasses.dataclass(frozen=True)
class DealerDraws(DrawCondition):
    """Holds if the house rule has the dealer draw after each of `draws`, her hole card first.

    Attributes:
        cards: The card that each control value points at, or 0.
        up: Her up card.
    """

    cards: tuple[int, ...]
    up: int
    rules: Rules

    def resolve(self, classical_data: cirq.ClassicalDataStoreReader) -> bool:
        hand: tuple[int, ...] = (self.up,)
        for key in self.draws:
            hand += (self.cards[classical_data.get_int(key)],)
            if not dealer_draws(self.rules, hand):
                return False
        return True

    def to_sympy(self) -> sympy.Basic:
        rules, stops = self.rules, []
        points, aces = sympy.Integer(self.up), sympy.Integer(self.up == 1)
        bonus = rules.soft_ace - 1
        most_high = (rules.target - 2) // bonus if bonus else 0
        for size, key in enumerate(self.draws, 2):
            points += _polynomial(self.cards, self._bits(key))
            aces += _polynomial([card == 1 for card in self.cards], self._bits(key))
            stops.append(points >= rules.dealer_stands)
            for high in range(1, min(most_high, size) + 1):
                least = rules.dealer_stands + rules.hit_soft - high * bonus
                stops.append(
                    (aces >= high) & (points >= least) & (points <= rules.target - high * bonus)
                )
            if size == 2 and rules.hit_soft and is_natural(rules, (1, len(rules.deck))):
                stops.append((aces >= 1) & sympy.Eq(points, 1 + len(rules.deck)))
        return sympy.Not(sympy.Or(*stops))

    def __str__(self) -> str:
        soft = f" or soft {self.rules.dealer_stands}" if self.rules.hit_soft else ""
        return f"|d| < {self.rules.dealer_stands}{soft}"


@dataclasses.dataclass(frozen=True)
class NewCard(DrawCondition):
    """Ends a draw's loop: the first of `draws` points at a card that none of the others took.

    Attributes:
        left: The control values of the cards that were in the deck at the start.
        wanted: If this fails, no card is drawn and the loop ends at once. It reads earlier draws.
    """

    left: tuple[int, ...]
    wanted: DealerDraws | None

    def resolve(self, classical_data: cirq.ClassicalDataStoreReader) -> bool:
        if self.wanted is not None and not self.wanted.resolve(classical_data):
            return True
        value, *taken = map(classical_data.get_int, self.draws)
        return value in self.left and value not in taken

    def replace_key(self, current: cirq.MeasurementKey, replacement: cirq.MeasurementKey) -> Self:
        if current == replacement:
            return self
        wanted = self.wanted and self.wanted.replace_key(current, replacement)
        return dataclasses.replace(super().replace_key(current, replacement), wanted=wanted)

    def to_sympy(self) -> sympy.Basic:
        # One expression cannot read a key both as an integer and as bits.
        values = range(2**self.width)
        value, *taken = (_polynomial(values, self._bits(key)) for key in self.draws)
        gone = [other for other in values if other not in self.left]
        new = sympy.And(*(sympy.Ne(value, other) for other in (*gone, *taken)))
        return new if self.wanted is None else new | ~self.wanted.to_sympy()

    def __str__(self) -> str:
        return "new card"


def _polynomial(table: Sequence[int], bits: Sequence[sympy.Expr]) -> sympy.Expr:
    """Returns the polynomial in big-endian bits that looks their value up in `table`."""
    weights = np.array(table, dtype=int).reshape((2,) * len(bits))
    for axis in range(len(bits)):
        weights = np.diff(weights, axis=axis, prepend=0)
    terms = (
        sympy.Mul(int(weights[tuple(powers)]), *itertools.compress(bits, powers))
        for powers in np.argwhere(weights)
    )
    return sympy.Add(*terms)
