"""Readouts turn measured bits into two hands and a payoff."""

import abc
import dataclasses
import functools
from collections import Counter
from collections.abc import Mapping
from typing import Any

import cirq
import numpy as np

from qbj.blackjack.rules import Hand
from qbj.gates.measurement import bit_counts
from qbj.support.errors import InputError


@dataclasses.dataclass(frozen=True, order=True)
class Outcome:
    """How a round ended.

    Attributes:
        strategy_bits: The player's bit, then the dealer's, such as `"01"`.
        player: The player's cards, or None if the circuit draws none.
        dealer: The dealer's cards, or None if the circuit draws none.
        payoff: What the player wins on a bet of 1; with no cards, its exact mean.
    """

    strategy_bits: str
    player: Hand | None
    dealer: Hand | None
    payoff: float


class Readout(abc.ABC):
    """Reads the final measurement of a round's circuit."""

    @abc.abstractmethod
    def decode(self, bits: str) -> Outcome | None:
        """Returns the outcome of a bit string, or None if it is illegal.

        A string is legal if its cards can follow from its own two strategy bits.
        """

    def outcomes(self, result: cirq.Result) -> Counter[Outcome | None]:
        """Counts the outcomes in a result, with None for illegal shots."""
        counts: Counter[Outcome | None] = Counter()
        for bits, count in bit_counts(result).items():
            counts[self.decode(bits)] += count
        return counts

    def expectation(self, result: cirq.Result) -> float:
        """Returns the mean payoff of a result; an illegal shot is a void hand, worth 0."""
        counts = self.outcomes(result)
        if not counts:
            raise InputError("The result holds no shots. Run with repetitions of 1 or more.")
        return sum(outcome.payoff * n for outcome, n in counts.items() if outcome) / counts.total()


@dataclasses.dataclass(frozen=True)
class TableReadout(Readout):
    """A readout that lists its legal bit strings.

    Attributes:
        strategy_bits: The positions of the player's and the dealer's bit in the measurement.
        legal: The outcome of each legal bit string.
        chances: Each legal string's ideal probability, given its two strategy bits.
    """

    strategy_bits: tuple[int, int]
    legal: Mapping[str, Outcome]
    chances: Mapping[str, float]

    def decode(self, bits: str) -> Outcome | None:
        if len(bits) != self.width:
            raise InputError(f"This readout takes {self.width} bits, not {len(bits)}.")
        return self.legal.get(bits)

    @property
    def width(self) -> int:
        """The number of measured bits."""
        return len(next(iter(self.legal)))

    @functools.cached_property
    def indices(self) -> np.ndarray:
        """The legal strings as big-endian integers, in the order of `legal`."""
        return np.array([int(bits, 2) for bits in self.legal])

    @functools.cached_property
    def payoffs(self) -> np.ndarray:
        """The payoff of each legal string, in the order of `legal`."""
        return np.array([outcome.payoff for outcome in self.legal.values()])

    def ideal(self, bit_chances: np.ndarray) -> np.ndarray:
        """Returns each legal string's probability, from those of the four strategy bits."""
        which = [int(outcome.strategy_bits, 2) for outcome in self.legal.values()]
        return bit_chances[..., which] * [self.chances[bits] for bits in self.legal]

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "TableReadout":
        """Reads what `to_dict` returns."""
        (first, second), table = fields["strategy_bits"], fields["readout"]
        legal = {
            bits: Outcome(
                bits[first] + bits[second],
                row["player"] and tuple(row["player"]),
                row["dealer"] and tuple(row["dealer"]),
                row["payoff"],
            )
            for bits, row in table.items()
        }
        return cls((first, second), legal, {bits: row["chance"] for bits, row in table.items()})

    def to_dict(self) -> dict[str, Any]:
        """Returns the `strategy_bits` and `readout` fields of `qbj compile --json`."""
        return {
            "strategy_bits": list(self.strategy_bits),
            "readout": {
                bits: {
                    "player": outcome.player and list(outcome.player),
                    "dealer": outcome.dealer and list(outcome.dealer),
                    "payoff": outcome.payoff,
                    "chance": self.chances[bits],
                }
                for bits, outcome in self.legal.items()
            },
        }
