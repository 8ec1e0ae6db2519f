from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj.blackjack.exact.cards import total
from qbj.blackjack.exact.deals import parse_deal
from qbj.blackjack.exact.rules import PRESETS, RULE_KEYS


@pytest.mark.parametrize("text", ["6/5", "6:5", "1.2", 1.2, "6 to 5", Fraction(6, 5)])
def test_payouts_are_exact(text):
    assert qbj.load_rules(natural_pays=text).natural_pays == Fraction(6, 5)


@pytest.mark.parametrize("name", PRESETS)
def test_rules_survive_json(name):
    assert qbj.Rules(**PRESETS[name].to_dict()) == PRESETS[name]


@given(st.sampled_from(RULE_KEYS), st.text(max_size=8) | st.integers() | st.floats() | st.none())
def test_any_value_is_accepted_or_refused_by_name(key, value):
    try:
        rules = qbj.load_rules("blackjack", **{key: value})
    except qbj.InputError as error:
        assert key in str(error)
    else:
        assert qbj.Rules(**rules.to_dict()) == rules


@pytest.mark.parametrize(
    "text",
    [
        'preset = "snackjack"\ndecks = 2\nhit_soft = true\nnatural_pays = "3/2"\n',
        '\ufeff# Mine\r\nDeck=[2,2,4]\r\n\r\nDECKS = 2\r\nHit-Soft = True\r\nnatural_pays = "3:2"',
        '[rules]\npreset = "Snackjack"\ndecks = "2"\nhit_soft = 1\nnatural_pays = 1.5',
    ],
)
def test_rule_files_as_people_save_them(tmp_path, text):
    (tmp_path / "r.toml").write_bytes(text.encode())
    assert qbj.load_rules(tmp_path / "r.toml") == qbj.Rules(
        decks=2, hit_soft=True, natural_pays=Fraction(3, 2)
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("My rules\ndecks = 2", "line 1"),
        ("dekcs = 2", "Did you mean 'decks'"),
        ("decks = 2\nDecks = 3", "given twice"),
        ("decks = nan", "whole number"),
        ("decks = true", "whole number"),
        ("", "no keys"),
    ],
)
def test_bad_rule_files_name_the_cause(tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(qbj.InputError, match=cause):
        qbj.load_rules(tmp_path / "r.toml")


def test_as_many_aces_count_high_as_fit():
    assert [total(qbj.Rules(), hand) for hand in [(1, 1), (1, 3), (1, 1, 3)]] == [5, 7, 5]
    assert total(qbj.Rules(target=9), (1, 1)) == 8


@pytest.mark.parametrize("text", ["K,a v t", "1, 10 V J", "A Q vs 10", " a,kv10 "])
def test_deals_as_people_type_them(text):
    assert parse_deal(PRESETS["blackjack"], text) == qbj.Deal((1, 10), 10)
