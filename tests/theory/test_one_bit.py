import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

from qbj.blackjack.questions.coop.one_bit import best_scores, pair_strategy
from qbj.theory.unit_vectors import maximize

seeds = st.integers(0, 10_000)


def score(strategy, gains):
    return (gains * np.where(strategy.fixed, strategy.fixed, strategy.x @ strategy.y.T)).sum()


def test_chsh_reaches_tsirelsons_bound():
    chsh = np.array([[[1.0, 1], [1, -1]]])
    solved = maximize(chsh, np.zeros(1))
    assert [*solved.value, *solved.bound] == pytest.approx([2 * np.sqrt(2)] * 2, abs=1e-11)


def test_the_bound_holds_where_the_vectors_are_stuck():
    chsh = np.array([[[1.0, 1], [1, -0.9]]])
    stuck = maximize(chsh, np.array([np.inf]), start=np.ones((2, 1)))
    assert stuck.value == pytest.approx([2.1])
    assert stuck.bound >= maximize(chsh, np.zeros(1)).value > 2.7


@given(seeds, st.integers(1, 4))
def test_classical_is_the_best_of_all_protocols(seed, size):
    gains = np.random.default_rng(seed).normal(size=(size, size))
    best = max(
        sum(
            max(
                gains[:, t] @ np.take(reply, bits) for reply in itertools.product([-1, 1], repeat=2)
            )
            for t in range(size)
        )
        for bits in itertools.product([0, 1], repeat=size)
    )
    assert best_scores(gains[None]).classical == pytest.approx([best], abs=1e-12)


@settings(max_examples=10)
@given(seeds)
def test_hyperbit_matches_a_search_over_angles(seed):
    rng = np.random.default_rng(seed)
    gains = rng.normal(size=(3, 3))
    gains -= 0.7 * gains.mean(axis=0)  # Makes the bit worth using.

    def loss(angles):
        heard = abs(np.exp(1j * np.array([0, *angles])) @ gains)
        return -np.maximum(heard, abs(gains.sum(axis=0))).sum()

    start = optimize.brute(loss, [(0, np.pi), (0, 2 * np.pi)], Ns=40, finish=None)
    found = optimize.minimize(loss, start, method="Nelder-Mead", tol=1e-10)
    assert best_scores(gains[None]).hyperbit == pytest.approx([-found.fun], abs=1e-8)


@settings(max_examples=20)
@given(seeds, st.integers(1, 5))
def test_the_strategy_reaches_the_certified_score(seed, size):
    gains = np.random.default_rng(seed).integers(-3, 4, (size, size)) / 10
    scores = best_scores(gains[None])
    assert scores.classical <= scores.hyperbit <= min(scores.bound, scores.unlimited)
    assert scores.bound - scores.hyperbit < 1e-9
    strategy = pair_strategy(gains, scores.listens[0], scores.x[0])
    assert np.linalg.norm([strategy.x, strategy.y], axis=-1) == pytest.approx(1)
    reached = score(strategy, gains)
    assert reached == pytest.approx(scores.hyperbit[0], abs=1e-9)


def test_an_optimum_beyond_one_pair_is_reported():
    # The generalised CHSH game on four inputs has orthogonal optimal vectors, and scores 12√2.
    units = np.eye(4)
    pairs = itertools.combinations(units, 2)
    gains = np.array([a + sign * b for a, b in pairs for sign in (1, -1)]).T
    solved = maximize(gains[None], np.zeros(1))
    strategy = pair_strategy(gains, np.full(12, True), solved.x[0])
    assert solved.value == pytest.approx([12 * np.sqrt(2)])
    assert (strategy.dimensions, strategy.x.shape) == (4, (4, 3))
    assert 16 < score(strategy, gains) < solved.value[0] - 0.01
