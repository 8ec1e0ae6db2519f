"""The draw of the `shoe` encoding, as a gate for any game."""

import functools
import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import cirq

from qbj.blackjack.encodings.shoe.register import NO_CARD, SPARE, Register, fit_register
from qbj.blackjack.gates.composite import CompositeGate
from qbj.support.errors import InputError, shown, truth

MAX_CARDS = 15


@cirq.value_equality
class Draw(CompositeGate):
    """Draws a card from given odds into an empty register, in few CZs along a line of qubits.

    It acts on its control, if it has one, and then on `width` qubits in |0…0⟩. With the control at
    0 they stay so. Its angles are fitted to the odds, and `cards` says what each code then means.

    Args:
        odds: Each card's count or chance, for up to 15 cards. A card is any number or text.
        controlled: Whether it has a control qubit.

    Raises:
        InputError: If the odds are not of that form, or no circuit is found for them.

    Example:
        >>> draw = qbj.Draw({"red": 3, "black": 1})
        >>> control, *register = cirq.LineQubit.range(1 + draw.width)
        >>> circuit = cirq.Circuit(cirq.X(control), draw(control, *register))
        >>> chances = abs(cirq.final_state_vector(circuit)[4:]) ** 2
        >>> red = [int(code, 2) for code, card in draw.cards.items() if card == "red"]
        >>> round(float(chances[red].sum()), 4), draw.cards["00"]
        (0.75, None)
    """

    def __init__(self, odds: Mapping[Any, float], controlled: bool = True) -> None:
        entries = list(odds.items()) if isinstance(odds, Mapping) else []
        self._odds = {card: share for card, share in entries if share != 0}
        if not 1 <= len(self._odds) <= MAX_CARDS or not all(
            card is not None and isinstance(share, numbers.Real) and 0 <= float(share) < math.inf
            for card, share in entries
        ):
            raise InputError(
                f"odds must map 1 to {MAX_CARDS} cards to counts or chances, none negative, such "
                f"as {{'red': 3, 'black': 1}}; not {shown(odds)}."
            )
        self._controlled = truth("controlled", controlled)

    @property
    def width(self) -> int:
        """The number of qubits in its register."""
        return self._register.width

    @property
    def cards(self) -> dict[str, Any]:
        """The card for each bit string that can come without noise; None if it did not draw."""
        named = {NO_CARD: None} | dict(enumerate(self._odds, 1))
        values = enumerate(self._register.values)
        return {f"{code:0{self.width}b}": named[value] for code, value in values if value != SPARE}

    @functools.cached_property
    def _register(self) -> Register:
        shares = [Fraction(float(share)) for share in self._odds.values()]
        unit = Fraction(1, math.lcm(*(share.denominator for share in shares)))
        try:
            return fit_register(tuple(int(share / unit) for share in shares), self._controlled)
        except InputError:
            raise InputError(
                f"No short circuit was found that draws from {shown(self._odds)}. qbj.RankHit "
                "takes any odds, in more gates."
            ) from None

    def _num_qubits_(self) -> int:
        return self._controlled + self.width

    def _decompose_(self, qubits: Sequence[cirq.Qid]) -> Iterator[cirq.OP_TREE]:
        line = qubits[self._controlled :]
        fitted = [
            cirq.CZ(line[at], line[at + 1])
            if matrix is None
            else cirq.PhasedXZGate.from_matrix(matrix).on(line[at])
            for at, matrix in self._register.steps()
        ]
        if self._controlled:
            yield cirq.inverse(fitted)
            yield cirq.CZ(qubits[0], line[0])
        yield fitted

    def _circuit_diagram_info_(self, args: cirq.CircuitDiagramInfoArgs) -> tuple[str, ...]:
        return ("@",) * self._controlled + ("Hit",) * self.width

    def _value_equality_values_(self) -> Any:
        return tuple(self._odds.items()), self._controlled

    def __repr__(self) -> str:
        return f"qbj.Draw({self._odds!r}{'' if self._controlled else ', controlled=False'})"

    def _json_dict_(self) -> dict[str, Any]:
        # JSON's keys are text, and a card need not be.
        odds = [(card, float(share)) for card, share in self._odds.items()]
        return {"odds": odds, "controlled": self._controlled}

    @classmethod
    def _from_json_dict_(cls, odds: list[Any], controlled: bool, **_: Any) -> "Draw":
        return cls(dict(odds), controlled)
