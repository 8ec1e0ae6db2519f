"""One-qubit gates as `PhasedXZ`, the one kind that every calibration covers."""

import cmath
import math

import cirq
import numpy as np
import sympy

from qbj.circuits.symbolic import exponents_of

NEGLIGIBLE = 1e-9
"""A matrix entry this small is rounding error."""

# Computers differ from about the fifteenth digit on, and no figure shows the tenth.
_DIGITS = 10


def phased_xz(matrix: np.ndarray) -> cirq.PhasedXZGate:
    """Returns a 2×2 unitary as `PhasedXZ`, in a form that rounding error does not change.

    `PhasedXZGate.from_matrix` keeps every digit, and near a whole or a half turn the last one
    decides between exponents that are far apart.
    """
    (stays, falls), (rises, rests) = matrix.tolist()
    if abs(rises) < NEGLIGIBLE:
        x, z, axis = 0.0, _half_turns(rests / stays), 0.0
    elif abs(stays) < NEGLIGIBLE:
        x, z, axis = 1.0, 0.0, _half_turns(rises / falls) / 2
    else:
        x = round(2 * math.atan2(abs(rises), abs(stays)) / math.pi, _DIGITS)
        z, axis = _half_turns(rests / stays), _half_turns(-1j * stays / falls)
    return cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=axis)


def _half_turns(number: complex) -> float:
    """Returns a number's phase over π, rounded, above −1 and up to 1, and never −0."""
    exponent = round(cmath.phase(number) / math.pi, _DIGITS)
    return 1.0 if exponent == -1 else exponent + 0.0


def with_native_one_qubit_gates(circuit: cirq.AbstractCircuit) -> cirq.Circuit:
    """Rewrites each gate that `as_phased_xz` knows, in its place. Nothing is merged or dropped."""

    def native(op: cirq.Operation) -> cirq.Operation:
        if op.gate is None or isinstance(op.gate, cirq.PhasedXZGate):
            return op
        gate = as_phased_xz(op.gate)
        return op if gate is None else gate.on(*op.qubits).with_tags(*op.tags)

    moments = (cirq.Moment(map(native, moment)) for moment in circuit)
    return cirq.Circuit.from_moments(*moments, tags=circuit.tags)


def as_phased_xz(gate: cirq.Gate) -> cirq.PhasedXZGate | None:
    """Returns a one-qubit unitary as `PhasedXZ`, up to a global phase, and None for other gates.

    Symbols are kept in powers of X, Y, Z, PhasedX and PhasedXZ, and in rx, ry and rz. Any other
    symbolic gate would need trigonometry, which the Engine cannot take. A wait is not rewritten,
    since its point is its duration.
    """
    if cirq.qid_shape(gate) != (2,) or isinstance(gate, cirq.WaitGate):
        return None
    if not cirq.is_parameterized(gate):
        matrix = cirq.unitary(gate, None)
        return None if matrix is None else cirq.PhasedXZGate.from_matrix(matrix)
    if (exponents := exponents_of(gate)) is None:
        return None
    x, z, axis = map(_without_pi, exponents)
    return cirq.PhasedXZGate(x_exponent=x, z_exponent=z, axis_phase_exponent=axis)


def _without_pi(exponent: cirq.TParamVal) -> cirq.TParamVal:
    """Makes sympy's π a number: with it, Cirq counts even rx(π/2) as symbolic."""
    if not isinstance(exponent, sympy.Expr):
        return exponent
    plain = exponent.subs(sympy.pi, math.pi)
    return plain if plain.free_symbols else float(plain)
