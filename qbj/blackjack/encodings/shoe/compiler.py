"""Compiles the one circuit that serves every deal of a shoe, with γ, θ and the move symbolic."""

import functools
import math
from typing import NamedTuple

import cirq

from qbj.blackjack.encodings.shoe.layout import find_layout
from qbj.blackjack.encodings.shoe.lowering import lower
from qbj.blackjack.encodings.shoe.register import fit_register
from qbj.blackjack.exact.rules import Shoe
from qbj.compilers.cache import cached_text
from qbj.devices.processors import Processor


class ShoeCircuit(NamedTuple):
    """A compiled circuit, which measures both strategy bits, his cards, the hole card and hers.

    Attributes:
        values: What each code of a controlled register stands for, as in `Register`.
        hole_values: The same for the hole card.
    """

    circuit: cirq.Circuit
    values: tuple[int, ...]
    hole_values: tuple[int, ...]


def compile_shoe(shoe: Shoe, draws: tuple[int, int], processor: Processor) -> ShoeCircuit | None:
    """Returns the circuit with so many registers for the player and the dealer, if it fits."""
    # Only the odds matter, so one deck and six have the same circuit.
    odds = tuple(count // math.gcd(*shoe) for count in shoe)
    build = functools.partial(_build, odds, draws, processor)
    text = cached_text(repr(("shoe", odds, draws, processor.fingerprint)), build)
    if not (stored := cirq.read_json(json_text=text)):
        return None
    circuit, values, hole_values = stored
    processor.validate(circuit)
    return ShoeCircuit(circuit, tuple(values), tuple(hole_values))


def _build(shoe: Shoe, draws: tuple[int, int], processor: Processor) -> str:
    register, hole = fit_register(shoe, controlled=True), fit_register(shoe, controlled=False)
    layout = find_layout(register, hole, draws, processor)
    if layout is None:
        return cirq.to_json(None)
    return cirq.to_json([lower(layout, register, hole, processor), register.values, hole.values])
