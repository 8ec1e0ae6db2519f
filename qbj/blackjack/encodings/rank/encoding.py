"""The `rank` encoding: a register for each possible draw, which holds the card's value."""

import functools
from collections.abc import Sequence

import cirq

from qbj.blackjack.encodings.base import Encoding
from qbj.blackjack.encodings.rank.compiler import compile_endings
from qbj.blackjack.encodings.round import CompiledRound, Round
from qbj.blackjack.exact.cards import settle, without
from qbj.blackjack.exact.deals import Deal, unseen
from qbj.blackjack.exact.endings import Ending, endings, require_paper_round
from qbj.blackjack.exact.rules import Rules
from qbj.blackjack.gates.rank_hit import RankHit
from qbj.circuits.measurements import KEY
from qbj.devices.processors import Processor
from qbj.readouts.base import Outcome
from qbj.readouts.tables import TableReadout

# The places of the first two draws in an ending. The dealer's further cards follow.
_HIT, _HOLE = 0, 1


class RankEncoding(Encoding):
    """Plays the paper's round on a small shoe, with every draw and the house rule in gates."""

    name = "rank"

    def check(self, rules: Rules) -> None:
        require_paper_round(rules, self.name)

    def build(
        self, rules: Rules, deal: Deal, opening: cirq.Circuit, player: cirq.Qid, dealer: cirq.Qid
    ) -> Round:
        possible, width = endings(rules, deal), _register_width(rules)
        names = ["hit", "hole", *(f"draw{n}" for n in range(1, len(possible[0].draws) - 1))]
        cards = [q for name in names for q in cirq.NamedQubit.range(width, prefix=f"{name}_")]
        moments = list(opening)
        for draw in range(len(names)):
            owner = {_HIT: [player], _HOLE: []}.get(draw, [dealer])
            hit = _rank_hit(rules, deal, possible, draw)
            moments.append(cirq.Moment(hit.on(*owner, *cards[: width * (draw + 1)])))
        moments.append(cirq.Moment(cirq.measure(player, dealer, *cards, key=KEY)))
        return Round(cirq.Circuit.from_moments(*moments), _logical_readout(rules, deal))

    def _readout_(self, rules: Rules, deal: Deal) -> TableReadout:
        return _logical_readout(rules, deal)

    def _compile_(
        self, rules: Rules, deals: Sequence[Deal], processor: Processor
    ) -> list[CompiledRound]:
        possible = {deal: endings(rules, deal) for deal in deals}
        return [
            CompiledRound(circuit, _readout(rules, deal, possible[deal], strings), processor.name)
            for deal, (circuit, strings) in compile_endings(possible, processor, rules).items()
        ]


def _register_width(rules: Rules) -> int:
    return len(rules.deck).bit_length()


@functools.lru_cache(maxsize=64)
def _logical_readout(rules: Rules, deal: Deal) -> TableReadout:
    possible = endings(rules, deal)
    strings = [ending.bits + _binary(rules, ending.draws) for ending in possible]
    return _readout(rules, deal, possible, strings)


def _readout(
    rules: Rules, deal: Deal, possible: Sequence[Ending], strings: Sequence[str]
) -> TableReadout:
    """Returns the readout of a circuit that shows each ending as the given bit string."""
    legal, chances = {}, {}
    for bits, ending in zip(strings, possible, strict=True):
        player, dealer = ending.hands(deal)
        legal[bits] = Outcome(ending.bits, player, dealer, float(settle(rules, player, dealer)))
        chances[bits] = float(ending.chance)
    return TableReadout((0, 1), legal, chances)


def _rank_hit(rules: Rules, deal: Deal, possible: Sequence[Ending], draw: int) -> RankHit:
    """Builds one draw's gate from the control patterns after which that card is drawn."""
    # The hole card is drawn whatever the bits; the other draws obey their owner's.
    owner = "" if draw == _HOLE else "1"
    earlier = {ending.draws[:draw] for ending in possible if ending.draws[draw]}
    shoe = unseen(rules, deal)
    return RankHit(
        {owner + _binary(rules, cards): without(shoe, filter(None, cards)) for cards in earlier}
    )


def _binary(rules: Rules, cards: Sequence[int]) -> str:
    return "".join(f"{card:0{_register_width(rules)}b}" for card in cards)
