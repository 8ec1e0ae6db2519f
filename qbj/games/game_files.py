"""Reads the tables of a user's own game, from Python or from a JSON or TOML file."""

import numbers
import os
import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import rapidjson

from qbj.support.errors import InputError, choice, shown
from qbj.support.numerals import exact_number

_REMARK = re.compile(
    r"\s*(?:[_#$/].*|(?:comment|remark|note|description|source|reference)s?\s*)", re.I
)


def split_name(game: object) -> tuple[str, str | None]:
    """Returns the family and the size in a name such as `ghz:5`, however that is spelled."""
    family, colon, size = game.partition(":") if isinstance(game, str) else ("", "", "")
    return re.sub(r"[\s_]+", "-", family.strip().lower()), size if colon else None


def is_file(game: object) -> bool:
    """Whether an argument is meant as a file, and not as the name of a game."""
    if not isinstance(game, str):
        return isinstance(game, os.PathLike)
    return game.lower().endswith((".json", ".toml", ".nfg")) or os.path.isfile(game)


def game_fields(
    document: Mapping[Any, Any], needed: Collection[str], optional: Collection[str], name: str
) -> dict[str, Any]:
    """Checks a game's keys. A remark, or one whose value is null, is as good as left out."""
    fields: dict[str, Any] = {}
    for text, value in document.items():
        if _REMARK.fullmatch(str(text)):
            continue
        key = choice("key", text, [*needed, *optional, "name"])
        if key in fields:
            raise InputError(f"The key {key!r} is given twice. Keep one.")
        fields[key] = value
    fields = {key: value for key, value in fields.items() if value is not None}
    if missing := [key for key in needed if key not in fields]:
        raise InputError(f"The key {missing[0]!r} is missing. A game needs {', '.join(needed)}.")
    own = fields.get("name", "")
    return fields | {"name": name if own == "" else check_name(own)}


def check_name(name: object) -> str:
    if not (isinstance(name, str | int) and str(name).strip()) or isinstance(name, bool):
        raise InputError(f"A game's name must be some text, not {shown(name)}.")
    return str(name)


def parse_game(text: str) -> dict[str, Any]:
    """Reads TOML, or JSON that may have comments and trailing commas."""
    # Both formats write booleans in lower case, but Python users write True.
    text = re.sub(r"(?i)(?<=[\[,\s])(true|false)(?=\s*[\],])", lambda word: word[0].lower(), text)
    try:
        if text.lstrip().startswith(("{", "/")):
            return dict(
                _Json(parse_mode=rapidjson.PM_COMMENTS | rapidjson.PM_TRAILING_COMMAS)(text)
            )
        return tomllib.loads(text)
    except InputError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError(
            f"This is neither a JSON object nor TOML: {str(error).rstrip('.')}."
        ) from None


class _Json(rapidjson.Decoder):
    """Refuses a key that comes twice, of which JSON would silently keep the last."""

    def start_object(self) -> list[tuple[str, Any]]:
        return []

    def end_object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        keys = [key for key, _ in pairs if not _REMARK.fullmatch(key)]
        if len(set(keys)) < len(keys):
            raise InputError("A key is given twice. Keep one.")
        return dict(pairs)


def complex_table(name: str, value: object) -> np.ndarray:
    """Returns nested lists as an array. An entry may be text, such as "1/3" or "0.5-0.5i"."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        table = value.astype(complex)
    else:
        try:
            cells = np.array(value, dtype=object)
        except ValueError:
            raise _ragged(name) from None
        table = np.array([_number(name, cell) for cell in cells.ravel()]).reshape(cells.shape)
    if not (table.size and np.isfinite(table).all()):
        raise InputError(f"{name} must be a table of finite numbers, not {shown(value)}.")
    return table


def real_table(name: str, value: object) -> np.ndarray:
    table = complex_table(name, value)
    if table.imag.any():
        raise InputError(f"{name} must hold real numbers, not {shown(value)}.")
    return table.real


def _number(name: str, cell: Any) -> complex:
    if isinstance(cell, list | tuple | np.ndarray):
        raise _ragged(name)
    try:
        if isinstance(cell, numbers.Number | np.bool_):
            return complex(cell)  # type: ignore[arg-type]
        exact = exact_number(cell, percent=True)
        return complex(cell.replace(" ", "").replace("i", "j") if exact is None else exact)
    except (AttributeError, ValueError, OverflowError):
        raise InputError(
            f'{name} holds {shown(cell)}, which is no number such as 0.25, "1/4" or "0.5-0.5i".'
        ) from None


def _ragged(name: str) -> InputError:
    return InputError(f"{name} has the wrong shape: its rows are not all of one length.")
