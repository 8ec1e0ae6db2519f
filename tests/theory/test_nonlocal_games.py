"""Classical values against listing every strategy, and p-values against exact tails."""

import functools
import itertools

import numpy as np
import pytest
from scipy.stats import binom

import qbj
from qbj.games.nonlocal_games import classical_value, ghz_game, referees
from qbj.games.nonlocal_games.classical_value import best_classical
from qbj.games.nonlocal_games.referees import Referee
from qbj.games.nonlocal_games.significance import p_value, sampled_p_value
from qbj.games.nonlocal_games.xor_games import best_vectors, xor_gains


@pytest.mark.parametrize(
    ("questions", "answers"), [((4, 3), (2, 3)), ((2, 5), (3, 2)), ((2, 3, 2), (2, 2, 3))]
)
def test_the_search_agrees_with_listing(questions, answers):
    rng = np.random.default_rng(0)
    for _ in range(4):
        asked = np.array(list(np.ndindex(questions)))
        asked = asked[np.append(rng.random(len(asked) - 1) < 0.8, True)]
        weights = rng.dirichlet(np.ones(len(asked)))
        referee = Referee(asked, weights, rng.random((len(asked), *answers)) < 0.4)
        own = [
            itertools.product(range(a), repeat=q) for q, a in zip(questions, answers, strict=True)
        ]
        strategies = [np.array(each) for each in zip(*itertools.product(*own), strict=True)]
        said = [each[:, column] for each, column in zip(strategies, asked.T, strict=True)]
        best = (referee.wins[np.arange(len(asked)), *said] @ weights).max()
        assert best_classical(referee).value == pytest.approx(best, abs=1e-12)


def test_g14_has_its_published_size_and_value():
    game = referees.g14()
    found = best_classical(game)
    alice, bob = found.answers
    assert len(game.questions) == 88 and found.value == 86 / 88
    assert sum((alice[v] == bob[w]) == (v == w) for v, w in game.questions) == 86


def test_a_hard_game_is_refused(monkeypatch):
    monkeypatch.setattr(classical_value, "MAX_WORK", 10_000)
    with pytest.raises(qbj.InputError, match="too large"):
        best_classical(referees.g14())


@pytest.mark.parametrize("players", range(3, 11))
def test_mermins_bound(players):
    asked, formula = ghz_game.every_question(players), ghz_game.best_classical(players)
    sums = np.indices((2,) * players).sum(axis=0)
    wins = np.array([sums % 2 == parity for parity in ghz_game.winning_parities(asked)])
    referee = Referee(asked, np.full(len(asked), 1 / len(asked)), wins)
    assert referee.value(formula.answers) == formula.value
    if players <= 7:
        assert best_classical(referee).value == formula.value


@pytest.mark.parametrize("length", [3, 5, 9])
def test_the_solver_finds_the_odd_cycles_optimum(length):
    gains = xor_gains(referees.odd_cycle(length))
    x, y = best_vectors(gains)
    assert 0.5 + (gains * (x @ y.T)).sum() / 2 == pytest.approx(np.cos(np.pi / 4 / length) ** 2)


@pytest.mark.parametrize(
    ("weights", "shots"),
    [
        ([1, 1, 1], [6, 6, 6]),
        ([1, 1, 1], [3, 6, 9]),
        ([1, 2, 5], [6, 6, 6]),
        ([1, 2, 3], [3, 6, 9]),
    ],
)
def test_p_values_bound_the_tail_of_every_classical_mix(weights, shots):
    weights, shots, classical = np.divide(weights, sum(weights)), np.array(shots), 0.7
    counts = np.array(list(np.ndindex(*shots + 1)))
    found = np.array([p_value(weights, shots, wins / shots, classical) for wins in counts])
    assert found.min() < 0.1  # A p-value that was always 1 would be valid too.
    rng = np.random.default_rng(0)
    for slope in rng.normal(size=(40, 3)):
        # Chances whose weighted mean is the classical value, as far apart as they can be.
        slope -= weights @ slope
        room = np.where(slope > 0, 1 - classical, -classical) / slope
        for chances in (classical + room.min() * slope, np.full(3, classical)):
            each = [
                binom.pmf(range(n + 1), n, p)
                for n, p in zip(shots, chances.clip(0, 1), strict=True)
            ]
            joint = functools.reduce(np.multiply.outer, each).ravel()
            order = found.argsort()
            assert (joint[order].cumsum() <= found[order] + 1e-9).all()


def test_sampled_questions_count_once_each():
    won = np.array([1.0] * 9 + [0.0])
    assert sampled_p_value(np.ones(10), won, 0.5) == pytest.approx(11 / 1024)
    assert 11 / 1024 < sampled_p_value(np.full(10, 10**6), won, 0.5) < 0.03
