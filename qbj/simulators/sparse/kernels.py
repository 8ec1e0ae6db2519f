"""Takes many shots through gates and rare errors, one state at a time.

A state is a list of basis states, as integers, and of their amplitudes. A table of matrices has a
row of `layout` for each, which says where its parts are in the other arrays.
"""

from typing import TypeAlias

import numpy as np

from qbj.support.kernels import inline_helper, kernel

# The columns of `layout`. A permutation, which may have phases, lists one entry for each column.
CONTROL_MASK, CONTROL_VALUE, TARGET_MASK, FIRST_TARGET = range(4)
TARGETS, FIRST_PATTERN, FIRST_ENTRY, IS_PERMUTATION = range(4, 8)

NO_ROOM = -1

Arrays: TypeAlias = tuple[np.ndarray, ...]

# Compiled angles are rounded to ten digits, and that leaves stray amplitudes of up to 10⁻⁹.
_NEGLIGIBLE_CHANCE = 1e-16
_SPREAD = 0x2545F4914F6CDD1D


@inline_helper
def _index(key: int, row: np.ndarray, targets: np.ndarray) -> int:
    index = 0
    for place in range(row[FIRST_TARGET], row[FIRST_TARGET] + row[TARGETS]):
        index = index << 1 | key >> targets[place] & 1
    return index


@inline_helper
def _permute(
    row: np.ndarray,
    targets: np.ndarray,
    patterns: np.ndarray,
    entries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    size: int,
) -> None:
    mask, wanted, others = row[CONTROL_MASK], row[CONTROL_VALUE], ~row[TARGET_MASK]
    first_pattern, first_entry = row[FIRST_PATTERN], row[FIRST_ENTRY]
    for at in range(size):
        key = keys[at]
        if key & mask == wanted:
            index = _index(key, row, targets)
            keys[at] = key & others | patterns[first_pattern + index]
            values[at] *= entries[first_entry + index]


@inline_helper
def _mix(
    row: np.ndarray,
    targets: np.ndarray,
    patterns: np.ndarray,
    entries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    size: int,
    new_keys: np.ndarray,
    new_values: np.ndarray,
    slots: np.ndarray,
) -> int:
    """Writes a matrix times a state, with zeros, into the new arrays. Returns their length."""
    mask, wanted, others = row[CONTROL_MASK], row[CONTROL_VALUE], ~row[TARGET_MASK]
    side, first_pattern, first_entry = 1 << row[TARGETS], row[FIRST_PATTERN], row[FIRST_ENTRY]
    bits = 2
    while 1 << bits < 2 * size:
        bits += 1
    last_slot, length = (1 << bits) - 1, 0
    slots[: last_slot + 1] = -1
    for at in range(size):
        key, value = keys[at], values[at]
        if length + side > len(new_keys):
            return NO_ROOM
        if key & mask != wanted:
            new_keys[length], new_values[length] = key, value
            length += 1
            continue
        # The amplitudes that the matrix mixes stand together, and a hash table finds their place.
        base, column = key & others, first_entry + side * _index(key, row, targets)
        slot = base * _SPREAD >> 64 - bits & last_slot
        while slots[slot] >= 0 and new_keys[slots[slot]] != base:
            slot = slot + 1 & last_slot
        start = slots[slot]
        if start < 0:
            slots[slot] = length
            for index in range(side):
                new_keys[length + index] = base | patterns[first_pattern + index]
                new_values[length + index] = entries[column + index] * value
            length += side
        else:
            for index in range(side):
                new_values[start + index] += entries[column + index] * value
    return length


@inline_helper
def _keep(
    new_keys: np.ndarray, new_values: np.ndarray, length: int, keys: np.ndarray, values: np.ndarray
) -> int:
    size = 0
    for at in range(length):
        value = new_values[at]
        keys[size], values[size] = new_keys[at], value
        size += value.real * value.real + value.imag * value.imag > _NEGLIGIBLE_CHANCE
    return size


@inline_helper
def _norm(values: np.ndarray, size: int) -> float:
    total = 0.0
    for at in range(size):
        total += values[at].real ** 2 + values[at].imag ** 2
    return total


@kernel(nogil=True)
def _advance(
    table: Arrays,
    hazards: np.ndarray,
    start: int,
    stop: int,
    error: int,
    keys: np.ndarray,
    values: np.ndarray,
    size: int,
    scratch: Arrays,
) -> int:
    """Takes a state from one step to another. `error` is the next step at which one happens."""
    starts, is_gate, layout, targets, patterns, entries = table
    new_keys, new_values, slots = scratch
    for step in range(start, stop):
        if not (is_gate[step] or step == error):
            continue
        if is_gate[step] and layout[starts[step], IS_PERMUTATION]:
            _permute(layout[starts[step]], targets, patterns, entries, keys, values, size)
            continue
        # A gate is one matrix. An error is one of its Kraus operators, by their chances.
        left, length = 0.0 if is_gate[step] else np.random.random(), 0
        chance = 1.0
        for matrix in range(starts[step], starts[step + 1]):
            row = layout[matrix]
            length = _mix(
                row, targets, patterns, entries, keys, values, size, new_keys, new_values, slots
            )
            if length == NO_ROOM:
                return NO_ROOM
            if not is_gate[step]:
                chance = _norm(new_values, length)
            left -= chance
            if left < 0:
                break
        if left < 0:  # Rounding may leave none chosen, and then nothing happens.
            if not is_gate[step]:
                new_values[:length] /= np.sqrt(chance)
            size = _keep(new_keys, new_values, length, keys, values)
        if not is_gate[step]:
            error = np.searchsorted(hazards, hazards[step] + np.random.exponential(), side="right")
    return size


@kernel(nogil=True)
def run_jobs(
    table: Arrays,
    hazards: np.ndarray,
    states: Arrays,
    jobs: np.ndarray,
    room: int,
    out_keys: np.ndarray,
    out_values: np.ndarray,
    out_ends: np.ndarray,
) -> int:
    """Runs jobs until the output is full. Returns how many it finished, or `NO_ROOM`.

    Args:
        table: For each step, its first matrix and whether it is a gate; then the matrices.
        hazards: The running sum over the steps of −log(the chance of no error).
        states: Basis states, amplitudes, and where each state starts in these.
        jobs: Rows of a state, the step of its first error, and a seed; sorted. Up to that step,
            the jobs of one state share their work.
        room: The most amplitudes that a state may have on its way.
    """
    in_keys, in_values, in_starts = states
    steps = len(hazards)
    clean_keys, keys = np.empty(room, np.int64), np.empty(room, np.int64)
    clean_values, values = np.empty(room, np.complex128), np.empty(room, np.complex128)
    scratch = np.empty(room, np.int64), np.empty(room, np.complex128), np.empty(4 * room, np.int32)
    current, reached, clean_size, written = -1, 0, 0, 0
    for job in range(len(jobs)):
        state, error, seed = jobs[job]
        if state != current:
            low, high = in_starts[state], in_starts[state + 1]
            current, reached, clean_size = state, 0, high - low
            if clean_size > room:
                return job if job else NO_ROOM
            clean_keys[:clean_size] = in_keys[low:high]
            clean_values[:clean_size] = in_values[low:high]
        size = clean_size = _advance(
            table, hazards, reached, error, steps, clean_keys, clean_values, clean_size, scratch
        )
        reached = error
        if size != NO_ROOM:
            keys[:size], values[:size] = clean_keys[:size], clean_values[:size]
            np.random.seed(seed)
            size = _advance(table, hazards, error, steps, error, keys, values, size, scratch)
        if size == NO_ROOM or written + size > len(out_keys):
            return job if job else NO_ROOM
        out_keys[written : written + size] = keys[:size]
        out_values[written : written + size] = values[:size]
        written = out_ends[job] = written + size
    return len(jobs)
