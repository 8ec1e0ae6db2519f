"""Every two-player game on shoes of one size, ranked by what entanglement adds."""

import dataclasses
from typing import TYPE_CHECKING

from qbj.blackjack.exact.rule_files import RulesLike, load_rules
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.questions.coop.game import COOP_RULES, MIN_SHOE
from qbj.blackjack.questions.coop.search import CoopGame, ranked_games
from qbj.reports.results import Tabular
from qbj.support.errors import whole_number
from qbj.support.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from qbj.reports.figures import AxesLike

MAX_CARDS = 6


@dataclasses.dataclass(frozen=True)
class CoopSearch(Tabular):
    """Every game on a shoe of `cards` cards, the largest advantage first."""

    rules: Rules
    cards: int
    games: tuple[CoopGame, ...]

    _table = "games"

    def plot(self, path: FilePath | None = None, *, ax: "AxesLike" = None) -> "Figure":
        """Draws each advantage against its rank, and saves that if given a path."""
        from qbj.blackjack.questions.coop.plots import ranking_figure
        from qbj.reports.figures import save_figure

        return save_figure(ranking_figure(self.games, self.cards, ax), path)


def search_coop(cards: int = 4, *, rules: RulesLike | None = None) -> CoopSearch:
    """Solves `coop` for every up card of Bob's, every up card of the dealer's and every shoe.

    Args:
        cards: The size of the shoe, from 3 to 6. Four cards of ten ranks make 71,500 games.
        rules: As in `coop`.

    Returns:
        Every game, the largest advantage first.

    Raises:
        InputError: If `cards` is out of range, or the rules cannot be read.

    Example:
        >>> len(qbj.search_coop(3, rules="snackjack").games)
        90
    """
    rules = load_rules(COOP_RULES if rules is None else rules)
    cards = whole_number("cards", cards, MIN_SHOE, MAX_CARDS)
    return CoopSearch(rules, cards, ranked_games(rules, cards))
