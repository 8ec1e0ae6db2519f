"""Refuses rules under which a round could need more cards than the shoe holds.

That happens exactly if the whole shoe can be shared out among the player's hands and a dealer who
still needs a card, which is a small bin-packing problem.
"""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from qbj.blackjack.exact.cards import available, hand_name, is_bust, most_hits, with_card, without
from qbj.blackjack.exact.hand_graphs import dealer_hands, dealer_needs_card, hard_totals
from qbj.blackjack.exact.rules import MAX_DECKS, Hand, Rules
from qbj.blackjack.exact.splits import most_hands, split_hand_actions
from qbj.support.errors import InputError
from qbj.support.progress import notice

_Room: TypeAlias = tuple[int, int]
"""How many more points, and how many more cards, a hand can take."""


@dataclasses.dataclass(frozen=True)
class _Layout:
    """The player's hands, as places for cards.

    Attributes:
        held: Cards that are already placed.
        free: Places for a card of any value, such as the one that busts a hand.
        rooms: Places for the other cards.
        live: Whether one hand is sure not to bust, so that the dealer plays on.
    """

    held: Hand
    free: int
    rooms: tuple[_Room, ...]
    live: bool = False


def dealer_plays_on(rules: Rules, player: Hand) -> bool:
    """Whether the dealer obeys her bit. In the paper's one-hit round she does after a bust too."""
    return rules.max_hits == 1 or not is_bust(rules, player)


@functools.lru_cache(maxsize=64)
def require_enough_cards(rules: Rules) -> None:
    """Raises `InputError` if some legal way to play a round empties the shoe too soon."""
    shoe = rules.shoe
    # No hand ends above this, so a shoe with more points than all the hands cannot run out.
    most_points = max(rules.target + len(shoe), 3 * len(shoe))
    if sum(card * count for card, count in available(shoe)) > (rules.split_hands + 1) * most_points:
        return

    dealt = np.concatenate([graph.counts for graph in dealer_hands(rules, 1).values()])
    drawing = dealt[dealer_needs_card(rules, dealt)]
    up_cards = drawing[drawing.sum(axis=1) == 1]

    def runs_out(layouts: Iterator[_Layout]) -> bool:
        return any(
            _takes_all(rules, layout, drawing if layout.live or rules.max_hits == 1 else up_cards)
            for layout in layouts
        )

    def refusal(when: str, advice: str) -> InputError:
        return InputError(
            f"The shoe can run out {when}: deck={','.join(map(str, rules.deck))} with "
            f"decks={rules.decks} holds only {sum(shoe)} cards. Add cards or decks, or {advice}."
        )

    if runs_out(_unsplit_layouts(rules)):
        raise refusal("in one round", "lower target or dealer_stands")
    for hands in range(2, rules.split_hands + 1):
        for card, _ in available(shoe):
            if hands <= most_hands(rules, card) and runs_out(_split_layouts(rules, card, hands)):
                when = f"once {hand_name((card, card))} is split into {hands} hands"
                raise refusal(when, f"set split_hands={hands - 1}")


def _unsplit_layouts(rules: Rules) -> Iterator[_Layout]:
    hits = most_hits(rules)
    yield _Layout((), 3, ())  # Any two cards may take a third.
    yield _Layout((), 1, ((rules.target - 1, hits + 1),))
    for hand in itertools.combinations_with_replacement(range(1, len(rules.deck) + 1), 2):
        if not is_bust(rules, hand):
            yield _Layout(hand, 0, ((rules.target - sum(hand), hits),), live=True)


def _split_layouts(rules: Rules, card: int, hands: int) -> Iterator[_Layout]:
    draws = "hit" in split_hand_actions(rules, card, (card,))
    hits = most_hits(rules) if draws else 0
    # Two cards that make the target cannot hit, but they may double and so take a third.
    filler = rules.target - card
    doubles = 1 <= filler <= len(rules.deck) and "double" in split_hand_actions(
        rules, card, with_card((card,), filler)
    )

    def busting(count: int) -> Iterator[tuple[Hand, tuple[_Room, ...]]]:
        for doubled in range(count + 1 if doubles else 1):
            rooms = ((max(filler - 1, 0), hits),) * (count - doubled)
            yield (card,) * count + (filler,) * doubled, rooms

    for held, rooms in busting(hands):
        yield _Layout(held, hands, rooms)
    for held, rooms in busting(hands - 1):
        for second in range(1, min(filler, len(rules.deck)) + 1):
            room = filler - second, hits
            yield _Layout((*held, card, second), hands - 1, (*rooms, room), live=True)


def _takes_all(rules: Rules, layout: _Layout, dealers: np.ndarray) -> bool:
    """Whether `layout` has a place for every card that one of the dealer's hands leaves."""
    shoe = np.array(without(rules.shoe, layout.held))
    rests = shoe - dealers[(dealers <= shoe).all(axis=1)]
    # The free places do best to take the highest cards.
    higher = rests[:, ::-1].cumsum(axis=1)[:, ::-1] - rests
    rests -= np.clip(layout.free - higher, 0, rests)
    points, cards = np.reshape(layout.rooms, (-1, 2)).sum(axis=0)
    rests = rests[(hard_totals(rests) <= points) & (rests.sum(axis=1) <= cards)]
    return any(
        _packs(tuple(card for card, n in available(rest) for _ in range(n)), layout.rooms)
        for rest in rests[np.argsort(hard_totals(rests))].tolist()
    )


@functools.lru_cache(maxsize=2**16)
def _packs(cards: Hand, rooms: tuple[_Room, ...]) -> bool:
    """Whether `cards`, in ascending order, can be shared out among `rooms`."""
    if not cards:
        return True
    # Bit s of sums[n] says that at most n of the cards add up to s.
    sums = [1] * (min(max(places for _, places in rooms), len(cards)) + 1)
    for card in cards:
        sums[1:] = [reached | fewer << card for fewer, reached in itertools.pairwise(sums)]
    lightest = list(itertools.accumulate(cards))
    usable = []
    for points, places in rooms:
        places = min(places, sum(weight <= points for weight in lightest))
        usable.append(((sums[places] % (2 << points)).bit_length() - 1, places))
    if sum(points for points, _ in usable) < lightest[-1] or sum(n for _, n in usable) < len(cards):
        return False
    for points, places in sorted(set(usable), reverse=True):
        others = usable.copy()
        others.remove((points, places))
        smaller = points - cards[-1], places - 1
        if min(smaller) >= 0 and _packs(cards[:-1], tuple(sorted([*others, smaller]))):
            return True
    return False


def solvable(rules: Rules) -> Rules:
    """Returns `rules`, with more decks if a round could empty the shoe, which has no exact play."""
    larger = rules
    while larger.decks < MAX_DECKS:
        try:
            require_enough_cards(larger)
            break
        except InputError:
            larger = larger.replace(decks=min(2 * larger.decks, MAX_DECKS))
    if larger != rules:
        notice(f"A round can empty this shoe, so strategies are solved for decks={larger.decks}.")
    return larger
