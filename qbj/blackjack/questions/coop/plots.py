"""The two-player games, ranked by what entanglement adds."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from qbj.blackjack.questions.coop.search import CoopGame
from qbj.reports.figures import AxesLike, panels


def ranking_figure(games: Sequence[CoopGame], cards: int, ax: AxesLike = None) -> Figure:
    """Draws falling advantages against their rank, with shoes that hold an ace marked apart."""
    ahead = [game for game in games if game.advantage]
    advantages = np.array([game.advantage for game in ahead])
    has_ace = np.array([1 in game.shoe for game in ahead], dtype=bool)
    title = f"Entanglement helps in {len(ahead):,} of the {len(games):,} games on {cards} cards"
    figure, (axes,) = panels(ax, title)
    axes.set(xlabel="rank", ylabel="hyperbit − classical, of the bet")
    ranks = np.arange(1, len(advantages) + 1)
    for label, chosen, marker in (("with an ace", has_ace, "o"), ("with no ace", ~has_ace, "x")):
        name = f"shoe {label} ({chosen.sum():,})"
        axes.plot(ranks[chosen], advantages[chosen], marker, markersize=4, label=name)
    axes.set(xlim=(0.8, 1.3 * max(len(ranks), 10)), xscale="log")
    axes.yaxis.set_major_formatter(PercentFormatter(1.0))
    axes.legend()
    return figure
