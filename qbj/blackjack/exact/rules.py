"""The rules of a game. Snackjack and blackjack are two values of one type."""

import dataclasses
import re
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from qbj.blackjack.exact.card_names import card_counts, hand_name
from qbj.support.errors import (
    InputError,
    as_mapping,
    choice,
    listed,
    shown,
    truth,
    unknown,
    whole_number,
)
from qbj.support.numerals import exact_number

Hand: TypeAlias = tuple[int, ...]
"""Card values in ascending order; an ace is 1."""

Shoe: TypeAlias = tuple[int, ...]
"""How many cards there are of each rank, ace first."""

MAX_RANKS = 10
MAX_COPIES = 100_000
MAX_DECKS = 1_000
MAX_TARGET = 40
MAX_SPLIT_HANDS = 8
MAX_CHARLIE = 10

_RATIO_SIGN = re.compile(r"/|:|to", re.IGNORECASE)
_TOTALS = re.compile(r"([0-9]{1,3})(?: ?(?:-|–|to) ?([0-9]{1,3}))?")

OPTIONAL_KEYS = {"early_surrender": "none", "original_bets_only": False, "charlie": None}
"""Task ids hold the rules, so `to_dict` leaves out these later keys at their defaults."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rules:
    """A rule set. The defaults are the snackjack of Mura and Wada's Table 1.

    Every field also takes the text that `--set` takes, such as `"6:5"` or `"any"`.

    Attributes:
        deck: How many cards of each value one deck holds, ace first. It may be given as a mapping
            from card to count, such as a `collections.Counter` of cards.
        decks: How many decks the shoe holds.
        target: The highest total that does not bust.
        soft_ace: What an ace counts where that does not bust the hand; otherwise it counts 1.
        dealer_stands: The lowest total on which the dealer stands.
        hit_soft: Whether the dealer hits a soft `dealer_stands`.
        natural_pays: What a winning natural pays for a bet of 1.
        max_hits: How often a hand may hit, or None for no limit.
        peek: Whether a dealer's natural ends the round before the player acts.
        double: Which two-card hands may double: none, any, hard, or a hard total or a range of
            them, such as 11 or 9-11.
        split_hands: How many hands a player may split into; 1 forbids splitting.
        draw_to_split: Which split hands may take more than one card: none, non-aces or all.
        das: Whether a split hand may double.
        rsa: Whether aces may be split again.
        surrender: Whether late surrender is offered.
        insurance: Whether insurance is offered.
        early_surrender: Against which up cards a surrender loses half even to a natural: none, ten
            (every card but the ace) or all.
        original_bets_only: Whether, with no peek, a dealer's natural takes the first bet alone.
        charlie: How many cards win even money if they are not bust, unless the dealer has a
            natural; or None.

    Raises:
        InputError: If a value is not understood, or does not fit under the target.

    Example:
        >>> import qbj
        >>> qbj.Rules(decks=2).shoe
        (4, 4, 8)
    """

    deck: tuple[int, ...] = (2, 2, 4)
    decks: int = 1
    target: int = 7
    soft_ace: int = 4
    dealer_stands: int = 6
    hit_soft: bool = False
    natural_pays: Fraction = Fraction(1)
    max_hits: int | None = 1
    peek: bool = False
    double: str = "none"
    split_hands: int = 1
    draw_to_split: str = "none"
    das: bool = False
    rsa: bool = False
    surrender: bool = False
    insurance: bool = False
    early_surrender: str = "none"
    original_bets_only: bool = False
    charlie: int | None = None

    def __post_init__(self) -> None:
        for key in RULE_KEYS:
            object.__setattr__(self, key, _read_value(key, getattr(self, key)))
        if len(self.deck) > self.target:
            raise InputError(
                f"target={self.target} is below the deck's top card, {len(self.deck)}. "
                "Raise the target or shorten the deck."
            )
        for key in ("soft_ace", "dealer_stands"):
            if getattr(self, key) > self.target:
                raise InputError(
                    f"{key}={getattr(self, key)} is above target={self.target}; "
                    "it may be at most the target."
                )

    def replace(self, **changes: Any) -> "Rules":
        """Returns these rules with some keys changed.

        Args:
            **changes: The new value of each key that changes.

        Returns:
            New rules; these stay as they are.

        Raises:
            InputError: If a key or a value is not understood.

        Example:
            >>> import qbj
            >>> qbj.Rules().replace(natural_pays="3:2").natural_pays
            Fraction(3, 2)
        """
        return self.updated(changes)

    def updated(self, changes: Mapping[str, Any]) -> "Rules":
        """Like `replace`, for keys as people write them: any case, hyphens or underscores.

        Args:
            changes: The new value of each key that changes.

        Returns:
            New rules; these stay as they are.

        Raises:
            InputError: If a key or a value is not understood.

        Example:
            >>> import qbj
            >>> qbj.Rules().updated({"Hit-Soft": "yes"}).hit_soft
            True
        """
        if not isinstance(changes, Mapping):
            raise InputError(f"changes must map keys to values, not {shown(changes)}.")
        return dataclasses.replace(self, **{rule_key(key): changes[key] for key in changes})

    @property
    def _short_name_(self) -> str:
        return rules_name(self)

    def to_dict(self) -> dict[str, Any]:
        """Returns the rules as JSON values, which `Rules(**values)` reads back.

        Returns:
            A value for every key, but for `early_surrender`, `original_bets_only` and `charlie`
            where they are off.

        Example:
            >>> import qbj
            >>> qbj.Rules(**qbj.Rules(decks=3).to_dict()).decks
            3
        """
        values = dataclasses.asdict(self) | {
            "deck": list(self.deck),
            "natural_pays": str(self.natural_pays),
            "max_hits": "any" if self.max_hits is None else self.max_hits,
        }
        return {key: v for key, v in values.items() if (key, v) not in OPTIONAL_KEYS.items()}

    @property
    def shoe(self) -> Shoe:
        """The count of each rank in the full shoe, ace first."""
        return tuple(count * self.decks for count in self.deck)


RULE_KEYS = tuple(field.name for field in dataclasses.fields(Rules))


def rule_key(text: str) -> str:
    return choice("rule key", re.sub(r"[- ]", "_", str(text).strip()), RULE_KEYS)


def _read_value(key: str, value: Any) -> Any:
    match key:
        case "deck":
            return _read_deck(value)
        case "decks":
            return whole_number(key, value, 1, MAX_DECKS)
        case "target" | "soft_ace" | "dealer_stands":
            return whole_number(key, value, 1, MAX_TARGET)
        case "split_hands":
            return whole_number(key, value, 1, MAX_SPLIT_HANDS)
        case "natural_pays":
            return _read_ratio(value)
        case "max_hits":
            if value is None or str(value).strip().lower() == "any":
                return None
            return whole_number("max_hits, unless it is 'any',", value, 1, MAX_TARGET)
        case "double":
            return _read_double(value)
        case "early_surrender":
            return choice("value of early_surrender", _or_none(value), ("none", "ten", "all"))
        case "charlie":
            if _or_none(value) == "none":
                return None
            return whole_number("charlie, unless it is 'none',", value, 3, MAX_CHARLIE)
        case "draw_to_split":
            return choice("value of draw_to_split", value, ("none", "non-aces", "all"))
    return truth(key, value)


def _or_none(value: Any) -> Any:
    """Takes None and false for `none`, as Python and TOML switch a rule off."""
    is_off = isinstance(value, str) and value.strip().lower() in ("none", "false", "no", "off")
    return "none" if is_off or value is None or value is False else value


def _read_double(value: Any) -> str:
    text = value.strip().lower() if isinstance(value, str) else shown(value)
    if text in ("none", "any", "hard"):
        return text
    match = _TOTALS.fullmatch(str(exact_number(value) or text)[:20])
    if not match:
        also = "or a total or a range of totals, such as 11 or 9-11"
        raise unknown("value of double", value, ("none", "any", "hard"), also)
    low = whole_number("A total of double", match[1], 2, MAX_TARGET)
    high = whole_number("The higher total of double", match[2] or low, low, MAX_TARGET)
    return str(low) if low == high else f"{low}-{high}"


def _read_deck(value: Any) -> tuple[int, ...]:
    counts: list[Any]
    if isinstance(value, str):
        counts = re.split(r"\s*[,;]\s*|\s+", value.strip("[]() \t,"))
    elif (mapping := as_mapping(value)) is not None:
        counts = _counts_in_order(
            mapping, is_tally=isinstance(value, Counter) or mapping is not value
        )
    else:
        counts = listed("deck", value, "2,2,4")
    if not 2 <= len(counts) <= MAX_RANKS:
        raise InputError(
            f"deck must list 2 to {MAX_RANKS} counts, ace first, such as 2,2,4; not {shown(value)}."
        )
    name = f"Each count in deck {shown(value)}"
    deck = tuple(whole_number(name, count, 0, MAX_COPIES) for count in counts)
    if not any(deck):
        raise InputError(f"deck {shown(value)} holds no cards. Give counts such as 2,2,4.")
    return deck


def _counts_in_order(mapping: Mapping[Any, Any], is_tally: bool) -> list[int]:
    """A tally leaves out the cards that it has none of; a table might mean them to be unchanged."""
    counts = card_counts("deck", mapping, MAX_COPIES)
    cards = range(1, max(counts, default=0) + 1)
    missing = [card for card in cards if card not in counts]
    if missing and not is_tally:
        raise InputError(
            f"deck gives no count for {hand_name(missing)}, which could mean none or as many as "
            "before. Give each card its count, and 0 for none."
        )
    return [counts[card] for card in cards]


def _read_ratio(value: Any) -> Fraction:
    parts = _RATIO_SIGN.split(value, maxsplit=1) if isinstance(value, str) else [value]
    won, staked = (exact_number(part, percent=True) for part in [*parts, 1][:2])
    ratio = won / staked if won is not None and staked and staked > 0 else None
    if ratio is None or not 0 <= ratio <= 100 or ratio.denominator > 1000:
        raise InputError(
            "natural_pays must be a ratio from 0 to 100 with a denominator of at most 1000, "
            f"such as 3/2, 6:5 or 1.2; not {shown(value)}."
        )
    return ratio


_ETHIER = Rules().replace(
    natural_pays="3/2", max_hits="any", peek=True, double="any", split_hands=2
)

PRESETS: Mapping[str, Rules] = {
    "snackjack": Rules(),
    "snackjack-ethier": _ETHIER,
    "blackjack": _ETHIER.replace(
        deck=(4, 4, 4, 4, 4, 4, 4, 4, 4, 16),
        decks=6,
        target=21,
        soft_ace=11,
        dealer_stands=17,
        split_hands=4,
        draw_to_split="non-aces",
        das=True,
        rsa=True,
        surrender=True,
        insurance=True,
    ),
}


def rules_name(rules: Rules) -> str:
    """Names a rule set for a title."""
    return next((name for name, preset in PRESETS.items() if preset == rules), "custom rules")
