"""One deal with one move: its logical circuit, and that circuit on a device."""

import dataclasses

import cirq
import numpy as np

from qbj.blackjack.comparison.game import load_blackjack
from qbj.blackjack.comparison.strategies import StrategyLike, read_strategy
from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.payoffs import deal_payoffs
from qbj.blackjack.exact.policy import best_plays
from qbj.blackjack.exact.protocol import blackjack_protocol
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.ewl import (
    DEALER,
    PLAYER,
    SYMBOLIC_MOVE,
    ewl_circuit,
    move_parameters,
    round_parameters,
)
from qbj.circuits.measurements import with_one_measurement
from qbj.compilers.general import compile_circuits
from qbj.compilers.one_qubit import as_phased_xz
from qbj.devices.processors import Processor
from qbj.games.listed import scoring_readout
from qbj.games.moves import move_gate, move_matrix
from qbj.readouts.base import Outcome
from qbj.support.errors import InputError
from qbj.support.points import Points
from qbj.support.seeds import generator


@dataclasses.dataclass(frozen=True, eq=False)
class SingleDeal:
    """A deal and its move.

    Attributes:
        move: A unitary, or a gate with symbols.
        ewl: Whether J and J† stand around the move.
    """

    rules: Rules
    deal: Deal
    encoding: Encoding
    move: np.ndarray | cirq.Gate
    ewl: bool = True

    def round(self) -> "DealtRound":
        """Returns the logical circuit."""
        gate = self.move if isinstance(self.move, cirq.Gate) else move_gate(self.move)
        if self.ewl:
            opening = ewl_circuit(gate, PLAYER, DEALER)
        else:
            opening = cirq.Circuit.from_moments(cirq.X(DEALER), gate.on(PLAYER))
        built = self.encoding._round_(self.rules, self.deal, opening)
        return DealtRound(built.circuit.copy(), built.readout, self, built)

    def compiled(self, processor: Processor) -> CompiledRound:
        """Compiles the round. The move stays one `PhasedXZ`, even if it is the identity."""
        (compiled,) = self.encoding._compile_(self.rules, [self.deal], processor)
        if isinstance(self.move, cirq.Gate):
            circuit = _with_symbolic_move(compiled.circuit, self.move)
        else:
            values = {name: float(value) for name, value in move_parameters(self.move).items()}
            circuit = cirq.resolve_parameters(compiled.circuit, values)
        if not self.ewl:  # At γ = 0, J does nothing.
            circuit = cirq.resolve_parameters(circuit, {"gamma": 0.0, "theta": 0.0})
        return dataclasses.replace(compiled, circuit=circuit)

    def sample(self, gamma: float, theta: float, shots: int, seed: int) -> dict[Outcome, int]:
        """Counts how some rounds end on the logical circuit."""
        move = self.move
        if isinstance(move, cirq.Gate):
            move = move_matrix(cirq.resolve_parameters(move, {"gamma": gamma, "theta": theta}))
        angles = np.array([gamma if self.ewl else 0.0]), np.array([theta])
        parameters, rng = round_parameters(*angles, move[None]), generator(seed, self.deal)
        counts = self.encoding._sample_(self.rules, self.deal, parameters, shots, rng)
        return dict(sorted(counts.items()))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class DealtRound(Round):
    """A round that knows its deal, so that its encoding's own compiler can take it."""

    _single_deal: SingleDeal
    _as_built: Round


def chosen_move(
    rules: Rules, deal: Deal, strategy: StrategyLike, gamma: float, theta: float
) -> np.ndarray | cirq.Gate:
    """Returns the move that `strategy` plays on a deal, judged on the ideal game at (γ, θ)."""
    moves = read_strategy(strategy, rules, [deal]).choices[deal].moves
    if isinstance(moves, cirq.Gate):
        return moves
    if not isinstance(moves, str) and len(moves) == 1:
        return moves[0]
    (play,) = best_plays([deal_payoffs(rules, deal)], blackjack_protocol([gamma], [theta]), moves)
    return play.moves[0]


def share_on_chip(rules: Rules, strategy: str, gamma: float, theta: float) -> float:
    """Returns the chance that a round neither ends at the peek nor is declined."""
    point = Points.of({"gamma": np.array([gamma]), "theta": np.array([theta])})
    terms = load_blackjack(rules, "strategy", strategy).terms(point)
    return float(sum(term.weight[0] for term in terms))


def compile_round(round_: Round, processor: Processor) -> CompiledRound:
    """Compiles a round of ours as its encoding does, and an edited or foreign one gate by gate."""
    if isinstance(round_, DealtRound):
        built = round_._as_built
        if round_.circuit == built.circuit and round_.readout is built.readout:
            return round_._single_deal.compiled(processor)
    logical = with_one_measurement(round_.circuit)
    (circuit,) = compile_circuits([logical], processor)
    return CompiledRound(circuit, scoring_readout(round_.readout, logical), processor.name)


def _with_symbolic_move(circuit: cirq.Circuit, move: cirq.Gate) -> cirq.Circuit:
    native = as_phased_xz(move)
    if native is None:
        raise InputError(
            f"The move {move} cannot keep its symbols on a device. Write it as a "
            "cirq.PhasedXZGate, or as a power of X, Y or Z."
        )
    ours = cirq.parameter_names(SYMBOLIC_MOVE)

    def replaced(op: cirq.Operation) -> cirq.Operation:
        return native.on(*op.qubits) if ours & cirq.parameter_names(op) else op

    return cirq.Circuit.from_moments(*(cirq.Moment(map(replaced, moment)) for moment in circuit))
