"""Draws exact shots from transfer matrices, a block of bits at a time."""

import dataclasses
import functools

import numpy as np

from qbj.simulators.transfer import TransferMatrices, merged
from qbj.support.kernels import kernel

# A block's outcome is held in a byte.
_MAX_BLOCK_BITS = 8
# The matrices of all a block's outcomes should stay in the processor's cache.
_MAX_BLOCK_ENTRIES = 2**15
# So should the shots that pass through it together.
_SHOTS_AT_ONCE = 1024


@dataclasses.dataclass(frozen=True)
class _Block:
    """Neighbouring bits, drawn together.

    Attributes:
        places: Their places in the measurement.
        matrices: The transfer matrix of each outcome.
        below: Row k, times the state, is the chance of an outcome below k.
    """

    places: np.ndarray
    matrices: np.ndarray
    below: np.ndarray


def draw(
    matrices: TransferMatrices,
    weights: np.ndarray,
    shots: int,
    stream: np.random.Generator | np.random.RandomState,
) -> np.ndarray:
    """Returns independent shots, shape (shots, width)."""
    blocks = _blocks(matrices)
    bits = np.empty((shots, matrices.width), dtype=np.uint8)
    for start in range(0, shots, _SHOTS_AT_ONCE):
        own = bits[start : start + _SHOTS_AT_ONCE]
        states = np.tile(weights, (len(own), 1))
        for block in blocks:
            uniforms = stream.random(len(own))
            states = _advance(states, uniforms, block.matrices, block.below, block.places, own)
    return bits


@functools.lru_cache(maxsize=4)
def _blocks(matrices: TransferMatrices) -> list[_Block]:
    blocks = []
    # The chance of any bits at all from here on, which is the trace.
    total = np.ones(1)
    for own in _cuts([factor.shape[1] for factor in matrices.factors] + [1]):
        block = np.ascontiguousarray(merged(matrices.factors[own]))
        below = np.cumsum([np.zeros(block.shape[1]), *(block @ total)], axis=0)
        blocks.append(_Block(np.array(matrices.order[own]), block, below))
        total = below[-1]
    return blocks[::-1]


def _cuts(bonds: list[int]) -> list[slice]:
    """Returns the blocks that take the fewest multiplications for a shot, the last one first."""
    costs, starts = [0], [0]
    for end in range(1, len(bonds)):
        options = []
        for start in range(max(0, end - _MAX_BLOCK_BITS), end):
            bits, entries = end - start, bonds[start] * bonds[end]
            if bits == 1 or 2**bits * entries <= _MAX_BLOCK_ENTRIES:
                options.append((costs[start] + entries + (bits + 1) * bonds[start], start))
        cost, start = min(options)
        costs.append(cost)
        starts.append(start)
    cuts, end = [], len(bonds) - 1
    while end:
        cuts.append(slice(starts[end], end))
        end = starts[end]
    return cuts


@kernel(nogil=True, fastmath=True)
def _advance(
    states: np.ndarray,
    uniforms: np.ndarray,
    matrices: np.ndarray,
    below: np.ndarray,
    places: np.ndarray,
    bits: np.ndarray,
) -> np.ndarray:
    """Draws a block's bits for each shot by bisection, and returns the states that they leave."""
    outcomes, left, right = matrices.shape
    after = np.zeros((len(states), right))
    for shot in range(len(states)):
        total = 0.0
        for row in range(left):
            total += states[shot, row] * below[outcomes, row]
        target = uniforms[shot] * total
        outcome = 0
        for at in range(len(places)):
            half = outcomes >> (at + 1)
            chance = 0.0
            for row in range(left):
                chance += states[shot, row] * below[outcome + half, row]
            bit = target >= chance
            bits[shot, places[at]] = bit
            outcome += half * bit
        for row in range(left):
            # Dividing by the total keeps a long string's chance from underflowing.
            share = states[shot, row] / total
            for column in range(right):
                after[shot, column] += share * matrices[outcome, row, column]
    return after
