"""A lone player's whole round as one automaton, which takes a look-up for each card and no branch.

Most of the time of an ordinary round goes to branches that the processor cannot predict. For one
seat that makes no mistakes and no index plays, the state of the table after each card is few enough
things to number. Rounds with a split or an offer of insurance are left to the general kernel.
"""

from collections.abc import Callable, Hashable
from typing import TypeAlias

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.layout import DOUBLE, HIT, NATURAL, ROW, SPLIT, SURRENDER, UNUSUAL

_Transition: TypeAlias = Callable[[int], int]


def round_automaton(
    table: np.void, hands: np.ndarray, plan: np.ndarray, ranks: int
) -> np.ndarray | None:
    """Returns the next state at `state + card`, and fills in the table's `wins`.

    A state below `UNUSUAL` has just ended a round that wins `wins[state]` ticks for a chip, and
    leads on into the next. Returns None if the rules have too many states.

    Args:
        table: The `layout.TABLE`.
        hands: The `layout.HAND` of each state of a hand.
        plan: The seat's choices, by state of a hand and up card.
        ranks: The deck's top card.
    """
    after = hands["after"].tolist()
    scores = hands["score"].tolist()
    draws = (hands["legal"] >> HIT).tolist()
    actions = (plan % (1 << layout.CHOICE_BITS)).tolist()
    payoffs = table["payoffs"].tolist()
    peek, insurance = table["peek"], table["insurance"]
    early_ups, original_bets_only = int(table["early_ups"]), table["original_bets_only"]
    wins = {0: 0}  # The state that ends a round, by the ticks that a chip wins in it.
    numbers: dict[Hashable, int] = {}
    transitions: list[_Transition] = []

    def waiting(key: Hashable, transition: _Transition) -> int:
        """Numbers a state of the table, which `transition` takes on with the next card."""
        if key not in numbers:
            numbers[key] = UNUSUAL + ROW * (1 + len(transitions))
            transitions.append(transition)
        return numbers[key]

    def first_card(card: int) -> int:
        return waiting(
            ("up", card), lambda up: UNUSUAL if insurance and up == 1 else second(card, up)
        )

    def second(first: int, up: int) -> int:
        row = after[layout.FIRST_CARD + first]
        return waiting(("second", first, up), lambda card: hole(row[card], up))

    def hole(player: int, up: int) -> int:
        row = after[layout.UP_CARD + up]
        return waiting(("hole", player, up), lambda card: opened(player, up, row[card]))

    def opened(player: int, up: int, dealer: int) -> int:
        if early_ups >> up & 1 and actions[player][up] == SURRENDER:
            return finished(layout.SURRENDERED_EARLY, 1, dealer)
        if peek and scores[dealer] == NATURAL:
            return finished(scores[player], 1, dealer)
        return decided(player, up, dealer)

    def decided(player: int, up: int, dealer: int) -> int:
        action = actions[player][up]
        row = after[player]
        if action == HIT:
            key = "hit", tuple(row[1 : ranks + 1]), up, dealer
            return waiting(key, lambda card: decided(row[card], up, dealer))
        if action == DOUBLE:
            key = "double", tuple(row[1 : ranks + 1]), 0, dealer
            return waiting(key, lambda card: finished(scores[row[card]], 2, dealer))
        if action == SPLIT:
            return UNUSUAL
        return finished(layout.SURRENDERED if action == SURRENDER else scores[player], 1, dealer)

    def finished(score: int, stake: int, dealer: int) -> int:
        if layout.BUST < score < layout.CHARLIE and draws[dealer]:
            row = after[dealer]
            key = "dealer", score, stake, tuple(row[1 : ranks + 1])
            return waiting(key, lambda card: finished(score, stake, row[card]))
        if original_bets_only and scores[dealer] == NATURAL:
            stake = 1
        return wins.setdefault(stake * payoffs[score][scores[dealer]], ROW * len(wins))

    cards = [min(card, ranks) for card in range(1, ROW + 1)]
    following = [0] + [first_card(card) for card in cards] * (UNUSUAL // ROW) + [UNUSUAL] * ROW
    for transition in transitions:  # The list grows as states are found.
        following += map(transition, cards)
        if UNUSUAL + ROW * len(transitions) >= 2**16:
            return None
    table["wins"][list(wins.values())] = list(wins)
    return np.array(following, dtype=np.uint16)
