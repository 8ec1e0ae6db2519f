"""Fits the circuit that draws one card into a line of qubits.

A controlled draw is V†, a CZ from the control to the line's first qubit, and V. With the control
at 0 the two halves cancel, whatever V is, so the register keeps the one code for "no card". With
the control at 1 they make a reflection, and V is fitted so that this gives the shoe's odds. The
hole card has no control, and V alone draws it.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from qbj.blackjack.encodings.shoe.register_fit import EXACT, STRAY, fit_angles, rotation
from qbj.blackjack.exact.cards import available
from qbj.blackjack.exact.rules import Shoe
from qbj.support.errors import InputError

NO_CARD = 0
SPARE = -1
"""Stands for the value of a code that never comes without noise."""

# More starts save a CZ now and then. A standard deck fits the shortest controlled pattern, but
# only from a few starts in a hundred, and each CZ saved there is saved twice a card.
_STARTS = 60
_STARTS_FOR_THE_SHORTEST = 300
# V then has over twice the angles that any state of four qubits needs.
_MAX_CZS = 15


@dataclasses.dataclass(frozen=True, eq=False)
class Register:
    """A line of qubits, and V on it.

    Attributes:
        links: For each CZ of V, the first of the two neighbours that it joins.
        rotations: V's one-qubit gates: one on each qubit, then two after each CZ.
        values: The card that each code stands for, with the first qubit as its highest bit.
    """

    links: tuple[int, ...]
    rotations: np.ndarray
    values: tuple[int, ...]

    @property
    def width(self) -> int:
        return len(self.values).bit_length() - 1

    def steps(self) -> Iterator[tuple[int, np.ndarray | None]]:
        """Yields V in order: a qubit and its rotation, or a link and None."""
        yield from enumerate(self.rotations[: self.width])
        for index, link in enumerate(self.links):
            yield link, None
            yield from enumerate(self.rotations[self.width + 2 * index :][:2], link)


def register_width(shoe: Shoe) -> int:
    """The qubits that hold a code for each rank in the shoe, and one for no card."""
    return sum(map(bool, shoe)).bit_length()


@functools.lru_cache(maxsize=16)
def fit_register(shoe: Shoe, controlled: bool) -> Register:
    """Returns the register with the fewest CZs that the search finds."""
    width = register_width(shoe)
    cards, chances = _codes(shoe, 2**width - controlled)
    rng = np.random.default_rng(0)
    for count in range(width - 1, _MAX_CZS + 1):
        # Sweeps run towards the far end, so that the control's CZ reaches every qubit.
        links = tuple(itertools.islice(itertools.cycle(range(width - 1)), count))
        is_shortest = controlled and count == width - 1
        for _ in range(_STARTS_FOR_THE_SHORTEST if is_shortest else _STARTS):
            start = 2 * rng.random(2 * (width + 2 * count)) - 1
            if register := _fitted(links, controlled, cards, chances, start):
                return register
    raise InputError(f"No circuit was found that draws from {shoe}. Use --encoding strategy.")


def _codes(shoe: Shoe, room: int) -> tuple[np.ndarray, np.ndarray]:
    """Shares the codes out among the ranks. Returns each one's card and chance, rarest first.

    A common rank gets several, since noise, which evens the codes out, then changes the odds least.
    """
    counts = dict(available(shoe))
    unit = math.gcd(*counts.values())
    codes = dict.fromkeys(counts, 1)
    for _ in range(min(room, sum(shoe) // unit) - len(counts)):
        codes[max(counts, key=lambda card: counts[card] / codes[card])] += 1
    listed = [(counts[c] / codes[c] / sum(shoe), c) for c in counts for _ in range(codes[c])]
    chances, cards = zip(*sorted(listed), strict=True)
    return np.array(cards), np.array(chances)


def _fitted(
    links: tuple[int, ...],
    controlled: bool,
    cards: np.ndarray,
    chances: np.ndarray,
    angles: np.ndarray,
) -> Register | None:
    """Tries one start: first with any order of the codes, then with the order that it found."""
    fit = functools.partial(fit_angles, np.array(links, dtype=int), controlled)
    places = np.full(2 ** (len(angles) // 2 - 2 * len(links)), STRAY)
    fit(chances, places, True, angles)
    # From here on only a rank's whole chance matters, however its codes share it.
    ranks = np.unique(cards, return_inverse=True)[1]
    groups = np.where(places == STRAY, STRAY, ranks[places])
    if not fit(np.bincount(ranks, chances), groups, False, angles) < EXACT:
        return None
    values = np.where(places == STRAY, SPARE, cards[places])
    values[:controlled] = NO_CARD
    columns = itertools.starmap(rotation, angles.reshape(-1, 2).tolist())
    rotations = np.array([[[a, -b.conjugate()], [b, a.conjugate()]] for a, b in columns])
    return Register(links, rotations, tuple(values.tolist()))
