"""Every two-player game on shoes of one size, ranked by what entanglement adds."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from qbj.api.grids import column
from qbj.api.results import Tabular
from qbj.blackjack.rule_files import RulesLike, load_rules
from qbj.blackjack.rules import Hand, Rules
from qbj.support.errors import whole_number
from qbj.support.files import FilePath
from qbj.support.progress import track
from qbj.theory.coop_game import COOP_RULES, MIN_SHOE, coop_games
from qbj.theory.one_bit import best_scores

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.plots.figures import AxesLike

MAX_CARDS = 6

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


@dataclasses.dataclass(frozen=True)
class CoopSearch(Tabular):
    """Every game on a shoe of `cards` cards, the largest advantage first."""

    rules: Rules
    cards: int
    games: tuple[CoopGame, ...]

    _table = "games"

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws each advantage against its rank, and saves that if given a path."""
        from qbj.plots.coop import ranking_figure
        from qbj.plots.figures import save_figure

        ahead = [game for game in self.games if game.advantage]
        figure = ranking_figure(
            column(ahead, "advantage"),
            np.array([1 in game.shoe for game in ahead], dtype=bool),
            f"Entanglement helps in {len(ahead):,} of the {len(self.games):,} games "
            f"on {self.cards} cards",
            ax=ax,
        )
        return save_figure(figure, path)


def search_coop(cards: int = 4, *, rules: RulesLike | None = None) -> CoopSearch:
    """Solves `coop` for every up card of Bob's, every up card of the dealer's and every shoe.

    Args:
        cards: The size of the shoe, from 3 to 6. Four cards of ten ranks make 71,500 games.
        rules: As in `coop`.
    """
    rules = load_rules(COOP_RULES if rules is None else rules)
    cards = whole_number("cards", cards, MIN_SHOE, MAX_CARDS)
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
    return CoopSearch(rules, cards, tuple(games))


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
