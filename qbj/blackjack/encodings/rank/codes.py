"""The choices for each card qubit: which draw it belongs to, and which ranks set it to 1."""

import dataclasses
import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from qbj.blackjack.encodings.rank.design import Patterns
from qbj.blackjack.exact.endings import Ending

# Each choice costs a chain search. Seven is every way to split four values in two.
MAX_CHOICES = 7
# A qubit may hold its bit's parity with an earlier one, if it is then 1 at most this much oftener.
_MOST_MORE_ONES = 0.15 + 1e-9


@dataclasses.dataclass(frozen=True, eq=False)
class Goal:
    """One code for a card qubit.

    Attributes:
        before: The distinct patterns of the earlier bits.
        heights: The z coordinate that gives the qubit its odds on each of them.
        after: The values of all bits, the new one included, on each ending.
        mask: The bits whose parity the qubit holds.
        ones: How likely it is to be 1.
    """

    before: Patterns
    heights: np.ndarray
    after: Patterns
    mask: int
    ones: float


class DrawTable:
    """A deal's endings as arrays, with the draws in the order that the chip makes them.

    Cards are exchangeable, so the player may draw at any place in the dealer's sequence without
    changing the odds of any ending.

    Attributes:
        strategy: Each ending's strategy bits as a pattern; the player's is bit 0.
        qubits: For each card qubit, its draw and how many later qubits that draw has.
    """

    def __init__(self, endings: Sequence[Ending], player_place: int) -> None:
        order = list(range(1, len(endings[0].draws)))
        order.insert(player_place, 0)
        self._cards = [tuple(ending.draws[draw] for draw in order) for ending in endings]
        chances = np.array([float(ending.chance) for ending in endings])
        bits = np.array([int(ending.bits[::-1], 2) for ending in endings])
        self.strategy = Patterns(bits, chances / math.fsum(chances))
        self.qubits = [
            (draw, later) for draw in range(len(order)) for later in range(self._width(draw))[::-1]
        ]

    def _width(self, draw: int) -> int:
        """A register need only tell apart values that can follow the same earlier cards."""
        followers = Counter(cards[:draw] for cards in {c[: draw + 1] for c in self._cards})
        return (max(followers.values()) - 1).bit_length()

    def goals(self, qubit: int, patterns: Patterns) -> list[Goal]:
        """Lists the codes for a card qubit, given the earlier bits' values on each ending."""
        distinct, which = np.unique(patterns.bits, return_inverse=True)
        before = Patterns(distinct, np.bincount(which, patterns.chances))
        new = 1 << (2 + qubit)
        goals: dict[bytes, Goal] = {}
        # Only the last qubit has the looser codes: they would make later ones dear.
        is_last = qubit == len(self.qubits) - 1
        for bit in self._choices(qubit, patterns.bits, is_last):
            after = Patterns(patterns.bits | new * bit, patterns.chances)
            most_ones = patterns.chances @ after.held(new) + _MOST_MORE_ONES
            for mask in [new, *(new | 1 << earlier for earlier in range(2, 2 + qubit) if is_last)]:
                held = after.held(mask)
                if patterns.chances @ held <= most_ones and held.tobytes() not in goals:
                    # The search and the fits magnify a last digit, so these use no BLAS or sine.
                    ones, zeros = (np.bincount(which, patterns.chances * x) for x in (held, ~held))
                    heights = (zeros - ones) / (zeros + ones)
                    goals[held.tobytes()] = Goal(before, heights, after, mask, math.fsum(ones))
        return list(goals.values())

    def _choices(self, qubit: int, patterns: np.ndarray, is_last: bool) -> list[np.ndarray]:
        """Lists the values that a card qubit could take on each ending.

        Args:
            qubit: The card qubit's number.
            patterns: The values of the strategy bits and the earlier card qubits on each ending.
        """
        draw, later = self.qubits[qubit]
        values = np.array([cards[draw] for cards in self._cards])
        confused = defaultdict(set)
        for pattern, value in zip((patterns >> 2).tolist(), values.tolist(), strict=True):
            confused[pattern].add(value)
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
        options = [np.array([value in ones for value in values.tolist()]) for ones in splits]
        if not options:
            # No code serves every context, so give each context its own.
            first_half = {key: sorted(group)[: 2**later] for key, group in confused.items()}
            pairs = zip(patterns >> 2, values, strict=True)
            options = [np.array([value not in first_half[key] for key, value in pairs])]
        if not is_last:
            return options
        # Where the earlier cards leave only one value, the bit says nothing and may as well be 0.
        is_open = np.array([len(confused[key]) > 1 for key in (patterns >> 2).tolist()])
        return options + [side & is_open for bit in options for side in (bit, ~bit)]
