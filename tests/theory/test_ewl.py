import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import unitary_group

import qbj
from qbj.blackjack.exact.protocol import bit_probabilities
from qbj.theory.moves import as_unitary
from tests import reference

angles = st.floats(-7, 7)


@given(angles, angles, st.integers(0, 1000))
def test_bit_probabilities_match_the_matrix_exponential(gamma, theta, seed):
    move = unitary_group.rvs(2, random_state=seed)
    expected = reference.bit_chances(gamma, theta, move)
    assert bit_probabilities(gamma, theta, move) == pytest.approx(expected, abs=1e-12)


def test_equation_13_is_the_papers():
    e00, stand, e10, hit = sympy.symbols("e00 stand e10 hit")
    sg, cg = sympy.sin(qbj.GAMMA) ** 2, sympy.cos(qbj.GAMMA) ** 2
    st_, ct = sympy.sin(qbj.THETA) ** 2, sympy.cos(qbj.THETA) ** 2
    published = {
        "I": stand,
        "X": hit,
        "Y": sg * (ct * stand + st_ * e00) + cg * hit,
        "Z": cg * stand + sg * (ct * hit + st_ * e10),
    }
    derived = qbj.equation_13()
    assert {move: sympy.simplify(derived[move] - published[move]) for move in derived} == (
        dict.fromkeys(published, 0)
    )


@pytest.mark.parametrize("move", ["Q", [[1, 0], [0, 2]], np.eye(3), [[np.nan, 0], [0, 1]], None])
def test_bad_moves(move):
    with pytest.raises(qbj.InputError, match="move"):
        as_unitary(move)
