"""What each card adds to the count, and how a running count becomes the count that is played."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from qbj.blackjack.casino.layout import MAX_COUNT, ROUNDINGS
from qbj.blackjack.casino.money import Amount, hundredths
from qbj.blackjack.exact.card_names import by_card, card_name
from qbj.blackjack.exact.rules import MAX_RANKS, Rules
from qbj.support.errors import InputError, as_mapping, choice, listed, shown, unknown, whole_number

Tags: TypeAlias = tuple[Fraction, ...]
TagsLike: TypeAlias = str | Iterable[Amount] | Mapping[int | str, Amount]

HI_LO = (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1)
NAMED_COUNTS = {
    "Hi-Lo": HI_LO,
    "KO": (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1),
    "Hi-Opt I": (0, 0, 1, 1, 1, 1, 0, 0, 0, -1),
    "Hi-Opt II": (0, 1, 1, 2, 2, 1, 1, 0, 0, -2),
    "Omega II": (0, 1, 1, 2, 2, 2, 1, 0, -1, -2),
    "Zen": (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2),
    "Halves": (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1),
    # Cards have no colour here, so each 7 counts a half, where a red one would count 1.
    "Red 7": (-1, 1, 1, 1, 1, 1, 0.5, 0, 0, -1),
}

DECK_ESTIMATES = {"exact": 0.0, "quarter": 0.25, "half": 0.5, "whole": 1.0}
"""The share of a deck to which the unseen cards are judged."""

MAX_TAG = 10
MAX_LEVEL = 3
"""The largest tag that is derived. Few people can keep a count with larger ones."""

SEPARATOR = r"\s*[,;:]\s*|\s+"

_AUTO = re.compile(r"auto(?:\s*:\s*(.*))?", re.DOTALL)


@dataclasses.dataclass(frozen=True)
class Count:
    """A way to count.

    Attributes:
        tags: What each card adds, ace first.
        start: Where a count that is played by its running count starts; None for a true count.
        deck_estimate: One of `DECK_ESTIMATES`.
        rounding: One of `layout.ROUNDINGS`: how the true count becomes a whole number.
    """

    tags: Tags
    start: int | None = None
    deck_estimate: str = "exact"
    rounding: str = "floor"

    @classmethod
    def as_usual(cls, rules: Rules, tags: Tags) -> "Count":
        """Plays unbalanced tags by running count. That ends at one deck's imbalance; Red 7 at 0."""
        total = imbalance(rules, tags)
        if not total:
            return cls(tags)
        end = (
            0 if tags == NAMED_COUNTS["Red 7"] else total * cards_per_deck(rules) / sum(rules.shoe)
        )
        return cls(tags, round(end - total))

    def judged(self, habits: "Habits") -> "Count":
        """Returns this count as a player keeps it who has these habits."""
        if self.start is not None and habits != Habits():
            raise InputError(
                f"The tags {tags_text(self.tags)} are unbalanced and go by the running count, so "
                "there is no true count for deck_estimate or rounding to change. Leave them out."
            )
        return dataclasses.replace(self, **habits._asdict())

    def places(self, rules: Rules, running: np.ndarray, unseen: np.ndarray | float) -> np.ndarray:
        """Returns the places in `layout.COUNTS` of the counts played.

        `running` is from 0, and `unseen` is as the player judges it.
        """
        if self.start is None:
            counts = running * cards_per_deck(rules) / np.maximum(unseen, 1)
        else:
            counts = running + self.start
        margin = 1e-7  # It keeps a whole count whole after rounding errors.
        if self.rounding != "floor":
            half = 0.5 * (self.rounding == "round")
            counts = np.copysign(np.floor(np.abs(counts) + half + margin), counts)
        return (np.clip(counts + margin, -MAX_COUNT, MAX_COUNT) + MAX_COUNT).astype(np.intp)


class Habits(NamedTuple):
    """How a player gets from the running count to the true count, as in `Count`."""

    deck_estimate: str = "exact"
    rounding: str = "floor"

    @classmethod
    def read(cls, deck_estimate: object, rounding: object) -> "Habits":
        shares = {Fraction(share): name for name, share in DECK_ESTIMATES.items()}
        deck_estimate = shares.get(hundredths(deck_estimate), deck_estimate)  # type: ignore[arg-type]
        return cls(
            choice("deck_estimate", deck_estimate, DECK_ESTIMATES),
            choice("rounding", rounding, ROUNDINGS),
        )


def cards_per_deck(rules: Rules) -> int:
    """The deck that a true count is taken over: 52 cards, also for a depleted blackjack shoe."""
    return 52 if len(rules.deck) == MAX_RANKS else sum(rules.deck)


def imbalance(rules: Rules, tags: Tags) -> Fraction:
    """Returns the sum of the tags over the whole shoe."""
    return Fraction(sum(tag * count for tag, count in zip(tags, rules.shoe, strict=True)))


def count_name(tags: object) -> str | None:
    """Returns the count that text such as `hi-opt-2` names."""

    def letters(name: str) -> str:
        name = re.sub(r"[\s_-]|^wong'?s?|count$", "", name.strip().lower())
        return re.sub("i$", "1", name.replace("ii", "2")).replace("seven", "7")

    names = {letters(name): name for name in NAMED_COUNTS} | {"knockout": "KO"}
    return names.get(letters(tags)) if isinstance(tags, str) else None


def auto_levels(tags: object) -> range | None:
    """Returns the levels that `auto` or `auto:2` allows, or None for any other tags."""
    match = _AUTO.fullmatch(tags.strip().lower()) if isinstance(tags, str) else None
    if not match:
        return None
    if match[1] is None:
        return range(1, MAX_LEVEL + 1)
    level = whole_number("The level after auto:", match[1], 1, MAX_LEVEL)
    return range(level, level + 1)


def read_tags(rules: Rules, tags: TagsLike | None) -> Tags:
    """Reads a count's name, a list or a mapping from card to tag. The default is Hi-Lo."""
    ranks = len(rules.deck)
    if name := "Hi-Lo" if tags is None else count_name(tags):
        if ranks < MAX_RANKS and name != "Hi-Lo":
            raise InputError(
                f"{name} tags ten ranks, and this deck has {ranks}. Give auto, or {ranks} numbers."
            )
        return tuple(map(Fraction, NAMED_COUNTS[name][:ranks]))
    if isinstance(tags, str) and tags.strip()[:1].isalpha():
        raise unknown("count", tags, ["auto", *NAMED_COUNTS], f"or {ranks} numbers, ace first")
    values = [hundredths(tag) for tag in _items(tags, ranks)]
    usable = tuple(tag for tag in values if tag is not None and abs(tag) <= MAX_TAG)
    if not len(values) == len(usable) == ranks:
        raise InputError(
            f"tags {shown(tags)} must list {ranks} numbers from -{MAX_TAG} to {MAX_TAG} with at "
            f"most two decimals, ace first, such as {tags_text(HI_LO[:ranks])}."
        )
    return usable


def tags_text(tags: Iterable[Fraction | float]) -> str:
    return ":".join(f"{float(tag):g}" for tag in tags)


def _items(tags: object, ranks: int) -> list[object]:
    if isinstance(tags, str):
        return list(re.split(SEPARATOR, tags.strip("[]() \t")))
    if (mapping := as_mapping(tags)) is None:
        return listed("tags", tags, tags_text(HI_LO[:ranks]))
    given, cards = by_card("tags", mapping), range(1, ranks + 1)
    if wrong := sorted(set(given) ^ set(cards)):
        raise InputError(
            f"tags must give one tag to each card from A to {ranks}, 0 included, and to no other. "
            f"Check {', '.join(map(card_name, wrong))}."
        )
    return [given[card] for card in cards]
