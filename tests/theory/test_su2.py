import cirq
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

import qbj
from qbj.blackjack.exact.protocol import blackjack_protocol
from qbj.theory.moves import as_unitary
from qbj.theory.su2 import best_coefficients
from tests import reference
from tests.processes import run_python

angles = st.floats(-4, 4)
QUARTER = {"gamma": "pi/4", "theta": "pi/4"}


def matrix(a, b, c, d):
    return a * np.eye(2) + 1j * (b * reference.X + c * reference.Y + d * reference.Z)


def by_bits(row):
    return np.array([row.e00, row.stand, row.e10, row.hit], dtype=float)


def test_any_move_beats_the_papers_four_inside_the_square():
    assert qbj.table(**QUARTER).expectation == pytest.approx(-0.007142857, abs=1e-9)
    result = qbj.table(moves="su2", **QUARTER)
    assert result.expectation == pytest.approx(-0.001555258, abs=1e-9)
    assert result.exact is None
    assert {row.player for row in result.deals if row.best == ("su2",)} == {(3, 3)}


@pytest.mark.parametrize("edge", [{"gamma": 0}, {"theta": 0}, {}, {"gamma": "pi/3"}])
def test_where_nothing_is_gained_the_table_is_the_papers(edge):
    assert qbj.table(moves="su2", **edge).deals == qbj.table(**edge).deals


@settings(max_examples=25)
@given(angles, angles)
def test_each_move_pays_the_value_listed(gamma, theta):
    su2, pauli = (qbj.table(gamma=gamma, theta=theta, moves=m).deals for m in ("su2", "pauli"))
    for row, plain in zip(su2[4:8], pauli[4:8], strict=True):
        chances = reference.bit_chances(gamma, theta, matrix(*row.move))
        assert chances @ by_bits(row) == pytest.approx(float(row.value), abs=1e-11)
        assert row.value >= plain.value - 1e-11


@pytest.mark.parametrize("seed", range(4))
def test_a_numerical_search_finds_the_same_value(seed):
    rng = np.random.default_rng(seed)
    gamma, theta, table = *rng.uniform(0, 3, 2), rng.normal(size=4)

    def loss(numbers):
        move = matrix(*numbers / np.linalg.norm(numbers))
        return -reference.bit_chances(gamma, theta, move) @ table

    best = best_coefficients(blackjack_protocol(gamma, theta).forms(), table)
    assert loss(best) == pytest.approx(optimize.minimize(loss, rng.normal(size=4)).fun, abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_a_tie_is_broken_alike_whatever_the_rounding(seed):
    plane = np.array([[0.6, 0.8, 0, 0], [0, 0, 0.8, -0.6]])
    blur = np.random.default_rng(seed).normal(size=(4, 4)) * 1e-15
    form = plane.T @ plane + blur + blur.T
    assert best_coefficients(form[None], np.ones(1)) == pytest.approx(plane[0], abs=1e-12)


def test_a_move_is_a_gate_that_every_function_plays():
    (row,) = qbj.table(moves="su2", deal="3,3 v 2", **QUARTER).deals
    cirq.testing.assert_allclose_up_to_global_phase(
        cirq.unitary(row.gate), matrix(*row.move), atol=1e-12
    )
    for strategy in (row.gate, row.move, "su2"):
        compiled = qbj.compile(
            "3,3 v 2", strategy=strategy, device="line:2", encoding="strategy", **QUARTER
        )
        circuit = cirq.resolve_parameters(compiled.circuit, dict.fromkeys(QUARTER, np.pi / 4))
        measured = circuit[-1].operations[0].qubits
        chances = abs(circuit[:-1].final_state_vector(qubit_order=measured)) ** 2
        assert chances @ by_bits(row) == pytest.approx(row.value, abs=1e-9)


@pytest.mark.parametrize(("rules", "encoding"), [("snackjack", "rank"), ("blackjack", "strategy")])
def test_the_circuits_reach_the_exact_value(rules, encoding):
    (point,) = qbj.sweep(rules, gamma=0.9, theta=0.6, strategy="su2", encoding=encoding).points
    exact = qbj.table(rules, gamma=0.9, theta=0.6, moves="su2").expectation
    assert point.exact == pytest.approx(exact, abs=1e-12)
    assert point.simulated == pytest.approx(exact, abs=1e-6)
    assert exact > qbj.table(rules, gamma=0.9, theta=0.6).expectation + 1e-3


def test_the_table_needs_no_cirq():
    code = (
        "import qbj, sys; qbj.table(moves='su2', gamma=1, theta=1).to_dict(); print(*sys.modules)"
    )
    modules = run_python("-c", code).stdout.split()
    assert "qbj.theory.su2" in modules
    assert "cirq" not in modules


def test_compare_plays_any_move():
    (point,) = qbj.compare(device="line:2", encoding="strategy", strategy="su2", **QUARTER).points
    assert [point.ideal, point.routed] == pytest.approx([-0.001555258] * 2, abs=1e-6)


def test_the_printed_move_can_be_pasted_back(cli):
    flags = ["--gamma", "pi/4", "--theta", "pi/4"]
    listing = ["table", "--moves", "su2", "--deal", "3,3 v 2", *flags]
    printed = cli.text(*listing).splitlines()[-2].split()[-1]
    (deal,) = cli.json(*listing)["deals"]
    assert as_unitary(printed) == pytest.approx(matrix(*deal["move"]), abs=1e-5)
    (point,) = cli.json("sweep", "--strategy", printed, "--encoding", "strategy", *flags)["points"]
    move = matrix(*deal["move"])
    chances = reference.bit_chances(np.pi / 4, np.pi / 4, move)
    expected = sum(row.weight * (chances @ by_bits(row)) for row in qbj.table().deals)
    assert point["simulated"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("1,1,0,0", "not unitary"),
        ([0, 0, 0, 0], "not unitary"),
        ("nan,0,0,0", "not unitary"),
        ("1e308,1e308,0,0", "not unitary"),
        ("1,0,0", "not a move"),
        ("I,Z", "not a move"),
        ([1j, 0, 0, 0], "not a move"),
    ],
)
def test_bad_numbers(move, cause):
    with pytest.raises(qbj.InputError, match=cause):
        as_unitary(move)
