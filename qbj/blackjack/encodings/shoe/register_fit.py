"""The inner loop of `register`: Levenberg–Marquardt on the rotations of V.

Each angle is given as the tangent of its quarter, so no sine is needed, and every computer finds
the same digits; see `least_squares`.
"""

import numpy as np

from qbj.compilers.least_squares import damped_step, squares
from qbj.support.kernels import inline_helper, kernel

EXACT = 1e-25
"""A sum of squared errors below this is rounding error."""

STRAY = -1
"""The group of a code that must never come."""

_ITERATIONS = 300
_DIFFERENCE = 1e-8
# The damping starts here, eases after a step that helps, and stiffens after one that does not.
_FIRST_DAMPING = 1.0
_EASING = 3
_STIFFENING = 6
# A fit is stuck in a local minimum if this many iterations leave this share of its loss.
_PATIENCE = 10
_STUCK_SHARE = 0.9

_helper = inline_helper(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


@kernel(error_model="numpy")
def fit_angles(
    links: np.ndarray,
    controlled: bool,
    chances: np.ndarray,
    groups: np.ndarray,
    regroups: bool,
    angles: np.ndarray,
) -> float:
    """Moves `angles` until groups of codes have their chances, and returns the squared error.

    Args:
        links: As in `Register`.
        controlled: Whether the draw is V Z V†, and not V alone.
        chances: The chance of each group.
        groups: The group of each code, or `STRAY`.
        regroups: Whether to fill `groups` anew at each step, with one code for each chance. The
            chances must then rise, and the codes that are left over are the least likely ones.
        angles: Two for each rotation.
    """
    state, trial = np.empty(len(groups), np.complex128), np.empty(len(angles))
    rows = len(chances) + 2 * len(groups)
    errors, nearby, jacobian = np.empty(rows), np.empty(rows), np.empty((len(angles), rows))
    damping, loss, earlier = _FIRST_DAMPING, np.inf, np.inf
    for iteration in range(_ITERATIONS):
        _draw(links, controlled, angles, state)
        if regroups:
            _regroup(state, controlled, len(chances), groups)
        rows = _misfit(state, chances, groups, errors)
        loss = squares(errors, rows)
        if loss < EXACT or (iteration % _PATIENCE == 0 and loss > _STUCK_SHARE * earlier):
            break
        if iteration % _PATIENCE == 0:
            earlier = loss
        for column in range(len(angles)):
            angle = angles[column]
            angles[column] += _DIFFERENCE
            _draw(links, controlled, angles, state)
            angles[column] = angle
            _misfit(state, chances, groups, nearby)
            for row in range(rows):
                jacobian[column, row] = (nearby[row] - errors[row]) / _DIFFERENCE
        step = damped_step(jacobian, errors, rows, damping * np.sqrt(loss))
        for column in range(len(angles)):
            trial[column] = angles[column] + step[column]
        _draw(links, controlled, trial, state)
        if squares(nearby, _misfit(state, chances, groups, nearby)) < loss:
            damping /= _EASING
            for column in range(len(angles)):
                angles[column] = trial[column]
        else:
            damping *= _STIFFENING
    return loss


@kernel(error_model="numpy")
def rotation(tilt: float, turn: float) -> tuple[complex, complex]:
    """Returns the first column of Ry · Rz. A further Rz would merge with the next rotation."""
    scale = 1 / ((1 + tilt * tilt) * (1 + turn * turn))
    phase = complex(scale * (1 - turn * turn), -2 * scale * turn)
    return (1 - tilt * tilt) * phase, 2 * tilt * phase


@kernel(error_model="numpy")
def _draw(links: np.ndarray, controlled: bool, angles: np.ndarray, state: np.ndarray) -> None:
    """Writes the register's amplitudes after a draw into `state`."""
    count, highest = len(angles) // 2, len(state) // 2
    width = count - 2 * len(links)
    for code in range(len(state)):
        state[code] = 1.0 if code == 0 else 0.0
    for step in range(-count if controlled else 0, count):
        index = step if step >= 0 else -1 - step
        qubit = index if index < width else links[(index - width) // 2] + (index - width) % 2
        bit = highest >> qubit
        # The bits of the CZ that comes before this rotation in V, or of the control's Z.
        joined = bit | bit >> 1 if index >= width and (index - width) % 2 == 0 else 0
        if step == 0 and controlled:
            joined = bit
        stays, rises = rotation(angles[2 * index], angles[2 * index + 1])
        if step < 0:
            stays, rises = stays.conjugate(), -rises
        elif joined:
            _negate(state, joined)
        for code in range(len(state)):
            if not code & bit:
                zero, one = state[code], state[code | bit]
                state[code] = stays * zero - rises.conjugate() * one
                state[code | bit] = rises * zero + stays.conjugate() * one
        if step < 0 and joined:
            _negate(state, joined)


@_helper
def _negate(state: np.ndarray, bits: int) -> None:
    for code in range(len(state)):
        if code & bits == bits:
            state[code] = -state[code]


@_helper
def _regroup(state: np.ndarray, controlled: bool, count: int, groups: np.ndarray) -> None:
    """Gives the likeliest code the last of `count` groups, and so on down."""
    for code in range(controlled, len(state)):
        group = count - 1
        for other in range(controlled, len(state)):
            gap = _chance(state[other]) - _chance(state[code])
            group -= gap > 0 or (gap == 0 and other > code)
        groups[code] = group if group >= 0 else STRAY


@_helper
def _misfit(state: np.ndarray, chances: np.ndarray, groups: np.ndarray, errors: np.ndarray) -> int:
    """Fills in how far each group's amplitude is off, then each stray code's; returns how many."""
    rows = len(chances)
    for group in range(rows):
        errors[group] = 0.0
    for code in range(len(state)):
        if groups[code] == STRAY:
            errors[rows], errors[rows + 1] = state[code].real, state[code].imag
            rows += 2
        else:
            errors[groups[code]] += _chance(state[code])
    for group in range(len(chances)):
        errors[group] = np.sqrt(errors[group]) - np.sqrt(chances[group])
    return rows


@_helper
def _chance(amplitude: complex) -> float:
    return amplitude.real * amplitude.real + amplitude.imag * amplitude.imag
