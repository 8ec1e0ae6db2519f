"""The two players who share one bit, as a game of the pipeline."""

import dataclasses
import math
from statistics import NormalDist
from typing import Any

import numpy as np

from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.questions.coop.bell import bell_circuit, direction
from qbj.blackjack.questions.coop.game import coop_games
from qbj.blackjack.questions.coop.one_bit import (
    ADVANTAGE,
    PAIR_DIMENSIONS,
    PairStrategy,
    best_scores,
    pair_strategy,
)
from qbj.blackjack.questions.coop.result import Coop, describe_cards
from qbj.games.listed import Case, Game, ListedGame
from qbj.games.result import GameResult, game_result
from qbj.pipeline.run import Run
from qbj.pipeline.totals import Figures
from qbj.support.progress import notice

_SIGMAS = NormalDist().inv_cdf(0.99)
_AGREEMENT = {"00": 1, "01": -1, "10": -1, "11": 1}


class CoopPlay(ListedGame):
    """One deal, solved, with a case for each pair of cards that Alice and Bob may draw.

    Attributes:
        solved: Its result without a device.
    """

    kind = "coop"

    def __init__(self, rules: Rules, up: int, dealer: int, shoe: Hand) -> None:
        games = coop_games(rules, shoe)
        gains, baseline = games.gains[up - 1, dealer - 1], games.baseline[up - 1, dealer - 1]
        scores = best_scores(gains[None])
        classical, hyperbit, bound, unlimited = (
            float(baseline + score[0] / 2)
            for score in (scores.classical, scores.hyperbit, scores.bound, scores.unlimited)
        )
        strategy = pair_strategy(gains, scores.listens[0], scores.x[0])
        if strategy.dimensions > PAIR_DIMENSIONS:
            notice(
                f"The optimum needs {strategy.dimensions} dimensions, and one Bell pair has "
                f"{PAIR_DIMENSIONS}. The circuit plays the best one-pair strategy found."
            )
        super().__init__(coop_game(gains, baseline, strategy))
        self.solved = Coop(
            rules=rules,
            up=up,
            dealer=dealer,
            shoe=shoe,
            classical=classical,
            hyperbit=hyperbit,
            unlimited=unlimited,
            advantage=hyperbit - classical,
            bound=bound,
            dimensions=strategy.dimensions,
            circuit=self.ideal_value(),
            cards=describe_cards(games.ranks, gains, strategy),
        )

    def noisy_result(self, run: Run, figures: Figures) -> Coop:
        """Adds the raw value on a device; a single round cannot be mitigated."""
        noisy, error = float(figures.noisy[0]), float(figures.noisy_stderr[0])
        return dataclasses.replace(
            self.solved,
            **run.facts(Coop, figures.shots),
            **run.predicted_alone(figures),
            noisy=noisy,
            **dict.fromkeys(("stderr", "noisy_stderr"), None if math.isnan(error) else error),
            survives=noisy - _SIGMAS * error > self.solved.classical + ADVANTAGE / 2,
        )

    def about(self) -> dict[str, Any]:
        cards = {name: getattr(self.solved, name) for name in ("up", "dealer", "shoe")}
        return {"rules": self.solved.rules.to_dict(), **cards}

    @classmethod
    def result(cls, run: Run, by_case: bool = False) -> GameResult:
        about, figures = run.about, run.figures(run.asked)
        game = cls(Rules(**about["rules"]), about["up"], about["dealer"], tuple(about["shoe"]))
        return game_result(run, figures, game.noisy_result(run, figures))


def coop_game(gains: np.ndarray, baseline: float, strategy: PairStrategy) -> Game:
    """Returns a game whose value is Bob's expectation, with a case for each pair of cards.

    Args:
        gains: What hitting adds to twice his expectation, for her card and his.
        baseline: His expectation if he tosses a coin.
        strategy: Their measurements, and the cards on which he ignores her bit.
    """
    pairs = list(np.ndindex(gains.shape))
    weight = 1 / len(pairs)
    cases = []
    for hers, his in pairs:
        fixed = strategy.fixed[his]
        # He hits, +1, if their bits agree, unless his card alone decides.
        hits = {bits: fixed or agrees for bits, agrees in _AGREEMENT.items()}
        payoffs = {bits: baseline + gains[hers, his] * hits[bits] / 2 / weight for bits in hits}
        bob = (0.0, 0.0) if fixed else direction(strategy.y[his])
        circuit = bell_circuit(direction(strategy.x[hers]), bob)
        cases.append(Case(f"{hers} {his}", weight, circuit, payoffs))
    return Game("coop", cases)
