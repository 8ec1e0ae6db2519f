"""The one error that bad input raises, and checks that many modules share."""

import difflib
import math
import numbers
from collections.abc import Iterable


class InputError(ValueError):
    """Input that qbj cannot use. The message names the value, the cause and what is accepted."""


def shown(value: object) -> str:
    """Quotes a user's value for a message, cut short if it is long."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print integers of thousands of digits.
        return "a huge number"
    return text if len(text) <= 80 else f"{text[:77]}..."


def unknown(kind: str, value: object, known: Iterable[str], also: str = "") -> InputError:
    """Builds the error for a name that is not known, suggesting the nearest one."""
    names = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(str(value).lower()[:80], names, n=1, cutoff=0.5)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    accepted = ", ".join([*names.values(), also] if also else names.values())
    return InputError(f"Unknown {kind} {shown(value)}.{hint} Accepted: {accepted}.")


def choice(kind: str, value: object, known: Iterable[str]) -> str:
    """Returns the known name that `value` spells, in any letter case."""
    names = list(known)
    for name in names:
        if name.lower() == str(value).strip().lower():
            return name
    raise unknown(kind, value, names)


def whole_number(name: str, value: object, low: int, high: int) -> int:
    """Returns `value` as an int from `low` to `high`. Text is parsed; booleans are refused."""
    number = value
    if isinstance(value, str) and len(value) < 40:
        try:
            number = int(value)
        except ValueError:
            number = None
    is_integer = isinstance(number, numbers.Integral) and not isinstance(number, bool)
    if not (is_integer and low <= number <= high):  # type: ignore[operator]
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}."
        )
    return int(number)  # type: ignore[call-overload]


def probability(name: str, value: object) -> float:
    """Returns `value` as a float in [0, 1]."""
    try:
        number = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number <= 1:
        raise InputError(f"{name} must be a probability from 0 to 1, not {shown(value)}.")
    return number
