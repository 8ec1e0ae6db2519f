from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbj
from tests.reference import PAPER


@pytest.mark.parametrize("moves", ["classical", "pauli"])
def test_the_papers_tables(moves):
    rows = qbj.table(moves=moves).deals
    assert [str(qbj.Deal(row.player, row.up)) for row in rows] == list(PAPER)
    for row, published in zip(rows, PAPER.values(), strict=True):
        assert (row.stand, row.hit, row.e00, row.e10) == published["payoffs"]
        assert (row.cases, row.weight) == (published["cases"], Fraction(published["cases"], 168))
        assert row.best == published[moves]


@pytest.mark.parametrize(
    ("arguments", "exact"),
    [
        ({"moves": "classical"}, "-1/60"),
        ({"gamma": 0}, "-1/60"),
        ({}, "43/420"),
        ({"gamma": "45deg"}, "1/56"),
    ],
)
def test_the_papers_expectations(arguments, exact):
    # The paper rounds these to −1.7%, +10.2% and +1.8%.
    assert qbj.table(**arguments).exact == Fraction(exact)


@given(st.floats(-7, 7))
def test_entanglement_is_worthless_at_theta_zero(gamma):
    assert qbj.table(gamma=gamma, theta=0).exact == Fraction(-1, 60)


@pytest.mark.parametrize("gamma", ["pi/6", "pi/3", "3pi/4"])
def test_fractions_agree_with_the_state_vector(gamma):
    exact = qbj.table(gamma=gamma, theta="pi/3")
    nearby = qbj.table(gamma=exact.gamma + 1e-9, theta=exact.theta)
    assert nearby.exact is None
    assert float(exact.exact) == pytest.approx(nearby.expectation, abs=1e-8)


def test_one_deal_as_a_dataframe():
    result = qbj.table(deal="3,2 v a")
    assert result.to_dataframe()[["up", "hit"]].values.tolist() == [[1, -0.85]]
    assert result.exact == Fraction(43, 420)
