"""The names that people give to a chart's rows and columns."""

import re
from typing import TypeAlias

from qbj.blackjack.cards import hand_name, is_soft, parse_card, total
from qbj.blackjack.rules import Rules
from qbj.support.errors import InputError, shown

Row: TypeAlias = tuple[str, int]
"""`("hard", total)`, `("soft", total)` or `("pair", card)`."""

_CARD = r"(?:10|11|[1-9atjqk])"
_KINDS = {"h": "hard", "s": "soft", "p": "pair"}
_ONE_ROW = re.compile(rf"(?:(hard|soft|pairs?(?: of)?|[hsp]) ?)?(?:(\d{{1,4}})|({_CARD}))('?s)?")
_TWO_CARDS = re.compile(rf"(?:(?:soft|pairs?) ?)?({_CARD}) ?[-+/&]? ?({_CARD})")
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


def all_rows(rules: Rules, kind: str) -> list[Row]:
    """Lists the rows of a kind that two or more cards can make without busting."""
    first, last = {
        "hard": (2, rules.target),
        "soft": (rules.soft_ace + 1, rules.target),
        "pair": (1, len(rules.deck)),
    }[kind]
    return [(kind, number) for number in range(first, last + 1)]


def read_rows(rules: Rules, label: str, section: str | None) -> list[Row]:
    """Reads a label such as `16`, `h16`, `A,7`, `TT`, `13-16` or `17+`.

    Args:
        rules: The rules.
        label: The label.
        section: `hard`, `soft` or `pair` if the label stands under such a heading.

    Raises:
        InputError: With a clause that says why the label is not understood.
    """
    text = " ".join(re.sub(r"[,;()]", " ", label.lower().replace("–", "-")).split())[:40]
    text = re.sub(r"\bace(?=s?\b)", "a", re.sub(r"\bten(?=s?\b)", "t", text))
    if row := _read_row(rules, text, section):
        return [row]
    for pattern, upward in ((_UPWARD, True), (_DOWNWARD, False)):
        if (match := pattern.fullmatch(text)) and (
            row := _read_row(rules, match[1] or match[2], section)
        ):
            return [r for r in all_rows(rules, row[0]) if r == row or (r > row) == upward]
    for dash in re.finditer(r" ?(?:-|to) ?", text):
        first = _read_row(rules, text[: dash.start()], section)
        last = first and _read_row(rules, text[dash.end() :], first[0])
        if first and last and first[0] == last[0]:
            return [
                r for r in all_rows(rules, first[0]) if min(first, last) <= r <= max(first, last)
            ]
    raise InputError(
        f"{shown(label)} names no hand with target={rules.target} and cards up to "
        f"{len(rules.deck)}; write a row as 16, h16, A7, soft 18, 88, TT, 13-16 or 17+"
    )


def _read_row(rules: Rules, text: str, section: str | None) -> Row | None:
    row = None
    if match := _ONE_ROW.fullmatch(text):
        prefix, digits, letter, plural = match.groups()
        number = int(digits) if digits else read_up_card(letter)
        kind = "pair" if plural or letter else _KINDS[prefix[0]] if prefix else section
        if prefix == "s" and 1 < number <= len(rules.deck):
            if section not in ("soft", "pair"):
                raise InputError(
                    f"{text!r} is ambiguous: it means the pair {number},{number} in some charts "
                    f"and the soft hand A,{number} in others; write {number}{number} or A{number}"
                )
            kind, number = section, number + (rules.soft_ace if section == "soft" else 0)
        row = ("pair", 1) if (kind, number) == ("pair", 11) else (kind or "hard", number)
        if row in all_rows(rules, row[0]):
            return row
    return _two_cards(rules, text)


def _two_cards(rules: Rules, text: str) -> Row | None:
    if not (match := _TWO_CARDS.fullmatch(text)):
        return None
    hand = tuple(sorted(map(read_up_card, match.groups())))
    if hand[1] > len(rules.deck):
        return None
    if hand[0] == hand[1]:
        return "pair", hand[0]
    return ("soft", total(rules, hand)) if "a" in match.groups() and is_soft(rules, hand) else None
