"""The rules as tables: every hand is a numbered state, and a card leads to the next one.

The tables are filled in from `exact.cards`, so the kernel restates no rule about totals.
"""

import dataclasses
import functools
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from qbj.blackjack.casino import layout
from qbj.blackjack.casino.layout import ACTIONS, MOVES
from qbj.blackjack.charts.cells import Choices, TotalStrategy, cell_of
from qbj.blackjack.exact import cards
from qbj.blackjack.exact.rules import MAX_RANKS, Hand, Rules
from qbj.blackjack.exact.splits import may_split, most_hands, split_hand_actions


class State(NamedTuple):
    """One of the hands that a state stands for.

    Attributes:
        role: `dealt` or `dealer`; `split`, or `split aces` for a hand begun with a split ace;
            `stopped` for a hand whose dealer's bit is 0.
    """

    role: str
    hand: Hand


@dataclasses.dataclass(frozen=True, eq=False)
class HandTables:
    """Every state under some rules, and its `layout.HAND` record."""

    rules: Rules
    states: tuple[State, ...]
    records: np.ndarray

    def plan(self, strategy: TotalStrategy) -> np.ndarray:
        """Returns a strategy's legal choices for each state and up card, packed for the kernel."""
        plan = np.zeros((len(self.states), layout.UP_CARDS), dtype=np.uint16)
        for number, (role, hand) in enumerate(self.states):
            legal = legal_actions(self.rules, role, hand)
            if role == "dealer" or len(hand) < 2 or (len(hand) > 2 and "hit" not in legal):
                continue
            kind, row, _ = cell_of(self.rules, hand, 1)
            for up in range(1, len(self.rules.deck) + 1):
                cell, allowed = (kind, row, up), legal
                if role == "stopped":
                    choices: Choices = ("hit",) if cell in strategy.hits_if_stopped else ()
                elif role == "dealt" and len(hand) == 2:
                    choices = strategy.opening(cell)
                    if cards.surrenders_early(self.rules, up):
                        allowed = legal | {"surrender"}
                else:
                    choices = strategy.actions[cell]
                plan[number, up] = _packed(choices, allowed)
        return plan


@functools.lru_cache(maxsize=8)
def hand_tables(rules: Rules) -> HandTables:
    """Finds every state that can be reached from a single card."""
    roles = ("dealt", "split", "dealer")
    ranks = range(1, len(rules.deck) + 1)
    states = [State(role, (card,)) for role in roles for card in range(1, MAX_RANKS + 1)]
    states[layout.SPLIT_CARD + 1] = State("split aces", (1,))
    numbers: dict[Hashable, int] = {}

    def number(role: str, hand: Hand) -> int:
        key = _likeness(rules, role, hand)
        if key not in numbers:
            numbers[key] = len(states)
            states.append(State(role, hand))
        return numbers[key]

    rows = []
    for own, (role, hand) in enumerate(states):  # The list grows as states are found.
        legal = legal_actions(rules, role, hand)
        after = [own] * layout.HAND["after"].shape[0]
        takes_card = len(hand) == 1 or "hit" in legal or (role != "dealer" and len(hand) == 2)
        if takes_card and hand[-1] in ranks:
            for card in ranks:
                after[card] = number(role, cards.with_card(hand, card))
        stopped = number("stopped", hand) if role == "dealt" and len(hand) == 2 else own
        mask = sum(1 << ACTIONS[action] for action in legal)
        if role == "dealer":
            score = cards.dealer_score(rules, hand)
        else:
            score = cards.score(rules, hand, split=role.startswith("split"))
        rows.append((after, stopped, score, mask))
    return HandTables(rules, tuple(states), np.array(rows, dtype=layout.HAND))


def legal_actions(rules: Rules, role: str, hand: Hand) -> set[str]:
    """Returns what a hand may do, given enough money and room for another split hand.

    An early surrender is not listed. It depends on the up card, and comes before the hand's turn.
    """
    if role == "dealer":
        return {"hit" if cards.dealer_draws(rules, hand) else "stand"}
    plain = {"stand", "hit"} if cards.may_hit(rules, hand) else {"stand"}
    if len(hand) != 2 or role == "stopped":
        return plain
    if role == "dealt":
        others = {
            "double": cards.may_double(rules, hand),
            "split": may_split(rules, hand),
            "surrender": rules.surrender,
        }
        return plain | {action for action, is_legal in others.items() if is_legal}
    card = 1 if role == "split aces" else hand[-1]
    actions = set(split_hand_actions(rules, card, hand))
    if may_split(rules, hand) and most_hands(rules, card) > 2:
        actions.add("split")
    return actions


def payoff_table(rules: Rules, chip: int) -> np.ndarray:
    """Returns the ticks that a chip wins, by the player's score and the dealer's."""
    payoffs = np.zeros(layout.TABLE["payoffs"].shape, dtype=np.int64)
    scores = [cards.BUST, *range(1, rules.target + 1), cards.CHARLIE, cards.NATURAL]
    payoffs[np.ix_(scores, scores)] = [
        [int(chip * cards.settle_scores(rules, ours, theirs)) for theirs in scores]
        for ours in scores
    ]
    payoffs[[layout.SURRENDERED, layout.SURRENDERED_EARLY]] = -chip // 2
    payoffs[layout.SURRENDERED, layout.NATURAL] = -chip
    return payoffs


def _likeness(rules: Rules, role: str, hand: Hand) -> Hashable:
    """What hands have in common if they play and score alike from here on."""
    if len(hand) == 2:
        return role, hand
    hits = len(hand) if (rules.max_hits or rules.charlie) and role != "dealer" else 0
    return "dealt" if role.startswith("split") else role, sum(hand), cards.total(rules, hand), hits


def _packed(choices: Choices, legal: set[str]) -> int:
    codes = [MOVES.index(c) if c in MOVES else ACTIONS[c] for c in choices if c in (*legal, *MOVES)]
    return sum(code << layout.CHOICE_BITS * place for place, code in enumerate(codes[:4]))
