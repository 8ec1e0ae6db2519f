"""Brings a circuit's registers from the order of its simulation into the order of play.

Whole registers change places, since the bonds between them are far smaller than those inside one.
"""

from collections.abc import Sequence

import numpy as np

from qbj.simulators.schedules import MAX_BOND
from qbj.simulators.transfer import AnyMatrices, StackedMatrices, swapped
from qbj.support.errors import InputError

# Above the rounding error that each change of places adds, which would otherwise swell the bonds.
_TOLERANCE = 1e-10


def simulated_order(matrices: AnyMatrices) -> tuple[int, ...]:
    return (matrices.parts[0] if isinstance(matrices, StackedMatrices) else matrices).order


def in_order(
    matrices: AnyMatrices, groups: Sequence[Sequence[int]], wanted: Sequence[int]
) -> dict[int, np.ndarray]:
    """Returns each group's factor, by its index, for a product of them in the `wanted` order."""
    simulated = simulated_order(matrices)
    order = sorted(wanted, key=lambda group: min(map(simulated.index, groups[group])))
    factors = dict(zip(order, matrices.grouped([groups[group] for group in order]), strict=True))
    # A register that nothing touches, as the hole card's, is a number and can stand anywhere.
    apart = [group for group in order if factors[group].shape[1:] == (1, 1)]
    order = [group for group in order if group not in apart]
    for end in range(1, len(order)):
        for at in range(end, 0, -1):
            left, right = order[at - 1 : at + 1]
            if wanted.index(left) < wanted.index(right):
                break
            factors[right], factors[left] = _swapped(factors[left], factors[right])
            order[at - 1 : at + 1] = right, left
    bond = matrices.weight_count
    for group in wanted:
        if group in apart:
            factors[group] = factors[group] * np.eye(bond)
        bond = factors[group].shape[2]
    return factors


def _swapped(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if min(len(second) * first.shape[1], len(first) * second.shape[2]) > 2 * MAX_BOND:
        raise InputError("This circuit ties its registers too closely for exact sums. Give shots.")
    return swapped(first, second, _TOLERANCE)
