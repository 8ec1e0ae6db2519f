import dataclasses
import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
import pytest
from matplotlib.figure import Figure

import qbj
from qbj.reports.expectation import points_figure
from qbj.reports.figures import angle_ticks
from qbj.reports.results import Tabular
from qbj.support.documents import OMITTED, OPTIONAL


@dataclasses.dataclass(frozen=True)
class Part:
    weight: Fraction


@dataclasses.dataclass(frozen=True)
class Point:
    gamma: float
    params: Mapping[str, float]
    noisy: float
    parts: tuple[Part, ...] | None = dataclasses.field(default=None, metadata=OPTIONAL)
    witness: float | None = dataclasses.field(default=None, metadata=OPTIONAL)


@dataclasses.dataclass(frozen=True)
class Result(Tabular):
    name: str
    points: tuple[Point, ...]
    seed: int = dataclasses.field(default=0, metadata=OMITTED)


def test_the_document_nests_and_the_table_is_flat():
    params = {"gamma": 1.0, "t": 0.5, "noisy": 7.0}
    result = Result("a", (Point(1.0, params, 0.25, (Part(Fraction(1, 4)),)),))
    point = {"gamma": 1.0, "params": params, "noisy": 0.25, "parts": [{"weight": 0.25}]}
    assert result.to_dict() == {"name": "a", "points": [point]}
    assert list(result.to_dataframe().iloc[0].items()) == [
        ("gamma", 1.0),
        ("noisy", 0.25),
        ("t", 0.5),
        ("params.noisy", 7.0),
    ]


def test_a_notebook_gets_an_escaped_table_with_its_middle_cut():
    result = Result("<b>", tuple(Point(n, {"<i>": 0}, 0) for n in range(1000)))
    page = result._repr_html_()
    assert "<b>" not in page and "<i>" not in page and "&lt;i&gt;" in page
    assert "<td>999</td>" in page and "<td>500</td>" not in page and "1,000 rows" in page


def test_a_repr_is_one_short_line():
    assert repr(qbj.table()) == (
        "<Table: rules=snackjack, gamma=1.5708, theta=1.5708, moves=pauli, "
        "expectation=0.102381, exact=43/420, deals=[16 items]>"
    )


@pytest.mark.parametrize(
    "make",
    [
        qbj.chart,
        qbj.removal_effects,
        lambda: qbj.equilibrium(gamma="0:1:2", theta="0:1:2"),
        lambda: qbj.decoherence(p="0:1:2"),
    ],
)
def test_a_plot_stays_in_the_given_axes(make):
    figure = Figure()
    other, ax = figure.subplots(1, 2)
    assert make().plot(ax=ax) is figure
    assert ax.has_data() and ax.get_title()
    assert not (other.has_data() or figure.legends or figure.get_suptitle())


def test_the_wrong_axes_are_refused():
    for ax in ("left", Figure().subplots(1, 2)):
        with pytest.raises(qbj.InputError, match="one Matplotlib Axes"):
            qbj.removal_effects().plot(ax=ax)


@pytest.mark.parametrize("ends", [(0, 1.6), (0.3, 0.5), (1, 1.01), (1, 1.00001), (-20, 30), (1, 1)])
def test_ticks_are_multiples_of_pi_at_their_true_places(ends):
    ax = Figure().add_subplot()
    ax.plot(ends, [0, 1])
    angle_ticks(ax.xaxis, ends)
    ticks = {label.get_text(): label.get_position()[0] for label in ax.get_xticklabels()}
    assert len(ticks) == len(ax.get_xticks()) and all("π" in text for text in ticks.keys() - {"0"})
    for text, place in ticks.items():
        assert qbj.table(gamma=text).gamma == pytest.approx(place, rel=1e-4)


@pytest.mark.parametrize(
    ("params", "label"),
    [
        ({"gamma": [1, 0, 2], "theta": [1, 0, 2]}, "entanglement γ, with θ = γ"),
        ({"gamma": [math.pi] * 3, "t": [1, 0, 2]}, "t, at γ = π"),
        ({"a": [0, 1, 2], "b": [1, 0, 2], "c": [1, 2, 0]}, "point, in the order of the sweep"),
    ],
)
def test_points_that_are_no_grid_give_curves(params, label):
    columns = {name: np.array(values) for name, values in params.items()}
    (ax,) = points_figure(columns, {"value": np.array([5, 4, 6])}, "").axes
    assert ax.get_xlabel() == label
    assert ax.lines[1].get_ydata().tolist() == ([5, 4, 6] if "a" in params else [4, 5, 6])


def test_a_grid_in_any_order_gives_the_same_map():
    params = {"gamma": np.array([1, 0, 0, 1]), "theta": np.array([0, 1, 0, 1])}
    figure = points_figure(params, {"value": np.array([2.0, 3, 1, 4])}, "")
    assert figure.axes[0].collections[0].get_array().tolist() == [[1, 2], [3, 4]]
