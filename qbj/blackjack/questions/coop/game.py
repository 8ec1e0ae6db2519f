"""The game of Lin, Formaggio, Harrow and Natarajan: what hitting is worth to Bob.

Alice draws s from a small shoe, then Bob draws t. His first hit comes from the same shoe; every
later card, and every card of the dealer's, comes from an infinite deck.
"""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.exact.cards import available, dealer_draws_on, is_bust, is_soft, total
from qbj.blackjack.exact.rules import OPTIONAL_KEYS, PRESETS, Hand, Rules
from qbj.support.errors import InputError

COOP_RULES = PRESETS["blackjack"].replace(hit_soft=True)
"""The authors' game. Only the deck's proportions, the totals and `max_hits` matter here."""

MIN_SHOE = 3


@dataclasses.dataclass(frozen=True, eq=False)
class CoopGames:
    """The games on one shoe, indexed by Bob's up card and then the dealer's, ace first.

    Attributes:
        ranks: The shoe's distinct cards, which index s and t.
        gains: C[s, t] = P(s, t) · (value of hitting − value of standing), on the last two axes.
        baseline: Bob's expectation if he tosses a coin. A strategy S adds ΣC·S / 2 to it.
    """

    ranks: tuple[int, ...]
    gains: np.ndarray
    baseline: np.ndarray


def coop_games(rules: Rules, shoe: Sequence[int]) -> CoopGames:
    """Returns the games on a shoe of three cards or more, for every pair of up cards."""
    if keys := [key for key, off in OPTIONAL_KEYS.items() if getattr(rules, key) != off]:
        fixes = ", ".join(f"{key}={str(OPTIONAL_KEYS[key]).lower()}" for key in keys)
        raise InputError(
            f"The cooperative game only hits or stands, and goes by totals. It needs {fixes}."
        )
    ranks, counts = np.unique(shoe, return_counts=True)
    same = np.eye(len(ranks))
    size = len(shoe)
    pairs = counts[:, None] * (counts - same) / (size * (size - 1))
    triples = pairs[..., None] * (counts - same[:, None] - same) / (size - 2)
    stand, after_hit = _hand_values(rules)
    standing = pairs * stand[..., None, ranks - 1]
    hitting = np.einsum("sth,bdth->bdst", triples, after_hit[:, :, ranks - 1][..., ranks - 1])
    baseline = (hitting + standing).sum(axis=(-2, -1)) / 2
    return CoopGames(tuple(ranks.tolist()), hitting - standing, baseline)


@functools.lru_cache(maxsize=8)
def _hand_values(rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """Bob's value by (his up card, the dealer's, t) if he stands, and by his card if he hits."""
    cards = range(1, len(rules.deck) + 1)
    stand = np.zeros((len(cards),) * 3)
    after_hit = np.zeros((len(cards),) * 4)
    # A hand busts before it has taken `target` cards, so that many hits are as good as any number.
    hits_left = (rules.max_hits or rules.target) - 1
    for dealer in cards:
        values = _InfiniteDeck(rules, dealer)
        for up, t in np.ndindex(len(cards), len(cards)):
            hand = _drawn(_drawn((), up + 1), t + 1)
            stand[up, dealer - 1, t] = values.stand(hand)
            after_hit[up, dealer - 1, t] = [values.best(_drawn(hand, c), hits_left) for c in cards]
    return stand, after_hit


class _InfiniteDeck:
    """Bob's values against one up card, with no naturals."""

    def __init__(self, rules: Rules, up: int) -> None:
        self._rules = rules
        self._chances = [(card, count / sum(rules.deck)) for card, count in available(rules.deck)]
        self._endings = functools.cache(self._endings_uncached)
        self.best = functools.cache(self._best)
        self._dealer = self._after_draw((up,))

    def stand(self, hand: Hand) -> float:
        """The mean of `cards.settle_scores` over the dealer's final totals."""
        if is_bust(self._rules, hand):
            return -1.0
        points = total(self._rules, hand)
        return float(self._dealer[:points].sum() - self._dealer[points + 1 :].sum())

    def _best(self, hand: Hand, hits_left: int) -> float:
        room = self._rules.target - sum(hand)
        if min(hits_left, room) <= 0:
            return self.stand(hand)
        left = min(hits_left, room) - 1
        hit = sum(chance * self.best(_drawn(hand, card), left) for card, chance in self._chances)
        return max(self.stand(hand), hit)

    def _after_draw(self, hand: Hand) -> np.ndarray:
        return np.sum([p * self._endings(_drawn(hand, card)) for card, p in self._chances], axis=0)

    def _endings_uncached(self, hand: Hand) -> np.ndarray:
        """The chance of each final total of the dealer's; a bust counts as 0."""
        rules = self._rules
        points = total(self._rules, hand)
        if dealer_draws_on(rules, points, rules.hit_soft and is_soft(rules, hand)):
            return self._after_draw(hand)
        return np.eye(rules.target + 1)[0 if is_bust(rules, hand) else points]


def _drawn(hand: Hand, card: int) -> Hand:
    """Adds a card, and merges all but the aces into one number: only totals matter here."""
    aces = hand.count(1) + (card == 1)
    rest = sum(hand) + card - aces
    return (1,) * aces + ((rest,) if rest else ())
