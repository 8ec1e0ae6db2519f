"""Tables of index plays: reading them, saving them, and what they cost."""

import contextlib
import csv

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qbj
from qbj.blackjack.casino.counting.index_files import MAX_LINES, read_index_list
from qbj.blackjack.charts.basic_strategy import total_strategy
from tests.blackjack.casino.test_derivation import SMALL
from tests.blackjack.casino.test_players import BLACKJACK, seat

HEADER = "hand,up,index,action\n"
PLAYS = "stand 16 v 10 at 0;stand 13 v 2 at -1;double A8 v 6 at 1;split TT v 5 at 5"
TABLE = {"spread": "1-6", "penetration": 0.6, "rounds": 400_000}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("indices") / "Plays.csv"

    def save(text):
        path.write_text(text, encoding="utf-8")
        return path

    return save


def read(path):
    return read_index_list(path, BLACKJACK, total_strategy(BLACKJACK))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + '16,10,0,stand\n13,2,-1,stand\n"A,8",6,1,double\nTT,5,+5,split',
        "My indices\n\nAction;True Count;Dealer Upcard;Player's Hand;Notes\nS;0;K;16;often\n"
        "Hit;< −1;2;Hard 13\nDouble down;≥ +1;6;Soft 19\n;;;;\nP;5+;5;10,10",
        "| Play | Index (TC) | Decision |\n|---|---|---|\n| 16 vs. 10 | 0.0 | Stand |\n"
        "| 13 v 2 | -2 or below | H |\n| A8 vs 6 | TC >= 1 | Ds |\n| 10-10 vs 5 | + 5 | Split |",
        "type\ttotal\tvs\top\ttc\tplay\nhard\t16\t10\t>=\t0\tstand\nhard\t13\t2\t>\t-2\tstand\n"
        "soft\t19\t6\t>=\t1\tdouble\npair\t10\t5\t>=\t5\tsplit",
        "hand,dealer,count,basic,deviation\n16,10,0,R,S\n13,2,-2-,S,H\nSoft totals\n19,6,<1,D,S\n"
        "Pairs\n10,5,5,S,P",
        "player_total,is_soft,dealer_card,threshold,action\n16,False,10,0,stand\n"
        "13,False,2,-1,stand\n19,True,6,1,double\nTT,False,5,5,split",
    ],
)
def test_layouts(text, saved):
    assert seat(f"index_plays={saved(text)}").strategies == seat(f"index={PLAYS}").strategies


def test_a_workbook_beside_other_plays(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Sessions", 3])
    sheet = book.create_sheet("Indices")
    for row in [["Hand", "Up", "Index", "Action"], [16, 10, 2, "Stand"]]:
        sheet.append(row)
    book.save(tmp_path / "plays.xlsx")
    found = seat(qbj.Player(index_plays=["all", tmp_path / "plays.xlsx"]))
    assert found.strategies == seat("index=all;stand 16 v 10 at 2").strategies


def test_a_row_for_insurance_yields_to_the_players_own_key(saved):
    path = saved(HEADER + "Insurance,,+2,Take")
    for keys, least in (("", 2), (",insurance=4", 4)):
        insures = seat(f"index={path}{keys}").insures
        assert min(count for count in insures if insures[count]) == least


def test_a_column_that_is_not_used_is_named(saved, caplog):
    read(saved("hand,up,index,action,decks,notes\n16,10,0,stand,6,"))
    assert [message.endswith("not used: 'decks'.") for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    "text, part",
    [
        ("16,10,0,stand", "names its columns"),
        ("hand,up,action\n16,10,stand", "No column is named 'index'"),
        ("hand,up,index (S17),index (H17),action\n11,A,1,0,double", "both name the index"),
        (HEADER + "13,2,-1,hit", "'< -1'"),
        (HEADER + "9,3,< 0,hit", "The chart says to double 9 v 3"),
        (HEADER + "16,10,0,stand\n16,T,1,stand", "another index in line 2"),
        (HEADER + "16,10,1.5,stand", "whole number"),
        (HEADER + "16,10,1 to 3,stand", "not an index"),
        (HEADER + "13,2,1-,stand", "could mean -1"),
        (HEADER + "16,10,,stand", "The index is missing"),
        (HEADER + "16,10,0,split", "is no pair"),
        (HEADER + "TT,5,5,Y", "not an action"),
        (HEADER + "12,2,3,stand\n12,3,2,stand\n16 10 0 stand", "In line 4"),
        ("action,up,index,hand\ndouble,6,1,A,8", "more cells than headings"),
        pytest.param(HEADER + "16,10,0,stand\n" * MAX_LINES, "over 5,000 lines", id="long"),
    ],
)
def test_what_is_unclear_is_refused(text, part, saved):
    with pytest.raises(qbj.InputError) as refusal:
        read(saved(text))
    assert part in str(refusal.value)


ROWS = st.dictionaries(
    st.tuples(
        st.sampled_from(["9", "12", "16", "A,7", "8,8", "10,10"]),
        st.sampled_from(["2", "6", "10", "A"]),
        st.sampled_from(["stand", "double", "surrender"]),
    ),
    st.tuples(st.integers(-29, 30), st.sampled_from(["above", "below"])),
    max_size=6,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(ROWS, st.permutations(range(5)), st.sampled_from(",;\t"), st.booleans())
def test_any_table_reads_as_its_plays(saved, rows, order, separator, is_upper):
    lines = [("hand", "up", "action", "index", "direction"), *(k + v for k, v in rows.items())]
    path = saved("")
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(
            [str(line[n]).upper() if is_upper else line[n] for n in order] for line in lines
        )
    assert read(path).items == [
        qbj.IndexPlay(action, hand, up, *when) for (hand, up, action), when in rows.items()
    ]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text('0123456789AThsdp+-<=. v"#', max_size=5), max_size=6))
def test_any_row_is_read_or_refused(saved, cells):
    with contextlib.suppress(qbj.InputError):
        assert all(-30 < play.index <= 30 for play in read(saved(HEADER + ",".join(cells))).items)


@pytest.mark.parametrize("gamma", [0.0, 0.9])
def test_saved_indices_read_back_and_cost_nothing(gamma, tmp_path):
    system = qbj.count(SMALL, gamma=gamma, **TABLE)
    system.save_indices(path := tmp_path / "indices.csv")
    found = read_index_list(path, SMALL, total_strategy(SMALL, gamma))
    assert found.items == [index.play for index in system.indices] != []
    assert found.insurance == (system.insurance, system.insurance_direction)
    review = qbj.count(SMALL, gamma=gamma, index_plays=path, **TABLE).index_plays
    assert (review.cost_per_100, review.costs, review.score) == (0, (), system.score)
    assert review.chart_cost_per_100 > 0


def test_the_casino_confirms_what_a_wrong_play_costs(saved):
    system = qbj.count(SMALL, **TABLE)
    plays = [*(index.play for index in system.indices), "stand 5 v 1 at -29"]
    review = qbj.count(SMALL, index_plays=plays, **TABLE).index_plays
    late = saved(HEADER + "insurance,A,0,insure")
    both = qbj.count(SMALL, index_plays=[*plays, late], **TABLE).index_plays
    insurance, stand = both.costs
    assert (insurance.given, stand.hand, stand.up) == ("insure at +0", "5", 1)
    assert stand.cost_per_100 == pytest.approx(review.cost_per_100, rel=0.01)
    assert insurance.cost_per_100 + review.cost_per_100 == pytest.approx(both.cost_per_100)

    bets = {step.true_count: step.bet for step in system.by_true_count}
    wrong = qbj.Player(tags=system.tags, spread=bets, index_plays=plays, insurance=system.insurance)
    run = qbj.play_casino(
        SMALL, players=wrong, hands=10**7, table_min=1, bankroll=10**9, penetration=0.6, seed=1
    )
    error = system.sd_per_100 / (run.hands / 100) ** 0.5
    assert review.cost_per_100 > 15 * error
    lost = system.win_per_100 - run.players[0].win_per_100
    assert lost == pytest.approx(review.cost_per_100, abs=4 * error)
