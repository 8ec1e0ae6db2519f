import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import qbj
from qbj.blackjack.charts.basic_strategy import total_strategy
from qbj.blackjack.charts.reader import read_chart
from tests.blackjack.casino.charts import UPS, written
from tests.blackjack.charts.values import strategy_value

BLACKJACK = qbj.load_rules("blackjack")
PLAIN = written()
BLOCKS = ("Hard", "Soft", "Pairs")
WORDS = {"H": "Hit", "S": "STAND", "Dh": "double", "Ds": "Double or stand", "P": "Split"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("charts") / "chart.csv"

    def read_text(text, rules=BLACKJACK, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_chart(rules, path)

    return read_text


def test_the_published_chart_is_worth_what_basic_is(read):
    basic = strategy_value(BLACKJACK, total_strategy(BLACKJACK))
    assert strategy_value(BLACKJACK, read(PLAIN)) == pytest.approx(basic, abs=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        written(";", soft="A,{}".format, pair="{0},{0}".format),
        written(",", soft="A,{}".format, pair="{0},{0}".format),
        written(",", soft='"A,{}"'.format, pair='"{0}, {0}"'.format).lower(),
        written("   ", hard="h{}".format, pair=lambda card: 2 * card.replace("10", "T")).upper(),
        written("\t", hard="Hard {}".format, soft=lambda n: f"Soft {n + 11}", pair="P{}".format),
        written(" | ", soft="A-{}".format, pair="{0}-{0}".format),
        written(soft=lambda n: f"s{n + 11}", pair="{}s".format, ups=["A", *UPS[:-1]]),
        written(soft=lambda n: str(n + 11), pair=str, corners=BLOCKS, ups=[*UPS[:-1], "11"]),
        written(soft="s{}".format, pair="s{}".format, corners=BLOCKS),
        written(soft=lambda n: str(n + 11), corners=[f"\n{name} hands:\n" for name in BLOCKS]),
        written(corners=("", "", ""), ups=[*UPS[:-2], "T", "K", "A"]),
        written(codes=WORDS | {"Rh": "Surrender"}),
        written(" ", codes={"Dh": "D", "Rh": "Sr", "Ds": "D/S", "Ph": "P/H"}),
        written(codes={"Rh": "R", "P": "Y", "Ph": "Y/N"}),
        "6 decks, dealer stands on soft 17\n\n" + PLAIN + "\nH = hit, S = stand, D = double\n",
        PLAIN.replace("\n", ",,\r\n,,,,\r\n,"),
        PLAIN.replace("\n8,", "\n8 or less,").replace("\n17,", "\n17+,").replace("A8,", "A8-A10,"),
        PLAIN.replace("\n8,", "\n5-8,").replace("\n17,", "\n>=17,").replace("A2,", "A2 to A3,"),
    ],
)
def test_every_way_of_writing_it_reads_alike(read, text):
    assert read(text) == read(PLAIN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spreadsheets_encodings(read, encoding):
    assert read(PLAIN, encoding=encoding) == read(PLAIN)


def test_what_codes_do_where_they_are_not_allowed(read):
    text = PLAIN.replace("17,S,S,S,S,S,S,S,S,S,S", "17,S,S,S,S,S,S,S,S,S,R")
    text = text.replace("88,P,P,P,P,P,P,P,P,P,P", "88,P,P,P,P,P,P,P,P,P,Rp").replace("Ds", "D")
    actions = read(text).actions
    assert actions["hard", 17, 1] == ("surrender", "stand")
    assert actions["hard", 18, 1] == ("stand",)
    assert actions["soft", 18, 3] == ("double", "stand")
    assert actions["pair", 8, 1] == ("surrender", "split", "hit")
    assert actions["pair", 8, 6] == ("split", "stand")
    assert actions["pair", 1, 10] == ("split", "hit")
    assert actions["pair", 2, 2] == ("split", "hit")
    assert read(text, BLACKJACK.replace(das=False)).actions["pair", 2, 2] == ("hit",)


def without(label):
    return "".join(line for line in PLAIN.splitlines(True) if not line.startswith(f"{label},"))


@pytest.mark.parametrize(
    "text, parts",
    [
        (PLAIN.replace("88,", "s8,"), ["Line 25", "'s8' is ambiguous", "88 or A8"]),
        (without(15), ["no row for hard 15", "line 8"]),
        (without(17), ["no row for hard 17", "line 10"]),
        (without(8), ["no row for hard 8", "line 2"]),
        (without("A7"), ["no row for soft 18"]),
        (without("A2"), ["no row for soft 13"]),
        (without(99), ["no row for the pair 9,9"]),
        (without("hand"), ["Line 1", "before any header"]),
        (PLAIN.replace("12,H,H", "12,H,Q"), ["Line 6", "'q' is not an action"]),
        (PLAIN.replace("12,H,H", "12,H,X"), ["Line 6", "'X' is not an action"]),
        (PLAIN.replace("12,H,H", "12,H"), ["Line 6", "9 actions", "10 up cards"]),
        (PLAIN.replace("12,H,H", "12,H,H,H"), ["Line 6", "11 actions"]),
        (PLAIN.replace("12,H,H", "12,H,"), ["line 6", "hard 12 against 3"]),
        (PLAIN.replace("12,H,H", "12,H,P"), ["Line 6", "cannot be split"]),
        (PLAIN.replace("12,", "10/6,"), ["Line 6", "names no hand"]),
        (PLAIN.replace(",10,A", ",10"), ["Line 1", "no column for the up card A"]),
        (written(soft=str), ["hard 8", "line 2", "tell the hands apart"]),
        ("", ["no rows"]),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, parts):
    with pytest.raises(qbj.InputError) as error:
        read(text)
    for part in parts:
        assert part in str(error.value)


@pytest.mark.parametrize("gamma", [0.0, 1.2])
@pytest.mark.parametrize("name", ["blackjack", "snackjack", "snackjack-ethier"])
def test_an_exported_chart_is_read_back(tmp_path, name, gamma):
    rules, chart = qbj.load_rules(name), qbj.chart(name, gamma=gamma)
    chart.to_csv(tmp_path / "chart.csv")
    strategy = read_chart(rules, tmp_path / "chart.csv")
    assert strategy_value(rules, strategy, gamma) == pytest.approx(chart.expectation, abs=1e-12)


@given(
    st.integers(0, len(PLAIN)), st.integers(0, 30), st.text(',; \n"-+=/AHhsPp0189YN²٣', max_size=8)
)
def test_a_damaged_chart_is_read_whole_or_refused(read, start, length, insert):
    with contextlib.suppress(qbj.InputError):
        strategy = read(PLAIN[:start] + insert + PLAIN[start + length :])
        assert strategy.actions.keys() == read(PLAIN).actions.keys()
        assert {choices[-1] for choices in strategy.actions.values()} == {"hit", "stand"}
