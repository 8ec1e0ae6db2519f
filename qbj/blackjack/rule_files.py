"""Rules from a preset's name, a TOML file and `KEY=VALUE` settings."""

import os
import re
import tomllib
from collections.abc import Iterable
from typing import Any, TypeAlias

from qbj.blackjack.rules import PRESETS, Rules, rule_key
from qbj.support.errors import InputError, choice, shown, unknown
from qbj.support.files import FilePath, read_text

RulesLike: TypeAlias = Rules | FilePath


def load_rules(rules: RulesLike = "snackjack", /, **changes: Any) -> Rules:
    """Returns a rule set.

    Args:
        rules: `snackjack`, `snackjack-ethier`, `blackjack`, a TOML file, or a `Rules`.
        **changes: Keys to change, such as `decks=2` or `natural_pays="6:5"`.

    Returns:
        The rules, with the changes made.

    Raises:
        InputError: If the name, the file, a key or a value is not understood.

    Example:
        >>> import qbj
        >>> rules = qbj.load_rules("blackjack", decks=2, natural_pays="6:5")
        >>> sum(rules.shoe), rules.natural_pays
        (104, Fraction(6, 5))
    """
    if isinstance(rules, Rules):
        return rules.updated(changes)
    if not isinstance(rules, str | os.PathLike):
        raise unknown("rules", rules, PRESETS, "or a TOML file")
    name = os.fspath(rules)
    if preset := PRESETS.get(name.strip().lower().replace("_", "-")):
        return preset.updated(changes)
    if name.lower().endswith(".toml") or os.path.exists(name):
        return _read_file(name).updated(changes)
    raise unknown("rules", name, PRESETS, "or a TOML file")


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Reads `KEY=VALUE` pairs; the last value of a key wins."""
    changes = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"The setting {shown(setting)} is not KEY=VALUE, such as decks=2.")
        changes[rule_key(key)] = value
    return changes


def _read_file(name: str) -> Rules:
    text = read_text(name, "rules file")
    try:
        values = _flatten(_parse_toml(text))
        preset = choice("preset", values.pop("preset", "snackjack"), PRESETS)
        return PRESETS[preset].updated(values)
    except InputError as error:
        raise InputError(f"In the rules file {name!r}: {error}") from None


def _parse_toml(text: str) -> dict[str, Any]:
    # TOML's booleans are lower case, but Python users write True.
    text = re.sub(r"(?i)=\s*(true|false)\b", lambda match: match[0].lower(), text)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"This is not TOML: {error}. Write a line for each key, such as decks = 2 or "
            'natural_pays = "3/2", and start other lines with #.'
        ) from None


def _flatten(document: dict[str, Any]) -> dict[str, Any]:
    """Accepts the keys at the top of the file or under `[rules]`."""
    values: dict[str, Any] = {}
    for name, value in document.items():
        is_table = name.lower() == "rules" and isinstance(value, dict)
        for text, item in value.items() if is_table else [(name, value)]:
            key = "preset" if text.lower() == "preset" else rule_key(text)
            if key in values:
                raise InputError(f"The key {key!r} is given twice. Keep one.")
            values[key] = item
    if not values:
        raise InputError("There are no keys. Write a line for each, such as decks = 2.")
    return values
