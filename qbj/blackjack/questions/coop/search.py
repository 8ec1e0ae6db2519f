"""Solves every two-player game on shoes of one size."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.questions.coop.game import coop_games
from qbj.blackjack.questions.coop.one_bit import best_scores
from qbj.support.progress import track

_SHOES_AT_ONCE = 256


@dataclasses.dataclass(frozen=True, slots=True)
class CoopGame:
    """One game's values, with the meanings that they have in `Coop`."""

    up: int
    dealer: int
    shoe: Hand
    classical: float
    hyperbit: float
    unlimited: float
    bound: float
    advantage: float


def ranked_games(rules: Rules, cards: int) -> tuple[CoopGame, ...]:
    """Returns the games on every shoe of `cards` cards, the largest advantage first."""
    ranks = range(1, len(rules.deck) + 1)
    shoes = sorted(itertools.combinations_with_replacement(ranks, cards), key=_distinct)
    # Shoes with as many distinct cards have matrices of one shape, so they are solved together.
    alike = [list(group) for _, group in itertools.groupby(shoes, key=_distinct)]
    batches = [
        group[start : start + _SHOES_AT_ONCE]
        for group in alike
        for start in range(0, len(group), _SHOES_AT_ONCE)
    ]
    games = [game for batch in track(batches, "Searching") for game in _solve(rules, batch)]
    # Many games share an advantage; rounding keeps their order from depending on the machine.
    games.sort(key=lambda game: (-round(game.advantage, 10), game.shoe, game.up, game.dealer))
    return tuple(games)


def _distinct(shoe: Hand) -> int:
    return len(set(shoe))


def _solve(rules: Rules, shoes: Sequence[Hand]) -> Iterator[CoopGame]:
    games = [coop_games(rules, shoe) for shoe in shoes]
    gains = np.array([each.gains for each in games])
    scores = best_scores(gains.reshape(-1, *gains.shape[-2:]))
    halves = np.array([scores.classical, scores.hyperbit, scores.unlimited, scores.bound]) / 2
    values = np.ravel([each.baseline for each in games]) + halves
    ups = range(1, len(rules.deck) + 1)
    for (shoe, up, dealer), row in zip(
        itertools.product(shoes, ups, ups), values.T.tolist(), strict=True
    ):
        classical, hyperbit, unlimited, bound = row
        yield CoopGame(
            up, dealer, shoe, classical, hyperbit, unlimited, bound, hyperbit - classical
        )
