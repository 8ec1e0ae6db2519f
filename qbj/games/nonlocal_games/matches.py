"""A nonlocal game with a strategy, and the form in which the pipeline plays it."""

import abc
import copy
import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cirq
import numpy as np

from qbj.circuits.bits import as_strings
from qbj.devices.processors import Processor
from qbj.games.listed import Case, Game
from qbj.games.nonlocal_games.bell_test import judge, sampled_error, scores
from qbj.games.nonlocal_games.classical_value import ClassicalPlay, best_classical
from qbj.games.nonlocal_games.referees import Referee
from qbj.games.nonlocal_games.result import nonlocal_result
from qbj.games.nonlocal_games.strategies import QuantumStrategy
from qbj.games.result import GameResult, game_result
from qbj.games.swept import SweptGame
from qbj.pipeline.game import Term
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.run import Run
from qbj.readouts.base import Readout
from qbj.readouts.scoring import ScoringReadout
from qbj.simulators.distributions import every_string
from qbj.support.errors import InputError
from qbj.support.points import Points


class Match(abc.ABC):
    """A nonlocal game, with a quantum strategy and the best classical one.

    Attributes:
        questions: The sets of questions to play, shape (sets, players).
        weights: The chance of each set.
        is_sampled: Whether those are a random sample of the game's.
    """

    name: str
    questions: np.ndarray
    weights: np.ndarray
    is_sampled: bool = False
    strategy: QuantumStrategy
    has_strategy: bool = True
    classical: ClassicalPlay

    @abc.abstractmethod
    def payoffs(self, row: int) -> Mapping[str, float] | Readout:
        """Returns what scores one set of questions: 1 for a win, and otherwise 0."""

    def plan(self, pipeline: Pipeline) -> PlannedRun:
        return pipeline.plan(self.playable(pipeline.processor), Points.of({}))

    def playable(self, processor: Processor) -> "NonlocalPlay":
        """Returns the game for the pipeline, with its strategy fitted to a processor."""
        if not self.has_strategy:
            raise InputError(
                "There is nothing to run. Give a strategy, as state and measurements. One is found "
                "only for an XOR game: two players, who each answer a bit and win by whether the "
                "two are equal."
            )
        return NonlocalPlay(self, self.strategy.fitted(processor.graph))


class TabledMatch(Match):
    """A game that lists its questions and winning answers."""

    def __init__(self, name: str, referee: Referee, strategy: QuantumStrategy | None) -> None:
        self.name, self._wins, self.has_strategy = name, referee.wins, strategy is not None
        if strategy is not None:
            self.strategy = strategy
        self.questions, self.weights = referee.questions, referee.weights
        self.classical = best_classical(referee)

    def payoffs(self, row: int) -> dict[str, float]:
        answers = [each.answers for each in self.strategy.chosen(self.questions[row])]
        won = self._wins[row][np.ix_(*answers)].ravel()
        strings = as_strings(every_string(len(won).bit_length() - 1))
        return dict(zip(strings, won.astype(float).tolist(), strict=True))


class NonlocalPlay(SweptGame):
    """A match as a game of the pipeline, with a case for each set of questions."""

    kind = "nonlocal"
    is_raw = True  # A corrected chance of winning would prove nothing.

    def __init__(
        self,
        match: Match,
        strategy: QuantumStrategy,
        places: Mapping[cirq.Qid, cirq.Qid] | None = None,
    ) -> None:
        cases = []
        for row, questions in enumerate(match.questions.tolist()):
            # A sample may hold the same questions twice.
            name = f"draw {row}: " * match.is_sampled + " ".join(map(str, questions))
            circuit = strategy.circuit(questions)
            cases.append(Case(name, float(match.weights[row]), circuit, match.payoffs(row)))
        super().__init__(Game(match.name, cases), places)
        self._match = match
        self._region: frozenset[cirq.Qid] | None = None

    def within(self, region: frozenset[cirq.Qid]) -> "NonlocalPlay":
        """Returns the same game on the given qubits, placed among them by calibration."""
        _ = self._terms  # Worked out before the copy, so that every place has them.
        moved = copy.copy(self)
        moved._region, moved._places = region, None
        return moved

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, ScoringReadout]]:
        if self._region is not None:
            couplers = {k: v for k, v in processor.couplers.items() if self._region.issuperset(k)}
            processor = dataclasses.replace(processor, couplers=couplers)
        return super().compile(processor)

    def terms(self, points: Points) -> Iterator[Term]:
        assert len(points) == 1
        return iter(self._terms)

    def summary(self, two_qubit_gates: Sequence[int]) -> dict[str, Any]:
        bound = {"classical": self._match.classical.value, "sampled": self._match.is_sampled}
        place = {"place": " ".join(map(str, sorted(self._region)))} if self._region else {}
        return super().summary(two_qubit_gates) | bound | place

    def about(self) -> dict[str, Any]:
        return {"classical_strategy": self._match.classical.answers}

    @classmethod
    def result(cls, run: Run, by_case: bool = False) -> GameResult:
        figures = run.figures(run.asked, scores)
        _, p_value = judge(run.summary, figures)
        columns = {"classical": [run.summary["classical"]], "p_value": [p_value]}
        if run.summary["sampled"]:
            columns["stderr"] = [sampled_error(figures, "mitigated")]
            columns["noisy_stderr"] = [sampled_error(figures, "noisy")]
        return game_result(
            run, figures, nonlocal_result(run, figures) if run.about else None, **columns
        )

    @functools.cached_property
    def _terms(self) -> list[Term]:
        return list(super().terms(Points.of({})))
