"""Readout correction of wide shots, by drawing what each may have been before it was read.

A correction is a mixture of flips with some negative chances. A draw from their sizes, times its
sign and their norm, has the right mean. Only fields that were looked at need that factor, and only
the change from the shot as read, since the factor's mean is 1.
"""

import functools
from typing import NamedTuple, TypeGuard

import numpy as np

from qbj.blackjack.encodings.shoe.wiring import Wiring
from qbj.support.hashing import content_id
from qbj.support.kernels import kernel
from qbj.support.seeds import generator

DRAWS = 4
"""On Willow, so many draws for each shot add about 5% to its variance."""

_TINY = np.finfo(float).tiny


class Redrawn(NamedTuple):
    """The draws that change some field.

    Attributes:
        shots: The shot of each draw.
        values: Their fields' values.
        factors: For each owner, the product of the signed norms of the fields up to each one.
        changes: For both owners, the first field that is changed, or the number of fields.
    """

    shots: np.ndarray
    values: np.ndarray
    factors: np.ndarray
    changes: np.ndarray

    @classmethod
    def empty(cls, draws: int, fields: int) -> "Redrawn":
        values, changes = np.empty((draws, fields), np.int8), np.empty((draws, 2), np.int8)
        return cls(np.empty(draws, int), values, np.empty(values.shape), changes)


def does_something(corrections: np.ndarray | None) -> TypeGuard[np.ndarray]:
    return corrections is not None and bool((corrections != np.eye(2)).any())


def read_fields(wiring: Wiring, bits: np.ndarray) -> np.ndarray:
    """Returns each field's code in each row of bits, and its value: shape (2, rows, fields)."""
    fields = wiring.fields
    meanings = np.zeros((len(fields), max(len(field.values) for field in fields)), np.int8)
    for row, field in zip(meanings, fields, strict=True):
        row[: len(field.values)] = field.values
    places = np.concatenate([field.bits for field in fields]).astype(np.uintp)
    ends = np.cumsum([len(field.bits) for field in fields])
    read = np.empty((2, len(bits), len(fields)), np.int8)
    _read(np.ascontiguousarray(bits, np.uint8), places, ends, meanings, read)
    return read


@kernel(nogil=True)
def _read(
    bits: np.ndarray, places: np.ndarray, ends: np.ndarray, meanings: np.ndarray, read: np.ndarray
) -> None:
    for row in range(len(bits)):
        start = 0
        for field in range(len(ends)):
            code = 0
            for at in range(start, ends[field]):
                code = 2 * code + bits[row, places[np.uintp(at)]]
            read[0, row, field], read[1, row, field] = code, meanings[field, np.uintp(code)]
            start = ends[field]


def redraw(wiring: Wiring, bits: np.ndarray, corrections: np.ndarray) -> Redrawn:
    """Draws for each row of bits. The same shots get the same draws, so a report repeats."""
    rng = generator(0, content_id(np.packbits(bits).tobytes().hex()))
    fields, most = len(wiring.fields), max(len(field.values) for field in wiring.fields)
    values, choices = np.zeros((fields, most), np.int8), np.zeros((fields, most), int)
    mixtures = np.zeros((fields, most, most))
    for place, field in enumerate(wiring.fields):
        distinct, which = np.unique(field.values, return_inverse=True)
        mixture = functools.reduce(np.kron, corrections[list(field.bits)]).T
        values[place, : len(distinct)], choices[place, : len(which)] = distinct, which
        mixtures[place, : len(which), : len(distinct)] = mixture @ np.eye(len(distinct))[which]
    bounds = abs(mixtures).cumsum(axis=2)
    edges = np.array([bounds - abs(mixtures), bounds]) / np.maximum(bounds[..., -1:], _TINY)
    kept = np.take_along_axis(edges, choices[None, :, :, None], axis=3)[..., 0].copy()

    codes, drawn = read_fields(wiring, bits)[0], Redrawn.empty(DRAWS * len(bits), fields)
    uniforms, signs = rng.random((fields, len(drawn.shots))), np.sign(mixtures)
    count = _draw(codes, choices, kept, values, signs, bounds, uniforms, wiring.hole_place, drawn)
    return Redrawn(*(each[:count] for each in drawn))


@kernel(nogil=True)
def _draw(
    codes: np.ndarray,
    choices: np.ndarray,
    kept: np.ndarray,
    values: np.ndarray,
    signs: np.ndarray,
    bounds: np.ndarray,
    uniforms: np.ndarray,
    hole_place: int,
    drawn: Redrawn,
) -> int:
    """Fills `drawn`, and returns how many draws it holds.

    Args:
        codes: What each shot shows in each field.
        choices: For each field and code, the place in `values` of the value that it means.
        kept: The two uniform numbers between which a draw leaves that value as it is.
        values: Each field's distinct values.
        signs: For each field and code, the sign of each of those values' shares.
        bounds: The running sum of the sizes of those shares.
        uniforms: A random number for each field and draw.
        hole_place: Where her fields start.
        drawn: Has room for every draw.
    """
    shots, drawn_values, factors, changes = drawn
    fields, count = codes.shape[1], 0
    for draw in range(uniforms.shape[1]):
        shot, is_same = draw // DRAWS, True
        for field in range(fields):
            code = np.uintp(codes[shot, field])
            is_same &= kept[0, field, code] < uniforms[field, draw] < kept[1, field, code]
        if is_same:
            continue
        changes[count, 0] = changes[count, 1] = fields
        factor = 1.0
        for field in range(fields):
            code = np.uintp(codes[shot, field])
            norm, choice = bounds[field, code, -1], choices[field, code]
            if not kept[0, field, code] < uniforms[field, draw] < kept[1, field, code]:
                choice = 0
                while bounds[field, code, choice] < uniforms[field, draw] * norm:
                    choice += 1
                owner = int(field >= hole_place)
                changes[count, owner] = min(changes[count, owner], field)
            factor = (1.0 if field == hole_place else factor) * signs[field, code, choice] * norm
            drawn_values[count, field], factors[count, field] = values[field, choice], factor
        shots[count] = shot
        count += 1
    return count
