"""One deal with one move: its logical circuit, and that circuit on a device."""

import dataclasses

import cirq
import numpy as np

from qbj.blackjack.comparison.game import load_blackjack
from qbj.blackjack.comparison.points import one_point
from qbj.blackjack.comparison.strategies import StrategyLike, read_strategy
from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.registry import (
    EncodingLike,
    compile_deals,
    encoding_symbols,
    load_encoding,
)
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.exact.deals import Deal, DealLike, parse_deal
from qbj.blackjack.exact.payoffs import deal_payoffs
from qbj.blackjack.exact.policy import best_plays
from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.entangler import PAPER, Entangler, EntanglerLike, read_entangler
from qbj.blackjack.gates.ewl import DEALER, PLAYER, SYMBOLIC_MOVE, move_parameters
from qbj.circuits.measurements import with_one_measurement
from qbj.circuits.symbolic import gate_unitaries
from qbj.compilers.general import compile_circuits
from qbj.compilers.one_qubit import as_phased_xz
from qbj.devices.processors import Processor
from qbj.games.listed import scoring_readout
from qbj.games.moves import move_gate
from qbj.readouts.base import Outcome
from qbj.support.angles import Angle
from qbj.support.errors import InputError, truth
from qbj.support.points import Parameters, Points
from qbj.support.seeds import generator


@dataclasses.dataclass(frozen=True, eq=False)
class SingleDeal:
    """A deal and its move.

    Attributes:
        move: A unitary, or a gate with symbols.
        point: The values that were given for the symbols, each in an array of one.
        ewl: Whether J and J† stand around the move.
    """

    rules: Rules
    deal: Deal
    encoding: Encoding
    move: np.ndarray | cirq.Gate
    entangler: Entangler
    point: Parameters
    ewl: bool = True

    @property
    def keeps_classical_game(self) -> bool:
        return self.entangler.keeps_classical_game(self.point)

    def round(self) -> "DealtRound":
        """Returns the logical circuit."""
        gate = self.move if isinstance(self.move, cirq.Gate) else move_gate(self.move)
        if self.ewl:
            opening = self.entangler.opening(gate)
        else:
            opening = cirq.Circuit.from_moments(cirq.X(DEALER), gate.on(PLAYER))
        built = self.encoding._round_(self.rules, self.deal, opening)
        keeps = self.keeps_classical_game
        return DealtRound(
            built.circuit.copy(), built.readout, self, built, keeps_classical_game=keeps
        )

    def compiled(self, processor: Processor) -> CompiledRound:
        """Compiles the round. The move stays one `PhasedXZ`, even if it is the identity."""
        (compiled,) = compile_deals(
            self.rules, [self.deal], self.encoding, self.entangler, processor
        )
        circuit, values = compiled.circuit, self.entangler.start_parameters(np.zeros(()))
        if isinstance(self.move, cirq.Gate):
            circuit = _with_symbolic_move(circuit, self.move)
        else:
            values |= move_parameters(self.move)
        if not self.ewl:  # At γ = 0, J does nothing.
            values |= dict.fromkeys(("gamma", "theta"), np.zeros(()))
        circuit = cirq.resolve_parameters(circuit, {n: float(each) for n, each in values.items()})
        keeps = self.keeps_classical_game
        return dataclasses.replace(compiled, circuit=circuit, keeps_classical_game=keeps)

    def sample(self, shots: int, seed: int) -> dict[Outcome, int]:
        """Counts how some rounds end on the logical circuit."""
        move = self.move
        moves = gate_unitaries(move, self.point) if isinstance(move, cirq.Gate) else move[None]
        start = self.entangler.start_parameters(np.zeros(1))
        parameters, rng = (
            {**self.point, **start, **move_parameters(moves)},
            generator(seed, self.deal),
        )
        opening = self.entangler.open_opening()
        if not self.ewl:  # At γ = 0, J does nothing.
            opening = cirq.resolve_parameters(opening, {"gamma": 0.0})
        opened = self.encoding._with_opening_(opening)
        return dict(sorted(opened._sample_(self.rules, self.deal, parameters, shots, rng).items()))

    def share_on_chip(self, strategy: str) -> float | None:
        """Returns the chance that a round neither ends at the peek nor is declined, if known."""
        if not self.entangler.symbols <= self.point.keys():
            return None
        game = load_blackjack(self.rules, "strategy", strategy)
        terms = dataclasses.replace(game, entangler=self.entangler).terms(Points.of(self.point))
        return float(sum(term.weight[0] for term in terms))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class DealtRound(Round):
    """A round that knows its deal, so that its encoding's own compiler can take it."""

    _single_deal: SingleDeal
    _as_built: Round


def read_deal(
    deal: DealLike,
    rules: RulesLike,
    strategy: StrategyLike,
    encoding: EncodingLike,
    j: EntanglerLike,
    gamma: Angle,
    theta: Angle,
    params: cirq.Sweepable,
    ewl: bool = True,
    is_played: bool = False,
) -> SingleDeal:
    """Reads the arguments that `circuit`, `sample` and `compile` share.

    Unless the round `is_played`, a symbol needs a value only if the best move depends on it.
    """
    rules, entangler, ewl = load_rules(rules), read_entangler(j), truth("ewl", ewl)
    encoding, deal = load_encoding(encoding, rules), parse_deal(rules, deal)
    if not ewl and entangler is not PAPER:
        raise InputError("Without EWL there is no J. Leave out the entangler.")
    choice = read_strategy(strategy, rules, [deal]).choices[deal]
    symbols = entangler.symbols | choice.symbols | encoding_symbols(encoding, rules, [deal])
    moves = choice.moves
    is_chosen = not isinstance(moves, cirq.Gate) and (isinstance(moves, str) or len(moves) > 1)
    needed = symbols if is_played else entangler.symbols if is_chosen else ()
    point = one_point(gamma, theta, params, needed, symbols)
    if isinstance(moves, cirq.Gate):
        move: np.ndarray | cirq.Gate = moves
    elif is_chosen:
        protocol = entangler.protocol(point if ewl else point | {"gamma": np.zeros(1)})
        move = next(best_plays([deal_payoffs(rules, deal)], protocol, moves)).moves[0]
    else:
        move = np.asarray(moves[0])
    return SingleDeal(rules, deal, encoding, move, entangler, point, ewl)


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
