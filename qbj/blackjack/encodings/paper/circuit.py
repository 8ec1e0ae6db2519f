"""The `paper` encoding: the circuit of section IV.2 of Mura and Wada, and its readout."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence

import cirq

from qbj.blackjack.exact.cards import available, card_name, dealer_draws, settle, with_card
from qbj.blackjack.exact.deals import Deal
from qbj.blackjack.exact.rules import Hand, Rules
from qbj.blackjack.gates.ewl import DEALER, PLAYER
from qbj.blackjack.gates.paper_conditions import DealerDraws
from qbj.blackjack.gates.paper_hit import Hit, draw_if
from qbj.circuits.measurements import KEY
from qbj.readouts.base import Outcome, Readout, check_width
from qbj.support.errors import InputError

MAX_PAPER_CARDS = 128


def paper_cards(rules: Rules) -> tuple[int, ...]:
    """Returns the card that each qubit of a register stands for, as in equation 15."""
    if sum(rules.shoe) > MAX_PAPER_CARDS:
        raise InputError(
            f"The shoe is too large for the paper encoding: it holds {sum(rules.shoe):,} cards, "
            f"and the limit is {MAX_PAPER_CARDS}. Set decks=1, or use --encoding strategy, "
            "which plays any shoe."
        )
    return tuple(card for card, count in available(rules.shoe) for _ in range(count))


def paper_registers(rules: Rules) -> dict[str, Sequence[cirq.Qid]]:
    """Returns the qubits of each register, in the order of equation 14."""
    cards = paper_cards(rules)
    labels = [f"{card_name(card)}.{i - cards.index(card) + 1}" for i, card in enumerate(cards)]

    def per_card(name: str) -> list[cirq.Qid]:
        return [cirq.NamedQubit(f"{name}_{label}") for label in labels]

    return {
        "deck": per_card("deck"),
        "deck copy": per_card("copy"),
        "player's hand": per_card("player"),
        "control": cirq.NamedQubit.range(Hit(len(cards)).control_size, prefix="control_"),
        "player's strategy": [PLAYER],
        "dealer's hand": per_card("dealer"),
        "dealer's strategy": [DEALER],
    }


def paper_circuit(rules: Rules, deal: Deal, head: cirq.Circuit) -> cirq.Circuit:
    """Deals the cards, runs `head` on the strategy qubits, draws, and measures."""
    cards, dealt = paper_cards(rules), dealt_places(rules, deal)
    deck, copy, player_hand, control, _, dealer_hand, _ = paper_registers(rules).values()
    left = [card for card in range(len(cards)) if card not in dealt]
    held = [player_hand[dealt[0]], player_hand[dealt[1]], dealer_hand[dealt[2]]]
    moments = [
        cirq.Moment(cirq.X.on_each(*held, *(deck[card] for card in left))),
        cirq.Moment(map(cirq.CNOT, deck, copy)),
        *head,
    ]

    pointed_at = dict(zip(Hit(len(cards)).control_values, cards, strict=True))
    table = tuple(pointed_at.get(value, 0) for value in range(2 ** len(control)))
    turns = [("hit", player_hand, [PLAYER]), ("hole", dealer_hand, [])]
    most = _most_draws(rules, deal.up, [cards[card] for card in left])
    turns += [(f"draw{number}", dealer_hand, [DEALER]) for number in range(1, most + 1)]
    earlier: list[str] = []
    for key, hand, strategy in turns:
        hers = tuple(map(cirq.MeasurementKey, earlier[1:]))
        wanted = DealerDraws(hers, len(control), table, deal.up, rules) if hers else None
        hit = Hit(len(cards), optional=bool(strategy))
        qubits = [*deck, *copy, *hand, *control, *strategy]
        moments += map(cirq.Moment, draw_if(wanted, hit, qubits, key, dealt, earlier))
        earlier.append(key)
    last = cirq.measure(PLAYER, DEALER, *player_hand, *dealer_hand, key=KEY)
    return cirq.Circuit.from_moments(*moments, last)


@dataclasses.dataclass(frozen=True)
class PaperReadout(Readout):
    """Reads the two strategy bits, then a bit for each card of his hand and of hers."""

    rules: Rules
    deal: Deal

    @functools.cached_property
    def _layout(self) -> tuple[tuple[int, ...], list[int]]:
        return paper_cards(self.rules), dealt_places(self.rules, self.deal)

    def decode(self, bits: str) -> Outcome | None:
        cards, dealt = self._layout
        check_width(bits, 2 + 2 * len(cards))
        his, hers = (
            [card for card in range(len(cards)) if bits[start + card] == "1"]
            for start in (2, 2 + len(cards))
        )
        drawn = [cards[card] for card in hers if card != dealt[2]]
        is_legal = (
            dealt[0] in his
            and dealt[1] in his
            and dealt[2] in hers
            and set(his).isdisjoint(hers)
            and len(his) == 2 + (bits[0] == "1")
            and (self._can_draw((self.deal.up,), drawn) if bits[1] == "1" else len(drawn) == 1)
        )
        if not is_legal:
            return None
        player, dealer = (tuple(cards[card] for card in hand) for hand in (his, hers))
        return Outcome(bits[:2], player, dealer, float(settle(self.rules, player, dealer)))

    def _can_draw(self, hand: Hand, rest: list[int]) -> bool:
        """Whether the house rule takes just the cards `rest`, in some order."""
        hands = {hand}
        for _ in rest:
            hands = set(_longer_hands(self.rules, hands, [*hand, *rest]))
        return any(not _takes_another(self.rules, final) for final in hands)


def dealt_places(rules: Rules, deal: Deal) -> list[int]:
    """The places of his two cards and hers. Each is the first of its rank, as in equation 19."""
    cards, seen = paper_cards(rules), (*deal.player, deal.up)
    return [cards.index(card) + seen[:turn].count(card) for turn, card in enumerate(seen)]


def _most_draws(rules: Rules, up: int, left: Sequence[int]) -> int:
    """The most cards that the dealer can take after her hole card."""
    hands: set[Hand] = {(up,)}
    while longer := set(_longer_hands(rules, hands, [up, *left])):
        hands = longer
    return len(hands.pop()) - 2


def _longer_hands(rules: Rules, hands: set[Hand], cards: Sequence[int]) -> Iterator[Hand]:
    """Yields what the dealer's hands become with one more draw, if all her cards are of `cards`."""
    counts = {card: cards.count(card) for card in set(cards)}
    for hand in hands:
        if _takes_another(rules, hand):
            yield from (with_card(hand, c) for c, count in counts.items() if hand.count(c) < count)


def _takes_another(rules: Rules, hand: Hand) -> bool:
    return len(hand) == 1 or dealer_draws(rules, hand)
