"""Cirq's conditions as nested tests of single bits, which every reader of OpenQASM 3 can take.

Cirq's own writer reverses the bits of `m == k`, and Qiskit reads no arithmetic.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import cirq
import numpy as np

from qbj.simulators.distributions import every_string
from qbj.simulators.sparse.records import holds
from qbj.support.errors import InputError

MAX_CONDITION_BITS = 16


class Fork(NamedTuple):
    bit: int
    if_zero: "Decision"
    if_one: "Decision"


Decision: TypeAlias = Fork | bool

Reading: TypeAlias = tuple[cirq.Condition, tuple[tuple[int, ...], ...]]
"""A condition, and the numbers of the bits that it reads for each of its keys."""


@functools.lru_cache(maxsize=256)
def decision(readings: tuple[Reading, ...]) -> Decision:
    """Returns the tests that tell whether all of some conditions hold."""
    bits = sorted({bit for _, keys in readings for key in keys for bit in key})
    if len(bits) > MAX_CONDITION_BITS:
        raise InputError(
            f"A condition reads {len(bits)} bits, and OpenQASM is written for at most "
            f"{MAX_CONDITION_BITS}. Use --format cirq."
        )
    strings, table = every_string(len(bits)), np.ones(2 ** len(bits), dtype=bool)
    for condition, keys in readings:
        own = (strings[:, list(map(bits.index, key))] for key in keys)
        table &= holds(condition, dict(zip(condition.keys, own, strict=True)), len(table))
    return _tree(bits, table)


def _tree(bits: Sequence[int], table: np.ndarray) -> Decision:
    if table.all() or not table.any():
        return bool(table[0])
    zero, one = table.reshape(2, -1)
    if np.array_equal(zero, one):
        return _tree(bits[1:], zero)
    return Fork(bits[0], _tree(bits[1:], zero), _tree(bits[1:], one))


def is_nested(tests: Decision) -> bool:
    return isinstance(tests, Fork) and any(isinstance(way, Fork) for way in tests[1:])


def guarded(tests: Decision, statements: Sequence[str], when: bool = True) -> Iterator[str]:
    """Yields lines that run some statements where the tests come out as `when`."""
    if not isinstance(tests, Fork):
        yield from statements if tests == when else ()
        return
    # No statement measures, so a bit is the same at its second test as at its first.
    for sign, way in (("!", tests.if_zero), ("", tests.if_one)):
        if lines := list(guarded(way, statements, when)):
            yield from (f"if ({sign}c[{tests.bit}]) {{", *(f"  {line}" for line in lines), "}")
