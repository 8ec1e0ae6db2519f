"""The GHZ parity game for any number of players, on a tree of the chip's best qubits."""

import heapq
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cirq
import numpy as np

from qbj.devices.processors import Processor
from qbj.games.nonlocal_games import ghz_game
from qbj.games.nonlocal_games.matches import Match, NonlocalPlay
from qbj.games.nonlocal_games.parity import ParityReadout
from qbj.games.nonlocal_games.strategies import Measurement, QuantumStrategy, seats

# One more link on the way from the root takes a layer of CZs and one of rotations.
_LINK_NS = 65.0
# By default, every question is asked up to this many players, and a sample of this size beyond.
# The chance of winning hardly depends on the question, so a small sample tells it well.
_LISTED_PLAYERS = 10
_SAMPLE = 32


class GhzMatch(Match):
    """Every set of questions if there are at most `most`, and otherwise a sample of that many."""

    def __init__(self, players: int, most: int | None, seed: int) -> None:
        if most is None:
            most = ghz_game.count_questions(players) if players <= _LISTED_PLAYERS else _SAMPLE
        self.name = f"ghz:{players}"
        self.is_sampled = ghz_game.count_questions(players) > most
        if self.is_sampled:
            self.questions = ghz_game.draw_questions(players, most, np.random.default_rng(seed))
        else:
            self.questions = ghz_game.every_question(players)
        self.weights = np.full(len(self.questions), 1 / len(self.questions))
        self.strategy = _strategy(range(players - 1))
        self.classical = ghz_game.best_classical(players)
        self._parities = ghz_game.winning_parities(self.questions).tolist()

    def payoffs(self, row: int) -> ParityReadout:
        return ParityReadout(self.questions.shape[1], self._parities[row])

    def playable(self, processor: Processor) -> NonlocalPlay:
        players = self.questions.shape[1]
        if players > len(processor.graph):
            return NonlocalPlay(self, self.strategy)  # The compiler refuses a device too small.
        links = _link_errors(processor)
        tree = min(_grown(processor, links, root, players) for root in processor.graph)
        places: dict[cirq.Qid, cirq.Qid] = {cirq.LineQubit(n): q for n, q in enumerate(tree.qubits)}
        return NonlocalPlay(self, _strategy(tree.parents), places)


class _Tree(NamedTuple):
    """Qubits in the order in which they join, and for each but the first, which one it copies."""

    error: float
    qubits: list[cirq.Qid]
    parents: list[int]


def _strategy(parents: Sequence[int]) -> QuantumStrategy:
    qubits = seats([1] * (len(parents) + 1))
    (root, *others) = line = [qubit for (qubit,) in qubits]
    state = [cirq.H(root), *map(cirq.CNOT, (line[parent] for parent in parents), others)]
    # X for the question 0, and Y for 1.
    turns = cirq.H, cirq.X**0.5
    measurements = [[Measurement([turn(qubit)], (0, 1)) for turn in turns] for qubit in line]
    return QuantumStrategy(state, qubits, measurements)


def _link_errors(processor: Processor) -> dict[cirq.Qid, dict[cirq.Qid, float]]:
    """Estimates the chance that copying a qubit to a neighbour, and reading it, loses the game."""

    def error(parent: cirq.Qid, child: cirq.Qid) -> float:
        coupler = processor.coupler(parent, child)
        # Of the 15 two-qubit Pauli errors, 8 change a parity.
        return 8 / 15 * (coupler.pauli + coupler.coherent) + _own_error(processor, child)

    return {a: {b: error(a, b) for b in processor.graph[a]} for a in processor.graph}


def _own_error(processor: Processor, qubit: cirq.Qid) -> float:
    errors = processor.qubits[qubit]
    return (errors.zero_readout + errors.one_readout) / 2 + 2 * errors.gate


def _grown(
    processor: Processor,
    links: Mapping[cirq.Qid, Mapping[cirq.Qid, float]],
    root: cirq.Qid,
    size: int,
) -> _Tree:
    """Adds the cheapest neighbour, again and again. Depth costs too, since the others must wait."""
    rates = processor.qubits[root]
    waiting = _LINK_NS * (rates.decay_per_ns / 2 + rates.dephasing_per_ns) / 2
    numbers, parents, total = {root: 0}, [], _own_error(processor, root)
    frontier = [(error, 1, qubit, 0) for qubit, error in links[root].items()]
    heapq.heapify(frontier)
    while len(numbers) < size:
        cost, depth, qubit, parent = heapq.heappop(frontier)
        if qubit in numbers:
            continue
        numbers[qubit] = len(numbers)
        parents.append(parent)
        total += cost
        for other, error in links[qubit].items():
            heapq.heappush(frontier, (error + depth * waiting, depth + 1, other, numbers[qubit]))
    return _Tree(total, list(numbers), parents)
