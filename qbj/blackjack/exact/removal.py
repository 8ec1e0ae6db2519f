"""What taking one card out of the shoe is worth to the player."""

import dataclasses

import numpy as np

from qbj.blackjack.exact.cards import card_name, without
from qbj.blackjack.exact.payoffs import payoffs
from qbj.blackjack.exact.policy import expectation, move_set
from qbj.blackjack.exact.rules import MAX_COPIES, Rules
from qbj.support.errors import InputError
from qbj.support.progress import notice, track


@dataclasses.dataclass(frozen=True)
class RemovalEffect:
    """The change in the player's expectation when one card leaves the shoe.

    It is None if the shoe has no such card, or could run out without it.

    Attributes:
        card: The card's value; an ace is 1.
        count: How many the full shoe holds.
    """

    card: int
    count: int
    classical: float | None
    quantum: float | None


def classical_and_quantum(rules: Rules, gamma: float, theta: float) -> np.ndarray:
    """Returns the best expectation with I, X, Y and Z, at γ = 0 and at the γ given."""
    return expectation(payoffs(rules), np.array([0, gamma]), np.full(2, theta), move_set("pauli"))


def effects_of_removal(rules: Rules, gamma: float, theta: float) -> tuple[RemovalEffect, ...]:
    """Solves the game anew without one card of each rank."""
    if max(rules.shoe) > MAX_COPIES:
        raise InputError(
            f"The shoe holds {max(rules.shoe):,} cards of one rank. Effects of removal are "
            f"computed for at most {MAX_COPIES:,}; lower decks or the counts in deck."
        )
    full, effects = classical_and_quantum(rules, gamma, theta), []
    for card, count in track(list(enumerate(rules.shoe, 1)), "Removing cards"):
        changes = [None, None]
        if count:
            try:
                smaller = rules.replace(deck=without(rules.shoe, [card]), decks=1)
                changes = (classical_and_quantum(smaller, gamma, theta) - full).tolist()
            except InputError as error:
                notice(f"No effect is given for {card_name(card)}. {error}")
        effects.append(RemovalEffect(card, count, *changes))
    return tuple(effects)
