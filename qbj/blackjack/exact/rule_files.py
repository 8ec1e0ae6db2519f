"""Rules from a preset's name, a TOML file and `KEY=VALUE` settings."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from qbj.blackjack.exact.rules import PRESETS, RULE_KEYS, Rules, rule_key
from qbj.support.errors import InputError, choice, file_path, shown, unknown
from qbj.support.files import FilePath, read_text
from qbj.support.progress import notice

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
    return _load(rules)[0].updated(changes)


def load_rules_for_casino(rules: RulesLike, /, **changes: Any) -> Rules:
    """Like `load_rules`. The casino plays blackjack by default, so it says when a file does not."""
    loaded, chose_deck = _load(rules)
    loaded = loaded.updated(changes)
    if not chose_deck and "deck" not in map(rule_key, changes):
        notice(
            f"The rules file {str(rules)!r} sets no preset and no deck, so it plays snackjack's "
            f"deck of {sum(loaded.deck)} cards, to a target of {loaded.target}. For decks of 52 "
            'cards, start it with preset = "blackjack".'
        )
    return loaded


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Reads `KEY=VALUE` pairs; the last value of a key wins."""
    changes = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"The setting {shown(setting)} is not KEY=VALUE, such as decks=2.")
        changes[rule_key(key)] = value
    return changes


def _load(rules: RulesLike) -> tuple[Rules, bool]:
    """Returns the rules, and whether their deck was chosen rather than left to the default."""
    if isinstance(rules, Rules):
        return rules, True
    if not isinstance(rules, str | os.PathLike):
        if isinstance(rules, Mapping):
            raise InputError(
                f"rules must be a name, a file or a Rules, not the mapping {shown(rules)}. "
                'Write qbj.load_rules("blackjack", **mapping), with the preset that it changes.'
            )
        raise unknown("rules", rules, PRESETS, "or a TOML file")
    name = file_path("rules", rules)
    if preset := PRESETS.get(name.strip().lower().replace("_", "-")):
        return preset, True
    if not (name.lower().endswith(".toml") or os.path.exists(name)):
        raise unknown("rules", name, PRESETS, "or a TOML file")
    text = read_text(name, "rules file")
    try:
        values = _flatten(_parse_toml(text))
        chose_deck = "preset" in values or "deck" in values
        preset_name = choice("preset", values.pop("preset", "snackjack"), PRESETS)
        return PRESETS[preset_name].updated(values), chose_deck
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
            if isinstance(item, dict) and (stray := set(item) & {"preset", *RULE_KEYS}):
                raise InputError(f"{min(stray)!r} stands under [{text}]. Move it above that line.")
    if not values:
        raise InputError("There are no keys. Write a line for each, such as decks = 2.")
    return values
