"""Extreme equilibria, against the same definition worked through in exact arithmetic."""

import itertools

import numpy as np
import pytest
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from qbj.theory.nash import find_equilibria


def exact_vertices(payoffs):
    """Yields the nonzero vertices of {x ≥ 0, payoffs · x ≤ 1}, each with its tight replies."""
    replies, moves = payoffs.shape
    for size in range(1, min(replies, moves) + 1):
        subsets = (itertools.combinations(range(count), size) for count in payoffs.shape)
        for tied, used in itertools.product(*subsets):
            system = DomainMatrix.from_list(payoffs[np.ix_(tied, used)].tolist(), QQ)
            if system.det():
                x = np.zeros(moves, dtype=object)
                x[list(used)] = [sum(row) for row in system.inv().to_list()]
                if min(x) >= 0 and max(payoffs @ x) <= 1:
                    yield x, payoffs @ x == 1


def rounded(mix):
    return tuple(round(float(each / sum(mix)), 9) for each in mix)


@pytest.mark.parametrize("moves", [1, 2, 3, 4])
def test_games_full_of_ties(moves):
    rng = np.random.default_rng(moves)
    for table in [np.ones((2, moves, moves), int), *rng.integers(1, 4, (8, 2, moves, moves))]:
        pairs = itertools.product(exact_vertices(table[1].T), exact_vertices(table[0]))
        expected = {
            (rounded(x), rounded(y))
            for (x, best_to_x), (y, best_to_y) in pairs
            if best_to_y[x != 0].all() and best_to_x[y != 0].all()
        }
        # Rounding error and the unit of the payoffs must not break a tie.
        blurred = 1e-3 * table * (1 + 1e-15 * rng.normal(size=table.shape))
        found = [tuple(map(rounded, mixes)) for mixes in find_equilibria(blurred).mixes]
        assert sorted(found) == sorted(expected)


def test_pure_equilibria_of_three_players():
    table = np.random.default_rng(0).integers(3, size=(3, 3, 3, 3))
    expected = [
        [a, b, c]
        for a, b, c in np.ndindex(3, 3, 3)
        if table[:, a, b, c].tolist()
        == [max(table[0, :, b, c]), max(table[1, a, :, c]), max(table[2, a, b, :])]
    ]
    assert expected and find_equilibria(table).profiles[:, 0].tolist() == expected
