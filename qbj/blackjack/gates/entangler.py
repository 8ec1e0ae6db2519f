"""Any two-qubit circuit as J: its matrices, and the openings that it makes."""

import dataclasses
import functools
import itertools
import textwrap
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import cirq
import numpy as np
import sympy

from qbj.blackjack.exact import protocol
from qbj.blackjack.exact.symbolic import GAMMA
from qbj.blackjack.gates.dealer_move import DEALER_MOVE
from qbj.blackjack.gates.ewl import DEALER, PLAYER, SYMBOLIC_MOVE, entangle, ewl_circuit
from qbj.circuits.symbolic import gate_unitaries
from qbj.compilers.decomposition import elementary_operations
from qbj.devices.names import describe_gate
from qbj.support.errors import InputError, shown, unknown
from qbj.support.points import Parameters, count_points
from qbj.theory.ewl import Protocol
from qbj.theory.moves import NAMED_MOVES, is_complete

EntanglerLike: TypeAlias = str | cirq.Gate | cirq.Operation | cirq.AbstractCircuit

MAX_STEPS = 1_000

START = cirq.PhasedXZGate(x_exponent=sympy.Symbol("start_x"), z_exponent=0, axis_phase_exponent=0)
"""Flips the player's qubit before J. It is how he hits classically if J cannot be turned off."""

_PAIR = PLAYER, DEALER
_RESERVED = cirq.parameter_names([START, SYMBOLIC_MOVE, DEALER_MOVE])
_ROUNDING = 1e-9


@dataclasses.dataclass(frozen=True, eq=False)
class Entangler:
    """J, as a circuit on `PLAYER` and `DEALER`.

    Attributes:
        name: What results and records call it.
    """

    name: str
    circuit: cirq.FrozenCircuit

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset(cirq.parameter_names(self.circuit))

    @functools.cached_property
    def steps(self) -> list[cirq.Operation]:
        """J with every symbol in a `PhasedXZ` gate, which devices and fast simulators need."""
        steps = list(itertools.islice(_steps(self.circuit.all_operations()), MAX_STEPS + 1))
        if len(steps) > MAX_STEPS:
            raise InputError(f"An entangler may have at most {MAX_STEPS:,} gates.")
        return steps

    @functools.cached_property
    def json(self) -> str:
        """Its steps in Cirq's own gates, from which `from_json` gets the same matrices."""
        stock = (op if cirq.is_parameterized(op) else _as_matrix(op) for op in self.steps)
        try:
            return cirq.to_json(cirq.Circuit(stock), indent=None)
        except (TypeError, ValueError):
            raise InputError(
                f"The entangler {self.name} cannot run on a device: its angles may hold only sums, "
                "products and powers of symbols. Give any other function a symbol of its own."
            ) from None

    @classmethod
    def from_json(cls, name: str, text: str) -> "Entangler":
        return cls(name, cirq.read_json(json_text=text).freeze())

    def unitaries(self, parameters: Parameters) -> np.ndarray:
        """Returns J at each point, up to a phase: shape (points, 4, 4)."""
        if self is PAPER:
            return protocol.entangler(parameters["gamma"], parameters["theta"])
        whole = np.broadcast_to(np.eye(4), (count_points(parameters), 4, 4))
        for op in self.steps:
            if op.gate is None or not cirq.is_parameterized(op):
                whole = cirq.Circuit(op).unitary(_PAIR, _PAIR) @ whole
            else:
                factors = gate_unitaries(op.gate, parameters), np.eye(2)
                whole = np.kron(*factors[:: 1 if op.qubits == (PLAYER,) else -1]) @ whole
        return whole

    def protocol(self, parameters: Parameters) -> Protocol:
        return Protocol(self.unitaries(parameters), protocol.START)

    def keeps_classical_game(self, parameters: Parameters) -> bool:
        """Whether X is a plain hit at every point, and for any value of a symbol that has none.

        I always stands, since J† then undoes J.
        """
        if self is PAPER:
            return True
        chances = self.protocol(self._completed(parameters)).probabilities(NAMED_MOVES["X"])
        return bool((chances[:, 0b11] > 1 - _ROUNDING).all())

    @functools.cached_property
    def switch(self) -> frozenset[str] | None:
        """The symbols that turn J off when they are 0: γ, or else all. None if neither does."""
        for names in (frozenset({GAMMA.name}), self.symbols):
            (matrix,) = self.unitaries(self._completed({name: np.zeros(1) for name in names}))
            if cirq.allclose_up_to_global_phase(matrix, np.eye(4), atol=_ROUNDING):
                return names
        return None

    def opening(self, move: cirq.Gate) -> cirq.Circuit:
        """Takes |00⟩ to J†(S ⊗ I)J|01⟩, with J as it was written."""
        if self is PAPER:
            return ewl_circuit(move, *_PAIR)
        written = list(self.circuit.all_operations())
        return _joined([[cirq.X(DEALER), *written], [move.on(PLAYER)], _inverse(written)])

    def open_parts(self, dealer_moves: bool = False) -> list[list[cirq.Operation]]:
        """Returns the steps up to the moves, the moves with their symbols open, and J†."""
        start = [START.on(PLAYER)] * (self.switch is None)
        moves = [SYMBOLIC_MOVE.on(PLAYER), *[DEALER_MOVE.on(DEALER)] * dealer_moves]
        return [[*start, cirq.X(DEALER), *self.steps], moves, _inverse(self.steps)]

    def open_opening(self, dealer_moves: bool = False) -> cirq.Circuit:
        """Returns the opening that serves every move."""
        if self is PAPER and not dealer_moves:
            return ewl_circuit(None, *_PAIR)
        return _joined(self.open_parts(dealer_moves))

    def start_parameters(self, hits: np.ndarray) -> dict[str, np.ndarray]:
        """Returns the value of `START`'s symbol, if the open opening has it."""
        return {"start_x": hits.astype(float)} if self.switch is None else {}

    def _completed(self, parameters: Parameters) -> Parameters:
        """Gives each symbol that has no value one at which nothing special happens."""
        ones, names = np.ones(count_points(parameters)), sorted(self.symbols)
        return {name: ones / np.sqrt(2.1 + n) for n, name in enumerate(names)} | dict(parameters)


PAPER = Entangler("paper", cirq.FrozenCircuit(entangle(*_PAIR)))
_NAMED = {
    "paper": PAPER,
    "iswap": Entangler("iswap", cirq.FrozenCircuit(cirq.ISWAP(*_PAIR) ** (GAMMA / np.pi))),
}


def read_entangler(given: EntanglerLike) -> Entangler:
    """Reads the argument `entangler`. A circuit's first qubit, in sorted order, is the player's."""
    if isinstance(given, str) and given.strip().lower() in _NAMED:
        return _NAMED[given.strip().lower()]
    if not isinstance(given, cirq.Gate | cirq.Operation | cirq.AbstractCircuit):
        raise unknown("entangler", given, _NAMED, "or in Python a two-qubit gate or circuit")
    if cirq.qid_shape(given) != (2, 2):
        raise InputError(f"An entangler acts on two qubits, and {shown(given)} does not.")
    if isinstance(given, cirq.AbstractCircuit):
        qubits = _PAIR if given.all_qubits() == {*_PAIR} else sorted(given.all_qubits())
        circuit = given.unfreeze().transform_qubits(dict(zip(qubits, _PAIR, strict=True)))
    else:
        on_pair = given.on if isinstance(given, cirq.Gate) else given.with_qubits
        circuit = cirq.Circuit(on_pair(*_PAIR))
    operations = circuit.all_operations()
    gates = ", ".join(describe_gate(op.gate) if op.gate else "subcircuit" for op in operations)
    entangler = Entangler(textwrap.shorten(gates, 60, placeholder=" …"), circuit.freeze())
    check_free(entangler.symbols, "The entangler")
    if not is_complete(entangler.unitaries(entangler._completed({}))):
        raise InputError(f"The entangler {entangler.name} is not unitary: J†J must be I.")
    return entangler


def check_free(symbols: frozenset[str], owner: str) -> None:
    if taken := sorted(symbols & _RESERVED):
        raise InputError(f"{owner} uses the symbol {taken[0]}, which the moves need. Rename it.")


def _steps(operations: Iterable[cirq.Operation]) -> Iterator[cirq.Operation]:
    """Keeps a fixed gate whole, since a device may have it."""
    for op in operations:
        if op.gate is None or cirq.is_parameterized(op):
            steps = elementary_operations(op)
        else:
            steps = iter([op.untagged] if op.qubits else [])
        for step in steps:
            if not (cirq.is_parameterized(step) or cirq.has_unitary(step)):
                raise InputError(f"An entangler must be unitary, and {shown(step.gate)} is not.")
            yield step


def _inverse(operations: list[cirq.Operation]) -> list[cirq.Operation]:
    inverses = []
    for op in reversed(operations):
        if (inverse := cirq.inverse(op, None)) is not None:
            inverses.append(inverse)
        elif cirq.is_parameterized(op):
            inverses += _inverse(list(_steps([op])))
        else:
            inverses.append(_as_matrix(op) ** -1)
    return inverses


def _as_matrix(op: cirq.Operation) -> cirq.Operation:
    return cirq.MatrixGate(cirq.unitary(op)).on(*op.qubits)


def _joined(parts: Iterable[list[cirq.Operation]]) -> cirq.Circuit:
    return cirq.Circuit.from_moments(*(moment for part in parts for moment in cirq.Circuit(part)))
