import numpy as np
import pytest

import qbj
from qbj.simulators import backend
from tests import reference


@pytest.mark.parametrize("encoding", ["rank", "strategy"])
def test_the_sweep_matches_the_exact_game(encoding):
    frame = qbj.sweep(encoding=encoding).to_dataframe()
    assert len(frame) == 17 * 17
    assert frame.simulated.values == pytest.approx(frame.exact.values, abs=1e-6)
    assert frame.exact.values[[0, 8 * 17 + 16, -1]] == pytest.approx([-1 / 60, 1 / 56, 43 / 420])


def test_the_sweep_runs_without_qsim(monkeypatch):
    monkeypatch.setattr(backend, "qsimcirq", None)
    (point,) = qbj.sweep(gamma="pi/2", theta="pi/2").points
    assert point.simulated == pytest.approx(43 / 420, abs=1e-6)


def test_a_sweep_covers_rounds_that_are_peeked_doubled_or_surrendered():
    rules = qbj.load_rules(decks=2, peek=True, double="any", surrender=True, max_hits="any")
    for point in qbj.sweep(rules, gamma="0:1.5:3", theta=1.2, encoding="strategy").points:
        expected = qbj.table(rules, gamma=point.gamma, theta=point.theta).expectation
        assert (point.exact, point.simulated) == pytest.approx((expected, expected), abs=1e-6)


def test_the_sweeps_standard_errors_are_honest():
    frame = qbj.sweep(gamma="0:1.5:50", theta="0:1.5:50", shots=500, seed=1).to_dataframe()
    scores = (frame.simulated - frame.exact) / frame.stderr
    assert (scores.mean(), scores.std()) == pytest.approx((0, 1), abs=0.1)


def test_figure_8_has_its_break_even_contour():
    panel = qbj.sweep(encoding="strategy").plot().axes[0]
    (contour,) = panel.collections[-1].get_paths()
    for gamma, theta in contour.vertices:
        assert qbj.table(gamma=gamma, theta=theta).expectation == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("encoding", ["rank", "strategy"])
def test_samples_follow_the_exact_game(encoding):
    arguments = {"strategy": "H", "gamma": 1.1, "theta": 0.7, "encoding": encoding, "seed": 7}
    result = qbj.sample("3,3 v 2", shots=100_000, **arguments)
    counts = {(end.strategy_bits, end.player, end.dealer): n for end, n in result.outcomes.items()}
    chances = reference.outcome_chances(qbj.Rules(), result.deal, 1.1, 0.7, reference.MOVES["H"])
    reference.assert_counts_follow(counts, chances)
    payoffs = np.repeat([end.payoff for end in result.outcomes], list(result.outcomes.values()))
    assert result.mean == pytest.approx(payoffs.mean())
    assert result.stderr == pytest.approx(payoffs.std(ddof=1) / 100_000**0.5)
    assert qbj.sample("3,3 v 2", shots=100_000, **arguments) == result
