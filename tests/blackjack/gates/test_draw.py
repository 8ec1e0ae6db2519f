from collections import Counter

import cirq
import pytest

import qbj


@pytest.mark.parametrize("odds", [{"a": 1}, {0: 0.1, 1: 0, 2: 0.9}, {"A": 2, "2": 2, "3": 4, 9: 1}])
@pytest.mark.parametrize("control", [None, 0, 1])
def test_a_draw_has_its_odds_if_its_control_allows(odds, control):
    draw = qbj.Draw(odds, controlled=control is not None)
    size = 2**draw.width
    chances = abs(cirq.unitary(draw)[:, size * (control or 0)][size * (control or 0) :]) ** 2
    found = Counter()
    for code, card in draw.cards.items():
        found[card] += chances[int(code, 2)]
    wanted = {None: 1} if control == 0 else {c: n / sum(odds.values()) for c, n in odds.items()}
    for card in {*found, *wanted}:
        assert found[card] == pytest.approx(wanted.get(card, 0), abs=1e-8)


def test_a_draw_survives_json_and_repr():
    draw = qbj.Draw({1: 3, "T": 1})
    cirq.testing.assert_equivalent_repr(draw, global_vals={"qbj": qbj})
    resolvers = [qbj.json_resolver, *cirq.DEFAULT_RESOLVERS]
    assert cirq.read_json(json_text=cirq.to_json(draw), resolvers=resolvers).cards == draw.cards


@pytest.mark.parametrize(
    "odds", [[1, 2], {}, {1: 0}, {1: -1, 2: 2}, {1: "x"}, {None: 1}, dict.fromkeys(range(16), 1)]
)
def test_bad_odds(odds):
    with pytest.raises(qbj.InputError, match="odds must map"):
        qbj.Draw(odds)
