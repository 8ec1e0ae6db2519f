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
from collections.abc import Callable, Iterator

import numpy as np
import scipy.optimize

from qbj.blackjack.exact.cards import available
from qbj.blackjack.exact.rules import Shoe
from qbj.support.errors import InputError

NO_CARD = 0
SPARE = -1
"""Stands for the value of a code that never comes without noise."""

# More starts save a CZ now and then; a pattern that fails them all takes half a second.
_STARTS = 24
# A standard deck fits the shortest controlled pattern, but only from a few starts in a hundred,
# and which ones depends on the processor's rounding. Each CZ saved there is saved twice a card.
_STARTS_FOR_THE_SHORTEST = 200
# V then has over twice the angles that any state of four qubits needs.
_MAX_CZS = 15
_STEPS = 60
_EXACT = 1e-10
_DIFFERENCE = 1e-7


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
        return _steps(self.width, self.links, self.rotations)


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
        fit = _Fit(width, links, controlled, cards, chances)
        is_shortest = controlled and count == width - 1
        for _ in range(_STARTS_FOR_THE_SHORTEST if is_shortest else _STARTS):
            if register := fit.solve(rng):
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
    chances, cards = zip(*sorted(listed + [(0.0, SPARE)] * (room - len(listed))), strict=True)
    return np.array(cards), np.array(chances)


@dataclasses.dataclass(frozen=True, eq=False)
class _Fit:
    """The search for the angles of one pattern of CZs. Its methods take a batch of angles."""

    width: int
    links: tuple[int, ...]
    controlled: bool
    cards: np.ndarray
    chances: np.ndarray

    def solve(self, rng: np.random.Generator) -> Register | None:
        """Tries one start: first with any order of the codes, then with the order that it found."""
        angles = rng.uniform(-np.pi, np.pi, 2 * (self.width + 2 * len(self.links)))
        angles, _ = _least_squares(self._sorted_misfit, angles)
        values = np.full(2**self.width, NO_CARD)
        order = np.argsort(abs(self._amplitudes(angles[None])[0, self.controlled :]))
        values[order + self.controlled] = self.cards
        angles, misfit = _least_squares(functools.partial(self._misfit, values), angles)
        if misfit > _EXACT:
            return None
        return Register(self.links, _rotations(angles[None])[:, 0], tuple(values.tolist()))

    def _sorted_misfit(self, angles: np.ndarray) -> np.ndarray:
        sizes = abs(self._amplitudes(angles))
        misfit = np.sort(sizes[:, self.controlled :]) - np.sqrt(self.chances)
        return np.hstack([sizes[:, : self.controlled], misfit])

    def _misfit(self, values: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """How far each rank is from its chance, and each other code's amplitude from 0."""
        amplitudes = self._amplitudes(angles)
        ranks = np.unique(values[values > NO_CARD])
        found = abs(amplitudes) ** 2 @ (values[:, None] == ranks)
        wanted = self.chances @ (self.cards[:, None] == ranks)
        stray = amplitudes[:, values <= NO_CARD]
        return np.hstack([np.sqrt(found) - np.sqrt(wanted), stray.real, stray.imag])

    def _amplitudes(self, angles: np.ndarray) -> np.ndarray:
        steps = list(_steps(self.width, self.links, _rotations(angles)))
        state = np.zeros((len(angles), 2**self.width), dtype=complex)
        state[:, 0] = 1
        if self.controlled:
            for qubit, matrix in reversed(steps):
                _apply(state, qubit, None if matrix is None else matrix.conj().swapaxes(1, 2))
            state[:, 2 ** (self.width - 1) :] *= -1
        for qubit, matrix in steps:
            _apply(state, qubit, matrix)
        return state


def _steps(
    width: int, links: tuple[int, ...], rotations: np.ndarray
) -> Iterator[tuple[int, np.ndarray | None]]:
    yield from enumerate(rotations[:width])
    for index, link in enumerate(links):
        yield link, None
        yield from enumerate(rotations[width + 2 * index :][:2], link)


def _rotations(angles: np.ndarray) -> np.ndarray:
    """Returns Ry · Rz for each pair of angles, shape (rotations, batch, 2, 2).

    A further Rz would pass the next CZ and merge with the next rotation.
    """
    tilts, phases = angles.T[::2] / 2, np.exp(0.5j * angles.T[1::2])
    cos, sin = np.cos(tilts), np.sin(tilts)
    entries = [cos / phases, -sin * phases, sin / phases, cos * phases]
    return np.stack(entries, axis=-1).reshape(*tilts.shape, 2, 2)


def _apply(state: np.ndarray, qubit: int, matrix: np.ndarray | None) -> None:
    if matrix is None:
        state.reshape(len(state), 2**qubit, 4, -1)[:, :, 3] *= -1
    else:
        view = state.reshape(len(state), 2**qubit, 2, -1)
        view[:] = np.einsum("bij,bajc->baic", matrix, view)


def _least_squares(
    misfit: Callable[[np.ndarray], np.ndarray], start: np.ndarray
) -> tuple[np.ndarray, float]:
    """Returns the angles that a local search ends at, and their largest misfit."""

    def jacobian(angles: np.ndarray) -> np.ndarray:
        nearby = misfit(np.vstack([angles, angles + _DIFFERENCE * np.eye(len(angles))]))
        return (nearby[1:] - nearby[0]).T / _DIFFERENCE

    found = scipy.optimize.least_squares(
        lambda angles: misfit(angles[None])[0],
        start,
        jacobian,
        ftol=1e-4,
        xtol=1e-14,
        gtol=1e-15,
        max_nfev=_STEPS,
    )
    return found.x, abs(found.fun).max()
