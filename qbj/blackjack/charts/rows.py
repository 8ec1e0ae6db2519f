"""The names that people give to a chart's rows and columns."""

import dataclasses
import re
from typing import TypeAlias

from qbj.blackjack.exact.card_names import CARD_WORDS
from qbj.blackjack.exact.cards import hand_name, is_soft, parse_card, total
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, shown

Row: TypeAlias = tuple[str, int]
"""`("hard", total)`, `("soft", total)` or `("pair", card)`."""

_CARD = r"(?:10|11|[1-9atjqk])"
_KINDS = {"h": "hard", "s": "soft", "p": "pair"}
_ONE_ROW = re.compile(rf"(?:(hard|soft|pair|[hsp]) ?)?(?:(\d{{1,4}})|({_CARD}))('?s|ds?)?")
_TWO_CARDS = re.compile(rf"(?:(?:soft|pair|p) ?)?({_CARD}) ?[-+/&]? ?({_CARD})")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# Each brings a label nearer to the few forms above.
_SPELLINGS = (
    (r"[–—]", "-"),
    (r"[,;:_()\[\]]", " "),
    (r"\b(?:totals?|hands?|of)\b", " "),
    (r"sixes", "6s"),
    (
        rf"\b({'|'.join(CARD_WORDS)})(?=s?\b)",
        lambda match: {1: "a", 10: "t"}.get(card := CARD_WORDS[match[1]], str(card)),
    ),
    # A spreadsheet has taken 5-8 for a date.
    (rf"\b({'|'.join(_MONTHS)})\b", lambda match: str(_MONTHS.index(match[1]) + 1)),
    (r"\b0(?=\d\b)", ""),
    (r"(?:(?:pairs?|split(?:ting|s)?) *)+", "pair "),
    (r"\b(hard|soft) +\1\b", r"\1"),
    (r"^ *([\datjqk][-\d+]*) *(hard|soft|pair) *$", r"\2 \1"),
    (r"\b(\d+|[at])([hp])\b", r"\2\1"),
    (r"^ *< ?(\d+)", lambda match: f"≤{int(match[1]) - 1}"),
    (r"^ *> ?(\d+)", lambda match: f"≥{int(match[1]) + 1}"),
)
_LIST_MARKS = r" ?(?:/|&|\band\b|\bor\b) ?"
_UPWARD = re.compile(r"(?:>=|≥) ?(.+)|(.+?) ?(?:\+|(?:or|and|&) (?:more|higher|above|over|up))")
_DOWNWARD = re.compile(r"(?:<=|≤) ?(.+)|(.+?) ?(?:-|(?:or|and|&) (?:less|lower|below|under))")


def read_up_card(card: str | int) -> int:
    return 1 if str(card).strip().lower() in ("11", "ace") else parse_card(card)


def row_name(row: Row) -> str:
    kind, number = row
    return f"the pair {hand_name((number, number))}" if kind == "pair" else f"{kind} {number}"


def total_row(rules: Rules, card: int) -> Row:
    """Returns the hard or soft row that a pair's total has."""
    pair = card, card
    return "soft" if is_soft(rules, pair) else "hard", total(rules, pair)


def lone_ace(rules: Rules) -> Row:
    """Returns a row that some charts have, although no hand of two cards is in it."""
    return "soft", rules.soft_ace


def all_rows(rules: Rules, kind: str) -> list[Row]:
    """Lists the rows of a kind that two or more cards can make without busting."""
    first, last = {
        "hard": (2, rules.target),
        "soft": (rules.soft_ace + 1, rules.target),
        "pair": (1, len(rules.deck)),
    }[kind]
    return [(kind, number) for number in range(first, last + 1)]


def read_rows(rules: Rules, label: str, section: str | None, by_total: bool = False) -> list[Row]:
    """Reads a label such as `16`, `h16`, `18s`, `A,7`, `TT`, `13-16`, `17+` or `A2 / A3`.

    Args:
        rules: The rules.
        label: The label.
        section: `hard`, `soft` or `pair` if the label stands under such a heading.
        by_total: Whether a pair that is named by one number is named by its total.

    Raises:
        InputError: With a clause that says why the label is not understood.
    """
    text = label.lower()[:60]
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    text = " ".join(text.split())
    labels = _Labels(rules, by_total)
    if rows := labels.span(text, section):
        return rows
    two_cards = _TWO_CARDS.fullmatch(text)
    if two_cards and not text.isdigit():
        raise InputError(
            f"{shown(label)} names no hand that has a row: it could be those two cards, or the "
            "totals of both. A chart goes by totals, so give each total a row, or write a range"
        )
    if rows := labels.several(text, section):
        return rows
    raise InputError(
        f"{shown(label)} names no hand with target={rules.target} and cards up to "
        f"{len(rules.deck)}; write a row as 16, h16, A7, soft 18, 88, TT, 13-16 or 17+"
    )


@dataclasses.dataclass(frozen=True)
class _Labels:
    """Reads labels that have been brought to their plain forms. Each method may find nothing."""

    rules: Rules
    by_total: bool

    def several(self, text: str, section: str | None) -> list[Row]:
        """Reads a list, whose later items are of the kind of the first."""
        prefix, _, others = text.partition(" ")
        if prefix in _KINDS.values():
            section, text = prefix, others
        words = text.split()
        in_twos = [" ".join(words[start : start + 2]) for start in range(0, len(words), 2)]
        for items in (re.split(_LIST_MARKS, text), in_twos, words):
            spans = [self.span(item, section) for item in items]
            if all(spans) and len({span[0][0] for span in spans}) == 1:
                return [row for span in spans for row in span]
        return []

    def span(self, text: str, section: str | None) -> list[Row]:
        """Reads one row or a range of them."""
        if row := self._row(text, section):
            return [row]
        for pattern, upward in ((_UPWARD, True), (_DOWNWARD, False)):
            if (match := pattern.fullmatch(text)) and (
                row := self._row(match[1] or match[2], section)
            ):
                return [r for r in all_rows(self.rules, row[0]) if r == row or (r > row) == upward]
        for dash in re.finditer(r" ?(?:-|to|through|thru) ?", text):
            start, end = text[: dash.start()], text[dash.end() :]
            if first := self._row(start, section):
                # A2-5 ends with A5.
                last = "a" in start.split("pair")[-1] and self._two_cards(f"a{end}")
                last = last or self._row(end, first[0])
                if last and first[0] == last[0]:
                    low, high = sorted((first, last))
                    if first[0] == "pair" and last[1] == 1:  # As on a chart, the aces come last.
                        return [r for r in all_rows(self.rules, "pair") if r >= first or r == last]
                    return [r for r in all_rows(self.rules, first[0]) if low <= r <= high]
        return []

    def _row(self, text: str, section: str | None) -> Row | None:
        match = _ONE_ROW.fullmatch(text)
        row = match and self._numbered(text, section, *match.groups())
        if row == lone_ace(self.rules):
            return row
        return row if row and row in all_rows(self.rules, row[0]) else self._two_cards(text)

    def _numbered(
        self, text: str, section: str | None, prefix: str, digits: str, letter: str, suffix: str
    ) -> Row | None:
        rules = self.rules
        if letter:
            return "pair", read_up_card(letter)
        number = int(digits)
        is_card = number <= len(rules.deck) or number == 11
        if suffix == "ds":  # Doubles that are soft: the aces.
            return ("pair", 1) if number == total_row(rules, 1)[1] else None
        if suffix == "d":
            return self._pair_of_total(number)
        if suffix:
            return ("pair", 1 if number == 11 else number) if is_card else ("soft", number)
        kind = _KINDS[prefix[0]] if prefix else section or "hard"
        if prefix == "s" and 1 < number <= len(rules.deck):
            if section not in ("soft", "pair"):
                raise InputError(
                    f"{text!r} is ambiguous: it means the pair {number},{number} in some charts "
                    f"and the soft hand A,{number} in others; write {number}{number} or A{number}"
                )
            return section, number + (rules.soft_ace if section == "soft" else 0)
        if kind == "pair" and self.by_total:
            return self._pair_of_total(number)
        return kind, 1 if (kind, number) == ("pair", 11) else number

    def _pair_of_total(self, points: int) -> Row | None:
        if points == 2 * self.rules.soft_ace > 2 * len(self.rules.deck):
            return "pair", 1
        return None if points % 2 else ("pair", points // 2)

    def _two_cards(self, text: str) -> Row | None:
        if not (match := _TWO_CARDS.fullmatch(text)):
            return None
        hand = tuple(sorted(map(read_up_card, match.groups())))
        if hand[1] > len(self.rules.deck):
            return None
        if hand[0] == hand[1]:
            return "pair", hand[0]
        is_soft_hand = "a" in match.groups() and is_soft(self.rules, hand)
        return ("soft", total(self.rules, hand)) if is_soft_hand else None
