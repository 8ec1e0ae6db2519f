"""Total-dependent strategy: one decision for each total and up card, as on a printed chart."""

import functools
import math

from qbj.blackjack.charts.cells import TotalStrategy, cells
from qbj.blackjack.charts.total_game import TotalGame
from qbj.blackjack.exact.rules import Rules


@functools.lru_cache(maxsize=32)
def total_strategy(rules: Rules, gamma: float = 0.0, theta: float = math.pi / 2) -> TotalStrategy:
    """Finds, for each cell, what is best on average over the unsplit hands that reach it.

    Which hands reach a cell depends on the other cells, so the tables are improved in turns until
    they repeat. If they settle into a cycle, the one that is worth most is returned.
    """
    game = TotalGame(rules, gamma, theta)
    strategy = TotalStrategy(dict.fromkeys(cells(rules), ("stand",)))
    tried: list[TotalStrategy] = []
    while strategy not in tried:
        tried.append(strategy)
        strategy = game.improved(strategy)
    cycle = tried[tried.index(strategy) :]
    return max(cycle, key=game.value) if len(cycle) > 1 else strategy
