"""Who sits at the table: `Player`, and the text that `--player` takes."""

import dataclasses
import re
from typing import Any

from qbj.blackjack.casino.counting.spreads import SpreadLike
from qbj.blackjack.casino.counting.tags import TagsLike
from qbj.blackjack.casino.index_plays import IndexPlaysLike
from qbj.blackjack.casino.money import Amount
from qbj.blackjack.casino.strategies import PlayingStrategy
from qbj.support.errors import InputError, choice
from qbj.support.files import FilePath

STRATEGIES = ("basic", "quantum", "casino", "random", "you")


@dataclasses.dataclass(frozen=True)
class Player:
    """One seat. A player with a spread, tags, index plays or a count to sit out below is a counter.

    Attributes:
        strategy: `basic`, `quantum`, `casino`, `random`, a `PlayingStrategy`, or `you`, who is
            asked for each decision on stderr and answers on stdin.
        name: The name in tables and plots; by default, the strategy's.
        bankroll: The money at the start; by default, the table's `bankroll`.
        spread: `"LOW-HIGH"`, `"optimal:LOW-HIGH"`, the bets at the counts ≤0, 1, 2 and so on, a
            mapping from count to bet, or a `BetSpread`, in table minimums. By default, flat.
        accuracy: The chance that a decision is the strategy's, and not a random legal action.
        chart: A chart file to play, in place of `strategy`.
        tags: `auto`, a count's name, its tag for each card from the ace on, or a mapping from
            card to tag. By default, Hi-Lo.
        index_plays: `auto`, `all`, `i18`, `fab4`, `IndexPlay`s or their text, a file that holds a
            table of them, or a list of these.
        insurance: The count from which to insure, such as 3 or `"-4 or below"`; `auto`, `always`
            or `never`. By default a file of index plays or a `PlayingStrategy` decides, a counter
            with anything derived has `auto`, any other counter insures from +3, and others never
            do.
        sit_out_below: The true count below which the player makes no bet.
        deck_estimate: How he judges the decks left: `exact`, or to the nearest `quarter`, `half`
            or `whole` deck.
        rounding: How he makes the true count whole: `floor`, `truncate` or `round`.
        verbose: Whether to print this player's rounds; by default, as the table does.

    Example:
        A seat is checked when it sits down, so it is `play_casino` that refuses a bad value.

        >>> import qbj
        >>> counter = qbj.Player(name="counter", spread="1-6", index_plays="i18")
        >>> qbj.play_casino(players=[counter], hands=10, seed=1).players[0].name
        'counter'
    """

    strategy: str | PlayingStrategy = "basic"
    _: dataclasses.KW_ONLY
    name: str | None = None
    bankroll: Amount | None = None
    spread: SpreadLike | None = None
    accuracy: float = 1.0
    chart: FilePath | None = None
    tags: TagsLike | None = None
    index_plays: IndexPlaysLike = ()
    insurance: int | str | None = None
    sit_out_below: int | None = None
    deck_estimate: str | float = "exact"
    rounding: str = "floor"
    verbose: bool | None = None


DEFAULT_PLAYERS = (
    Player(name="counter 1-6", spread="1-6"),
    Player(name="counter 1-50", spread="1-50"),
    Player(name="counter 1-6, 50% accurate", spread="1-6", accuracy=0.5),
    Player(),
    *(Player(name=f"basic, {share:.0%} accurate", accuracy=share) for share in (0.99, 0.95, 0.75)),
    Player("casino"),
    Player("random"),
)

_KEYS = [field.name for field in dataclasses.fields(Player)]
_ALIASES = dict.fromkeys(("index", "indexes", "indices"), "index_plays")
_ALIASES["sit_out"] = "sit_out_below"
_HOLD_COMMAS = ("spread", "tags", "index_plays", "chart", "name")


def parse_player(spec: str) -> Player:
    """Reads a spec such as `basic,spread=1-6,accuracy=0.95,name=counter`."""
    values: dict[str, Any] = {}
    key = ""
    for part in spec.split(","):
        text, equals, value = part.partition("=")
        if not equals and key in _HOLD_COMMAS and part.strip().lower() not in STRATEGIES:
            values[key] += f",{part}"
            continue
        if not equals:
            key, value = "strategy", choice("strategy", part, STRATEGIES)
        else:
            text = re.sub(r"[- ]", "_", text.strip().lower())
            key = _ALIASES.get(text) or choice("player key", text, _KEYS)
        if key in values and key != "index_plays":
            raise InputError(f"{key} is given twice. Keep one.")
        values[key] = f"{values[key]};{value}" if key in values else value
    values.setdefault("name", " ".join(spec.split()))
    return Player(**{key: value.strip() for key, value in values.items()})
