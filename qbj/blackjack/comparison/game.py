"""Blackjack as a game of the pipeline: a case for each deal."""

import dataclasses
import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import cirq
import numpy as np

from qbj.blackjack.comparison.controls import CONTROL, WITNESS, Controls, control_label
from qbj.blackjack.comparison.result import Comparison, comparison
from qbj.blackjack.comparison.strategies import (
    ADAPTED,
    Choice,
    Strategy,
    StrategyLike,
    read_choice,
    read_dealer_move,
    read_strategy,
)
from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.payoffs import IdealRun
from qbj.blackjack.encodings.registry import (
    EncodingLike,
    compile_deals,
    encoding_symbols,
    is_built_in,
    load_encoding,
)
from qbj.blackjack.encodings.shoe.readout import ShoeReadout
from qbj.blackjack.exact.best_play import classical_expectation
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.payoffs import DealPayoffs, payoffs
from qbj.blackjack.exact.policy import Play, best_plays, move_set, play_with
from qbj.blackjack.exact.protocol import START
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.dealer_move import with_dealer_move
from qbj.blackjack.gates.entangler import (
    PAPER,
    Entangler,
    EntanglerLike,
    read_entangler,
)
from qbj.blackjack.gates.ewl import move_parameters, round_parameters
from qbj.devices.processors import Processor
from qbj.mitigation.base import Mitigation
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.run import Run
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout
from qbj.support.hashing import content_id
from qbj.support.points import Parameters, Points
from qbj.theory.ewl import Protocol
from qbj.theory.moves import NAMED_MOVES, MoveLike

Judge: TypeAlias = Callable[[Parameters], np.ndarray]
"""Gives each deal's noisy value at some values of the round's symbols: shape (deals, points)."""

_MOVE = ("move_x", "move_z", "move_axis")
_STILL = NAMED_MOVES["I"]
_CLASSICAL = Choice("classical", move_set("classical"))
# Noisy values come from single precision, so closer ones are tied and the first move is played.
_NOISY_TIE = 1e-6


@dataclasses.dataclass(frozen=True, eq=False)
class Blackjack(Playable):
    """Every deal of some rules, in one encoding. Its points have `gamma` and `theta`.

    Attributes:
        dealer: The dealer's move, if she has one. The player's best move is his best reply to it.
        judge: Values the moves for the strategy `adapted`, once the circuits are known.
    """

    kind = "blackjack"
    case_field = "deal"
    headline_symbols = ("gamma", "theta")
    move_fields = ("strategy", "moves")

    rules: Rules
    encoding: Encoding
    strategy: Strategy
    dealer: Choice | None = None
    judge: Judge | None = None
    entangler: Entangler = PAPER

    @property
    def deals(self) -> list[Deal]:
        return list(self.strategy.choices)

    @property
    def symbols(self) -> frozenset[str]:
        """The symbols in J, the encoding's gates and both sides' moves."""
        moves = self.strategy.symbols | (self.dealer.symbols if self.dealer else frozenset())
        return self._circuit_symbols | moves

    @functools.cached_property
    def controls(self) -> Controls:
        switch = self.entangler.switch
        keeps = {"theta", *self._circuit_symbols} - {"gamma", *(switch or ())}
        label = control_label(self.strategy.name, self.dealer is not None) if switch else CONTROL
        return Controls(label, tuple(sorted(keeps)))

    @functools.cached_property
    def opened(self) -> Encoding:
        """The encoding, with this game's J in its logical circuits."""
        return self.encoding._with_opening_(self.entangler.open_opening())

    @property
    def shares_shots(self) -> bool:
        return self.encoding._shares_shots_

    @property
    def key(self) -> object | None:
        is_known = is_built_in(self.encoding)
        return (
            (self.rules, self.encoding, self.dealer is None, self.entangler.json)
            if is_known
            else None
        )

    @functools.cached_property
    def own_circuits(self) -> list[cirq.Circuit]:
        deals = [] if is_built_in(self.encoding) else self.deals
        return [self.opened._round_(self.rules, deal).circuit for deal in deals]

    def recorded_readouts(self, setups: Sequence[Mapping[str, Any]]) -> list[ScoringReadout]:
        if not is_built_in(self.encoding):
            return [self.encoding._readout_(self.rules, deal) for deal in self.deals]
        kind = ShoeReadout if setups[0]["readout_kind"] == ShoeReadout._kind_ else TableReadout
        return [kind.from_dict(setup) for setup in setups]

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, ScoringReadout]]:
        moves_early = self.dealer is not None and self._is_custom
        rounds = compile_deals(
            self.rules, self.deals, self.encoding, self.entangler, processor, moves_early
        )
        # Deals that share a circuit go on sharing it.
        circuits = {id(each.circuit): each.circuit for each in rounds}
        if self.dealer is not None and not self._is_custom:
            circuits = {key: with_dealer_move(circuit) for key, circuit in circuits.items()}
        return [(circuits[id(each.circuit)], each.readout) for each in rounds]

    def terms(self, points: Points) -> Iterator[Term]:
        dealer = self._dealer_moves(points)
        plays = list(self._plays(points, dealer))
        moves = move_parameters(np.array([play.moves for play in plays]))
        shared = self._parameters(points, np.broadcast_to(_STILL, (len(points), 2, 2)), dealer)
        for index, play in enumerate(plays):
            own = {name: values[index] for name, values in moves.items()}
            parameters = self._classically(points, shared | own)
            yield Term(
                parameters=parameters,
                weight=play.round_weight,
                settled=play.settled_share,
                ideal=play.round_value,
                bit_chances=play.bits,
                shares=self._own_shares(index, parameters),
            )

    def identities(self, readouts: Sequence[ScoringReadout]) -> list[dict[str, Any]]:
        rules = self.rules.to_dict()
        identities: list[dict[str, Any]] = [{"rules": rules, "deal": str(d)} for d in self.deals]
        if not is_built_in(self.encoding):
            for identity, readout in zip(identities, readouts, strict=True):
                identity["scoring"] = content_id(readout.to_dict())
        return identities

    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        counts = zip(payoffs(self.rules), two_qubit_gates, strict=True)
        summary = {
            "rules": self.rules.to_dict(),
            "encoding": self.encoding.name,
            "strategy": self.strategy.name,
            "two_qubit_gates": float(sum(row.weight * count for row, count in counts)),
            "max_two_qubit_gates": max(two_qubit_gates),
            "classical": classical_expectation(self.rules),
            **self.encoding._summary_(self.rules),
        }
        if self.entangler is not PAPER:
            summary["entangler"] = self.entangler.name
            summary["entangler_id"] = content_id(self.entangler.json)
        # A name rounds a move's numbers, and two runs must not be taken for one.
        if moves := self.strategy.id:
            summary["moves"] = moves
        if self.dealer is not None:
            summary["dealer_move"] = self.dealer.name
            summary["moves"] = content_id([moves, self.dealer.fingerprint])
        return summary

    def about(self) -> dict[str, Any]:
        own = {} if self.entangler is PAPER else {"entangler": self.entangler.json}
        return own | {"controls": self.controls} if self._is_custom else {}

    @staticmethod
    def task_fields(values: Mapping[str, float]) -> dict[str, Any]:
        if values.keys() != {"gamma", "theta", *_MOVE}:
            return {"params": values}
        move = [values[name] for name in _MOVE]
        return {"gamma": values["gamma"], "theta": values["theta"], "move": move}

    @staticmethod
    def task_values(fields: Mapping[str, Any]) -> Mapping[str, float]:
        if "params" in fields:
            return fields["params"]
        move = zip(_MOVE, fields["move"], strict=True)
        return {"gamma": fields["gamma"], "theta": fields["theta"], **dict(move)}

    @classmethod
    def result(cls, run: Run, by_case: bool = False) -> Comparison:
        return comparison(run, by_case, with_focus=True)

    @classmethod
    def usual_mitigation(cls, run: Run, allowed: Sequence[Mitigation]) -> Sequence[Mitigation]:
        return allowed

    @classmethod
    def reportable(cls, run: Run) -> np.ndarray:
        """A point is finished only along with its classical control."""
        has_control = run.has(Controls.recorded(run).of(run.asked))
        # Format 1 has a fixed move at γ = 0, not the best classical play. It gets no control.
        if run.summary.get("format_version") == 1:
            has_control |= run.has(Controls("").of(run.asked))
        return has_control

    def _plays(self, points: Points, dealer: np.ndarray) -> Iterator[Play]:
        """Yields each deal's move at each point, and what it is worth in the ideal game."""
        rows, labels = payoffs(self.rules), dict.fromkeys(points.labels)
        if labels.keys() == {""} and self.judge is None:
            yield from self._chosen(points, dealer, label="")
            return
        moves = np.empty((len(rows), len(points), 2, 2), dtype=complex)
        for label in labels:
            at = np.flatnonzero(points.labels == label)
            moves[:, at] = self._moves(points[at], dealer[at], label)
        protocol = self._protocol(points)
        yield from map(play_with, rows, moves, protocol.probabilities(moves, dealer))

    def _moves(self, points: Points, dealer: np.ndarray, label: str) -> np.ndarray:
        if label in WITNESS:
            return NAMED_MOVES[WITNESS[label]]
        if self.judge is None:
            return np.array([play.moves for play in self._chosen(points, dealer, label)])
        candidates = np.array(move_set("pauli"))
        everywhere = (np.broadcast_to(move, dealer.shape) for move in candidates)
        tried = (self._classically(points, self._parameters(points, m, dealer)) for m in everywhere)
        values = np.array(list(map(self.judge, tried)))
        return candidates[np.argmax(values >= values.max(axis=0) - _NOISY_TIE, axis=0)]

    def _chosen(self, points: Points, dealer: np.ndarray, label: str) -> list[Play]:
        """Plays each deal with the best of its candidates in the ideal game."""
        protocol = self._protocol(points)
        alike: dict[Choice, list[DealPayoffs]] = defaultdict(list)
        for row, choice in zip(payoffs(self.rules), self.strategy.choices.values(), strict=True):
            alike[_CLASSICAL if label == CONTROL else choice].append(row)
        plays = {
            play.row.deal: play
            for choice, rows in alike.items()
            for play in best_plays(rows, protocol, choice.candidates(points.columns), dealer)
        }
        return [plays[deal] for deal in self.deals]

    def _dealer_moves(self, points: Points) -> np.ndarray:
        own = _STILL if self.dealer is None else self.dealer.candidates(points.columns)[0]
        return np.where((points.labels == "")[:, None, None], own, _STILL)

    def _parameters(
        self, points: Points, moves: np.ndarray, dealer: np.ndarray
    ) -> dict[str, np.ndarray]:
        parameters = round_parameters(points.columns["gamma"], points.columns["theta"], moves)
        parameters |= {name: points.columns[name] for name in sorted(self._circuit_symbols)}
        return parameters if self.dealer is None else parameters | dealer_parameters(dealer)

    def _classically(self, points: Points, parameters: Parameters) -> Parameters:
        """If J cannot be turned off, a control hits before J and makes no move, so J† undoes it."""
        if self.entangler.switch:
            return parameters
        is_control = points.labels == CONTROL
        start = self.entangler.start_parameters(is_control & (parameters["move_x"] > 0.5))
        return {**parameters, **start} | {
            n: np.where(is_control, 0.0, parameters[n]) for n in _MOVE
        }

    def _protocol(self, points: Points) -> Protocol:
        entanglers = self.entangler.unitaries(points.columns)
        if not self.entangler.switch:
            entanglers = np.where((points.labels == CONTROL)[:, None, None], np.eye(4), entanglers)
        return Protocol(entanglers, START)

    def _own_shares(self, deal: int, parameters: Parameters) -> np.ndarray | None:
        """Symbols in an encoding's own gates may change what its card qubits ideally show."""
        if not self._encoding_symbols:
            return None
        return self._ideal_runs[deal](parameters, None, np.random.default_rng(0)).shares

    @functools.cached_property
    def _ideal_runs(self) -> list[IdealRun]:
        opening = self.entangler.open_opening(self.dealer is not None)
        return self.encoding._with_opening_(opening)._ideal_runs_(self.rules, self.deals, None)

    @functools.cached_property
    def _encoding_symbols(self) -> frozenset[str]:
        return encoding_symbols(self.encoding, self.rules, self.deals)

    @property
    def _circuit_symbols(self) -> frozenset[str]:
        return self.entangler.symbols | self._encoding_symbols

    @property
    def _is_custom(self) -> bool:
        """Whether its circuits have other symbolic gates than the paper's J and the moves."""
        return self.entangler is not PAPER or bool(self._encoding_symbols)


def dealer_parameters(moves: np.ndarray) -> dict[str, np.ndarray]:
    """Returns the values of `DEALER_MOVE`'s symbols for some unitaries."""
    return {name.replace("move", "dealer"): each for name, each in move_parameters(moves).items()}


def load_blackjack(
    rules: Rules,
    encoding: EncodingLike,
    strategy: StrategyLike,
    dealer_move: MoveLike | None = None,
    on_device: bool = False,
    entangler: EntanglerLike = "paper",
) -> Blackjack:
    """Reads the arguments that say which game is played. `adapted` needs to be `on_device`."""
    encoding = load_encoding(encoding, rules)
    deals = [row.deal for row in payoffs(rules)]
    if on_device and isinstance(strategy, str) and strategy.strip().lower() == ADAPTED:
        chosen = Strategy(ADAPTED, dict.fromkeys(deals, read_choice("best")))
    else:
        chosen = read_strategy(strategy, rules, deals)
    dealer = None if dealer_move is None else read_dealer_move(dealer_move)
    return Blackjack(rules, encoding, chosen, dealer, entangler=read_entangler(entangler))
