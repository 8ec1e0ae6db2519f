"""The matrices of symbolic one-qubit gates, at many points at once."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeAlias

import cirq
import numpy as np
import sympy

from qbj.support.points import Parameters, count_points, resolvers

Exponents: TypeAlias = tuple[cirq.TParamVal, cirq.TParamVal, cirq.TParamVal]
"""The exponents x, z and axis of a `PhasedXZ` gate."""


def exponents_of(gate: cirq.Gate | None) -> Exponents | None:
    """Writes a gate as a `PhasedXZ`, up to a phase, if that needs no trigonometry."""
    if isinstance(gate, cirq.PhasedXZGate):
        return gate.x_exponent, gate.z_exponent, gate.axis_phase_exponent
    if isinstance(gate, cirq.PhasedXPowGate):
        return gate.exponent, 0.0, gate.phase_exponent
    if isinstance(gate, cirq.XPowGate | cirq.YPowGate):
        return gate.exponent, 0.0, 0.5 * isinstance(gate, cirq.YPowGate)
    if isinstance(gate, cirq.ZPowGate):
        return 0.0, gate.exponent, 0.0
    return None


def phased_xz_unitaries(gates: Sequence[Exponents], parameters: Parameters) -> np.ndarray:
    """Returns each gate's matrix at each point, up to a phase: shape (gates, points, 2, 2)."""
    evaluate = _as_function(tuple(gates), tuple(parameters))
    values = np.empty((3 * len(gates), count_points(parameters)))
    for row, value in enumerate(evaluate(*parameters.values())):
        values[row] = value
    x, z, axis = np.pi * values.reshape(len(gates), 3, -1).swapaxes(0, 1)
    kept, flipped = np.cos(x / 2), -1j * np.sin(x / 2)
    phase, tilt = np.exp(1j * z), np.exp(1j * axis)
    matrices = np.empty((*x.shape, 2, 2), dtype=complex)
    matrices[..., 0, 0] = kept
    matrices[..., 0, 1] = flipped / tilt
    matrices[..., 1, 0] = flipped * tilt * phase
    matrices[..., 1, 1] = kept * phase
    return matrices


def phased_xz_channels(gates: Sequence[Exponents], parameters: Parameters) -> np.ndarray:
    """Returns U ⊗ Ū for each of `phased_xz_unitaries`: shape (gates, points, 4, 4)."""
    unitaries = phased_xz_unitaries(gates, parameters)
    doubled = unitaries[..., :, None, :, None] * unitaries.conj()[..., None, :, None, :]
    return doubled.reshape(*unitaries.shape[:2], 4, 4)


def gate_unitaries(gate: cirq.Gate, parameters: Parameters) -> np.ndarray:
    """Returns any one-qubit gate's matrix at each point, shape (points, 2, 2)."""
    if exponents := exponents_of(gate):
        return phased_xz_unitaries([exponents], parameters)[0]
    resolved = (cirq.resolve_parameters(gate, point) for point in resolvers(parameters))
    return np.array([cirq.unitary(each) for each in resolved])


@functools.lru_cache(maxsize=256)
def _as_function(gates: tuple[Exponents, ...], names: tuple[str, ...]) -> Callable[..., list]:
    expressions = [sympy.sympify(exponent) for gate in gates for exponent in gate]
    # Cirq resolves a symbol by its name, whatever assumptions it was made with.
    plain = [e.xreplace({s: sympy.Symbol(s.name) for s in e.free_symbols}) for e in expressions]
    return sympy.lambdify([sympy.Symbol(name) for name in names], plain, "numpy", dummify=True)
