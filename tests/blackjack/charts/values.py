import math

from qbj.blackjack.charts.total_game import TotalGame


def strategy_value(rules, strategy, gamma=0.0, theta=math.pi / 2):
    """Returns the exact expectation of a round played by `strategy`, from a full shoe."""
    return TotalGame(rules, gamma, theta).value(strategy)
