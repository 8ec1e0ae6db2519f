"""The interface of an encoding: from rules and a deal to a circuit and its readout."""

import abc
import copy
import dataclasses
import functools
from collections import Counter
from collections.abc import Sequence

import cirq
import numpy as np

from qbj.blackjack.encodings.payoffs import IdealRun, Payoffs
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.ewl import DEALER, PLAYER, ewl_circuit
from qbj.circuits.bits import as_strings
from qbj.circuits.measurements import Measurements, with_one_measurement
from qbj.compilers.general import compile_circuits
from qbj.devices.processors import Processor
from qbj.readouts.base import Outcome
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout, tabulate
from qbj.simulators.responses import Response, ideal_response
from qbj.support.errors import InputError, shown
from qbj.support.points import Parameters
from qbj.support.progress import track

_RANDOM_BITS = cirq.Circuit(cirq.H.on_each(PLAYER, DEALER))


class Encoding(abc.ABC):
    """A way to write a round of blackjack as a circuit.

    A subclass defines `build`, and may set `name` and define `check`. It can then be passed as
    `encoding=` to `circuit`, `sample`, `sweep`, `compile` and `compare`.
    """

    # Whether all deals run one circuit, and so can be scored on the same shots.
    _shares_shots_ = False
    # What a round starts with, unless it is given a move.
    _opening_ = ewl_circuit(None, PLAYER, DEALER).freeze()

    @property
    def name(self) -> str:
        """What results and records call this encoding; by default, its class."""
        return type(self).__name__

    def check(self, rules: Rules) -> None:  # noqa: B027
        """Raises `InputError` for rules that this encoding cannot play. By default, none."""

    @abc.abstractmethod
    def build(
        self, rules: Rules, deal: Deal, opening: cirq.Circuit, player: cirq.Qid, dealer: cirq.Qid
    ) -> Round:
        """Writes one deal's round.

        Args:
            rules: The rules.
            deal: The three cards that the player sees.
            opening: J, the move and J†, which the circuit must start with.
            player: The player's strategy qubit. After the opening, 1 means that he hits.
            dealer: The dealer's. After the opening, 1 means that she draws.

        Returns:
            The circuit and its readout. Its measurements, under any keys, include both strategy
            qubits, and the readout gets all their bits in the order measured. It may be dynamic,
            as a `qbj.Case` may. Its own gates may hold any symbols, whose values come from
            `gamma`, `theta` and `params`.
        """

    def _with_opening_(self, opening: cirq.Circuit) -> "Encoding":
        """Returns the same encoding for another J."""
        if opening == self._opening_:
            return self
        other = copy.copy(self)
        object.__setattr__(other, "_opening_", opening.freeze())  # It may be a frozen dataclass.
        return other

    def _symbols_(self, rules: Rules, deals: Sequence[Deal]) -> frozenset[str]:
        """Returns the symbols in its own gates."""
        circuits = (self._round_(rules, deal, _RANDOM_BITS).circuit for deal in deals)
        return frozenset().union(*map(cirq.parameter_names, circuits))

    def _summary_(self, rules: Rules) -> dict[str, float]:
        """Returns more fields for a comparison, such as `run_out`."""
        return {}

    def _round_(self, rules: Rules, deal: Deal, opening: cirq.Circuit | None = None) -> Round:
        """Calls `build` and checks what it returns. By default the move stays symbolic."""
        opening = (self._opening_ if opening is None else opening).unfreeze()
        built = self.build(rules, deal, opening, PLAYER, DEALER)
        if not isinstance(built, Round):
            raise InputError(f"{self.name}.build must return a qbj.Round, not {shown(built)}.")
        return Round(with_one_measurement(built.circuit), built.readout)

    def _readout_(self, rules: Rules, deal: Deal) -> ScoringReadout:
        """Returns the logical circuit's readout as a table, with the chances that `tvd` needs."""
        # With both strategy bits random, each string has a quarter of its chance given its bits.
        round_ = self._round_(rules, deal, _RANDOM_BITS)
        measurements = Measurements.of(round_.circuit)
        measured = measurements.qubits
        if not {PLAYER, DEALER} <= set(measured):
            raise InputError(f"The circuit of {self.name} must measure both strategy qubits.")
        if isinstance(round_.readout, TableReadout):
            round_.readout.decode("0" * len(measured))  # Refuses another number of bits.
            legal = dict(round_.readout.legal)
        else:
            legal = tabulate(round_.readout, len(measured))
        # With symbols of its own, the chances are those at 0, and a run has each point's instead.
        zeros = {name: np.zeros(1) for name in cirq.parameter_names(round_.circuit)}
        (fields,) = ideal_response(round_.circuit).distribution(zeros).to_records()
        places = measured.index(PLAYER), measured.index(DEALER)
        for bits, outcome in legal.items():
            strategy_bits = "".join(bits[place] for place in places)
            legal[bits] = dataclasses.replace(outcome, strategy_bits=strategy_bits)
        ideal, ended = fields["probabilities"], "0" * measurements.has_loop
        chances = {bits: round(4 * ideal.get(bits + ended, 0.0), 6) for bits in legal}
        return TableReadout(places, legal, chances)._fitted_(measurements)

    def _compile_(
        self, rules: Rules, deals: Sequence[Deal], processor: Processor
    ) -> list[CompiledRound]:
        """Compiles each deal, with the move left symbolic."""
        compiled: dict[cirq.FrozenCircuit, cirq.Circuit] = {}
        rounds = []
        for deal in track(deals, "Compiling"):
            logical = self._round_(rules, deal).circuit.freeze()
            if logical not in compiled:
                (compiled[logical],) = compile_circuits([logical], processor)
            readout = self._readout_(rules, deal)
            rounds.append(CompiledRound(compiled[logical], readout, processor.name))
        return rounds

    def _ideal_runs_(
        self, rules: Rules, deals: Sequence[Deal], shots: int | None
    ) -> list[IdealRun]:
        """Prepares each deal's logical circuit for a sweep with `shots` rounds in all, or none."""
        circuits = [self._round_(rules, deal).circuit.freeze() for deal in deals]
        distinct = dict.fromkeys(circuits)
        responses = {each: ideal_response(each) for each in track(distinct, "Simulating the Hits")}
        return [
            functools.partial(run_ideally, responses[circuit], self._readout_(rules, deal))
            for deal, circuit in zip(deals, circuits, strict=True)
        ]

    def _sample_(
        self, rules: Rules, deal: Deal, parameters: Parameters, shots: int, rng: np.random.Generator
    ) -> Counter[Outcome]:
        """Counts how some rounds end on the logical circuit, at one point."""
        round_ = self._round_(rules, deal)
        sampled = ideal_response(round_.circuit).distribution(parameters).sampled(shots, [rng])
        has_loop = Measurements.of(round_.circuit).has_loop
        readout = self._readout_(rules, deal) if has_loop else round_.readout
        outcomes = readout.outcomes(next(sampled.weights()))
        if None in outcomes:
            illegal = next(s for s in as_strings(sampled.bits) if not readout.decode(s))
            raise InputError(
                f"Without noise the circuit of {self.name} gives {illegal}, which its readout "
                "calls illegal."
            )
        return Counter({outcome: count for outcome, count in outcomes.items() if outcome})


def run_ideally(
    response: Response,
    readout: ScoringReadout,
    parameters: Parameters,
    shots: int | None,
    rng: np.random.Generator,
) -> Payoffs:
    """An `IdealRun`, once given a response and a readout."""
    distribution = response.distribution(parameters)
    if shots is not None:
        distribution = distribution.sampled(shots, [rng] * len(distribution.shots))
    assert isinstance(readout, TableReadout)
    return Payoffs(readout.payoffs, readout._tally_(distribution).shares)
