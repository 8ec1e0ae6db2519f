"""The one error that bad input raises, and checks that many modules share."""

import difflib
import itertools
import os
from collections.abc import Iterable, Mapping, Set
from typing import Any

from qbj.support.numerals import exact_number, may_be_thousands, number_advice

# Stops an endless iterator. Each argument has a lower limit of its own.
MAX_ITEMS = 10_000_000

_TRUE = ("true", "yes", "on", "1")
_FALSE = ("false", "no", "off", "0")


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
    """Returns `value` as an int from `low` to `high`. It may be `1e5`, `1,000` or `1_000`."""
    number = None if may_be_thousands(value) else exact_number(value)
    if number is None or number.denominator != 1 or not low <= number <= high:
        raise InputError(
            f"{name} must be a whole number from {low:,} to {high:,}, not {shown(value)}."
            + number_advice(value)
        )
    return int(number)


def real_number(name: str, value: object, low: float, high: float) -> float:
    """Returns `value` as a float from `low` to `high`. It may be `3/4` or `75%`."""
    number = exact_number(value, percent=True)
    if number is None or not low <= number <= high:
        raise InputError(
            f"{name} must be a number from {low:g} to {high:g}, not {shown(value)}."
            + number_advice(value)
        )
    return float(number)


def probability(name: str, value: object) -> float:
    """Returns `value` as a float in [0, 1]. It may be `3/4` or `75%`."""
    number = exact_number(value, percent=True)
    if number is None or not 0 <= number <= 1:
        advice = number_advice(value)
        if number is not None and 1 < number <= 100 and "%" not in str(value):
            advice = f" For a percentage, write {float(number):g}%."
        raise InputError(f"{name} must be a probability from 0 to 1, not {shown(value)}.{advice}")
    return float(number)


def truth(name: str, value: object) -> bool:
    """Reads true or false as people write them, so that the text `"false"` is false."""
    word = value.strip().lower() if isinstance(value, str) else shown(value).lower()
    if hasattr(value, "dtype"):  # NumPy's scalars have their type in their repr.
        word = str(value).strip().lower()
    if word not in _TRUE + _FALSE:
        raise InputError(f"{name} must be true or false, not {shown(value)}.")
    return word in _TRUE


def listed(name: str, value: object, example: str, *, any_order: bool = False) -> list[Any]:
    """Returns the items of a list, a tuple, an array or an iterator; anything else is one item.

    A mapping is refused, since its keys alone are never what was meant. So is a set, which has
    lost its order and its repeats, unless `any_order` says that neither matters.
    """
    if isinstance(value, Mapping):
        raise InputError(
            f"{name} must be a list, such as {example}, not the mapping {shown(value)}."
        )
    if isinstance(value, Set) and not any_order and not hasattr(value, "mapping"):
        raise InputError(
            f"{name} must be a list, such as {example}, not the set {shown(value)}, which keeps "
            "neither order nor repeats."
        )
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", None) == 0
    if is_single or not isinstance(value, Iterable):
        return [value]
    items = list(itertools.islice(value, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise InputError(f"{name} has over {MAX_ITEMS:,} items, which is more than any list may.")
    return sorted(items, key=repr) if isinstance(value, set | frozenset) else items


def as_mapping(value: object) -> Mapping[Any, Any] | None:
    """Returns a mapping as it is, a pandas Series that has labels as one, and otherwise None."""
    if isinstance(value, Mapping):
        return value
    is_series = getattr(value, "ndim", None) == 1 and hasattr(value, "to_dict")
    labelled = value.to_dict() if is_series else {}  # type: ignore[attr-defined]
    return labelled if list(labelled) != list(range(len(labelled))) else None


def file_path(name: str, value: object) -> str:
    """Returns the name of a file or a folder, from text or a path. A leading `~` is the home."""
    path = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    if not isinstance(path, str) or "\0" in path:
        raise InputError(f"{name} must be a path, as text or a pathlib.Path, not {shown(value)}.")
    return os.path.expanduser(path)
