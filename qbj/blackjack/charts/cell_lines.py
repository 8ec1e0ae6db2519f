"""Charts that have a line for each cell, such as `hard,16,10,R`."""

import dataclasses
import re
from collections.abc import Sequence

from qbj.blackjack.charts.codes import is_code
from qbj.blackjack.charts.columns import not_an_action, up_cards
from qbj.blackjack.charts.words import Word, joined
from qbj.support.errors import InputError, shown, truth

# What a column holds, by its name. The first that fits counts, and other columns are notes.
_ROLES = {
    "table": r"table",
    "up": r"(?:.* )?(?:dealers?|up|upcard|versus|vs)(?: .*)?|dealer\w*",
    "code": r"(?:.* )?(?:action|move|decision|code|play|strategy|recommendation)",
    "soft": r"(?:is|has)? ?(?:soft|(?:usable )?ace)(?: hand)?",
    "rank": r"pair ?(?:rank|card|of)",
    "pair": r"(?:is|has|can)? ?(?:pair|split)",
    "kind": r".*(?:kind|type|category|section)",
    "hand": r"(?:player|hand|total|sum|value|score|card|your|my).*",
}

# What programs write in a column that does not apply.
_BLANKS = ("na", "n/a", "nan", "none", "null", "-")

# As in "play pair 8 8 10 split". A longer line is prose.
_MOST_WORDS = 6


@dataclasses.dataclass(frozen=True)
class CellLine:
    """A hand's name, which may start with its table's, and its code against some up cards."""

    label: str
    codes: dict[int, str]


def read_roles(cells: Sequence[str]) -> list[str] | None:
    """Returns what each column holds, if these are the names of such a chart's columns."""
    roles = [_role(re.sub(r"[_'’-]", " ", cell[:40])) for cell in cells]
    is_header = roles.count("up") == roles.count("code") == 1 and "hand" in roles
    return roles if is_header else None


def _role(name: str) -> str:
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, name)), "")


def read_by_roles(roles: list[str], words: Sequence[Word]) -> CellLine | None:
    """Reads a line under the names of its columns. A line of one cell is a note."""
    if len({word.column for word in words}) < 2:
        return None
    hand = roles.index("hand")
    at_up = joined(word for word in words if word.column == roles.index("up"))
    at_code = joined(word for word in words if word.column == roles.index("code"))
    if words[-1].column >= len(roles) and not (up_cards(at_up) and is_code(at_code)):
        roles = [*roles[:hand], "hand", *roles[hand:]]  # A hand such as A,2 that is not quoted.
    cells = {
        role: joined(word for word in words if roles[word.column : word.column + 1] == [role])
        for role in _ROLES
    }
    cells = {role: "" if text in _BLANKS else text for role, text in cells.items()}
    if up_cards(cells["pair"]) and cells["pair"] != "1":  # A card, where a 1 would mean true.
        cells["rank"] = cells["pair"]
    if cells["rank"] not in ("", "0"):
        cells |= {"pair": "y", "hand": f"{cells['rank']} {cells['rank']}"}
    for role, name in (("hand", "hand"), ("up", "up card"), ("code", "action")):
        if not cells[role]:
            raise InputError(f"there is no {name}. Fill it in, or start the line with #")
    if not up_cards(cells["up"]):
        raise InputError(f"{shown(cells['up'])} is not an up card")
    if not is_code(cells["code"]):
        raise not_an_action(cells["code"])
    flags = [kind for kind in ("pair", "soft") if _is_set(kind, cells[kind])]
    label = " ".join([cells["table"], *(flags[:1] or [cells["kind"]]), cells["hand"]])
    return CellLine(label.strip(), dict.fromkeys(up_cards(cells["up"]), cells["code"]))


def _is_set(kind: str, cell: str) -> bool:
    if cell in ("", "n", "hard", "y", kind):
        return cell in ("y", kind)
    try:
        return truth(kind, cell)
    except InputError:
        raise InputError(f"the column {kind!r} must be true or false, not {shown(cell)}") from None


def read_in_order(words: Sequence[Word]) -> CellLine | None:
    """Reads a line that has no header: a hand, an up card and then an action."""
    words = [word for word in words if word.text not in ("v", "vs", "vs.", "against")]
    if not 3 <= len(words) <= _MOST_WORDS or not is_code(words[-1].text):
        return None
    ups = up_cards(words[-2].text.removesuffix(":"))
    return CellLine(joined(words[:-2]), dict.fromkeys(ups, words[-1].text)) if ups else None
