"""The choices for each card qubit: which draw it belongs to, and which ranks set it to 1."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.endings import Ending

# Each choice costs a chain search. Seven is every way to split four values in two.
MAX_CHOICES = 7


class DrawTable:
    """A deal's endings as arrays, with the draws in the order that the chip makes them.

    Cards are exchangeable, so the player may draw at any place in the dealer's sequence without
    changing the odds of any ending.

    Attributes:
        strategy: Each ending's strategy bits as a pattern; the player's is bit 0.
        chances: Each ending's probability, given its strategy bits.
        qubits: For each card qubit, its draw and how many later qubits that draw has.
    """

    def __init__(self, endings: Sequence[Ending], player_place: int) -> None:
        order = list(range(1, len(endings[0].draws)))
        order.insert(player_place, 0)
        self._cards = [tuple(ending.draws[draw] for draw in order) for ending in endings]
        self.strategy = np.array([int(ending.bits[::-1], 2) for ending in endings])
        self.chances = np.array([float(ending.chance) for ending in endings])
        self.qubits = [
            (draw, later) for draw in range(len(order)) for later in range(self._width(draw))[::-1]
        ]

    def _width(self, draw: int) -> int:
        """A register need only tell apart values that can follow the same earlier cards."""
        followers = Counter(cards[:draw] for cards in {c[: draw + 1] for c in self._cards})
        return (max(followers.values()) - 1).bit_length()

    def choices(self, qubit: int, patterns: np.ndarray) -> list[np.ndarray]:
        """Lists the values that a card qubit could take on each ending.

        Args:
            qubit: The card qubit's number.
            patterns: The values of the strategy bits and the earlier card qubits on each ending.
        """
        draw, later = self.qubits[qubit]
        values = np.array([cards[draw] for cards in self._cards])
        confused = defaultdict(set)
        for pattern, value in zip(patterns >> 2, values, strict=True):
            confused[pattern].add(int(value))
        distinct = sorted(set(values.tolist()))
        splits = [
            set(ones)
            for size in range(1, len(distinct))
            for ones in itertools.combinations(distinct[1:], size)
            if all(
                max(len(group & set(ones)), len(group - set(ones))) <= 2**later
                for group in confused.values()
            )
        ]
        if len(splits) > MAX_CHOICES:
            splits = random.Random(qubit).sample(splits, MAX_CHOICES)
        options = [np.isin(values, list(ones)) for ones in splits]
        if not options:
            # No code serves every context, so give each context its own.
            first_half = {key: sorted(group)[: 2**later] for key, group in confused.items()}
            pairs = zip(patterns >> 2, values, strict=True)
            options = [np.array([value not in first_half[key] for key, value in pairs])]
        # A 1 decays and has the larger readout error, so make 0 the likelier value.
        return [~bit if self.chances @ bit > self.chances @ ~bit + 1e-9 else bit for bit in options]

    def angles(self, patterns: np.ndarray, bit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns the distinct control patterns, and the Ry angle that gives `bit` its odds."""
        distinct, which = np.unique(patterns, return_inverse=True)
        ones, zeros = (np.bincount(which, self.chances * side) for side in (bit, ~bit))
        return distinct, 2 * np.arctan2(np.sqrt(ones), np.sqrt(zeros))
