"""Games and encodings of the user's own."""

import cirq
import numpy as np
import pytest
import sympy

import qbj
from tests.pipeline.helpers import assert_same_points

A, B, C = cirq.LineQubit.range(3)
T = sympy.Symbol("t")
PARITY = {f"{n:03b}": (-1) ** n.bit_count() for n in range(8)}


def game(**changes):
    ghz = cirq.Circuit(cirq.H(A), cirq.CNOT(A, B), cirq.CNOT(B, C))
    turned = ghz + cirq.Circuit(cirq.rz(T).on(C), cirq.H.on_each(A, B, C), cirq.measure(A, B, C))
    plain = {"name": "z", "weight": 0.25, "circuit": ghz + cirq.measure(A, C), "payoffs": {"00": 2}}
    return qbj.Game("ghz", [qbj.Case("x", 0.75, turned, PARITY), qbj.Case(**plain | changes)])


@pytest.mark.parametrize("extra", [{}, {"shots": 200, "seed": 1}])
def test_a_game_gets_noise_shots_and_records(tmp_path, extra):
    arguments = {"device": "line:3", "depolarize": 0.06, "params": {"t": [0, 1]}} | extra
    result = qbj.play(game(), out=tmp_path, **arguments)
    for point in result.points:
        ideal = 0.75 * np.cos(point.params["t"]) + 0.25
        assert (point.ideal, point.routed) == pytest.approx((ideal, ideal), abs=1e-6)
        # Each of two CZs leaves its qubits alone, or mixes them fully.
        kept = (1 - 16 * 0.06 / 15) ** 2
        noisy = 0.75 * kept * np.cos(point.params["t"]) + 0.25 * (kept + (1 - kept) / 2)
        assert point.noisy == pytest.approx(noisy, abs=1e-6 + 3 * point.stderr)
    assert result.computed == 3
    assert_same_points(qbj.play(game(), **arguments).to_dict(), result.to_dict())
    report = qbj.report(tmp_path)
    assert_same_points(report.games[0].to_dict(), result.to_dict())
    assert "ghz on a model of line:3" in report.save(tmp_path).read_text()


def test_a_game_runs_on_a_sampler():
    result = qbj.play(
        game(), device="line:3", params={"t": 0}, sampler=cirq.Simulator(seed=1), shots=400
    )
    assert result.points[0].noisy == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"weight": 0.5}, "sum to 1"),
        ({"name": "x"}, "name of its own"),
        ({"payoffs": {"0": 1}}, "takes 1 bits"),
        ({"payoffs": {"00": "much"}}, "finite numbers"),
        ({"circuit": cirq.Circuit(cirq.H(A))}, "no measurement"),
    ],
)
def test_a_bad_game(changes, cause):
    with pytest.raises(qbj.InputError, match=cause):
        qbj.play(game(**changes), device="line:3", params={"t": 0})


class Swapped(qbj.Encoding):
    """Measures the dealer's bit first, and has a readout that is no table."""

    def build(self, rules, deal, opening, player, dealer):
        table = qbj.circuit(deal, rules=rules, encoding="strategy").readout

        class Reversed(qbj.Readout):
            def decode(self, bits):
                return table.decode(bits[::-1])

        return qbj.Round(opening + cirq.measure(dealer, player, key="mine"), Reversed())


def test_an_encoding_of_the_users_own_goes_through_every_function(tmp_path):
    mine = {"encoding": Swapped(), "gamma": 1, "theta": 1.2}
    (point,) = qbj.compare(device="line:2", out=tmp_path, **mine).points
    assert (point.noisy, point.tvd) == pytest.approx((point.ideal, 0), abs=1e-6)
    assert qbj.report(tmp_path).runs[0].encoding == "Swapped"
    assert qbj.sweep(**mine).points[0].simulated == pytest.approx(point.ideal)
    assert qbj.sample("3,3 v 2", strategy="I", shots=5, **mine).mean == pytest.approx(
        qbj.table(deal="3,3 v 2").deals[0].stand
    )
    assert qbj.compile("3,3 v 2", device="line:2", **mine).readout.strategy_bits == (1, 0)


def test_a_game_is_plotted_when_its_shots_are_too_few_for_an_error():
    qubit = cirq.LineQubit(0)
    toss = cirq.Circuit(cirq.X(qubit) ** sympy.Symbol("t"), cirq.measure(qubit))
    game = qbj.Game("coin", [qbj.Case("toss", 1, toss, {"0": 0, "1": 1})])
    result = qbj.play(game, params={"t": [0.4, 0.5]}, device="line:2", shots=1, seed=0)
    assert result.points[0].stderr is None
    assert not any(curve.has_yerr for curve in result.plot().axes[0].containers)
