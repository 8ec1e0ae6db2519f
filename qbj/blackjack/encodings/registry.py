"""The encodings that have a name, and where they differ from a user's own."""

import dataclasses
from collections.abc import Sequence
from typing import TypeAlias

from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.paper.encoding import PaperEncoding
from qbj.blackjack.encodings.rank.encoding import RankEncoding
from qbj.blackjack.encodings.round import CompiledRound
from qbj.blackjack.encodings.shoe.encoding import ShoeEncoding
from qbj.blackjack.encodings.strategy import StrategyEncoding
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.entangler import PAPER, Entangler, check_free
from qbj.blackjack.gates.opening import with_entangler
from qbj.devices.processors import Processor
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


def encoding_symbols(encoding: Encoding, rules: Rules, deals: Sequence[Deal]) -> frozenset[str]:
    """Returns the symbols in an encoding's own gates."""
    symbols = frozenset() if is_built_in(encoding) else encoding._symbols_(rules, deals)
    check_free(symbols, f"The encoding {encoding.name}")
    return symbols


def compile_deals(
    rules: Rules,
    deals: Sequence[Deal],
    encoding: Encoding,
    entangler: Entangler,
    processor: Processor,
    dealer_moves: bool = False,
) -> list[CompiledRound]:
    """Compiles some deals with any J, and with the moves left symbolic."""
    if not is_built_in(encoding):
        opened = encoding._with_opening_(entangler.open_opening(dealer_moves))
        return opened._compile_(rules, deals, processor)
    rounds = encoding._compile_(rules, deals, processor)
    if entangler is PAPER and not dealer_moves:
        return rounds
    # Their own compilers search for the best draws, which no J changes.
    distinct = {id(each.circuit): each.circuit for each in rounds}
    own = {
        key: with_entangler(c, entangler, processor, dealer_moves) for key, c in distinct.items()
    }
    return [dataclasses.replace(each, circuit=own[id(each.circuit)]) for each in rounds]
