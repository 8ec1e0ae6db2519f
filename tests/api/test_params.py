"""Sweeps, symbols in the move, and moves by deal."""

from collections import defaultdict

import cirq
import numpy as np
import pytest
import scipy.optimize
import sympy

import qbj
from qbj.simulators import responses
from tests.pipeline.helpers import QUICK, assert_same_points

T = sympy.Symbol("t")
PATH = cirq.Zip(cirq.Linspace("gamma", 1.5, 0.3, 3), cirq.Linspace("theta", 1.5, 0.3, 3))
HALF_PI = np.pi / 2


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"params": PATH}, [(1.5, 1.5), (0.9, 0.9), (0.3, 0.3)]),
        ({"params": list(PATH)[::-1]}, [(0.3, 0.3), (0.9, 0.9), (1.5, 1.5)]),
        (
            {"params": [{qbj.GAMMA: 1}, {"gamma": sympy.pi / 4}, {"gamma": 1}]},
            [(1, HALF_PI), (np.pi / 4, HALF_PI), (1, HALF_PI)],
        ),
        ({"params": {"theta": [1, 0.5]}}, [(HALF_PI, 1), (HALF_PI, 0.5)]),
        (
            {"params": cirq.Points("gamma", [1, 0]), "theta": "0:1:2"},
            [(1, 0), (1, 1), (0, 0), (0, 1)],
        ),
        ({"gamma": cirq.Linspace("gamma", 0, 1, 2), "theta": 1}, [(0, 1), (1, 1)]),
    ],
)
def test_any_sweepable_gives_its_points_in_order(arguments, expected):
    swept = qbj.sweep(encoding="strategy", **arguments).points
    compared = qbj.compare(**QUICK, **arguments).points
    for ideal, noisy, (gamma, theta) in zip(swept, compared, expected, strict=True):
        assert ideal.params == noisy.params == pytest.approx({"gamma": gamma, "theta": theta})
        assert ideal.simulated == pytest.approx(qbj.table(gamma=gamma, theta=theta).expectation)
        (alone,) = qbj.compare(gamma=gamma, theta=theta, **QUICK).points
        assert (noisy.noisy, noisy.control) == pytest.approx((alone.noisy, alone.control))


@pytest.mark.parametrize(
    "move",
    [
        cirq.ry(T),
        cirq.PhasedXPowGate(exponent=T, phase_exponent=T / 3),
        cirq.H**T,
        cirq.rx(qbj.GAMMA * T),
    ],
)
def test_a_symbolic_move_is_the_resolved_move_at_each_point(move):
    arguments = {"strategy": move, "params": cirq.Points("t", [0.3, 1.1]), "gamma": 1}
    swept = qbj.sweep(encoding="strategy", **arguments).points
    for ideal, noisy in zip(swept, qbj.compare(**arguments, **QUICK).points, strict=True):
        resolved = cirq.resolve_parameters(move, noisy.params)
        (expected,) = qbj.compare(strategy=resolved, gamma=1, **QUICK).points
        assert (ideal.simulated, noisy.noisy) == pytest.approx((expected.ideal, expected.noisy))


def test_a_symbolic_move_stays_in_circuits_tables_and_records(tmp_path):
    for build in (qbj.circuit, lambda *a, **k: qbj.compile(*a, device="line:2", **k)):
        round_ = build("3,3 v 2", strategy=cirq.ry(T), encoding="strategy")
        point = {"gamma": HALF_PI, "theta": HALF_PI, "t": np.pi}
        result = cirq.Simulator(seed=1).run(round_.circuit, point, repetitions=5)
        assert round_.readout.expectation(result) == pytest.approx(3 / 5)
    result = qbj.compare(strategy=cirq.ry(T), params={"t": [0.5, 2]}, out=tmp_path, **QUICK)
    assert result.to_dataframe().t.tolist() == [0.5, 2]
    assert_same_points(qbj.report(tmp_path).runs[0].to_dict(), result.to_dict())
    assert result.plot().axes[0].get_xlabel().startswith("t,")


def test_a_move_for_each_deal():
    rows = qbj.table().deals
    best = {f"{qbj.Deal(row.player, row.up)}": row.best[0] for row in rows}
    one_changed = defaultdict(lambda: "best", {"3,3 v 2": "I"})
    (changed,) = qbj.table(deal="3,3 v 2").deals
    loss = float(changed.weight * (changed.value - changed.stand))
    for strategy, value in [(best, 0), (lambda deal: best[str(deal)], 0), (one_changed, loss)]:
        (point,) = qbj.sweep(strategy=strategy, encoding="strategy", params={}).points
        assert point.simulated == pytest.approx(43 / 420 - value)


def test_moves_with_one_name_are_different_runs(tmp_path):
    for move in "XY":
        qbj.compare(strategy=lambda deal, move=move: move, gamma=1, out=tmp_path, **QUICK)
    assert len({run.points[0].ideal for run in qbj.report(tmp_path).runs}) == 2


def test_an_optimiser_needs_one_noisy_map(monkeypatch, forgetful):
    simulations, simulate = [], responses.outcome_map
    monkeypatch.setattr(
        responses, "outcome_map", lambda *a, **k: simulations.append(1) or simulate(*a, **k)
    )

    def loss(exponent):
        moves = defaultdict(lambda: "best", {"3,3 v 2": cirq.Y**exponent})
        return -qbj.compare(strategy=moves, gamma="pi/2", **QUICK).points[0].noisy

    found = scipy.optimize.minimize_scalar(loss, bounds=(0.2, 1.6), method="bounded")
    assert (found.x, len(simulations)) == (pytest.approx(1, abs=1e-3), 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"params": PATH, "gamma": 1}, "given twice"),
        ({"params": {"gama": 1}}, "nothing uses"),
        ({"params": [{"gamma": 1}, {"theta": 1}]}, "same symbols"),
        ({"params": {"gamma": float("nan")}}, "finite angle"),
        ({"params": []}, "no points"),
        ({"params": "gamma"}, "not a sweep"),
        ({"params": cirq.Linspace("gamma", 0, 1, 10**7)}, "at most"),
        ({"gamma": PATH}, "params="),
        ({"strategy": cirq.ry(T)}, "have no values"),
        ({"strategy": cirq.CZ**T, "params": {"t": 1}}, "not a move"),
        ({"strategy": {"3,3 v 2": "Y"}}, "no move for"),
        ({"strategy": lambda deal: None}, "The strategy for"),
    ],
)
def test_bad_input(arguments, cause):
    with pytest.raises(qbj.InputError, match=cause):
        qbj.sweep(encoding="strategy", **arguments)
