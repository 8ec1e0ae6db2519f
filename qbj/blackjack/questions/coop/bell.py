"""A Bell pair that Alice and Bob each measure along a unit vector.

A vector's components are along Z, X and Y; one with fewer leaves out the last.
"""

import math
from typing import TypeAlias

import cirq
import numpy as np

from qbj.circuits.measurements import KEY

ALICE = cirq.NamedQubit("alice")
BOB = cirq.NamedQubit("bob")

Direction: TypeAlias = tuple[float, float]
"""The angle from Z towards X, and the azimuth about Z."""


def direction(vector: np.ndarray) -> Direction:
    """Returns a vector's angles. In two dimensions the azimuth is 0."""
    z, x, y = np.pad(vector, (0, 3 - len(vector))) + 0.0
    return (math.atan2(math.hypot(x, y), z), math.atan2(y, x)) if y else (math.atan2(x, z), 0.0)


def bell_circuit(alice: Direction, bob: Direction) -> cirq.Circuit:
    """Returns the pair, each side's rotation, and one measurement with Alice's bit first.

    P(agree) − P(differ) is then the two vectors' dot product.
    """
    # The pair has ⟨YY⟩ = −1, so Bob rotates the other way about Z.
    azimuths = {ALICE: -alice[1], BOB: bob[1]}
    about_z = [cirq.rz(angle).on(qubit) for qubit, angle in azimuths.items() if angle]
    about_y = [cirq.ry(-alice[0]).on(ALICE), cirq.ry(-bob[0]).on(BOB)]
    pair = cirq.Circuit(cirq.H(ALICE), cirq.CNOT(ALICE, BOB), about_z, about_y)
    return pair + cirq.Moment(cirq.measure(ALICE, BOB, key=KEY))
