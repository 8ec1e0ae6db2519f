"""Turns a chart file into a strategy, and says what the file lacks."""

import re
from collections.abc import Iterable, Mapping

from qbj.blackjack.charts.cells import Cell, Choices, TotalStrategy, cell_of, from_rows
from qbj.blackjack.charts.codes import EMPTY, is_code
from qbj.blackjack.charts.columns import HEADER, panels
from qbj.blackjack.charts.lines import Entry, LineReader
from qbj.blackjack.charts.rows import Row, all_rows, row_name, total_row
from qbj.blackjack.charts.sheets import Sheet, read_sheets
from qbj.blackjack.charts.tables import SURRENDER, Line, Table, at, read_tables
from qbj.blackjack.charts.total_game import TotalGame
from qbj.blackjack.charts.words import read_legend, words_of
from qbj.blackjack.exact.cards import card_name
from qbj.blackjack.exact.deals import deal_cases
from qbj.blackjack.exact.exhaustion import solvable
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, file_path
from qbj.support.files import FilePath
from qbj.support.progress import notice

_FIGURE = re.compile(r"\d\.\d|\d%")


def read_chart(rules: Rules, path: FilePath) -> TotalStrategy:
    """Returns the strategy in a chart file, classical or quantum.

    Raises:
        InputError: If a line is ambiguous or not understood, or a row is missing.
    """
    chart = f"the chart {file_path('A chart', path)!r}"
    tables = read_tables(rules, _entries(rules, path, chart), chart)
    opening, play, stopped = (tables[name] for name in ("opening", "play", "stopped"))
    try:
        _check_complete(rules, opening, play, stopped)
        _check_surrenders(play, tables[SURRENDER])
    except InputError as error:
        raise InputError(f"In {chart}, {error}.") from None

    strategy = _classical(rules, play, tables[SURRENDER])
    hits = _classical(rules, stopped, {}).hits_if_stopped if stopped else strategy.hits_if_stopped
    return TotalStrategy(strategy.actions, _openings(rules, opening, strategy), hits)


def _entries(rules: Rules, path: FilePath, chart: str) -> list[Entry]:
    sheets = read_sheets(path)
    legend = read_legend(line.cells for sheet in sheets for line in sheet)
    entries, passed_over = [], []
    ranks = sum(map(bool, rules.deck))
    for sheet in [each for each in sheets if _has_plays(each, legend, ranks)] or sheets:
        for panel in panels(sheet, ranks):
            reader = LineReader(rules, legend)
            for line in panel:
                with at(line.place, chart):
                    reader.read(line)
            entries += reader.entries
            passed_over += reader.passed_over
    if passed_over:
        more = f" and {len(passed_over) - 5:,} more" if passed_over[5:] else ""
        notice(
            f"In {chart}, a play in a comment or a note is not followed: "
            f"{', '.join(passed_over[:5])}{more}. Only rows are."
        )
    return entries


def _has_plays(sheet: Sheet, legend: Mapping[str, str], ranks: int) -> bool:
    """Tells a sheet of a chart from one of odds or notes, in which an action is a rarity."""
    actions = figures = 0
    for line in sheet:
        words = [word.text for word in words_of(line.cells, legend) if word.text != EMPTY]
        if (found := sum(map(is_code, words))) >= ranks:
            return True
        actions += found
        figures += sum(bool(_FIGURE.search(word)) for word in words)
    return actions > figures


def _classical(rules: Rules, table: Table, surrenders: Table) -> TotalStrategy:
    given, first = _cells(_extended(rules, table)), _cells(surrenders)

    def by_total(kind: str, points: int, up: int) -> Choices:
        choices = _completed(rules, (kind, points), given.get((kind, points, up), ()))
        return tuple(dict.fromkeys(first.get((kind, points, up), ()) + choices))

    def by_pair(card: int, up: int, unsplit: Choices) -> Choices:
        choices = given.get(("pair", card, up), ())
        if choices and choices[-1] != "split":
            choices, unsplit = _completed(rules, total_row(rules, card), choices), ()
        return tuple(dict.fromkeys(first.get(("pair", card, up), ()) + choices + unsplit))

    return from_rows(rules, by_total, by_pair)


def _openings(rules: Rules, table: Table, classical: TotalStrategy) -> dict[Cell, Choices]:
    """Ends each first decision with a move: its own, or that of the pair's total, or of play."""
    openings = dict(classical.openings)
    given = _cells(table)
    for (kind, number, up), choices in given.items():
        unsplit = given.get((*total_row(rules, number), up), ()) if kind == "pair" else ()
        ends = (*choices, *unsplit, *classical.opening((kind, number, up)))
        move = next(choice for choice in ends if choice.isupper())
        openings[kind, number, up] = *(c for c in choices if c != move), move
    return openings


def _cells(table: Table) -> dict[Cell, Choices]:
    return {(*row, up): c for row, line in table.items() for up, c in line.cells.items()}


def _completed(rules: Rules, row: Row, choices: Choices) -> Choices:
    """Adds what a bare D or R does where it is not allowed: hit, unless the hand is made."""
    if choices and choices[-1] in ("hit", "stand"):
        return choices
    kind, points = row
    return *choices, "stand" if points >= rules.dealer_stands + (kind == "soft") else "hit"


def _extended(rules: Rules, table: Table) -> Table:
    """Lets a lowest row that always hits, and a highest that stands, cover the rows beyond."""
    extended = dict(table)
    for kind in ("hard", "soft"):
        given = sorted(row for row in table if row[0] == kind)
        for row in all_rows(rules, kind) if given else ():
            edge, action = (given[0], "hit") if row < given[0] else (given[-1], "stand")
            line = table[edge]
            codes = {_completed(rules, edge, choices) for choices in line.cells.values()}
            if not given[0] <= row <= given[-1] and codes <= {(action,), ("surrender", action)}:
                extended[row] = Line(line.place, dict.fromkeys(line.cells, (action,)))
    return extended


def _check_complete(rules: Rules, opening: Table, play: Table, stopped: Table) -> None:
    if not (opening or play):
        raise InputError(
            "there are no rows that start with a hand. Write a header of up cards, such as "
            f"{HEADER}, then a row for each hand, such as 16,S,S,S,S,S,H,H,R,R,R"
        )
    if opening:
        dealt = {cell_of(rules, deal.player, deal.up) for deal in deal_cases(rules)}
        _refuse_gaps(opening, sorted(dealt - _cells(opening).keys()), "opening ")
    # Below hard 5 and the second soft total there are only pairs, and the target always stands.
    totals = [row for row in all_rows(rules, "hard") if 5 <= row[1] < rules.target]
    totals += all_rows(rules, "soft")[1:-1]
    if not opening or rules.max_hits != 1 or rules.split_hands > 1:
        pairs = all_rows(rules, "pair") if rules.split_hands > 1 else []
        _refuse_gaps(play, _gaps(rules, play, totals + pairs), "play " if opening else "")
    if stopped:
        _refuse_gaps(stopped, _gaps(rules, stopped, totals), "stopped ")


def _check_surrenders(play: Table, surrenders: Table) -> None:
    given = _cells(play)
    for (kind, number, up), choices in _cells(surrenders).items():
        if not choices and "surrender" in given.get((kind, number, up), ()):
            row = kind, number
            raise InputError(
                f"{row_name(row)} against {card_name(up)} surrenders on {play[row].place}, but "
                f"not on {surrenders[row].place}. Make them agree"
            )


def _gaps(rules: Rules, table: Table, rows: Iterable[Row]) -> list[Cell]:
    """Lists the cells of `rows` that a hand can reach and the table does not fill."""
    given = _cells(_extended(rules, table))
    ups = range(1, len(rules.deck) + 1)
    gaps = [(*row, up) for row in rows for up in ups if (*row, up) not in given]
    possible = set(TotalGame(solvable(rules), 0.0, 0.0).possible_cells()) if gaps else set()
    return [cell for cell in gaps if cell in possible]


def _refuse_gaps(table: Table, gaps: list[Cell], name: str) -> None:
    if not gaps:
        return
    # An empty cell in an edge row is the cause of the gaps beyond it, so it is named first.
    kind, number, up = min(gaps, key=lambda cell: cell[:2] not in table)
    row = kind, number
    if row in table:
        raise InputError(
            f"{table[row].place} has no action for {row_name(row)} against {card_name(up)}. "
            "Fill the cell"
        )
    others = [other for other in table if other[0] == kind]
    nearest = min(others, key=lambda other: abs(other[1] - number), default=None)
    if nearest:
        row = min(
            (cell[:2] for cell in gaps if cell[0] == kind),
            key=lambda other: abs(other[1] - nearest[1]),
        )
    where = f" next to {table[nearest].place}, which has {row_name(nearest)}" if nearest else ""
    raise InputError(f"there is no {name}row for {row_name(row)}. Add it{where}")
