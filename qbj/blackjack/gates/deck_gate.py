"""How the paper's gates point at a card."""

import abc
import dataclasses
from typing import Any

import cirq

from qbj.blackjack.gates.composite import CompositeGate
from qbj.support.errors import whole_number

MAX_HIT_CARDS = 4096

# The order in which Mura and Wada list the terms of |Ψ⟩.
_PAPER_VALUES = (0b000, 0b001, 0b010, 0b100, 0b110, 0b101, 0b011, 0b111)


@dataclasses.dataclass(frozen=True)
class DeckGate(CompositeGate):
    """A gate in which a control register points at one of some cards."""

    cards: int = len(_PAPER_VALUES)

    def __post_init__(self) -> None:
        object.__setattr__(self, "cards", whole_number("cards", self.cards, 1, MAX_HIT_CARDS))

    @property
    def control_size(self) -> int:
        """The number of qubits in the control register."""
        return max(1, (self.cards - 1).bit_length())

    @property
    def control_values(self) -> tuple[int, ...]:
        """The big-endian value that points at each card: the paper's for 8, else 0, 1, 2, …"""
        return _PAPER_VALUES if self.cards == len(_PAPER_VALUES) else tuple(range(self.cards))

    @property
    @abc.abstractmethod
    def registers(self) -> dict[str, int]:
        """The size of each register, in the order of the gate's qubits."""

    def _num_qubits_(self) -> int:
        return sum(self.registers.values())

    def _control_bits(self) -> list[list[int]]:
        size = self.control_size
        return [cirq.big_endian_int_to_bits(value, bit_count=size) for value in self.control_values]

    def __str__(self) -> str:
        return type(self).__name__

    def _json_dict_(self) -> dict[str, Any]:
        return dataclasses.asdict(self)
