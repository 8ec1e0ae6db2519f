"""An EWL game as a game of the pipeline: one circuit, in γ and the angles of each player's move."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import cirq
import numpy as np

from qbj.circuits.bits import as_strings
from qbj.compilers.general import compile_circuits
from qbj.devices.processors import Processor
from qbj.games.ewl.circuit import ewl_circuit, move_symbols
from qbj.games.ewl.payoffs import NoisyPayoffs, by_player, noisy_payoffs, predicted_payoffs
from qbj.games.ewl.result import EwlResult, ewl_point
from qbj.games.ewl.rules import EwlRules
from qbj.games.result import GameResult, game_result
from qbj.pipeline.game import Playable, Term
from qbj.pipeline.pipeline import Pipeline, PlannedRun
from qbj.pipeline.run import Run
from qbj.pipeline.totals import Figures
from qbj.readouts.scoring import ScoringReadout
from qbj.readouts.tables import TableReadout
from qbj.simulators.distributions import every_string
from qbj.support.angles import AngleRange, parse_range
from qbj.support.errors import InputError
from qbj.support.hashing import content_id
from qbj.support.points import Points
from qbj.theory.nash import Equilibria, find_equilibria

DEFAULT_GAMMAS = "0:pi/2:9"
MAX_GAMMAS = 2_000
MAX_ENTRIES = 1_000_000
"""The most payoffs in the tables of one result."""

Solved = Sequence[tuple[float, Equilibria]]
"""Some values of γ, each with its equilibria."""


@dataclasses.dataclass(frozen=True, eq=False)
class EwlPlay(Playable):
    """Each player is a case, and all are scored on the same shots.

    A point gives `gamma`, and as `move_0`, `move_1` and so on, the number of each player's move.
    """

    kind = "ewl"
    headline_symbols = ("gamma",)
    shares_shots = True

    name: str
    move_names: tuple[str, ...]
    rules: EwlRules

    def solve(self, gamma: AngleRange | None) -> Solved:
        """Reads the values of γ, and finds the equilibria at each."""
        rules, gammas = self.rules, parse_range(DEFAULT_GAMMAS if gamma is None else gamma, "gamma")
        most = min(MAX_GAMMAS, MAX_ENTRIES // (rules.players * len(rules.moves) ** rules.players))
        if len(gammas) > most:
            raise InputError(f"gamma has {len(gammas):,} points; this game takes at most {most:,}.")
        return [(each, find_equilibria(rules.table(each))) for each in gammas.tolist()]

    def points(self, solved: Solved) -> Points:
        """Returns, for each γ, every profile that one of its equilibria may play."""
        profiles = [np.unique(each.profiles[each.chances > 0], axis=0) for _, each in solved]
        moves = dict(zip(self._move_columns, np.concatenate(profiles).T.astype(float), strict=True))
        gammas = np.repeat([gamma for gamma, _ in solved], list(map(len, profiles)))
        return Points.of({"gamma": gammas, **moves})

    def plan(self, pipeline: Pipeline, solved: Solved) -> PlannedRun:
        if not len(points := self.points(solved)):
            raise InputError(
                "There is nothing to play on a device: the game has no pure equilibrium at any "
                "gamma."
            )
        return pipeline.plan(self, points)

    def ideal_result(self, solved: Solved) -> EwlResult:
        return self._result(solved, [None] * len(solved))

    def noisy_result(self, solved: Solved, run: Run, figures: Figures) -> EwlResult:
        """Takes the figures at `run.asked`, with the detail `by_player`."""
        gammas, profiles, paid = run.asked.columns["gamma"], self.profiles(run.asked), []
        model = None if run.prediction is None else run.prediction.figures(run.asked)
        for gamma, equilibria in solved:
            rows = np.flatnonzero(gammas.round(12) == np.round(gamma, 12))
            own = profiles[:, rows], equilibria
            predicted = [] if model is None else predicted_payoffs(model[rows], *own)
            paid.append(noisy_payoffs(figures[rows], *own)._replace(predicted=predicted))
        facts = run.facts(EwlResult, figures.shots)
        device = {name: facts[name] for name in facts.keys() - {"game", "players"}}
        return self._result(solved, paid, **device)

    def profiles(self, points: Points) -> np.ndarray:
        """Returns each player's move at each point, shape (players, points)."""
        return np.array([points.columns[name] for name in self._move_columns], dtype=int)

    def compile(self, processor: Processor) -> list[tuple[cirq.Circuit, ScoringReadout]]:
        (circuit,) = compile_circuits([ewl_circuit(self.rules.players)], processor)
        strings = as_strings(every_string(self.rules.players))
        tables = (dict(zip(strings, own, strict=True)) for own in self.rules.payoffs.tolist())
        return [(circuit, TableReadout.from_payoffs(table)) for table in tables]

    def terms(self, points: Points) -> Iterator[Term]:
        gammas, profiles = points.columns["gamma"], self.profiles(points)
        parameters = {"gamma": gammas}
        for player, moves in enumerate(profiles):
            parameters |= dict(zip(move_symbols(player), self._exponents[moves].T, strict=True))
        chances = np.array(list(map(self.rules.chances, gammas, profiles.T)))
        share = np.full(len(points), 1 / self.rules.players)
        for payoffs in self.rules.payoffs:
            yield Term(parameters, share, 0 * share, chances @ payoffs, chances)

    def identities(self, readouts: Sequence[ScoringReadout]) -> list[dict[str, Any]]:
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

    def about(self) -> dict[str, Any]:
        moves = np.ascontiguousarray(self.rules.moves, dtype=complex).view(float).tolist()
        payoffs = self.rules.payoffs.tolist()
        return {"name": self.name, "names": self.move_names, "payoffs": payoffs, "moves": moves}

    @classmethod
    def result(cls, run: Run, by_case: bool = False) -> GameResult:
        figures, own = run.figures(run.asked, by_player), None
        if about := run.about:
            rules = EwlRules(np.array(about["payoffs"]), np.array(about["moves"]).view(complex))
            game = cls(about["name"], tuple(about["names"]), rules)
            gammas = np.unique(run.asked.columns["gamma"]).tolist()
            solved = [(gamma, find_equilibria(rules.table(gamma))) for gamma in gammas]
            if solved := [each for each in solved if run.has(game.points([each])).all()]:
                own = game.noisy_result(solved, run, figures)
        by_each = list(map(tuple, figures.cases["noisy"].tolist()))
        return game_result(run, figures, own, by_player=by_each)

    def _result(self, solved: Solved, paid: Sequence[NoisyPayoffs | None], **run: Any) -> EwlResult:
        """Takes the equilibria at each γ, with their payoffs on a device if there is one."""
        rules, low, high = self.rules, solved[0][0], solved[-1][0]
        pairs = zip(solved, paid, strict=True)
        return EwlResult(
            game=self.name,
            players=rules.players,
            moves=self.move_names,
            thresholds=tuple(rules.thresholds(low, high) if len(solved) > 1 else ()),
            points=tuple(ewl_point(rules, self.move_names, *each, noisy) for each, noisy in pairs),
            _rules=rules,
            **run,
        )

    @property
    def _move_columns(self) -> list[str]:
        return [f"move_{player}" for player in range(self.rules.players)]

    @functools.cached_property
    def _exponents(self) -> np.ndarray:
        gates = map(cirq.PhasedXZGate.from_matrix, self.rules.moves)
        return np.array([(g.x_exponent, g.z_exponent, g.axis_phase_exponent) for g in gates], float)
