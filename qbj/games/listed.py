"""A game that lists its circuits: the way in for games of the user's own."""

import dataclasses
import functools
import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cirq
import numpy as np

from qbj.circuits.measurements import Measurements, with_one_measurement
from qbj.compilers.general import compile_circuits
from qbj.devices.processors import Processor
from qbj.games.game_files import check_name
from qbj.games.result import GameResult, game_result
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.run import Run
from qbj.readouts.base import Readout
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout, tabulate
from qbj.simulators.responses import Response, ideal_response
from qbj.support.errors import InputError, listed, shown
from qbj.support.hashing import content_id
from qbj.support.points import Points

MAX_CASES = 10_000


@dataclasses.dataclass(frozen=True)
class Case:
    """One way that a game can go, such as one pair of questions or one move of an opponent.

    Attributes:
        name: What results and records call it.
        weight: Its probability.
        circuit: Its circuit on any qubits, which may hold symbols. It may measure and reset
            anywhere, and have classical control and `repeat_until` loops.
        payoffs: What each bit string pays, or a `Readout`. A string with no payoff is illegal.
            The bits are in the order measured: moment by moment, then as the operations and their
            qubits are listed. A key that a loop measures counts once, by its last record.
        keys: If given, only the last record of each of these keys counts, in this order.
    """

    name: str
    weight: float
    circuit: cirq.Circuit
    payoffs: Mapping[str, float] | Readout
    keys: Sequence[str] | None = None


@dataclasses.dataclass(frozen=True)
class Game:
    """A game for `qbj.play`. Its value is the weighted mean of its cases' payoffs.

    Attributes:
        name: What results and records call it.
        cases: Up to 10,000 cases, whose weights add up to 1. They share one place on the device.
    """

    name: str
    cases: Sequence[Case]

    def __post_init__(self) -> None:
        check_name(self.name)
        cases = tuple(self.cases) if isinstance(self.cases, Sequence | Iterator) else ()
        if not (0 < len(cases) <= MAX_CASES and all(isinstance(case, Case) for case in cases)):
            raise InputError(
                f"cases must list 1 to {MAX_CASES:,} of qbj.Case, not {shown(self.cases)}."
            )
        weights = [case.weight for case in cases]
        are_chances = all(isinstance(each, numbers.Real) and float(each) >= 0 for each in weights)
        if not (are_chances and math.isclose(sum(weights), 1, abs_tol=1e-9)):
            raise InputError(f"The cases' weights must be chances that sum to 1: {shown(weights)}.")
        if len({str(case.name) for case in cases}) < len(cases):
            raise InputError("Each case needs a name of its own.")
        object.__setattr__(self, "cases", cases)


class ListedGame(Playable):
    """Plays a `Game`. Its ideal value comes from its own circuits, before they are compiled.

    Args:
        game: The game.
        places: The device qubit for each of the game's; by default, the best by calibration.
    """

    kind = "listed"

    def __init__(self, game: Game, places: Mapping[cirq.Qid, cirq.Qid] | None = None) -> None:
        self._game, self._places = game, places
        # Cases that hold one circuit object have it checked, compiled and simulated once.
        held = [(id(case.circuit), repr(case.keys)) for case in game.cases]
        distinct = dict(zip(held, game.cases, strict=True))
        numbers = {key: number for number, key in enumerate(distinct)}
        self._circuits = [_circuit(case) for case in distinct.values()]
        self._circuit_of = [numbers[each] for each in held]
        measured = list(map(Measurements.of, self._circuits))
        self._readouts = [
            _fitted(_readout(case, len(measured[index].qubits)), measured[index])
            for case, index in zip(game.cases, self._circuit_of, strict=True)
        ]
        self._symbols = [sorted(cirq.parameter_names(circuit)) for circuit in self._circuits]

    @property
    def symbols(self) -> frozenset[str]:
        return frozenset().union(*self._symbols)

    @property
    def own_circuits(self) -> Sequence[cirq.Circuit]:
        return self._circuits

    def recorded_readouts(self, setups: Sequence[Mapping[str, Any]]) -> list[ScoringReadout]:
        return self._readouts

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, ScoringReadout]]:
        circuits = compile_circuits(self._circuits, processor, places=self._places)
        pairs = zip(self._circuit_of, self._readouts, strict=True)
        return [(circuits[index], readout) for index, readout in pairs]

    def terms(self, points: Points) -> Iterator[Term]:
        # Cases with no symbols are the same at every point, and then one task serves them all.
        everywhere = np.ones(len(points))
        cases = zip(self._game.cases, self._circuit_of, self._readouts, strict=True)
        for case, index, readout in cases:
            parameters = {name: points.columns[name] for name in self._symbols[index]}
            tally = readout._tally_(self._responses[index].distribution(parameters))
            yield Term(
                parameters=parameters,
                weight=float(case.weight) * everywhere,
                settled=0 * everywhere,
                ideal=tally.payoff * everywhere,
                bit_chances=readout._bit_chances_(tally) * everywhere[:, None],
            )

    def ideal_value(self) -> float:
        """Returns the value of a game with no symbols, from its own circuits."""
        return float(sum(term.weight[0] * term.ideal[0] for term in self.terms(Points.of({}))))

    def identities(self, readouts: Sequence[ScoringReadout]) -> list[dict[str, Any]]:
        return self._identities

    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        weights = [float(case.weight) for case in self._game.cases]
        return {
            "game": str(self._game.name),
            "weights": content_id(weights),
            "two_qubit_gates": round(float(np.dot(weights, two_qubit_gates)), 12),
            "max_two_qubit_gates": max(two_qubit_gates),
        }

    @classmethod
    def result(cls, run: Run, by_case: bool = False) -> GameResult:
        return game_result(run, run.figures(run.asked))

    @functools.cached_property
    def _identities(self) -> list[dict[str, Any]]:
        name = str(self._game.name)
        return [
            {"game": name, "case": str(case.name), "scoring": content_id(readout.to_dict())}
            for case, readout in zip(self._game.cases, self._readouts, strict=True)
        ]

    @functools.cached_property
    def _responses(self) -> list[Response]:
        return [ideal_response(circuit) for circuit in self._circuits]


def _circuit(case: Case) -> cirq.Circuit:
    if not isinstance(case.circuit, cirq.AbstractCircuit):
        raise InputError(f"The case {shown(case.name)} needs a cirq.Circuit.")
    try:
        keys = [case.keys] if isinstance(case.keys, str) else case.keys
        keys = None if keys is None else list(map(str, listed("keys", keys, "['a', 'b']")))
        return with_one_measurement(case.circuit, keys)
    except InputError as error:
        raise InputError(f"The case {shown(case.name)}: {error}") from None


def _readout(case: Case, width: int) -> ScoringReadout:
    try:
        if not isinstance(case.payoffs, Readout):
            return _scoring(TableReadout.from_payoffs(case.payoffs), width)
        readout = _scoring(case.payoffs, width)
    except InputError as error:
        raise InputError(f"The case {shown(case.name)}: {error}") from None
    if not isinstance(readout, TableReadout):
        return readout
    # The circuit may have been edited, so the table's own chances are not relied on.
    return TableReadout.from_payoffs({bits: end.payoff for bits, end in readout.legal.items()})


def scoring_readout(readout: Readout, circuit: cirq.Circuit) -> ScoringReadout:
    """Returns any readout of a circuit in a form that the pipeline can use."""
    measurements = Measurements.of(circuit)
    return _fitted(_scoring(readout, len(measurements.qubits)), measurements)


def _fitted(readout: ScoringReadout, measurements: Measurements) -> ScoringReadout:
    if isinstance(readout, TableReadout):
        return readout._fitted_(measurements)
    if measurements.has_loop:
        raise InputError("A circuit with a loop needs payoffs or a qbj.TableReadout.")
    return readout


def _scoring(readout: Readout, width: int) -> ScoringReadout:
    if not isinstance(readout, ScoringReadout):
        legal = tabulate(readout, width)
        return TableReadout.from_payoffs({bits: end.payoff for bits, end in legal.items()})
    readout.decode("0" * width)  # Refuses another number of bits.
    return readout
