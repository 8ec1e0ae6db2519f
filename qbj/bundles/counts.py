"""From rows of counts, however their outcomes are written, to each circuit's bit strings."""

import numbers
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from qbj.bundles.count_files import CountRow
from qbj.support.errors import InputError, shown, whole_number
from qbj.support.numerals import exact_number
from qbj.support.seeds import MAX_SHOTS

BIT_ORDERS = ("cirq", "qiskit")

# Between registers, around a tuple's bits or a ket, and what keeps a spreadsheet's cell as text.
_DECORATION = re.compile(r"""[\s_,()\[\]|>⟩'"=]+""")
_PREFIXED = re.compile(r"0x[0-9a-f]{1,1000}|0b[01]{1,4000}")
_DIGITS = re.compile(r"[0-9]{1,4000}")
_BITS = re.compile(r"[01]+")


class BitCount(NamedTuple):
    """How often a circuit, known by its `circuit_name`, gave a bit string."""

    circuit: str
    bits: str
    shots: int


def circuit_name(file: str) -> str:
    """Returns a file's name without its folder and suffixes, which users may keep or drop."""
    return re.split(r"[/\\]", file.strip())[-1].partition(".")[0].lower()


def read_rows(
    rows: Iterable[CountRow], widths: Mapping[str, int], bit_order: str | None
) -> list[BitCount]:
    """Returns the rows that have shots, with the first measured bit on the left.

    Args:
        rows: All the rows of one file.
        widths: The number of measured bits of each circuit of the bundle, by `circuit_name`.
        bit_order: `qiskit` if the first measured bit is the rightmost or lowest, else `cirq`. Rows
            whose form has an order of its own need none.
    """
    named = [(_known_name(row, widths), row) for row in rows]
    base = _base([(row, widths[name]) for name, row in named if not row.bit_order])
    read = (
        BitCount(name, _bits(row, widths[name], base)[:: _step(row, bit_order)], _shots(row))
        for name, row in named
    )
    return [count for count in read if count.shots]


def summed(rows: Iterable[BitCount]) -> dict[str, dict[str, int]]:
    """Returns each circuit's counts."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        counts[row.circuit][row.bits] += row.shots
    return {name: dict(sorted(own.items())) for name, own in counts.items()}


def _step(row: CountRow, bit_order: str | None) -> int:
    if not (row.bit_order or bit_order):
        raise InputError(
            f"{row.where}: these counts do not say which bit was measured first. Give --bit-order "
            "cirq if it is the leftmost, or --bit-order qiskit if it is the rightmost."
        )
    if row.bit_order and bit_order not in (None, row.bit_order):
        raise InputError(
            f"{row.where}: such a result is always in the bit order {row.bit_order}. Leave out "
            "--bit-order."
        )
    return -1 if (row.bit_order or bit_order) == "qiskit" else 1


def _known_name(row: CountRow, widths: Mapping[str, int]) -> str:
    name = circuit_name(row.circuit)
    if name not in widths:
        raise InputError(
            f"{row.where}: this bundle has no circuit {shown(row.circuit)}, so these are probably "
            "the counts of another bundle. Name each circuit by its `file` in manifest.json."
        )
    return name


def _text(row: CountRow) -> str:
    if isinstance(row.outcome, numbers.Integral):
        return hex(row.outcome)
    outcome = row.outcome
    if isinstance(outcome, tuple) and all(isinstance(bit, numbers.Integral) for bit in outcome):
        outcome = tuple(map(int, outcome))  # NumPy's integers have their type in their repr.
    return _DECORATION.sub("", str(outcome)).lower()


def _base(rows: Sequence[tuple[CountRow, int]]) -> int:
    """Tells Cirq's decimal integers from bit strings whose leading zeros a spreadsheet dropped."""
    texts = [(text, row, width) for row, width in rows if _DIGITS.fullmatch(text := _text(row))]
    if any(_is_padded(text) for text, _, _ in texts):
        return 2
    if not all(_BITS.fullmatch(text) for text, _, _ in texts):
        return 10
    is_too_large = any(int(text) >= 2**width for text, _, width in texts)
    for text, row, width in [] if is_too_large else texts:
        if len(text) > 1:
            raise InputError(
                f"{row.where}: {text} may be an integer, or {width} bits that have lost their "
                f"leading zeros. Write all {width} bits, or the integer as 0x{int(text):x}."
            )
    return 2


def _is_padded(text: str) -> bool:
    return len(text) > 1 and text[0] == "0"


def _bits(row: CountRow, width: int, base: int) -> str:
    text = _text(row)
    if row.bit_order and len(text) != width:
        raise InputError(
            f"{row.where} has {len(text)} bits, and {row.circuit} measures {width}. These are "
            "probably the results of another bundle, or in another order than manifest.json's."
        )
    is_digits = bool((_BITS if base == 2 else _DIGITS).fullmatch(text))
    if not (is_digits or _PREFIXED.fullmatch(text)):
        raise InputError(
            f"{row.where}: {shown(row.outcome)} is not a bit string, an integer or a hexadecimal "
            "key such as 0x5. If a spreadsheet has changed it, save that column as text."
        )
    if len(text) == width and _BITS.fullmatch(text):
        return text
    value = int(text, base if is_digits else 0)
    if (is_digits and _is_padded(text)) or value >= 2**width:
        raise InputError(
            f"{row.where}: {shown(row.outcome)} is no outcome of the {width} bits that this "
            "circuit measures. These are probably the counts of another bundle, or a measurement "
            "was added, as by measure_all()."
        )
    return f"{value:0{width}b}"


def _shots(row: CountRow) -> int:
    if type(row.shots) is int and 0 <= row.shots <= MAX_SHOTS:
        return row.shots
    shots = row.shots
    if isinstance(shots, str):  # A spreadsheet may set thousands apart with spaces.
        shots = re.sub(r"(?<=\d) (?=\d{3}\b)", ",", unicodedata.normalize("NFKC", shots))
    share = exact_number(shots, percent=True)
    if share is not None and 0 < share < 1:
        raise InputError(
            f"{row.where}: {shown(row.shots)} is a probability. Give the raw counts, which the "
            "standard errors need."
        )
    return whole_number(f"{row.where}: the count of {shown(row.outcome)}", shots, 0, MAX_SHOTS)
