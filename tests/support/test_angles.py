import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbj import InputError
from qbj.support.angles import Grid, format_angle, parse_angle, parse_range


@pytest.mark.parametrize(
    ("text", "radians"),
    [
        ("0.3", 0.3),
        ("pi/2", math.pi / 2),
        ("π/4", math.pi / 4),
        ("3pi/8", 3 * math.pi / 8),
        ("3*pi/8", 3 * math.pi / 8),
        (" 3 * PI / 8 ", 3 * math.pi / 8),
        ("90deg", math.pi / 2),
        ("45°", math.pi / 4),
        ("-pi", -math.pi),
        ("1e-3", 0.001),
    ],
)
def test_angles(text, radians):
    assert parse_angle(text) == pytest.approx(radians, rel=1e-15)


@pytest.mark.parametrize(
    "text",
    ["", "nan", "inf", "1e999", "pi/0", "*pi", "pi pi", "pideg", "2**3", "exit()", "0,3", math.nan],
)
def test_malformed_angles(text):
    with pytest.raises(InputError, match="Write an angle as"):
        parse_angle(text)


@given(st.text(alphabet="0123456789.*/+-epiπdg :°", max_size=12))
def test_any_text_is_a_finite_range_or_a_clear_error(text):
    try:
        assert np.isfinite(parse_range(text)).all()
    except InputError as error:
        assert text in str(error)


@given(st.integers(-20, 20), st.integers(1, 64))
def test_multiples_of_pi_survive_printing(numerator, denominator):
    angle = numerator * math.pi / denominator
    assert parse_angle(format_angle(angle)) == pytest.approx(angle, abs=1e-5)


def test_a_range_includes_both_ends_and_ascends():
    assert parse_range("pi/2:0:3").tolist() == [0, math.pi / 4, math.pi / 2]
    assert parse_range(["pi", 0.5]).tolist() == [0.5, math.pi]


@pytest.mark.parametrize("text", ["0:1", "0:1:0", "0:1:1", "0:1:2.5", "0:1:2:3", "0:nan:3"])
def test_malformed_ranges(text):
    with pytest.raises(InputError, match=text):
        parse_range(text)


def test_a_grid_is_ordered_by_gamma_then_theta_and_limited():
    assert np.transpose(Grid.parse("0:1:2", [3, 2]).points()).tolist() == [
        [0, 2], [0, 3], [1, 2], [1, 3],
    ]  # fmt: skip
    assert len(Grid.parse("0:1:1000", "0:1:1000")) == 10**6
    with pytest.raises(InputError, match="1,001,000 points"):
        Grid.parse("0:1:1001", "0:1:1000")
