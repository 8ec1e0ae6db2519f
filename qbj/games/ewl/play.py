"""An EWL game as a game of the pipeline: one circuit, in γ and the angles of each player's move."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import cirq
import numpy as np
import sympy

from qbj.blackjack.encodings.round import CompiledRound
from qbj.circuits.measurements import KEY, as_strings
from qbj.compilers.general import compile_circuits
from qbj.devices.processors import Processor
from qbj.games.ewl.rules import EwlRules
from qbj.pipeline.game import Playable, Term
from qbj.readouts.tables import TableReadout
from qbj.simulators.distributions import every_string
from qbj.support.hashing import content_id
from qbj.support.points import Points
from qbj.theory.nash import Equilibria

GAMMA = sympy.Symbol("gamma")
_ANGLES = ("x", "z", "axis")


@dataclasses.dataclass(frozen=True, eq=False)
class EwlPlay(Playable):
    """Each player is a case, and all are scored on the same shots.

    A point gives `gamma`, and as `move_0`, `move_1` and so on, the number of each player's move.
    """

    name: str
    move_names: tuple[str, ...]
    rules: EwlRules

    @property
    def shares_shots(self) -> bool:
        return True

    def points(self, gammas: np.ndarray, equilibria: Sequence[Equilibria]) -> Points:
        """Returns, for each γ, every profile that one of its equilibria may play."""
        profiles = [np.unique(each.profiles[each.chances > 0], axis=0) for each in equilibria]
        moves = dict(zip(self._move_columns, np.concatenate(profiles).T.astype(float), strict=True))
        return Points.of({"gamma": np.repeat(gammas, list(map(len, profiles))), **moves})

    def profiles(self, points: Points) -> np.ndarray:
        """Returns each player's move at each point, shape (players, points)."""
        return np.array([points.columns[name] for name in self._move_columns], dtype=int)

    def compile(self, processor: Processor) -> list[CompiledRound]:
        (circuit,) = compile_circuits([ewl_circuit(self.rules.players)], processor)
        strings = as_strings(every_string(self.rules.players))
        tables = (dict(zip(strings, own, strict=True)) for own in self.rules.payoffs.tolist())
        return [
            CompiledRound(circuit, TableReadout.from_payoffs(t), processor.name) for t in tables
        ]

    def terms(self, points: Points) -> Iterator[Term]:
        gammas, profiles = points.columns["gamma"], self.profiles(points)
        parameters = {"gamma": gammas}
        for player, moves in enumerate(profiles):
            parameters |= dict(zip(_symbols(player), self._exponents[moves].T, strict=True))
        chances = np.array(list(map(self.rules.chances, gammas, profiles.T)))
        share = np.full(len(points), 1 / self.rules.players)
        for payoffs in self.rules.payoffs:
            yield Term(parameters, share, 0 * share, chances @ payoffs, chances)

    def identities(self, rounds: Sequence[CompiledRound]) -> list[dict[str, Any]]:
        return [
            {"game": self.name, "case": f"player {player}", "scoring": content_id(payoffs)}
            for player, payoffs in enumerate(self.rules.payoffs.tolist())
        ]

    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        return {
            "game": f"{self.name} with the moves {', '.join(self.move_names)}",
            "players": self.rules.players,
            "move_angles": self._exponents.round(12).tolist(),
            "two_qubit_gates": two_qubit_gates[0],
            "max_two_qubit_gates": two_qubit_gates[0],
        }

    @property
    def _move_columns(self) -> list[str]:
        return [f"move_{player}" for player in range(self.rules.players)]

    @functools.cached_property
    def _exponents(self) -> np.ndarray:
        gates = map(cirq.PhasedXZGate.from_matrix, self.rules.moves)
        return np.array([(g.x_exponent, g.z_exponent, g.axis_phase_exponent) for g in gates], float)


def ewl_circuit(players: int) -> cirq.Circuit:
    """Returns J, the moves and J†, with three CNOTs for each player after the first.

    J is a rotation of the first qubit about X, between a chain of CNOTs and its inverse. The first
    of those chains would do nothing to |0…0⟩.
    """
    qubits = cirq.LineQubit.range(players)
    chain = list(map(cirq.CNOT, qubits, qubits[1:]))
    # For two players, S turns X⊗X into Y⊗Y.
    angle, frame = (GAMMA, cirq.S.on_each(qubits)) if players == 2 else (-GAMMA, [])
    entangle = [cirq.rx(angle).on(qubits[0]), *chain, *frame]
    moves = []
    for player, qubit in enumerate(qubits):
        x, z, axis = map(sympy.Symbol, _symbols(player))
        moves.append(cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=axis)(qubit))
    circuit = cirq.Circuit(entangle, moves, cirq.inverse(entangle), chain)
    return circuit + cirq.Moment(cirq.measure(*qubits, key=KEY))


def _symbols(player: int) -> list[str]:
    return [f"{angle}_{player}" for angle in _ANGLES]
