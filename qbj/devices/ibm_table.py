"""The table of calibrations that IBM's website downloads, in each layout that it has had."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qbj.devices.calibration import Calibration
from qbj.devices.ibm import MAX_NUMBER, NANOSECONDS, TIMES, Figures, ibm_calibration
from qbj.support.errors import InputError, shown, truth, whole_number
from qbj.support.numerals import exact_number, number_advice

# What each heading may be once it is in lower case, without its unit and its punctuation. Each
# column is known by the gate that it is about, or "qubit", and by IBM's name for the figure.
_HEADINGS = {
    ("qubit", "number"): r"qubit",
    ("qubit", "T1"): r"t1",
    ("qubit", "T2"): r"t2",
    ("qubit", "readout_error"): r"readout(assignment)?error",
    ("qubit", "prob_meas0_prep1"): r"probmeas0prep1",
    ("qubit", "prob_meas1_prep0"): r"probmeas1prep0",
    ("qubit", "readout_length"): r"readoutlength",
    ("qubit", "operational"): r"operational",
    ("sx", "gate_error"): r".{0,3}xsxerror|sxerror|singlequbitu2errorrate",
    ("sx", "gate_length"): r"singlequbitgate(length|time)",
    ("cz", "gate_error"): r"(cz|ecr|cnot|cx)error(rate)?",
    ("cz", "gate_length"): r"gate(length|time)",
}
_UNIT = re.compile(r"[(\[]\s*(\S{0,2}s|%)\s*[)\]]\s*$")
# A coupler is `1_2`, `cx1_2`, or `2` in the row of qubit 1.
_COUPLER = re.compile(r"[a-z]{0,4}(?:(\d{1,9})[_-])?(\d{1,9})\s*:\s*(\S*)")
_BETWEEN_COUPLERS = re.compile(r"\s*(?:;|,(?=\s*[a-z\d_-]+\s*:))\s*")
_BLANKS = ("", "-", "n/a", "#n/a", "na", "nan", "none", "null", "undefined")
_TITLE_LINES = 10


class _Column(NamedTuple):
    place: int
    heading: str
    unit: str


_Columns = dict[tuple[str, str], list[_Column]]


def read_table(text: str, path: str, name: str) -> Calibration | None:
    """Returns None if the text has no such table's headings."""
    lines = unicodedata.normalize("NFKC", text).split("\n")
    found = (
        (len(_columns(line, separator)), start, separator)
        for start, line in enumerate(lines[:_TITLE_LINES])
        for separator in ",;\t|"
    )
    known, start, separator = max(found, key=lambda each: each[0])
    if known < 2:
        return None
    columns, body = _columns(lines[start], separator), lines[start + 1 :]
    width = len(_cells(lines[start], separator))
    _check(columns, path)
    (numbers,) = columns.pop(("qubit", "number"))
    # Beside a number such as 0,012, a comma in 1,560 marks decimals too.
    has_commas = separator != "," and any(re.search(r"\b0,\d", line) for line in body)
    qubits: dict[int, Figures] = {}
    gates: dict[tuple[str, tuple[int, ...]], Figures] = defaultdict(dict)
    natives: dict[tuple[int, ...], str] = {}
    for number, line in enumerate(body, start + 2):
        where, cells = f"Line {number} of {path!r}", _cells(line.lower(), separator)
        if not any(cells) or cells[0].startswith("#"):
            continue
        if any(cells[width:]):
            raise InputError(
                f"{where} has more cells than headings. Quote those with {separator!r}."
            )
        cells += [""] * width
        label = cells[numbers.place].removeprefix("q")
        qubit = whole_number(f"{where}: the qubit", label, 0, MAX_NUMBER)
        if qubit in qubits:
            raise InputError(f"{where} lists qubit {qubit} again. Give one calibration in a file.")
        qubits[qubit] = {}
        for (part, key), column in ((k, each) for k, own in columns.items() for each in own):
            cell, at = cells[column.place], f"{where}, under {shown(column.heading)},"
            packed = _couplers(cell, qubit, at) if part == "cz" else [((qubit,), cell)]
            for site, value in packed:
                if (part, key) == ("cz", "gate_error") and len(site) == 2:
                    natives[site] = _native(column.heading.lower())
                figures = qubits[qubit] if part == "qubit" else gates[part, site]
                if value not in _BLANKS:
                    value = _with_point(value) if has_commas else value
                    figures[key] = _figure(value, key, column.unit, at)
    whole = _with_shared_lengths(gates).items()
    return ibm_calibration(name, qubits, {(natives.get(at, g), at): f for (g, at), f in whole})


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A cell that is far too long for any table.
        return [line]
    return [cell.strip() for cell in cells]


def _columns(line: str, separator: str) -> _Columns:
    columns: _Columns = defaultdict(list)
    for place, heading in enumerate(_cells(line, separator)):
        unit = _UNIT.search(heading.lower())
        words = re.sub(r"[\W_]", "", _UNIT.sub("", heading.lower()))
        for key, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, words):
                columns[key].append(_Column(place, heading, unit[1] if unit else ""))
    return columns


def _check(columns: _Columns, path: str) -> None:
    for needed, example in ((("qubit", "number"), "Qubit"), (("cz", "gate_error"), "CZ error")):
        if needed not in columns:
            raise InputError(f"The table {path!r} has no column {example!r}, which qbj needs.")
    for (part, key), own in columns.items():
        # A chip may have CNOT on some couplers, and ECR on others.
        if len(own) > 1 and (part, key) != ("cz", "gate_error"):
            raise InputError(f"The table {path!r} has two columns like {shown(own[0].heading)}.")
        if key in TIMES and _nanoseconds(own[0].unit) is None:
            raise InputError(
                f"The column {shown(own[0].heading)} of {path!r} needs a unit, such as (us)."
            )


def _with_point(number: str) -> str:
    """Rewrites a number such as 1.560,5."""
    return re.sub(r"(?<=\d)(?<!\b0)[. ](?=\d{3}\b)", "", number).replace(",", ".")


def _native(heading: str) -> str:
    return next((gate for gate in ("cz", "ecr") if gate in heading), "cx")


def _nanoseconds(unit: str) -> float | None:
    # Whatever a wrong encoding makes of µ, it is no other unit's letter.
    return NANOSECONDS.get(unit if unit.isascii() else "us")


def _couplers(cell: str, qubit: int, at: str) -> Iterator[tuple[tuple[int, ...], str]]:
    """Unpacks a cell. A bare number is that of all the qubit's couplers, and is filed under it."""
    if ":" not in cell:
        yield (qubit,), cell
        return
    for entry in filter(None, _BETWEEN_COUPLERS.split(cell)):
        if not (match := _COUPLER.fullmatch(entry)):
            raise InputError(f"{at} has {shown(entry)}. Write couplers as 1_2:0.004;1_0:0.002.")
        yield (int(match[1] or qubit), int(match[2])), match[3]


def _with_shared_lengths(
    gates: dict[tuple[str, tuple[int, ...]], Figures],
) -> dict[tuple[str, tuple[int, ...]], Figures]:
    def shared(site: Sequence[int]) -> Figures:
        figures = gates.get(("cz", (site[0],)), {})
        return {key: value for key, value in figures.items() if key == "gate_length"}

    return {
        (part, site): shared(site) | figures if part == "cz" else figures
        for (part, site), figures in gates.items()
        if part != "cz" or len(site) == 2
    }


def _figure(text: str, key: str, unit: str, at: str) -> float:
    if key == "operational":
        return truth(at.removesuffix(","), text)
    number = exact_number(f"{text.removesuffix('%')}%" if unit == "%" else text, percent=True)
    is_time = key in TIMES
    if number is None or not 0 <= number <= (1e15 if is_time else 1):
        wanted = "a time" if is_time else "a chance from 0 to 1"
        raise InputError(f"{at} has {shown(text)}, which is not {wanted}.{number_advice(text)}")
    return float(number) * ((_nanoseconds(unit) or 1) if is_time else 1)
