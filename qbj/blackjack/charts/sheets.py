"""A chart file as lines of cells, whether it is text, Markdown or a workbook."""

import dataclasses
import datetime
import io
import os
import re
import unicodedata
import warnings
import zipfile
from typing import Any, TypeAlias

from qbj.blackjack.charts.codes import is_code
from qbj.support.errors import InputError, choice
from qbj.support.files import FilePath, decode_text, read_bytes, separator_of

MAX_UNPACKED_BYTES = 20_000_000
MAX_SHEET_CELLS = 1_000_000

_SEPARATORS = "\t|;,"
_QUOTED = re.compile(r'"[^"]*"')
# A quoted cell with more separators than this is a whole line that a spreadsheet left unsplit.
_MOST_QUOTED_SEPARATORS = 4
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,3}|`)(?=\S)([^*_`]{1,80})\1(?![\w*])")
_TAG = re.compile(r"</?(?:b|i|u|em|strong|br|span|font|code|center|div)\b[^<>]{0,200}>")
_FLOAT = re.compile(r"[0-9]{1,3}(?:\.[0-9]{1,20})?e\+[0-9]{1,2}")
_NAMED_SHEET = re.compile(r"(.*\.xls[xm])#(.+)", re.IGNORECASE)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclasses.dataclass(frozen=True)
class SheetLine:
    """A line's cells in lower case, and where a message says it is, such as `line 7`."""

    place: str
    cells: list[str]


Sheet: TypeAlias = list[SheetLine]


def read_sheets(path: FilePath, kind: str = "chart") -> list[Sheet]:
    """Returns each visible sheet of a workbook, under its name; or a text file as one sheet.

    A path such as `charts.xlsx#H17` gives that sheet alone.
    """
    named = None if os.path.exists(path) else _NAMED_SHEET.fullmatch(os.fspath(path))
    data = read_bytes(named[1] if named else path, kind)
    name = f"The {kind} {os.fspath(path)!r}"
    if data.startswith((_ZIP, _OLD_EXCEL)):
        sheets = {sheet.title: sheet for sheet in _worksheets(data, name)}
        titles = [choice("sheet", named[2], sheets)] if named else sheets
        return [_worksheet_lines(sheets[title], name) for title in titles]
    lines = decode_text(data, name).lower().split("\n")
    separator = separator_of(filter(None, lines), _SEPARATORS)
    numbered = ((f"line {number}", line) for number, line in enumerate(lines, 1) if line)
    return [[SheetLine(place, _cells(line, separator)) for place, line in numbered]]


def _cells(line: str, separator: str) -> list[str]:
    """Splits a line at the file's separator. The others then count as spaces."""
    line = _QUOTED.sub(_unquoted, _TAG.sub(" ", line)).replace('"', " ")
    return [_plain(cell) for cell in line.split(separator)]


def _unquoted(match: re.Match[str]) -> str:
    is_line = sum(map(match[0].count, _SEPARATORS)) > _MOST_QUOTED_SEPARATORS
    return match[0] if is_line else _spaced(match[0])


def _spaced(text: str) -> str:
    return re.sub(f"[{_SEPARATORS}]", " ", text)


def _plain(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell)
    if _FLOAT.fullmatch(cell.strip()):
        return f"{float(cell):g}"
    # A leading quote is how a spreadsheet is told to keep 5-8 from becoming a date.
    return " ".join(_spaced(_EMPHASIS.sub(r"\2", cell)).split()).removeprefix("'")


def _worksheets(data: bytes, name: str) -> list[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # About styles that it cannot keep.
                book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
            return [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    except Exception:  # A damaged workbook raises whatever the first parser to meet it does.
        raise InputError(
            f"{name} is neither text nor a sound .xlsx workbook. Save it as .xlsx or CSV."
        ) from None
    raise InputError(f"{name} unpacks to over 20 MB, the largest size accepted.")


def _worksheet_lines(sheet: Any, name: str) -> Sheet:
    if sheet.max_row * sheet.max_column > MAX_SHEET_CELLS:
        raise InputError(
            f"{name} has a sheet of over {MAX_SHEET_CELLS:,} cells. Copy the chart to a new one."
        )
    rows = [[_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
    for merged in sheet.merged_cells.ranges:
        action = rows[merged.min_row - 1][merged.min_col - 1]
        is_heading = merged.min_col == sheet.min_column
        if is_code(action) and not is_heading:
            for row, column in merged.cells:
                rows[row - 1][column - 1] = action
    where = f"the sheet {sheet.title!r}"
    lines = [SheetLine(f"row {number} of {where}", row) for number, row in enumerate(rows, 1)]
    return [SheetLine(where, [_plain(sheet.title.lower())]), *lines]


def _text(value: object) -> str:
    if isinstance(value, datetime.date):  # Typed as 5-8 or 2-2, which mean the same in any order.
        return f"{value.month}-{value.day}"
    if isinstance(value, bool):
        return "y" if value else "n"
    return "" if value is None else _plain(str(value).lower())
