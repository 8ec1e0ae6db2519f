"""Blackjack as a game of the pipeline: a case for each deal."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from qbj.blackjack.deals import Deal
from qbj.blackjack.payoffs import DealPayoffs, payoffs
from qbj.blackjack.rules import Rules
from qbj.devices.processors import Processor
from qbj.encodings.base import Encoding
from qbj.encodings.registry import EncodingLike, is_built_in, load_encoding
from qbj.encodings.round import CompiledRound
from qbj.games.base import Playable, Term
from qbj.games.strategies import Choice, Strategy, StrategyLike, read_strategy
from qbj.gates.ewl import round_parameters
from qbj.support.hashing import content_id
from qbj.support.points import Points
from qbj.theory.best_play import classical_expectation
from qbj.theory.ewl import blackjack_protocol
from qbj.theory.policy import Play, best_plays


@dataclasses.dataclass(frozen=True, eq=False)
class Blackjack(Playable):
    """Every deal of some rules, in one encoding. Its points have `gamma` and `theta`."""

    rules: Rules
    encoding: Encoding
    strategy: Strategy

    @property
    def deals(self) -> list[Deal]:
        return list(self.strategy.choices)

    @property
    def shares_shots(self) -> bool:
        return self.encoding._shares_shots_

    @property
    def key(self) -> object | None:
        return (self.rules, self.encoding) if is_built_in(self.encoding) else None

    def compile(self, processor: Processor) -> Sequence[CompiledRound]:
        return self.encoding._compile_(self.rules, self.deals, processor)

    def plays(self, points: Points) -> list[Play]:
        """Returns each deal's move at each point, and what it is worth in the ideal game."""
        protocol = blackjack_protocol(points.columns["gamma"], points.columns["theta"])
        alike: dict[Choice, list[DealPayoffs]] = defaultdict(list)
        for row in payoffs(self.rules):
            alike[self.strategy.choices[row.deal]].append(row)
        plays = {
            play.row.deal: play
            for choice, rows in alike.items()
            for play in best_plays(rows, protocol, choice.candidates(points.columns))
        }
        return [plays[deal] for deal in self.deals]

    def terms(self, points: Points) -> Iterator[Term]:
        gammas, thetas = points.columns["gamma"], points.columns["theta"]
        for play in self.plays(points):
            yield Term(
                parameters=round_parameters(gammas, thetas, play.moves),
                weight=play.round_weight,
                settled=play.settled_share,
                ideal=play.round_value,
                bit_chances=play.bits,
            )

    def identities(self, rounds: Sequence[CompiledRound]) -> list[dict[str, Any]]:
        rules = self.rules.to_dict()
        identities: list[dict[str, Any]] = [{"rules": rules, "deal": str(d)} for d in self.deals]
        if not is_built_in(self.encoding):
            for identity, compiled in zip(identities, rounds, strict=True):
                identity["scoring"] = content_id(compiled.readout.to_dict())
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
        return summary | ({"moves": moves} if (moves := self.strategy.id) else {})


def load_blackjack(rules: Rules, encoding: EncodingLike, strategy: StrategyLike) -> Blackjack:
    encoding = load_encoding(encoding, rules)
    deals = [row.deal for row in payoffs(rules)]
    return Blackjack(rules, encoding, read_strategy(strategy, rules, deals))


def controls_of(points: Points) -> Points:
    """Returns each point's classical control: γ = 0 at the same θ."""
    return Points.of({**points.columns, "gamma": np.zeros(len(points))})
