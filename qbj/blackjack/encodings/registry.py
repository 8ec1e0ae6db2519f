"""The encodings that have a name."""

from typing import TypeAlias

from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.paper.encoding import PaperEncoding
from qbj.blackjack.encodings.rank.encoding import RankEncoding
from qbj.blackjack.encodings.shoe.encoding import ShoeEncoding
from qbj.blackjack.encodings.strategy import StrategyEncoding
from qbj.blackjack.exact.rules import Rules
from qbj.support.errors import InputError, choice, shown

EncodingLike: TypeAlias = str | Encoding

ENCODINGS = {
    each.name: each
    for each in (StrategyEncoding(), RankEncoding(), ShoeEncoding(), PaperEncoding())
}


def load_encoding(encoding: EncodingLike, rules: Rules) -> Encoding:
    """Returns an encoding, or refuses it for these rules before any long work."""
    if isinstance(encoding, type) and issubclass(encoding, Encoding):
        raise InputError(f"encoding takes an instance: write {encoding.__name__}().")
    if not isinstance(encoding, Encoding):
        encoding = ENCODINGS[choice("encoding", encoding, ENCODINGS)]
    elif not isinstance(encoding.name, str) or (
        not is_built_in(encoding) and (encoding.name in ENCODINGS)
    ):
        raise InputError(f"An encoding needs a name of its own, not {shown(encoding.name)}.")
    encoding.check(rules)
    return encoding


def is_built_in(encoding: Encoding) -> bool:
    """Whether an encoding's name alone says what it does."""
    return ENCODINGS.get(encoding.name) is encoding
