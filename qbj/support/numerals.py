"""Numbers as people write them. Every flag, argument and file reads them here."""

import numbers
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np

# The lengths keep a number of a million digits from being built.
_PLAIN = re.compile(
    r"[+-]?((\d{1,40}(\.\d{0,40})?|\.\d{1,40})(e[+-]?\d{1,3})?|\d{1,40}/0*[1-9]\d{0,39})", re.ASCII
)
_IN_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,'’\u2009\u202f])\d{3}(\1\d{3})*(\.\d*)?")
_UNDERSCORE = re.compile(r"(?<=\d)_(?=\d)")
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+\s*%?")
_POINT_OR_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")


def exact_number(value: object, *, percent: bool = False) -> Fraction | None:
    """Returns the number as it was written, so that 0.1 is 1/10; None if it is no number.

    Text may be `1e5`, `1,000`, `1_000` or `3/4`, and with `percent` also `75%`.
    """
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real | Decimal):
        return None
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    text = _UNDERSCORE.sub("", str(value).strip().lower().replace("−", "-"))
    is_percent = percent and text.endswith("%")
    if is_percent:
        text = text[:-1].rstrip()
    if grouped := _IN_THOUSANDS.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text):
        return None
    return Fraction(text) / (100 if is_percent else 1)


def may_be_thousands(value: object) -> bool:
    """Whether text is like `1.000`, which is 1 in some countries and 1000 in others."""
    return isinstance(value, str) and bool(_POINT_OR_THOUSANDS.fullmatch(value.strip()))


def number_advice(value: object) -> str:
    """Returns a sentence for a message, if text was refused for its commas or points."""
    text = value.strip()[:40] if isinstance(value, str) else ""
    if may_be_thousands(text):
        return f" If the point marks thousands, write {text.replace('.', '')}."
    if _DECIMAL_COMMA.fullmatch(text) and exact_number(text, percent=True) is None:
        return f" If the comma marks decimals, write {text.replace(',', '.')}."
    return ""
