"""Rules from a preset's name, a TOML file and `KEY=VALUE` settings."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from qbj.blackjack.exact.rules import PRESETS, RULE_KEYS, Rules, rule_key
from qbj.support.errors import InputError, choice, file_path, shown, unknown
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
    return _load(rules, set(map(rule_key, changes))).updated(changes)


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Reads `KEY=VALUE` pairs; the last value of a key wins."""
    changes = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"The setting {shown(setting)} is not KEY=VALUE, such as decks=2.")
        changes[rule_key(key)] = value
    return changes


def _load(rules: RulesLike, changed: set[str]) -> Rules:
    if isinstance(rules, Rules):
        return rules
    if not isinstance(rules, str | os.PathLike):
        if isinstance(rules, Mapping):
            raise InputError(
                f"rules must be a name, a file or a Rules, not the mapping {shown(rules)}. "
                'Write qbj.load_rules("blackjack", **mapping), with the preset that it changes.'
            )
        raise unknown("rules", rules, PRESETS, "or a TOML file")
    name = file_path("rules", rules)
    if preset := PRESETS.get(name.strip().lower().replace("_", "-")):
        return preset
    if not (name.lower().endswith(".toml") or os.path.exists(name)):
        raise unknown("rules", name, PRESETS, "or a TOML file")
    text = read_text(name, "rules file")
    try:
        values = _flatten(_parse_toml(text))
        is_named = "preset" in values
        loaded = PRESETS[choice("preset", values.pop("preset", "snackjack"), PRESETS)]
        loaded = loaded.updated(values)
        if not is_named:
            _check_needs_no_preset(loaded, {*values, *changed})
        return loaded
    except InputError as error:
        raise InputError(f"In the rules file {name!r}: {error}") from None


def _check_needs_no_preset(rules: Rules, given: set[str]) -> None:
    """A deck of the file's own takes snackjack's other rules, unless it has the ten real ranks."""
    toy, real = PRESETS["snackjack"], PRESETS["blackjack"]
    left = [
        key for key in RULE_KEYS if key not in given and getattr(toy, key) != getattr(real, key)
    ]
    if "deck" in left or (left and len(rules.deck) == len(real.deck)):
        raise InputError(
            f"There is no preset, so nothing sets {', '.join(left)}. Start the file with "
            'preset = "blackjack" for the casino game, or preset = "snackjack" for the toy one.'
        )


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
