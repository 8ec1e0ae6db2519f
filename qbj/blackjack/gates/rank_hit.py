"""The Hit gate of the `rank` encoding."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cirq

from qbj.blackjack.gates.composite import CompositeGate
from qbj.support.errors import InputError, listed, shown


@cirq.value_equality
class RankHit(CompositeGate):
    r"""Draws one card into an empty register, with odds that depend on the control qubits.

    This is the Hit operator of Mura and Wada's Figure 3 with one register for the card's rank in
    place of one qubit for each card. The gate acts on the controls, then on the register. If the
    controls hold a pattern of `shoes`, with $n_r$ cards of rank $r$ among $N$, then

    $$ |0\rangle \mapsto \sum_r \sqrt{n_r / N} \, |r\rangle $$

    with $r$ in big-endian binary. On any other pattern it does nothing, so 0 means "no card".
    It decomposes into at most one controlled Ry for each pattern and each branching of the ranks.

    Args:
        shoes: For each control pattern that draws, such as `"101"`, the number of cards of each
            rank that are left, ace first.
    """

    def __init__(self, shoes: Mapping[str, Sequence[int]]) -> None:
        given = shoes if isinstance(shoes, Mapping) else {}
        self._shoes = {
            str(pattern): tuple(listed("Each shoe", given[pattern], "[1, 2, 2]"))
            for pattern in sorted(given, key=str)
        }
        shapes = {(len(pattern), len(shoe)) for pattern, shoe in self._shoes.items()}
        if len(shapes) != 1 or not all(
            set(pattern) <= {"0", "1"} and any(shoe) and min(shoe) >= 0
            for pattern, shoe in self._shoes.items()
        ):
            raise InputError(
                "shoes must map bit strings of one length to counts of one length, none negative "
                f"and not all zero, such as {{'1': [1, 2, 2]}}; not {shown(shoes)}."
            )
        self._controls, ranks = shapes.pop()
        self._width = ranks.bit_length()

    @property
    def shoes(self) -> dict[str, tuple[int, ...]]:
        return dict(self._shoes)

    def _num_qubits_(self) -> int:
        return self._controls + self._width

    def _decompose_(self, qubits: Sequence[cirq.Qid]) -> Iterator[cirq.Operation]:
        for known, angle in self._rotations_():
            rotation = cirq.ry(angle).on(qubits[len(known)])
            values = [int(bit) for bit in known]
            yield rotation.controlled_by(*qubits[: len(known)], control_values=values)

    def _rotations_(self) -> Iterator[tuple[str, float]]:
        """Yields what the first qubits must read, and the angle of an Ry on the next."""
        for pattern, shoe in self._shoes.items():
            padding = (0,) * (2**self._width - len(shoe) - 1)
            yield from _prepare((0, *shoe, *padding), pattern)

    def _circuit_diagram_info_(self, args: cirq.CircuitDiagramInfoArgs) -> tuple[str, ...]:
        return ("@",) * self._controls + ("Hit",) * self._width

    def _value_equality_values_(self) -> Any:
        return tuple(self._shoes.items())

    def __repr__(self) -> str:
        return f"qbj.RankHit({self._shoes!r})"

    def __str__(self) -> str:
        return "Hit"

    def _json_dict_(self) -> dict[str, Any]:
        return {"shoes": self._shoes}


def _prepare(counts: tuple[int, ...], known: str) -> Iterator[tuple[str, float]]:
    """Splits `counts` between the next qubit's two values, where the earlier ones read `known`."""
    if len(counts) == 1 or not any(counts):
        return
    low, high = counts[: len(counts) // 2], counts[len(counts) // 2 :]
    if any(high):
        yield known, 2 * math.atan2(math.sqrt(sum(high)), math.sqrt(sum(low)))
    yield from _prepare(low, known + "0")
    yield from _prepare(high, known + "1")
