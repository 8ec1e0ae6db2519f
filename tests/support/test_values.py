"""Numbers, truth values, lists and paths, as people give them."""

import itertools
import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj.blackjack.exact.card_names import by_card
from qbj.support import errors
from qbj.support.documents import as_json
from qbj.support.errors import listed, probability, truth, whole_number
from qbj.support.numerals import exact_number


@given(st.integers(-(10**20), 10**20))
def test_a_whole_number_reads_alike_however_it_is_grouped(number):
    for text in (str(number), f"{number:,}", f"{number:_}", f" {number}e0 "):
        assert whole_number("n", text, -(10**20), 10**20) == number


@given(st.floats(0, 1))
def test_a_probability_loses_no_digit(number):
    assert probability("p", number) == probability("p", str(number)) == number


@given(st.text("0123456789+-.,_e/% ٣", max_size=12))
def test_any_text_is_a_number_or_none(text):
    assert isinstance(exact_number(text, percent=True), Fraction | None)


def test_other_ways_to_write_a_number():
    assert {whole_number("n", n, 0, 10**6) for n in ("1e5", 1e5, np.int8(100) * 1e3)} == {100_000}
    assert {probability("p", p) for p in ("75%", "75 %", "3/4", Fraction(3, 4))} == {0.75}


@pytest.mark.parametrize(
    "read, value, advice",
    [
        (whole_number, "1.000", "thousands, write 1000"),
        (whole_number, "1,5", "decimals, write 1.5"),
        (whole_number, "1,00,0", "whole number"),
        (whole_number, "50%", "whole number"),
        (whole_number, True, "whole number"),
        (whole_number, "1e999999999", "whole number"),
        (probability, "0,750", "decimals, write 0.750"),
        (probability, 75, "write 75%"),
        (probability, float("nan"), "probability"),
    ],
)
def test_a_doubtful_number_is_refused_with_advice(read, value, advice):
    with pytest.raises(qbj.InputError, match=advice):
        read("it", value, *((0, 10**6) if read is whole_number else ()))


def test_truth():
    assert not any(truth("t", value) for value in ("false", " No ", 0, np.False_, False))
    assert all(truth("t", value) for value in ("TRUE", "on", 1, np.True_, True))
    for value in (None, "", 2, [], np.array([True, False])):
        with pytest.raises(qbj.InputError, match="true or false"):
            truth("t", value)


def test_listed(monkeypatch):
    assert listed("x", iter([2, 1]), "") == [2, 1]
    assert listed("x", "ab", "") == ["ab"]
    assert listed("x", {2, 1}, "", any_order=True) == [1, 2]
    monkeypatch.setattr(errors, "MAX_ITEMS", 10)
    for value, cause in (({1: 2}, "mapping"), ({1, 2}, "set"), (itertools.count(), "over 10")):
        with pytest.raises(qbj.InputError, match=cause):
            listed("x", value, "")


def test_a_mapping_of_cards_is_read_for_what_it_means(tmp_path):
    blackjack = qbj.load_rules("blackjack")
    cards = 4 * list("KQJT98765432A")
    (tmp_path / "r.toml").write_text(
        'preset = "blackjack"\n[deck]\n' + "".join(f"{card} = 4\n" for card in cards[:13])
    )
    assert qbj.load_rules(tmp_path / "r.toml") == blackjack
    assert blackjack.replace(deck=Counter(cards)) == blackjack
    assert blackjack.replace(deck=pd.Series(cards).value_counts()) == blackjack
    assert qbj.Rules(deck=Counter([3, 1, 3])).deck == (1, 0, 2)
    assert qbj.coop(9, 10, {"A": 2, 8: 1, 10: 1}).shoe == (1, 1, 8, 10)
    assert by_card("tags", {"A": -1, "K": -1, 10: -1}) == {1: -1, 10: -1}


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: qbj.load_rules("blackjack", deck={10: 12}), "no count for A,2,3"),
        (lambda: qbj.Rules(deck={0: 2, 1: 2, 2: 4}), "0 is not a card"),
        (lambda: by_card("tags", {10: -1, "K": 0}), "both -1 and 0"),
    ],
)
def test_a_mapping_of_cards_with_no_plain_meaning(call, cause):
    with pytest.raises(qbj.InputError, match=cause):
        call()


def test_a_rules_file_says_which_game_it_changes(tmp_path):
    path, real = tmp_path / "r.toml", qbj.load_rules("blackjack")
    for text, changes in [
        ('preset = "snackjack"', {}),
        ("deck = [2, 2, 4]", {}),
        ("decks = 6", {"deck": "2,2,4"}),
    ]:
        path.write_text(text)
        assert qbj.load_rules(path, **changes).deck == (2, 2, 4)
    for text in ["decks = 6", f"deck = {list(real.deck)}\ntarget = 21\nsoft_ace = 11"]:
        path.write_text(text)
        with pytest.raises(qbj.InputError, match=r'no preset.*max_hits.*preset = "blackjack"'):
            qbj.load_rules(path)
    path.write_text("\n".join(f"{k} = {json.dumps(v)}" for k, v in real.to_dict().items()))
    assert qbj.load_rules(path) == real


def test_nan_is_null_in_a_document():
    assert as_json([np.array([1, np.nan]), float("nan"), np.nan * np.ones(1)[0]]) == [
        [1, None],
        None,
        None,
    ]
