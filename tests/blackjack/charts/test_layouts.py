"""One chart in the layouts that people give it, and the layouts that cannot be read for sure."""

import datetime
import re

import openpyxl
import pytest

import qbj
from qbj.blackjack.charts.basic_strategy import total_strategy
from qbj.blackjack.charts.reader import read_chart
from tests.blackjack.casino.charts import HARD, PAIRS, SOFT, UPS, written
from tests.blackjack.charts.values import strategy_value

BLACKJACK = qbj.load_rules("blackjack")
PLAIN = written()
BLOCKS = ("Hard", "Soft", "Pairs")
HEADER = PLAIN.splitlines()[0]
NO_SURRENDER = written(codes={"Rh": "H"})
NAMES = "Two Three Four Five Six Seven Eight Nine Ten Ace".split()  # noqa: SIM905
NAME_OF = dict(zip(UPS, NAMES, strict=True))


@pytest.fixture
def read(tmp_path):
    def read_text(text, rules=BLACKJACK):
        (tmp_path / "chart.csv").write_text(text, encoding="utf-8")
        return read_chart(rules, tmp_path / "chart.csv")

    return read_text


def doubled(card):
    return 2 * int(card.replace("A", "11"))


def beside(text, *notes):
    lines = text.splitlines()
    return "\n".join(line + notes[index % len(notes)] for index, line in enumerate(lines))


def side_by_side():
    blocks = [
        [f"{name} totals" + "," * 10, "," + ",".join(UPS)]
        + [f"{number + more},{row.replace(' ', ',')}" for number, row in rows.items()]
        for name, rows, more in (("Hard", HARD, 0), ("Soft", SOFT, 11))
    ]
    blocks.append(["Pairs", HEADER, *PLAIN.splitlines()[-10:]])
    padded = [block + ["," * 10] * (12 - len(block)) for block in blocks]
    return "\n".join(map(",,".join, zip(*padded, strict=True)))


def by_cell(header, line):
    rows = [("hard", total, total, row) for total, row in HARD.items()]
    rows += [("soft", card + 11, f"A,{card}", row) for card, row in SOFT.items()]
    rows += [("pair", doubled(card), f"{card},{card}", row) for card, row in PAIRS.items()]
    return header + "".join(
        "\n"
        + line.format(
            kind=kind,
            total=n,
            hand=hand,
            up=up,
            code=code,
            soft=kind == "soft",
            pair=kind == "pair",
        )
        for kind, n, hand, row in rows
        for up, code in zip(UPS, row.split(), strict=True)
    )


def markdown():
    text = written(" | ", "**{}**".format, "_A,{}_".format, "`{0},{0}`".format, codes={"S": "*S*"})
    header, *rows = (f"| {line} |" for line in text.splitlines())
    return "\n".join(["## My chart", header, "|:--" * 11 + "|", *rows])


LAYOUTS = {
    "legend on the right": beside(PLAIN, ",,H = hit", ",,Ds = double else stand", ",S=Stand", ""),
    "legend in two cells": beside(PLAIN, ",,H,Hit", ",,P,Split", ",,Rh,Surrender or hit"),
    "legend after spaces": beside(written(" "), "", "    H = hit", "  D: double"),
    "legend on the left": re.sub("(?m)^(?=.)", ",,", PLAIN).replace(",,9,", "H = hit,,9,", 1),
    "legend by a heading": written(
        soft=lambda n: str(n + 11), corners=("", "Soft totals,,,,D = double\n", "Pairs\n")
    ),
    "notes": beside(PLAIN, ",Notes", ",hit always", ",stand", ",see 2 or 3", ",", ",S17 only"),
    "up cards in words": PLAIN.replace(HEADER, ",".join(["Player", *NAMES])),
    "up cards with prefixes": PLAIN.replace(HEADER, ",vs ".join(["Total", *UPS])),
    "up cards as floats": PLAIN.replace("2,3,4,5,6,7,8,9,10,A", "2.0,3,4,5,6,7,8,9,10/J/Q/K,A/11"),
    "suffixes": written(hard="{}H".format, soft=lambda n: f"{n + 11}S", pair="{}P".format),
    "words after": written(soft=lambda n: f"{n + 11} (soft)", pair="{} pair".format),
    "prefixed pairs": written(pair="P{0},{0}".format),
    "split as a prefix": written(pair="split_{}".format, soft=lambda n: f"soft_{n + 11}"),
    "pairs in words": written(pair=lambda card: f"Pair of {NAME_OF[card]}s".replace("xs", "xes")),
    "pairs by total": written(pair=lambda card: str(doubled(card)), corners=BLOCKS),
    "pairs as doubles": written(pair=lambda card: "12DS" if card == "A" else f"{doubled(card)}D"),
    "headings on the left": re.sub("(?m)^(?=\\d)", ",", written(soft=lambda n: str(n + 11)))
    .replace(",13,H,H,H,Dh", "Soft,13,H,H,H,Dh")
    .replace(",22,", "Pairs,22,")
    .replace("hand", ","),
    "lists": re.sub("\n(14|A3|33),.*", "", PLAIN)
    .replace("\n13,", "\n13 & 14,")
    .replace("\nA2,", '\n"A,2 / A,3",')
    .replace("\n22,", '\n"2,2 3,3",'),
    "short ranges": PLAIN.replace("\nA8,", '\n"A,8-10",').replace("\n8,", "\n8-May,"),
    "one action for a row": re.sub("\n17,.*", "\n17+,Always stand,,,,,,,,,", PLAIN),
    "turned codes": written(codes={"Rh": "H/R", "Ph": "H/P", "Dh": "H/D", "Ds": "S / D"}),
    "other letters": written(codes={"Rh": "Uh", "P": "SP", "Dh": "DD", "S": "St"}),
    "phrases": written(";", codes={"Ds": "Double if allowed, otherwise stand", "P": "Yes"}),
    "codes of its own": written(codes={"Rh": "X", "Ds": "B", "Ph": "P*"})
    + "X = surrender, B = double or stand\nP*: split if DAS, else hit",
    "usual codes redefined": written(codes={"S": "P", "P": "S"}) + "P = stand (pass); S = split",
    "sparse surrender": NO_SURRENDER
    + HEADER.replace("hand", "Late surrender")
    + "\n15,,,,,,,,,SUR,\n16,,,,,,,,SUR,SUR,SUR",
    "surrender by Y and N": f"Surrender\n{HEADER}\n16,N,N,N,N,N,N,N,Y,Y,Y\n15,N,N,N,N,N,N,N,N,Y,N\n"
    + NO_SURRENDER,
    "narrow surrender": NO_SURRENDER + "Surrender,9,10,A\n15,-,R,-\n16,R,R,R",
    "side by side": side_by_side(),
    "markdown": markdown(),
    "pasted": "```csv\n"
    + written(hard="{:e}".format, codes={"S": "\x1b[1;32m\uff33\x1b[0m"})
    + "```",
    "cells by kind": by_cell("type,total,dealer,action", "{kind},{total},{up},{code}"),
    "cells by hand": by_cell("Dealer card,Player hand,Best move", "{up},{hand},{code}"),
    "cells by flags": by_cell(
        "player_sum;is_soft;is_pair;dealer_up;action;ev", "{total};{soft};{pair};{up};{code};0.1"
    ),
    "cells with no header": by_cell("", "{hand} vs {up}: {code}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_as_the_plain_one(read, layout, caplog):
    def played(strategy):
        # After a split, what a pair would otherwise do is not part of a chart.
        return {cell: c[:1] if c[0] == "split" else c for cell, c in strategy.actions.items()}

    assert played(read(LAYOUTS[layout])) == played(read(PLAIN))
    assert not caplog.text


def test_h_slash_p_splits_only_with_das(read):
    rules = BLACKJACK.replace(das=False)
    assert read(LAYOUTS["turned codes"], rules).actions["pair", 2, 2] == ("hit",)


def test_a_column_may_cover_several_up_cards(read):
    text = "hand,2-6,7-A\n5-11,H,H\n12-16,S,H\n17+,S,S\nA2-A6,H,H\nA7+,S,S\n22-AA,P,N"
    actions = read(text).actions
    assert [actions["hard", 14, up][0] for up in range(1, 11)] == [
        "hit",
        *["stand"] * 5,
        *["hit"] * 4,
    ]
    assert actions["pair", 1, 6][0] == actions["pair", 9, 2][0] == "split"


@pytest.mark.parametrize(
    "text, parts",
    [
        (PLAIN.replace("12,H,H", "12,H,H/S"), ["Line 6", "12 against 3", "hit or stand"]),
        (PLAIN.replace("44,", "p16,").replace("99,", "p9,"), ["'p16'", "'p9'", "4,4 or 8,8"]),
        (PLAIN + "16" + ",S" * 10, ["Line 29", "hard 16 against 7 is S here, but H", "line 10"]),
        (PLAIN + "Surrender,9,10,A\n16,N,Y,Y", ["hard 16 against 9", "line 10", "line 30"]),
        (written(corners=("", None, "Split or surrender"), codes={"P": "Y"}), ["split or surr"]),
        (PLAIN + "18" + ",W" * 10, ["Line 29", "'w' is not an action"]),
        (PLAIN + "18" + " W" * 10, ["Line 29", "'w' is not an action"]),
        (PLAIN + "18" + ",tirer" * 10, ["Line 29", "'tirer' is not an action"]),
        (PLAIN + ",S" * 10, ["Line 29", "names no hand"]),
        (PLAIN + "#N/A" + ",S" * 10, ["Line 29", "names no hand"]),
        (PLAIN.replace("\n9,", ",,18" + ",S" * 10 + "\n9,"), ["Line 2", "side by side"]),
        (written(codes={"H": "1", "S": "0", "Dh": "2"}), ["Line 2", "actions are numbers"]),
        ("dealer," + ",".join(map(str, range(5, 22))), ["Line 1", "Transpose"]),
        ("hand,dealer,action\n16,12,H", ["Line 2", "'12' is not an up card"]),
        ("hand,dealer,action\n16,10,", ["Line 2", "no action"]),
        ("kind,total,dealer,action\nhard,,10,H", ["Line 2", "no hand"]),
    ],
)
def test_what_cannot_be_read_for_sure_is_named(read, text, parts):
    with pytest.raises(qbj.InputError) as error:
        read(text)
    for part in parts:
        assert part in str(error.value)


def test_a_play_that_is_not_followed_is_reported(read, caplog):
    assert read(PLAIN + "#18" + ",H" * 10 + "\nStand on 16 vs 10 at a high count") == read(PLAIN)
    assert "line 29, line 30" in caplog.text


def test_a_workbook_with_a_sheet_for_each_kind(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    soft = {card + 11: row for card, row in SOFT.items()}
    for name, rows in zip(BLOCKS, (HARD, soft, PAIRS), strict=True):
        sheet = book.create_sheet(name)
        sheet.append([None, *range(2, 11), "A"])
        for label, row in rows.items():
            sheet.append([label, *row.split()])
    book["Hard"]["A2"] = datetime.date(2020, 5, 8)  # What typing 5-8 leaves.
    book["Hard"].merge_cells("B7:F10")
    book.save(tmp_path / "chart.xlsx")
    assert read_chart(BLACKJACK, tmp_path / "chart.xlsx") == read(PLAIN)

    book["Soft"]["C3"] = "?"
    book.save(tmp_path / "chart.xlsx")
    with pytest.raises(qbj.InputError, match=r"Row 3 of the sheet 'Soft'.*'\?' is not an action"):
        read_chart(BLACKJACK, tmp_path / "chart.xlsx")
    (tmp_path / "chart.xlsx").write_bytes((tmp_path / "chart.xlsx").read_bytes()[:900])
    with pytest.raises(qbj.InputError, match="Save it as"):
        read_chart(BLACKJACK, tmp_path / "chart.xlsx")


@pytest.mark.slow
def test_a_file_is_shown_valued_and_its_dearest_cells_named(cli, read, tmp_path):
    one_slip = PLAIN.replace("11,Dh,Dh,Dh,Dh,Dh", "11,Dh,Dh,Dh,Dh,S")
    loss = strategy_value(BLACKJACK, total_strategy(BLACKJACK)) - strategy_value(
        BLACKJACK, read(one_slip)
    )
    strategy = read(one_slip.replace("12,H,H", "12,S,H"))
    result = cli.json("chart", "--rules=blackjack", "--file", tmp_path / "chart.csv")
    assert result["gamma"] == 0
    assert result["expectation"] == pytest.approx(strategy_value(BLACKJACK, strategy), abs=1e-12)
    assert [(c["hand"], c["up"], c["code"], c["best"]) for c in result["costs"]] == [
        ("11", 6, "S", "Dh"),
        ("12", 2, "S", "H"),
    ]
    assert result["costs"][0]["cost"] == pytest.approx(loss, abs=1e-12)
    assert "give --rules blackjack" in cli.error("chart", "--file", tmp_path / "chart.csv")


def test_what_the_command_prints_is_read_back(cli, tmp_path):
    arguments = "chart", "--rules=snackjack-ethier", "--gamma=0"
    (tmp_path / "chart.txt").write_text(cli.text(*arguments), encoding="utf-8")
    read_back = cli.json(*arguments, "--file", tmp_path / "chart.txt")
    assert read_back["expectation"] == pytest.approx(read_back["best_chart"], abs=1e-12)


def test_a_quantum_file_is_compared_at_its_angles(cli, tmp_path):
    path = tmp_path / "chart.csv"
    qbj.chart().to_csv(path)
    assert "No cell of this chart loses" in cli.text("chart", "--file", path)
    weak = qbj.chart(gamma=0.3, file=path)
    # With one decision in a round, the cells' costs add up.
    assert sum(cell.cost for cell in weak.costs) == pytest.approx(
        weak.best_chart - weak.expectation
    )
    assert weak.costs


def by_totals(kind):
    """Returns each row's total, or its pair's, with its actions."""
    if kind == "pair":
        return [(22 if card == "A" else 2 * int(card), row) for card, row in PAIRS.items()]
    return list(HARD.items()) if kind == "hard" else [(n + 11, row) for n, row in SOFT.items()]


def block(kind, line, order=1):
    return "".join(line(number, row.replace(" ", ",")) for number, row in by_totals(kind)[::order])


KINDS = ("hard", "soft", "pair")
UP_CARDS = ",".join(UPS)
BARE = "{},{}\n".format


@pytest.mark.parametrize(
    "text",
    [
        PLAIN + "soft 11" + ",H" * 10,
        f",{UP_CARDS}\n" + "".join(block(kind, BARE) for kind in KINDS),
        "".join(f",{UP_CARDS}\n" + block(kind, BARE, -1) for kind in KINDS[::-1]),
        "".join(f"{UP_CARDS},{kind}\n" + block(kind, "{1},{0}\n".format) for kind in KINDS),
        UP_CARDS + "".join("\n{1},{0}".format(*row.split(",", 1)) for row in PLAIN.split()[1:]),
    ],
    ids=["soft 11", "no headings", "no headings, falling", "headings last", "hands last"],
)
def test_further_layouts_read_alike(read, text):
    assert read(text) == read(PLAIN)


@pytest.mark.parametrize("column", ["pair_rank", "Pair"])
def test_a_column_for_the_pairs_rank(read, column):
    rows = [(f"{kind},{n},NA", row) for kind in KINDS[:2] for n, row in by_totals(kind)]
    rows += [(f"pair,,{card}", row) for card, row in PAIRS.items()]
    cells = [
        f"{hand},{up},{code}"
        for hand, row in rows
        for up, code in zip(UPS, row.split(), strict=True)
    ]
    assert read("\n".join([f"kind,total,{column},dealer,action", *cells])) == read(PLAIN)


def test_a_few_repeated_totals_are_no_soft_block(read):
    with pytest.raises(qbj.InputError, match="hard 15 against 2 is H here"):
        read(PLAIN + "15" + ",H" * 10 + "\n16" + ",H" * 10)


@pytest.mark.parametrize(("word", "code"), [("Usp", "Rp"), ("Rsp", "Rp"), ("DblS", "Ds")])
def test_two_words_run_together(read, word, code):
    first, second = (PLAIN.replace("88,P,", f"88,{each},") for each in (word, code))
    assert read(first) == read(second) != read(PLAIN)


def test_a_workbook_with_odds_and_two_charts(read, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "charts.xlsx"
    for row in (["total", *UPS, "best"], [16, *[-0.54] * 10, "R"]):
        book.active.append(row)
    for name, text in (("Late", PLAIN), ("None", NO_SURRENDER)):
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
        book.save(path)
        assert read_chart(BLACKJACK, f"{path}#{name.lower()}" if name == "None" else path) == read(
            text
        )
    with pytest.raises(qbj.InputError, match=r"name it as FILE\.xlsx#SHEET"):
        read_chart(BLACKJACK, path)
