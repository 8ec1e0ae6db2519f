"""Which bits of the measurement hold which draw, and what their codes mean."""

import dataclasses
import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from qbj.blackjack.encodings.shoe.hands import Registers
from qbj.blackjack.encodings.shoe.register import SPARE


@dataclasses.dataclass(frozen=True)
class Field:
    """Some bits that are read together: a register, or a strategy bit.

    Attributes:
        bits: Their places in the measurement.
        values: What each big-endian code means: a card, `NO_CARD` or `SPARE`.
    """

    bits: tuple[int, ...]
    values: tuple[int, ...]

    def codes(self, strings: np.ndarray) -> np.ndarray:
        """Returns its code in each row of bits."""
        return strings[:, self.bits] @ (1 << np.arange(len(self.bits))[::-1])

    def read(self, string: str) -> int:
        return self.values[int("".join(string[bit] for bit in self.bits), 2)]


@dataclasses.dataclass(frozen=True)
class Wiring:
    """A measurement of both strategy bits, the player's registers, the hole card and the dealer's.

    Attributes:
        values: What the codes of a controlled register mean.
        hole_values: What those of the hole card mean.
    """

    registers: Registers
    values: tuple[int, ...]
    hole_values: tuple[int, ...]

    @functools.cached_property
    def fields(self) -> tuple[Field, ...]:
        """The two strategy bits and every register, in the order of the measurement."""
        his, hers = ([self.values] * count for count in self.registers)
        places = itertools.count()
        return tuple(
            Field(tuple(itertools.islice(places, len(values).bit_length() - 1)), values)
            for values in [(0, 1), (0, 1), *his, self.hole_values, *hers]
        )

    @property
    def hole_place(self) -> int:
        """Where the hole card is among `fields`."""
        return 2 + self.registers.player

    @property
    def width(self) -> int:
        return self.fields[-1].bits[-1] + 1

    def read(self, strings: np.ndarray) -> np.ndarray:
        """Returns the value of each field in each row of bits."""
        columns = [np.array(field.values, np.int8)[field.codes(strings)] for field in self.fields]
        return np.column_stack(columns)

    def to_draws(self) -> list[dict[str, Any]]:
        """Returns the field `draws` of `qbj compile --json`."""
        owners = ["player"] * self.registers.player + ["hole"] + ["dealer"] * self.registers.dealer
        return [
            {
                "owner": owner,
                "bits": list(field.bits),
                "cards": {
                    f"{code:0{len(field.bits)}b}": value
                    for code, value in enumerate(field.values)
                    if value != SPARE
                },
            }
            for owner, field in zip(owners, self.fields[2:], strict=True)
        ]

    @classmethod
    def from_draws(cls, draws: Sequence[Mapping[str, Any]]) -> "Wiring":
        """Reads what `to_draws` returns."""

        def values(draw: Mapping[str, Any]) -> tuple[int, ...]:
            width = len(draw["bits"])
            return tuple(draw["cards"].get(f"{code:0{width}b}", SPARE) for code in range(2**width))

        hole = [draw["owner"] for draw in draws].index("hole")
        return cls(Registers(hole, len(draws) - hole - 1), values(draws[0]), values(draws[hole]))
