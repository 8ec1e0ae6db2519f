"""The small whole tags that follow the effects of removal most closely."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from qbj.blackjack.casino.counting.tags import Tags

GOOD_CORRELATION = 0.9
"""A level whose tags reach this is kept, since a higher one is harder to play. Published counts
lie between 0.88 and 0.99."""


def betting_correlation(
    shoe: Sequence[int], effects: Sequence[float], tags: Sequence[Fraction]
) -> float:
    """Returns the correlation of tag and effect of removal, over the cards of the shoe."""
    moments = np.cov(np.array([effects, tags], dtype=float), aweights=shoe, bias=True)
    scale = math.sqrt(moments[0, 0] * moments[1, 1])
    return float(moments[0, 1] / scale) if scale else 0.0


def best_tags(shoe: Sequence[int], effects: Sequence[float], levels: range) -> Tags:
    """Returns the best balanced tags of the lowest level that is good enough.

    If none is, as in a shoe whose counts allow few balanced tags, the rounded effects compete too.
    """
    found = []
    for level in levels:
        tags = _balanced(shoe, effects, level)
        if betting_correlation(shoe, effects, tags) >= GOOD_CORRELATION:
            return tags
        largest = max(map(abs, effects)) or 1
        found += [tags, tuple(Fraction(round(level * effect / largest)) for effect in effects)]
    return max(found, key=lambda tags: round(betting_correlation(shoe, effects, tags), 9))


def _balanced(shoe: Sequence[int], effects: Sequence[float], level: int) -> Tags:
    """Searches all balanced tags up to ±`level`, by joining halves whose sums cancel."""
    middle = len(shoe) // 2
    lows = _halves(shoe[:middle], effects[:middle], level)
    highs = _halves(shoe[middle:], effects[middle:], level)
    best, best_fit = (0,) * len(shoe), 0.0
    for total, low in lows.items():
        for low_squares, (low_product, low_tags) in low.items():
            for high_squares, (high_product, high_tags) in highs.get(-total, {}).items():
                fit = (low_product + high_product) / math.sqrt(low_squares + high_squares or 1)
                if fit > best_fit:
                    best, best_fit = low_tags + high_tags, fit
    return tuple(Fraction(tag, math.gcd(*best) or 1) for tag in best)


def _halves(
    shoe: Sequence[int], effects: Sequence[float], level: int
) -> dict[int, dict[int, tuple[float, tuple[int, ...]]]]:
    """For each sum and sum of squares, the tags whose product with the effects is largest."""
    choices = [range(-level, level + 1) if count else [0] for count in shoe]
    every = np.array(list(itertools.product(*choices)))
    products = every @ np.multiply(shoe, effects)
    halves: dict[int, dict[int, tuple[float, tuple[int, ...]]]] = defaultdict(dict)
    totals, squares = (every @ shoe).tolist(), (every**2 @ shoe).tolist()
    for row in np.argsort(products, kind="stable").tolist():  # The best comes last, and stays.
        halves[totals[row]][squares[row]] = float(products[row]), tuple(every[row].tolist())
    return halves
