"""Game files as people write them: with remarks, in Gambit's format, or with no strategy."""

import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj.games.ewl.gambit import read_nfg
from qbj.games.ewl.registry import read_ewl
from qbj.games.game_files import parse_game

OUTCOMES = """NFG 1 R "a \\"fair\\" {game}" { "Row" "Column" }
{ { "Up" "Down" } { "Left" "Right" } }
"A remark"
{ { "both" 1, 2 } { "" 5/2, -4 } }
1 2 0 1
"""


def payoffs(tmp_path, text, suffix=".json"):
    (path := tmp_path / f"game{suffix}").write_text(text, encoding="utf-8")
    return read_ewl(path).rules.payoffs.tolist()


def test_gambits_outcome_form(tmp_path):
    # Down against Left is the second entry of the file, and the bits 10.
    assert payoffs(tmp_path, OUTCOMES, ".nfg") == [[1, 0, 2.5, 1], [2, 0, -4, 2]]
    assert qbj.ewl(tmp_path / "game.nfg", gamma=0).game == 'a "fair" {game}'
    assert qbj.export_circuits(game=tmp_path / "game.nfg", gamma=0, shots=1, out=tmp_path).circuits


@given(st.integers(2, 4), st.integers(0, 99))
def test_gambits_payoff_form_lists_the_first_players_strategy_fastest(players, seed):
    table = np.random.default_rng(seed).integers(-9, 9, (players, *[2] * players))
    cells = [table[:, *bits[::-1]] for bits in np.ndindex(*[2] * players)]
    names, listed = '"" ' * players, " ".join(map(str, np.ravel(cells)))
    text = f'NFG 1 R "" {{ {names}}} {{ {"2 " * players}}}\n{listed}'
    assert (read_nfg(text)["matrices"] == table).all()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Down"', '"Down" "Out"', "with '3, 2' strategies"),
        ("1 2 0 1", "1 2 0", "gives 6 payoffs"),
        ("1 2 0 1", "1 2 0 3", "from 0 to 2"),
        ("1, 2", "1", "Outcome 1 needs"),
        ("-4 } }", "-4 }", "never closed"),
        ("5/2", "five", "no number"),
    ],
)
def test_a_bad_nfg_file_is_told_why(old, new, cause):
    with pytest.raises(qbj.InputError, match=cause):
        read_nfg(OUTCOMES.replace(old, new))


@given(st.integers(0, len(OUTCOMES)), st.integers(0, 5), st.text('{}[]",:/*\\ 12a', max_size=4))
def test_a_damaged_file_is_read_or_refused(place, removed, added):
    for read, text in ((read_nfg, OUTCOMES), (parse_game, '/**/{"a": [[1, 2],], "b": {"c": 1}}')):
        at = place % len(text)
        with contextlib.suppress(qbj.InputError):
            assert isinstance(read(text[:at] + added + text[at + removed :]), dict)


def test_remarks_are_passed_over_and_misspelt_keys_are_not(tmp_path):
    text = """// The dilemma
    {"_": "one", "_": "two", "Description": "see http://a.b, ]", /* by row */
     "payoffs": [3, 0, 5, 1,],}"""
    assert payoffs(tmp_path, text) == [[3, 0, 5, 1], [3, 5, 0, 1]]
    with pytest.raises(qbj.InputError, match="Did you mean 'moves'"):
        payoffs(tmp_path, text.replace("Description", "movs"))
    with pytest.raises(qbj.InputError, match="given twice"):
        payoffs(tmp_path, text.replace("Description", "payoffs"))
    with pytest.raises(qbj.InputError, match="neither"):
        parse_game('{"a":' + "[" * 100_000)


def test_a_nonlocal_game_with_no_strategy_gives_its_classical_value(cli, tmp_path):
    # Fortnow, Feige and Lovász's game, whose classical value is 2/3.
    wins = np.fromfunction(lambda x, y, a, b: (x | a) != (y | b), (2,) * 4, dtype=int).tolist()
    path = tmp_path / "ffl.json"
    path.write_text(json.dumps({"probabilities": [["1/3"] * 2, ["1/3", 0]], "wins": wins}))
    result = qbj.nonlocal_game(path)
    assert (result.classical, result.quantum, result.noisy) == (pytest.approx(2 / 3), None, None)
    assert result.to_dataframe().classical[0] == result.to_dict()["classical"]
    assert len(result.plot().axes[0].texts) == 1
    assert "Give a strategy" in cli.error("nonlocal", path, "--out", tmp_path / "records")
