"""Puts the kernel's log of a round into words."""

from collections.abc import Sequence

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.layout import COUNTS, DEALER, MOVES
from qbj.blackjack.casino.money import format_money
from qbj.blackjack.casino.seating import Seating
from qbj.blackjack.exact.cards import (
    card_name,
    hand_name,
    is_bust,
    is_natural,
    is_soft,
    score,
    total,
)

_VERBS = ("stands", "hits", "stands", "hits", "doubles", "splits", "surrenders")


class Narrator:
    """Tells the rounds of one block: the dealer's part, and that of each verbose seat."""

    def __init__(self, seating: Seating, start: int, funds: Sequence[int]) -> None:
        self._seating = seating
        self._rules = seating.game.rules
        self._start = start
        self._seats = seating.game.seats
        self._tick = seating.money.tick
        self._bankrolls = [
            seat.bankroll + (now - first) * self._tick
            for seat, now, first in zip(self._seats, funds, seating.funds, strict=True)
        ]
        self.hands: dict[int, list[list[int]]] = {}

    def tell(self, events: Sequence[Sequence[int]]) -> str:
        self.hands = {number: [[]] for number in (DEALER, *range(len(self._seats)))}
        lines = []
        dealt = 0
        left = 0
        for place, (event, seat, first, second) in enumerate(events):
            if event == layout.OPENED:
                left = second
            dealt += event == layout.DEALT
            # A void round's log runs on past the last card, through cards that do not exist.
            if dealt > self._seating.size and event not in (layout.VOIDED, layout.SETTLED):
                continue
            if event == layout.DEALT and dealt == left + 1:
                lines.append("  The shoe is empty, so the discards are shuffled")
            if event == layout.CHOSE and events[place + 1][0] == layout.MEASURED:
                continue
            if event in layout.QUESTIONS:
                continue
            line = self._dealer(event, first) if seat == DEALER else self._seat(*events[place])
            if seat == DEALER or self._seats[seat].verbose:
                lines.append(line)
        return "\n".join(lines)

    def _dealer(self, event: int, value: int) -> str:
        hand = self.hands[DEALER][0]
        match event:
            case layout.SHUFFLED:
                return f"A new shoe of {self._seating.size:,} cards"
            case layout.OPENED:
                return f"Round {self._start + value + 1:,}"
            case layout.VOIDED:
                return "  No card is left, so the round is void and the bets are returned"
            case layout.REVEALED:
                return f"  Dealer turns {card_name(value)}: {self.described(hand)}"
        hand.append(value)
        if len(hand) == 1:
            return f"  Dealer shows {card_name(value)}"
        if len(hand) == 2:
            return "  Dealer takes a card face down"
        return f"  Dealer draws {card_name(value)}: {self.described(hand)}"

    def _seat(self, event: int, seat: int, first: int, second: int) -> str:
        hands = self.hands[seat]
        name = self._seats[seat].name
        who = f"{name} (hand {second + 1})" if len(hands) > 1 else name
        match event:
            case layout.BET:
                bet = f"bets {self._money(first * self._seating.money.chip)}"
                count = f"{COUNTS[second]:+d}" if COUNTS[second] else "0"
                kind = "true" if self._seats[seat].count.start is None else "running"
                return f"  {name} {bet if first else 'sits out'} at a {kind} count of {count}"
            case layout.DEALT:
                hands[second].append(first)
                held = f": {self.described(hands[second], len(hands) > 1)}"
                if score(self._rules, tuple(hands[second])) == layout.CHARLIE:
                    held += f", a {self._rules.charlie}-card Charlie"
                return f"  {who} gets {card_name(first)}{held if len(hands[second]) > 1 else ''}"
            case layout.INSURED:
                taken = f"takes insurance for {self._money(first)}"
                return f"  {name} {taken if first else 'declines insurance'}"
            case layout.CHOSE:
                if first == layout.SPLIT:
                    hands.insert(second + 1, [hands[second].pop()])
                return f"  {who} {_VERBS[first]}"
            case layout.MEASURED:
                dealer = "plays on" if second & 1 else "keeps her two cards"
                return (
                    f"  {name} plays {MOVES[first]}, and the bits are {second:02b}: "
                    f"{name} {_VERBS[second >> 1]}, and against this hand the dealer {dealer}"
                )
            case layout.PAID:
                result = f"{'wins' if first > 0 else 'loses'} {self._money(abs(first))}"
                if second < 0:
                    return f"  {name} {result} on insurance"
                return f"  {who} {result if first else 'pushes'}"
        net = first * self._tick
        bankroll = self._bankrolls[seat] + second * self._tick
        return f"  {name}: net {format_money(net, '+')}, bankroll {format_money(bankroll)}"

    def _money(self, ticks: int) -> str:
        return format_money(ticks * self._tick)

    def described(self, cards: list[int], split: bool = False) -> str:
        rules = self._rules
        hand = tuple(cards)
        if is_natural(rules, hand) and not split:
            return f"{hand_name(hand)} (a natural)"
        soft = "soft " * is_soft(rules, hand)
        bust = ", bust" * is_bust(rules, hand)
        return f"{hand_name(hand)} ({soft}{total(rules, hand)}{bust})"
